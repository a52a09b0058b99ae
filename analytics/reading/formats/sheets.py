"""Reads one sheet of an Excel workbook."""

import datetime
from collections import Counter
from itertools import islice
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import ParseError

import pyarrow as pa
from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from analytics.dataset.dataset import Dataset
from analytics.dataset.fields import code_text
from analytics.errors import InputError, explained
from analytics.reading.formats.compressed import ZIP_ERRORS
from analytics.reading.formats.merged_cells import Merge, fill_down, header_rows, joined_names
from analytics.reading.formats.workbooks import check_size, markup_of
from analytics.reading.options import Reading, Unclear, quoted_list
from analytics.reading.parsing.layout import SAMPLE_ROWS, Rows, build_dataset, find_header
from analytics.reading.roles import CODEBOOK, apply_codebook
from analytics.words import count, listed

Grid = list[list[Any]]
BATCH_ROWS = 20_000
ERRORS = (*ZIP_ERRORS, CalamineError, ParseError, KeyError)
NOT_A_WORKBOOK = (
    "The file is not an Excel workbook, is damaged or has a password. "
    "Open it in Excel and save it again as XLSX or CSV."
)


def read_sheet(path: Path, reading: Reading) -> Dataset:
    notes: list[str] = []
    sheets, sheet = open_sheet(path, reading.sheet)
    others = quoted_list(name for name in sheets if name not in (sheet.name, CODEBOOK))
    if others and reading.sheet is None:
        notes.append(f"This is the sheet “{sheet.name}”. The workbook also has {others}.")
    with explained(ERRORS, NOT_A_WORKBOOK):
        markup = markup_of(path, sheet.name)
    grid, merges = sheet.to_python(skip_empty_area=False), markup.merges
    last_filled = fill_down(grid, merges)
    header, names, titles = _header(grid, merges, reading.header, notes)
    if last_filled >= header:
        notes.append("A value merged over several rows is repeated in each of them.")

    def title(column: int) -> str:
        return (names[column] if column < len(names) else "") or f"Column {column + 1}"

    width = len(grid[0])
    del grid[:header]
    if blanked := _blank_cells(grid, markup.uncalculated, header):
        notes.append(
            f"{listed(map(title, blanked))}: {count(blanked.total(), 'formula')} with no stored "
            "value, read as missing. To get the values, open the workbook in Excel and save it."
        )
    percentages = set()
    for column, shown in (+markup.percentages).items():
        numbers = sum(_is_number(cell) for row in grid for cell in row[column : column + 1])
        if 2 * shown >= numbers > 0:
            percentages.add(column)
        elif numbers:
            note = "its few percentages are read as fractions, 45% as 0.45."
            notes.append(f"{title(column)}: {note}")
    columns, fractional = _columns(grid, width, percentages)
    del grid
    data = build_dataset(names, columns, reading, notes, titles, numeric=fractional | percentages)
    if CODEBOOK not in sheets or sheet.name == CODEBOOK:
        return data
    lines = _as_text(open_sheet(path, CODEBOOK)[1].to_python())[1:]
    return apply_codebook(data, [[*line[:4], list(filter(None, line[4:]))] for line in lines])


def _header(
    grid: Grid, merges: list[Merge], chosen: int | None, notes: list[str]
) -> tuple[int, list[str], Rows]:
    """The number of the header's last row, from 1, the names, and the rows above them."""
    sample = _as_text(grid[:SAMPLE_ROWS])
    if merges and (found := find_header(sample, chosen, [])):
        rows = header_rows(sample, merges, found - 1, is_last=chosen is not None)
        if len(rows) > 1:
            notes.append(f"Rows {rows[0] + 1} to {rows[-1] + 1} are joined into the fields' names.")
            return rows[-1] + 1, joined_names(sample, merges, rows), sample[: rows[0]]
    header = find_header(sample, chosen, notes)
    return (header, sample[header - 1], sample[: header - 1]) if header else (0, [], [])


def _blank_cells(grid: Grid, cells: dict[int, list[int]], header: int) -> Counter[int]:
    """Empty these rows of each column, where they are under the header, and count them."""
    blanked = Counter[int]()
    for column, rows in cells.items():
        for row in (row - header for row in rows if row >= header):
            blanked[column] += 1
            if row < len(grid) and column < len(grid[row]):
                grid[row][column] = ""
    return blanked


def _columns(
    grid: Grid, width: int, percentages: set[int]
) -> tuple[list[pa.ChunkedArray], set[int]]:
    """The columns as text, as a CSV file would have them, and which of them hold fractions."""
    rows, fractional = iter(grid), set()
    chunks: list[list[pa.Array]] = [[] for _ in range(width)]
    while batch := list(islice(rows, BATCH_ROWS)):
        for index, cells in enumerate(zip(*batch, strict=True)):
            write = _percentage if index in percentages else _text
            chunks[index].append(pa.array(map(write, cells), pa.string()))
            if any(isinstance(cell, float) and not cell.is_integer() for cell in cells):
                fractional.add(index)
    return [pa.chunked_array(column, pa.string()) for column in chunks], fractional


def open_sheet(path: Path, chosen: str | None) -> tuple[list[str], Any]:
    """The names of the sheets, and the chosen one, or else the first that holds a table."""
    with explained(ERRORS, NOT_A_WORKBOOK):
        check_size(path)
        with CalamineWorkbook.from_path(path) as book:
            tabs = [tab for tab in book.sheets_metadata if tab.typ == SheetTypeEnum.WorkSheet]
            tabs.sort(key=lambda tab: tab.visible != SheetVisibleEnum.Visible)
            names = [tab.name for tab in tabs]
            if chosen is not None and chosen not in names:
                raise Unclear(f"There is no sheet “{chosen}”. Choose from {listed(names)}.")
            small = []
            for name in [chosen] if chosen else names:
                sheet = book.get_sheet_by_name(name, load_merged_cells=False)
                if sheet.height > 1 and sheet.width > 1:
                    return names, sheet
                small.append(sheet)
    if not small:
        raise InputError("The workbook has no sheet of cells.")
    return names, max(small, key=lambda sheet: sheet.height)


def first_rows(sheet: Any) -> Rows:
    return _as_text(sheet.to_python(skip_empty_area=False, nrows=SAMPLE_ROWS))


def _as_text(grid: Grid) -> Rows:
    return [[_text(cell).strip() for cell in row] for row in grid]


def _text(cell: Any) -> str:
    if isinstance(cell, bool):
        return str(cell).upper()
    if isinstance(cell, datetime.timedelta):
        cell = cell.total_seconds()
    return code_text(cell)


def _percentage(cell: Any) -> str:
    """The cell as a percentage, to Excel's 15 digits: 7% and not 7.000000000000001%."""
    return f"{100 * cell:.15g}%" if _is_number(cell) else _text(cell)


def _is_number(cell: Any) -> bool:
    return type(cell) in (int, float)
