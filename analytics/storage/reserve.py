"""Room that is set aside on the disk. SQLite must write to its log even to delete something."""

import os
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from analytics.storage.home import is_disk_full

Result = TypeVar("Result")
RESERVE_BYTES = 8 * 2**20
PIECE_BYTES = 2**18


@dataclass(frozen=True)
class Reserve:
    path: Path

    def fill(self) -> None:
        """Take the room, or as much of it as there is. Zeros might be compressed to nothing."""
        with suppress(OSError), self.path.open("ab", buffering=0) as file:
            while file.tell() < RESERVE_BYTES:
                file.write(os.urandom(PIECE_BYTES))

    def spent_on(
        self, write: Callable[[], Result], again: Callable[[], Result] | None = None
    ) -> Result:
        """Call `write`. If the disk is full, free the room and call it, or `again`, once more."""
        try:
            return write()
        except Exception as error:
            if not is_disk_full(error):
                raise
        self.path.unlink(missing_ok=True)
        return (again or write)()
