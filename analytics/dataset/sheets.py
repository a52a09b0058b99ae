"""Reads one sheet of an Excel workbook."""

import datetime
import re
import zipfile
import zlib
from itertools import islice
from pathlib import Path
from typing import IO, Any

import pyarrow as pa
from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from analytics.dataset.dataset import Dataset
from analytics.dataset.fields import code_text
from analytics.dataset.layout import SAMPLE_ROWS, Rows, find_header, table_of
from analytics.dataset.limits import check_shape, check_unpacked
from analytics.dataset.options import Reading, Unclear
from analytics.errors import InputError
from analytics.words import listed

FILLED_CELL = re.compile(rb'<(?:\w+:)?c [^>]*?r="([A-Z]+)(\d+)"[^>]*(?<!/)>')
BATCH_ROWS = 20_000
FAULTS = (CalamineError, zipfile.BadZipFile, zlib.error, EOFError, RuntimeError)


def read_sheet(path: Path, reading: Reading) -> Dataset:
    notes: list[str] = []
    names, sheet = open_sheet(path, reading.sheet)
    if len(names) > 1 and reading.sheet is None:
        others = listed(f"“{name}”" for name in names if name != sheet.name)
        notes.append(f"This is the sheet “{sheet.name}”. The workbook also has {others}.")
    sample = first_rows(sheet)
    header = find_header(sample, reading.header, notes)

    rows = iter(sheet.to_python(skip_empty_area=False)[header:])
    chunks: list[list[pa.Array]] = [[] for _ in sample[0]]
    fractional = set()
    while batch := list(islice(rows, BATCH_ROWS)):
        for place, cells in enumerate(zip(*batch, strict=True)):
            chunks[place].append(pa.array(map(_text, cells), pa.string()))
            if any(isinstance(cell, float) and not cell.is_integer() for cell in cells):
                fractional.add(place)
    columns = [pa.chunked_array(it, pa.string()) for it in chunks]
    names = sample[header - 1] if header else []
    return table_of(names, columns, reading, notes, stored_as_numbers=fractional)


def open_sheet(path: Path, chosen: str | None) -> tuple[list[str], Any]:
    """The names of the sheets, and the chosen one, or else the first that holds a table."""
    try:
        _check_size(path)
        with CalamineWorkbook.from_path(path) as book:
            about = [it for it in book.sheets_metadata if it.typ == SheetTypeEnum.WorkSheet]
            about.sort(key=lambda it: it.visible != SheetVisibleEnum.Visible)
            names = [it.name for it in about]
            if chosen is not None and chosen not in names:
                raise Unclear(f"There is no sheet “{chosen}”. Choose from {listed(names)}.")
            filled = []
            for name in [chosen] if chosen else names:
                sheet = book.get_sheet_by_name(name, load_merged_cells=False)
                if sheet.height > 1 and sheet.width > 1:
                    return names, sheet
                filled.append(sheet)
    except FAULTS as error:
        raise InputError(
            "The file is not an Excel workbook, is damaged or has a password. "
            "Open it in Excel and save it again as XLSX or CSV."
        ) from error
    if not filled:
        raise InputError("The workbook has no sheet of cells.")
    return names, max(filled, key=lambda sheet: sheet.height)


def first_rows(sheet: Any) -> Rows:
    rows = sheet.to_python(skip_empty_area=False, nrows=SAMPLE_ROWS)
    return [[_text(cell).strip() for cell in row] for row in rows]


def _text(cell: Any) -> str:
    if isinstance(cell, bool):
        return str(cell).upper()
    if isinstance(cell, datetime.timedelta):
        cell = cell.total_seconds()
    return code_text(cell)


def _check_size(path: Path) -> None:
    with zipfile.ZipFile(path) as packed:
        check_unpacked(sum(member.file_size for member in packed.infolist()))
        for member in packed.infolist():
            with packed.open(member) as content:
                _check_extent(content)


def _check_extent(content: IO[bytes]) -> None:
    """A sheet is read as a full grid, so one stray cell far away would take all the memory."""
    rows = columns = 0
    rest = b""
    while chunk := content.read(2**22):
        if cells := FILLED_CELL.findall(rest + chunk):
            rows = max(rows, max(int(row[:9]) for _, row in cells))
            for letters in {letters for letters, _ in cells}:
                place = sum((it - 64) * 26**power for power, it in enumerate(letters[:-5:-1]))
                columns = max(columns, place)
            check_shape(rows, columns)
        rest = chunk[-200:]
