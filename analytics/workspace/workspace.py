"""Everything that one server keeps: its home folder, its cache and its workers."""

import logging
import pickle
import secrets
import shutil
import sqlite3
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import diskcache

from analytics.base.progress import Progress
from analytics.compose.composite import Composite, Failure
from analytics.compose.run import Run
from analytics.errors import InputError
from analytics.version import source_hash
from analytics.workspace import tasks
from analytics.workspace.jobs import Job, Jobs
from analytics.workspace.pool import Interrupted, Pool
from analytics.workspace.store import Store

Result = TypeVar("Result")
CACHE_BYTES = 4 * 2**30
ENTRY_BYTES = CACHE_BYTES // 4  # one oversized value would empty the cache
CACHE_FAULTS = (OSError, sqlite3.Error, pickle.PickleError, EOFError, diskcache.Timeout)
log = logging.getLogger(__name__)


class Workspace:
    def __init__(self, home: Path, workers: int) -> None:
        self.home = home = home.resolve()
        self.tables, self.uploads = home / "tables", home / "uploads"
        for folder in (home, self.tables, self.uploads, home / "cache"):
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        self.store = Store(home / "chalkfit.sqlite")
        self.cache = _open_cache(home / "cache")
        self.pool = Pool(workers)
        self.jobs = Jobs(self.pool)
        if not self.store.setting("", "secret"):
            self.store.save_setting("", "secret", secrets.token_hex(32))
        self.secret: str = self.store.setting("", "secret")

    def table(self, hash: str) -> Path:
        return self.tables / f"{hash}.parquet"

    def cached(
        self,
        key: str,
        hash: str,
        compute: Callable[[], Result],
        worth_keeping: Callable[[Result], bool] = lambda _: True,
    ) -> Result:
        """The cache is only ever a short cut: if it fails, the work is done again."""
        key = f"{source_hash()}:{key}"
        try:
            if (stored := self.cache.get(key)) is not None:
                found: Result = pickle.loads(stored)
                return found
        except CACHE_FAULTS:
            log.warning("Could not read from the cache", exc_info=True)
        result = compute()
        try:
            if worth_keeping(result) and len(stored := pickle.dumps(result)) < ENTRY_BYTES:
                self.cache.set(key, stored, tag=hash)
        except CACHE_FAULTS:
            log.warning("Could not write to the cache", exc_info=True)
        return result

    def compute(
        self, job: Job, hash: str, function: Callable[..., Result], *arguments: Any
    ) -> Result:
        """`function(table, *arguments)` in a worker, cached by the arguments' `repr`."""
        key = repr((hash, function.__module__, function.__qualname__, arguments))
        return self.cached(
            key,
            hash,
            lambda: job.call(tasks.on_table, function, self.table(hash), *arguments, key=key),
        )

    def fitted(self, job: Job, run: Run) -> tasks.Fitted:
        def fit() -> tasks.Fitted:
            method, table = run.build(), self.table(run.source.data)
            if isinstance(method, Composite):
                return self._fit_in_parts(job, run, method)
            fitted: tasks.Fitted = job.call(
                tasks.on_table, tasks.fit_and_assess, table, run, key=run.key
            )
            return fitted

        return self.cached(run.key, run.source.data, fit, lambda it: it.outcome.complete)

    def forget_table(self, hash: str) -> None:
        """Delete a table, and the cached models that hold its rows, once nobody refers to it."""
        if not self.store.query("SELECT 1 FROM datasets WHERE hash=?", hash):
            self.table(hash).unlink(missing_ok=True)
            self.cache.evict(hash)

    def close(self) -> None:
        self.pool.close()
        self.cache.close()
        self.store.close()

    def _fit_in_parts(self, job: Job, run: Run, method: Composite) -> tasks.Fitted:
        table, (each, overall) = self.table(run.source.data), method.time_limits()
        tickets = [
            job.submit(
                tasks.on_table,
                tasks.run_one,
                table,
                task,
                key=f"{run.key}:{place}",
                time_limit=each,
            )
            for place, task in enumerate(
                job.call(tasks.on_table, tasks.list_tasks, table, run, method)
            )
        ]
        results: list[Any] = [None] * len(tickets)
        for finished, (place, done) in enumerate(job.each(tickets, overall), 1):
            error = done.exception()
            if error and not isinstance(error, InputError):
                log.error("A task failed", exc_info=error)
            results[place] = Failure(str(error), repeatable=False) if error else done.result()
            text = f"{finished} of {len(tickets)} fits done"
            job.status = Progress(finished / len(tickets), text, tuple(method.preview(results)))
        if tickets and all(result is None for result in results):
            raise Interrupted("Stopped before any fit had finished.")
        unfinished = Failure("Stopped before it finished.", repeatable=False)
        results = [unfinished if result is None else result for result in results]
        job.resume()
        fitted: tasks.Fitted = job.call(tasks.on_table, tasks.combine, table, run, method, results)
        return fitted


def _open_cache(folder: Path) -> diskcache.Cache:
    settings = {
        "size_limit": CACHE_BYTES,
        "eviction_policy": "least-recently-used",
        "tag_index": True,
    }
    try:
        return diskcache.Cache(folder, **settings)
    except sqlite3.DatabaseError:
        shutil.rmtree(folder)
        folder.mkdir(mode=0o700)
        return diskcache.Cache(folder, **settings)
