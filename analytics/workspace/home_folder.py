"""The home folder of a running server: what it stores, how much, and how room is given back."""

import secrets
import sqlite3
import threading
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from functools import partial
from pathlib import Path
from uuid import uuid4

from analytics.deleting import delete
from analytics.errors import InputError
from analytics.storage import quotas, saved_predictions
from analytics.storage.cache import FitCache
from analytics.storage.home import check_disk, claim, is_disk_full, sweep
from analytics.storage.reserve import Reserve
from analytics.storage.store import SHRINK_PAGES, Store
from analytics.storage.usage import Usage

# How an owner begins that holds a workspace file's contents until all have been read. No browser
# can come to be a student who is in no class.
UNOPENED = f"{quotas.STUDENT}unopened-"


class HomeFolder:
    def __init__(self, home: Path) -> None:
        self.home = home = home.resolve()
        self.tables, self.uploads = home / "tables", home / "uploads"
        self.predictions = home / saved_predictions.FOLDER
        for folder in (home, self.tables, self.uploads, self.predictions):
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        self.database = home / "chalkfit.sqlite"
        self._claim, self._is_closed = claim(home), False
        self._reserve = Reserve(home / "reserve")
        self.store = self._open_store()
        self.usage = Usage(self.store, self.tables, self.uploads)
        self._checking = ""  # the student whose quota the transaction under way will check
        self._deleting = threading.RLock()  # so that no one fills the reserve while it is needed
        self._locks: dict[str, AbstractContextManager[bool]] = {}
        self.cache = FitCache(home / "cache")
        self.delete(
            partial(self.store.query, "DELETE FROM datasets WHERE owner GLOB ?", f"{UNOPENED}*")
        )
        sweep(self.store, self.tables, self.uploads, self.predictions, self.cache.folder)
        self.cache.sweep_models(self.table)
        if not self.store.setting("", "secret"):
            self.store.save_setting("", "secret", secrets.token_hex(32))
        self.secret: str = self.store.setting("", "secret")

    def _open_store(self) -> Store:
        try:
            return self._reserve.spent_on(partial(Store, self.database))
        except (OSError, sqlite3.Error) as error:
            if not is_disk_full(error):
                raise
            self._claim.close()
            raise InputError(
                "Its disk is too full to open it, or to bring it up to this version. Nothing is lost. "
                "Free twice the size of chalkfit.sqlite, perhaps by deleting the folder “cache”."
            ) from error

    def table(self, hash: str) -> Path:
        return self.tables / f"{hash}.parquet"

    def lock(self, name: str) -> AbstractContextManager[bool]:
        """For slow work that must not overlap, and that holds up only those who name the same lock."""
        return self._locks.setdefault(name, threading.RLock())

    def storage(self, owner: str) -> int:
        """The bytes that count against an owner's quota."""
        return self.usage.total(owner)

    def quota(self, owner: str) -> quotas.Quota | None:
        """Only students have one."""
        is_limited = quotas.is_student(owner)
        return quotas.Quota(self.storage(owner), quotas.STORAGE_BYTES) if is_limited else None

    def check_room(self, owner: str, size: int = 0) -> None:
        """Refuse, before any work is done, what the disk or the owner's quota cannot hold."""
        self.check_quota(owner, size)
        self.check_disk(size)

    def check_quota(self, owner: str, size: int) -> None:
        if quota := self.quota(owner):
            quota.check(size)

    def check_disk(self, size: int) -> None:
        try:
            check_disk(self.home, size)
        except InputError:
            self.cache.clear()  # saved work comes first
            check_disk(self.home, size)

    @contextmanager
    def within_quota(self, owner: str, *, is_setting: bool = False) -> Iterator[None]:
        """A transaction that is undone if it adds to a student's storage and leaves that too large.

        Within another, only the outer one judges, so something may be added and the old deleted.
        """
        with self.store.transaction():
            if not quotas.is_student(owner) or self._checking == owner:
                yield
                return
            measure = self.usage.settings if is_setting else self.usage.total
            before, outer, self._checking = measure(owner), self._checking, owner
            try:
                yield
            finally:
                self._checking = outer
            more = (after := measure(owner)) - before
            is_small = more <= quotas.SMALL_CHANGE_BYTES and after <= quotas.SETTINGS_BYTES
            if more > 0 and not (is_setting and is_small):
                used = self.storage(owner) - more if is_setting else before
                quotas.Quota(used, quotas.STORAGE_BYTES).check(more)

    def delete(self, action: Callable[[], object]) -> None:
        """Run `action` in a transaction, even on a full disk, and give back the room that it frees."""

        def run() -> None:
            with self.store.transaction():
                action()

        def run_on_full_disk() -> None:
            self.cache.clear()
            with self.store.without_overwriting():
                run()
            with suppress(sqlite3.OperationalError):
                self.store.shrink()

        if self.store.in_transaction:
            run()
        else:
            with self._deleting:
                self._reserve.spent_on(run, run_on_full_disk)
        self.store.afterwards(self.shrink)

    def shrink(self, *, thoroughly: bool = False) -> None:
        """Shrink the database if that is worth it. `thoroughly` leaves no copy of what was deleted."""
        with self._deleting:
            if thoroughly or self.store.free_pages >= SHRINK_PAGES:
                with suppress(sqlite3.OperationalError):  # the next deletion carries on
                    self._reserve.spent_on(self.store.shrink)
            self._reserve.fill()

    def forget_table(self, hash: str) -> None:
        """Delete a table, and the cached models that hold its rows, once nobody refers to it."""
        if self._is_closed:  # the next start sweeps it up
            return
        with self.store.transaction():
            if self.store.query("SELECT 1 FROM datasets WHERE hash=?", hash):
                return
            delete(self.table(hash), retry=partial(self.forget_table, hash))
        self._evict(hash)

    def _evict(self, hash: str) -> None:
        self.cache.evict(hash)

    @contextmanager
    def new_predictions(self) -> Iterator[Path]:
        """A path for a model's predictions. The file stays only if the board comes to refer to it."""
        path = self.predictions / f"{uuid4().hex}.npz"
        try:
            yield path
        finally:
            self.forget_predictions(path.name)

    def forget_predictions(self, *names: str | None) -> None:
        """Delete those of these files that no model refers to once the transaction is over."""

        def forget() -> None:
            for name in filter(None, names):
                if not self.store.query("SELECT 1 FROM results WHERE file=?", name):
                    delete(self.predictions / name)

        self.store.afterwards(forget)

    def close(self) -> None:
        self._is_closed = True
        self.cache.close()
        self.store.close()
        self._claim.close()
