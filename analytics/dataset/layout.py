"""Finds the table among a file's cells: its header, and the rows and columns that are not data."""

import re
import unicodedata
from collections.abc import Collection, Sequence
from itertools import pairwise, zip_longest

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from analytics.arrays import Mask
from analytics.dataset.cells import GAPS, GUARD, trimmed, typed_columns
from analytics.dataset.dataset import Dataset
from analytics.dataset.inference import infer_field
from analytics.dataset.options import Reading, Unclear
from analytics.words import count, listed

Rows = list[list[str]]
SAMPLE_ROWS = 250
MOST_FOOTNOTES = 10
FIGURE = re.compile(r"\W*\d[\W\d]*([eET][\W\d]+Z?)?")  # a number or a date, however it is written
UNIT = re.compile(r"[$€£¥%]|\(.+\)|\[.+\]")
TOTAL = re.compile(r"(grand )?totals?:?|sum:?", re.I)


def is_figure(cell: str) -> bool:
    return cell.lower() in GAPS or bool(FIGURE.fullmatch(cell[:60]))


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
    if titles := [" ".join(filter(None, row)) for row in rows[:header] if any(row)]:
        notes.append(
            f"Row {header + 1} is the header. Left out above it: "
            f"{listed((f'“{title[:60]}”' for title in titles), 3)}."
        )
    return header + 1


def _likely_header(rows: Rows) -> int | None:
    filled = [sum(map(bool, row)) for row in rows]
    places = [place for place, cells in enumerate(filled) if cells]
    wide = [place for place in places if 2 * filled[place] > max(filled)]
    lower = zip_longest(*(rows[place] for place in wide[len(wide) // 2 :]), fillvalue="")
    numeric = {place for place, column in enumerate(lower) if _mostly_figures(column)}

    def is_data(row: list[str]) -> bool:
        cells = [cell for place, cell in enumerate(row) if cell and place in numeric]
        return bool(cells) and all(map(is_figure, cells))

    first = next((place for place in wide if is_data(rows[place])), None)
    if first is None:
        return wide[0]
    # The fullest row above the data. Of equals, an empty row sets a title apart from the header.
    above = [place for place in places if place < first]
    header = max(above, key=lambda it: (filled[it], filled[:it].count(0), -it), default=None)
    is_title = header is not None and filled[header] == 1 < filled[first] and bool(rows[header][0])
    if (header is None or is_title) and _counts_up([it for it in rows[first] if it.isdecimal()]):
        return first
    return header


def _mostly_figures(column: Sequence[str]) -> bool:
    cells = [cell for cell in column if cell and cell.lower() not in GAPS]
    return 2 * sum(map(is_figure, cells)) > len(cells)


def _counts_up(cells: list[str]) -> bool:
    """Fields are often named after years, or numbered from 0."""
    numbers = [int(cell[:9]) for cell in cells]
    if len(numbers) > 2 and numbers == list(range(len(numbers))):
        return True
    return len(numbers) > 1 and all(1900 <= a < b <= 2100 for a, b in pairwise(numbers))


def table_of(
    names: Sequence[str],
    columns: list[pa.ChunkedArray],
    reading: Reading,
    notes: list[str],
    *,
    point_is_usual: bool = False,
    stored_as_numbers: Collection[int] = (),
) -> Dataset:
    """The Dataset in these columns of text. It empties `columns`, to free them as it goes."""
    names = [*names, *[""] * (len(columns) - len(names))]
    for place, column in enumerate(columns):
        columns[place] = trimmed(column)
    used = [place for place, it in enumerate(columns) if names[place] or it.null_count < len(it)]
    if not used:
        raise Unclear("There is no table at the start of the file.")
    keep = _data_rows([names[it] for it in used], [columns[it] for it in used], notes)
    final = dict(zip(used, unique_names([names[it] for it in used], notes), strict=True))
    texts = {
        name: columns[place] if keep.all() else columns[place].filter(keep)
        for place, name in final.items()
    }
    columns.clear()
    exact = {final[place] for place in stored_as_numbers if place in final}
    frame = pd.DataFrame(typed_columns(texts, reading, notes, point_is_usual, exact), copy=False)
    return Dataset(frame, {name: infer_field(name, frame[name]) for name in frame}, tuple(notes))


def _data_rows(names: list[str], columns: list[pa.ChunkedArray], notes: list[str]) -> Mask:
    """All but empty rows, repeats of the header, units under it, and footnotes or a total."""
    filled = np.zeros(len(columns[0]), np.int16)
    for column in columns:
        filled += column.is_valid().to_numpy()
    keep: Mask = np.asarray(filled > 0)
    if len(columns) == 1:  # an empty line between values is a missing value here
        return np.asarray(np.maximum.accumulate(keep) & np.maximum.accumulate(keep[::-1])[::-1])
    if any(names):
        repeats = keep.copy()
        for name, column in zip(names, columns, strict=True):
            if repeats.any():
                repeats &= pc.equal(column.fill_null(""), name).to_numpy()
        if repeats.any():
            notes.append(f"Left out {count(repeats.sum(), 'repeat')} of the header.")
            keep &= ~repeats

    for row in np.flatnonzero(keep)[:2].tolist():
        if not (any(names) and _is_subheading(columns, row)):
            break
        keep[row] = False
        cells = " ".join(filter(None, (column[row].as_py() for column in columns)))
        notes.append(f"Left out under the header, as units or a second heading: “{cells[:60]}”.")

    left_out, last = [], np.flatnonzero(keep)[::-1][:MOST_FOOTNOTES].tolist()
    for row in last[:-1]:
        label = columns[0][row].as_py() or ""
        set_apart = not filled[last[-1] : row].all()
        is_note = filled[row] == 1 and ((" " in label and set_apart) or label[:2] in ("# ", "``"))
        is_total = TOTAL.fullmatch(label) and pc.sum(pc.equal(columns[0], label)).as_py() == 1
        if not (is_note or is_total):
            break
        keep[row] = False
        left_out.append(f"“{label[:60]}”")
    if left_out:
        notes.append(f"Left out under the table: {listed(reversed(left_out), 3)}.")
    return keep


def _is_subheading(columns: list[pa.ChunkedArray], row: int) -> bool:
    """Whether the row is all dashes, or has a unit or differing words above its figures."""
    cells = [column[row].as_py() or "" for column in columns]
    if not "".join(cells).strip("-="):
        return True
    above_figures = [
        cell
        for cell, column in zip(cells, columns, strict=True)
        if _mostly_figures(column[row + 1 : row + 21].to_pylist())
    ]
    words = {cell for cell in above_figures if cell and cell.lower() not in GAPS}
    telling = len(words) > 1 or any(map(UNIT.fullmatch, words))
    return telling and not any(map(is_figure, words))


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
