"""An assignment as its teacher writes it, and the papers that are saved under it.

An assignment is itself an owner. Its data sets are the pinned table, the parts of a goal's holdout,
and every variant, so nothing that the teacher or a student deletes takes those away.
"""

import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from math import inf
from typing import Any
from uuid import uuid4

from analytics.classroom.classes import Classroom, erase, tidy_name
from analytics.classroom.homework.records import (
    LONGEST_TITLE,
    MAX_QUESTIONS,
    AssignmentRecord,
    HomeworkQuestion,
    Paper,
    Sheet,
    StudentResponse,
)
from analytics.classroom.secrecy import Disclosure
from analytics.compose.run import Source
from analytics.dataset.profile import Profile
from analytics.errors import InputError
from analytics.storage.records import SavedData
from analytics.storage.store import Store
from analytics.words import unique_name
from analytics.workspace.datasets import Datasets

DAY = 86_400
NO_PAPER = Paper()
_parse_record = lru_cache(maxsize=256)(AssignmentRecord.model_validate_json)


@dataclass(frozen=True)
class Assignment:
    room: Classroom
    id: str

    @property
    def store(self) -> Store:
        return self.room.store

    @property
    def datasets(self) -> Datasets:
        return Datasets(self.room.workspace, self.id)

    @property
    def record(self) -> AssignmentRecord:
        sql = "SELECT record FROM assignments WHERE id=? AND class_id=?"
        if not (rows := self.store.query(sql, self.id, self.room.id)):
            raise InputError("That assignment is no longer here.")
        return _parse_record(rows[0][0])

    def question(self, id: str) -> HomeworkQuestion:
        if not (found := [question for question in self.record.questions if question.id == id]):
            raise InputError("That question has been removed. Reload this page.")
        return found[0]

    def change(self, **changes: Any) -> None:
        with self.store.transaction():
            record = AssignmentRecord.parse(dict(self.record) | changes)
            if record.solutions_at is not None and record.solutions_at < record.due:
                raise InputError("The solutions cannot show before the work is due.")
            if "title" in changes:
                record = record.but(title=tidy_name(record.title, "A title", LONGEST_TITLE))
            self.store.update_record("assignments", record)
            if record.is_released:
                self._disclosure(record).save(self.room.workspace, self.id)

    def put(self, question: HomeworkQuestion) -> int:
        """Add a question, or replace the one with its id. Gives its number."""
        with self.store.transaction():
            record = self.record
            questions = {own.id: own for own in record.questions}
            if record.is_released:
                _check_mend(questions.get(question.id), question)
            questions[question.id] = question
            if len(questions) > MAX_QUESTIONS:
                raise InputError(f"An assignment can have up to {MAX_QUESTIONS} questions.")
            self.change(questions=tuple(questions.values()))
        return list(questions).index(question.id) + 1

    def move(self, id: str, step: int) -> None:
        with self.store.transaction():
            questions, question = list(self.record.questions), self.question(id)
            place = max(0, questions.index(question) + step)
            questions.remove(question)
            questions.insert(place, question)
            self.change(questions=tuple(questions))

    def remove(self, id: str) -> None:
        with self.store.transaction():
            self.change(questions=tuple(own for own in self.record.questions if own.id != id))

    def pin(self, data: SavedData, profile: Profile, **changes: Any) -> None:
        """Take this data set, with its fields, recipe and partition as they are now."""
        with self.store.transaction():
            if (old := self.record).is_released:
                raise InputError("The data cannot change once students have the assignment.")
            pinned = self.hold(data.source, profile, data.name).but(sample=data.sample)
            self.change(**{"data": pinned, "origin": data.source.data, "pool": None} | changes)
            self.datasets.remove(old.data.id)

    def hold(self, source: Source, profile: Profile, name: str) -> SavedData:
        """Keep a stored table for as long as the assignment lasts."""
        data = SavedData(id=uuid4().hex, name=name, source=source)
        records = data.model_dump_json(), profile.model_dump_json()
        self.store.insert("datasets", data.id, self.id, source.data, *records)
        return data

    def announce(self, text: str) -> None:
        self.room.announce(text, f"/homework?id={self.id}")

    def delete(self) -> None:
        erase(self.room.workspace, "assignments", self.record.id)

    def paper(self, owner: str) -> Paper:
        sql = "SELECT record FROM papers WHERE assignment_id=? AND owner=?"
        rows = self.store.query(sql, self.id, owner)
        return Paper.model_validate_json(rows[0][0]) if rows else NO_PAPER

    def papers(self) -> dict[str, Paper]:
        """Every student's, by their id. The teacher's preview is not among them."""
        sql = (
            "SELECT id, record FROM students LEFT JOIN papers ON owner=id AND assignment_id=? "
            "WHERE class_id=? ORDER BY nickname COLLATE NOCASE"
        )
        rows = self.store.query(sql, self.id, self.room.id)
        return {id: Paper.model_validate_json(text) if text else NO_PAPER for id, text in rows}

    def report_of(self, owner: str, id: str) -> bytes:
        """A report, as it was when it was handed in."""
        sql = "SELECT report FROM hand_ins WHERE assignment_id=? AND owner=? AND id=?"
        if not (rows := self.store.query(sql, self.id, owner, id)):
            raise InputError("That report has since been replaced. Reload this page.")
        return bytes(rows[0][0])

    def change_paper(self, owner: str, change: Callable[[Paper], Paper]) -> Paper:
        sql = "INSERT INTO papers VALUES (?1, ?2, ?3) ON CONFLICT DO UPDATE SET record=?3"
        with self.store.transaction():
            paper = change(self.paper(owner))
            text = paper.model_dump_json(exclude_defaults=True)
            self.store.query(sql, self.record.id, owner, text)
        return paper

    def change_response(
        self,
        owner: str,
        question: HomeworkQuestion,
        change: Callable[[StudentResponse], StudentResponse],
    ) -> Paper:
        def changed(paper: Paper) -> Paper:
            response = change(paper.response(question))
            return paper.but(responses=paper.responses | {question.id: response})

        return self.change_paper(owner, changed)

    def _disclosure(self, record: AssignmentRecord) -> Disclosure:
        assert record.pool
        sql = "SELECT max(json_extract(record, '$.extension')) FROM papers WHERE assignment_id=?"
        extensions = self.store.query(sql, self.id)[0][0] or 0
        return Disclosure(
            class_id=self.room.id,
            name=record.title,
            whole=record.data.source.data,
            shared=record.pool.source.data,
            held=record.pool.held,
            targets=tuple({goal.target: None for goal in record.goals}),
            secret_until=max(extensions, record.marks_released or inf) if record.goals else 0,
            what="an assignment",
            advice=f"Release the marks of “{record.title}” first, or use another file.",
        )


def new_assignment(
    room: Classroom, data: SavedData, profile: Profile, sheet: Sheet | None = None
) -> Assignment:
    """A draft that is due in a week, on the hour."""
    assignment = Assignment(room, uuid4().hex)
    with room.store.transaction():
        titles = {other.record.title for other in assignments_of(room)}
        sheet = sheet or Sheet(title=f"Homework {len(titles) + 1}")
        record = AssignmentRecord(
            **dict(sheet.but(title=unique_name(sheet.title[: LONGEST_TITLE - 6], titles))),
            id=assignment.id,
            data=assignment.hold(data.source, profile, data.name).but(sample=data.sample),
            origin=data.source.data,
            due=(time.time() + 7 * DAY) // 3600 * 3600,
        )
        room.store.insert("assignments", record.id, room.record.id, record.model_dump_json())
    return assignment


def assignments_of(room: Classroom, *, released: bool = False) -> list[Assignment]:
    rows = room.store.query(
        "SELECT record FROM assignments WHERE class_id=? ORDER BY rowid", room.id
    )
    records = (_parse_record(text) for (text,) in rows)
    return [Assignment(room, one.id) for one in records if one.is_released or not released]


def assignment_with(room: Classroom, owner: str, table: str) -> Assignment | None:
    """The assignment of which this table is the owner's variant."""
    rows = room.store.query(
        "SELECT id FROM assignments JOIN papers ON assignment_id=id "
        "WHERE class_id=? AND owner=? AND json_extract(papers.record, '$.table')=?",
        *(room.id, owner, table),
    )
    return Assignment(room, rows[0][0]) if rows else None


def new_id() -> str:
    return uuid4().hex[:12]


def _check_mend(old: HomeworkQuestion | None, new: HomeworkQuestion) -> None:
    """Answers that have been given must keep their meaning."""
    if new.goal and old is None:
        raise InputError("A goal cannot be added now, since the class has been given its rows.")
    if old is None:
        return
    if new.lacks and not old.lacks:
        raise InputError(f"Students have this question, so it needs {new.lacks}.")
    if (old.kind, old.is_label) != (new.kind, new.is_label):
        raise InputError(
            "Students may have answered this, so it must stay the same kind of question."
        )
    if (
        old.goal
        and new.goal
        and (old.goal.target, old.goal.metric) != (new.goal.target, new.goal.metric)
    ):
        raise InputError("Students may have tried this goal, so its target and metric must stay.")
    moved = (
        choice in old.choices and old.choices.index(choice) != at
        for at, choice in enumerate(new.choices)
    )
    if len(new.choices) < len(old.choices) or any(moved):
        raise InputError(
            "Students may have answered this, so its choices can be reworded or added to, but not "
            "removed or reordered."
        )
