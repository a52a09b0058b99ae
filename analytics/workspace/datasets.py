"""One owner's data sets."""

from collections.abc import Callable, Mapping
from functools import lru_cache
from typing import Any
from uuid import uuid4

from analytics.compose.preparation.field_settings import (
    configured,
    edit_fields,
    first_settings,
    without_redundant,
)
from analytics.compose.preparation.overview import Overview, overview
from analytics.compose.targets import na_words
from analytics.dataset.dataset import Dataset
from analytics.dataset.profile import Profile
from analytics.deleting import delete
from analytics.errors import InputError
from analytics.jobs import tasks
from analytics.jobs.jobs import Job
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
        about.setdefault("id", uuid4().hex)
        while True:
            hash, profile = self.store_table(job, make)
            data = SavedData(**about, name=name, source=first_settings(hash, profile))
            with self.store.transaction():
                if self.workspace.table(hash).exists():  # unless its last owner has just deleted it
                    return self.keep(data, profile, switch=switch)

    def store_table(self, job: Job, make: Callable[[], Dataset]) -> tuple[str, Profile]:
        """The hash and the profile of the table, for `keep`."""
        hash, profile = job.call(tasks.ingest, make, self.workspace.tables)
        try:
            self.workspace.check_room(self.owner, self.workspace.table(hash).stat().st_size)
        except InputError:
            self.workspace.forget_table(hash)
            raise
        return hash, profile

    def keep(self, data: SavedData, profile: Profile, *, switch: bool = True) -> SavedData:
        """Give this owner a reference to a stored table, and switch to it."""
        with self.store.transaction():
            data = data.but(name=unique_name(data.name, {other.name for other in self.all()}))
            records = (data.model_dump_json(), profile.model_dump_json())
            self.store.insert("datasets", data.id, self.owner, data.source.data, *records)
            if switch:
                self.choose(data.id)
        return data

    def change(self, id: str, change: Callable[[SavedData], SavedData]) -> SavedData:
        with self.store.transaction():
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
        data = self.get(id)
        with self.store.transaction():
            models = self.query("SELECT id FROM entries WHERE owner=? AND data_id=?", id)
            self.store.delete_settings(self.owner, id, *(model for (model,) in models))
            self.query("DELETE FROM datasets WHERE owner=? AND id=?", id)
        for upload in self.workspace.uploads.glob(f"{data.id}.*"):
            delete(upload)
        self.workspace.forget_table(data.source.data)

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
            job = Job(self.owner, self.workspace.pool)
            return self.workspace.compute(job, source.data, overview, source, target)
        if marker := profile.fields.get(source.partition.by or ""):
            profile = profile.with_fields({marker.name: source.partition.marked(marker)})
        return Overview(profile)

    def _column(self, column: str, id: str) -> str:
        rows = self.query(f"SELECT {column} FROM datasets WHERE owner=? AND id=?", id)
        if not rows:
            raise InputError("That data set is no longer here. Choose another.")
        return str(rows[0][0])
