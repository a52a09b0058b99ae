"""The fit cache. It is only ever a short cut: when it fails, the work is done again."""

import io
import logging
import pickle
import shutil
import sqlite3
import threading
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import diskcache

from analytics.checksum import verified, with_checksum
from analytics.runtime.pickling import is_lost
from analytics.version import source_hash

CACHE_BYTES = 4 * 2**30
ENTRY_BYTES = CACHE_BYTES // 4  # one oversized value would empty the cache
FAULTS = (OSError, sqlite3.Error, diskcache.Timeout)
log = logging.getLogger(__name__)


class FitCache:
    """Results on disk, by key. It knows tables but not owners, so check ownership first."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._lock = threading.Lock()
        self.models = folder / "models"  # where workers put large ones, in a folder for each table
        self._disk: diskcache.Cache | None = None
        self._attempt(len)

    def get(self, key: str) -> Any:
        stored = self._attempt(lambda disk: disk.get(f"{source_hash()}:{key}"))
        if isinstance(stored, bytes) and (content := verified(stored)):
            return None if is_lost(value := pickle.loads(content)) else value
        return None

    def set(self, key: str, value: Any, table: str) -> None:
        if len(content := pickle.dumps(value)) < ENTRY_BYTES:
            # As a file, since diskcache writes plain bytes a "line" at a time.
            file, name = io.BytesIO(with_checksum(content)), f"{source_hash()}:{key}"
            self._attempt(lambda disk: disk.set(name, file, read=True, tag=table))

    def evict(self, table: str) -> None:
        self._attempt(lambda disk: disk.evict(table))
        shutil.rmtree(self.models / table, ignore_errors=True)

    def clear(self) -> None:
        self._attempt(lambda disk: disk.clear())
        shutil.rmtree(self.models, ignore_errors=True)

    def close(self) -> None:
        if self._disk is not None:
            self._disk.close()

    def _attempt(self, action: Callable[[diskcache.Cache], Any]) -> Any:
        disk = None
        try:
            return action(disk := self._open())
        except FAULTS as error:
            log.warning("The cache failed (%s), so it starts again empty.", error)
            with self._lock, suppress(*FAULTS):
                if self._disk is disk:  # or another thread has replaced it already
                    self.close()
                    self._disk = None
                    shutil.rmtree(self.folder)
        return None

    def _open(self) -> diskcache.Cache:
        with self._lock:
            if self._disk is None:
                self.folder.mkdir(mode=0o700, exist_ok=True)
                self._disk = diskcache.Cache(
                    self.folder,
                    size_limit=CACHE_BYTES,
                    eviction_policy="least-recently-used",
                    tag_index=True,
                    sqlite_mmap_size=0,  # a mapped file that is cut short would crash the server
                )
            return self._disk
