"""What is saved about a data set and about a model on the board."""

from typing import Any, Literal

from pydantic import ConfigDict, field_validator

from analytics.base.report import Report, Score, View
from analytics.compose.run import Run, Source, Spec
from analytics.dataset.fields import TargetKind
from analytics.tables.derivation import Derivation

SealState = Literal["unsealed", "sealed", "after_opening"]  # as the test rows were at the time
RETITLED = {"Most cycles": "Most epochs", "Levels": "Measurement levels"}


class SavedData(Spec):
    """A data set: a stored table with its field settings, recipe and partition."""

    id: str
    name: str
    source: Source
    sample: str | None = None  # its key in the catalogue, if it is not an upload
    file: str = ""  # the upload's own name, which renaming the data set leaves alone
    reading: dict[str, Any] = {}  # how the upload was read
    derivation: Derivation | None = None  # how it was made from other tables, if it was

    @property
    def missing_words(self) -> Any:
        """What was to count as missing when the upload was read."""
        return self.reading.get("missing", ())


class Entry(Spec):
    """A model on the board. Its report and predictions are stored beside it."""

    model_config = ConfigDict(ser_json_inf_nan="constants")

    id: str
    data_id: str
    name: str
    colour: int
    run: Run
    kind: TargetKind | None
    inputs: tuple[str, ...]
    settings: dict[str, str]  # the run in words, which outlive any change to a method's options
    scores: list[Score]
    judged_on: str
    complete: bool = True
    winner: Run | None = None  # of an automatic comparison
    fitted: SealState = "unsealed"

    @field_validator("settings")
    @classmethod
    def _retitled(cls, settings: dict[str, str]) -> dict[str, str]:
        """Under today's titles, so that old and new models' settings line up."""
        return {RETITLED.get(title, title): value for title, value in settings.items()}

    @property
    def is_cross_validated(self) -> bool:
        return any(score.folds for score in self.scores)

    @property
    def cache_key(self) -> str:
        """For whatever is worked out from this model, which changes as its test rows are opened."""
        return f"{self.id}:sealed" if self.run.sealed else self.id

    @property
    def model_run(self) -> Run:
        """The Run of the model that scores, explains and is exported."""
        return self.winner or self.run


def leaderboard_rows(report: Report) -> list[dict[str, Any]]:
    """An automatic comparison's models, the best first. Other reports have none."""
    views = (block for block in report.blocks if isinstance(block, View))
    return next((view.data["rows"] for view in views if view.kind == "leaderboard"), [])


def run_of_row(comparison: Run, row: dict[str, Any]) -> Run:
    return Run.model_validate(dict(comparison) | row["run"])


def candidates_of(run: Run, report: Report) -> list[Run]:
    """The models that an automatic comparison chose among, and made its ensembles of."""
    runs = [run_of_row(run, row) for row in leaderboard_rows(report) if row.get("run")]
    return [candidate for candidate in runs if candidate.method != "ensemble"]


def winner_of(run: Run, report: Report) -> Run | None:
    rows = leaderboard_rows(report)
    return run_of_row(run, rows[0]) if rows else None
