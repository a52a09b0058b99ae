"""What a workbook says besides its cells' values: its size, merges, percentages and formulas."""

import io
import re
import zipfile
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple
from xml.etree.ElementTree import XML

from analytics.errors import InputError
from analytics.reading.formats.merged_cells import Merge
from analytics.reading.limits import check_shape, check_unpacked

CHUNK_BYTES = 2**22
CELL = rb'<(?:\w+:)?c %b[^>]*?r="([A-Z]+)(\d+)"[^>]*(?<!/)>'  # %b: a condition on its attributes
FILLED_CELL = re.compile(CELL % b"")
FORMULA = re.compile(rb"f(?<=[<:]f)[ />]")  # starting from the rare letter is far quicker
FORMULA_CELL = re.compile(
    CELL % rb'(?![^>]*t="str")'  # a formula may well give empty text
    + rb"\s*<(?:\w+:)?f\b[^>]*?(?:/>|>[^<]*<[^>]*>)\s*(?:<(?:\w+:)?v>([^<]*))?"
)
MERGE = re.compile(rb'mergeCell ref="([A-Z]+)(\d{1,9}):([A-Z]+)(\d{1,9})"')
BUILT_IN_PERCENTAGES = ("9", "10")  # the ids of the formats 0% and 0.00%
LITERAL = re.compile(r'"[^"]*"|[\\_*].')  # parts of a number format that are only shown


class Markup(NamedTuple):
    """A sheet's formatting. Rows and columns count from 0, and the mappings are by column."""

    percentages: Counter[int]  # how many numbers are shown as percentages
    uncalculated: dict[int, list[int]]  # the rows of formulas that have no stored value
    merges: list[Merge]  # calamine would parse the whole sheet a second time for these


def check_size(path: Path) -> None:
    """Refuse too large a grid before it is read: one far-off cell could take all the memory."""
    if not zipfile.is_zipfile(path):  # an XLS sheet cannot reach the limits
        return
    with zipfile.ZipFile(path) as archive:
        check_unpacked(sum(member.file_size for member in archive.infolist()))
        for member in archive.namelist():
            rows = columns = 0
            for chunk in _chunks(archive, member):
                if cells := FILLED_CELL.findall(chunk):
                    rows = max(rows, max(int(row[:9]) for _, row in cells))
                    columns = max(columns, *map(_column_index, {letters for letters, _ in cells}))
                    check_shape(rows, columns + 1)


def markup_of(path: Path, sheet: str) -> Markup:
    if not zipfile.is_zipfile(path):
        return _xls_markup(path, sheet)
    with zipfile.ZipFile(path) as archive:
        return _xlsx_markup(archive, sheet)


def _xls_markup(path: Path, name: str) -> Markup:
    import xlrd

    try:
        book = xlrd.open_workbook(path, io.StringIO(), formatting_info=True, on_demand=True)
    except (xlrd.XLRDError, xlrd.compdoc.CompDocError) as error:
        message = f"The file could not be read as XLS ({error}). Save it as XLSX."
        raise InputError(message) from error
    with book:
        sheet = book.sheet_by_name(name)
        ranges = sheet.merged_cells
        merges = [((top, left), (end - 1, right - 1)) for top, end, left, right in ranges]
        markup = Markup(Counter(), {}, merges)
        formats = [book.format_map[style.format_key].format_str or "" for style in book.xf_list]
        styles = {index for index, code in enumerate(formats) if _is_percentage(code)}
        for column in range(sheet.ncols):
            cells = sheet.col(column)
            numbers = [cell for cell in cells if cell.ctype == xlrd.XL_CELL_NUMBER]
            markup.percentages[column] = sum(cell.xf_index in styles for cell in numbers)
            # An uncalculated formula is stored as empty text, which a real result may be too.
            texts = (row for row, cell in enumerate(cells) if cell.ctype == xlrd.XL_CELL_TEXT)
            empty = [row for row in texts if cells[row].value == ""]
            if empty and not any(cell.value != "" for cell in cells[empty[0] :]):
                markup.uncalculated[column] = empty
    return markup


def _xlsx_markup(archive: zipfile.ZipFile, name: str) -> Markup:
    book = XML(archive.read("xl/workbook.xml"))
    links = XML(archive.read("xl/_rels/workbook.xml.rels"))
    sheet = next(sheet for sheet in book.iterfind(".//{*}sheet") if sheet.get("name") == name)
    link = next(value for key, value in sheet.items() if key.endswith("}id"))
    target = next(entry.attrib["Target"] for entry in links if entry.get("Id") == link)
    styles = "|".join(_percentage_styles(archive)).encode()
    percentage = re.compile(CELL % (rb'(?![^>]*t="[^n])(?=[^>]*\bs="(?:%b)")' % styles))

    percentages, formulas = Counter[bytes](), defaultdict(list)
    calculated, merges = set(), []
    # A program that stores 0 for every result asks Excel to calculate them on opening the file.
    stale = any(tag.get("fullCalcOnLoad") in ("1", "true") for tag in book.iterfind("{*}calcPr"))
    for chunk in _chunks(archive, "xl/" + target.removeprefix("/").removeprefix("xl/")):
        merges += [
            ((int(top) - 1, _column_index(left)), (int(bottom) - 1, _column_index(right)))
            for left, top, right, bottom in MERGE.findall(chunk)
        ]
        if styles:
            percentages.update(letters for letters, _ in percentage.findall(chunk))
        for letters, row, value in FORMULA_CELL.findall(chunk) if FORMULA.search(chunk) else ():
            if value and not (stale and value == b"0"):
                calculated.add(letters)
            else:
                formulas[letters].append((int(row[:9]) - 1, bool(value)))
    uncalculated = {
        _column_index(letters): [row for row, zero in cells if not (zero and letters in calculated)]
        for letters, cells in formulas.items()
    }
    return Markup(
        Counter({_column_index(letters): cells for letters, cells in percentages.items()}),
        {column: rows for column, rows in uncalculated.items() if rows},
        merges,
    )


def _percentage_styles(archive: zipfile.ZipFile) -> list[str]:
    if "xl/styles.xml" not in archive.namelist():
        return []
    styles = XML(archive.read("xl/styles.xml"))
    formats = dict.fromkeys(BUILT_IN_PERCENTAGES, "0%") | {
        tag.get("numFmtId", ""): tag.get("formatCode", "")
        for tag in styles.iterfind("{*}numFmts/{*}numFmt")
    }
    return [
        str(index)
        for index, style in enumerate(styles.iterfind("{*}cellXfs/{*}xf"))
        if _is_percentage(formats.get(style.get("numFmtId", ""), ""))
    ]


def _is_percentage(number_format: str) -> bool:
    return "%" in LITERAL.sub("", number_format)


def _chunks(archive: zipfile.ZipFile, member: str) -> Iterator[bytes]:
    """A sheet's XML in pieces that end between rows. Parsing it would take several times longer."""
    with archive.open(member) as content:
        rest = b""
        while chunk := content.read(CHUNK_BYTES):
            whole, _, after = chunk.rpartition(b"row>")
            yield rest + (whole or chunk)
            rest = after if whole else chunk[-200:]
        yield rest


def _column_index(letters: bytes) -> int:
    return sum((letter - 64) * 26**power for power, letter in enumerate(letters[:-5:-1])) - 1
