"""Rewrites single-quoted cells and Eurostat's flagged numbers as plain delimited text.

It also knows a file of baskets, whose lines are lists of any length.
"""

import re
from collections import Counter

from analytics.reading.options import quoted_list
from analytics.reading.parsing.layout import Rows

EUROSTAT_CORNER = re.compile(r"[\w,]+\\(time|geo)\w*", re.I)  # as in unit,geo\TIME_PERIOD


def has_single_quotes(start: str, sample: Rows, separator: str) -> bool:
    """Whether apostrophes open some cells of `sample`, and each of them closes its cell."""
    opened = "'" in start and sum(cell.startswith("'") for row in sample for cell in row)
    if not opened:
        return False
    lines = "\n".join(start.split("\n", len(sample))[: len(sample)])
    return sum(found[1] is not None for found in _quoted_cell(separator).finditer(lines)) >= opened


def with_double_quotes(text: str, separator: str) -> str:
    """The text with "a" for each 'a'."""
    return _quoted_cell(separator).sub(_double_quoted, text)


def _quoted_cell(separator: str) -> re.Pattern[str]:
    edge = re.escape(separator) + (r"\t" if separator == " " else "") + r"\n"
    padding = "" if separator == " " else " *+"
    # A cell in double quotes is matched as well, so that nothing inside it is.
    double, single = r'"(?:[^"]|"")*+"', r"'((?:[^'\\\n]|''|\\.)*+)'"
    return re.compile(rf"(?<![^{edge}]){padding}(?:{double}|{single}(?={padding}(?![^{edge}])))")


def _double_quoted(found: re.Match[str]) -> str:
    if found[1] is None:
        return found[0]
    return '"' + re.sub(r"['\\]'", "'", found[1]).replace('"', '""') + '"'


def is_item_lists(sample: Rows) -> bool:
    """Whether each line lists items from one stock, where a table's would have a cell for each field."""
    rows = list(filter(any, sample))
    widths = Counter(map(len, rows))
    if len(widths) < 3 or 2 * max(widths.values()) > len(rows) or len(rows[0]) == max(widths):
        return False
    are_sets = sum(all(row) and len(set(row)) == len(row) for row in rows) >= 0.9 * len(rows)
    places = Counter(cell for _, cell in {pair for row in rows for pair in enumerate(row)})
    moves = [places[cell] > 1 for row in rows for cell in row]  # an item keeps to no one column
    has_names = any(len(row) > 1 and all(places[cell] == 1 for cell in row) for row in rows[:1])
    return are_sets and 2 * sum(moves) > len(moves) and not has_names


def is_eurostat(sample: Rows, separator: str) -> bool:
    """Whether the file is Eurostat's. In any other, a letter after a number may be a unit."""
    if separator != "\t" or not any(sample[:1]):
        return False
    if EUROSTAT_CORNER.fullmatch(sample[0][0]):
        return True
    by_period = all(re.match(r"(19|20)\d\d", name) for name in sample[0][-1:])
    return by_period and any(":" in row[1:] for row in sample)


def without_flags(text: str, notes: list[str]) -> str:
    """Drop Eurostat's flags, such as the p of “2.5 p”, which means provisional."""
    flags: set[str] = set()

    def drop_flag(found: re.Match[str]) -> str:
        flags.add(found[2])
        return found[1]

    text = re.sub(
        r"(\t(?:-?[\d.]+|:)) +([bcdefimnprsuz]{1,4}|@[A-Z]) *(?![^\t\n])", drop_flag, text
    )
    if flags:
        shown = quoted_list(sorted(flags))
        notes.append(f"Eurostat's flags after the numbers were dropped: {shown}.")
    return text
