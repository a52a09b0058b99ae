"""Fits tables and pictures to a page. Lengths are in points."""

import io
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from analytics.workspace.my_report.items import PictureSnapshot, SnapshotCell, TableSnapshot

WIDTH, HEIGHT = 480, 620  # within the margins of A4 and of US Letter, with room for a caption
TYPE_SIZES = (9, 8)
PADDING = 8  # round a cell
LONGEST_WORD, SHORT_PHRASE, SPACE = 14, 11, 0.3  # in ems; a longer word or phrase may wrap
NARROW, WIDE = "fijlrtI.,:;()-'", "mwMW%@"
BOLD = 1.08  # how much wider the head's letters are
LEAST_SCALE = 0.75  # a picture that would have to shrink further runs over several pages
SHADE = (0x2B, 0x7F, 0xD0)  # as in `report.css`
Row = Sequence[SnapshotCell]


class TablePart(NamedTuple):
    rows: list[list[tuple[SnapshotCell, int]]]  # each cell, with the columns that it spans
    widths: list[float]
    type_size: int


def table_parts(table: TableSnapshot) -> list[TablePart]:
    """A table that is too wide even in small type is cut, and each part repeats the rows' names."""
    columns = range(len(table.rows[0]))
    words, phrases, wholes = zip(*(_needs(table, column) for column in columns), strict=True)
    usual, small = TYPE_SIZES
    # Small type comes before short phrases that wrap, and those come before a cut.
    for size, ems in ((usual, phrases), (small, phrases), (small, words), (small, phrases)):
        least, most = ([PADDING + size * own for own in end] for end in (ems, wholes))
        if sum(least) <= WIDTH:
            break
    names = [own for own in columns[: table.head_columns] if sum(least[: own + 1]) < WIDTH / 2]
    groups = [[*names]]
    for column in columns[len(names) :]:
        if groups[-1] != names and sum(least[own] for own in (*groups[-1], column)) > WIDTH:
            groups.append([*names])
        groups[-1].append(column)
    return [
        TablePart([_spans(row, group) for row in table.rows], _widths(least, most, group), size)
        for group in groups
    ]


def shade_of(cell: SnapshotCell) -> str:
    """As a hex code."""
    return "".join(f"{round(255 - 0.45 * cell.shade * (255 - full)):02X}" for full in SHADE)


def picture_parts(picture: PictureSnapshot) -> Iterator[tuple[bytes, float]]:
    """Each part as a PNG, with its width. Only a very tall picture, such as a tree, has several."""
    across, down = picture.pixels
    width = min(picture.width, WIDTH)
    page = max(int(HEIGHT * across / width), 1)  # in pixels
    if page >= LEAST_SCALE * down or down > 50 * page:
        yield picture.png, width * min(page / down, 1)
        return

    from PIL import Image

    image, top = Image.open(io.BytesIO(picture.png)), 0
    lightness = image.convert("L").resize((1, down), Image.Resampling.BOX).tobytes()
    while top < down:
        # The cut is at the palest row near the foot of the page, which lies between two lines.
        near_foot = range(top + page, top + page * 9 // 10, -1)
        bottom = down if top + page >= down else max(near_foot, key=lightness.__getitem__)
        image.crop((0, top, across, bottom)).save(file := io.BytesIO(), "PNG")
        yield file.getvalue(), width
        top = bottom


def _needs(table: TableSnapshot, column: int) -> tuple[float, float, float]:
    """The ems that a column needs for its longest word, its short phrases, and its longest text."""
    word = phrase = whole = 1.0
    for place, row in enumerate(table.rows):
        if row[column].joined or any(cell.joined for cell in row[column + 1 : column + 2]):
            continue
        is_head, words = place < table.head_rows, row[column].text.split()
        ems = [_ems(own) * (BOLD if is_head else 1) for own in words]
        word = max(word, min(max(ems, default=0), LONGEST_WORD))
        whole = max(whole, text := sum(ems) + SPACE * (len(words) - 1))
        phrase = max(phrase, word, 0 if is_head else min(text, SHORT_PHRASE))
    return word, phrase, whole


@lru_cache(maxsize=4096)
def _ems(word: str) -> float:
    """About its width in Arial, and a little over, as a multiple of the size of the type."""
    return sum(map(_letter_ems, word))


def _letter_ems(letter: str) -> float:
    if letter in NARROW:
        return 0.34
    if letter in WIDE or letter > "\u2000":
        return 0.95
    return 0.75 if letter.isupper() else 0.59


def _widths(least: list[float], most: list[float], columns: list[int]) -> list[float]:
    """The spare width goes to the columns that would otherwise wrap, and then to all alike."""
    spare = max(WIDTH - sum(least[own] for own in columns), 0)
    wanted = sum(most[own] - least[own] for own in columns)
    share = min(spare / wanted, 1) if wanted else 0
    widths = [least[own] + share * (most[own] - least[own]) for own in columns]
    rest = min((WIDTH - sum(widths)) / len(widths), 40)
    return [width + rest for width in widths]


def _spans(row: Row, columns: list[int]) -> list[tuple[SnapshotCell, int]]:
    """A cell that spans a cut appears on both sides of it."""
    spans: dict[int, int] = {}
    for column in columns:
        while column and row[column].joined:
            column -= 1
        spans[column] = spans.get(column, 0) + 1
    return [(row[column], span) for column, span in spans.items()]
