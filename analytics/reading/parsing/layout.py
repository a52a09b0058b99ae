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
from analytics.reading.parsing.cells import ESCAPE, looks_numeric, mostly_numeric, parse_columns
from analytics.reading.parsing.columns import TextColumn, with_distinct
from analytics.reading.parsing.declared import DeclaredField, Header, header_of, is_survey_monkey
from analytics.reading.parsing.extra_rows import cells_in, data_rows, quoted_row
from analytics.reading.parsing.strings import Text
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
    """Whether each row starts with its number, in a column that R leaves out of the header."""
    rows = list(filter(any, rows))
    longer = all(len(row) == len(names) + 1 for row in rows) and any(row[-1] for row in rows)
    return longer and [row[0] for row in rows] == [str(index + 1) for index in range(len(rows))]


def _likely_header(rows: Rows) -> int | None:
    if len(rows) > 2 and is_survey_monkey(rows[0], rows[1]):
        return 0
    filled = [sum(map(bool, row)) for row in rows]
    indices = [index for index, cells in enumerate(filled) if cells]
    wide = [index for index in indices if 2 * filled[index] > max(filled)]
    lower = zip_longest(*(rows[index] for index in wide[len(wide) // 2 :]), fillvalue="")
    numeric = {index for index, column in enumerate(lower) if mostly_numeric(column)}

    def is_data(row: list[str]) -> bool:
        cells = [cell for index, cell in enumerate(row) if cell and index in numeric]
        return bool(cells) and all(map(looks_numeric, cells))

    first = next((index for index in wide if is_data(rows[index])), None)
    if first is None:
        return None if _recurs_below(rows, wide[0]) else wide[0]
    # The fullest row above the data. Of equals, an empty row sets a title apart from the header.
    above = [index for index in indices if index < first]
    header = max(above, key=lambda i: (filled[i], filled[:i].count(0), -i), default=None)
    is_title = header is not None and _is_title(rows, header, first)
    may_be_header = header is None or is_title or filled[header] < filled[first]
    if may_be_header and _names_periods(rows, first, is_alone=header is None):
        return first
    # A line of one cell cannot name several fields, but a padded row may have names left blank.
    return None if header is None or (is_title and len(rows[header]) == 1) else header


def _is_title(rows: Rows, index: int, first: int) -> bool:
    """Whether the row is too short to name the fields of the table that starts at `first`."""
    row, cells = rows[index], sum(map(bool, rows[first]))
    is_short = 2 * sum(map(bool, row)) <= cells and bool(row[0])
    return is_short and not has_row_names(row, rows[index + 1 :])


def _names_periods(rows: Rows, index: int, *, is_alone: bool) -> bool:
    """Whether a numeric row is a header: of years or dates, unlike the rows below, or 0, 1, 2."""
    row, below = rows[index], rows[index + 1 :]
    numbers = {column: cell for column, cell in enumerate(row) if cell and looks_numeric(cell)}
    if len(numbers) > 2 and list(numbers.values()) == list(map(str, range(len(numbers)))):
        return True
    periods = {column: cell for column, cell in numbers.items() if PERIOD.fullmatch(cell)}
    if len(periods) < len(numbers) or len(set(periods.values())) < len(periods):
        return False
    under = [cell for cells in below for column in periods for cell in cells[column : column + 1]]
    if 2 * sum(bool(PERIOD.fullmatch(cell)) for cell in under) >= max(1, sum(map(bool, under))):
        return False
    if len(periods) == 1 and is_alone and below:
        raise _header_question(rows, index, f"{quoted_row([*periods.values()])} may be a period")
    return len(periods) > 1


def _recurs_below(rows: Rows, index: int) -> bool:
    """Whether a row of words is data, since its cells are among their columns' categories."""
    first = rows[index]
    below = [row for row in rows[index + 1 :] if row != first or len(first) == 1]
    recurs = []
    for cell, column in zip(first, zip_longest(*below, fillvalue=""), strict=False):
        counts = Counter(filter(None, column))
        # A box that can be ticked often holds nothing but its field's name.
        if cell and 1 < len(counts) <= counts.total() / 2:
            recurs.append(cell in counts)
    if len(recurs) > 1 and sum(recurs) >= NEARLY_ALL * len(recurs):
        return True
    if 2 * sum(recurs) > len(recurs):
        raise _header_question(rows, index, "its words occur further down")
    return False


def _header_question(rows: Rows, index: int, reason: str) -> Unclear:
    return Unclear(
        f"Row {index + 1}, {quoted_row(rows[index])}, may name the fields or be data, since {reason}. "
        f"Choose the header row (header: {index + 1}, or 0 for none).",
        [
            Choice(label="It names the fields", options={"header": index + 1}),
            Choice(label="It is data", options={"header": 0}),
        ],
    )


def build_dataset(
    names: Sequence[str],
    columns: list[Text],
    reading: Reading,
    notes: list[str],
    titles: Rows,
    point_is_usual: bool = False,
    numeric: Collection[int] = (),
) -> Dataset:
    """Build a Dataset from columns of text. It empties `columns`, to free their memory.

    `titles` are the rows above the header, and the `numeric` columns were stored as numbers.
    """
    names = [*names, *[""] * (len(columns) - len(names))]
    used = {}
    for index, name in enumerate(names):
        column = TextColumn(columns.pop(0)).trimmed()
        if name or column.text.null_count < len(column.text):
            used[index] = column
    if not used:
        raise Unclear("There is no table at the start of the file.")
    names, cells = [names[index] for index in used], [column.text for column in used.values()]

    if (titles := list(filter(any, titles))) and "titles" not in reading.keep:
        notes.append(f"{LEFT_OUT['titles']}: {listed(map(quoted_row, titles), 3)}.")
    header = Header(list(map(DeclaredField, names)))
    if any(names) and "subheadings" not in reading.keep and len(cells[0]) > 1:
        header = header_of(names, cells_in(cells, 0), cells_in(cells, 1))
    rows = data_rows(names, cells, reading.keep, notes, header)
    final = unique_names([declared.name for declared in header.fields], notes)
    cells.clear()
    places = dict(zip(final, used, strict=True))
    texts = {name: used.pop(index).filter(rows) for name, index in places.items()}
    if titles and "titles" in reading.keep:
        for name, index in places.items():
            text, above = (
                texts[name].text,
                ["".join(row[index : index + 1]) or None for row in titles],
            )
            texts[name] = TextColumn(pa.chunked_array([pa.array(above, text.type), *text.chunks]))
    texts = {name: column.without(header.missing) for name, column in texts.items()}

    exact = {name for name, index in places.items() if index in numeric}
    point_is_usual |= any(declared.level for declared in header.fields)
    parsed = parse_columns(texts, reading, notes, point_is_usual, exact)
    # Text that is still as it was written need not be hashed again.
    distinct = {
        name: texts[name].distinct
        for name, column in parsed.items()
        if column.dtype.kind == "O" and column is texts[name].series
    }
    fields = {
        name: declared.field(name, parsed[name], distinct.get(name))
        for name, declared in zip(final, header.fields, strict=True)
    }
    data = Dataset(pd.DataFrame(parsed, copy=False), fields, tuple(notes))
    written = {name: column.text for name, column in texts.items()}
    return with_distinct(with_notation(data, written, exact), distinct)


def unique_names(names: Sequence[str], notes: list[str]) -> list[str]:
    """Names on one line each, with blank and repeated ones renamed."""
    names = [" ".join(unicodedata.normalize("NFC", name).split()) for name in names]
    names = [re.sub(ESCAPE, r"\1", name).strip("\ufeff\u200b") for name in names]
    taken, final, renamed = set(names), dict[str, None](), []
    for index, name in enumerate(names, 1):
        chosen, copy = name or f"Field {index}", 1
        while chosen in final or (chosen != name and chosen in taken):
            chosen = f"{name or f'Field {index}'} ({(copy := copy + 1)})"
        final[chosen] = None
        if chosen != name:
            renamed.append(f"“{chosen}”")
    if renamed and any(names):
        notes.append(f"Fields with a blank or repeated name were renamed: {listed(renamed)}.")
    return list(final)
