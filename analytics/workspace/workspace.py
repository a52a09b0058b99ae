"""Everything that one server keeps: its home folder, its cache and its workers."""

import logging
import secrets
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from analytics.base.progress import Progress
from analytics.compose.composite import UNFINISHED, Composite, Failure
from analytics.compose.run import Run
from analytics.errors import InputError
from analytics.jobs import tasks
from analytics.jobs.jobs import Job, Jobs
from analytics.jobs.pool import Interrupted, Pool
from analytics.storage import quotas
from analytics.storage.cache import FitCache
from analytics.storage.home import check_disk, claim, sweep
from analytics.storage.store import Store

if TYPE_CHECKING:
    from analytics.jobs.cluster import Cluster  # which needs an optional library

Result = TypeVar("Result")
log = logging.getLogger(__name__)


class Workspace:
    def __init__(self, home: Path, workers: int, cluster: "Cluster | None" = None) -> None:
        self.home = home = home.resolve()
        self.tables, self.uploads = home / "tables", home / "uploads"
        for folder in (home, self.tables, self.uploads):
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        self._claim = claim(home)
        self.store = Store(home / "chalkfit.sqlite")
        sweep(self.store, self.tables, self.uploads)
        if not self.store.setting("", "secret"):
            self.store.save_setting("", "secret", secrets.token_hex(32))
        self.secret: str = self.store.setting("", "secret")
        self.cache, self.cluster = FitCache(home / "cache"), cluster
        self.pool = Pool(workers, home / ".mailboxes", cluster)
        self.jobs = Jobs(self.pool)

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
        def fit() -> tasks.Fitted:
            method, table = run.build(), self.table(run.source.data)
            # Only a forecast splits itself by a field. `fit_run` explains that to the others.
            if isinstance(method, Composite) and (not run.split or method.purpose == "forecast"):
                return self._fit_in_parts(job, run, method)
            fitted: tasks.Fitted = job.call(
                tasks.on_table, tasks.fit_and_assess, table, run, key=run.key, **_likeness(run)
            )
            return fitted

        return self.cached(run.key, run.source.data, fit, lambda it: it.outcome.complete)

    def check_room(self, owner: str, size: int = 0) -> None:
        """Refuse, before any work is done, what the disk or the owner's quota cannot hold."""
        if quotas.is_student(owner):
            quotas.check_storage(self.storage(owner), size)
        check_disk(self.home, size)

    def storage(self, owner: str) -> int:
        """The bytes that an owner refers to, whoever else does. A class's handouts are free."""
        own = self.store.query(
            "SELECT id, hash FROM datasets WHERE owner=?1 AND hash NOT IN (SELECT hash "
            "FROM datasets JOIN students ON owner=class_id WHERE students.id=?1)",
            owner,
        )
        files = {self.table(hash) for _, hash in own}
        files.update(path for id, _ in own for path in self.uploads.glob(f"{id}.*"))
        [(results,)] = self.store.query(
            "SELECT total(length(report)) + total(length(predictions)) "
            "FROM entries JOIN results USING (id) WHERE owner=?",
            owner,
        )
        return int(results) + sum(path.stat().st_size for path in files if path.exists())

    def forget_table(self, hash: str) -> None:
        """Delete a table, and the cached models that hold its rows, once nobody refers to it."""
        with self.store.transaction():
            if self.store.query("SELECT 1 FROM datasets WHERE hash=?", hash):
                return
            self.table(hash).unlink(missing_ok=True)
        self.cache.evict(hash)
        if self.cluster:
            self.cluster.forget(self.table(hash))

    def close(self) -> None:
        self.pool.close()
        self.cache.close()
        self.store.close()
        self._claim.close()

    def _fit_in_parts(self, job: Job, run: Run, method: Composite) -> tasks.Fitted:
        """A task that has a `key` is cached under it, and so is shared with other runs."""
        table, (each, overall) = self.table(run.source.data), method.time_limits()
        listed = job.call(tasks.on_table, tasks.list_tasks, table, run, method)
        keys = [getattr(task, "key", None) for task in listed]
        results: list[Any] = [key and self.cache.get(key) for key in keys]
        missing = [place for place, result in enumerate(results) if result is None]
        tickets = [
            job.submit(
                tasks.on_table,
                tasks.run_one,
                table,
                listed[place],
                key=f"{keys[place] or (run.key, place)}:{each}",
                time_limit=each,
                portable=True,
            )
            for place in missing
        ]
        for at, done in job.each(tickets, overall):
            place, error = missing[at], done.exception()
            if error and not isinstance(error, InputError):
                log.error("A task failed", exc_info=error)
            results[place] = Failure(str(error), repeatable=False) if error else done.result()
            if (key := keys[place]) and not _is_cut_short(results[place]):
                self.keep(key, results[place], run.source.data)
            finished = sum(result is not None for result in results)
            text = f"{finished} of {len(results)} fits done"
            job.status = Progress(finished / len(results), text, tuple(method.preview(results)))
        if results and all(result is None for result in results):
            raise Interrupted("Stopped before any fit had finished.")
        whole = not any(result is None or _is_cut_short(result) for result in results)
        results = [UNFINISHED if result is None else result for result in results]
        job.resume()
        call = (tasks.combine, table, run, method, results)
        fitted: tasks.Fitted = job.call(
            tasks.on_table, *call, key=run.key if whole else None, **_likeness(run)
        )
        return fitted


def _likeness(run: Run) -> dict[str, Any]:
    """What the pool needs to guess how long a fit will take, and where it may run."""
    family = f"{run.source.data}:{run.method}"
    return {"kind": run.but(seed=0).key, "family": family, "portable": True}


def _is_cut_short(result: Any) -> bool:
    return isinstance(result, Failure) or not getattr(result, "complete", True)
