"""A class's marks as a file: for Canvas, for Moodle, or as a workbook to read."""

import io
import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from analytics.classroom.classes import Classroom
from analytics.classroom.roster import Roster, RosterEntry
from analytics.errors import InputError
from analytics.export.tables import SHEET_CHARACTERS, Cell, write_rows

GRADEBOOK_FORMATS = {"canvas": "Canvas (CSV)", "moodle": "Moodle (CSV)", "xlsx": "Excel (XLSX)"}
CANVAS_COLUMNS = ("Student", "ID", "SIS User ID", "SIS Login ID", "Section")
CANVAS_RESERVED = (*CANVAS_COLUMNS, "LastName", "FirstName", "Integration ID", "Root Account")
# Canvas takes a cell that contains one of these, with these capitals, for something of its own.
CANVAS_PHRASES = re.compile(
    r"(Current|Final) (Score|Points|Grade)|Override (Score|Grade|Status)|Points Possible"
)
MOODLE_COLUMNS = ("Full name", "ID number", "Email address", "Username")
SHEET_NAME_LENGTH = 31

Students = Mapping[str, RosterEntry]
Rows = list[list[Cell]]


class GradeColumn(NamedTuple):
    """An assignment or a question. Marks and feedback are by student id; None is not marked yet."""

    title: str
    points: float
    marks: Mapping[str, float | None]
    feedback: Mapping[str, str] = {}

    def mark(self, student_id: str) -> float | None:
        """To the two places that gradebooks show."""
        mark = self.marks.get(student_id)
        return None if mark is None else round(mark, 2)


def gradebook_file(
    room: Classroom,
    columns: Sequence[GradeColumn],
    format: str,
    details: Mapping[str, Sequence[GradeColumn]] = {},
) -> tuple[str, bytes]:
    """A file's name and bytes. In a workbook, each of `details` is a sheet after the totals."""
    if format not in GRADEBOOK_FORMATS:
        raise InputError(f"Choose a gradebook format: {', '.join(GRADEBOOK_FORMATS.values())}.")
    roster, name = Roster(room), f"{room.record.name} gradebook"
    if format == "xlsx":
        return f"{name}.xlsx", _workbook(roster.everyone(), columns, details)
    # Nicknames that are not on a roster stay out. Moodle refuses a whole file for one stranger,
    # and Canvas would give a nickname's marks to the student of that name.
    students = roster.entries() or roster.everyone()
    rows = (_canvas if format == "canvas" else _moodle)(students, columns)
    return f"{name} for {format.title()}.csv", write_rows(rows)


def _canvas(students: Students, columns: Sequence[GradeColumn]) -> Rows:
    def plain(text: str) -> str:
        return CANVAS_PHRASES.sub(lambda found: found[0].capitalize(), text)

    # Canvas would read the 2 of "Trees (2)" as the id of one of its assignments.
    titles = (re.sub(r"\((\d+)\)$", r"[\1]", plain(_title(column))) for column in columns)
    rows: Rows = [
        [*CANVAS_COLUMNS, *_distinct(titles, CANVAS_RESERVED)],
        ["Points Possible", "", "", "", "", *(column.points for column in columns)],
    ]
    for id, entry in students.items():
        who = (plain(entry.name), entry.canvas_id, entry.number, entry.login, entry.section)
        rows.append([*who, *(column.mark(id) for column in columns)])
    return rows


def _moodle(students: Students, columns: Sequence[GradeColumn]) -> Rows:
    titles, cells = _with_feedback(students, columns)
    return [
        [*MOODLE_COLUMNS, *_distinct(titles, MOODLE_COLUMNS)],
        *([one.name, one.number, one.email, one.login, *cells[id]] for id, one in students.items()),
    ]


def _with_feedback(
    students: Students, columns: Sequence[GradeColumn]
) -> tuple[list[str], dict[str, list[Cell]]]:
    """Titles, and each student's cells. A column that has any feedback is followed by it."""
    titles: list[str] = []
    cells: dict[str, list[Cell]] = {id: [] for id in students}
    for title, column in zip(_distinct(map(_title, columns)), columns, strict=True):
        has_feedback = any(column.feedback.values())
        titles += [title, f"{title} (Feedback)"] if has_feedback else [title]
        for id, own in cells.items():
            own += [column.mark(id), column.feedback.get(id)] if has_feedback else [column.mark(id)]
    return titles, cells


def _workbook(
    students: Students, columns: Sequence[GradeColumn], details: Mapping[str, Sequence[GradeColumn]]
) -> bytes:
    import xlsxwriter

    wanted = (re.sub(r"[\[\]:*?/\\'\s\x00-\x1f]+", " ", title).strip() for title in details)
    # Excel keeps the name History for itself.
    names = _distinct(
        (name or "Sheet" for name in wanted), ("Totals", "History"), SHEET_NAME_LENGTH
    )
    file = io.BytesIO()
    with xlsxwriter.Workbook(file, {"in_memory": True}) as book:
        heading = book.add_format({"bold": True, "text_wrap": True, "valign": "top"})
        for name, own in [("Totals", columns), *zip(names, details.values(), strict=True)]:
            _write_sheet(book.add_worksheet(name), _sheet_rows(students, own), heading)
    return file.getvalue()


def _sheet_rows(students: Students, columns: Sequence[GradeColumn]) -> Rows:
    titles, cells = _with_feedback(students, columns)
    points: list[Cell] = []
    for column in columns:
        points += [column.points, None] if any(column.feedback.values()) else [column.points]
    titles = _distinct(titles, ("Student", "Student number", "Total"))
    rows: Rows = [
        ["Student", "Student number", "Total", *titles],
        ["Points possible", None, sum(column.points for column in columns), *points],
    ]
    for id, entry in students.items():
        marks = [mark for column in columns if (mark := column.marks.get(id)) is not None]
        rows.append([entry.name, entry.number, round(sum(marks), 2) if marks else None, *cells[id]])
    return rows


def _write_sheet(sheet: Any, rows: Rows, heading: Any) -> None:
    sheet.freeze_panes(2, 1)
    sheet.ignore_errors({"number_stored_as_text": f"B1:B{len(rows)}"})
    for index, points in enumerate(rows[1]):
        sheet.set_column(index, index, 30 if (points is None and index > 1) or not index else 16)
    for row, cells in enumerate(rows):
        style = heading if row < 2 else None
        for index, cell in enumerate(cells):
            # Each cell's type is stated, since `write` would take "=1+1" for a formula.
            if isinstance(cell, str) and cell:
                sheet.write_string(row, index, cell[:SHEET_CHARACTERS], style)
            elif isinstance(cell, int | float):
                sheet.write_number(row, index, cell, style)


def _title(column: GradeColumn) -> str:
    return " ".join(column.title.split()) or "Untitled"


def _distinct(names: Iterable[str], reserved: Iterable[str] = (), longest: int = 250) -> list[str]:
    """The names, with " #2", " #3" and so on after any that is taken, whatever its capitals."""
    taken, distinct = {name.casefold() for name in reserved}, []
    for name in names:
        chosen, copy = name[:longest].strip(), 1
        while chosen.casefold() in taken:
            ending = f" #{(copy := copy + 1)}"
            chosen = name[: longest - len(ending)] + ending
        taken.add(chosen.casefold())
        distinct.append(chosen)
    return distinct
