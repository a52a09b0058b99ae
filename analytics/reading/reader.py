"""`read_table`, which picks the reader for a file's format and then checks what it gives."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

from analytics.dataset.dataset import Dataset
from analytics.errors import InputError
from analytics.reading.formats.arff import read_arff
from analytics.reading.formats.compressed import COMPRESSED, ending, unpacked
from analytics.reading.formats.delimited import read_delimited
from analytics.reading.formats.parquet import table_from_parquet
from analytics.reading.formats.sheets import read_sheet
from analytics.reading.formats.statistical import PROGRAMS, read_statistical
from analytics.reading.limits import check_bytes
from analytics.reading.notation import with_choices
from analytics.reading.options import Reading, Unclear
from analytics.reading.roles import detect_roles
from analytics.reading.spellings import check_categories


class Format(NamedTuple):
    read: Callable[[Path, Reading], Dataset]
    options: tuple[str, ...]  # those of `Reading` that apply


CELL_OPTIONS = ("decimal", "date_order", "last_year", "header", "keep", "missing")
TEXT = Format(read_delimited, ("separator", "encoding", *CELL_OPTIONS))
FORMATS = {
    **dict.fromkeys((".csv", ".tsv", ".tab", ".txt", ".dat", ".data"), TEXT),
    **dict.fromkeys((".xlsx", ".xls"), Format(read_sheet, ("sheet", *CELL_OPTIONS))),
    **dict.fromkeys(PROGRAMS, Format(read_statistical, ("encoding", "missing"))),
    ".por": Format(read_statistical, ("missing",)),
    ".arff": Format(read_arff, ("encoding", "missing")),
    ".parquet": Format(table_from_parquet, ("missing",)),
}
SUFFIXES = (*FORMATS, *COMPRESSED)


def read_table(path: str | Path, **options: Any) -> Dataset:
    """Read a text, Excel, SPSS, SAS, Stata, ARFF or Parquet file. `Reading` lists the options.

    It may be in a gzip or a ZIP. What was left out, renamed or decided is in the result's `notes`.

    Parameters
    ----------
    path
        The file. Its ending gives its format.
    **options
        What the file leaves open, such as `sheet`, `separator`, `decimal` or `date_order`.
        docs/files.md lists them.

    Examples
    --------
    >>> _ = Path("pay.csv").write_text("name;pay\\nAnn;1,5\\nBo;2,25\\n")
    >>> read_table("pay.csv", decimal=",").frame["pay"].tolist()
    [1.5, 2.25]
    """
    path, reading = Path(path), Reading.parse(options)
    if not path.is_file():
        raise InputError(f"There is no file called “{path.name}”.")
    check_file(path.name, path.stat().st_size)
    with unpacked(path, reading.member, FORMATS) as file:
        format = FORMATS[file.suffix.lower()]
        data = detect_roles(with_choices(format.read(file, reading), reading), file)
    if not len(data) or not data.fields:
        error = Unclear if "header" in format.options else InputError
        raise error("The file has no rows of data under its field names.")
    return check_categories(data, reading)


def check_file(name: str, size: int) -> None:
    """Refuse what cannot be read, before any of it is sent or opened."""
    if ending(name).removesuffix(".gz") not in FORMATS and ending(name) != ".zip":
        raise InputError(
            f"“{name}” is not a kind of file that Chalkfit reads. "
            "Save it as CSV, XLSX, XLS, SAV, DTA, sas7bdat, ARFF or Parquet."
        )
    check_bytes(f"“{name}”", size)
