"""Reads Weka's ARFF files, dense or sparse, with the types that they declare."""

import re
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from analytics.dataset.dataset import Dataset
from analytics.dataset.fields import Level
from analytics.errors import InputError
from analytics.reading.formats.delimited import split_lines
from analytics.reading.formats.encodings import decode
from analytics.reading.limits import check_shape
from analytics.reading.options import Reading, Unclear
from analytics.reading.parsing.cells import mask_missing, parse_columns
from analytics.reading.parsing.columns import TextColumn
from analytics.reading.parsing.declared import DeclaredField
from analytics.reading.parsing.layout import unique_names
from analytics.reading.parsing.numbers import plain_numbers
from analytics.reading.parsing.strings import Text, set_null
from analytics.words import count

QUOTED = r"'(?:[^'\\]|\\.)*+'|\"(?:[^\"\\]|\\.)*+\""
VALUE = re.compile(rf"{QUOTED}|%.*|[^\s,%][^,\t%]*")
WORD = re.compile(rf"{QUOTED}|%.*|[^\s,%]+")
ATTRIBUTE = re.compile(rf"@attribute\s+({QUOTED}|[^\s{{]+)\s*(.*)", re.I)
NEEDS_CARE = re.compile(r"['\"%\s]")
ESCAPES = {"n": "\n", "t": "\t", "r": "\r"}
LEVELS: dict[str, Level] = {
    **dict.fromkeys(("numeric", "real", "integer"), "continuous"),
    "string": "text",
    "date": "date",
}
BATCH_CELLS = 500_000


class Attribute(NamedTuple):
    name: str
    level: Level
    zero: str = "0"  # what a sparse row means by leaving it out
    date_format: str = ""


def read_arff(path: Path, reading: Reading) -> Dataset:
    text, _ = decode(path.read_bytes(), reading.encoding)
    lines = _lines(text)
    attributes = _attributes(lines)
    check_shape(text.count("\n") - len(attributes), len(attributes))
    chunks: list[list[pa.Array]] = [[] for _ in attributes]
    rows = (_row(number, line, attributes) for number, line in lines)
    while batch := list(islice(rows, BATCH_CELLS // len(attributes))):
        for index, cells in enumerate(zip(*batch, strict=True)):
            chunks[index].append(pa.array(cells, pa.string()))

    notes: list[str] = []
    names = unique_names([attribute.name for attribute in attributes], notes)
    columns, fields = {}, {}
    for name, attribute, parts in zip(names, attributes, chunks, strict=True):
        cells = set_null(pa.chunked_array(parts, pa.string()), ("?", *reading.missing))
        columns[name] = mask_missing(_parse_column(attribute, cells, notes), reading.missing)
        fields[name] = DeclaredField(name, attribute.level).field(name, columns[name])
    return Dataset(pd.DataFrame(columns, copy=False), fields, tuple(notes))


def _lines(text: str) -> Iterator[tuple[int, str]]:
    for number, line in enumerate(map(str.strip, split_lines(text)), 1):
        if line and not line.startswith("%"):
            yield number, line


def _attributes(lines: Iterator[tuple[int, str]]) -> list[Attribute]:
    """Those declared before @data, after which `lines` go on."""
    declarations: list[str] = []
    for _, line in lines:
        if line.lower().startswith("@data") and declarations:
            return list(map(_attribute, declarations))
        if line.lower().startswith("@attribute"):
            declarations.append(line)
            check_shape(0, len(declarations))
    raise InputError("The file is not ARFF: it needs @attribute lines, and then @data.")


def _attribute(line: str) -> Attribute:
    found = ATTRIBUTE.match(line)
    name, kind = (_unquote(found[1]), found[2]) if found else (line, "")
    if kind.startswith("{"):
        categories = _values(kind[1:].partition("}")[0], VALUE)
        return Attribute(name, "nominal", next(iter(categories), "?"))
    keyword, *rest = _values(kind, WORD) or [""]
    if (level := LEVELS.get(keyword.lower())) is None:
        raise InputError(
            f"“{name[:60]}” is declared as “{kind[:40]}”. Chalkfit reads numeric, nominal, string "
            "and date attributes. Remove it, or save the file as CSV."
        )
    return Attribute(name, level, "0" if level == "continuous" else "?", " ".join(rest))


def _row(number: int, line: str, attributes: list[Attribute]) -> list[str]:
    if line.startswith("{"):
        return _sparse_row(number, line, attributes)
    cells = _values(line, VALUE) if NEEDS_CARE.search(line) else line.rstrip(",").split(",")
    if len(cells) != len(attributes):
        cells = _values(line, WORD)  # Weka also takes spaces between values
    if len(cells) != len(attributes):
        raise InputError(
            f"Line {number:,} has {count(len(cells), 'value')}, but the file declares "
            f"{count(len(attributes), 'attribute')}: “{line[:80]}”. Correct it."
        )
    return cells


def _sparse_row(number: int, line: str, attributes: list[Attribute]) -> list[str]:
    cells, words = [attribute.zero for attribute in attributes], _values(line.strip("{}"), WORD)
    try:
        for index, value in zip(words[::2], words[1::2], strict=True):
            cells[int(index)] = value
    except (ValueError, IndexError):
        raise InputError(
            f"Line {number:,} is not pairs of an attribute's number and a value: “{line[:80]}”. "
            "Correct it."
        ) from None
    return cells


def _values(text: str, pattern: re.Pattern[str]) -> list[str]:
    return [_unquote(value.strip()) for value in pattern.findall(text) if value[0] != "%"]


def _unquote(value: str) -> str:
    if len(value) < 2 or value[0] not in "'\"" or value[-1] != value[0]:
        return value
    return re.sub(r"\\(.)", lambda found: ESCAPES.get(found[1], found[1]), value[1:-1])


def _parse_column(attribute: Attribute, cells: Text, notes: list[str]) -> pd.Series:
    """Parse a column as declared. Categories that are numbers, such as {0,1}, become codes."""
    if attribute.level == "date":
        order = {"d": "dmy", "M": "mdy"}.get(attribute.date_format[:1], "ymd")
        reading = Reading.parse({"date_order": order})
        return parse_columns({attribute.name: TextColumn(cells)}, reading, notes)[attribute.name]
    if attribute.level == "continuous":
        try:
            return pd.Series(set_null(cells, ("",)).cast(pa.float64()).to_numpy())
        except pa.ArrowInvalid as error:
            raise Unclear(
                f"{attribute.name} is declared numeric, but holds something else ({error}). "
                "If that means missing, add it to “Also missing”; otherwise correct it."
            ) from None
    if attribute.level == "nominal" and (numbers := plain_numbers(cells)):
        codes = numbers.read(".")
        if codes.nunique() == pc.count_distinct(cells).as_py():
            return codes
    return pd.Series(pd.array(cells, dtype="str"))
