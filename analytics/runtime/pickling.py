"""Pickles models on their way between workers. A large one goes by a file, not by the web server."""

import pickle
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from uuid import uuid4

from analytics.errors import InputError
from analytics.runtime.memory import GB, MB, allowance

PROTOCOL = 5  # which writes an array without copying it
LARGE_BYTES = 8 * MB
KEPT_BYTES = 4 * GB  # in all the files
LOST = "The cached copy of this model was lost. Try again, and it will be fitted afresh."
_folder: ContextVar[Path | None] = ContextVar("folder", default=None)


@dataclass(frozen=True)
class PickleFile:
    """Stands for a large pickle. Its file is a part of the cache, so it may go at any time."""

    path: Path
    checksum: int


Pickled = bytes | PickleFile


@contextmanager
def large_pickles_in(folder: Path | None) -> Iterator[None]:
    """`folder` is one of several side by side, which share `KEPT_BYTES`."""
    token = _folder.set(folder)
    try:
        yield
    finally:
        _folder.reset(token)


def pickled(value: Any) -> Pickled:
    if not (folder := _folder.get()) or (size := pickled_size(value)) < LARGE_BYTES:
        return pickle.dumps(value, PROTOCOL)
    # An ensemble's members must all be there at once, and they may fill its allowance.
    _trim(folder.parent, max(KEPT_BYTES, allowance()) - size)
    folder.mkdir(parents=True, exist_ok=True)
    path = folder / uuid4().hex
    try:
        with path.open("wb") as file:
            pickle.dump(value, file, PROTOCOL)
    except OSError:  # such as a full disk
        path.unlink(missing_ok=True)
        raise
    return PickleFile(path, _checksum(path))


def unpickled(source: Pickled) -> Any:
    if isinstance(source, bytes):
        return pickle.loads(source)
    with suppress(OSError):
        if _checksum(source.path) == source.checksum:
            with source.path.open("rb") as file:
                source.path.touch()  # so that it is the last to be trimmed
                return pickle.load(file)
        source.path.unlink()
    raise InputError(LOST)


def is_lost(result: Any) -> bool:
    """Whether it stands for a file that has gone, or has such a thing as its `model`."""
    source = getattr(result, "model", result)
    return isinstance(source, PickleFile) and not source.path.exists()


def pickled_size(value: Any) -> int:
    pickle.dump(value, counter := _ByteCounter(), PROTOCOL)
    return counter.size


class _ByteCounter:
    size = 0

    def write(self, content: Any) -> None:
        self.size += memoryview(content).nbytes


def _checksum(path: Path) -> int:
    checksum = 0
    with path.open("rb") as file:
        while block := file.read(MB):
            checksum = zlib.crc32(block, checksum)
    return checksum


def _trim(folders: Path, room: float) -> None:
    """Delete the least recently used files, until the rest fit in `room`."""
    with suppress(OSError):  # another worker may be reading or trimming, and the next will retry
        files = {path: path.stat() for path in folders.glob("*/*")}
        for path in sorted(files, key=lambda path: -files[path].st_mtime):
            if (room := room - files[path].st_size) < 0:
                path.unlink()
