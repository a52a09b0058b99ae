"""Methods made of many fits. They list their tasks, which can then run here or in workers."""

import math
from abc import abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

from analytics.base.cases import Cases
from analytics.base.method import Method
from analytics.base.model import Model
from analytics.base.progress import listening, report_progress
from analytics.base.report import Block
from analytics.compose.preparation.prepared_run import PreparedRun
from analytics.dataset.dataset import Dataset
from analytics.errors import InputError
from analytics.runtime.clock import running_time

Task = Callable[[Dataset], Any]  # picklable, such as a `partial` of a module's function
Runner = Callable[[Sequence[Task], Dataset], Iterable[Any]]  # gives the results in order
Finished = Iterable[tuple[int, Any]]  # each task's index and result, as it finishes
Starter = Callable[[Sequence[Task], float | None], Finished]  # given the seconds that are left


@dataclass(frozen=True)
class Failure:
    """Stands in for the result of a task that failed, ran out of time or was cancelled."""

    reason: str
    repeatable: bool = True  # False when time or the user stopped it


UNFINISHED = Failure("Stopped before it finished.", repeatable=False)


class Composite(Method):
    fits_in_folds: ClassVar[bool] = False  # whether its tasks keep to `PreparedRun.parts`

    @abstractmethod
    def tasks(self, prepared: PreparedRun) -> Sequence[Task]: ...

    @abstractmethod
    def combine(self, prepared: PreparedRun, results: Sequence[Any]) -> Model:
        """Make the model from a result, or a Failure, for each task."""

    def preview(self, results: Sequence[Any]) -> Sequence[Block]:
        """Something to show while some results are still UNFINISHED. It must be quick."""
        return ()

    def time_limits(self) -> tuple[float | None, float | None]:
        """Seconds for each task and for all of them, where the user has set any."""
        return None, None

    def batches(self, tasks: Sequence[Task], results: Sequence[Any]) -> Iterator[Sequence[Task]]:
        """The tasks in their order. When a batch is asked for, `results` has those before it."""
        yield tasks

    def gather(self, tasks: Sequence[Task], start: Starter) -> list[Any]:
        """Wait for the results, wherever the tasks run, and report progress on the way."""
        results: list[Any] = [UNFINISHED] * len(tasks)
        (_, seconds), began, done = self.time_limits(), running_time(), 0
        for batch in self.batches(tasks, results):
            first, left = done, seconds and seconds - (running_time() - began)
            if first and left is not None and left <= 0:
                break
            for index, result in start(batch, left):
                results[first + index], done = result, done + 1
                text = f"{done} of {len(tasks)} fits done"
                report_progress(done / len(tasks), text, *self.preview(results))
            if done < first + len(batch):  # cancelled, or out of time
                break
        return results

    def fit(self, cases: Cases) -> Model:
        raise InputError(f"{self.title} cannot be a part of another method.")


def attempt(task: Task, data: Dataset) -> Any:
    try:
        with listening(None):
            return task(data)
    except InputError as error:
        return Failure(str(error))


def serially(tasks: Sequence[Task], data: Dataset) -> Iterable[Any]:
    return (attempt(task, data) for task in tasks)


def within(seconds: float | None, results: Iterable[Any]) -> Iterator[tuple[int, Any]]:
    """A runner's results, with no task started once the time is up."""
    deadline = running_time() + (seconds or math.inf)
    for numbered in enumerate(results):
        yield numbered
        if running_time() > deadline:
            return
