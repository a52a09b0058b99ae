"""An assignment as a file for another term or a colleague, and the ready ones on the samples."""

import io
import tomllib
import zipfile
from functools import cache, partial
from pathlib import Path

from pydantic import Field

from analytics.classroom.classes import Classroom
from analytics.classroom.homework.assignments import Assignment, new_assignment
from analytics.classroom.homework.records import HomeworkSetting, Sheet
from analytics.compose.registry import method_class
from analytics.compose.run import Source
from analytics.dataset.profile import Profile
from analytics.jobs.jobs import Job
from analytics.reading.limits import MAX_BYTES
from analytics.storage.changed_defaults import namers_since
from analytics.storage.packed import MAX_JSON_BYTES, Unpacker
from analytics.storage.records import SavedData
from analytics.storage.store import MIGRATIONS
from analytics.storage.tables import hash_of
from analytics.workspace.datasets import LONGEST_NAME, Datasets

SUFFIX = ".assignment"
MANIFEST, TABLE = "assignment.json", "table.parquet"
READY = Path(__file__).parent / "ready"
UNPACKER = Unpacker("assignment")


class AssignmentFile(HomeworkSetting):
    """It holds no dates, and nothing of any student."""

    version: int = Field(default=len(MIGRATIONS), ge=5, le=len(MIGRATIONS))
    sheet: Sheet
    name: str = Field(min_length=1, max_length=2 * LONGEST_NAME)
    source: Source
    sample: str | None = None


class ReadyAssignment(HomeworkSetting):
    sample: str
    summary: str
    sheet: Sheet


@cache
def ready_assignments() -> dict[str, ReadyAssignment]:
    files = sorted(READY.glob("*.toml"))
    return {
        file.stem: ReadyAssignment.parse(tomllib.loads(file.read_text("utf-8"))) for file in files
    }


def save_assignment(assignment: Assignment) -> bytes:
    record, file = assignment.record, io.BytesIO()
    sheet = Sheet(**{name: getattr(record, name) for name in Sheet.model_fields})
    data = record.data
    manifest = AssignmentFile(sheet=sheet, name=data.name, source=data.source, sample=data.sample)
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as packed:
        packed.writestr(MANIFEST, manifest.model_dump_json(indent=1))
        packed.write(assignment.room.workspace.table(data.source.data), TABLE, zipfile.ZIP_STORED)
    return file.getvalue()


def open_assignment(job: Job, room: Classroom, teacher: Datasets, path: Path) -> Assignment:
    """A new draft. Its table is hashed afresh, since a hash taken on trust could open another."""
    saved, table = job.call(_read, path)
    # A table that is here already stays the same one, and so has the same holdout.
    if known := room.store.query("SELECT profile FROM datasets WHERE hash=? LIMIT 1", table):
        profile = Profile.model_validate_json(known[0][0])
    else:
        table, profile = teacher.store_table(job, partial(UNPACKER.table, path, TABLE))
    data = SavedData(
        id="", name=saved.name, source=saved.source.but(data=table), sample=saved.sample
    )
    try:
        return new_assignment(room, data, profile, saved.sheet)
    finally:
        room.workspace.forget_table(table)  # unless it is now in use


def _read(path: Path) -> tuple[AssignmentFile, str]:
    """Also gives the hash of the table's own bytes."""
    with UNPACKER.open(path) as packed:
        table = hash_of(io.BytesIO(UNPACKER.member(packed, TABLE, MAX_BYTES)))
        saved = AssignmentFile.model_validate_json(
            UNPACKER.member(packed, MANIFEST, MAX_JSON_BYTES)
        )
        for namer in namers_since(saved.version):
            named = namer.assignment_file(saved.model_dump(mode="json"))
            saved = AssignmentFile.model_validate(named)
    saved.source.steps  # noqa: B018, which checks each of them
    for question in saved.sheet.questions:
        if question.run:
            question.run.build()
        for key in question.goal.methods if question.goal else ():
            method_class(key)
    return saved, table
