"""Keeps the holdout of a challenge or of an assignment's goal from every class while it runs."""

import json
import time
from math import inf

from analytics.classroom.challenges import Rules
from analytics.classroom.classes import Classroom
from analytics.classroom.overlap import has_answers
from analytics.compose.run import Spec
from analytics.errors import InputError
from analytics.jobs.jobs import Job
from analytics.storage.records import SavedData
from analytics.workspace.datasets import Datasets
from analytics.workspace.workspace import Workspace

SETTING = "disclosure"  # of a released assignment


class Disclosure(Spec):
    """Which rows of a table a class was given, and which were held out. Tables go by their hashes."""

    class_id: str
    name: str
    whole: str
    shared: str
    held: str = ""
    targets: tuple[str, ...] = ()  # that the holdout is scored on
    secret_until: float = 0
    what: str = "a challenge"
    advice: str = ""  # for a teacher who tries to share the secret rows

    @property
    def is_secret(self) -> bool:
        return time.time() < self.secret_until

    def save(self, workspace: Workspace, owner: str) -> None:
        workspace.store.save_setting(owner, SETTING, self.model_dump())

    def error(self, data: SavedData) -> InputError:
        text = f"“{data.name}” holds the holdout of {self.what} that is still running."
        return InputError(f"{text} {self.advice}")


def check_shareable(job: Job, workspace: Workspace, data: SavedData) -> None:
    """Refuse to share a table that holds a secret holdout's answers."""
    if leaked := _leaked_by(job, workspace, data.source.data):
        raise leaked.error(data)


def check_secret(
    job: Job, room: Classroom, data: SavedData, shared: str, held: str, target: str
) -> None:
    """Nobody in the class may have a new holdout's answers, or be handed another's."""
    workspace, whole = room.workspace, data.source.data
    earlier = _disclosures(workspace)
    # Rows that all have duplicates cannot be compared, so tables are known by their origin too.
    known = {whole, held, *(old.whole for old in earlier if whole in (old.held, old.shared))}
    assigned = {old.shared: ("This class", old.name) for old in earlier if old.class_id == room.id}
    for table, (holder, name) in (assigned | _tables_with(room, target)).items():
        if table in known or _leaks(job, workspace, table, shared, held, target):
            raise InputError(
                f"{holder} has “{name}”, with the answers for rows of “{data.name}”, so nothing "
                "can be held out in secret. Use a file that the class has not seen."
            )
    own = next((old for old in earlier if old.is_secret and old.held == whole), None)
    if leaked := own or _leaked_by(job, workspace, shared):
        raise leaked.error(data)


def _tables_with(room: Classroom, target: str) -> dict[str, tuple[str, str]]:
    """The class's and its students' tables that have this field: by hash, who has it and its name.

    Students' variants are left out, since their assignment's rows stand for them all.
    """
    holders = [(student.id, student.nickname) for student in room.students()]
    sql = "SELECT json_extract(papers.record, '$.table') FROM papers"
    variants = {table for (table,) in room.store.query(sql)}
    tables: dict[str, tuple[str, str]] = {}
    for owner, holder in [(room.id, "This class"), *holders]:
        datasets = Datasets(room.workspace, owner)
        for data in datasets.all():
            hash = data.source.data
            is_new = hash not in tables and hash not in variants
            if is_new and target in datasets.stored_profile(data.id).summaries:
                tables[hash] = holder, data.name
    return tables


def _leaked_by(job: Job, workspace: Workspace, table: str) -> Disclosure | None:
    """A secret holdout, of any class, whose answers are in this table."""
    for old in _disclosures(workspace):
        leaks = (_leaks(job, workspace, table, old.shared, old.held, name) for name in old.targets)
        if old.is_secret and (table in (old.whole, old.held) or any(leaks)):
            return old
    return None


def _leaks(job: Job, workspace: Workspace, table: str, shared: str, held: str, target: str) -> bool:
    """`has_answers` for three stored tables."""
    parts = map(workspace.table, (shared, held))
    return table != shared and workspace.compute(job, table, has_answers, *parts, target)


def _disclosures(workspace: Workspace) -> list[Disclosure]:
    saved = workspace.store.query("SELECT value FROM settings WHERE name=?", SETTING)
    challenges = workspace.store.query("SELECT class_id, record FROM challenges")
    return [
        *(_of_challenge(id, Rules.model_validate_json(record)) for id, record in challenges),
        *(Disclosure.parse(json.loads(value)) for (value,) in saved),
    ]


def _of_challenge(class_id: str, rules: Rules) -> Disclosure:
    return Disclosure(
        class_id=class_id,
        name=rules.handout.name,
        whole=rules.whole,
        shared=rules.handout.source.data,
        held=rules.held,
        targets=(rules.target,),
        secret_until=0 if rules.revealed else inf,
        advice=f"Choose “{rules.handout.name}” in the top bar, and use that.",
    )
