"""The fit cache. It is only ever a short cut: when it fails, the work is done again."""

import io
import logging
import pickle
import sqlite3
import threading
from collections.abc import Callable
from pathlib import Path
from typing import Any
from uuid import uuid4

import diskcache

from analytics.checksum import verified, with_checksum
from analytics.deleting import delete
from analytics.runtime.pickling import is_lost
from analytics.version import source_hash

CACHE_BYTES = 4 * 2**30
ENTRY_BYTES = CACHE_BYTES // 4  # one oversized value would empty the cache
FAULTS = (OSError, sqlite3.Error, diskcache.Timeout)
GENERATION = "generation-"
OURS = (f"{GENERATION}*", "cache.db*", "[0-9a-f][0-9a-f]")  # the last two from before generations
log = logging.getLogger(__name__)


class _Content(io.BytesIO):
    """A value as a file, since diskcache writes plain bytes a "line" at a time."""

    def __init__(self, content: bytes, table: str) -> None:
        super().__init__(content)
        self.table = table


class _FilesByTable(diskcache.Disk):
    """Names each file for its table, so that `sweep` finds any that outlived the table."""

    def filename(self, key: str, value: _Content) -> tuple[str, str]:
        name = f"{value.table}.{uuid4().hex}.val"
        return name, str(Path(self._directory, name))

    def remove(self, name: str) -> None:
        delete(Path(self._directory, name))  # diskcache's own gives up on a file that is open


class FitCache:
    """Results on disk, by key. It knows tables but not owners, so check ownership first.

    After a fault it starts a new generation, in a new folder. Each thread has a connection of its
    own to the damaged index, and Windows deletes no file that is still open.
    """

    def __init__(self, root: Path) -> None:
        numbers = (path.name.removeprefix(GENERATION) for path in root.glob(f"{GENERATION}*"))
        self._root = root
        self._generation = max(map(int, filter(str.isdecimal, numbers)), default=1)
        for earlier in {path for pattern in OURS for path in root.glob(pattern)} - {self.folder}:
            delete(earlier)
        self._lock = threading.Lock()
        self.models = root / "models"  # where workers put large ones, in a folder for each table
        self._disk: diskcache.Cache | None = None
        self._attempt(len)

    @property
    def folder(self) -> Path:
        return self._root / f"{GENERATION}{self._generation}"

    def get(self, key: str) -> Any:
        stored = self._attempt(lambda disk: disk.get(f"{source_hash()}:{key}"))
        if isinstance(stored, bytes) and (content := verified(stored)):
            return None if is_lost(value := pickle.loads(content)) else value
        return None

    def set(self, key: str, value: Any, table: str) -> None:
        if len(content := pickle.dumps(value)) < ENTRY_BYTES:
            file, name = _Content(with_checksum(content), table), f"{source_hash()}:{key}"
            self._attempt(lambda disk: disk.set(name, file, read=True, tag=table))

    def evict(self, table: str) -> None:
        self._attempt(lambda disk: disk.evict(table))
        delete(self.models / table)

    def sweep_models(self, table_of: Callable[[str], Path]) -> None:
        """Delete the large models that outlived their table, as when the server was killed."""
        for folder in self.models.glob("*"):
            if not table_of(folder.name).exists():
                delete(folder)

    def clear(self) -> None:
        self._attempt(lambda disk: disk.clear())
        delete(self.models)

    def close(self) -> None:
        if self._disk is not None:
            self._disk.close()

    def _attempt(self, action: Callable[[diskcache.Cache], Any]) -> Any:
        generation = self._generation
        try:
            return action(self._open())
        except FAULTS as error:
            log.warning("The cache failed (%s), so it starts again empty.", str(error))
        with self._lock:
            if self._generation == generation:  # or another thread has replaced it already
                self.close()
                delete(self.folder)
                self._disk, self._generation = None, generation + 1
        return None

    def _open(self) -> diskcache.Cache:
        with self._lock:
            if self._disk is None:
                self._root.mkdir(mode=0o700, exist_ok=True)
                self._disk = diskcache.Cache(
                    self.folder,
                    disk=_FilesByTable,
                    size_limit=CACHE_BYTES,
                    eviction_policy="least-recently-used",
                    tag_index=True,
                    sqlite_mmap_size=0,  # a mapped file that is cut short would crash the server
                )
            return self._disk
