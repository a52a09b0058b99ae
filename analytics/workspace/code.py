"""Show the code, for a model on the board, a data set's recipe or a combined table."""

from collections.abc import Mapping
from pathlib import Path

from analytics.base.model import Model
from analytics.compose.run import Run, Source
from analytics.dataset.dataset import Dataset
from analytics.errors import InputError
from analytics.export.python import analysis, files, tables
from analytics.jobs import tasks
from analytics.jobs.jobs import Job
from analytics.storage.tables import load_table
from analytics.tables.derivation import Derivation
from analytics.words import listed
from analytics.workspace.user import User


def model_code(user: User, job: Job, entry_id: str, file: str | None = None) -> str | bytes:
    """The script as text or, given a file's name, a ZIP of that file and its data."""
    return user.board.ask(job, entry_id, _of_model, user.board.repeatable_run(job, entry_id), file)


def recipe_code(user: User, job: Job, data_id: str, file: str | None = None) -> str | bytes:
    source = user.datasets.get(data_id).source
    table, is_sealed = user.workspace.table(source.data), user.board.seals.is_sealed(source.data)
    return job.call(tasks.on_table, _of_recipe, table, source, is_sealed, file)


def table_code(user: User, job: Job, data_id: str, file: str | None = None) -> str | bytes:
    if not (derivation := user.datasets.get(data_id).derivation):
        raise InputError("This data set was not made from others.")
    stored, sources = {data.id: data for data in user.datasets.all()}, derivation.raw_tables
    if gone := [f"“{raw.name}”" for id, raw in sources.items() if id not in stored]:
        raise InputError(
            f"The code needs {listed(gone)}, which this table was made from, and which "
            f"{'have' if gone[1:] else 'has'} since been deleted or read again. Make the table again "
            "from the data sets that you have now, and show the code of the new one."
        )
    paths = {id: user.workspace.table(stored[id].source.data) for id in sources}
    return job.call(_of_table, derivation, paths, file)


def _of_model(model: Model, data: Dataset, run: Run, file: str | None) -> str | bytes:
    return files.written(analysis.of_model(model, data, run), file)


def _of_recipe(data: Dataset, source: Source, is_sealed: bool, file: str | None) -> str | bytes:
    return files.written(analysis.of_recipe(data, source, is_sealed), file)


def _of_table(derivation: Derivation, paths: Mapping[str, Path], file: str | None) -> str | bytes:
    sources = {id: load_table(path) for id, path in paths.items()}
    return files.written(tables.of_table(derivation, sources), file)
