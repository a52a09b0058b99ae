"""All the names here are invented."""

import csv
import io

import pytest
from python_calamine import CalamineWorkbook

from analytics import InputError
from analytics.classroom.classes import new_class
from analytics.classroom.gradebook_files import GradeColumn, gradebook_file
from analytics.classroom.roster import Roster, RosterEntry

ANN = RosterEntry(
    name="Example, Zoë", number="007", email="z@x.invalid", login="z", section="A", canvas_id="41"
)


@pytest.fixture
def room(workspace):
    room = new_class(workspace)
    room.admit("fox")
    Roster(room).enrol([ANN, RosterEntry(name="=Bo()", number="12345678901234567890")])
    return room


@pytest.fixture
def columns(room):
    bo, ann, fox = (student.id for student in room.students())
    return [
        GradeColumn("Trees", 10, {ann: 20 / 3, bo: None, fox: 1}, {ann: '=Good,\n"very"'}),
        GradeColumn("Trees", 2.5, {ann: 0}),
    ]


def rows_of(content):
    return list(csv.reader(io.StringIO(content.decode("utf-8-sig"), newline="")))


def sheets_of(content):
    book = CalamineWorkbook.from_filelike(io.BytesIO(content))
    sheets = (book.get_sheet_by_name(name, load_merged_cells=False) for name in book.sheet_names)
    return {sheet.name: sheet.to_python() for sheet in sheets}


def test_canvas_gets_its_columns_and_points_row(room, columns):
    name, content = gradebook_file(room, columns, "canvas")
    assert name == f"{room.record.name} gradebook for Canvas.csv"
    assert content.startswith("\ufeffStudent,ID,".encode())
    assert rows_of(content) == [
        ["Student", "ID", "SIS User ID", "SIS Login ID", "Section", "Trees", "Trees #2"],
        ["Points Possible", "", "", "", "", "10", "2.5"],
        ["'=Bo()", "", "12345678901234567890", "", "", "", ""],
        ["Example, Zoë", "41", "007", "z", "A", "6.67", "0"],
    ]


def test_canvas_takes_no_title_or_nickname_for_its_own(workspace):
    room = new_class(workspace)
    room.admit("Points Possible")
    titles = ["Section", "My Final Score", "Trees (2)", "=1+1", " "]
    rows = rows_of(gradebook_file(room, [GradeColumn(t, 1, {}) for t in titles], "canvas")[1])
    assert rows[0][5:] == ["Section #2", "My Final score", "Trees [2]", "'=1+1", "Untitled"]
    assert [row[0] for row in rows[1:]] == ["Points Possible", "Points possible"]


def test_moodle_gets_only_students_that_it_knows_with_their_feedback(room, columns):
    header, bo, ann = rows_of(gradebook_file(room, columns, "moodle")[1])
    assert header[:4] == ["Full name", "ID number", "Email address", "Username"]
    assert header[4:] == ["Trees", "Trees (Feedback)", "Trees #2"]
    assert bo == ["'=Bo()", "12345678901234567890", "", "", "", "", ""]
    assert ann == ["Example, Zoë", "007", "z@x.invalid", "z", "6.67", '\'=Good,\n"very"', "0"]


def test_the_workbook_has_everyone_and_a_sheet_for_each_assignment(room, columns):
    titles = ["totals", "'a/b: [c]?'", "x" * 40, "X" * 41, "History", "*"]
    sheets = sheets_of(gradebook_file(room, columns, "xlsx", dict.fromkeys(titles, columns[1:]))[1])
    names = ["Totals", "totals #2", "a b c", "x" * 31, "X" * 28 + " #2", "History #2", "Sheet"]
    assert list(sheets) == names
    assert sheets["Totals"] == [
        ["Student", "Student number", "Total", "Trees", "Trees (Feedback)", "Trees #2"],
        ["Points possible", "", 12.5, 10, "", 2.5],
        ["=Bo()", "12345678901234567890", "", "", "", ""],
        ["Example, Zoë", "007", 6.67, 6.67, '=Good,\n"very"', 0],
        ["fox", "", 1, 1, "", ""],
    ]
    assert sheets["a b c"][3] == ["Example, Zoë", "007", 0, 0]


def test_an_unknown_format_is_refused(room):
    with pytest.raises(InputError, match="Moodle"):
        gradebook_file(room, [], "pdf")
