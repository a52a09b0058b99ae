"""Writes a Dataset as CSV, XLSX or SAV."""

import io
import re
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.csv

from analytics.base.progress import report_progress
from analytics.dataset.case_weight import switch_on_weight
from analytics.dataset.dataset import Dataset
from analytics.dataset.fields import Field, code_text, enters_as_number
from analytics.errors import InputError

FORMATS = {".csv": "CSV", ".xlsx": "Excel (XLSX)", ".sav": "SPSS (SAV)"}
SHEET_ROWS, SHEET_COLUMNS, SHEET_CHARACTERS = 1_048_575, 16_384, 32_767
FORMULA = re.compile(r"(?![-+]?[\d.]+$)(\s*[=+\-@]|[\t\r])")
SPSS_WORDS = {"all", "and", "by", "eq", "ge", "gt", "le", "lt", "ne", "not", "or", "to", "with"}
SPSS_MEASURES = {"continuous": "scale", "date": "scale", "ordinal": "ordinal"}


def write_table(data: Dataset, suffix: str) -> bytes:
    """SAV keeps codes and labels apart. CSV and XLSX cannot, so they hold the labels."""
    writers = {".csv": _csv, ".xlsx": _xlsx, ".sav": _sav}
    if suffix not in writers:
        raise InputError(f"Tables are saved as {', '.join(writers)}, not as “{suffix}”.")
    return writers[suffix](data)


def _csv(data: Dataset) -> bytes:
    def inert(text: str) -> str:
        """A leading apostrophe stops a spreadsheet from running text as a formula."""
        return f"'{text}" if FORMULA.match(text) else text

    columns = [_arrow(_labelled(data.frame[name], it, inert)) for name, it in data.fields.items()]
    file = io.BytesIO()
    file.write("\ufeff".encode())  # without it, Excel takes UTF-8 for a local code page
    pyarrow.csv.write_csv(pa.table(columns, names=[inert(name) for name in data.fields]), file)
    return file.getvalue()


def _arrow(column: pd.Series) -> pa.Array:
    if column.dtype.kind != "M":
        return pa.array(column)
    unit = pa.date32() if _whole_days(column) else pa.timestamp("s")
    return pa.array(column if column.dt.microsecond.any() else pa.array(column).cast(unit, False))


def _whole_days(column: pd.Series) -> bool:
    return bool((column.dropna() == column.dropna().dt.normalize()).all())


def _labelled(column: pd.Series, field: Field, clean: Callable[[str], str] = str) -> pd.Series:
    """Categories as their labels; numbers and dates as they are."""
    column = _plain(column)
    numeric = column.dtype.kind in "biufM"
    if numeric and (
        not field.value_labels or enters_as_number(field.level, True, column.nunique())
    ):
        return column
    places, codes = pd.factorize(column)
    labels = [clean(label) for label in field.labels(codes.tolist())]
    return pd.Series(pd.array([*labels, None], "str").take(places))


def _plain(column: pd.Series) -> pd.Series:
    """Without the types that other programs lack: time zones, durations, numeric categories."""
    if column.dtype.kind == "M":
        return column.dt.tz_localize(None)
    if column.dtype.kind == "m":
        return column.dt.total_seconds()
    if isinstance(column.dtype, pd.CategoricalDtype):
        return column.astype(float) if _all_numbers(column.dtype.categories) else column
    return column


def _all_numbers(codes: pd.Index) -> bool:
    return codes.inferred_type in ("integer", "floating", "mixed-integer-float")


def _xlsx(data: Dataset) -> bytes:
    import xlsxwriter

    if len(data) > SHEET_ROWS or len(data.fields) > SHEET_COLUMNS:
        raise InputError(
            f"A sheet holds {SHEET_ROWS:,} rows by {SHEET_COLUMNS:,} fields. Choose CSV or SAV."
        )
    file = io.BytesIO()
    with xlsxwriter.Workbook(file, {"constant_memory": True, "nan_inf_to_errors": True}) as book:
        sheet, bold = book.add_worksheet("Data"), book.add_format({"bold": True})
        sheet.freeze_panes(1, 0)
        writers, columns = [], []
        for place, (name, field) in enumerate(data.fields.items()):
            column = _labelled(data.frame[name], field)
            kind, style = column.dtype.kind, None
            if kind == "M":
                pattern = "yyyy-mm-dd" if _whole_days(column) else "yyyy-mm-dd hh:mm:ss"
                style = book.add_format({"num_format": pattern})
            if kind == "O" and column.str.len().max() > SHEET_CHARACTERS:
                raise InputError(f"{name} holds text too long for a sheet. Choose CSV.")
            sheet.set_column(place, place, 19 if kind == "M" else min(40, max(11, len(name) + 2)))
            sheet.write_string(0, place, name, bold)
            # Each cell's type is stated, since `write` would take "=1+1" for a formula.
            special = {"M": sheet.write_datetime, "b": sheet.write_boolean, "O": sheet.write_string}
            writers.append((special.get(kind, sheet.write_number), style))
            columns.append(column.astype(object).where(column.notna(), None))
        for row, values in enumerate(zip(*columns, strict=True), 1):
            for place, ((write, style), value) in enumerate(zip(writers, values, strict=True)):
                if value is not None:
                    write(row, place, value, style)
            if row % 5_000 == 0:
                report_progress(row / len(data), f"{row:,} rows written")
    return file.getvalue()


def _sav(data: Dataset) -> bytes:
    import pyreadstat

    fields = dict(zip(_spss_names(list(data.fields)), data.fields.values(), strict=True))
    columns = {name: _spss_column(data.frame[it.name]) for name, it in fields.items()}
    numeric = [name for name, column in columns.items() if column.dtype.kind in "fM"]
    value_labels: dict[str, dict[Any, str]] = {
        name: {
            float(code) if name in numeric else code_text(code): _cut(label, 120)
            for code, label in it.value_labels.items()
            if name not in numeric or not isinstance(code, str)
        }
        for name, it in fields.items()
    }
    with tempfile.TemporaryDirectory() as folder:
        pyreadstat.write_sav(
            pd.DataFrame(columns),
            path := Path(folder, "data.sav"),
            column_labels=[
                _cut(it.label or (it.name if it.name != name else ""), 255)
                for name, it in fields.items()
            ],
            variable_value_labels={name: it for name, it in value_labels.items() if it},
            variable_measure={
                name: SPSS_MEASURES.get(it.level, "nominal") for name, it in fields.items()
            },
            row_compress=True,
        )
        content = path.read_bytes()
    weight = next((name for name in numeric if fields[name].role == "weight"), None)
    return switch_on_weight(content, numeric.index(weight)) if weight else content


def _spss_column(column: pd.Series) -> pd.Series:
    column = _plain(column).reset_index(drop=True)
    if column.dtype.kind in "biuf":
        return column.astype(float)
    if column.dtype.kind == "M":
        return column
    return column.astype(object).map(code_text, na_action="ignore").fillna("").astype(object)


def _spss_names(names: list[str]) -> list[str]:
    """SPSS wants a letter first, no spaces or signs, at most 64 bytes, and ignores case."""
    taken: dict[str, str] = {}
    for name in names:
        stem = re.sub(r"[^\w.@#$]+", "_", name).strip("_.")
        if not stem[:1].isalpha() or stem.lower() in SPSS_WORDS:
            stem = f"v{stem}"
        chosen, copy = _cut(stem, 64).rstrip("_."), 1
        while chosen.lower() in taken:
            chosen = f"{_cut(stem, 58)}_{(copy := copy + 1)}"
        taken[chosen.lower()] = chosen
    return list(taken.values())


def _cut(text: str, size: int) -> str:
    return text.encode()[:size].decode(errors="ignore")
