"""Shows the start of a file as it is written, to help in choosing how to read it."""

from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from analytics.errors import InputError
from analytics.reading.formats.compressed import ending, members, unpacked
from analytics.reading.formats.encodings import decode
from analytics.reading.formats.sheets import first_rows, open_sheet
from analytics.reading.options import Reading
from analytics.reading.reader import FORMATS, TEXT

LINES, WIDTH = 15, 300


class Peek(NamedTuple):
    options: set[str]  # those of `Reading` that apply
    lines: list[str]
    sheets: list[str]
    members: list[str]


def peek(path: Path, reading: Reading) -> Peek:
    seen = Peek(set(), [], [], [])
    with suppress(InputError):  # reading it says why
        seen.members.extend(members(path, FORMATS) if path.suffix == ".zip" else ())
        for name in seen.members or [path.name]:
            seen.options.update(FORMATS[ending(name).removesuffix(".gz")].options)
        with unpacked(path, reading.member, FORMATS) as file:
            lines = []
            if "sheet" in FORMATS[file.suffix].options:
                sheets, sheet = open_sheet(file, reading.sheet)
                seen.sheets.extend(sheets)
                lines = [" │ ".join(row) for row in first_rows(sheet)]
            elif FORMATS[file.suffix] is TEXT or file.suffix == ".arff":
                text, _ = decode(file.read_bytes(), reading.encoding)
                lines = text[: 2**20].split("\n")
            seen.lines.extend(line[:WIDTH] for line in lines[:LINES])
    return seen
