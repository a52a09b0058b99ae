"""Decides whether a column of text holds numbers, dates or categories."""

import re
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from itertools import islice
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from analytics.reading.options import Reading
from analytics.reading.parsing.dates import Dates, date_order
from analytics.reading.parsing.decimal_marks import decimal_marks, suits
from analytics.reading.parsing.numbers import (
    MARK_NAMES,
    NumberColumn,
    plain_numbers,
    stray_among_numbers,
    typed_number,
)
from analytics.words import listed

# Missing among numbers and dates, in any case. Among words, NA may be Namibia and None an answer.
GAPS = frozenset(
    r"na n/a n.a. n.a <na> nan nat null none nil missing . .. ... ? : - -- --- – — \n #na".split()  # noqa: SIM905
) | {
    "unknown", "refused", "declined", "no answer", "don't know", "don’t know", "not known",
    "not stated", "not recorded", "not available", "not applicable", "prefer not to say",
}  # fmt: skip
# Those of them that programs write for a missing word. "None", "Missing" and "-" are often answers.
NA_WORDS = frozenset(
    ("NA", "N/A", "n/a", "N.A.", "n.a.", "#NA", "<NA>", "NaN", "nan", "NULL", "null", "?")
)
ALWAYS_MISSING = ("$null$", "#N/A", "#DIV/0!", "#VALUE!", "#NULL!", "#NUM!", "#REF!", "#NAME?")
PADDING = " \0\t\n\xa0\u2009\u200b\u202f\u3000\ufeff"
GUARD = r"^'([=+\-@])"  # the apostrophe that keeps a spreadsheet from running a cell
GLANCE = 200  # values that are enough to tell words from figures
FIGURE = re.compile(r"\W*\d[\W\d]*([eET][\W\d]+Z?)?")  # a number or a date, however it is written
STRAY = (
    "read as text, because “{}” stands among the numbers. "
    "If it means missing, add it to “Also missing”; otherwise correct it."
)


def is_figure(cell: str) -> bool:
    return cell.lower() in GAPS or bool(FIGURE.fullmatch(cell[:60]))


def mostly_figures(column: Sequence[str | None]) -> bool:
    cells = list(islice((cell for cell in column if cell and cell.lower() not in GAPS), 40))
    figures = (cell for cell in cells if FIGURE.fullmatch(cell[:60]))
    return next(islice(figures, len(cells) // 2, None), None) is not None  # stops once past half


def trimmed(column: pa.ChunkedArray) -> pa.ChunkedArray:
    column = pc.utf8_trim(column, PADDING)
    return _blanked(column, pc.equal(column, ""))


def without(column: pa.ChunkedArray, tokens: Collection[str]) -> pa.ChunkedArray:
    return _blanked(column, pc.is_in(column, pa.array(tokens, column.type)))


def gap_tokens(column: pa.ChunkedArray) -> list[str]:
    """The column's `GAPS`, as it spells them."""
    distinct = pc.unique(column).drop_null()
    return list(distinct.filter(pc.is_in(pc.utf8_lower(distinct), pa.array(GAPS))).to_pylist())


def _blanked(column: pa.ChunkedArray, gaps: pa.ChunkedArray) -> pa.ChunkedArray:
    return pc.if_else(gaps, None, column) if pc.any(gaps).as_py() else column


def without_codes(column: pd.Series, tokens: Collection[str]) -> pd.Series:
    """A column of any type, with the values that the user calls missing made so."""
    if not tokens or column.dtype.kind in "bmM":
        return column
    gaps = column.isin(list(map(typed_number, tokens)) if column.dtype.kind in "iuf" else tokens)
    return column.mask(gaps) if gaps.any() else column


def typed_columns(
    texts: Mapping[str, pa.ChunkedArray],
    reading: Reading,
    notes: list[str],
    point_is_usual: bool,
    exact: Collection[str],
) -> dict[str, pd.Series]:
    """The `exact` columns were numbers in their file, so they have a decimal point for certain."""
    found: dict[str, Any] = {}
    remarks: dict[str, list[str]] = defaultdict(list)  # what was done -> to which fields
    unseen = {token for token in reading.missing if re.search(r"\d,\d", token)}
    for name, text in texts.items():
        unseen = {token for token in unseen if not pc.any(pc.equal(text, token)).as_py()}
        found[name] = _examined(name, without(text, (*ALWAYS_MISSING, *reading.missing)), remarks)

    # One clear column settles the doubtful ones, so every column is examined before any is read.
    written = {
        name: column
        for name, column in found.items()
        if isinstance(column, NumberColumn) and name not in exact
    }
    if reading.decimal:
        marks: dict[str, str] = dict.fromkeys(written, reading.decimal)
    else:
        marks = decimal_marks(written, point_is_usual)
    dates = {name: column for name, column in found.items() if isinstance(column, Dates)}
    order = reading.date_order or date_order(dates)
    del written, dates

    columns = {}
    for name in list(found):
        column, values = found.pop(name), None
        if isinstance(column, Dates):
            values = column.read(name, order, reading.last_year)
        elif isinstance(column, NumberColumn):
            mark = marks.get(name, ".")
            if name in exact or not reading.decimal or suits(column, mark):
                values = column.read(mark)
                unseen = {token for token in unseen if not values.eq(typed_number(token)).any()}
            else:
                column.remarks = [f"read as text, since the decimal mark is a {MARK_NAMES[mark]}."]
        for remark in getattr(column, "remarks", ()):
            remarks[remark].append(name)
        if values is None:
            values = _words(getattr(column, "text", column))
        columns[name] = without_codes(values, reading.missing)
    notes += [f"{listed(names)}: {remark}" for remark, names in remarks.items()]
    notes += [
        f"No field has “{token}”, which was given as missing. If that is several values, "
        "put a space after each comma."
        for token in sorted(unseen)
    ]
    return columns


def _examined(name: str, text: pa.ChunkedArray, remarks: dict[str, list[str]]) -> Any:
    """The column as Numbers or Dates if it is that throughout, else as it came."""
    if numbers := plain_numbers(text):
        return numbers
    glance = text.drop_null()[:GLANCE]
    wordy = pc.match_substring_regex(glance, r"^\D*$").to_numpy()
    if wordy.all() and sum(it.lower() not in GAPS for it in glance.to_pylist()) > GLANCE // 2:
        return text
    tokens = gap_tokens(text)
    rest = without(text, tokens)
    if len(tokens) > 1 and rest.null_count == len(rest):
        return text
    figures = plain_numbers(rest) or NumberColumn.of(rest, text) or Dates.of(name, rest, text)
    if figures is None:
        if stray := stray_among_numbers(rest):
            remarks[STRAY.format(stray[:100])].append(name)
        return text
    if tokens:
        shown = listed(f"“{token}”" for token in sorted(tokens))
        remarks[f"{shown} read as missing."].append(name)
    return figures


def _words(text: pa.ChunkedArray) -> pd.Series:
    if not pc.all(pc.string_is_ascii(text), min_count=0).as_py():
        text = pc.replace_substring(pc.utf8_normalize(text, "NFC"), "\xa0", " ")
    if pc.any(pc.or_(pc.starts_with(text, "'"), pc.starts_with(text, '="'))).as_py():
        text = pc.replace_substring_regex(text, GUARD, r"\1")
        text = pc.replace_substring_regex(text, r'^="([^"]*)"$', r"\1")  # Excel's way to keep 001
    return pd.Series(pd.array(text, dtype="str"))
