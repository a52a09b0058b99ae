"""Everything that one server keeps: its home folder, its cache and its workers."""

import secrets
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from analytics.compose.run import Run
from analytics.deleting import delete
from analytics.jobs import tasks
from analytics.jobs.fitting import WorkerFit
from analytics.jobs.jobs import Job, Jobs
from analytics.jobs.pool import Pool
from analytics.storage import quotas
from analytics.storage.cache import FitCache
from analytics.storage.home import check_disk, claim, sweep
from analytics.storage.store import Store

if TYPE_CHECKING:
    from analytics.jobs.cluster import Cluster  # which needs an optional library

Result = TypeVar("Result")


class Workspace:
    def __init__(self, home: Path, workers: int, cluster: "Cluster | None" = None) -> None:
        self.home = home = home.resolve()
        self.tables, self.uploads = home / "tables", home / "uploads"
        for folder in (home, self.tables, self.uploads):
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        self._claim = claim(home)
        self.store = Store(home / "chalkfit.sqlite")
        if not self.store.setting("", "secret"):
            self.store.save_setting("", "secret", secrets.token_hex(32))
        self.secret: str = self.store.setting("", "secret")
        self.cache, self.cluster = FitCache(home / "cache"), cluster
        sweep(self.store, self.tables, self.uploads, self.cache.folder)
        self.pool = Pool(workers, home / ".mailboxes", cluster)
        self.jobs = Jobs(self.pool)
        self._is_closed = False

    def table(self, hash: str) -> Path:
        return self.tables / f"{hash}.parquet"

    def cached(
        self,
        key: str,
        hash: str,
        compute: Callable[[], Result],
        worth_keeping: Callable[[Result], bool] = lambda _: True,
    ) -> Result:
        found: Result | None = self.cache.get(key)
        if found is not None:
            return found
        if worth_keeping(result := compute()):
            self.keep(key, result, hash)
        return result

    def keep(self, key: str, value: Any, hash: str) -> None:
        """Cache something that was made from a table, for as long as that table is stored."""
        if self.table(hash).exists():  # it may have been deleted while the work ran
            self.cache.set(key, value, hash)

    def compute(
        self, job: Job, hash: str, function: Callable[..., Result], *arguments: Any
    ) -> Result:
        """`function(table, *arguments)` in a worker, cached by the arguments' `repr`."""
        family = (hash, function.__module__, function.__qualname__)
        key, call = repr((*family, arguments)), (function, self.table(hash), *arguments)
        return self.cached(
            key, hash, lambda: job.call(tasks.on_table, *call, key=key, family=repr(family))
        )

    def fitted(self, job: Job, run: Run) -> tasks.Fitted:
        work = self.worker_fit(job, run)
        return self.cached(
            run.key, run.source.data, work.fit, lambda fitted: fitted.outcome.complete
        )

    def worker_fit(self, job: Job, run: Run) -> WorkerFit:
        hash = run.source.data
        return WorkerFit(job, run, self.table(hash), self.cache.get, partial(self.keep, hash=hash))

    def check_room(self, owner: str, size: int = 0) -> None:
        """Refuse, before any work is done, what the disk or the owner's quota cannot hold."""
        if quotas.is_student(owner):
            quotas.check_storage(self.storage(owner), size)
        check_disk(self.home, size)

    def storage(self, owner: str) -> int:
        """The bytes that an owner refers to, whoever else does. A teacher's data is free."""
        own = self.store.query(
            "WITH class AS (SELECT class_id FROM students WHERE id=?1), "
            "givers AS (SELECT * FROM class UNION SELECT id FROM assignments WHERE class_id IN class) "
            "SELECT id, hash FROM datasets WHERE owner=?1 AND NOT EXISTS (SELECT 1 FROM datasets "
            "AS given WHERE given.hash=datasets.hash AND given.owner IN givers)",
            owner,
        )
        files = {self.table(hash) for _, hash in own}
        files.update(path for id, _ in own for path in self.uploads.glob(f"{id}.*"))
        [(results,)] = self.store.query(
            "SELECT total(length(report)) + total(length(predictions)) "
            "FROM entries JOIN results USING (id) WHERE owner=?",
            owner,
        )
        sql = (
            "SELECT total(length(record)) + total(length(picture)) FROM report_items WHERE owner=?"
        )
        [(report,)] = self.store.query(sql, owner)
        return int(results + report) + sum(path.stat().st_size for path in files if path.exists())

    def forget_table(self, hash: str) -> None:
        """Delete a table, and the cached models that hold its rows, once nobody refers to it."""
        if self._is_closed:  # the next start sweeps it up
            return
        with self.store.transaction():
            if self.store.query("SELECT 1 FROM datasets WHERE hash=?", hash):
                return
            delete(self.table(hash), retry=partial(self.forget_table, hash))
        self.cache.evict(hash)
        if self.cluster:
            self.cluster.forget(self.table(hash))

    def close(self) -> None:
        self._is_closed = True
        self.pool.close()
        self.cache.close()
        self.store.close()
        self._claim.close()
