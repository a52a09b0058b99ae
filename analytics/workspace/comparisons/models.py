"""The board's Models tab, and a lesson's kept model beside its next."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, ClassVar, Literal

import numpy as np

from analytics.base.model import Model
from analytics.base.options import Options, option
from analytics.base.partition import FIRST_FOLD, PART_NAMES, PARTS
from analytics.base.report import Block, Notice, Report
from analytics.compose.inspection.surface import FieldPlane
from analytics.compose.run import Run
from analytics.compose.side_by_side.abridging import abridged
from analytics.compose.side_by_side.columns import (
    NO_SURFACE,
    ModelColumn,
    columns_view,
    on_one_scale,
    pictures_of,
)
from analytics.dataset.dataset import Dataset
from analytics.errors import InputError
from analytics.evaluate.predictions import Predictions
from analytics.jobs.jobs import Job
from analytics.storage.records import Entry
from analytics.storage.saved_predictions import SavedPredictions
from analytics.words import count, listed, listed_names, number
from analytics.workspace.comparisons.questions import comparable
from analytics.workspace.my_report.origins import model_origin
from analytics.workspace.user import User

MAX_COLUMNS = 4
MAX_VALUES = 60  # of the row that is followed
SCORES = 2  # at the head of a column


class ModelsQuestion(Options):
    """What to show of each model."""

    title: ClassVar[str] = "Models"

    show: Literal["pictures", "row", "surfaces"] = option(
        "pictures",
        "Show",
        "",
        widget="buttons",
        labels={"pictures": "The models", "row": "One row", "surfaces": "Decision surfaces"},
    )
    row: int | None = option(
        None,
        "Row",
        "Its number in the data, from 1. Automatic looks for one on which the models disagree.",
        ge=1,
        when={"show": "row"},
    )
    across: str | None = option(
        None, "Across", "The field along x.", widget="field", when={"show": "surfaces"}
    )
    up: str | None = option(
        None, "Up", "The field along y.", widget="field", when={"show": "surfaces"}
    )


def show_models(job: Job, user: User, ids: Sequence[str], question: ModelsQuestion) -> Report:
    ticked = list(map(user.board.get, ids))
    entries, notices = ticked[-MAX_COLUMNS:], list[Notice]()
    if len(ticked) > MAX_COLUMNS:
        text = f"These are the latest {MAX_COLUMNS} of {len(ticked)} ticked. Untick some to see the rest."
        notices.append(Notice(text=text))
    alike = comparable(entries)
    if others := [entry.name for entry in entries if entry not in alike]:
        notices.append(_not_comparable(others, alike[0]))
    if question.show == "pictures":
        columns = [_column(user, entry, SCORES, job) for entry in entries]
        for column in columns if len(columns) > 2 else ():
            column.blocks = list(map(abridged, column.blocks))
        shown = Report(sections={"": [columns_view("The models", columns)]})
    else:
        # A row's number and a field's name mean the same only within one table.
        entries = [own for own in entries if own.run.source.data == alike[0].run.source.data]
        shown = (_one_row if question.show == "row" else _surfaces)(job, user, entries, question)
    return Report(notices=notices) + shown


def kept_beside(user: User, kept: Entry, latest: Entry) -> list[Block]:
    """Two results of a lesson, with the settings in which they differ."""
    columns = [_column(user, entry, 2 * SCORES) for entry in (kept, latest)]
    columns[0].settings, columns[1].settings = _changes(kept, latest), _changes(latest, kept)
    is_fair = kept.judged_on == latest.judged_on
    view = columns_view("The kept model, and the new one", columns, marks_changes=is_fair)
    return [view] if is_fair else [_not_comparable([kept.name], latest), view]


def _changes(entry: Entry, other: Entry) -> dict[str, str]:
    """Its values of the settings that both have and that differ, and the inputs that only it has."""
    changes = {
        name: value
        for name, value in entry.settings.items()
        if other.settings.get(name, value) != value and name not in ("Data", "Inputs")
    }
    more = [name for name in entry.inputs if name not in other.inputs]
    fewer = [name for name in other.inputs if name not in entry.inputs]
    inputs = [f"{word} {listed(own)}" for word, own in (("with", more), ("without", fewer)) if own]
    return changes | ({"Inputs": "; ".join(inputs)} if inputs else {})


def _not_comparable(names: Sequence[str], entry: Entry) -> Notice:
    text = (
        f"The figures of {listed_names(names)} are for other rows or another target than those of "
        f"“{entry.name}”, so they cannot be compared."
    )
    return Notice(text=text, warning=True)


def _column(user: User, entry: Entry, scores: int, job: Job | None = None) -> ModelColumn:
    """From the saved report. With a `job`, an automatic comparison shows its winner."""
    report = user.board.report(entry.id)
    blocks = pictures_of(report, entry.run)
    if entry.winner and job:
        blocks = _asked(job, user, entry, _winners_pictures, entry.winner)
    return ModelColumn(
        name=entry.name,
        colour=entry.colour,
        size=report.size or count(len(entry.inputs), "input"),
        scores=[own for own in report.scores if own.format != "count"][:scores],
        blocks=blocks,
        origin=dict(model_origin(user, entry)),
    )


def _asked(
    job: Job, user: User, entry: Entry, function: Callable[..., list[Block]], *arguments: Any
) -> list[Block]:
    try:
        return user.board.ask(job, entry.id, function, *arguments)
    except InputError as error:
        return _refusal(job, error)


def _refusal(job: Job, error: InputError) -> list[Block]:
    """A model that cannot answer says why in its own column, and the others still show."""
    if job.cancelled or job.superseded:
        raise error
    return [Notice(text=str(error), warning=True)]


def _winners_pictures(model: Model, _: Dataset, run: Run) -> list[Block]:
    return pictures_of(getattr(model, "winner", model).report, run)


def _one_row(job: Job, user: User, entries: list[Entry], question: ModelsQuestion) -> Report:
    profile = user.datasets.stored_profile(entries[0].data_id)
    saved = {entry.id: user.board.saved_predictions(entry.id) for entry in entries}
    ids = [entry.id for entry in comparable(entries)]
    index, remark, rows = job.call(_find_row, saved, ids, question.row, profile.rows)
    alike = [own for id in ids if (own := rows[id]) is not None]
    if index >= profile.rows:
        raise InputError(f"The data has only {count(profile.rows, 'row')}. Choose an earlier one.")
    columns, values = [], dict[str, str]()
    used = {name for entry in entries for name in entry.inputs}
    has_recipe = any(entry.run.source.steps for entry in entries)
    names = [name for name in profile.fields if has_recipe or name in used or not used]
    names = [name for name in names if not alike or name != alike[0].target]
    for entry in entries:
        column, row = _column(user, entry, SCORES), rows[entry.id]
        # Of many classes, every model explains the true one, so that their steps can be compared.
        of_class = row.classes[row.actual[0]] if row and len(row.classes) > 2 else None
        try:
            own, (column.answer, column.blocks) = user.board.ask(
                job, entry.id, _follow, index, of_class, names[:MAX_VALUES]
            )
            values |= own
            column.is_right = not row.errors[0] if row and row.classes else None
        except InputError as error:
            column.blocks = _refusal(job, error)
        columns.append(column)
    title = f"Row {index + 1:,}"
    if row := next(iter(alike), None):
        actual = f"“{row.classes[row.actual[0]]}”" if row.classes else number(row.actual[0])
        title += f", a {PART_NAMES[PARTS[row.parts[0]]].lower()} row whose {row.target} is {actual}"
    if len(names) > MAX_VALUES:
        remark += f" The first {MAX_VALUES} of its {len(names):,} fields are listed."
    view = columns_view(title, columns, note=remark, row=values)
    return Report(sections={"": [view]})


def _find_row(
    saved: dict[str, SavedPredictions], alike: list[str], number: int | None, size: int
) -> tuple[int, str, dict[str, Predictions | None]]:
    """The row to follow, a remark on it, and by entry its prediction, if its answer may be seen."""
    loaded = {id: own.load() for id, own in saved.items()}
    if number:
        index, remark = number - 1, ""
    else:
        index, remark = _telling_row([own for id in alike if (own := loaded[id])], size)
    rows = {
        id: own and own.take((own.rows == index) & (own.parts < FIRST_FOLD))
        for id, own in loaded.items()
    }
    return index, remark, rows


def _telling_row(models: list[Predictions], size: int) -> tuple[int, str]:
    """A held-out row on which the models disagree, and a sentence that names others."""
    if not models:
        return size - 1, ""
    part = [name for name in models[0].part_names if name != "cv"][-1]
    parts = [model.part(part) for model in models]
    parts = [own for own in parts if np.array_equal(own.rows, parts[0].rows)]
    rows, gaps = parts[0].rows, np.ptp([own.predicted for own in parts], axis=0)
    if not gaps.any():
        return int(rows[0]), ""
    which = f"{PART_NAMES[part].lower()} row"
    if parts[0].classes:
        rows = rows[gaps > 0]
        opening = f"They disagree on {count(len(rows), which)}"
    else:
        rows, opening = rows[np.argsort(-gaps)], f"They are furthest apart on this {which}"
    more = listed((str(row + 1) for row in rows[1:6]), joiner="or")
    return int(rows[0]), f"{opening}. Try also {more}." if more else f"{opening}."


def _surfaces(job: Job, user: User, entries: list[Entry], question: ModelsQuestion) -> Report:
    if not (able := [entry for entry in entries if has_surface(entry)]):
        raise InputError("None of these models has a decision surface.")
    leader, chosen = comparable(able)[0], [question.across, question.up]
    plane = user.board.ask(job, leader.id, FieldPlane.of, chosen, True)
    columns = [_column(user, entry, SCORES) for entry in entries]
    for column, entry in zip(columns, entries, strict=True):
        ask = partial(_asked, job, user, entry, _surface, plane)
        column.blocks = ask() if entry in able else [NO_SURFACE]
    on_one_scale([block for column in columns for block in column.blocks])
    return Report(sections={"": [columns_view(f"Over {listed(plane.names)}", columns)]})


def has_surface(entry: Entry) -> bool:
    """Whether its answers follow from a row's own fields."""
    method = entry.run.build()
    return method.purpose != "forecast" and method.key != "association"


# These run in a worker. They import every family there, for which the server should not wait.


def _follow(
    model: Model, data: Dataset, index: int, of_class: str | None, names: list[str]
) -> tuple[Any, Any]:
    from analytics.compose.side_by_side.following import follow, values_of

    return values_of(model, data, index, names), tuple(follow(model, data, index, of_class))


def _surface(model: Model, data: Dataset, plane: FieldPlane) -> list[Block]:
    from analytics.compose.side_by_side.surfaces import surface_of

    return [surface_of(model, data, plane)]
