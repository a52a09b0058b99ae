"""An owner's uploaded files. Each is kept, so that it can be read again with other options."""

import shutil
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple
from uuid import uuid4

from analytics.errors import InputError
from analytics.jobs.jobs import Job
from analytics.reading.formats.compressed import ending
from analytics.reading.options import Unclear
from analytics.reading.reader import read_table
from analytics.storage.records import SavedData
from analytics.workspace.datasets import Datasets
from analytics.workspace.rereading import Choices

WAITING = "unclear upload"


class Waiting(NamedTuple):
    """A file that cannot be read until its owner makes a choice."""

    id: str
    name: str
    problem: str
    choices: Sequence[tuple[str, dict[str, Any]]] = ()  # each answer's label, and its options
    options: Mapping[str, Any] = {}  # those chosen so far


@dataclass(frozen=True)
class Uploads:
    datasets: Datasets

    @property
    def waiting(self) -> Waiting | None:
        saved = self.datasets.workspace.store.setting(self.datasets.owner, WAITING)
        return Waiting(*saved) if saved and self._find(saved[0]) else None

    def path(self, id: str) -> Path | None:
        """The file behind the waiting upload or a data set. Samples and shared data have none."""
        is_waiting = self.waiting and self.waiting.id == id
        return self._find(id if is_waiting else self.datasets.get(id).id)

    def read(self, job: Job, path: Path, name: str, *, switch: bool = True) -> SavedData | None:
        """Shelve a file that has just arrived. None means that it is now the waiting one."""
        self.discard()
        try:
            return self._read_new(job, path, name, {}, switch)
        except Exception:
            path.unlink()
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
        copy = Path(shutil.copyfile(path, path.with_name(uuid4().hex + ending(path.name))))
        try:
            data = self.datasets.add(
                job, earlier.name, read, id=_id(copy), file=earlier.file, reading=options
            )
        except Exception:
            copy.unlink()
            raise
        return self._succeed(self.datasets.get(id), data)

    def discard(self) -> None:
        if (waiting := self.waiting) and (path := self._find(waiting.id)):
            path.unlink()
            self._wait(None)

    def _read_new(
        self, job: Job, path: Path, name: str, options: dict[str, Any], switch: bool
    ) -> SavedData | None:
        read = partial(read_table, path, **options)
        try:
            data = self.datasets.add(
                job, name, read, switch=switch, id=_id(path), file=name, reading=options
            )
        except Unclear as problem:
            choices = [(choice.label, choice.options) for choice in problem.choices]
            self._wait(Waiting(_id(path), name, str(problem), choices, options))
            return None
        self._wait(None)
        return data

    def _succeed(self, earlier: SavedData, data: SavedData) -> SavedData:
        """Put `data` in the place of `earlier`, which stays only if models were fitted to it."""
        datasets, store = self.datasets, self.datasets.workspace.store
        choices = Choices.model_validate(store.setting(datasets.owner, f"choices:{earlier.id}", {}))
        choices = choices.updated(earlier.source, datasets.stored_profile(earlier.id))
        source = choices.applied(earlier.source, data.source, datasets.stored_profile(data.id))
        with store.transaction():
            # Models belong to their table, so a reading that gives it again takes them back.
            same = (
                other
                for other in datasets.all()
                if other.id in (earlier.id, choices.kept) and other.source.data == source.data
            )
            if heir := next(same, None):
                datasets.remove(data.id)
                datasets.choose(heir.id)
            heir = heir or data
            if heir.id != earlier.id:
                if store.query("SELECT 1 FROM entries WHERE data_id=?", earlier.id):
                    datasets.rename(earlier.id, f"{earlier.name}, as read before")
                    choices = choices.but(kept=earlier.id)
                else:
                    self._hand_over_settings(earlier.id, heir.id)
                    datasets.remove(earlier.id)
            saved = choices.but(given=source).model_dump(mode="json")
            store.save_setting(datasets.owner, f"choices:{heir.id}", saved)
            datasets.change(heir.id, lambda own: own.but(source=source, reading=data.reading))
            return datasets.rename(heir.id, earlier.name)

    def _hand_over_settings(self, old_id: str, new_id: str) -> None:
        """Such as each lesson's form, and the recipe's history."""
        self.datasets.workspace.store.query(
            "UPDATE OR IGNORE settings SET name=replace(name, ?2, ?3) WHERE owner=?1 "
            "AND substr(name, -length(?2))=?2",
            *(self.datasets.owner, f":{old_id}", f":{new_id}"),
        )

    def _wait(self, waiting: Waiting | None) -> None:
        self.datasets.workspace.store.save_setting(self.datasets.owner, WAITING, waiting)

    def _find(self, id: str) -> Path | None:
        return next(self.datasets.workspace.uploads.glob(f"{id}.*"), None)


def _id(path: Path) -> str:
    return path.name.partition(".")[0]
