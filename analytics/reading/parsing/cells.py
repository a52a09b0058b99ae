"""Decides whether a column of text holds numbers, dates or categories."""

import re
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from itertools import islice
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from analytics.reading.options import Reading, quoted_list
from analytics.reading.parsing import numbers
from analytics.reading.parsing.columns import TextColumn
from analytics.reading.parsing.dates import DateColumn, date_order
from analytics.reading.parsing.decimal_marks import decimal_marks, fits_mark
from analytics.reading.parsing.numbers import MARK_NAMES, NumberColumn, typed_number
from analytics.reading.parsing.strings import Text, first_values
from analytics.words import listed

# Missing among numbers and dates, in any case. Among words, NA may be Namibia and None an answer.
MISSING_WORDS = frozenset(
    r"na n/a n.a. n.a <na> nan nat null none nil missing . .. ... ? : - -- --- – — \n #na".split()  # noqa: SIM905
) | {
    "unknown", "refused", "declined", "no answer", "don't know", "don’t know", "not known",
    "not stated", "not recorded", "not available", "not applicable", "prefer not to say",
}  # fmt: skip
MISSING_ARRAY = pa.array(MISSING_WORDS)
# Those of them that programs write for a missing word. "None", "Missing" and "-" are often answers.
NA_WORDS = frozenset(
    ("NA", "N/A", "n/a", "N.A.", "n.a.", "#NA", "<NA>", "NaN", "nan", "NULL", "null", "?")
)
ALWAYS_MISSING = ("$null$", "#N/A", "#DIV/0!", "#VALUE!", "#NULL!", "#NUM!", "#REF!", "#NAME?")
ESCAPE = r"^'([=+\-@])"  # the apostrophe that keeps a spreadsheet from running a cell
SAMPLE_SIZE = 200  # values that are enough to tell words from numbers
NUMERIC = re.compile(r"\W*\d[\W\d]*([eET][\W\d]+Z?)?")  # a number or a date, however it is written
STRAY_NOTE = (
    "read as text, because “{}” stands among the numbers. "
    "If it means missing, add it to “Also missing”; otherwise correct it."
)


def looks_numeric(cell: str) -> bool:
    """Whether the cell could stand in a column of numbers or dates."""
    return cell.lower() in MISSING_WORDS or bool(NUMERIC.fullmatch(cell[:60]))


def mostly_numeric(column: Sequence[str | None]) -> bool:
    cells = list(
        islice((cell for cell in column if cell and cell.lower() not in MISSING_WORDS), 40)
    )
    numeric = (cell for cell in cells if NUMERIC.fullmatch(cell[:60]))
    return next(islice(numeric, len(cells) // 2, None), None) is not None  # stops once past half


def missing_in(column: Text) -> list[str]:
    """The column's `MISSING_WORDS`, as it spells them."""
    is_missing = pc.is_in(pc.utf8_lower(column), MISSING_ARRAY)
    return list(column.filter(is_missing).unique().to_pylist())


def mask_missing(column: pd.Series, tokens: Collection[str]) -> pd.Series:
    """A column of any type, with the values that the user calls missing made so."""
    if not tokens or column.dtype.kind in "bmM":
        return column
    missing = column.isin(list(map(typed_number, tokens)) if column.dtype.kind in "iuf" else tokens)
    return column.mask(missing) if missing.any() else column


def parse_columns(
    texts: Mapping[str, TextColumn],
    reading: Reading,
    notes: list[str],
    point_is_usual: bool = True,
    exact: Collection[str] = (),
) -> dict[str, pd.Series]:
    """Parse each column of text as numbers, dates or words, and add to `notes` what that took.

    `point_is_usual` says that the kind of file suggests a decimal point. The `exact` columns were
    stored as numbers, so they have one for certain.
    """
    found: dict[str, Any] = {}
    remarks: dict[str, list[str]] = defaultdict(list)  # what was done -> to which fields
    unseen = {token for token in reading.missing if re.search(r"\d,\d", token)}
    for name, cells in texts.items():
        unseen = {token for token in unseen if not pc.any(pc.equal(cells.text, token)).as_py()}
        errors = ALWAYS_MISSING if cells.plain is None else ()
        present = cells.without((*errors, *reading.missing))
        found[name] = present if reading.as_text else _classify(name, present, remarks)

    # One clear column settles the doubtful ones, so every column is examined before any is read.
    written = {
        name: column
        for name, column in found.items()
        if isinstance(column, NumberColumn) and name not in exact
    }
    chosen = reading.decimal
    marks = dict.fromkeys(written, chosen) if chosen else decimal_marks(written, point_is_usual)
    dates = {name: column for name, column in found.items() if isinstance(column, DateColumn)}
    order = reading.date_order or date_order(dates)
    del written, dates

    columns = {}
    for name in list(found):
        column, values = found.pop(name), None
        if isinstance(column, pd.Series):
            columns[name] = column
            continue
        if isinstance(column, DateColumn):
            values = column.read(name, order, reading.last_year)
        elif isinstance(column, NumberColumn):
            mark = marks.get(name, ".")
            if name in exact or not chosen or fits_mark(column, mark):
                values = column.read(mark)
                unseen = {token for token in unseen if not values.eq(typed_number(token)).any()}
            else:
                column.remarks = [f"read as text, since the decimal mark is a {MARK_NAMES[mark]}."]
        for remark in getattr(column, "remarks", ()):
            remarks[remark].append(name)
        if values is None:
            words = column if isinstance(column, TextColumn) else TextColumn(column.text)
            values = words.rewritten(_clean_text).series
        columns[name] = mask_missing(values, reading.missing)
    notes += [f"{listed(names)}: {remark}" for remark, names in remarks.items()]
    notes += [
        f"No field has “{token}”, which was given as missing. If that is several values, "
        "put a space after each comma."
        for token in sorted(unseen)
    ]
    return columns


def _classify(name: str, column: TextColumn, remarks: dict[str, list[str]]) -> Any:
    """The column as numbers or dates if it is that throughout, else as it came."""
    if column.plain is not None:
        return column.plain
    sample = first_values(column.text, SAMPLE_SIZE)
    wordy = pc.match_substring_regex(sample, r"^\D*$").to_numpy()
    if (
        wordy.all()
        and sum(cell.lower() not in MISSING_WORDS for cell in sample.to_pylist()) > SAMPLE_SIZE // 2
    ):
        return column
    tokens = missing_in(column.distinct)
    rest = column.without(tokens)
    if len(tokens) > 1 and rest.text.null_count == len(rest.text):
        return column
    if (numeric := rest.plain) is None:
        texts = rest.text, column.text
        numeric = NumberColumn.of(*texts) or DateColumn.of(name, *texts)
    if numeric is None:
        if stray := numbers.first_stray(rest.text):
            remarks[STRAY_NOTE.format(stray[:100])].append(name)
        return column
    if tokens:
        remarks[f"{quoted_list(sorted(tokens))} read as missing."].append(name)
    return numeric


def _clean_text(text: Text) -> Text:
    if not pc.all(pc.string_is_ascii(text), min_count=0).as_py():
        text = pc.replace_substring(pc.utf8_normalize(text, "NFC"), "\xa0", " ")
    if pc.any(pc.or_(pc.starts_with(text, "'"), pc.starts_with(text, '="'))).as_py():
        text = pc.replace_substring_regex(text, ESCAPE, r"\1")
        text = pc.replace_substring_regex(text, r'^="([^"]*)"$', r"\1")  # Excel's way to keep 001
    return text
