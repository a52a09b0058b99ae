"""Reads a file into a Dataset."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from analytics.dataset.dataset import Dataset
from analytics.dataset.delimited import read_delimited
from analytics.dataset.limits import MAX_BYTES
from analytics.dataset.options import Reading, Unclear
from analytics.dataset.parquet import table_from_parquet
from analytics.dataset.sheets import read_sheet
from analytics.dataset.spellings import with_spellings_checked
from analytics.dataset.statistical import PROGRAMS, read_statistical
from analytics.errors import InputError


class Format(NamedTuple):
    read: Callable[[Path, Reading], Dataset]
    options: tuple[str, ...]  # those of `Reading` that apply


CELL_OPTIONS = ("decimal", "date_order", "header", "missing")
TEXT = Format(read_delimited, ("separator", "encoding", *CELL_OPTIONS))
FORMATS = {
    **dict.fromkeys((".csv", ".tsv", ".tab", ".txt", ".dat", ".data"), TEXT),
    **dict.fromkeys((".xlsx", ".xls"), Format(read_sheet, ("sheet", *CELL_OPTIONS))),
    **dict.fromkeys(PROGRAMS, Format(read_statistical, ("encoding", "missing"))),
    ".por": Format(read_statistical, ("missing",)),
    ".parquet": Format(table_from_parquet, ("missing",)),
}
SUFFIXES = tuple(FORMATS)


def read_table(path: str | Path, **options: Any) -> Dataset:
    """Read a text, Excel, SPSS, SAS, Stata or Parquet file. `Reading` lists the options.

    What the reader left out, renamed or decided is in the result's `notes`.
    """
    path, reading = Path(path), Reading.parse(options)
    if not path.is_file():
        raise InputError(f"There is no file called “{path.name}”.")
    check_file(path.name, path.stat().st_size)
    data = FORMATS[path.suffix.lower()].read(path, reading)
    if not len(data) or not data.fields:
        refusal = Unclear if "header" in FORMATS[path.suffix.lower()].options else InputError
        raise refusal("The file has no rows of data under its field names.")
    data = with_spellings_checked(data, reading.merge)
    return replace(data, notes=tuple(dict.fromkeys(data.notes)))


def check_file(name: str, size: int) -> None:
    """Refuse what cannot be read, before any of it is sent or opened."""
    if Path(name).suffix.lower() not in FORMATS:
        raise InputError(
            f"“{name}” is not a kind of file that Chalkfit reads. "
            "Save it as CSV, XLSX, XLS, SAV, DTA, sas7bdat or Parquet."
        )
    check_size(name, size)


def check_size(name: str, size: int) -> None:
    if size <= 0:
        raise InputError(f"“{name}” is empty.")
    if size > MAX_BYTES:
        raise InputError(
            f"“{name}” is over the limit of {MAX_BYTES >> 20} MB. Use fewer rows or fields."
        )
