"""What a workspace file holds, and under which names."""

from pydantic import BaseModel, ConfigDict, Field

from analytics.errors import InputError
from analytics.storage.records import Entry, SavedData
from analytics.storage.store import MIGRATIONS
from analytics.words import count
from analytics.workspace.practice import Attempt
from analytics.workspace.sealing.seals import SealRecord

SUFFIX = ".chalkfit"
MANIFEST = "workspace.json"
MY_REPORT = "my-report.json"  # absent if there is none, as in every file before version 5
# Each takes a place in the manifest's list. Data sets that share a table use the first one's.
TABLE, REPORT, PREDICTIONS = "tables/{}.parquet", "reports/{}.json", "predictions/{}.npz"
MAX_DATASETS, MAX_MODELS = 1_000, 5_000


class Manifest(BaseModel):
    model_config = ConfigDict(ser_json_inf_nan="constants")

    version: int = Field(len(MIGRATIONS), ge=1, le=len(MIGRATIONS))
    datasets: list[SavedData]
    entries: list[Entry]
    practice: dict[str, Attempt] = {}
    seal: bool = False  # the switch
    seals: dict[str, SealRecord] = {}  # by table

    @property
    def tables(self) -> dict[str, str]:
        """The name in the file of each table, by the hash that its data sets give it."""
        names: dict[str, str] = {}
        for index, data in enumerate(self.datasets):
            names.setdefault(data.source.data, TABLE.format(index))
        return names

    def check_counts(self) -> None:
        for held, most, noun in (
            (len(self.datasets), MAX_DATASETS, "data set"),
            (len(self.entries), MAX_MODELS, "model"),
        ):
            if held > most:
                raise InputError(
                    f"A workspace file holds at most {count(most, noun)}, and this work has "
                    f"{held:,}. Delete {held - most:,} of them, and save it again."
                )
