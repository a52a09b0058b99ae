"""Decides whether a column of text holds numbers, dates or categories."""

from collections import defaultdict
from collections.abc import Collection
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from analytics.dataset.dates import Dates, date_order
from analytics.dataset.numbers import Numbers, decimal_mark, plain_numbers, stray_among_numbers
from analytics.dataset.options import Reading
from analytics.words import listed

# Missing among numbers and dates, in any case. Among words, NA may be Namibia and None an answer.
GAPS = frozenset(
    r"na n/a n.a. n.a <na> nan nat null none nil missing . .. ... ? - -- --- – — \n #na".split()  # noqa: SIM905
)
ALWAYS_MISSING = ("$null$", "#N/A", "#DIV/0!", "#VALUE!", "#NULL!", "#NUM!", "#REF!", "#NAME?")
PADDING = " \0\t\n\xa0\u2009\u200b\u202f\u3000\ufeff"
GUARD = r"^'([=+\-@])"  # the apostrophe that keeps a spreadsheet from running a cell
GLANCE = 200  # values that are enough to tell words from figures


def trimmed(column: pa.ChunkedArray) -> pa.ChunkedArray:
    column = pc.utf8_trim(column, PADDING)
    return _blanked(column, pc.equal(column, ""))


def without(column: pa.ChunkedArray, tokens: Collection[str]) -> pa.ChunkedArray:
    return _blanked(column, pc.is_in(column, pa.array(tokens, column.type)))


def _blanked(column: pa.ChunkedArray, gaps: pa.ChunkedArray) -> pa.ChunkedArray:
    return pc.if_else(gaps, None, column) if pc.any(gaps).as_py() else column


def without_codes(column: pd.Series, tokens: Collection[str]) -> pd.Series:
    """A column of any type, with the values that the user calls missing made so."""
    if not tokens or column.dtype.kind in "bmM":
        return column
    codes = pd.to_numeric(list(tokens), errors="coerce") if column.dtype.kind in "iuf" else tokens
    gaps = column.isin(codes)
    return column.mask(gaps) if gaps.any() else column


def typed_columns(
    texts: dict[str, pa.ChunkedArray],
    reading: Reading,
    notes: list[str],
    point_is_usual: bool,
    exact: Collection[str],
) -> dict[str, pd.Series]:
    """The `exact` columns were numbers in their file, so they have a decimal point for certain."""
    found: dict[str, Any] = {}
    remarks: dict[str, list[str]] = defaultdict(list)  # what was done -> to which fields
    for name in list(texts):
        text = without(texts.pop(name), (*ALWAYS_MISSING, *reading.missing))
        found[name] = _examined(name, text, remarks)

    # One clear column settles the doubtful ones, so every column is examined before any is read.
    numbers = {name: it for name, it in found.items() if isinstance(it, Numbers)}
    written = {name: it for name, it in numbers.items() if name not in exact}
    mark = reading.decimal or decimal_mark(written, point_is_usual)
    if point_is_usual and mark == "," and not reading.decimal:  # "1,2" might be a list of answers
        remarks["read with a decimal comma."] = [name for name, it in written.items() if it.marks]
    dates = {name: it for name, it in found.items() if isinstance(it, Dates)}
    order = reading.date_order or date_order(dates)

    columns = {}
    for name in list(found):
        column = found.pop(name)
        if isinstance(column, Numbers):
            own = "." if name in exact else mark
            values = column.read(own, insist=bool(reading.decimal) and name not in exact)
        else:
            values = column.read(order) if isinstance(column, Dates) else None
        for remark in getattr(column, "remarks", ()):
            remarks[remark].append(name)
        if values is None:
            values = _words(getattr(column, "text", column))
        columns[name] = without_codes(values, reading.missing)
    notes += [f"{listed(names)}: {remark}" for remark, names in remarks.items()]
    return columns


def _examined(name: str, text: pa.ChunkedArray, remarks: dict[str, list[str]]) -> Any:
    """The column as Numbers or Dates if it is that throughout, else as it came."""
    if numbers := plain_numbers(text):
        return numbers
    glance = text.drop_null()[:GLANCE]
    wordy = pc.match_substring_regex(glance, r"^\D*$").to_numpy()
    if wordy.all() and sum(it.lower() not in GAPS for it in glance.to_pylist()) > GLANCE // 2:
        return text
    distinct = pc.unique(text).drop_null()
    tokens = distinct.filter(pc.is_in(pc.utf8_lower(distinct), pa.array(GAPS))).to_pylist()
    if len(tokens) == len(distinct) > 1:
        return text
    rest = without(text, tokens)
    figures = plain_numbers(rest) or Numbers.of(rest, text) or Dates.of(rest, text)
    if figures is None:
        if stray := stray_among_numbers(rest):
            remarks[
                f"read as text, because “{stray[:40]}” stands among the numbers. "
                "If it means missing, add it to “Also missing”; otherwise correct it."
            ].append(name)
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
