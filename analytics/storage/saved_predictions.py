"""Each model's predictions are a file, which the database names and which never changes.

A million rows take 50 MB. In the database, they would hold up everyone's queries as they were written.
"""

import os
from pathlib import Path
from typing import NamedTuple, TypeVar

from analytics.errors import explained
from analytics.evaluate.predictions import Outline, Predictions

Stored = TypeVar("Stored", Predictions, Outline)
FOLDER = "predictions"  # beside the database
LOST = (
    "That model's predictions have just been replaced or removed, or their file is lost. Try again. "
    "If that does not help, remove the model and fit it again."
)


class SavedPredictions(NamedTuple):
    """Lets a worker read an entry's predictions. The board gives one out only to their owner."""

    path: Path | None  # None for a model that has no predictions
    is_sealed: bool  # the test rows are then left out

    def load(self) -> Predictions | None:
        return self._read(Predictions)

    def outline(self) -> Outline | None:
        """Quick at any size, since it reads little."""
        return self._read(Outline)

    def _read(self, kind: type[Stored]) -> Stored | None:
        if not self.path:
            return None
        with explained((FileNotFoundError,), LOST), self.path.open("rb") as file:
            stored = kind.read(file)
        return stored.without("test") if self.is_sealed else stored


def write_predictions(predictions: Predictions | None, path: Path) -> None:
    """Right through to the disk, so that a power cut leaves no model without them. None: no file."""
    if predictions:
        with path.open("wb") as file:
            predictions.write(file)
            file.flush()
            os.fsync(file.fileno())
