"""Everything that one server keeps: its home folder, its cache and its workers."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from analytics.compose.run import Run
from analytics.jobs import tasks
from analytics.jobs.budget import MemoryBudget, default_budget
from analytics.jobs.fitting import WorkerFit
from analytics.jobs.jobs import Job, Jobs
from analytics.jobs.pool import Pool
from analytics.workspace.home_folder import HomeFolder

if TYPE_CHECKING:
    from analytics.jobs.cluster import Cluster  # which needs an optional library

Result = TypeVar("Result")


class Workspace(HomeFolder):
    def __init__(
        self,
        home: Path,
        workers: int,
        cluster: "Cluster | None" = None,
        memory: float | None = None,
    ) -> None:
        """`memory` is the workers' budget in bytes, by default from the machine's size."""
        super().__init__(home)
        self.cluster = cluster
        budget = MemoryBudget(memory or default_budget(), self.usage.given_tables)
        self.pool = Pool(workers, self.home / ".mailboxes", cluster, budget, self.cache.models)
        self.jobs = Jobs(self.pool, self.home / ".downloads")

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
        else:
            self.cache.evict(hash)  # a worker may have left a large model there since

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

    def close(self) -> None:
        self.pool.close()
        self.jobs.delete_files()
        super().close()

    def _evict(self, hash: str) -> None:
        super()._evict(hash)
        if self.cluster:
            self.cluster.forget(self.table(hash))
