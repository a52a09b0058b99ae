"""A look at the start of a file as it is written, to help in choosing how to read it."""

from pathlib import Path
from typing import NamedTuple

from analytics.dataset.delimited import decoded
from analytics.dataset.options import Reading
from analytics.dataset.reading import FORMATS, TEXT
from analytics.dataset.sheets import first_rows, open_sheet
from analytics.errors import InputError

LINES, WIDTH = 15, 300


class Peek(NamedTuple):
    lines: list[str]
    sheets: list[str]


def peek(path: Path, reading: Reading) -> Peek:
    lines, sheets = [], list[str]()
    try:
        if "sheet" in FORMATS[path.suffix].options:
            sheets, sheet = open_sheet(path, reading.sheet)
            lines = [" │ ".join(row) for row in first_rows(sheet)[:LINES]]
        elif FORMATS[path.suffix] is TEXT:
            text, _ = decoded(path.read_bytes(), reading.encoding)
            lines = text[: 2**20].split("\n")[:LINES]
    except InputError:
        pass  # reading it says why
    return Peek([line[:WIDTH] for line in lines], sheets)
