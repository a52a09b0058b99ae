"""Adds a workspace file's contents to an owner's work: all of them, or none.

They are stored bit by bit under an owner of their own, and change hands in one short transaction.
The file may come from anyone. Its ids are replaced, and its tables are hashed afresh, since a hash
that was taken on trust would open someone else's table.
"""

from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import Any
from uuid import uuid4

from analytics.compose.run import Run
from analytics.dataset.profile import Profile
from analytics.jobs.jobs import Job
from analytics.reading.options import Reading
from analytics.storage.quotas import OverQuota, is_student
from analytics.storage.records import Entry, SavedData
from analytics.tables.derivation import RawTable
from analytics.words import unique_name
from analytics.workspace.archive import reading
from analytics.workspace.archive.contents import Manifest
from analytics.workspace.home_folder import UNOPENED
from analytics.workspace.my_report.document import ReportDocument
from analytics.workspace.my_report.editing import MyReport
from analytics.workspace.sealing.seals import SWITCH
from analytics.workspace.user import User

LONGEST_NAME = 250  # more than any that Chalkfit gives, with its "(2)" or ", as read before"
ELSEWHERE = "The file also opens in a Chalkfit on your own computer, which has no such limit."


def open_archive(user: User, job: Job, path: Path) -> None:
    """An owner's files open one at a time, so that each is judged by the room that is really left."""
    with user.workspace.lock(f"opening:{user.owner}"):
        opening = Opening(user, job, path)
        try:
            user.workspace.check_room(user.owner, job.call(reading.declared_size, path))
            manifest, batches = job.call(reading.read_manifest, path)
            written = job.call(reading.read_my_report, path)
            opening.hold_datasets(manifest)
            opening.hold_models(manifest, batches)
            opening.hand_over(manifest, written)
        except OverQuota as error:
            raise OverQuota(f"{error} {ELSEWHERE}") from None
        finally:
            for data in opening.holder.datasets.all():
                opening.holder.datasets.remove(data.id)


class Opening:
    """One file on its way in."""

    def __init__(self, user: User, job: Job, path: Path) -> None:
        self.user, self.job, self.path = user, job, path
        self.holder = User(user.workspace, UNOPENED + uuid4().hex)
        self.datasets: dict[str, SavedData] = {}  # by their ids in the file
        self.rows: dict[str, int] = {}  # of those data sets
        self.held_bytes = 0

    def hold_datasets(self, manifest: Manifest) -> None:
        ids, names = (
            {data.id: uuid4().hex for data in manifest.datasets},
            self.user.datasets.names(),
        )
        first: dict[str, SavedData] = {}  # to use each table, by the hash that the file gives that
        members = manifest.tables
        for data in manifest.datasets:
            names.add(name := unique_name(data.name[:LONGEST_NAME], names))
            fresh = SavedData(
                id=ids[data.id],
                name=name,
                source=data.source,
                reading=Reading.parse(data.reading).changed(),
                derivation=data.derivation and data.derivation.with_tables(partial(_renamed, ids)),
            )
            if same := first.get(table := data.source.data):
                profile = self.holder.datasets.stored_profile(same.id)
                self._hold(data.id, fresh, same.source.data, profile)
            else:
                make = partial(reading.UNPACKER.table, self.path, members[table])
                with self.user.datasets.stored_table(self.job, make, self.held_bytes) as stored:
                    self.held_bytes += self.user.workspace.table(stored[0]).stat().st_size
                    first[table] = self._hold(data.id, fresh, *stored)

    def _hold(self, id: str, data: SavedData, hash: str, profile: Profile) -> SavedData:
        data = data.but(source=data.source.but(data=hash))
        records = data.model_dump_json(), profile.model_dump_json()
        self.held_bytes += sum(map(len, records))
        self.user.workspace.check_quota(self.user.owner, self.held_bytes)
        self.user.store.insert("datasets", data.id, self.holder.owner, hash, *records)
        self.datasets[id], self.rows[id] = data, profile.rows
        return data

    def hold_models(self, manifest: Manifest, batches: list[range]) -> None:
        """A worker writes the predictions itself, and sends a few reports at a time."""
        workspace, names = self.user.workspace, {entry.name for entry in self.user.board.all()}
        tables = manifest.tables
        members = {data.id: tables[data.source.data] for data in manifest.datasets}
        for batch in batches:
            with ExitStack() as stack:
                wanted = []
                for index in batch:
                    entry, file = manifest.entries[index], workspace.new_predictions()
                    table = members[entry.data_id], self.rows[entry.data_id]
                    wanted.append(reading.Wanted(index, entry, *table, stack.enter_context(file)))
                found = self.job.call(reading.read_models, self.path, manifest.version, wanted)
                models = []
                for (entry, report), own in zip(found, wanted, strict=True):
                    names.add(name := unique_name(entry.name[:LONGEST_NAME], names))
                    moved = _moved_to(self.datasets[entry.data_id], entry).but(name=name)
                    models.append((moved, report, own.file))
                    self.held_bytes += len(report) + (own.file.exists() and own.file.stat().st_size)
                workspace.check_quota(self.user.owner, self.held_bytes)
                with workspace.store.transaction():
                    for model in models:
                        self.holder.board.insert(*model)

    def hand_over(self, manifest: Manifest, written: ReportDocument) -> None:
        user, seals = self.user, self.user.board.seals
        records = {
            self.datasets[data.id].source.data: manifest.seals[data.source.data]
            for data in manifest.datasets
            if data.source.data in manifest.seals
        }
        with user.within_quota():
            self.job.check_cancelled()  # as when the student has been removed
            for table in ("datasets", "entries"):
                user.query(f"UPDATE {table} SET owner=? WHERE owner=?", self.holder.owner)
            if manifest.datasets:
                user.datasets.choose(self.datasets[manifest.datasets[-1].id].id)
            seals.adopt(records)
            if manifest.seal and not seals.is_on:
                user.save_setting(SWITCH, True)
            MyReport(user).append(written)
            if not is_student(user.owner):  # a teacher sees only what was solved in the class
                practice = {key: dict(attempt) for key, attempt in manifest.practice.items()}
                user.save_setting("practice", practice | user.setting("practice", {}))


def _renamed(ids: dict[str, str], table: RawTable) -> RawTable:
    """A raw table under its new id. Its file is not in the workspace, so no script can read it."""
    id = ids.setdefault(table.id, uuid4().hex)
    return RawTable(id=id, name=table.name[:LONGEST_NAME], fields=table.fields)


def _moved_to(data: SavedData, entry: Entry) -> Entry:
    def rehashed(value: Any) -> Any:
        """Runs may lie within runs, as in an ensemble, and each names a table."""
        if isinstance(value, list):
            return [rehashed(item) for item in value]
        if not isinstance(value, dict):
            return value
        if isinstance(source := value.get("source"), dict) and "data" in source:
            value = value | {"source": source | {"data": data.source.data}}
        return {key: rehashed(item) for key, item in value.items()}

    def moved(run: Run) -> Run:
        return Run.model_validate(rehashed(run.model_dump(mode="json")))

    return entry.but(
        id=uuid4().hex,
        data_id=data.id,
        run=moved(entry.run),
        winner=entry.winner and moved(entry.winner),
        judged_on=f"{data.source.data}:{entry.judged_on.partition(':')[2]}",
    )
