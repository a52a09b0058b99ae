"""One owner's data sets."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from functools import lru_cache, partial
from typing import Any
from uuid import uuid4

import pyarrow as pa
import pyarrow.parquet as pq

from analytics.compose.preparation.field_settings import (
    configured,
    edit_fields,
    first_settings,
    without_redundant,
)
from analytics.compose.preparation.overview import Overview, overview
from analytics.compose.targets import na_words
from analytics.dataset.dataset import Dataset, as_dataset
from analytics.dataset.profile import Profile
from analytics.deleting import delete
from analytics.errors import InputError
from analytics.jobs import tasks
from analytics.jobs.jobs import Job
from analytics.storage.quotas import Quota
from analytics.storage.records import Entry, SavedData
from analytics.words import unique_name
from analytics.workspace.owned import OwnedWork

LONGEST_NAME = 120
_parse_profile = lru_cache(maxsize=64)(Profile.model_validate_json)


class Datasets(OwnedWork):
    def all(self) -> list[SavedData]:
        rows = self.query("SELECT record FROM datasets WHERE owner=? ORDER BY rowid")
        return [SavedData.model_validate_json(record) for (record,) in rows]

    def get(self, id: str) -> SavedData:
        return SavedData.model_validate_json(self._column("record", id))

    @property
    def current(self) -> SavedData | None:
        saved, chosen = self.all(), self.setting("data")
        return next((data for data in saved if data.id == chosen), saved[-1] if saved else None)

    def choose(self, id: str) -> None:
        self.save_setting("data", self.get(id).id)

    def add(
        self, job: Job, name: str, make: Callable[[], Dataset], *, switch: bool = True, **about: Any
    ) -> SavedData:
        """Store the table that `make` builds in a worker, and switch to it."""
        with self.adding(job, name, make, switch=switch, **about) as data:
            return data

    @contextmanager
    def adding(
        self, job: Job, name: str, make: Callable[[], Dataset], *, switch: bool = True, **about: Any
    ) -> Iterator[SavedData]:
        """`add`, with a block that is part of its transaction: what that deletes makes room."""
        about.setdefault("id", uuid4().hex)
        with self.stored_table(job, make) as (hash, profile), self.within_quota():
            data = SavedData(**about, name=name, source=first_settings(hash, profile))
            yield self.keep(data, profile, switch=switch)

    @contextmanager
    def stored_table(
        self, job: Job, make: Callable[[], Dataset], pending: int = 0
    ) -> Iterator[tuple[str, Profile]]:
        """`store_table`, and a transaction in which to refer to the table. Else it is deleted."""
        while True:
            hash, profile = self.store_table(job, make, pending)
            try:
                with self.store.transaction():
                    if self.workspace.table(hash).exists():  # unless its last owner just deleted it
                        yield hash, profile
                        return
            finally:
                self.workspace.forget_table(hash)

    def store_table(
        self, job: Job, make: Callable[[], Dataset], pending: int = 0
    ) -> tuple[str, Profile]:
        """The table's hash and profile, for `keep`. `pending` bytes will soon be the owner's too."""
        self.workspace.check_room(self.owner)
        if quota := self.workspace.quota(self.owner):
            make = partial(_unless_too_large, make, quota._replace(used=quota.used + pending))
        return job.call(tasks.ingest, make, self.workspace.tables)

    def keep(self, data: SavedData, profile: Profile, *, switch: bool = True) -> SavedData:
        """Give this owner a reference to a stored table, and switch to it."""
        is_free = self.workspace.usage.is_free(self.owner, data.source.data)
        text = profile.model_dump_json()
        with self.store.transaction() if is_free else self.within_quota():
            data = data.but(name=unique_name(data.name, self.names()))
            records = data.model_dump_json(), text
            self.store.insert("datasets", data.id, self.owner, data.source.data, *records)
            if switch:
                self.choose(data.id)
        return data

    def names(self) -> set[str]:
        sql = "SELECT json_extract(record, '$.name') FROM datasets WHERE owner=?"
        return {name for (name,) in self.query(sql)}

    def change(self, id: str, change: Callable[[SavedData], SavedData]) -> SavedData:
        with self.within_quota(is_setting=True):
            data = change(self.get(id))
            self.store.update_record("datasets", data)
        return data

    def rename(self, id: str, name: str) -> SavedData:
        """Rename a data set, in its models' settings too."""
        if not (name := name.strip()[:LONGEST_NAME]):
            raise InputError("A data set needs a name.")
        with self.store.transaction():
            name = unique_name(name, {other.name for other in self.all() if other.id != id})
            sql = "SELECT record FROM entries WHERE owner=? AND data_id=?"
            for (record,) in self.query(sql, id):
                entry = Entry.model_validate_json(record)
                self.store.update_record(
                    "entries", entry.but(settings=entry.settings | {"Data": name})
                )
            return self.change(id, lambda data: data.but(name=name))

    def edit_fields(self, id: str, edits: Mapping[str, Mapping[str, Any]]) -> SavedData:
        """`edits` gives a new "level" or "role" by field. The recipe's own fields can be edited too."""
        data = self.get(id)
        stored = editable = self.stored_profile(id)
        for name, edit in edits.items():
            if edit.get("role") == "partition" and name not in stored.summaries:
                raise InputError(f"{name} cannot be the partition, which comes before the recipe.")
        if data.source.recipe:
            summaries = self.profile(data).summaries | stored.summaries
            editable = stored.model_copy(update={"summaries": summaries})

        def edited(saved: SavedData) -> SavedData:
            source = edit_fields(saved.source, editable, edits)
            return saved.but(source=without_redundant(source, stored, saved.source))

        return self.change(id, edited)

    def remove(self, id: str) -> None:
        """Delete a data set, its upload, its models and their settings."""
        data, workspace = self.get(id), self.workspace

        def remove_models() -> None:
            for (model,) in self.query("SELECT id FROM entries WHERE owner=? AND data_id=?", id):
                self.remove_model(model)

        def delete_files() -> None:
            if not self.query("SELECT 1 FROM datasets WHERE owner=? AND id=?", id):
                for upload in workspace.uploads.glob(f"{data.id}.*"):
                    delete(upload)
                workspace.forget_table(data.source.data)

        def delete_rows() -> None:
            remove_models()  # any that were fitted meanwhile
            self.store.delete_settings(self.owner, id)
            self.query("DELETE FROM datasets WHERE owner=? AND id=?", id)
            self.store.afterwards(delete_files)

        remove_models()  # one at a time, since a single transaction would hold everyone up
        workspace.delete(delete_rows)

    def remove_model(self, id: str) -> None:
        """Delete a model, its results and its settings."""

        def delete_rows() -> None:
            sql = "SELECT file FROM entries JOIN results USING (id) WHERE owner=? AND id=?"
            self.workspace.forget_predictions(*(file for (file,) in self.query(sql, id)))
            self.query("DELETE FROM entries WHERE owner=? AND id=?", id)
            self.store.delete_settings(self.owner, id)

        self.workspace.delete(delete_rows)

    def stored_profile(self, id: str) -> Profile:
        """The table as it was read."""
        return _parse_profile(self._column("profile", id))

    def profile(self, data: SavedData, target: str | None = None) -> Profile:
        return self.overview(data, target).profile

    def overview(self, data: SavedData, target: str | None = None) -> Overview:
        """The table as every page sees it: after the field settings and the recipe.

        The recipe is learned for the data set's own target, unless another is given.
        """
        source = data.source
        profile = configured(source, self.stored_profile(data.id))
        target = target or source.target
        summary = profile.summaries.get(target or "")
        may_leak = any(field.made_from for field in profile.fields.values())
        if (
            may_leak
            or any(step.on for step in source.recipe)
            or (summary and na_words(summary.categories))
        ):
            job = self.foreground("Running the recipe")
            return self.workspace.compute(job, source.data, overview, source, target)
        if marker := profile.fields.get(source.partition.by or ""):
            profile = profile.with_fields({marker.name: source.partition.marked(marker)})
        return Overview(profile)

    def _column(self, column: str, id: str) -> str:
        rows = self.query(f"SELECT {column} FROM datasets WHERE owner=? AND id=?", id)
        if not rows:
            raise InputError("That data set is no longer here. Choose another.")
        return str(rows[0][0])


def _unless_too_large(make: Callable[[], Dataset], quota: Quota) -> Dataset:
    """In a worker. A small file can hold a huge table, which must not reach the disk."""
    data = as_dataset(make())
    table = pa.Table.from_pandas(data.frame, preserve_index=False)
    if quota.used + table.nbytes > quota.limit:  # so it matters how well it packs
        pq.write_table(table, counter := pa.MockOutputStream())
        quota.check(counter.size())
    return data
