"""Lets a worker read a model's predictions from the database, so that the web process need not."""

import io
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from analytics.errors import InputError
from analytics.evaluate.predictions import Outline, Predictions


class SavedPredictions(NamedTuple):
    """Where an entry's predictions are. The board gives one out only to their owner."""

    database: Path
    entry_id: str
    is_sealed: bool  # the test rows are then left out

    def load(self) -> Predictions | None:
        with self._open() as file:
            stored = file and Predictions.from_bytes(file.read())
        return stored.without("test") if stored and self.is_sealed else stored

    def outline(self) -> Outline | None:
        """Quick at any size, since it reads little."""
        with self._open() as file:
            stored = file and Outline.read(file)
        return stored.without("test") if stored and self.is_sealed else stored

    @contextmanager
    def _open(self) -> Iterator[Any]:
        with closing(sqlite3.connect(self.database, isolation_level=None)) as db:
            db.executescript("PRAGMA query_only=ON; BEGIN;")
            sql = "SELECT rowid, length(predictions) FROM results WHERE id=?"
            if not (found := db.execute(sql, [self.entry_id]).fetchone()):
                raise InputError("That model is no longer on the board.")
            row, size = found
            if not size:
                yield None
                return
            with db.blobopen("results", "predictions", row, readonly=True) as blob:
                yield BlobFile(blob)


class BlobFile(io.IOBase):
    """A blob as a file, since `zipfile` asks whether it can seek."""

    def __init__(self, blob: sqlite3.Blob) -> None:
        self._blob = blob

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        self._blob.seek(offset, whence)
        return self._blob.tell()

    def read(self, size: int = -1) -> bytes:
        return self._blob.read(size)
