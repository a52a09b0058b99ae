"""The functions that run in workers. Each takes a table's path, never its rows."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from analytics.base.model import Model
from analytics.base.report import Notice
from analytics.compose.assessment import Outcome, assess
from analytics.compose.auto.model import AutoModel
from analytics.compose.composite import Composite, Task, attempt
from analytics.compose.fitting import FittedRun, combine, fit_run
from analytics.compose.judging.sealed_rows import without_answers
from analytics.compose.preparation.prepared_run import PreparedRun
from analytics.compose.preparation.sizes import check_predictions
from analytics.compose.run import Run
from analytics.dataset.dataset import Dataset, as_dataset
from analytics.dataset.profile import Profile
from analytics.errors import InputError
from analytics.evaluate.cautions import cautions
from analytics.evaluate.predictions import Predictions
from analytics.runtime.pickling import LARGE_BYTES, Pickled, pickled, pickled_size, unpickled
from analytics.storage.tables import load_table, save_table


@dataclass(frozen=True)
class Fitted:
    outcome: Outcome
    model: Pickled  # so that the web server never imports a method's libraries for it

    @property
    def is_large(self) -> bool:
        """Whether it is too much to fetch from the cache for every question about its model."""
        return pickled_size(self.outcome.predictions) >= LARGE_BYTES


def ingest(make: Callable[[], Dataset], folder: Path) -> tuple[str, Profile]:
    profile = Profile.of(data := as_dataset(make()))
    return save_table(data, folder), profile  # last, so that a call that is stopped leaves no table


def on_table(function: Callable[..., Any], table: Path, *arguments: Any) -> Any:
    return function(load_table(table), *arguments)


def on_model(function: Callable[..., Any], model: Pickled, table: Path, *arguments: Any) -> Any:
    return function(unpickled(model), load_table(table), *arguments)


def on_sealed_model(
    function: Callable[..., Any], model: Pickled, table: Path, run: Run, *arguments: Any
) -> Any:
    fitted = unpickled(model)
    data = without_answers(run, load_table(table), fitted.fields_used)
    return function(fitted, data, *arguments)


def predict_own_rows(model: Model, data: Dataset, run: Run) -> Predictions:
    return FittedRun(PreparedRun.of(run, data), model).predictions()


def forewarn(data: Dataset, run: Run) -> list[Notice]:
    try:
        return cautions(PreparedRun.of(run, data).cases)
    except InputError:
        return []  # the fit itself will say so


def fit_and_assess(data: Dataset, run: Run) -> Fitted:
    return _packed(fit_run(run, data))


def list_tasks(data: Dataset, run: Run, method: Composite) -> Sequence[Task]:
    check_predictions(prepared := PreparedRun.of(run, data))
    return method.tasks(prepared)


def run_task(data: Dataset, task: Task) -> Any:
    return attempt(task, data)


def combine_and_assess(data: Dataset, run: Run, results: Sequence[Any]) -> Fitted:
    return _packed(combine(PreparedRun.of(run, data), results))


def _packed(fitted: FittedRun) -> Fitted:
    model = fitted.model.winner if isinstance(fitted.model, AutoModel) else fitted.model
    return Fitted(assess(fitted), pickled(model))
