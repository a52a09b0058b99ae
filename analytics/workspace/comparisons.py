"""Puts a question to several models on the board, fetching whatever it needs beyond what is saved."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache, partial
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from analytics.base.model import Model
from analytics.base.options import Options, option
from analytics.base.partition import PARTS
from analytics.base.report import Report
from analytics.base.schema import Schema
from analytics.compose.assessment import predictions_on
from analytics.compose.inspection.importance import importance
from analytics.compose.preparation.prepared import prepare
from analytics.compose.preparation.schema import TrainingSchema
from analytics.compose.run import Run
from analytics.dataset.dataset import Dataset
from analytics.errors import InputError
from analytics.evaluate.aligned import AlignedModels, Question, commonest
from analytics.evaluate.comparison import Importances, MetricsQuestion, SettingsQuestion
from analytics.evaluate.decisions import Curves, Cutoff, Profit
from analytics.evaluate.differences import Difference, Disagreements
from analytics.evaluate.predictions import Predictions
from analytics.evaluate.residuals import Misses
from analytics.jobs.jobs import Job
from analytics.storage.records import Entry, SavedData
from analytics.storage.tables import load_table
from analytics.workspace.reproducing import Irreproducible
from analytics.workspace.user import User

QUESTIONS: tuple[type[Question], ...] = (
    MetricsQuestion, Curves, Profit, Cutoff, Misses, Difference, Disagreements, Importances, SettingsQuestion,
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

    def like(self, schema: Schema) -> Dataset:
        rows, _ = schema.match(load_table(self.table), self.missing)
        return rows.select(name for name in schema.names if name in rows.fields)


def comparable(entries: Sequence[Entry]) -> list[Entry]:
    group = commonest([it.judged_on for it in entries])
    return [it for it in entries if it.judged_on == group]


def questions_for(rows: Predictions | None, models: int) -> dict[str, type[Question]]:
    has = ("", "predictions", "classes" if rows.classes else "numbers") if rows else ("",)
    return {it.title: it for it in QUESTIONS if it.needs in has and models >= it.least_models}


def ask_board(
    job: Job, user: User, ids: Sequence[str], question: Question, scope: ComparisonScope
) -> Report:
    entries, contenders = list(map(user.board.get, ids)), user.board.contenders(ids)
    alike, workspace = comparable(entries), user.workspace
    file = user.datasets.get(scope.rows) if scope.rows and scope.rows not in PARTS else None
    for place, entry in enumerate(entries):
        if entry in alike and isinstance(question, Importances):
            contenders[place] = replace(contenders[place], importance=_importance(job, user, entry))
        elif entry in alike and file:
            contenders[place] = replace(contenders[place], later=_later(job, user, entry, file))
    bench = AlignedModels(contenders, scope.rows, scope.positive, file.name if file else "")
    own = workspace.table(alike[0].run.source.data)
    other = _other_file(user, alike[0], file) if file else None
    return job.call(_answer, question, bench, alike[0].run, own, other)


def _other_file(user: User, entry: Entry, file: SavedData) -> OtherFile:
    missing = user.datasets.get(entry.data_id).reading.get("missing", ())
    return OtherFile(user.workspace.table(file.source.data), tuple(missing))


def _importance(job: Job, user: User, entry: Entry) -> pd.Series:
    return user.workspace.cached(
        f"importance:{entry.id}",
        entry.run.source.data,
        lambda: user.board.ask(job, entry.id, importance),
    )


def _later(job: Job, user: User, entry: Entry, file: SavedData) -> Predictions:
    hash, other = file.source.data, _other_file(user, entry, file)
    try:
        return user.workspace.cached(
            f"later:{entry.id}:{hash}:{other.missing}",
            hash,
            lambda: user.board.ask(job, entry.id, _score_file, other),
        )
    except Irreproducible:
        raise
    except InputError as error:
        raise InputError(f"{entry.name} cannot be judged on {file.name}. {error}") from None


def _score_file(model: Model, _: Dataset, other: OtherFile) -> Predictions:
    return predictions_on(model, other.like(model.schema))


def _answer(
    question: Question, bench: AlignedModels, run: Run, own: Path, other: OtherFile | None
) -> Report:
    def fields() -> Dataset:
        prepared = prepare(run.source, load_table(own), run.target, run.seed)
        if other is None:
            return prepared.data
        schema = TrainingSchema(partial(run.source.configure, load_table(own), run.target))
        return prepared.recipe.transform(other.like(schema))

    return Report(notices=bench.notices) + question.answer(replace(bench, table=cache(fields)))
