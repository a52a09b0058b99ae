"""Everything that one server keeps: its home folder, its cache and its workers."""

import threading
from collections.abc import Callable
from copy import copy
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar
from weakref import WeakValueDictionary

from analytics.compose.run import Run
from analytics.jobs import tasks
from analytics.jobs.budget import MemoryBudget, default_budget
from analytics.jobs.fitting import WorkerFit
from analytics.jobs.jobs import Job, Jobs
from analytics.jobs.pool import Pool
from analytics.runtime.pickling import is_lost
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
        self._fits_in_use: WeakValueDictionary[str, tasks.Fitted] = WeakValueDictionary()
        self._fits_lock = threading.Lock()  # held while a fit is copied to or from the cache

    def cached(self, key: str, hash: str, compute: Callable[[], Result]) -> Result:
        found: Result | None = self.cache.get(key)
        if found is not None:
            return found
        self.keep(key, result := compute(), hash)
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
        """Jobs that want the same fit share one copy, since a million rows' takes 50 MB."""
        in_use, key = self._fits_in_use, run.key
        with self._fits_lock:
            if is_lost(in_use.get(key)):
                in_use.pop(key, None)
            if found := in_use.get(key) or self.cache.get(key):
                return in_use.setdefault(key, found)
        if not (fitted := self.worker_fit(job, run).fit()).outcome.complete:
            return fitted
        with self._fits_lock:
            if key not in in_use:
                self.keep(key, fitted, run.source.data)
            # A shallow copy, since the pool may hold its result for longer than the cache does.
            return in_use.setdefault(key, copy(fitted))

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
