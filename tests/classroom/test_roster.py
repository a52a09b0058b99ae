"""All the names here are invented."""

import pytest
import xlsxwriter

from analytics import InputError
from analytics.classroom import review
from analytics.classroom.classes import new_class, student_with
from analytics.classroom.roster import Roster, RosterEntry
from analytics.classroom.roster_files import read_roster
from analytics.workspace.user import User
from tests.classroom.test_classes import challenge_of, fit_on, job_of, stored

CANVAS = """\ufeffStudent,ID,SIS User ID,SIS Login ID,Section,Quiz (881),Current Score
,,,,,Manual Posting,
    Points Possible,,,,,10.00,(read only)
"Example, Ann",41,007,aexample,Stats A,9.00,90
"NA, Bo",42,12345678901234567890,bna,Stats B,,
"Student, Test",43,,5d41402abc4b,Stats A,,
"""
ANN, BO = ("Ann Example", "007"), ("Bo NA", "12345678901234567890")


@pytest.fixture
def room(workspace):
    return new_class(workspace)


@pytest.fixture
def roster(room):
    return Roster(room)


def lines(*pairs):
    return [RosterEntry(name=name, number=number) for name, number in pairs]


def pairs(entries):
    return [(entry.name, entry.number) for entry in entries]


def guessed(path):
    file = read_roster(path, path.name)
    header = file.guess_header()
    return file.entries(header, file.guess_columns(header))


def written(tmp_path, text, encoding="utf-8"):
    (path := tmp_path / "list.csv").write_bytes(text.encode(encoding))
    return path


def give_work(room, student_id):
    User(room.workspace, student_id).save_setting("practice", {"a": {"attempts": 1}})


def test_a_canvas_export_gives_its_students_and_their_ids(tmp_path):
    entries, left_out = guessed(written(tmp_path, CANVAS))
    ann = {"name": "Example, Ann", "number": "007", "login": "aexample", "section": "Stats A"}
    assert entries[0] == RosterEntry(**ann, canvas_id="41")
    assert pairs(entries[1:]) == [("NA, Bo", BO[1])]
    assert left_out == ["“Manual Posting”", "“Points Possible”", "“Student, Test”"]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            '"First name","Last name","ID number","Email address",Groups\n'
            f"Ann,Example,007,a@example.invalid,\nBo,NA,{BO[1]},b@example.invalid,A\n",
            [ANN, BO],
        ),
        (
            "First name,Surname,ID number,Institution,Course total (Real)\n"
            f"Ann,Example,007,,-\nBo,NA,{BO[1]},,8.5\n",
            [ANN, BO],
        ),
        (f"Section;A\r\n\r\nID;Name\r\n007;Ann Example\r\n{BO[1]};Bo NA\r\n", [ANN, BO]),
        (f"Name\tVorname\tMatrikelnummer\nExample\tAnn\t007\nNA\tBo\t{BO[1]}\n", [ANN, BO]),
        (f"Lp,Osoba,Indeks\n1,Ann Example,007\n2,Bo NA,{BO[1]}\n", [ANN, BO]),
        (f'Ann Example,="007"\nBo NA,{BO[1]}\n', [ANN, BO]),
        ("Ann Example\nBo NA\n", [(ANN[0], ""), (BO[0], "")]),
        ("Name\nAnn Example\n\nBo NA\n", [(ANN[0], ""), (BO[0], "")]),
        (f"007,Ann,Example\n{BO[1]},Bo,NA\n", [ANN, BO]),
        ("007\n1.50\n", [("", "007"), ("", "1.50")]),
        ("Name,Number\nAnn Example,007\n", [ANN]),
    ],
)
def test_other_lists_are_read_as_written(tmp_path, text, expected):
    assert pairs(guessed(written(tmp_path, text))[0]) == expected


def test_a_workbook_and_utf_16_are_read(tmp_path):
    rows = [["Class list"], [], ["Student no.", "Full name"], ["007", ANN[0]], [20270001, "Zoë"]]
    with xlsxwriter.Workbook(tmp_path / "list.xlsx") as book:
        sheet = book.add_worksheet()
        for number, row in enumerate(rows):
            sheet.write_row(number, 0, row)
    assert pairs(guessed(tmp_path / "list.xlsx")[0]) == [ANN, ("Zoë", "20270001")]
    assert pairs(guessed(written(tmp_path, "Name\tID\nZoë\t01\n", "utf-16"))[0]) == [("Zoë", "01")]


@pytest.mark.parametrize(
    ("text", "cause"),
    [("Name,ID\nAnn,1.23457E+11\n", "rounded"), ("Name,ID\n", "no students")],
)
def test_a_spoilt_list_is_refused(tmp_path, text, cause):
    with pytest.raises(InputError, match=cause):
        guessed(written(tmp_path, text))


def test_importing_again_adds_and_updates_by_number(room, roster):
    long_name = "Cy " + "Simulated " * 10 + "Person"
    roster.enrol(lines(ANN, (ANN[0], "7"), BO, BO))
    assert [one.nickname for one in room.students()] == [ANN[0], f"{ANN[0]} (2)", BO[0]]
    before = {entry.number: room.student(id) for id, entry in roster.entries().items()}
    plan = roster.enrol(lines(("Ann Renamed", "007"), ("", "7"), (long_name, "9")))
    assert (len(plan.new), len(plan.known), pairs(plan.absent.values())) == (1, 2, [BO])
    assert set(pairs(roster.entries().values())) == {
        *(("Ann Renamed", "007"), (ANN[0], "7"), BO, (long_name, "9"))
    }
    assert student_with(room.workspace, before["007"].key).nickname == "Ann Renamed"
    assert room.student(before["7"].id) == before["7"]


def test_lines_without_numbers_are_known_by_email_or_name(roster):
    first = [
        *lines(("Di Twin", ""), ("Di Twin", ""), (BO[0], "")),
        RosterEntry(email="a@x.invalid"),
    ]
    roster.enrol(first)
    assert not roster.enrol(first).new
    later = [RosterEntry(name=ANN[0], email="A@x.invalid"), *lines(("NA, Bo", "2"))]
    assert not roster.enrol(later).new
    with pytest.raises(InputError, match="which is which"):
        roster.enrol(lines(("Di Twin", "3"), ("Di Twin", "4")))
    assert len(roster.entries()) == 4


def test_a_new_number_is_the_same_student_if_the_name_and_login_agree(roster):
    ann = RosterEntry(name=ANN[0], number="temporary", login="ann")
    roster.enrol([ann])
    assert not roster.enrol([ann.but(number="007")]).new
    assert roster.enrol([ann.but(name=BO[0], number=BO[1])]).new
    assert pairs(roster.entries().values()) == [ANN, BO]


@pytest.mark.parametrize(
    ("bad", "cause"),
    [
        ([(BO[0], "007")], "both have “007”"),
        ([(" ", "")], "a name or a number"),
        ([("x" * 201, "")], "200 characters"),
        ([("Simulated", str(n)) for n in range(1000)], "1,001 students"),
    ],
)
def test_a_bad_list_changes_nothing(room, roster, bad, cause):
    with pytest.raises(InputError, match=cause):
        roster.enrol(lines(ANN, *bad))
    assert room.students() == []


def test_only_a_nickname_that_can_be_nobody_else_is_matched(room, roster):
    names = ("zoe example", "12", "Di Twin", "Ed Twice", "Twice Ed", "Bo")
    joined = {name: room.admit(name) for name in names}
    roster.check_enrolled(joined["Bo"].id)
    twins = [("Di Twin", "3"), ("Di Twin", "4")]
    plan = roster.enrol(lines(("Example, Zoë", "1"), ("Cy", "12"), *twins, ("Ed Twice", "5"), BO))
    assert set(plan.linked) == {joined["zoe example"].id, joined["12"].id}
    assert student_with(room.workspace, joined["12"].key).nickname == "Cy"
    assert len({one.nickname for one in room.students()}) == 10
    roster.check_enrolled(joined["12"].id)
    with pytest.raises(InputError, match="not on it"):
        roster.check_enrolled(joined["Bo"].id)
    with pytest.raises(InputError, match="personal return code"):
        room.admit("Bo again")


def test_linking_keeps_the_nicknames_work_and_the_printed_code(room, roster):
    fox = room.admit("fox")
    give_work(room, fox.id)
    roster.enrol(lines(ANN, BO))
    ann, bo = map(room.student, roster.entries())
    give_work(room, bo.id)
    with pytest.raises(InputError, match="work of their own"):
        roster.link(fox.id, bo.id)
    roster.link(fox.id, ann.id)
    assert room.students() == [ann._replace(id=fox.id), bo]
    marks = review.marks(room, {})
    assert marks[["Student", "Student number", "Attempts"]].to_numpy().tolist() == [
        [*ANN, 1],
        [*BO, 1],
    ]
    assert '"007"' in review.marks_file(marks).decode()


def test_one_student_is_added_corrected_and_given_a_new_code(room, roster):
    roster.enrol(lines(ANN))
    with pytest.raises(InputError, match="on the roster already"):
        roster.add("Bo", "007")
    roster.add("Bo", "8")
    bo = room.students()[1]
    with pytest.raises(InputError, match="has the number 007"):
        roster.edit(bo.id, "Bo", "007")
    roster.edit(bo.id, *BO)
    room.renew_key(bo.id)
    assert pairs(roster.entries().values()) == [ANN, BO]
    assert student_with(room.workspace, bo.key) is None
    assert student_with(room.workspace, room.student(bo.id).key).id == bo.id


def test_the_roster_gets_the_handouts_and_removing_it_keeps_work(room, roster, workspace):
    teacher = User(workspace, f"teacher of {room.id}")
    shared = [room.share(teacher.datasets, teacher.datasets.keep(*stored(workspace))) for _ in "ab"]
    roster.enrol(lines(ANN, BO))
    ann, bo = (User(workspace, id) for id in roster.entries())
    assert [data.source for data in bo.datasets.all()] == [data.source for data in shared]
    assert bo.datasets.profile(bo.datasets.current) == room.handouts.profile(shared[1])
    ann.datasets.edit_fields(ann.datasets.current.id, {"age": {"role": "none"}})
    roster.clear()
    room.admit("Cy")
    assert [one.nickname for one in room.students()] == [ANN[0], "Cy"]
    assert (len(ann.datasets.all()), bo.datasets.all()) == (2, [])


def test_the_roster_decides_who_enters_a_challenge(room, roster, workspace):
    teacher = User(workspace, f"teacher of {room.id}")
    teacher.datasets.keep(*stored(workspace))
    challenge, fox = challenge_of(room, teacher), room.admit("fox")

    def submit(student_id):
        user = User(workspace, student_id)
        return challenge.submit(job_of(user), user, fit_on(user, "linear", "spend", "age").id)

    roster.enrol(lines(ANN))
    submit(*roster.entries())
    roster.add(*BO)
    assert submit([*roster.entries()][1]).public > 0
    assert challenge.latecomers() == []
    with pytest.raises(InputError, match="not on it"):
        submit(fox.id)
