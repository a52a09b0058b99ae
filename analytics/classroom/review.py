"""What a teacher sees of students' work: their marks, and their models side by side."""

from collections.abc import Mapping, Sequence
from contextlib import ExitStack

import pandas as pd

from analytics.classroom.challenges import challenges_of
from analytics.classroom.classes import Classroom, Student, copy_data, copy_id, secret_seed
from analytics.classroom.roster import Roster
from analytics.compose.naming import name_of
from analytics.dataset.dataset import as_dataset
from analytics.errors import InputError
from analytics.export.tables import write_table
from analytics.storage.records import Entry
from analytics.words import count
from analytics.workspace.practice import Attempt, Practice
from analytics.workspace.sealing.seals import SealRecord, unsealed_fits
from analytics.workspace.user import User

MAX_COMPARED = 12
MARK_COLUMNS = (
    *("Student", "Lesson", "Exercise", "Question", "Result", "Mark"),
    *("Attempts", "Answer", "Answer before the solution"),
)
OPENING_COLUMNS = (
    *("Student", "Data", "Test rows", "Sealed fits", "Fits after opening"),
    *("Fits before the seal", "Partitions tried"),
)


def practice_of(room: Classroom, student: Student) -> dict[str, Attempt]:
    return Practice(User(room.workspace, student.id)).attempts()


def marks(room: Classroom, questions: Mapping[str, tuple[str, str]]) -> pd.DataFrame:
    """A row for each student and each exercise that anyone has tried, then the challenges.

    `questions` gives each exercise's lesson and question. Written answers are left unmarked.
    """
    students = room.students()
    practice = {student.id: practice_of(room, student) for student in students}
    tried = {id for own in practice.values() for id in own}
    # An exercise that has since been withdrawn keeps its marks.
    exercises = [id for id in questions if id in tried] + sorted(tried - set(questions))
    contests = [
        (challenge.rules, {own.student_id: own for own in challenge.standings()})
        for challenge in challenges_of(room)
    ]
    rows: list[tuple] = []
    for student in students:
        who = student.nickname
        for id in exercises:
            attempt = practice[student.id].get(id, Attempt())
            lesson, question = questions.get(id, ("", ""))
            mark = None if attempt.written else int(attempt.is_unaided)
            answers = (attempt.attempts, attempt.answer or None, attempt.own_answer or None)
            rows.append((who, lesson, id, question, attempt.result, mark, *answers))
        for rules, standings in contests:
            half = "private" if rules.revealed else "public"
            about = (who, "Challenge", rules.name, f"{rules.metric}, {half} half")
            if own := standings.get(student.id):
                score = own.private if rules.revealed else own.public
                rank = f"rank {own.private_rank or own.public_rank}"
                rows.append((*about, rank, score, own.tries, own.model, None))
            else:
                rows.append((*about, "no score", None, 0, None, None))
        if not exercises and not contests:
            rows.append((who, None, None, None, "not tried", None, 0, None, None))
    table, entries = pd.DataFrame(rows, columns=MARK_COLUMNS), Roster(room).entries()
    numbers = {
        own.nickname: entries[own.id].number or None for own in students if own.id in entries
    }
    table["Student number"] = [numbers.get(nickname) for nickname in table["Student"]]
    return table.astype({"Mark": float})


def openings(room: Classroom) -> pd.DataFrame:
    """A row for each student and each data set that they have sealed, or fitted under the seal."""
    rows: list[tuple] = []
    for student in room.students():
        user, own = User(room.workspace, student.id), []
        records, entries = user.board.seals.records(), user.board.stored_entries()
        names = {data.source.data: data.name for data in reversed(user.datasets.all())}
        fitted = [entry.run.source.data for entry in entries] if room.seals.is_on else []
        for table in dict.fromkeys([*records, *fitted]):
            record = records.get(table, SealRecord())
            earlier = unsealed_fits([entry for entry in entries if entry.run.source.data == table])
            counts = (record.later_fits, max(record.unsealed_fits, earlier), len(record.partitions))
            state = _state_of(record, user.board.seals.is_on)
            own.append((names.get(table, "(deleted)"), state, record.sealed_fits, *counts))
        if not own and room.seals.is_on:
            own.append(("", "sealed", 0, 0, 0, 0))
        rows += [(student.nickname, *line) for line in own]
    return pd.DataFrame(rows, columns=OPENING_COLUMNS)


def _state_of(record: SealRecord, is_on: bool) -> str:
    if not record.opened:
        return "sealed" if is_on else "not opened"
    state = f"opened after {count(record.sealed_fits, 'fit')}"
    state += "" if record.by_owner else ", with the switch off"
    return state + ", then sealed again" * (is_on and not record.is_open)


def marks_file(table: pd.DataFrame) -> bytes:
    return write_table(as_dataset(table), ".csv")


def borrow(
    room: Classroom, teacher: User, picks: Sequence[tuple[str, str]], named: bool
) -> list[Entry]:
    """Copy (student id, entry id) pairs to the teacher's board, in place of earlier copies of them."""
    if not 1 <= len(picks) <= MAX_COMPARED:
        raise InputError(f"Choose from 1 to {MAX_COMPARED} models.")
    workspace, copies = room.workspace, []
    # Numbered in an order that cannot be worked out from the register.
    hidden = sorted({id for id, _ in picks}, key=lambda id: secret_seed(workspace, id))
    if not named:
        picks = sorted(picks, key=lambda pick: hidden.index(pick[0]))
    with ExitStack() as stack:
        results = []  # gathered before the transaction, since that is slow
        for student_id, entry_id in picks:
            board = User(workspace, room.student(student_id).id).board
            entry, report = board.get(entry_id), board.report(entry_id).model_dump_json()
            file = stack.enter_context(teacher.board.written(board.predictions(entry_id)))
            results.append((student_id, entry, report, file))
        stack.enter_context(workspace.store.transaction())
        in_use, copied = teacher.datasets.current, list(room.record.copies)
        origins = dict(room.record.copied_from)
        for student_id, entry, report, file in results:
            student, theirs = room.student(student_id), User(workspace, student_id)
            teacher.board.remove(id := copy_id(workspace, entry.id))
            who = student.nickname if named else f"Student {hidden.index(student_id) + 1}"
            table = entry.run.source.data
            data = next((own for own in teacher.datasets.all() if own.source.data == table), None)
            if data is None:
                data = theirs.datasets.get(entry.data_id).but(name="A student's data", sample=None)
                data = copy_data(data, theirs.datasets, teacher.datasets)
                copied.append(data.id)
            name = f"{who}: {entry.name if named else name_of(entry.run, entry.inputs)}"
            copy = entry.but(
                id=id,
                data_id=data.id,
                name=teacher.board.unused_name(name),
                colour=teacher.board.unused_colour(data.id),
                settings=entry.settings | {"Data": data.name},
            )
            teacher.board.insert(copy, report, file)
            copies.append(copy)
            origins[student_id] = tuple({*origins.get(student_id, ()), id, data.id})
        room.change(copies=tuple({*copied, *(copy.id for copy in copies)}), copied_from=origins)
        if in_use:
            teacher.datasets.choose(in_use.id)
    return copies
