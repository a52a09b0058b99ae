"""Methods made of many fits. They list their tasks, and someone else decides where those run."""

from abc import abstractmethod
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from analytics.base.cases import Cases
from analytics.base.method import Method
from analytics.base.model import Model
from analytics.base.progress import listening
from analytics.base.report import Block
from analytics.compose.run import Run
from analytics.dataset.dataset import Dataset
from analytics.errors import InputError

Task = Callable[[Dataset], Any]  # picklable, such as a `partial` of a module's function
Runner = Callable[[Sequence[Task], Dataset], Iterable[Any]]


@dataclass(frozen=True)
class Failure:
    """Stands in for the result of a task that failed, ran out of time or was cancelled."""

    reason: str
    repeatable: bool = True  # False when time or the user stopped it


UNFINISHED = Failure("Stopped before it finished.", repeatable=False)


class Composite(Method):
    @abstractmethod
    def tasks(self, run: Run, data: Dataset) -> Sequence[Task]: ...

    @abstractmethod
    def combine(self, run: Run, data: Dataset, results: Sequence[Any]) -> Model:
        """Make the model from a result, or a Failure, for each task."""

    def preview(self, results: Sequence[Any]) -> Sequence[Block]:
        """Something to show meanwhile, with None for unfinished tasks. It must be quick."""
        return ()

    def time_limits(self) -> tuple[float | None, float | None]:
        """Seconds for each task and for all of them, where the user has set any."""
        return None, None

    def assemble(self, run: Run, data: Dataset, results: Sequence[Any]) -> Model:
        """`combine`, marking the model if any of its tasks was stopped from outside."""
        model = self.combine(run, data, results)
        if any(isinstance(result, Failure) and not result.repeatable for result in results):
            model.complete = False
        return model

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
