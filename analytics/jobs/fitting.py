"""Fits a Run in the workers. A composite method's tasks are spread over them all."""

import logging
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path
from typing import Any

from analytics.base.progress import Progress, listening
from analytics.compose.composite import UNFINISHED, Composite, Failure, Finished, Task
from analytics.compose.judging.cross_validation import FOLDS, FoldResult, fold_tasks, folds_from
from analytics.compose.run import Run
from analytics.compose.trials import Trial
from analytics.errors import InputError
from analytics.jobs import tasks
from analytics.jobs.jobs import Job
from analytics.jobs.pool import Interrupted
from analytics.runtime.memory import size_text
from analytics.runtime.pickling import pickled_size

HELD_SHARE = 0.2  # of the owner's allowance of memory
log = logging.getLogger(__name__)


@dataclass
class WorkerFit:
    job: Job
    run: Run
    table: Path
    from_cache: Callable[[str], Any]
    to_cache: Callable[[str, Any], None]
    held: int = 0  # the bytes of its tasks' results, which this process keeps until the last is in

    def fit(self) -> tasks.Fitted:
        job, run, method = self.job, self.run, self.run.build()
        if not isinstance(method, Composite) or (run.split and not method.splits_itself):
            return self._call(run.key, tasks.fit_and_assess)
        listed = job.call(tasks.on_table, tasks.list_tasks, self.table, run, method)
        each, _ = method.time_limits()
        with listening(partial(setattr, job, "status")):
            results = method.gather(listed, lambda batch, left: self.finished(batch, each, left))
        if results and all(result is UNFINISHED for result in results):
            raise Interrupted("Stopped before any fit had finished.")
        job.resume()
        job.status = job.status and job.status._replace(done=None, text="Making the final model")
        key = run.key if all(map(_is_whole, results)) else None
        return self._call(key, tasks.combine_and_assess, results)

    def folds(self, candidates: Sequence[Run]) -> list[FoldResult]:
        """Cross-validate the Run. `candidates` are those of an automatic comparison."""
        job, run = self.job, self.run.unsealed
        if not candidates and (tried := self.from_cache(Trial(run, FOLDS).key)):
            return list(tried.groups)
        listed = job.call(tasks.on_table, fold_tasks, self.table, run, candidates)
        results = {}
        for index, result in self.finished(listed, None, None):
            results[index] = result
            text = f"Cross-validating: {len(results)} of {len(listed)} done"
            job.status = Progress(len(results) / len(listed), text)
        job.status = None
        stopped = [result for result in results.values() if not getattr(result, "repeatable", True)]
        if stopped or len(results) < len(listed):
            raise Interrupted(stopped[0].reason if stopped else "Cancelled.")
        in_order = [results[index] for index in range(len(listed))]
        folds: list[FoldResult] = job.call(tasks.on_table, folds_from, self.table, run, in_order)
        return folds

    def _call(self, key: str | None, function: Callable[..., Any], *more: Any) -> tasks.Fitted:
        """The pool estimates its time from fits of the same kind, or else of the same family."""
        run, call = self.run, (function, self.table, self.run, *more)
        kind, family = run.but(seed=0).key, f"{run.source.data}:{run.method}"
        fitted: tasks.Fitted = self.job.call(
            tasks.on_table, *call, key=key, kind=kind, family=family, portable=True
        )
        return fitted

    def finished(
        self, listed: Sequence[Task], seconds_each: float | None, seconds: float | None
    ) -> Finished:
        """A task that has a `key` is cached under it, and so is shared with other Runs."""
        keys = [getattr(task, "key", None) for task in listed]
        cached = [key and self._hold(self.from_cache(key)) for key in keys]
        pending = [index for index, result in enumerate(cached) if result is None]
        calls = [
            self.job.submit(
                tasks.on_table,
                tasks.run_task,
                self.table,
                listed[index],
                key=f"{_shared_key(listed[index]) or (self.run.key, index)}:{seconds_each}",
                time_limit=seconds_each,
                portable=True,
            )
            for index in pending
        ]
        yield from ((index, result) for index, result in enumerate(cached) if result is not None)
        for at, done in self.job.each(calls, seconds):
            index, error = pending[at], done.exception()
            if error and not isinstance(error, InputError):
                log.error("A task failed", exc_info=error)
            result = Failure(str(error), repeatable=False) if error else self._hold(done.result())
            if (key := keys[index]) and _is_whole(result):
                self.to_cache(key, result)
            yield index, result

    def _hold(self, result: Any) -> Any:
        self.held += pickled_size(result)
        if self.held > self._limit:
            raise Interrupted(
                f"Stopped, since the results of its fits passed {size_text(self._limit)}, which is "
                "your limit. Use fewer rows, classes or models."
            )
        return result

    @cached_property
    def _limit(self) -> float:
        return HELD_SHARE * self.job.pool.budget.allowance(self.job.owner)


def _shared_key(task: Task) -> str | None:
    """By which two fits can wait for one call. A trial that may be dropped is only its own fit's."""
    key: str | None = getattr(task, "key", None)
    return None if getattr(task, "judge", None) else key


def _is_whole(result: Any) -> bool:
    return not isinstance(result, Failure) and getattr(result, "complete", True)
