"""Puts a question to several models on the board, fetching whatever it needs beyond what is saved."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache, partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import pandas as pd

from analytics.base.model import Model
from analytics.base.options import Options, option
from analytics.base.partition import PART_NAMES
from analytics.base.report import Report
from analytics.base.schema import Schema
from analytics.compose.inspection.importance import importance
from analytics.compose.predicting import predictions_on
from analytics.compose.preparation.prepared import prepare, stages
from analytics.compose.preparation.schema import TrainingSchema
from analytics.compose.run import Run
from analytics.dataset.dataset import Dataset
from analytics.errors import InputError
from analytics.evaluate.aligned import AlignedModels, BoardQuestion, ComparedModel, commonest
from analytics.evaluate.comparison import Importances, MetricsQuestion, SettingsQuestion
from analytics.evaluate.decisions import Curves, Cutoff, Profit
from analytics.evaluate.differences import Difference, Disagreements
from analytics.evaluate.groups.question import ByGroup
from analytics.evaluate.predictions import Outline, Predictions
from analytics.evaluate.residuals import Misses
from analytics.jobs.jobs import Job
from analytics.storage.records import Entry, SavedData
from analytics.storage.reproducing import Irreproducible
from analytics.storage.saved_predictions import SavedPredictions
from analytics.storage.tables import load_table
from analytics.workspace.user import User

QUESTIONS: tuple[type[BoardQuestion], ...] = (
    MetricsQuestion, Curves, Profit, Cutoff, Misses, Difference, Disagreements, ByGroup, Importances,
    SettingsQuestion,
)  # fmt: skip


class ComparisonScope(Options):
    """What all the questions share."""

    rows: str | None = option(
        None,
        "Rows",
        "A part of the data, or another file that has the same fields. Upload it on the Data page.",
        widget="choice",
    )
    positive: str | None = option(None, "Class", "The class of interest.", widget="choice")


class OtherFile(NamedTuple):
    table: Path
    missing: tuple[str, ...]  # what was called missing when the model's own file was read

    def read_as(self, schema: Schema) -> Dataset:
        rows, _ = schema.match(load_table(self.table), self.missing)
        return rows.select(name for name in schema.names if name in rows.fields)


class PredictionSources(NamedTuple):
    """Where a worker finds a model's predictions."""

    saved: SavedPredictions
    later: Path | None  # on another file

    def load_into(self, model: ComparedModel) -> ComparedModel:
        later = Predictions.from_bytes(self.later.read_bytes()) if self.later else None
        return replace(model, predictions=self.saved.load(), later=later)


def comparable(entries: Sequence[Entry]) -> list[Entry]:
    """The largest group of entries that were judged on the same rows."""
    group = commonest([entry.judged_on for entry in entries])
    return [entry for entry in entries if entry.judged_on == group]


def questions_for(rows: Outline | None, models: int) -> dict[str, type[BoardQuestion]]:
    has = ("", "predictions", "classes" if rows.classes else "numbers") if rows else ("",)
    suitable = (kind for kind in QUESTIONS if kind.needs in has and models >= kind.min_models)
    return {kind.title: kind for kind in suitable}


def ask_board(
    job: Job, user: User, ids: Sequence[str], question: BoardQuestion, scope: ComparisonScope
) -> Report:
    entries = list(map(user.board.get, ids))
    alike = comparable(entries)
    file = user.datasets.get(scope.rows) if scope.rows and scope.rows not in PART_NAMES else None
    if file and alike[0].run.sealed:
        raise InputError(f"{file.name} may hold test rows, which are sealed. Open them first.")
    if uses_rows := not isinstance(question, Importances | SettingsQuestion):
        _cross_validate_if_asked(job, user, alike, scope.rows)
    models = user.board.contenders(ids)
    for index, entry in enumerate(entries):
        if entry in alike and isinstance(question, Importances):
            models[index] = replace(models[index], importance=_importance(job, user, entry))
    aligned = AlignedModels(models, scope.rows, scope.positive, file.name if file else "")
    own = user.workspace.table(alike[0].run.source.data)
    other = _other_file(user, alike[0], file) if file else None
    run, as_read = alike[0].run, False
    if isinstance(question, ByGroup) and question.field:
        maker = prepared_fields(user, alike).get(question.field)
        is_read = question.field in user.datasets.stored_profile(alike[0].data_id).fields
        run, as_read = maker or run, is_read and not (maker and question.values == "prepared")
    with TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        sources = {}
        for index, entry in enumerate(entries):
            if uses_rows and entry in alike:
                later = Path(folder, entry.id) if file else None
                if file and later:  # one at a time, so that the web process never holds them all
                    later.write_bytes(_predict_file(job, user, entry, file).to_bytes())
                sources[index] = PredictionSources(user.board.saved_predictions(entry.id), later)
        return job.call(_answer, question, aligned, sources, run, own, other, as_read)


def parts_to_judge_by(entries: Sequence[Entry], rows: Outline) -> list[str]:
    """The choices for comparable models, the usual one first. `rows` outlines any one's."""
    parts = [part for part in reversed(PART_NAMES) if part in (*rows.part_names, "cv")]
    wants_folds = entries[0].run.sealed or any(entry.is_cross_validated for entry in entries)
    return parts if len(parts) > 2 or wants_folds else parts[::-1]


def _cross_validate_if_asked(
    job: Job, user: User, entries: Sequence[Entry], part: str | None
) -> None:
    lacking = [entry for entry in entries if not entry.is_cross_validated]
    if (
        not lacking
        or part not in (None, "cv")
        or not (rows := user.board.saved_predictions(entries[0].id).outline())
    ):
        return
    for entry in lacking if (part or parts_to_judge_by(entries, rows)[0]) == "cv" else ():
        try:
            user.board.cross_validate(job, entry.id)
        except InputError as error:
            if job.cancelled or isinstance(error, Irreproducible):
                raise
            raise InputError(
                f"“{entry.name}” cannot be cross-validated. {error} Untick it, or choose other rows."
            ) from None


def prepared_fields(user: User, entries: Sequence[Entry]) -> dict[str, Run]:
    """The fields that these models' recipes leave, each with the first Run whose recipe does."""
    found: dict[str, Run] = {}
    for entry in entries:
        if entry.run.source.steps:
            data = user.datasets.get(entry.data_id).but(source=entry.run.source)
            for name in user.datasets.profile(data).fields:
                found.setdefault(name, entry.run)
    return found


def _other_file(user: User, entry: Entry, file: SavedData) -> OtherFile:
    missing = user.datasets.get(entry.data_id).missing_words
    return OtherFile(user.workspace.table(file.source.data), tuple(missing))


def _importance(job: Job, user: User, entry: Entry) -> pd.Series:
    compute = partial(user.board.ask, job, entry.id, importance)
    return user.workspace.cached(f"importance:{entry.cache_key}", entry.run.source.data, compute)


def _predict_file(job: Job, user: User, entry: Entry, file: SavedData) -> Predictions:
    hash, other = file.source.data, _other_file(user, entry, file)
    compute = partial(user.board.ask, job, entry.id, _score_file, other)
    try:
        return user.workspace.cached(f"later:{entry.id}:{hash}:{other.missing}", hash, compute)
    except Irreproducible:
        raise
    except InputError as error:
        raise InputError(f"“{entry.name}” cannot be judged on {file.name}. {error}") from None


def _score_file(model: Model, _: Dataset, other: OtherFile) -> Predictions:
    return predictions_on(model, other.read_as(model.schema))


def _answer(
    question: BoardQuestion,
    aligned: AlignedModels,
    sources: dict[int, PredictionSources],
    run: Run,
    own: Path,
    other: OtherFile | None,
    as_read: bool,
) -> Report:
    """With `as_read`, the question sees the rows' fields as they were before the recipe."""

    def fields() -> Dataset:
        arguments = run.source, load_table(own), run.target, run.seed
        prepared = next(stages(*arguments)) if as_read else prepare(*arguments)
        if other is None:
            return prepared.data
        schema = TrainingSchema(partial(run.source.configure, load_table(own), run.target))
        return prepared.recipe.transform(other.read_as(schema))

    models = [
        sources[index].load_into(model) if index in sources else model
        for index, model in enumerate(aligned.models)
    ]
    loaded = replace(aligned, models=models, table=cache(fields))
    return Report(notices=aligned.notices) + question.answer(loaded)
