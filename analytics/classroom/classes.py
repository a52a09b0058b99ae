"""A teacher's classes: who has joined, and what they have been given.

A class is itself an owner. Its datasets holds the handouts as they were when shared, so a late
student gets the same, whatever the teacher has since done to the original.
"""

import hashlib
import secrets
import unicodedata
from collections.abc import Collection
from dataclasses import dataclass
from typing import Any, NamedTuple
from uuid import uuid4

from analytics.compose.run import Spec
from analytics.errors import InputError
from analytics.storage.quotas import STUDENT
from analytics.storage.records import SavedData
from analytics.workspace.datasets import Datasets
from analytics.workspace.user import User
from analytics.workspace.workspace import Workspace

ALPHABET = "ABCDEFGHJKMNPQRSTUVWXYZ23456789"  # nothing that a projector makes ambiguous
CODE_LENGTH, KEY_LENGTH = 6, 12
LONGEST_NAME, LONGEST_NICKNAME = 60, 30
MOST_STUDENTS = 1_000
ENDED = "That class has ended."


class Announcement(Spec):
    """The last thing that the teacher sent: a page to open, on a handout, with settings."""

    id: str
    text: str
    path: str
    data_id: str
    settings: dict[str, Any] = {}


class ClassRecord(Spec):
    id: str
    name: str
    code: str
    invitation: str  # a long secret in the QR code, which needs no guard against guessing
    is_open: bool = True
    announcement: Announcement | None = None
    copies: tuple[str, ...] = ()  # ids of the students' models and data on the teacher's user
    copied_from: dict[str, tuple[str, ...]] = {}  # those ids, by student


class Student(NamedTuple):
    id: str
    class_id: str
    nickname: str
    key: str  # brings them back to their work on any device


@dataclass(frozen=True)
class Classroom:
    workspace: Workspace
    id: str

    @property
    def record(self) -> ClassRecord:
        if not (
            rows := self.workspace.store.query("SELECT record FROM classes WHERE id=?", self.id)
        ):
            raise InputError(ENDED)
        return ClassRecord.model_validate_json(rows[0][0])

    @property
    def handouts(self) -> Datasets:
        return Datasets(self.workspace, self.id)

    def change(self, **changes: Any) -> None:
        with self.workspace.store.transaction():
            record = self.record.but(**changes)
            self.workspace.store.query(
                "UPDATE classes SET record=? WHERE id=?", record.model_dump_json(), self.id
            )

    def rename(self, name: str) -> None:
        self.change(name=tidy_name(name, "A class's name", LONGEST_NAME))

    def students(self) -> list[Student]:
        sql = "SELECT * FROM students WHERE class_id=? ORDER BY nickname COLLATE NOCASE"
        return [Student(*row) for row in self.workspace.store.query(sql, self.id)]

    def student(self, id: str) -> Student:
        if not (found := next((it for it in self.students() if it.id == id), None)):
            raise InputError("Choose a student who is in this class.")
        return found

    def admit(self, nickname: str) -> Student:
        nickname = tidy_name(nickname, "A nickname", LONGEST_NICKNAME)
        student = Student(STUDENT + uuid4().hex, self.id, nickname, _code(KEY_LENGTH))
        with self.workspace.store.transaction():
            others = self.students()
            if not self.record.is_open or len(others) >= MOST_STUDENTS:
                raise InputError("This class is closed to new students. Ask your teacher.")
            if nickname.casefold() in {it.nickname.casefold() for it in others}:
                raise InputError(
                    f"“{nickname}” is taken. Choose another nickname or, if that was you, "
                    "enter your return code in place of the class's. Your teacher can look it up."
                )
            self.workspace.store.query("INSERT INTO students VALUES (?, ?, ?, ?)", *student)
            for handout in self.handouts.all():
                self.hand(student.id, handout.id)
        return student

    def remove(self, student_id: str) -> None:
        """Sign a student out everywhere, and delete their work and the teacher's copies of it."""
        store, student = self.workspace.store, self.student(student_id)
        holders = (
            "SELECT owner FROM entries WHERE id=?1 UNION SELECT owner FROM datasets WHERE id=?1"
        )
        for (owner,) in {row for id in self.record.copies for row in store.query(holders, id)}:
            teacher = User(self.workspace, owner)
            _delete(teacher, self._copies_of(student, teacher))
        with store.transaction():
            store.query("DELETE FROM students WHERE id=?", student.id)
            mark_for_erasing(self.workspace, student_id)
        erase_marked(self.workspace)

    def share(self, teacher: Datasets, data: SavedData) -> SavedData:
        """Put a data set, with its roles, recipe and partition, on every student's datasets."""
        with self.workspace.store.transaction():
            handout = copy_data(data, teacher, self.handouts)
            for student in self.students():
                datasets = Datasets(self.workspace, student.id)
                in_use = datasets.current
                self.hand(student.id, handout.id)
                if in_use:  # nobody's data changes under them
                    datasets.choose(in_use.id)
        return handout

    def hand(self, student_id: str, handout_id: str) -> SavedData:
        """Switch a student to an unchanged copy of a handout, making one if need be."""
        datasets = Datasets(self.workspace, student_id)
        return copy_data(self.handouts.get(handout_id), self.handouts, datasets)

    def announce(self, text: str, path: str, handout: SavedData, **settings: Any) -> None:
        news = Announcement(
            id=uuid4().hex, text=text, path=path, data_id=handout.id, settings=settings
        )
        self.change(announcement=news)

    def end(self, teacher: User) -> None:
        """Delete the class, its students' work, and the teacher's copies of that work."""
        store = self.workspace.store
        _delete(teacher, self.record.copies)
        with store.transaction():
            challenges = store.query("SELECT id FROM challenges WHERE class_id=?", self.id)
            owners = [self.id, *(it.id for it in self.students()), *(id for (id,) in challenges)]
            store.query("DELETE FROM classes WHERE id=?", self.id)
            mark_for_erasing(self.workspace, *owners)
        erase_marked(self.workspace)

    def _copies_of(self, student: Student, teacher: User) -> set[str]:
        """Their models, and their data unless another student's model is shown on it too."""
        record, theirs = self.record, User(self.workspace, student.id)
        tables = {data.source.data for data in theirs.datasets.all()}
        own = {
            *record.copied_from.get(student.id, ()),  # even what they have since deleted
            *(copy_id(self.workspace, entry.id) for entry in theirs.board.all()),
            *(data.id for data in teacher.datasets.all() if data.source.data in tables),
        }
        others = {id for room in all_classes(self.workspace) for id in room.copies} - own
        in_use = {entry.data_id for entry in teacher.board.all() if entry.id in others}
        return own.intersection(record.copies) - in_use


def all_classes(workspace: Workspace) -> list[ClassRecord]:
    rows = workspace.store.query("SELECT record FROM classes ORDER BY rowid")
    return [ClassRecord.model_validate_json(record) for (record,) in rows]


def new_class(workspace: Workspace) -> Classroom:
    with workspace.store.transaction():
        others = all_classes(workspace)
        names = (f"Class {number}" for number in range(1, len(others) + 2))
        codes = iter(lambda: _code(CODE_LENGTH), None)
        record = ClassRecord(
            id=uuid4().hex,
            name=next(name for name in names if all(name != it.name for it in others)),
            code=next(code for code in codes if all(code != it.code for it in others)),
            invitation=secrets.token_urlsafe(12),
        )
        values = (record.id, record.code, record.model_dump_json())
        workspace.store.query("INSERT INTO classes VALUES (?, ?, ?)", *values)
    return Classroom(workspace, record.id)


def student_with(workspace: Workspace, key: str) -> Student | None:
    rows = workspace.store.query("SELECT * FROM students WHERE key=?", key)
    return Student(*rows[0]) if rows else None


def copy_data(data: SavedData, source: Datasets, target: Datasets) -> SavedData:
    """Switch `target` to a data set that is set up as `data` is. Only the reference is copied."""
    if same := next((it for it in target.all() if it.source == data.source), None):
        target.choose(same.id)
        return same
    copy = SavedData(id=uuid4().hex, name=data.name, source=data.source, sample=data.sample)
    return target.keep(copy, source.stored_profile(data.id))


def secret_seed(workspace: Workspace, name: str) -> int:
    return int.from_bytes(hashlib.sha256(f"{workspace.secret}:{name}".encode()).digest()[:8])


def copy_id(workspace: Workspace, entry_id: str) -> str:
    """The id of the teacher's copy of a student's model. It does not tell whose the model is."""
    return f"{secret_seed(workspace, entry_id):032x}"


def _delete(user: User, ids: Collection[str]) -> None:
    for entry in user.board.all():
        if entry.id in ids:
            user.board.remove(entry.id)
    for data in user.datasets.all():
        if data.id in ids:
            user.datasets.remove(data.id)


def mark_for_erasing(workspace: Workspace, *owners: str) -> None:
    """The mark is saved first, so that a server killed half-way finishes at its next start."""
    for owner in owners:
        workspace.store.save_setting(owner, "erase", True)


def erase_marked(workspace: Workspace) -> None:
    marked = workspace.store.query("SELECT owner FROM settings WHERE name='erase'")
    workspace.jobs.forget(*(owner for (owner,) in marked))
    for (owner,) in marked:
        datasets = Datasets(workspace, owner)
        for data in datasets.all():
            datasets.remove(data.id)
        workspace.store.query("DELETE FROM settings WHERE owner=?", owner)
    workspace.store.scrub()


def tidy_name(text: str, what: str, longest: int) -> str:
    """Without the invisible characters that would let one name pass for another."""
    spaced = " ".join(unicodedata.normalize("NFKC", text[: 10 * longest]).split())
    name = "".join(filter(str.isprintable, spaced)).strip()
    if not 0 < len(name) <= longest:
        raise InputError(f"{what} needs from 1 to {longest} characters.")
    return name


def _code(length: int) -> str:
    return "".join(secrets.choice(ALPHABET) for _ in range(length))
