"""Finds the table among a file's cells: its header, and the columns under it."""

import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Sequence
from itertools import takewhile, zip_longest

import pandas as pd
import pyarrow as pa

from analytics.dataset.dataset import Dataset
from analytics.errors import Choice
from analytics.reading.notation import with_notation
from analytics.reading.options import LEFT_OUT, Reading, Unclear
from analytics.reading.parsing.cells import (
    GUARD,
    is_figure,
    mostly_figures,
    trimmed,
    typed_columns,
    without,
)
from analytics.reading.parsing.declared import Declared, Header, header_of, is_survey_monkey
from analytics.reading.parsing.extra_rows import data_rows, quoted_row
from analytics.words import listed

Rows = list[list[str]]
SAMPLE_ROWS = 250
PERIOD = re.compile(r"(19|20)\d\d(-\d\d){0,2}|2100|\d\d?[/.]\d\d?[/.]\d{2,4}")
NEARLY_ALL = 0.8


def find_header(rows: Rows, chosen: int | None, notes: list[str]) -> int:
    """The number of the row that names the fields, from 1; 0 if there is none."""
    if not any(map(any, rows)):
        raise Unclear("There is no table at the start of the file.")
    if chosen is not None:
        if chosen and not (chosen <= len(rows) and any(rows[chosen - 1])):
            raise Unclear(f"Row {chosen} is empty, so it cannot be the header row.")
        return chosen
    header = _likely_header(rows)
    if header is None:
        notes.append(
            "The first row looks like data, so the fields are numbered. "
            "If it holds their names, make it the header row."
        )
        return 0
    return header + 1


def title_rows(rows: Rows) -> int:
    """How many lines of one cell stand above a table that has no header."""
    titles = len(list(takewhile(lambda row: len(row) < 2, rows)))
    return titles if titles < len(rows) else 0


def has_row_names(names: list[str], rows: Rows) -> bool:
    """R writes a name for each row, and leaves that column out of the header."""
    rows = list(filter(any, rows))
    longer = all(len(row) == len(names) + 1 for row in rows) and any(row[-1] for row in rows)
    return longer and [row[0] for row in rows] == [str(place + 1) for place in range(len(rows))]


def _likely_header(rows: Rows) -> int | None:
    if len(rows) > 2 and is_survey_monkey(rows[0], rows[1]):
        return 0
    filled = [sum(map(bool, row)) for row in rows]
    places = [place for place, cells in enumerate(filled) if cells]
    wide = [place for place in places if 2 * filled[place] > max(filled)]
    lower = zip_longest(*(rows[place] for place in wide[len(wide) // 2 :]), fillvalue="")
    numeric = {place for place, column in enumerate(lower) if mostly_figures(column)}

    def is_data(row: list[str]) -> bool:
        cells = [cell for place, cell in enumerate(row) if cell and place in numeric]
        return bool(cells) and all(map(is_figure, cells))

    first = next((place for place in wide if is_data(rows[place])), None)
    if first is None:
        return None if _recurs_below(rows, wide[0]) else wide[0]
    # The fullest row above the data. Of equals, an empty row sets a title apart from the header.
    above = [place for place in places if place < first]
    header = max(above, key=lambda it: (filled[it], filled[:it].count(0), -it), default=None)
    is_title = header is not None and _is_title(rows, header, first)
    may_be_header = header is None or is_title or filled[header] < filled[first]
    if may_be_header and _names_periods(rows, first, is_alone=header is None):
        return first
    # A line of one cell cannot name several fields, but a padded row may have names left blank.
    return None if header is None or (is_title and len(rows[header]) == 1) else header


def _is_title(rows: Rows, place: int, first: int) -> bool:
    """Whether the row is too short to name the fields of the table that starts at `first`."""
    row, cells = rows[place], sum(map(bool, rows[first]))
    is_short = 2 * sum(map(bool, row)) <= cells and bool(row[0])
    return is_short and not has_row_names(row, rows[place + 1 :])


def _names_periods(rows: Rows, place: int, *, is_alone: bool) -> bool:
    """Fields are often named after years or dates, unlike the values below, or numbered from 0."""
    row, below = rows[place], rows[place + 1 :]
    figures = {column: cell for column, cell in enumerate(row) if cell and is_figure(cell)}
    if len(figures) > 2 and list(figures.values()) == list(map(str, range(len(figures)))):
        return True
    periods = {column: cell for column, cell in figures.items() if PERIOD.fullmatch(cell)}
    if len(periods) < len(figures) or len(set(periods.values())) < len(periods):
        return False
    under = [cell for cells in below for column in periods for cell in cells[column : column + 1]]
    if 2 * sum(bool(PERIOD.fullmatch(cell)) for cell in under) >= max(1, sum(map(bool, under))):
        return False
    if len(periods) == 1 and is_alone and below:
        raise _header_question(rows, place, f"{quoted_row([*periods.values()])} may be a period")
    return len(periods) > 1


def _recurs_below(rows: Rows, place: int) -> bool:
    """In a table of words, a row is data if its cells are among their columns' categories."""
    first = rows[place]
    below = [row for row in rows[place + 1 :] if row != first or len(first) == 1]
    recurs = []
    for cell, column in zip(first, zip_longest(*below, fillvalue=""), strict=False):
        counts = Counter(filter(None, column))
        # A box that can be ticked often holds nothing but its field's name.
        if cell and 1 < len(counts) <= counts.total() / 2:
            recurs.append(cell in counts)
    if len(recurs) > 1 and sum(recurs) >= NEARLY_ALL * len(recurs):
        return True
    if 2 * sum(recurs) > len(recurs):
        raise _header_question(rows, place, "its words occur further down")
    return False


def _header_question(rows: Rows, place: int, reason: str) -> Unclear:
    return Unclear(
        f"Row {place + 1}, {quoted_row(rows[place])}, may name the fields or be data, since {reason}. "
        f"Choose the header row (header: {place + 1}, or 0 for none).",
        [
            Choice(label="It names the fields", options={"header": place + 1}),
            Choice(label="It is data", options={"header": 0}),
        ],
    )


def table_of(
    names: Sequence[str],
    columns: list[pa.ChunkedArray],
    reading: Reading,
    notes: list[str],
    *,
    titles: Sequence[list[str]] = (),
    point_is_usual: bool = False,
    stored_as_numbers: Collection[int] = (),
) -> Dataset:
    """The Dataset in these columns of text. It empties `columns`, to free what is not needed.

    `titles` are the rows above the header.
    """
    names = [*names, *[""] * (len(columns) - len(names))]
    for place, column in enumerate(columns):
        columns[place] = trimmed(column)
    used = [place for place, it in enumerate(columns) if names[place] or it.null_count < len(it)]
    if not used:
        raise Unclear("There is no table at the start of the file.")
    names, cells = [names[place] for place in used], [columns[place] for place in used]
    columns.clear()

    if (titles := list(filter(any, titles))) and "titles" not in reading.keep:
        notes.append(f"{LEFT_OUT['titles']}: {listed(map(quoted_row, titles), 3)}.")
    header = _header(names, cells, reading)
    rows = data_rows(names, cells, reading.keep, notes, header)
    final = unique_names([declared.name for declared in header.fields], notes)
    texts = {name: cells.pop(0) if rows.all() else cells.pop(0).filter(rows) for name in final}
    if titles and "titles" in reading.keep:
        texts = _with_rows_above(texts, titles, used)
    if header.missing:
        texts = {name: without(text, header.missing) for name, text in texts.items()}

    exact = {name for name, place in zip(final, used, strict=True) if place in stored_as_numbers}
    point_is_usual |= any(declared.level for declared in header.fields)
    frame = pd.DataFrame(typed_columns(texts, reading, notes, point_is_usual, exact), copy=False)
    fields = {
        name: declared.field(name, frame[name])
        for name, declared in zip(final, header.fields, strict=True)
    }
    return with_notation(Dataset(frame, fields, tuple(notes)), texts, exact)


def _header(names: list[str], columns: list[pa.ChunkedArray], reading: Reading) -> Header:
    if not any(names) or "subheadings" in reading.keep or len(columns[0]) < 2:
        return Header(list(map(Declared, names)))
    second, third = ([column[row].as_py() or "" for column in columns] for row in (0, 1))
    return header_of(names, second, third)


def _with_rows_above(
    texts: dict[str, pa.ChunkedArray], rows: Rows, places: list[int]
) -> dict[str, pa.ChunkedArray]:
    """`places` says which cell of the rows goes with each column."""
    longer = {}
    for (name, text), place in zip(texts.items(), places, strict=True):
        above = pa.array(["".join(row[place : place + 1]) or None for row in rows], text.type)
        longer[name] = pa.chunked_array([above, *text.chunks])
    return longer


def unique_names(names: Sequence[str], notes: list[str]) -> list[str]:
    """Names on one line each, with blank and repeated ones renamed."""
    names = [" ".join(unicodedata.normalize("NFC", name).split()) for name in names]
    names = [re.sub(GUARD, r"\1", name).strip("\ufeff\u200b") for name in names]
    taken, final, renamed = set(names), dict[str, None](), []
    for place, name in enumerate(names, 1):
        chosen, copy = name or f"Field {place}", 1
        while chosen in final or (chosen != name and chosen in taken):
            chosen = f"{name or f'Field {place}'} ({(copy := copy + 1)})"
        final[chosen] = None
        if chosen != name:
            renamed.append(f"“{chosen}”")
    if renamed and any(names):
        notes.append(f"Fields with a blank or repeated name were renamed: {listed(renamed)}.")
    return list(final)
