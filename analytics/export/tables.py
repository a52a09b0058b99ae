"""Writes a Dataset as CSV, XLSX or SAV."""

import csv
import io
import re
from collections.abc import Iterable, Sequence
from datetime import datetime
from functools import partial
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.csv

from analytics.base.progress import report_progress
from analytics.dataset.dataset import Dataset
from analytics.errors import InputError
from analytics.export.columns import has_whole_days, with_labels
from analytics.export.sav import write_sav
from analytics.reading.roles import CODEBOOK, Setting

FORMATS = {".csv": "CSV", ".xlsx": "Excel (XLSX)", ".sav": "SPSS (SAV)"}
SHEET_ROWS, SHEET_COLUMNS, SHEET_CHARACTERS = 1_048_575, 16_384, 32_767
FORMULA = re.compile(r"(?![-+]?[\d.]+$)(\s*[=+\-@]|[\t\r])")
FIRST_EXCEL_DAY = datetime(1900, 3, 1)  # it has no earlier years, and takes 1900 for a leap year
BYTE_ORDER_MARK = "\ufeff"  # without it, Excel takes UTF-8 for a local code page

Cell = str | float | None


def write_table(data: Dataset, suffix: str, *, roles: bool = False) -> bytes:
    """SAV keeps codes and labels apart. CSV and XLSX cannot, so they hold the labels.

    With `roles`, XLSX and SAV also list each field's level and role, for Chalkfit to read back.
    """
    if suffix not in FORMATS:
        raise InputError(f"Tables are saved as {', '.join(FORMATS)}, not as “{suffix}”.")
    if suffix == ".csv":
        return _csv(data)
    settings = [_codebook_entry(data, name) for name in data.fields] if roles else []
    return _xlsx(data, settings) if suffix == ".xlsx" else write_sav(data, settings)


def write_rows(rows: Iterable[Iterable[Cell]]) -> bytes:
    """A small CSV whose rows need not be alike.

    Cells are quoted only where they must be: strict readers refuse a quotation mark after the
    byte order mark.
    """
    file = io.StringIO()
    csv.writer(file).writerows(
        [_escape(cell) if isinstance(cell, str) else _number(cell) for cell in row] for row in rows
    )
    return (BYTE_ORDER_MARK + file.getvalue()).encode()


def _number(cell: float | None) -> str:
    return "" if cell is None else f"{cell:.15g}"


def _codebook_entry(data: Dataset, name: str) -> Setting:
    field, column, order = data.fields[name], data.frame[name], []
    if field.level == "ordinal" and (field.value_labels or column.dtype.kind == "O"):
        order = list(field.labels(column.dropna().drop_duplicates().sort_values().tolist()))
    return Setting(name, field.level, field.role, field.caveat, order)


def _escape(text: str) -> str:
    """A leading apostrophe stops a spreadsheet from running text as a formula."""
    return f"'{text}" if FORMULA.match(text) else text


def _csv(data: Dataset) -> bytes:
    columns = [
        _arrow(with_labels(data.frame[name], data.fields[name], _escape)) for name in data.fields
    ]
    file = io.BytesIO()
    file.write(BYTE_ORDER_MARK.encode())
    pyarrow.csv.write_csv(pa.table(columns, names=[_escape(name) for name in data.fields]), file)
    return file.getvalue()


def _arrow(column: pd.Series) -> pa.Array:
    if column.dtype.kind != "M":
        return pa.array(column)
    unit = pa.date32() if has_whole_days(column) else pa.timestamp("s")
    return pa.array(column if column.dt.microsecond.any() else pa.array(column).cast(unit, False))


def _xlsx(data: Dataset, settings: Sequence[Setting]) -> bytes:
    import xlsxwriter

    if len(data) > SHEET_ROWS or len(data.fields) > SHEET_COLUMNS:
        raise InputError(
            f"A sheet holds {SHEET_ROWS:,} rows by {SHEET_COLUMNS:,} fields. Choose CSV or SAV."
        )
    file = io.BytesIO()
    with xlsxwriter.Workbook(file, {"constant_memory": True, "nan_inf_to_errors": True}) as book:
        sheet, bold = book.add_worksheet("Data"), book.add_format({"bold": True})
        sheet.freeze_panes(1, 0)
        # Each cell's type is stated, since `write` would take "=1+1" for a formula.
        by_kind = {
            "M": partial(_write_date, sheet),
            "b": sheet.write_boolean,
            "O": sheet.write_string,
        }
        writers, columns = [], []
        for index, (name, field) in enumerate(data.fields.items()):
            column = with_labels(data.frame[name], field)
            kind, style = column.dtype.kind, None
            if kind == "M":
                pattern = "yyyy-mm-dd" if has_whole_days(column) else "yyyy-mm-dd hh:mm:ss"
                style = book.add_format({"num_format": pattern})
            if kind == "O" and column.str.len().max() > SHEET_CHARACTERS:
                raise InputError(f"{name} holds text too long for a sheet. Choose CSV.")
            sheet.set_column(index, index, 19 if kind == "M" else min(40, max(11, len(name) + 2)))
            sheet.write_string(0, index, name, bold)
            writers.append((by_kind.get(kind, sheet.write_number), style))
            columns.append(column.astype(object).where(column.notna(), None))
        for row, values in enumerate(zip(*columns, strict=True), 1):
            for index, ((write, style), value) in enumerate(zip(writers, values, strict=True)):
                if value is not None:
                    write(row, index, value, style)
            if row % 5_000 == 0:
                report_progress(row / len(data), f"{row:,} rows written")
        if settings:
            _write_codebook(book.add_worksheet(CODEBOOK), settings, bold)
    return file.getvalue()


def _write_date(sheet: Any, row: int, index: int, date: pd.Timestamp, style: Any) -> None:
    if date >= FIRST_EXCEL_DAY:
        sheet.write_datetime(row, index, date, style)
    else:
        sheet.write_string(row, index, date.isoformat(" ").removesuffix(" 00:00:00"))


def _write_codebook(sheet: Any, settings: Sequence[Setting], bold: Any) -> None:
    titles = ["Field", "Level", "Role", "Why it is not an input", "Values in order"]
    sheet.set_column(0, len(titles) - 1, 24)
    sheet.write_row(0, 0, titles, bold)
    for row, (*about, order) in enumerate(settings, 1):
        for index, text in enumerate([*about, *order]):
            sheet.write_string(row, index, text)
