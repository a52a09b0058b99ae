"""Counts the bytes that an owner stores. It reads only indexes and the sizes of files."""

import os
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from analytics.storage.store import Store

WAITING = "unclear upload"  # the setting that names an upload which is not yet a data set
GIVEN = (
    "SELECT 1 FROM students JOIN datasets AS given WHERE students.id=?1 AND given.hash={} AND "
    "(given.owner=class_id OR given.owner IN "
    "(SELECT id FROM assignments WHERE assignments.class_id=students.class_id))"
)
TABLES = (
    "SELECT hash, group_concat(id), total(profile_size), max(profile_size), "
    f"EXISTS ({GIVEN.format('own.hash')}) "
    "FROM datasets AS own INDEXED BY datasets_sizes WHERE owner=?1 GROUP BY hash"
)
RESULTS = (
    "(SELECT total(entries.size + results.size + file_size) FROM entries INDEXED BY entries_sizes "
    "JOIN results INDEXED BY results_sizes USING (id) WHERE owner=?1)"
)


@dataclass(frozen=True)
class Usage:
    store: Store
    tables: Path
    uploads: Path

    def total(self, owner: str) -> int:
        """All that an owner refers to, whoever else does. One copy of a teacher's table is free."""
        rows = map(_size_of, ("report_items", "papers", "hand_ins"))
        [(size,)] = self.store.query(f"SELECT {' + '.join([RESULTS, *rows])}", owner)
        waiting = self.store.setting(owner, WAITING)
        ids, files = {waiting[0]} if waiting else set(), []
        for hash, copies, profiles, profile, is_given in self.store.query(TABLES, owner):
            if is_given:
                size += profiles - profile
            else:
                size += profiles
                ids.update(copies.split(","))
                files.append(self.tables / f"{hash}.parquet")
        if ids:
            with os.scandir(self.uploads) as found:
                files += [Path(own) for own in found if own.name.partition(".")[0] in ids]
        for path in files:
            with suppress(FileNotFoundError):
                size += path.stat().st_size
        return int(size) + self.settings(owner)

    def settings(self, owner: str) -> int:
        """The part of the total that is settings, with each data set's fields and recipe."""
        sql = f"SELECT {_size_of('settings')} + {_size_of('datasets')}"
        return int(self.store.query(sql, owner)[0][0])

    def given_tables(self, owner: str) -> list[Path]:
        """Those of a student's tables that came from their class or from its homework."""
        sql = f"SELECT hash FROM datasets AS own WHERE owner=?1 AND EXISTS ({GIVEN.format('own.hash')})"
        return [self.tables / f"{hash}.parquet" for (hash,) in self.store.query(sql, owner)]

    def is_free(self, owner: str, hash: str) -> bool:
        """Whether this is a table from their teacher, of which they have no copy yet."""
        own = "SELECT 1 FROM datasets WHERE owner=?1 AND hash=?2"
        return bool(self.store.query(f"{GIVEN.format('?2')} AND NOT EXISTS ({own})", owner, hash))


def _size_of(table: str) -> str:
    return f"(SELECT total(size) FROM {table} INDEXED BY {table}_sizes WHERE owner=?1)"
