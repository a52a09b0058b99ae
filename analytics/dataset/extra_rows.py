"""Finds the rows under a header that are not data: units, repeats of it, totals and footnotes."""

import re
from collections.abc import Collection

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from analytics.arrays import Mask
from analytics.dataset.cells import GAPS, gap_tokens, is_figure, mostly_figures, without
from analytics.dataset.declared import Header
from analytics.dataset.numbers import Numbers
from analytics.dataset.options import LEFT_OUT
from analytics.words import count, listed

Columns = list[pa.ChunkedArray]
MOST_SUBHEADINGS, MOST_FOOTERS = 2, 10
NEARBY = 20  # rows that show what a column holds
UNIT = re.compile(r"[$€£¥%]|\(.+\)|\[.+\]")
TOTAL = re.compile(
    r"((grand )?tota(ls?|le|al|lt)|sum(me|men)?|gesamt(summe|ergebnis)?|insgesamt|razem|ogółem"
    r"|celkem|összesen|yhteensä|toplam|итого|всего|合计|总计|合計|합계)\W*",
    re.I,
)
# A row with such a label may also be data, so its figures must bear it out.
SUMMARY = re.compile(
    r"\b(tota|sum|som|gesamt|all|overall|ensemble|average|mean|avg|mittel|durchschnitt|moyenne"
    r"|media|promedio)",
    re.I,
)


def data_rows(
    names: list[str], columns: Columns, keep: Collection[str], notes: list[str], header: Header
) -> Mask:
    """The rows to read. `keep` names the kinds of extra row that are to count as data."""
    filled = np.zeros(len(columns[0]), np.int16)
    for column in columns:
        filled += column.is_valid().to_numpy()
    rows: Mask = np.asarray(filled > 0)
    if (
        len(columns) == 1 and not header.extra_rows
    ):  # an empty line between values is a missing value here
        return np.asarray(np.maximum.accumulate(rows) & np.maximum.accumulate(rows[::-1])[::-1])

    def leave_out(kind: str, found: list[int], what: str = "") -> None:
        if found and kind not in keep:
            rows[found] = False
            what = what or listed((quoted(_cells(columns, row)) for row in found), 3)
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


def quoted(cells: list[str]) -> str:
    return f"“{' '.join(filter(None, cells))[:60]}”"


def _cells(columns: Columns, row: int) -> list[str]:
    return [column[row].as_py() or "" for column in columns]


def _repeats(names: list[str], columns: Columns, rows: Mask) -> list[int]:
    repeats = rows.copy()
    for name, column in zip(names, columns, strict=True):
        if repeats.any():
            repeats &= pc.equal(column.fill_null(""), name).to_numpy()
    return np.flatnonzero(repeats).tolist()


def _subheadings(columns: Columns, rows: Mask) -> list[int]:
    found = []
    for row in np.flatnonzero(rows)[:MOST_SUBHEADINGS].tolist():
        if not _is_subheading(columns, row):
            break
        found.append(row)
    return found


def _is_subheading(columns: Columns, row: int) -> bool:
    """Whether the row is all dashes, or has a unit or differing words above its figures."""
    cells = _cells(columns, row)
    if not "".join(cells).strip("-="):
        return True
    words, recurs = set(), False
    for cell, column in zip(cells, columns, strict=True):
        if cell and cell.lower() not in GAPS:
            below = column[row + 1 : row + 1 + NEARBY].to_pylist()
            if not mostly_figures(below):
                recurs |= cell in below
            elif is_figure(cell):
                return False
            else:
                words.add(cell)
    if any(map(UNIT.fullmatch, words)):
        return True
    # A category that other rows have too shows the row to be a case.
    return len(words) > 1 and not recurs


def _footers(columns: Columns, rows: Mask, filled: np.ndarray) -> tuple[list[int], list[int]]:
    """The totals and the footnotes after the last row of data."""
    last = np.flatnonzero(rows)[-MOST_FOOTERS:].tolist()
    totals, footnotes, above = list[int](), list[int](), rows.copy()
    for row in last[1:]:
        label = columns[0][row].as_py() or ""
        set_apart = not filled[last[0] : row].all()
        if filled[row] == 1 and ((" " in label and set_apart) or label[:2] in ("# ", "``")):
            footnotes.append(row)
        elif _is_total(columns, row, above):
            totals.append(row)
        else:
            above[totals + footnotes] = True
            totals, footnotes = [], []
            continue
        above[row] = False
    return totals, footnotes


def _is_total(columns: Columns, row: int, above: Mask) -> bool:
    """By its label, or else by its figures, if the label hints at it or a gap sets it apart."""
    first, label = next(
        (column, cell) for column in columns if (cell := column[row].as_py()) is not None
    )
    if TOTAL.fullmatch(label):
        return bool(pc.sum(pc.equal(first, label)).as_py() == 1)
    if SUMMARY.search(label):
        return _sums_up(columns, row, above, or_mean=True)
    gaps_above = [column[:row].null_count for column in columns if not column[row].is_valid]
    is_set_apart = bool(gaps_above) and min(gaps_above) <= row - np.count_nonzero(above[:row])
    return is_set_apart and _sums_up(columns, row, above, or_mean=False)


def _sums_up(columns: Columns, row: int, above: Mask, *, or_mean: bool) -> bool:
    """Whether most of the row's figures are, as rounded, the sums or the means of those above."""
    figures = [column for column in columns if re.search(r"\d", column[row].as_py() or "")]
    wanted = np.append(above[:row], True)
    misses = 0
    for column in figures:
        misses += not _ends_in_summary(column[: row + 1].filter(wanted), or_mean)
        if 2 * misses >= len(figures):
            return False
    return bool(figures)


def _ends_in_summary(column: pa.ChunkedArray, or_mean: bool) -> bool:
    present = without(column, gap_tokens(column)).drop_null()
    if (numbers := Numbers.of(present, present)) is None:
        return False
    for mark in ".,":
        values = numbers.floats(mark)
        parts, last = values[:-1], values[-1]
        decimals = len(re.sub(r"\D", "", str(present[-1]).partition(mark)[2]))
        rounding = 0.5 * 10.0**-decimals
        if np.count_nonzero(parts) < 3 or not np.isfinite(values).all():
            return False
        # Each part was rounded too, unless all are whole numbers.
        slack = rounding * np.sqrt(len(parts)) if decimals else rounding
        if abs(parts.sum() - last) <= slack:
            return True
        if or_mean and decimals and abs(parts.mean() - last) <= rounding:
            return True
    return False
