"""Turns a figure or a cell that the teacher points at into the questions that could ask for it."""

from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from analytics.base.partition import PART_NAMES
from analytics.base.report import Report, Table
from analytics.compose.run import Spec
from analytics.errors import InputError
from analytics.printing import column_formats, shown
from analytics.teaching.answers import Answer, ReportLookup

ROWS = {part: f"on the {name.lower()} rows" for part, name in PART_NAMES.items()} | {
    "cv": "by cross-validation",
    "baseline": "of the baseline",
}
MAX_NEARBY = 8
NOT_ASKABLE = (
    "That cannot be asked about. Point at one of the leading figures, or at a cell of a table in "
    "the model's own tabs that holds a number or a name."
)


class Pointer(Spec):
    """A leading figure by its `score` and `part`, or else a table's cell."""

    score: str = ""
    part: str = ""
    table: str = ""
    row: int = 0
    column: int = 0


class Wording(NamedTuple):
    text: str
    figure: ReportLookup
    answer: Answer  # in the teacher's own model


def wordings(report: Report, pointer: Pointer) -> list[Wording]:
    """The ways to ask for this very figure. The first is likeliest to suit every variant."""
    found = []
    for text, lookup, printed in _candidates(report, pointer):
        with suppress(InputError):
            answer = lookup.read_from(report)
            is_same = printed is None or (answer.printed or answer.value) == printed
            if is_same and len(answer.choices) != 1:
                found.append(Wording(text, lookup, answer))
    if not found:
        raise InputError(NOT_ASKABLE)
    return found


def nearby_figures(report: Report, asked: ReportLookup) -> dict[str, ReportLookup]:
    """Figures that a student might read by mistake, by what they are."""
    if asked.score:
        others = [(asked.score, part) for part in ROWS]
        others += [(score.name, asked.part) for score in report.scores[:MAX_NEARBY]]
        lookups = {
            f"{name} {ROWS[part]}": ReportLookup(score=name, part=part) for name, part in others
        }
    else:
        lookups = {}
        for table in _tables(report):
            if table.title == asked.table and asked.column is not None:
                for name in table.columns[table.headers :][:MAX_NEARBY]:
                    lookups[f"The column “{name}”"] = asked.model_copy(update={"column": name})
            elif table.title.partition(",")[0] == (asked.table or "").partition(",")[0]:
                lookups[f"The table “{table.title}”"] = asked.model_copy(
                    update={"table": table.title}
                )
    return {description: lookup for description, lookup in lookups.items() if lookup != asked}


def _tables(report: Report) -> list[Table]:
    return [block for block in report.blocks if isinstance(block, Table)]


def _candidates(report: Report, pointer: Pointer) -> Iterator[tuple[str, ReportLookup, str | None]]:
    """Each with the text that its answer must have, unless it cannot go wrong."""
    if score := next((score for score in report.scores if score.name == pointer.score), None):
        is_plain = len(score.values) == 1 and score.baseline is None
        rows = "" if is_plain else f" {ROWS.get(pointer.part)}"
        lookup = ReportLookup(score=score.name, part=pointer.part)
        yield f"What is this model's figure for “{score.name}”{rows}?", lookup, None
    tables = [table for table in _tables(report) if table.title == pointer.table]
    # Two tables of one title could not be told apart in the question.
    for table in tables if len(tables) == 1 else ():
        if 0 <= pointer.row < len(table.rows) and 0 <= pointer.column < len(table.columns):
            yield from _of_cell(report, table, pointer.row, pointer.column)


def _of_cell(
    report: Report, table: Table, row: int, column: int
) -> Iterator[tuple[str, ReportLookup, str | None]]:
    start, name = f"In the table “{table.title}”,", table.columns[column]
    by_place = ReportLookup(table=table.title, row=row)
    last = len(table.rows) - 1
    place = "the first row" if row == 0 else "the last row" if row == last else f"row {row + 1}"
    where = {} if row == 0 or row != last else {"row": -1}
    label = None
    with suppress(InputError):
        label = str(by_place.read_from(report).value) if table.headers else None

    if column < table.headers:
        for other, end in _extremes(table, row):
            lookup = ReportLookup(table=table.title, **{end: other})  # type: ignore[arg-type]
            yield f"{start} which row has the {end} “{other}”?", lookup, label
        yield f"{start} which is {place}?", by_place.model_copy(update=where), label
        return
    printed = shown(table.rows[row][column], column_formats(table)[column])
    cell = by_place.model_copy(update={"column": name})
    # Dates, and the numbers of rows, are not the same in every variant.
    is_named = label and not any(map(str.isdigit, label[:1] + label[-4:-2]))
    by_label = f"{start} what is in the row “{label}” and the column “{name}”?"
    if is_named:
        yield by_label, cell.model_copy(update={"row": label}), printed
    within = f" in {place}" * (last > 0)
    yield f"{start} what is “{name}”{within}?", cell.model_copy(update=where), printed
    if label and not is_named:
        yield by_label, cell.model_copy(update={"row": label}), printed
    for other, end in _extremes(table, row):
        asked = f"the {end} “{name}”" if other == name else f"“{name}” where “{other}” is {end}"
        yield (
            f"{start} what is {asked}?",
            cell.model_copy(update={"row": None, end: other}),
            printed,
        )


def _extremes(table: Table, row: int) -> Iterator[tuple[str, str]]:
    """The columns in which this row is the "largest" or the "smallest"."""
    for end, best in (("largest", max), ("smallest", min)):
        for index, name in enumerate(table.columns[table.headers :], table.headers):
            cells = [own[index] for own in table.rows]
            numbers = [cell for cell in cells if isinstance(cell, int | float) and cell == cell]
            is_numeric = len(set(numbers)) > 1 and not any(isinstance(cell, str) for cell in cells)
            if is_numeric and cells[row] == best(numbers):
                yield name, end
