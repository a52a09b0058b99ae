"""Merged cells: a value that stands for several rows, or a heading over several fields."""

from collections.abc import Sequence
from typing import Any

from analytics.reading.parsing.cells import looks_numeric
from analytics.reading.parsing.layout import Rows

Merge = tuple[tuple[int, int], tuple[int, int]]  # the row and column of its first and last cells


def fill_down(grid: list[list[Any]], merges: Sequence[Merge]) -> int:
    """Repeat each merged value in the rows that it covers. Returns the last row filled, or -1."""
    last = -1
    for (top, column), (bottom, _) in merges:
        for row in range(top + 1, min(bottom + 1, len(grid))):
            if column >= len(grid[row]) or grid[row][column] != "" or grid[top][column] == "":
                break
            grid[row][column], last = grid[top][column], max(last, row)
    return last


def header_rows(rows: Rows, merges: Sequence[Merge], header: int, *, is_last: bool) -> range:
    """The rows, from 0, that name the fields together with the row `header`."""
    top = bottom = header
    while not is_last and _has_headings(rows, merges, bottom):
        bottom += 1
    while top and _has_headings(rows, merges, top - 1):
        top -= 1
    return range(top, bottom + 1)


def joined_names(rows: Rows, merges: Sequence[Merge], header: range) -> list[str]:
    """Sales merged over 2023 and 2024 gives the names Sales 2023 and Sales 2024."""
    levels = []
    for row in header:
        starts = _starts(rows, merges, row)
        levels.append([rows[row][starts.get(column, column)] for column in range(len(rows[row]))])
    return [" ".join(dict.fromkeys(filter(None, words))) for words in zip(*levels, strict=True)]


def _has_headings(rows: Rows, merges: Sequence[Merge], row: int) -> bool:
    """Whether the row's merged cells group the names in the next row."""
    if row + 1 >= len(rows) or not (starts := _starts(rows, merges, row)):
        return False
    upper, lower = rows[row], rows[row + 1]
    if not all(lower[start] for start in starts.values()):
        return False
    used = [column for column, cells in enumerate(zip(upper, lower, strict=True)) if any(cells)]
    if not any(upper[used[0] + 1 :]):  # a title
        return False
    # Beside the headings, a name stands in one of the two rows, or is merged across both.
    if beside := [column for column in used if column not in starts]:
        return all(len({upper[column], lower[column]} - {""}) == 1 for column in beside)
    return not all(looks_numeric(lower[column]) for column in used)


def _starts(rows: Rows, merges: Sequence[Merge], row: int) -> dict[int, int]:
    """For each column under text merged across this row, the column that holds the text."""
    cells = rows[row]
    return {
        column: left
        for (top, left), (bottom, right) in merges
        if top <= row <= bottom and left < min(right, len(cells)) and cells[left]
        for column in range(left, min(right + 1, len(cells)))
    }
