"""An owner's uploaded files. Each is kept, so that it can be read again with other options."""

import shutil
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple
from uuid import uuid4

from analytics.base.partition import Partition
from analytics.compose.preparation.field_settings import SINGLE_ROLES
from analytics.compose.run import FieldSetting, Source, Spec
from analytics.dataset.fields import Level
from analytics.dataset.profile import Profile
from analytics.deleting import delete
from analytics.errors import InputError
from analytics.jobs.jobs import Job
from analytics.reading.formats.compressed import ending
from analytics.reading.options import Unclear
from analytics.reading.reader import read_table
from analytics.storage.records import SavedData
from analytics.storage.usage import WAITING
from analytics.workspace.datasets import Datasets

Kind = tuple[bool, Level]  # how a field was read: whether as numbers, and its level


class Waiting(NamedTuple):
    """A file that cannot be read until its owner makes a choice."""

    id: str
    name: str
    problem: str
    choices: Sequence[tuple[str, dict[str, Any]]] = ()  # each answer's label, and its options
    options: Mapping[str, Any] = {}  # those chosen so far


class CarriedSettings(Spec):
    """The owner's settings, kept from reading to reading, even those that one could not use."""

    fields: dict[str, FieldSetting] = {}
    partition: Partition = Partition()
    kinds: dict[str, Kind] = {}  # of the file's own fields, when their settings were chosen
    given: Source | None = None  # what the last reading started out with, to tell later edits by
    kept: str = ""  # the data set that holds the models of an earlier reading

    def with_edits(self, source: Source, stored: Profile) -> "CarriedSettings":
        """These settings, with whatever the owner has changed since the last reading."""
        before = self.given.fields if self.given else {}
        edits = {name: new for name, new in source.fields.items() if new != before.get(name)}
        claimed = {setting.role for setting in edits.values()} & set(SINGLE_ROLES)
        undone = before.keys() - source.fields.keys()
        fields = {
            name: old
            for name, old in self.fields.items()
            if old.role not in claimed and name not in undone
        }
        is_moved = not self.given or source.partition != self.given.partition
        chosen = {*edits, source.partition.by if is_moved else None}
        kinds = {name: kind for name, kind in _kinds(stored).items() if name in chosen}
        return self.but(
            fields=fields | edits,
            partition=source.partition if is_moved else self.partition,
            kinds=self.kinds | kinds,
        )

    def apply(self, earlier: Source, fresh: Source, stored: Profile) -> Source:
        """The Source of the table as read now, without settings of fields that have changed."""
        kinds = _kinds(stored)

        def is_unchanged(name: str) -> bool:
            return name not in self.kinds or kinds.get(name) == self.kinds[name]

        fields = {name: setting for name, setting in self.fields.items() if is_unchanged(name)}
        if all(setting.role != "target" for setting in fields.values()):
            fields = fresh.fields | fields
        is_lost = self.partition.by and not is_unchanged(self.partition.by)
        partition = fresh.partition if is_lost else self.partition
        return earlier.but(data=fresh.data, fields=fields, partition=partition)


def _kinds(stored: Profile) -> dict[str, Kind]:
    return {name: (own.numeric, own.field.level) for name, own in stored.summaries.items()}


@dataclass(frozen=True)
class Uploads:
    datasets: Datasets

    @property
    def waiting(self) -> Waiting | None:
        saved = self.datasets.setting(WAITING)
        return Waiting(*saved) if saved and self._find(saved[0]) else None

    def path(self, id: str) -> Path | None:
        """The file behind the waiting upload or a data set. Samples and shared data have none."""
        return self._find(id if self._is_waiting(id) else self.datasets.get(id).id)

    def read(self, job: Job, path: Path, name: str, *, switch: bool = True) -> SavedData | None:
        """Make a data set of a new file. None means that it is now the waiting one."""
        self.discard()
        try:
            return self._read_new(job, path, name, {}, switch)
        except Exception:
            delete(path)
            raise

    def read_again(self, job: Job, id: str, options: dict[str, Any]) -> SavedData | None:
        """Read the waiting file or a data set's file with these options. None: it still waits."""
        path, waiting = self.path(id), self.waiting
        if path is None:
            raise InputError("The file behind this data set was not kept. Upload it again.")
        if waiting and waiting.id == id:
            return self._read_new(job, path, waiting.name, options, switch=True)
        read = partial(read_table, path, **options)
        earlier = self.datasets.get(id)
        copy = path.with_name(uuid4().hex + ending(path.name))
        about: dict[str, Any] = {"id": _id(copy), "file": earlier.file, "reading": options}
        try:
            shutil.copyfile(path, copy)
            with self.datasets.adding(job, earlier.name, read, **about) as data:
                return self._replace(self.datasets.get(id), data)
        except Exception:
            delete(copy)
            raise

    def discard(self) -> None:
        if (waiting := self.waiting) and (path := self._find(waiting.id)):
            delete(path)
            self.datasets.save_setting(WAITING, None)

    def _read_new(
        self, job: Job, path: Path, name: str, options: dict[str, Any], switch: bool
    ) -> SavedData | None:
        datasets, id, read = self.datasets, _id(path), partial(read_table, path, **options)
        about: dict[str, Any] = {"id": id, "file": name, "reading": options}
        try:
            with datasets.adding(job, name, read, switch=switch, **about) as data:
                if self._is_waiting(id):
                    datasets.save_setting(WAITING, None)
                return data
        except Unclear as problem:
            choices = [(choice.label, choice.options) for choice in problem.choices]
            with datasets.within_quota():
                if not self._is_waiting(id):
                    self.discard()  # one that came in meanwhile, which nothing would count
                datasets.save_setting(WAITING, Waiting(id, name, str(problem), choices, options))
            return None

    def _is_waiting(self, id: str) -> bool:
        return bool((waiting := self.waiting) and waiting.id == id)

    def _replace(self, earlier: SavedData, data: SavedData) -> SavedData:
        """Put `data` in the place of `earlier`, which stays only if models were fitted to it."""
        datasets, store = self.datasets, self.datasets.store
        choices = CarriedSettings.model_validate(datasets.setting(f"choices:{earlier.id}", {}))
        choices = choices.with_edits(earlier.source, datasets.stored_profile(earlier.id))
        source = choices.apply(earlier.source, data.source, datasets.stored_profile(data.id))
        with store.transaction():
            # Models belong to their table, so a reading that gives it again takes them back.
            known = (other for other in datasets.all() if other.id in (earlier.id, choices.kept))
            if keeper := next((old for old in known if old.source.data == source.data), None):
                datasets.remove(data.id)
                datasets.choose(keeper.id)
            keeper = keeper or data
            if keeper.id != earlier.id:
                if store.query("SELECT 1 FROM entries WHERE data_id=?", earlier.id):
                    datasets.rename(earlier.id, f"{earlier.name}, as read before")
                    choices = choices.but(kept=earlier.id)
                else:
                    self._move_settings(earlier.id, keeper.id)
                    datasets.remove(earlier.id)
            saved = choices.but(given=source).model_dump(mode="json")
            datasets.save_setting(f"choices:{keeper.id}", saved)
            datasets.change(keeper.id, lambda own: own.but(source=source, reading=data.reading))
            return datasets.rename(keeper.id, earlier.name)

    def _move_settings(self, old_id: str, new_id: str) -> None:
        """Give a data set another's settings, such as each lesson's form and the recipe's history."""
        sql = "UPDATE OR IGNORE settings SET name=replace(name, ?2, ?3) WHERE owner=?1"
        self.datasets.query(f"{sql} AND substr(name, -length(?2))=?2", f":{old_id}", f":{new_id}")

    def _find(self, id: str) -> Path | None:
        return next(self.datasets.workspace.uploads.glob(f"{id}.*"), None)


def _id(path: Path) -> str:
    return path.name.partition(".")[0]
