"""The options of `read_table`, which settle whatever a file leaves open."""

from collections.abc import Iterable
from typing import Literal

from analytics.base.options import BETWEEN_ITEMS, Options, option
from analytics.dataset.fields import DateOrder
from analytics.errors import Ambiguous
from analytics.words import listed

SEPARATORS = {"\t": "Tab", ";": "Semicolon", "|": "Bar", ",": "Comma", " ": "Spaces"}
ENCODINGS = {
    "utf-8": "UTF-8",
    "utf-16": "UTF-16",
    "utf-16-le": "UTF-16, unmarked",
    "cp1252": "Western (1252)",
    "cp1250": "Central European (1250)",
    "cp1251": "Cyrillic (1251)",
    "cp1253": "Greek (1253)",
    "cp1254": "Turkish (1254)",
    "cp1255": "Hebrew (1255)",
    "cp1256": "Arabic (1256)",
    "cp1257": "Baltic (1257)",
    "cp1258": "Vietnamese (1258)",
    "cp874": "Thai (874)",
    "cp850": "DOS Western (850)",
    "latin-1": "ISO Latin-1",
    "iso-8859-2": "ISO Latin-2",
    "mac-roman": "Mac Roman",
    "cp932": "Japanese (Shift JIS)",
    "gb18030": "Chinese (GB 18030)",
    "big5": "Chinese (Big5)",
    "cp949": "Korean (949)",
}
ExtraRows = Literal["titles", "subheadings", "repeats", "totals", "footnotes"]
LEFT_OUT = {  # how the note about each kind begins
    "titles": "Left out above the table",
    "subheadings": "Left out under the header, as units or a second heading",
    "repeats": "Left out as repeats of the header",
    "totals": "Left out as a total",
    "footnotes": "Left out under the table",
}


def quoted_list(texts: Iterable[str], limit: int = 6) -> str:
    return listed((f"“{text}”" for text in texts), limit)


class Unclear(Ambiguous):
    """The file cannot be read as it stands, but other reading options may settle it."""


class Reading(Options):
    member: str | None = option(
        None, "File in the ZIP", "Needed only if it holds several tables.", widget="hidden"
    )
    sheet: str | None = option(
        None, "Sheet", "Automatic takes the first sheet that holds a table.", widget="hidden"
    )
    separator: Literal[",", ";", "\t", "|", " "] | None = option(
        None, "Separator", "What stands between the cells of a line.", labels=SEPARATORS
    )
    decimal: Literal[".", ","] | None = option(
        None,
        "Decimal mark",
        "The other mark is taken to group thousands.",
        labels={".": "Point: 1,234.5", ",": "Comma: 1.234,5"},
    )
    date_order: DateOrder | None = option(
        None,
        "Date order",
        "How to read a date such as 01/02/03.",
        labels={"dmy": "Day, month, year", "mdy": "Month, day, year", "ymd": "Year, month, day"},
    )
    last_year: int | None = option(
        None,
        "Two-digit years end in",
        "The last year that two digits can mean. With 2029, 30 is 1930.",
        ge=1800,
        le=2200,
    )
    header: int | None = option(
        None,
        "Header row",
        "The row that names the fields, counting from 1. Give 0 if there is none.",
        ge=0,
        le=200,
    )
    keep: tuple[ExtraRows, ...] = option(
        (),
        "Keep as data",
        "Rows that would otherwise be left out.",
        labels={
            "titles": "Rows above the header",
            "subheadings": "Units and second headings",
            "repeats": "Repeats of the header",
            "totals": "Totals",
            "footnotes": "Footnotes",
        },
        blank="no extra rows",
    )
    missing: tuple[str, ...] = option(
        (),
        "Also missing",
        "Values that mean missing in every field, such as -99 or unknown. "
        "Put a comma and a space between them.",
        separator=BETWEEN_ITEMS,
    )
    encoding: Literal[tuple(ENCODINGS)] | None = option(  # type: ignore[valid-type]
        None, "Encoding", "Change this if accented letters look wrong.", labels=ENCODINGS
    )
    merge: tuple[str, ...] = option(
        (),
        "Merge spellings in",
        "In these fields, values that differ only in capitals or spaces become the commonest one.",
        widget="hidden",
    )
    as_text: bool = option(
        False, "Keep as text", "No cell becomes a number or a date: 007 stays 007.", widget="hidden"
    )
    na_missing: tuple[str, ...] = option(
        (),
        "NA is missing in",
        "In these text fields, NA, N/A, NULL, ? and the like are missing values, not categories.",
        widget="hidden",
    )
