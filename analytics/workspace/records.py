"""What is saved about a data set and about a model on the board."""

from typing import Any

from pydantic import ConfigDict

from analytics.base.report import Score
from analytics.compose.run import Run, Source, Spec
from analytics.dataset.fields import TargetKind


class SavedData(Spec):
    id: str
    name: str
    source: Source
    sample: str | None = None  # its key in the catalogue, if it is not an upload
    reading: dict[str, Any] = {}  # how the upload was read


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
