"""Reads a delimited text file or an SPSS file into a Dataset."""

import csv
import io
from pathlib import Path

import chardet
import pandas as pd

from analytics.dataset.dataset import Dataset
from analytics.dataset.fields import Level
from analytics.dataset.inference import infer_field
from analytics.errors import InputError

SUFFIXES = (".csv", ".tsv", ".txt", ".dat", ".data", ".sav", ".zsav")
MAX_BYTES = 500 * 2**20
MISSING_AMONG_NUMBERS = ["NA", ".", "?", "#N/A", "$null$"]
SPSS_LEVELS: dict[str, Level] = {"scale": "continuous", "nominal": "nominal", "ordinal": "ordinal"}


def read_table(path: str | Path) -> Dataset:
    path = Path(path)
    if not path.is_file():
        raise InputError(f"There is no file called “{path.name}”.")
    check_file(path.name, path.stat().st_size)
    data = _read_spss(path) if path.suffix.lower().endswith("sav") else _read_text(path)
    if not len(data):
        raise InputError("The file has field names but no rows.")
    return data


def check_file(name: str, size: int) -> None:
    """Refuse what cannot be read, before any of it is sent or opened."""
    if Path(name).suffix.lower() not in SUFFIXES:
        raise InputError(f"“{name}” is not a kind of file that Chalkfit reads. Use CSV or SAV.")
    if size == 0:
        raise InputError(f"“{name}” is empty.")
    if size > MAX_BYTES:
        raise InputError(f"“{name}” is over the limit of 500 MB. Use fewer rows or fields.")


def _read_text(path: Path) -> Dataset:
    content = path.read_bytes()
    try:
        text = content.decode(chardet.detect(content)["encoding"] or "utf-8")
        separator = csv.Sniffer().sniff(text.partition("\n")[0], ",;\t| ").delimiter
        frame = pd.read_csv(io.StringIO(text), sep=separator, dtype=str, keep_default_na=False)
    except (ValueError, csv.Error) as error:
        raise InputError(f"The file could not be read as a table: {error}") from error
    frame = pd.DataFrame({name.strip(): _typed(column) for name, column in frame.items()})
    return Dataset(frame, {name: infer_field(name, frame[name]) for name in frame})


def _typed(column: pd.Series) -> pd.Series:
    text = column.str.strip().replace(["", "$null$"], None)
    if text.str.match(r"0\d").any():
        return text
    try:
        return pd.to_numeric(text.replace(MISSING_AMONG_NUMBERS, None))
    except ValueError:
        return text


def _read_spss(path: Path) -> Dataset:
    import pyreadstat

    try:
        frame, meta = pyreadstat.read_sav(path)
    except (pyreadstat.ReadstatError, OverflowError) as error:
        raise InputError(f"The file could not be read as an SPSS file: {error}") from error
    frame = frame.replace("", None)
    fields = {
        name: infer_field(name, frame[name], SPSS_LEVELS.get(meta.variable_measure[name])).but(
            label=meta.column_names_to_labels[name] or "",
            value_labels=meta.variable_value_labels.get(name, {}),
        )
        for name in frame
    }
    return Dataset(frame, fields)
