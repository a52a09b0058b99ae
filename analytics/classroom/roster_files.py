"""Reads a list of students, as Canvas, Moodle or a teacher's own spreadsheet has it."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from analytics.classroom.classes import MAX_STUDENTS
from analytics.classroom.roster import RosterEntry
from analytics.compose.run import Spec
from analytics.errors import InputError
from analytics.reading.parsing.layout import Rows
from analytics.reading.reader import read_table
from analytics.words import quoted, words_of

ROSTER_SUFFIXES = (".csv", ".tsv", ".txt", ".xlsx", ".xls")
MAX_ROWS, MAX_COLUMNS = 5 * MAX_STUDENTS, 30  # a gradebook's later columns are marks
HEADING_ROWS = 10  # where headings are looked for


class RosterColumn(NamedTuple):
    title: str
    headings: str  # a pattern for its usual headings, in small letters and without spaces


COLUMNS = {
    "name": RosterColumn("Full name", "student|(full|student|display)?names?|nom|nombre|naam"),
    "first": RosterColumn("First name", "(first|given|fore)names?|first|vorname|prénom|voornaam"),
    "last": RosterColumn(
        "Last name", "(last|family|sur)name|last|nachname|nomdefamille|apellidos?|achternaam"
    ),
    "number": RosterColumn(
        "Number",
        "sisuserid|(student|id|matric|matriculation|registration)(number|no|nr|id)|matrikelnummer",
    ),
    "email": RosterColumn("Email", "(student)?e?mail(address|adresse)?"),
    "login": RosterColumn("Login", "sisloginid|login(id)?|username|netid"),
    "section": RosterColumn("Section", "section|groups?"),
    "canvas_id": RosterColumn("Canvas ID", "canvas(user)?id"),
}
NOT_STUDENTS = ("points possible", "student, test", "test student")  # Canvas's own rows
ROUNDED_NUMBER = re.compile(r"\d[.,]\d+e\+\d+|\de\+\d+", re.I)

Columns = Mapping[str, int]  # which column of the file holds each of `COLUMNS`


class RosterFile(Spec):
    """A file's cells as text. Rows are counted from 1, and a `header` of 0 means no headings."""

    name: str
    rows: Rows
    notes: tuple[str, ...] = ()

    def guess_header(self) -> int:
        known = [len(_named_columns(row)) for row in self.rows[:HEADING_ROWS]]
        if any(known):
            return known.index(max(known)) + 1
        # Unknown headings show only by being unlike the numbers or addresses under them.
        columns = zip(*self.rows, strict=True)
        return int(any(top and _kind([top]) == "name" != _kind(below) for top, *below in columns))

    def headings(self, header: int) -> list[str]:
        """What to call each column: its heading, or else its first cell."""
        row = self.rows[max(header, 1) - 1]
        return [
            cell if header and cell else f"Column {at}: {cell}" for at, cell in enumerate(row, 1)
        ]

    def guess_columns(self, header: int) -> dict[str, int]:
        """By their headings or, where no heading is known, by what they hold."""
        if header and (named := _named_columns(self.rows[header - 1])):
            return named
        found: dict[str, int] = {}
        columns = list(zip(*self.rows[header:], strict=True))
        for index, cells in enumerate(columns):
            if any(cells) and not _is_row_count(cells):
                found.setdefault(_kind(cells), index)
        # A column of mostly single words, with more words beside it, is half of a name.
        if (first := found.get("name", len(columns))) + 1 < len(columns):
            is_half = 2 * sum(" " in cell for cell in columns[first]) < len(columns[first])
            if is_half and _kind(columns[first + 1]) == "name":
                found |= {"first": found.pop("name"), "last": first + 1}
        return found

    def entries(self, header: int, columns: Columns) -> tuple[list[RosterEntry], list[str]]:
        """The students, and the rows that are left out as not being students."""
        if not columns.keys() - {"section"}:
            raise InputError("Choose the column that holds the names, or the numbers.")
        entries, left_out = [], []
        for row in self.rows[header:]:
            cells = {field: row[index] for field, index in columns.items()}
            parts = filter(None, (cells.pop("first", ""), cells.pop("last", "")))
            entry = RosterEntry(**cells | {"name": cells.get("name") or " ".join(parts)})
            if ROUNDED_NUMBER.fullmatch(entry.number):
                raise InputError(
                    f"A spreadsheet has rounded a student's number to {entry.number}. "
                    "Export the list again, and import it without saving it from Excel."
                )
            if entry.name.casefold() in NOT_STUDENTS or not (entry.name or entry.identifiers):
                left_out.append(quoted(next(filter(None, row), ""), 30))
            else:
                entries.append(entry)
        if not entries:
            raise InputError("These columns hold no students. Check them, and the row of headings.")
        return entries, left_out


def read_roster(path: Path, name: str) -> RosterFile:
    """The headings are read as a row, since a bare list of names has none to tell them by."""
    data = read_table(path, as_text=True, header=0)
    if len(data) > MAX_ROWS:
        raise InputError(
            f"“{name}” has {len(data):,} rows, and a class holds {MAX_STUDENTS:,} students."
        )
    cells = data.frame.iloc[:, :MAX_COLUMNS].astype("str").fillna("")
    rows = [row for row in cells.to_numpy().tolist() if any(row)]
    notes = tuple(note for note in data.notes if note.startswith("Left out"))
    return RosterFile(name=name, rows=rows, notes=notes)


def _named_columns(row: list[str]) -> dict[str, int]:
    headings = ["".join(words_of(cell, digits=True)) for cell in row]
    found: dict[str, int] = {}
    for index, heading in enumerate(headings):
        for field, column in COLUMNS.items():
            if re.fullmatch(column.headings, heading):
                found.setdefault(field, index)
    # Canvas's ID is its own, and comes before Section. Anyone else's is the student's number.
    if "id" in headings:
        is_canvas = headings[0] in ("student", "lastname") and headings.index("id") < found.get(
            "section", 0
        )
        found.setdefault("canvas_id" if is_canvas else "number", headings.index("id"))
    if "number" in headings:
        found.setdefault("number", headings.index("number"))
    # Beside a first name or a surname alone, "Name" is the other half.
    if "name" in found and ("first" in found) != ("last" in found):
        found["last" if "first" in found else "first"] = found.pop("name")
    return found


def _kind(cells: Sequence[str]) -> str:
    """Which of `COLUMNS` most of these cells look like."""
    filled = list(filter(None, cells))
    for kind, pattern in (("email", "@"), ("number", r"\d")):
        if 2 * sum(bool(re.search(pattern, cell)) for cell in filled) > len(filled):
            return kind
    return "name"


def _is_row_count(cells: Sequence[str]) -> bool:
    return list(cells) == [str(number) for number in range(1, len(cells) + 1)]
