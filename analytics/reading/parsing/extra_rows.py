"""Finds the rows under a header that are not data: units, repeats of it, totals and footnotes."""

import re
from collections.abc import Callable, Collection
from functools import partial
from itertools import takewhile
from typing import Any

import numpy as np
import pyarrow.compute as pc

from analytics.arrays import Floats, Mask
from analytics.reading.options import LEFT_OUT
from analytics.reading.parsing.cells import MISSING_WORDS, looks_numeric, missing_in, mostly_numeric
from analytics.reading.parsing.declared import Header
from analytics.reading.parsing.numbers import NumberColumn, plain_numbers
from analytics.reading.parsing.strings import Text, set_null
from analytics.words import count, listed

Columns = list[Text]
MAX_SUBHEADINGS, MAX_FOOTERS = 2, 10
SAMPLE_ROWS = 20  # rows that show what a column holds
UNIT = re.compile(r"[$€£¥%]|\(.+\)|\[.+\]")
TOTAL = re.compile(
    r"((grand )?tota(ls?|le|al|lt)|sum(me|men)?|gesamt(summe|ergebnis)?|insgesamt|razem|ogółem"
    r"|celkem|összesen|yhteensä|toplam|итого|всего|合计|总计|合計|합계)\W*",
    re.I,
)
# A row with such a label may also be data, so its figures must bear it out.
SUM = re.compile(
    r"\b((sub)?tota\w+|sum(me|a)?|som(me|a)?|gesamt\w*|alle?|overall|ensemble)\b", re.I
)
MEAN = re.compile(r"\b(average|mean|avg|mittelwert|durchschnitt|moyenne|m[eé]dia|promedio)\b", re.I)
STATISTICS: dict[str, tuple[Callable[[Floats], Any], ...]] = {
    r"max(imum)?|highest": (np.max,),
    r"min(imum)?|lowest": (np.min,),
    r"median": (np.median,),
    r"count|n": (len,),
    r"s\.?d|st(an)?d?(ard)?\.? ?dev\w*|std": (np.std, partial(np.std, ddof=1)),
}
CREDIT = re.compile(r"(sources?|notes?|quelle|fuente|fonte) ?: ", re.I)


def data_rows(
    names: list[str], columns: Columns, keep: Collection[str], notes: list[str], header: Header
) -> Mask:
    """Which rows are data. `keep` names the kinds of extra row that are to count as data too."""
    filled = np.zeros(len(columns[0]), np.int16)
    filled += sum(not column.null_count for column in columns)
    for column in columns:
        if column.null_count:
            filled += column.is_valid().combine_chunks().to_numpy(zero_copy_only=False)
    rows: Mask = np.asarray(filled > 0)
    # In a file of one column, an empty line between values is a missing value.
    if len(columns) == 1 and not header.extra_rows:
        return np.asarray(np.maximum.accumulate(rows) & np.maximum.accumulate(rows[::-1])[::-1])

    def leave_out(kind: str, found: list[int], what: str = "") -> None:
        if found and kind not in keep:
            rows[found] = False
            what = what or listed((quoted_row(cells_in(columns, row)) for row in found), 3)
            notes.append(f"{LEFT_OUT[kind]}: {what}.")

    if any(names):
        repeats = _repeats(names, columns, rows)
        leave_out("repeats", repeats, count(len(repeats), "row"))
        known = np.flatnonzero(rows[: header.extra_rows]).tolist()
        leave_out("subheadings", known or _subheadings(columns, rows), header.about)
    totals, footnotes = _footers(columns, rows, filled)
    leave_out("totals", totals)
    leave_out("footnotes", footnotes)
    return rows


def quoted_row(cells: list[str]) -> str:
    return f"“{' '.join(filter(None, cells))[:60]}”"


def cells_in(columns: Columns, row: int) -> list[str]:
    return [column[row].as_py() or "" for column in columns]


def _repeats(names: list[str], columns: Columns, rows: Mask) -> list[int]:
    repeats = rows.copy()
    for name, column in zip(names, columns, strict=True):
        if repeats.any():
            repeats &= pc.equal(column.fill_null(""), name).to_numpy()
    return np.flatnonzero(repeats).tolist()


def _subheadings(columns: Columns, rows: Mask) -> list[int]:
    first = np.flatnonzero(rows)[:MAX_SUBHEADINGS].tolist()
    return list(takewhile(partial(_is_subheading, columns), first))


def _is_subheading(columns: Columns, row: int) -> bool:
    """Whether the row is all dashes, or has a unit or differing words above its figures."""
    cells = cells_in(columns, row)
    if not "".join(cells).strip("-="):
        return True
    words, recurs = set(), False
    for cell, column in zip(cells, columns, strict=True):
        if cell and cell.lower() not in MISSING_WORDS:
            below = column[row + 1 : row + 1 + SAMPLE_ROWS].to_pylist()
            if not mostly_numeric(below):
                recurs |= cell in below
            elif looks_numeric(cell):
                return False
            else:
                words.add(cell)
    if any(map(UNIT.fullmatch, words)):
        return True
    # A category that other rows have too shows the row to be a case.
    return len(words) > 1 and not recurs


def _footers(columns: Columns, rows: Mask, filled: np.ndarray) -> tuple[list[int], list[int]]:
    """The totals and the footnotes after the last row of data."""
    last = np.flatnonzero(rows)[-MAX_FOOTERS:].tolist()

    def is_footnote(row: int) -> bool:
        label, set_apart = columns[0][row].as_py() or "", not filled[last[0] : row].all()
        is_marked = label[:2] in ("# ", "``") or bool(CREDIT.match(label))
        return filled[row] == 1 and ((" " in label and set_apart) or is_marked)

    # Adding up is slow, so only the last rows that stand out are tried.
    odd = takewhile(lambda row: is_footnote(row) or _may_be_total(columns, row, rows), last[:0:-1])
    totals, footnotes, above = list[int](), list[int](), rows.copy()
    for row in sorted(odd):
        if is_footnote(row):
            footnotes.append(row)
        elif _is_total(columns, row, above):
            totals.append(row)
        else:
            above[totals + footnotes] = True
            totals, footnotes = [], []
            continue
        above[row] = False
    # Max may be a pupil with top marks, so such a row counts only beside another summary.
    if len(totals) == 1 and _statistics(_label(columns, totals[0])[1]):
        totals = []
    return totals, footnotes


def _label(columns: Columns, row: int) -> tuple[Text, str]:
    """The row's first filled cell, and its column."""
    return next((column, cell) for column in columns if (cell := column[row].as_py()))


def _may_be_total(columns: Columns, row: int, rows: Mask) -> bool:
    """Whether the row has a summary's label, or a blank in a column that has none above."""
    _, label = _label(columns, row)
    if TOTAL.fullmatch(label) or SUM.search(label) or MEAN.search(label) or _statistics(label):
        return True
    body = max(1, row - MAX_FOOTERS)
    blanks = [column[:body].null_count for column in columns if not column[row].is_valid]
    return bool(blanks) and min(blanks) <= body - np.count_nonzero(rows[:body])


def _is_total(columns: Columns, row: int, above: Mask) -> bool:
    column, label = _label(columns, row)
    if TOTAL.fullmatch(label):
        return bool(pc.sum(pc.equal(column, label)).as_py() == 1)
    return _sums_up(columns, row, above, label)


def _sums_up(columns: Columns, row: int, above: Mask, label: str) -> bool:
    """Whether most of the row's figures are, as rounded, the sums of those above, or as labelled."""
    numeric = [column for column in columns if re.search(r"\d", column[row].as_py() or "")]
    included = np.append(above[:row], True)
    misses = 0
    for column in numeric:
        misses += not _ends_in_summary(column[: row + 1].filter(included), label)
        if 2 * misses >= len(numeric):
            return False
    return bool(numeric)


def _ends_in_summary(column: Text, label: str) -> bool:
    present = set_null(column, missing_in(column)).drop_null()
    if (numbers := plain_numbers(present) or NumberColumn.of(present, present)) is None:
        return False
    for mark in sorted(numbers.certain) or (".," if numbers.uncertain else "."):
        values = numbers.floats(mark)
        parts, last = values[:-1], values[-1]
        decimals = len(re.sub(r"\D", "", str(present[-1]).partition(mark)[2]))
        rounding = max(0.5 * 10.0**-decimals, 1e-12 * abs(last))  # a sheet shows every digit
        if np.count_nonzero(parts) < 3 or not np.isfinite(values).all():
            return False
        # Each part was rounded too, unless all are whole numbers.
        tolerance = rounding * np.sqrt(len(parts)) if decimals else rounding
        if abs(parts.sum() - last) <= tolerance:
            return True
        if MEAN.search(label) and abs(parts.mean() - last) <= (rounding if decimals else 0):
            return True
        if any(abs(statistic(parts) - last) <= rounding for statistic in _statistics(label)):
            return True
    return False


def _statistics(label: str) -> tuple[Callable[[Floats], Any], ...]:
    """The ways to work out what the label names."""
    for name, functions in STATISTICS.items():
        if re.fullmatch(rf"({name})\W*", label, re.I):
            return functions
    return ()
