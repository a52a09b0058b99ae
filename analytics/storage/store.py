"""Saved work in SQLite. Every query names its owner."""

import json
import sqlite3
import threading
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from functools import partial
from pathlib import Path
from typing import Any

from analytics.errors import InputError
from analytics.storage.changed_defaults import name_changed_defaults
from analytics.storage.migrations import Query, name_old_defaults

# A script or a function for each version of the format. Never edit a released one: append another.
MIGRATIONS: tuple[str | Callable[[Query, Path], None], ...] = (
    """
    CREATE TABLE datasets (
        id TEXT PRIMARY KEY, owner TEXT NOT NULL, hash TEXT NOT NULL,
        record TEXT NOT NULL, profile TEXT NOT NULL);
    CREATE INDEX datasets_by_owner ON datasets (owner);
    CREATE TABLE entries (
        id TEXT PRIMARY KEY, owner TEXT NOT NULL,
        data_id TEXT NOT NULL REFERENCES datasets ON DELETE CASCADE, record TEXT NOT NULL);
    CREATE INDEX entries_by_owner ON entries (owner);
    CREATE TABLE results (
        id TEXT PRIMARY KEY REFERENCES entries ON DELETE CASCADE,
        report TEXT NOT NULL, predictions BLOB);
    CREATE TABLE settings (
        owner TEXT NOT NULL, name TEXT NOT NULL, value TEXT NOT NULL, PRIMARY KEY (owner, name));
    CREATE TABLE classes (id TEXT PRIMARY KEY, code TEXT NOT NULL UNIQUE, record TEXT NOT NULL);
    CREATE TABLE students (
        id TEXT PRIMARY KEY, class_id TEXT NOT NULL REFERENCES classes ON DELETE CASCADE,
        nickname TEXT NOT NULL, key TEXT NOT NULL UNIQUE);
    CREATE INDEX students_by_class ON students (class_id);
    CREATE TABLE challenges (
        id TEXT PRIMARY KEY, class_id TEXT NOT NULL REFERENCES classes ON DELETE CASCADE,
        record TEXT NOT NULL);
    CREATE TABLE submissions (
        challenge_id TEXT NOT NULL REFERENCES challenges ON DELETE CASCADE,
        student_id TEXT NOT NULL REFERENCES students ON DELETE CASCADE,
        run TEXT NOT NULL, name TEXT NOT NULL, public REAL, private REAL,
        UNIQUE (challenge_id, student_id, run));
    """,
    name_old_defaults,
    partial(name_changed_defaults, 3),
    partial(name_changed_defaults, 4),
    """
    CREATE TABLE roster (
        id TEXT PRIMARY KEY REFERENCES students ON DELETE CASCADE, record TEXT NOT NULL);
    CREATE TABLE assignments (
        id TEXT PRIMARY KEY, class_id TEXT NOT NULL REFERENCES classes ON DELETE CASCADE,
        record TEXT NOT NULL);
    CREATE TABLE papers (
        assignment_id TEXT NOT NULL REFERENCES assignments ON DELETE CASCADE,
        owner TEXT NOT NULL, record TEXT NOT NULL, PRIMARY KEY (assignment_id, owner));
    CREATE TABLE hand_ins (
        id TEXT PRIMARY KEY, assignment_id TEXT NOT NULL, owner TEXT NOT NULL, report BLOB NOT NULL,
        FOREIGN KEY (assignment_id, owner) REFERENCES papers ON DELETE CASCADE);
    CREATE INDEX hand_ins_by_paper ON hand_ins (assignment_id, owner);
    CREATE TABLE polls (
        id TEXT PRIMARY KEY, class_id TEXT NOT NULL REFERENCES classes ON DELETE CASCADE,
        record TEXT NOT NULL);
    CREATE TABLE votes (
        poll_id TEXT NOT NULL REFERENCES polls ON DELETE CASCADE,
        student_id TEXT NOT NULL REFERENCES students ON DELETE CASCADE,
        answer TEXT NOT NULL, PRIMARY KEY (poll_id, student_id));
    CREATE TABLE report_items (
        id TEXT PRIMARY KEY, owner TEXT NOT NULL, record TEXT NOT NULL, picture BLOB);
    CREATE INDEX report_items_by_owner ON report_items (owner);
    """,
    partial(name_changed_defaults, 6),
)


class Store:
    def __init__(self, path: Path) -> None:
        self._path, self._lock, self._thread = path, threading.RLock(), threading.local()
        self._db = sqlite3.connect(path, check_same_thread=False, isolation_level=None)
        self._db.executescript(
            "PRAGMA journal_mode=WAL; PRAGMA synchronous=NORMAL; PRAGMA foreign_keys=ON; "
            "PRAGMA secure_delete=ON;"
        )
        (version,) = self._db.execute("PRAGMA user_version").fetchone()
        if version > len(MIGRATIONS):
            raise InputError(f"{path.parent} was saved by a newer Chalkfit. Upgrade to open it.")
        for number, step in enumerate(MIGRATIONS[version:], version + 1):
            if isinstance(step, str):
                self._db.executescript(f"BEGIN; {step} PRAGMA user_version={number}; COMMIT;")
                continue
            with self.transaction():
                step(self.query, path.parent)
                self.query(f"PRAGMA user_version={number}")

    def query(self, sql: str, *values: Any) -> list[Any]:
        if reader := self._reader:
            return reader.execute(sql, values).fetchall()
        with self._lock:
            return self._db.execute(sql, values).fetchall()

    def insert(self, table: str, *values: Any) -> None:
        """Add a row, with a value for each column in the order of `MIGRATIONS`."""
        self.query(f"INSERT INTO {table} VALUES ({', '.join('?' * len(values))})", *values)

    def update_record(self, table: str, record: Any) -> None:
        self.query(f"UPDATE {table} SET record=? WHERE id=?", record.model_dump_json(), record.id)

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """All the queries inside happen, or none, with no other thread's in between."""
        if self._reader:  # which no other thread's queries reach
            yield
            return
        with self._lock:
            if self._db.in_transaction:
                yield
                return
            with self._db:
                self._db.execute("BEGIN IMMEDIATE")
                yield

    @contextmanager
    def snapshot(self) -> Iterator[sqlite3.Connection]:
        """For long reads. This thread's queries see the work as last committed, and hold no one up.

        They go to a read-only connection of their own, which is also given.
        """
        if reader := self._reader:
            yield reader
            return
        with closing(sqlite3.connect(self._path, isolation_level=None)) as reader:
            reader.executescript("PRAGMA query_only=ON; BEGIN;")
            self._thread.reader = reader
            try:
                yield reader
            finally:
                self._thread.reader = None

    @property
    def _reader(self) -> sqlite3.Connection | None:
        return getattr(self._thread, "reader", None)

    def setting(self, owner: str, name: str, default: Any = None) -> Any:
        rows = self.query("SELECT value FROM settings WHERE owner=? AND name=?", owner, name)
        return json.loads(rows[0][0]) if rows else default

    def save_setting(self, owner: str, name: str, value: Any) -> None:
        """An unchanged value writes nothing, so it succeeds even on a full disk."""
        sql = "INSERT INTO settings VALUES (?1, ?2, ?3) ON CONFLICT (owner, name) DO UPDATE"
        self.query(f"{sql} SET value=?3 WHERE value<>?3", owner, name, json.dumps(value))

    def delete_settings(self, owner: str, *ids: str) -> None:
        """Delete the settings that belong to these data sets or models: those named "...:id"."""
        sql = "DELETE FROM settings WHERE owner=?1 AND substr(name, -length(?2))=?2"
        for id in ids:
            self.query(sql, owner, f":{id}")

    def truncate_log(self) -> None:
        """Empty the write-ahead log, which still holds copies of deleted rows."""
        self.query("PRAGMA wal_checkpoint(TRUNCATE)")

    def close(self) -> None:
        with self._lock:
            self._db.close()
