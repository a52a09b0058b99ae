"""Saved work in SQLite. Every query names its owner."""

import json
import shutil
import sqlite3
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import Any

from analytics.errors import InputError
from analytics.storage.changed_defaults import name_changed_defaults
from analytics.storage.migrations import Query, name_old_defaults
from analytics.storage.version_7 import count_everything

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
    count_everything,
)
INCREMENTAL = 2  # the mode of `auto_vacuum` in which the file shrinks when it is asked to
LOG_BYTES = 4 * 2**20  # at which SQLite copies its log into the file
SHRINK_PAGES = 256  # a megabyte


class Store:
    def __init__(self, path: Path) -> None:
        self._path, self._lock = path, threading.RLock()
        self._afterwards: list[Callable[[], None]] = []
        self._db = sqlite3.connect(path, check_same_thread=False, isolation_level=None)
        try:
            self._db.executescript(
                f"PRAGMA auto_vacuum={INCREMENTAL}; PRAGMA journal_mode=WAL; "
                "PRAGMA synchronous=NORMAL; PRAGMA foreign_keys=ON; "
                f"PRAGMA journal_size_limit={LOG_BYTES};"
            )
            self._migrate(path.parent)
        except BaseException:
            self._db.close()
            raise
        self.query("PRAGMA secure_delete=ON")

    def _migrate(self, home: Path) -> None:
        [(version,)] = self.query("PRAGMA user_version")
        if version > len(MIGRATIONS):
            raise InputError(f"{home} was saved by a newer Chalkfit. Upgrade to open it.")
        for number, step in enumerate(MIGRATIONS[version:], version + 1):
            if isinstance(step, str):
                self._db.executescript(f"BEGIN; {step} PRAGMA user_version={number}; COMMIT;")
                continue
            with self.transaction():
                step(self.query, home)
                self.query(f"PRAGMA user_version={number}")
        if self.query("PRAGMA auto_vacuum") != [(INCREMENTAL,)]:  # an older file must be rewritten
            with suppress(sqlite3.OperationalError):  # for want of room, so at the next start
                self.query("VACUUM")
                self.truncate_log()

    def query(self, sql: str, *values: Any) -> list[Any]:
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
        actions: list[Callable[[], None]] = []
        try:
            with self._lock:
                if self._db.in_transaction:
                    with self._savepoint():
                        yield
                    return
                self._afterwards = actions
                with self._db:
                    self._db.execute("BEGIN IMMEDIATE")
                    before = self._size
                    yield
                    if (size := self._size) > before:
                        self._check_room_to_grow(size)
        finally:
            for action in actions:
                action()

    @property
    def _size(self) -> int:
        """What the file's size will be once the log has been copied into it."""
        [(pages,)], [(each,)] = self.query("PRAGMA page_count"), self.query("PRAGMA page_size")
        return int(pages * each)

    def _check_room_to_grow(self, size: int) -> None:
        """A large change that fitted in the log alone would stay there, and take any room freed."""
        growth = size - self._path.stat().st_size
        if growth > LOG_BYTES and shutil.disk_usage(self._path.parent).free < 2 * growth:
            error = sqlite3.OperationalError("database or disk is full")
            error.sqlite_errorcode = sqlite3.SQLITE_FULL
            raise error

    @contextmanager
    def _savepoint(self) -> Iterator[None]:
        """Lets the transaction carry on without a part of it that failed."""
        self.query("SAVEPOINT part")
        try:
            yield
        except BaseException:
            if self._db.in_transaction:  # unless SQLite has undone it all, as on a full disk
                self.query("ROLLBACK TO part")
            raise
        finally:
            if self._db.in_transaction:
                self.query("RELEASE part")

    @property
    def in_transaction(self) -> bool:
        """Whether this thread is inside one."""
        with self._lock:
            return self._db.in_transaction

    def afterwards(self, action: Callable[[], None]) -> None:
        """Call `action` once this thread's transaction is over, either way. With none, call it now."""
        if self.in_transaction:
            self._afterwards.append(action)
        else:
            action()

    def setting(self, owner: str, name: str, default: Any = None) -> Any:
        rows = self.query("SELECT value FROM settings WHERE owner=? AND name=?", owner, name)
        return json.loads(rows[0][0]) if rows else default

    def save_setting(self, owner: str, name: str, value: Any) -> None:
        """An unchanged value writes nothing, so it succeeds even on a full disk."""
        sql = "INSERT INTO settings VALUES (?1, ?2, ?3) ON CONFLICT (owner, name) DO UPDATE"
        self.query(f"{sql} SET value=?3 WHERE value<>?3", owner, name, json.dumps(value))

    def delete_settings(self, owner: str, id: str) -> None:
        """Delete the settings that belong to a data set or a model: those named "...:id"."""
        sql = "DELETE FROM settings WHERE owner=?1 AND substr(name, -length(?2))=?2"
        self.query(sql, owner, f":{id}")

    @contextmanager
    def without_overwriting(self) -> Iterator[None]:
        """Leave deleted pages as they are, for `shrink`. Zeroing them takes as much room in the log."""
        with self._lock:
            self.query("PRAGMA secure_delete=FAST")
            try:
                yield
            finally:
                self.query("PRAGMA secure_delete=ON")

    @property
    def free_pages(self) -> int:
        return int(self.query("PRAGMA freelist_count")[0][0])

    def shrink(self) -> None:
        """Give the file's free pages back to the disk, in steps that let other queries in."""
        self.truncate_log()
        for _ in range(0, self.free_pages, SHRINK_PAGES):
            with self._lock:
                self._db.executescript(f"PRAGMA incremental_vacuum({SHRINK_PAGES})")
            time.sleep(0.001)  # or this thread would take the lock again at once
        self.truncate_log()

    def truncate_log(self) -> None:
        """Empty the write-ahead log, which still holds copies of deleted rows."""
        self.query("PRAGMA wal_checkpoint(TRUNCATE)")

    def close(self) -> None:
        with self._lock:
            self._db.close()
