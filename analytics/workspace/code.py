"""Show the code, for a model on the board or for a data set's recipe."""

from analytics.base.model import Model
from analytics.compose.run import Run, Source
from analytics.dataset.dataset import Dataset
from analytics.export.python import analysis, files
from analytics.jobs import tasks
from analytics.jobs.jobs import Job
from analytics.workspace.user import User


def model_code(user: User, job: Job, entry_id: str, file: str | None = None) -> str | bytes:
    """The script as text or, given a file's name, a ZIP of that file and its data."""
    return user.board.ask(job, entry_id, _of_model, user.board.repeatable_run(job, entry_id), file)


def recipe_code(user: User, job: Job, data_id: str, file: str | None = None) -> str | bytes:
    source = user.datasets.get(data_id).source
    table, is_sealed = user.workspace.table(source.data), user.board.seals.is_sealed(source.data)
    return job.call(tasks.on_table, _of_recipe, table, source, is_sealed, file)


def _of_model(model: Model, data: Dataset, run: Run, file: str | None) -> str | bytes:
    return files.written(analysis.of_model(model, data, run), file)


def _of_recipe(data: Dataset, source: Source, is_sealed: bool, file: str | None) -> str | bytes:
    return files.written(analysis.of_recipe(data, source, is_sealed), file)
