"""Reads a text file: finds its separator, and splits it into cells."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from itertools import chain, islice
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.csv

from analytics.dataset.dataset import Dataset
from analytics.reading.formats.dialects import (
    has_single_quotes,
    is_eurostat,
    is_item_lists,
    with_double_quotes,
    without_flags,
)
from analytics.reading.formats.encodings import decode
from analytics.reading.limits import check_shape
from analytics.reading.options import SEPARATORS, Reading, Unclear
from analytics.reading.parsing import layout
from analytics.reading.parsing.cells import looks_numeric
from analytics.reading.parsing.layout import SAMPLE_ROWS, Rows
from analytics.words import count

LONGEST_LINE = 2**24
BLOCK_BYTES = 2**20  # fits the processor's cache, which halves the time
SAMPLE_CHARACTERS = 2**22
END = "\0end"  # a last line of our own, which only an unclosed quotation mark can swallow
csv.field_size_limit(LONGEST_LINE)


def read_delimited(path: Path, reading: Reading) -> Dataset:
    text, encoding = decode(path.read_bytes(), reading.encoding)
    notes = []
    if not (reading.encoding or text.isascii() or encoding.lower().startswith("utf")):
        notes.append(f"Read as {encoding}. If letters look wrong, choose another encoding.")
    start = text[:SAMPLE_CHARACTERS]
    separator = reading.separator or _find_separator(start)
    sample = _sample(start, separator)
    # Those who write decimal commas do not separate with commas, so 1.234 is then in no doubt.
    point_is_usual = separator == ","
    is_single_quoted = has_single_quotes(start, sample, separator)
    has_flags = is_eurostat(sample, separator)
    if is_single_quoted:
        text = with_double_quotes(text, separator)
    if has_flags:
        text, point_is_usual = without_flags(text, notes), True
    if is_single_quoted or has_flags:
        start = text[:SAMPLE_CHARACTERS]
        sample = _sample(start, separator)
    if reading.header is None and is_item_lists(sample):
        return _read_lists(text, separator, reading, notes)

    header = layout.find_header(sample, reading.header, notes)
    top = header or layout.title_rows(sample)
    names, titles = (sample[top - 1], sample[: top - 1]) if header else ([], sample[:top])
    if names and layout.has_row_names(names, sample[top:]):
        names = ["", *names]
        notes.append("The header is one name short, so the first column is taken for row names.")
    width = len(names) or max(map(len, sample[top:]))
    content = text.encode()
    del text
    check_shape(_occurrences(content, "\n") - top, width)

    # Words are given the type in which pandas holds text, which saves a copy.
    last = (sample[-1] + [""] * width)[:width]
    kinds = [pa.string() if looks_numeric(cell) else pa.large_string() for cell in last]
    # Arrow is many times quicker than the csv module, but it needs every line to be regular.
    columns = None
    if _suits_arrow(content, separator):
        skipped = _header_bytes(start, separator, top)
        columns = _split_with_arrow(memoryview(content)[skipped:], separator, kinds, BLOCK_BYTES)
    if columns is None:
        content = _as_plain_csv(content.decode(), separator, top, width, notes).encode()
        columns = _split_with_arrow(content, ",", kinds, LONGEST_LINE)
    if columns is None:
        raise Unclear("The file has a line of over 16 MB. Check that it is a table.")
    del content
    return layout.build_dataset(names, columns, reading, notes, titles, point_is_usual)


def _read_lists(text: str, separator: str, reading: Reading, notes: list[str]) -> Dataset:
    """A file with a basket on each line, as one field of lists."""
    check_shape(text.count("\n"), 1)
    mark = next((mark for mark in ";|" if mark not in text), separator)
    lists = [mark.join(map(str.strip, row)) for row in _rows(text, separator) if any(row)]
    is_named = lists[0].lower().removesuffix("s") in ("basket", "item", "product", "transaction")
    name = lists.pop(0) if is_named else "items"
    notes.append(f"The lines are lists of different lengths, so each is one cell of {name}.")
    return layout.build_dataset([name], [pa.chunked_array([lists])], reading, notes, [], True)


def split_lines(text: str) -> Iterator[str]:
    """The lines one at a time, without a copy of the whole text."""
    return (found[0] for found in re.finditer(r".*\n|.+", text))


def _rows(text: str, separator: str, *last_lines: str) -> Iterator[list[str]]:
    lines = split_lines(text)
    if separator == " ":
        lines = (line.replace("\t", " ").strip() + "\n" for line in lines)
    try:
        yield from csv.reader(chain(lines, last_lines), delimiter=separator, skipinitialspace=True)
    except csv.Error:
        raise Unclear("A cell is over 16 MB long. Look for an unclosed quotation mark.") from None


def _sample(text: str, separator: str) -> Rows:
    rows = list(islice(_rows(text, separator), SAMPLE_ROWS))
    check_shape(0, max(map(len, rows), default=0))
    return [list(map(str.strip, row)) for row in rows]


def _find_separator(text: str) -> str:
    """The separator that splits the most lines, most evenly. A tie goes to the rarer character."""
    scores: dict[str, float] = {}
    for separator in SEPARATORS:
        if separator not in text and separator != " ":
            continue
        if separator == " " and scores:  # spaces are the last resort
            continue
        rows = list(filter(any, islice(_rows(text, separator), SAMPLE_ROWS)))
        widths = Counter(len(row) for row in rows if len(row) > 1)
        if 2 * widths.total() < len(rows) or not widths:
            continue
        even = max(widths.values()) / len(rows)
        if separator == "," and len(rows[0]) == 1 and not re.search(r"[^\d\s-],|,\D", text):
            continue  # every comma is within a number
        if separator == " " and (even < 0.5 or not _has_numeric_column(rows)):
            continue
        scores[separator] = widths.total() / len(rows) + even
    if scores:
        return max(scores, key=scores.__getitem__)
    return next((mark for mark in "\t;|" if mark not in text), "\t")  # a single column


def _has_numeric_column(rows: Rows) -> bool:
    """Whether a column is all numbers. Otherwise spaces more likely part words than fields."""
    lower = rows[len(rows) // 2 :]
    return any(all(map(looks_numeric, column)) for column in zip(*lower, strict=False))


def _header_bytes(start: str, separator: str, header: int) -> int:
    reader = csv.reader(split_lines(start), delimiter=separator, skipinitialspace=True)
    list(islice(reader, header))
    return len("".join(islice(split_lines(start), reader.line_num)).encode())


def _occurrences(content: bytes, text: str) -> int:
    """How often a few characters occur. This is up to ten times as fast as `bytes.count`."""
    codes, wanted, total = np.frombuffer(content, np.uint8), text.encode(), 0
    for start in range(0, len(codes), BLOCK_BYTES):
        block = codes[start : start + BLOCK_BYTES + len(wanted) - 1]
        found = block == wanted[0]
        for shift, byte in enumerate(wanted[1:], 1):
            found = found[:-1] & (block[shift:] == byte)
        total += int(np.count_nonzero(found))
    return total


def _suits_arrow(content: bytes, separator: str) -> bool:
    quotes = _occurrences(content, '"')
    is_padded = quotes and _occurrences(content, f'{separator} "')
    return separator != " " and quotes % 2 == 0 and not is_padded


def _split_with_arrow(
    body: bytes | memoryview, separator: str, kinds: list[pa.DataType], block: int
) -> list[pa.ChunkedArray] | None:
    names = [str(index) for index in range(len(kinds))]
    try:
        table = pyarrow.csv.read_csv(
            pa.BufferReader(body or b"\n"),
            pyarrow.csv.ReadOptions(column_names=names, block_size=block, use_threads=False),
            pyarrow.csv.ParseOptions(
                delimiter=separator, newlines_in_values=True, ignore_empty_lines=False
            ),
            pyarrow.csv.ConvertOptions(
                column_types=dict(zip(names, kinds, strict=True)),
                null_values=[""],
                strings_can_be_null=True,
                check_utf8=False,
            ),
        )
    except pa.ArrowInvalid:
        return None
    return list(table.columns)


def _as_plain_csv(text: str, separator: str, header: int, width: int, notes: list[str]) -> str:
    """The rows under the header as plain CSV, each of `width` cells."""
    tidy = io.StringIO()
    writer, short = csv.writer(tidy, lineterminator="\n"), []
    rows = _rows(text, separator, END)
    for number, row in islice(enumerate(rows, 1), header, None):
        if row and row[-1].endswith(END):
            if row == [END]:
                break
            raise Unclear(f"Row {number:,} opens a quotation mark that never closes. Close it.")
        too_few = 0 < len(row) < width
        # Between runs of spaces an empty cell leaves no trace, so its field is unknown.
        if any(map(str.strip, row[width:])) or (too_few and separator == " "):
            raise Unclear(
                f"Row {number:,} has {count(len(row), 'cell')}, but the table has "
                f"{count(width, 'field')}: “{separator.join(row)[:80]}”. Check the separator and "
                "the header row, or put quotation marks round a value that holds the separator."
            )
        if too_few and any(row[1:]):
            short.append(number)
        writer.writerow(row[:width] + [""] * (width - len(row)))
    if short:
        notes.append(
            f"{count(len(short), 'row')} ended early, first row {short[0]:,}. "
            "The cells left over are missing."
        )
    return tidy.getvalue()
