"""The switch that seals an owner's test rows, and each table's record of fits and openings.

Records go by the stored table, so a copy of a data set, or a new partition, is under the same seal.
"""

from collections.abc import Callable
from typing import Any

from analytics.compose.run import Run, Spec
from analytics.errors import InputError
from analytics.storage.quotas import is_student
from analytics.storage.records import Entry, SealState
from analytics.workspace.owned import OwnedWork

SWITCH, RECORDS = "seal", "seals"  # the names of the settings


class SealRecord(Spec):
    """What has happened to one table's test rows since they were first sealed."""

    is_open: bool = False
    opened: bool = False  # ever, for what has been seen cannot be sealed away
    by_owner: bool = False  # while the switch was on, rather than after it was turned off
    unsealed_fits: int = 0  # before the seal, so their test figures were shown
    sealed_fits: int = 0  # from then until the first opening
    later_fits: int = 0
    partitions: tuple[str, ...] = ()  # those fitted with while the rows were sealed


class Seals(OwnedWork):
    """A class is an owner too, and its switch holds for all its students."""

    @property
    def is_required(self) -> bool:
        """Whether this is a student whose class has the switch on."""
        sql = "SELECT value FROM settings JOIN students ON owner=class_id WHERE id=? AND name=?"
        return is_student(self.owner) and ("true",) in self.query(sql, SWITCH)

    @property
    def is_on(self) -> bool:
        return bool(self.setting(SWITCH)) or self.is_required

    def records(self) -> dict[str, SealRecord]:
        saved = self.setting(RECORDS, {})
        return {table: SealRecord.model_validate(record) for table, record in saved.items()}

    def record(self, table: str) -> SealRecord:
        return self.records().get(table) or SealRecord()

    def is_sealed(self, table: str) -> bool:
        return self.is_on and not self.record(table).is_open

    def covers(self, run: Run) -> bool:
        """Whether a fit of this Run must do without its test rows. A sealed one waits to be opened."""
        if run.sealed:
            return not self.record(run.source.data).is_open
        return self.is_sealed(run.source.data) and run.has_test_rows

    def switch(self, on: bool) -> None:
        if self.is_required and not on:
            raise InputError("Your teacher keeps the test rows sealed. You can still open them.")
        with self.store.transaction():
            if on and not self.is_on:
                self.seal_all()
            self.save_setting(SWITCH, on)

    def seal_all(self) -> None:
        for table in self.records():
            self.change(table, lambda record: record.but(is_open=False))

    def seal_again(self, table: str) -> None:
        self.change(table, lambda record: record.but(is_open=False))

    def open(self, table: str) -> None:
        def opened(record: SealRecord) -> SealRecord:
            return record.but(is_open=True, opened=True, by_owner=record.by_owner or self.is_on)

        self.change(table, opened)

    def count_fit(self, run: Run, siblings: list[Entry]) -> SealState:
        """Record a new model, and say when it was fitted. `siblings` are its table's others."""
        table, partition = run.source.data, str(run.partition)
        if not (self.is_on or table in self.records()):
            return "unsealed"
        if not run.has_test_rows:
            method = run.build()
            if self.is_sealed(table) and method.uses_partition and method.targets:
                self._note_partition(table, partition)  # it may have used the sealed answers
            return "unsealed"
        self.note_fit(run)
        if (record := self.record(table)).opened:
            self.change(table, lambda _: record.but(later_fits=record.later_fits + 1))
            return "after_opening"
        seen = max(record.unsealed_fits, unsealed_fits(siblings))
        counted = record.but(unsealed_fits=seen, sealed_fits=record.sealed_fits + 1)
        self.change(table, lambda _: counted)
        self._note_partition(table, partition)
        return "sealed"

    def _note_partition(self, table: str, partition: str) -> None:
        tried = tuple(dict.fromkeys([*self.record(table).partitions, partition]))
        self.change(table, lambda record: record.but(partitions=tried))

    def note_fit(self, run: Run) -> None:
        """With the switch off, a fit shows test figures, and so opens rows that had been sealed."""
        if not (run.sealed or self.is_on):
            self.open(run.source.data)

    def adopt(self, records: dict[str, SealRecord]) -> None:
        """Take records from a workspace file, but for tables of which this owner has their own."""
        with self.store.transaction():
            if given := {table: _plain(record) for table, record in records.items()}:
                self.save_setting(RECORDS, given | self.setting(RECORDS, {}))

    def change(self, table: str, change: Callable[[SealRecord], SealRecord]) -> None:
        with self.store.transaction():
            changed = _plain(change(self.record(table)))
            self.save_setting(RECORDS, self.setting(RECORDS, {}) | {table: changed})


def _plain(record: SealRecord) -> dict[str, Any]:
    return record.model_dump(mode="json", exclude_defaults=True)


def unsealed_fits(entries: list[Entry]) -> int:
    """How many of these models showed their test figures before any seal."""
    return sum(entry.fitted == "unsealed" and entry.run.has_test_rows for entry in entries)
