"""The functions that run in workers. Each takes a table's path, never its rows."""

import pickle
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from analytics.base.model import Model
from analytics.base.report import Notice
from analytics.compose.assessment import Outcome, assess
from analytics.compose.auto.method import AutoModel
from analytics.compose.composite import Composite, Task, attempt
from analytics.compose.fitting import fit_run, prepare_run, with_schema
from analytics.compose.preparation.coding import training_cases
from analytics.compose.run import Run
from analytics.dataset.dataset import Dataset, as_dataset
from analytics.dataset.profile import Profile
from analytics.errors import InputError
from analytics.evaluate.cautions import cautions
from analytics.storage.tables import load_table, save_table


class Fitted(NamedTuple):
    outcome: Outcome
    model: bytes  # pickled, so that the web server never imports a method's libraries for it


def ingest(make: Callable[[], Dataset], folder: Path) -> tuple[str, Profile]:
    data = as_dataset(make())
    return save_table(data, folder), Profile.of(data)


def on_table(function: Callable[..., Any], table: Path, *arguments: Any) -> Any:
    return function(load_table(table), *arguments)


def on_model(function: Callable[..., Any], model: bytes, table: Path, *arguments: Any) -> Any:
    return function(pickle.loads(model), load_table(table), *arguments)


def forewarn(data: Dataset, run: Run) -> list[Notice]:
    method = run.build()
    try:
        return cautions(training_cases(run, method, prepare_run(run, method, data))[0])
    except InputError:
        return []  # the fit itself will say so


def fit_and_assess(data: Dataset, run: Run) -> Fitted:
    return _fitted(run, fit_run(run, data), data)


def list_tasks(data: Dataset, run: Run, method: Composite) -> Sequence[Task]:
    return method.tasks(run, data)


def run_one(data: Dataset, task: Task) -> Any:
    return attempt(task, data)


def combine(data: Dataset, run: Run, method: Composite, results: Sequence[Any]) -> Fitted:
    return _fitted(run, with_schema(run, method.assemble(run, data, results), data), data)


def _fitted(run: Run, model: Model, data: Dataset) -> Fitted:
    scorer = model.winner if isinstance(model, AutoModel) else model
    return Fitted(assess(run, model, data), pickle.dumps(scorer, pickle.HIGHEST_PROTOCOL))
