"""Each model's predictions are a file, which the database names and which never changes.

A million rows take 50 MB. In the database, they would hold up everyone's queries as they were written.
"""

import os
import sqlite3
from contextlib import closing
from pathlib import Path
from typing import NamedTuple, TypeVar

from analytics.errors import InputError, explained
from analytics.evaluate.predictions import Outline, Predictions

Stored = TypeVar("Stored", Predictions, Outline)
FOLDER = "predictions"  # beside the database
GONE = "That model is no longer on the board."
LOST = (
    "That model's predictions have just been replaced, or their file is lost. Try again. "
    "If that does not help, remove the model and fit it again."
)


class SavedPredictions(NamedTuple):
    """Lets a worker read an entry's predictions. The board gives one out only to their owner."""

    database: Path
    entry_id: str
    is_sealed: bool  # the test rows are then left out

    def load(self) -> Predictions | None:
        return self._read(Predictions)

    def outline(self) -> Outline | None:
        """Quick at any size, since it reads little."""
        return self._read(Outline)

    def _read(self, kind: type[Stored]) -> Stored | None:
        with closing(sqlite3.connect(self.database)) as db:
            found = db.execute("SELECT file FROM results WHERE id=?", [self.entry_id]).fetchone()
        if not found:
            raise InputError(GONE)
        if not (name := found[0]):
            return None
        path = self.database.parent / FOLDER / name
        with explained((FileNotFoundError,), LOST), path.open("rb") as file:
            stored = kind.read(file)
        return stored.without("test") if self.is_sealed else stored


def write_predictions(predictions: Predictions | None, path: Path) -> None:
    """Right through to the disk, so that a power cut leaves no model without them. None: no file."""
    if predictions:
        with path.open("wb") as file:
            predictions.write(file)
            file.flush()
            os.fsync(file.fileno())
