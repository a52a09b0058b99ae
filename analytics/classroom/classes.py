"""A teacher's classes: who has joined, and what they have been given.

A class is itself an owner. Its data sets are the handouts as they were when shared, so a late
student gets the same, whatever the teacher has since done to the original.
"""

import hashlib
import secrets
import unicodedata
from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple
from uuid import uuid4

from analytics.classroom.departures import retire
from analytics.compose.run import Spec
from analytics.errors import InputError
from analytics.storage.quotas import STUDENT, OverQuota
from analytics.storage.records import SavedData
from analytics.storage.store import Store
from analytics.workspace.datasets import Datasets
from analytics.workspace.sealing.seals import Seals
from analytics.workspace.uploads import Uploads
from analytics.workspace.user import User
from analytics.workspace.workspace import Workspace

ALPHABET = "ABCDEFGHJKMNPQRSTUVWXYZ23456789"  # nothing that a projector makes ambiguous
CODE_LENGTH, KEY_LENGTH = 6, 12
LONGEST_NAME, MAX_NICKNAME_LENGTH = 60, 30
MAX_STUDENTS = 1_000
USE_RETURN_CODE = (
    "This class has a roster, so nobody joins by nickname. Enter your personal return code, "
    "which your teacher gives you, or your name as it is on the roster."
)


class ClassEnded(InputError):
    """A page or a job still names a class that has been deleted."""


class Announcement(Spec):
    """The last thing that the teacher sent: a page to open, perhaps on a handout and with settings."""

    id: str
    text: str
    path: str
    data_id: str | None
    settings: dict[str, Any] = {}


class ClassRecord(Spec):
    id: str
    name: str
    code: str
    invitation: str  # a long secret in the QR code, which needs no guard against guessing
    is_open: bool = True
    announcement: Announcement | None = None
    copies: tuple[str, ...] = ()  # ids of the teacher's copies of students' models and data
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
    def store(self) -> Store:
        return self.workspace.store

    @property
    def record(self) -> ClassRecord:
        if not (rows := self.store.query("SELECT record FROM classes WHERE id=?", self.id)):
            raise ClassEnded("That class has ended.")
        return ClassRecord.model_validate_json(rows[0][0])

    @property
    def handouts(self) -> Datasets:
        return Datasets(self.workspace, self.id)

    def change(self, **changes: Any) -> None:
        with self.store.transaction():
            self.store.update_record("classes", self.record.but(**changes))

    def rename(self, name: str) -> None:
        self.change(name=tidy_name(name, "A class's name", LONGEST_NAME))

    @property
    def seals(self) -> Seals:
        return Seals(self.workspace, self.id)

    def keep_sealed(self, on: bool) -> None:
        """Turning it on seals again whatever a student had opened. Their records stay."""
        with self.store.transaction():
            for student in self.students() if on and not self.seals.is_on else ():
                Seals(self.workspace, student.id).seal_all()
            self.seals.switch(on)

    def students(self) -> list[Student]:
        sql = "SELECT * FROM students WHERE class_id=? ORDER BY nickname COLLATE NOCASE"
        return [Student(*row) for row in self.store.query(sql, self.id)]

    def student(self, id: str) -> Student:
        sql = "SELECT * FROM students WHERE id=? AND class_id=?"
        if not (rows := self.store.query(sql, id, self.id)):
            raise InputError("Choose a student who is in this class.")
        return Student(*rows[0])

    @property
    def has_roster(self) -> bool:
        sql = "SELECT 1 FROM roster JOIN students USING (id) WHERE class_id=? LIMIT 1"
        return bool(self.store.query(sql, self.id))

    def admit(self, nickname: str) -> Student:
        """Let someone join under a nickname of their choice."""
        with self.store.transaction():
            if self.has_roster:
                raise InputError(USE_RETURN_CODE)
            nickname = tidy_name(nickname, "A nickname", MAX_NICKNAME_LENGTH)
            others = self.students()
            if not self.record.is_open or len(others) >= MAX_STUDENTS:
                raise InputError("This class is closed to new students. Ask your teacher.")
            if nickname.casefold() in {other.nickname.casefold() for other in others}:
                raise InputError(
                    f"“{nickname}” is taken. Choose another nickname or, if that was you, "
                    "enter your return code in place of the class's. Your teacher can look it up."
                )
            return self.add_students([nickname])[0]

    def add_students(self, nicknames: Sequence[str]) -> list[Student]:
        """Make students, each with a copy of every handout, and the latest of those in use."""
        students = [
            Student(STUDENT + uuid4().hex, self.id, nickname, _random_code(KEY_LENGTH))
            for nickname in nicknames
        ]
        # Unlike `hand`, this parses no profile, which counts when a thousand come at once.
        sql = "INSERT INTO datasets SELECT ?, ?, hash, ?, profile FROM datasets WHERE id=?"
        with self.store.transaction():
            handouts = self.handouts.all()
            for student in students:
                self.store.insert("students", *student)
                for handout in handouts:
                    copy = handout.but(id=uuid4().hex)
                    self.store.query(sql, copy.id, student.id, copy.model_dump_json(), handout.id)
                    self.store.save_setting(student.id, "data", copy.id)
        return students

    def renew_key(self, student_id: str) -> None:
        """Give a student a new return code, which signs out whoever used the old one."""
        self.replace_key(student_id, _random_code(KEY_LENGTH))

    def replace_key(self, student_id: str, key: str) -> None:
        with self.store.transaction():
            retire(self.store, "replaced", self.student(student_id).key)
            self.store.query("UPDATE students SET key=? WHERE id=?", key, student_id)

    def remove(self, student_id: str) -> None:
        """Sign a student out everywhere, and delete their work and the teacher's copies of it."""
        student = self.student(student_id)
        sql = "SELECT owner FROM entries WHERE id=?1 UNION SELECT owner FROM datasets WHERE id=?1"
        for (owner,) in {row for id in self.record.copies for row in self.store.query(sql, id)}:
            teacher = User(self.workspace, owner)
            _delete(teacher, self._copies_of(student, teacher))
        erase(self.workspace, "students", student_id)

    def share(self, teacher: Datasets, data: SavedData) -> SavedData:
        """Give every student a data set, with its roles, recipe and partition."""
        with self.store.transaction():
            handout = copy_data(data, teacher, self.handouts)
            for student in self.students():
                datasets = Datasets(self.workspace, student.id)
                in_use = datasets.current
                with suppress(OverQuota):  # only a second copy of a table takes any of their room
                    self.hand(student.id, handout.id)
                if in_use:  # nobody's data changes under them
                    datasets.choose(in_use.id)
        return handout

    def hand(self, student_id: str, handout_id: str) -> SavedData:
        """Switch a student to an unchanged copy of a handout, making one if need be."""
        datasets = Datasets(self.workspace, student_id)
        return copy_data(self.handouts.get(handout_id), self.handouts, datasets)

    def announce(
        self, text: str, path: str, handout: SavedData | None = None, **settings: Any
    ) -> None:
        news = Announcement(
            id=uuid4().hex, text=text, path=path, data_id=handout.id if handout else None
        )
        self.change(announcement=news.but(settings=settings))

    def end(self, teacher: User) -> None:
        """Delete the class, its students' work, and the teacher's copies of that work."""
        _delete(teacher, self.record.copies)
        erase(self.workspace, "classes", self.id)
        self.workspace.cache.clear()  # it does not know which fits were the students'

    def _copies_of(self, student: Student, teacher: User) -> set[str]:
        """The copies of a student's models, and of their data unless another's model needs it."""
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


def chosen_class(teacher: User) -> ClassRecord | None:
    """The class that the teacher last looked at."""
    classes, chosen = all_classes(teacher.workspace), teacher.setting("class")
    return next((one for one in classes if one.id == chosen), classes[-1] if classes else None)


def required_class(teacher: User) -> Classroom:
    """The chosen class, for an action that needs one."""
    if not (record := chosen_class(teacher)):
        raise InputError("There is no class yet. Start one on the Class page.")
    return Classroom(teacher.workspace, record.id)


def new_class(workspace: Workspace) -> Classroom:
    with workspace.store.transaction():
        others = all_classes(workspace)
        names = (f"Class {number}" for number in range(1, len(others) + 2))
        codes = iter(lambda: _random_code(CODE_LENGTH), None)
        record = ClassRecord(
            id=uuid4().hex,
            name=next(name for name in names if all(name != other.name for other in others)),
            code=next(code for code in codes if all(code != other.code for other in others)),
            invitation=secrets.token_urlsafe(12),
        )
        workspace.store.insert("classes", record.id, record.code, record.model_dump_json())
    return Classroom(workspace, record.id)


def student_with(workspace: Workspace, key: str) -> Student | None:
    rows = workspace.store.query("SELECT * FROM students WHERE key=?", key)
    return Student(*rows[0]) if rows else None


def copy_data(data: SavedData, source: Datasets, target: Datasets) -> SavedData:
    """Switch `target` to a data set that is set up as `data` is. Only the reference is copied."""
    if same := next((old for old in target.all() if old.source == data.source), None):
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


def erase(workspace: Workspace, table: str, id: str) -> None:
    """Delete a student, challenge, assignment or class, and all that it and its members own."""
    workspace.delete(partial(mark_erased, workspace, table, id))
    erase_marked(workspace)


def mark_erased(workspace: Workspace, table: str, id: str) -> None:
    """The owners are marked first, so that a server killed half-way finishes at its next start."""
    members = ("students", "challenges", "assignments")
    sql = " UNION ".join(f"SELECT id FROM {member} WHERE class_id=?1" for member in members)
    with workspace.store.transaction():
        for (owner,) in [(id,), *workspace.store.query(sql, id)]:
            workspace.store.save_setting(owner, "erase", True)
        _retire_codes(workspace.store, id)
        workspace.store.query(f"DELETE FROM {table} WHERE id=?", id)


def _retire_codes(store: Store, id: str) -> None:
    """Those of the student, or of the class and its students, that is about to be deleted."""
    for (key,) in store.query("SELECT key FROM students WHERE id=?", id):
        retire(store, "removed", key)
    for (key,) in store.query("SELECT key FROM students WHERE class_id=?", id):
        retire(store, "ended", key)
    for (text,) in store.query("SELECT record FROM classes WHERE id=?", id):
        record = ClassRecord.model_validate_json(text)
        retire(store, "ended", record.code, record.invitation)


def erase_marked(workspace: Workspace) -> None:
    marked = workspace.store.query("SELECT owner FROM settings WHERE name='erase'")
    workspace.jobs.cancel_all(*(owner for (owner,) in marked))
    for (owner,) in marked:
        datasets = Datasets(workspace, owner)
        for data in datasets.all():
            datasets.remove(data.id)
        workspace.delete(Uploads(datasets).discard)
        for table in ("papers", "report_items", "settings"):
            sql = f"DELETE FROM {table} WHERE owner=?"
            workspace.delete(partial(workspace.store.query, sql, owner))
    workspace.shrink(thoroughly=True)


def tidy_name(text: str, what: str, max_length: int) -> str:
    """`text` without the invisible characters that would let one name pass for another."""
    spaced = " ".join(unicodedata.normalize("NFKC", text[: 10 * max_length]).split())
    name = "".join(filter(str.isprintable, spaced)).strip()
    if not 0 < len(name) <= max_length:
        raise InputError(f"{what} needs from 1 to {max_length} characters.")
    return name


def grouped_code(code: str) -> str:
    """A code in groups that are easy to copy from a screen."""
    size = 4 if len(code) % 4 == 0 else 3
    return " ".join(code[start : start + size] for start in range(0, len(code), size))


def _random_code(length: int) -> str:
    return "".join(secrets.choice(ALPHABET) for _ in range(length))
