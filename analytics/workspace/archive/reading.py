"""One owner's whole work as a single file: a ZIP of JSON, Parquet and plain arrays, never a pickle.

A file that is opened may come from anyone. Its ids are replaced, and its tables are hashed afresh,
since a hash that was taken on trust would open someone else's table.
"""

import io
import shutil
import sqlite3
import zipfile
from functools import cache, partial
from pathlib import Path
from typing import IO, Any
from uuid import uuid4

import numpy as np
from pydantic import BaseModel, ConfigDict, Field

from analytics.base.partition import FIRST_FOLD
from analytics.base.report import Notice, Report
from analytics.compose.judging.cross_validation import FOLDS
from analytics.compose.run import Run
from analytics.dataset.dataset import Dataset
from analytics.dataset.profile import Profile
from analytics.errors import InputError
from analytics.evaluate.predictions import Predictions
from analytics.jobs.jobs import Job
from analytics.reading.limits import MAX_BYTES
from analytics.reading.options import Reading
from analytics.storage.changed_defaults import namers_since
from analytics.storage.migrations import upgrade_for, upgraded_entry
from analytics.storage.packed import MAX_JSON_BYTES, Unpacker
from analytics.storage.quotas import is_student
from analytics.storage.records import Entry, SavedData, winner_of
from analytics.storage.store import MIGRATIONS
from analytics.tables.derivation import RawTable
from analytics.words import unique_name
from analytics.workspace.my_report.document import ReportDocument
from analytics.workspace.my_report.editing import MyReport
from analytics.workspace.my_report.items import PictureSnapshot
from analytics.workspace.practice import Attempt, Practice
from analytics.workspace.sealing.seals import SWITCH, SealRecord
from analytics.workspace.user import User

SUFFIX = ".chalkfit"
MANIFEST = "workspace.json"
MY_REPORT = "my-report.json"  # absent if there is none, as in every file before version 5
OPENED = Notice(text="These figures were read from a workspace file. Fit again to check them.")
UNPACKER = Unpacker("workspace")
Results = list[tuple[Report, Predictions | None]]


class Manifest(BaseModel):
    model_config = ConfigDict(ser_json_inf_nan="constants")

    version: int = Field(len(MIGRATIONS), ge=1, le=len(MIGRATIONS))
    datasets: list[SavedData] = Field(max_length=200)
    entries: list[Entry] = Field(max_length=2_000)
    practice: dict[str, Attempt] = Field({}, max_length=2_000)
    seal: bool = False  # the switch
    seals: dict[str, SealRecord] = Field({}, max_length=2_000)  # by table


def save_archive(user: User, file: IO[bytes]) -> None:
    """Write the owner's work to `file`, a piece at a time."""
    with (
        user.store.snapshot() as saved,
        zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as packed,
    ):
        _pack(user, saved, packed)
    _check_size(file.tell())


def _pack(user: User, saved: sqlite3.Connection, packed: zipfile.ZipFile) -> None:
    board = user.board
    manifest = Manifest.model_construct(
        datasets=user.datasets.all(),
        entries=board.stored_entries(),
        practice=Practice(user).attempts(),
        seal=board.seals.is_on,
        seals=board.seals.records(),
    )
    packed.writestr(MANIFEST, manifest.model_dump_json(indent=1))
    if (written := MyReport(user).document()) != ReportDocument():
        packed.writestr(MY_REPORT, written.to_bytes())
    for index, data in enumerate(manifest.datasets):
        table = user.workspace.table(data.source.data)
        packed.write(table, f"tables/{index}.parquet", zipfile.ZIP_STORED)
    for index, entry in enumerate(manifest.entries):
        sql = "SELECT rowid, length(predictions) FROM results WHERE id=?"
        [(row, has_predictions)] = user.store.query(sql, entry.id)
        names = {"report": f"reports/{index}.json"}
        if has_predictions:
            names["predictions"] = f"predictions/{index}.npz"
        for column, name in names.items():
            with (
                saved.blobopen("results", column, row, readonly=True) as content,
                packed.open(name, "w") as member,
            ):
                shutil.copyfileobj(content, member)


def _check_size(size: int) -> None:
    if size > MAX_BYTES:
        raise InputError(
            f"The workspace is over {MAX_BYTES >> 20} MB, too large to open again. "
            "Delete a data set or some models first."
        )


def open_archive(user: User, job: Job, path: Path) -> None:
    """Add the file's data sets, models and report to the owner's own: all of them, or none."""
    datasets, workspace = user.datasets, user.workspace
    manifest, results = job.call(_read, path)
    written = job.call(_read_my_report, path)
    tables: list[tuple[str, Profile]] = []
    try:
        for index in range(len(manifest.datasets)):
            tables.append(datasets.store_table(job, partial(_read_table, path, index)))
        with user.store.transaction():
            kept, ids = {}, {data.id: uuid4().hex for data in manifest.datasets}
            for data, (hash, profile) in zip(manifest.datasets, tables, strict=True):
                source, reading = data.source.but(data=hash), Reading.parse(data.reading).changed()
                fresh = SavedData(
                    id=ids[data.id],
                    name=data.name[:120],
                    source=source,
                    reading=reading,
                    derivation=data.derivation
                    and data.derivation.with_tables(partial(_opened, ids)),
                )
                kept[data.id] = datasets.keep(fresh, profile), profile.rows
                if record := manifest.seals.get(data.source.data):
                    user.board.seals.adopt(hash, record)
            if manifest.seal and not user.board.seals.is_on:
                user.save_setting(SWITCH, True)
            names = {entry.name for entry in user.board.all()}
            for entry, (report, predictions) in zip(manifest.entries, results, strict=True):
                data, rows = kept[entry.data_id]
                if predictions and predictions.rows.max() >= rows:
                    raise UNPACKER.damage_error()
                names.add(name := unique_name(entry.name[:80], names))
                user.board.keep(_moved_to(data, entry, report).but(name=name), report, predictions)
            MyReport(user).append(written)
            workspace.check_room(user.owner)
            if not is_student(user.owner):  # a teacher sees only what was solved in the class
                practice = {key: dict(attempt) for key, attempt in manifest.practice.items()}
                user.save_setting("practice", practice | user.setting("practice", {}))
    except BaseException:
        for hash, _ in tables:
            workspace.forget_table(hash)
        raise


def _opened(ids: dict[str, str], table: RawTable) -> RawTable:
    """A raw table under its new id. Its file is not in the workspace, so no script can read it."""
    id = ids.setdefault(table.id, uuid4().hex)
    return RawTable(id=id, name=table.name[:120], fields=table.fields)


def _moved_to(data: SavedData, entry: Entry, report: Report) -> Entry:
    def rehashed(value: Any) -> Any:
        """Runs may lie within runs, as in an ensemble, and each names a table."""
        if isinstance(value, list):
            return [rehashed(item) for item in value]
        if not isinstance(value, dict):
            return value
        if isinstance(source := value.get("source"), dict) and "data" in source:
            value = value | {"source": source | {"data": data.source.data}}
        return {key: rehashed(item) for key, item in value.items()}

    run = Run.model_validate(rehashed(entry.run.model_dump(mode="json")))
    return entry.but(
        id=uuid4().hex,
        data_id=data.id,
        run=run,
        winner=winner_of(run, report),
        judged_on=f"{data.source.data}:{entry.judged_on.partition(':')[2]}",
    )


def _read_table(path: Path, index: int) -> Dataset:
    return UNPACKER.table(path, f"tables/{index}.parquet")


def _read(path: Path) -> tuple[Manifest, Results]:
    with UNPACKER.open(path) as packed:
        manifest = Manifest.model_validate_json(UNPACKER.member(packed, MANIFEST, MAX_JSON_BYTES))
        known, present, results = (
            {data.id for data in manifest.datasets},
            set(packed.namelist()),
            [],
        )
        for data in manifest.datasets:
            if data.derivation:
                data.derivation.in_words()  # which checks every operation
        for index, entry in enumerate(manifest.entries):
            entry.run.build()
            if entry.data_id not in known:
                raise UNPACKER.damage_error()
            text = UNPACKER.member(packed, f"reports/{index}.json", MAX_JSON_BYTES)
            report = Report.model_validate_json(text)
            (winner_of(entry.run, report) or entry.run).build()
            if OPENED not in report.notices:
                report += Report(notices=[OPENED])
            name = f"predictions/{index}.npz"
            predictions = (
                _read_predictions(UNPACKER.member(packed, name)) if name in present else None
            )
            results.append((report, predictions))
        if manifest.version == 1:
            _upgrade(path, manifest, results)
        for namer in namers_since(manifest.version):
            manifest.datasets = list(map(namer.dataset, manifest.datasets))
            manifest.entries = list(map(namer.entry, manifest.entries))
            results = [(namer.report(report), predictions) for report, predictions in results]
    return manifest, results


def _read_my_report(path: Path) -> ReportDocument:
    with UNPACKER.open(path) as packed:
        if MY_REPORT not in packed.namelist():
            return ReportDocument()
        written = ReportDocument.from_bytes(UNPACKER.member(packed, MY_REPORT, MAX_JSON_BYTES))
    for item in written.items:
        if isinstance(item, PictureSnapshot):
            item.check_pixels()
    return written


def _upgrade(path: Path, manifest: Manifest, results: Results) -> None:
    datasets, entries = manifest.datasets, manifest.entries
    for index, data in enumerate(datasets):
        upgrade = upgrade_for(cache(partial(_read_table, path, index)))
        datasets[index] = data.but(source=upgrade.source(data.source))
        for at, (entry, (report, predictions)) in enumerate(zip(entries, results, strict=True)):
            if entry.data_id == data.id:
                entries[at], report = upgraded_entry(upgrade, entry, report, bool(predictions))
                results[at] = report, predictions


def _read_predictions(content: bytes) -> Predictions:
    with UNPACKER.open(io.BytesIO(content)) as arrays:
        if sum(member.file_size for member in arrays.infolist()) > len(content):
            raise UNPACKER.damage_error()  # ours are never compressed
    if not _is_well_formed(predictions := Predictions.from_bytes(content)):
        raise UNPACKER.damage_error()
    return predictions


def _is_well_formed(saved: Predictions) -> bool:
    vectors = (saved.rows, saved.parts, saved.weights, saved.actual, saved.predicted)
    indices = [(saved.rows, np.inf), (saved.parts, FIRST_FOLD + FOLDS)]  # each with its upper bound
    if n_classes := len(saved.classes):
        classes = (saved.actual, saved.predicted, np.array([saved.positive]))
        indices += [(values, n_classes) for values in classes]
    return (
        len(saved) > 0
        and all(values.shape == (len(saved),) for values in vectors)
        and saved.probabilities.shape == (len(saved), n_classes)
        and all(values.dtype.kind in "iuf" for values in (*vectors, saved.probabilities))
        and all(at.dtype.kind in "iu" and 0 <= at.min() <= at.max() < end for at, end in indices)
    )
