"""The home folder: one server at a time, and no leftovers from a server that was killed."""

import errno
import re
import shutil
import sqlite3
import tempfile
from contextlib import suppress
from pathlib import Path

from analytics.errors import InputError
from analytics.storage.store import Store

OUR_NAME = re.compile(r"([0-9a-f]{32})\.")  # anything else was put there by someone else
SPARE_BYTES = 20 * 2**20
DISK_FULL = "The server's disk is full, so this was not saved. Free some space and try again."


class HomeInUse(InputError):
    """Another server has the folder."""


def claim(home: Path) -> sqlite3.Connection:
    """Lock the folder until the connection closes. The system frees it if the server is killed."""
    lock = sqlite3.connect(home / "lock", timeout=0, isolation_level=None, check_same_thread=False)
    try:
        lock.executescript("PRAGMA journal_mode=OFF; BEGIN EXCLUSIVE;")
    except sqlite3.OperationalError as error:
        lock.close()
        if error.sqlite_errorcode != sqlite3.SQLITE_BUSY:
            raise
        raise HomeInUse("Another Chalkfit is using it. Use that one, or stop it first.") from None
    return lock


def sweep(store: Store, *folders: Path) -> None:
    """Delete the drafts, tables, uploads, predictions and cached results that no work refers to."""
    wanted = {name for row in store.query("SELECT id, hash FROM datasets") for name in row}
    wanted |= {name for (name,) in store.query("SELECT substr(file, 1, 32) FROM results")}
    for folder in folders:
        for path in folder.glob("*"):
            if (ours := OUR_NAME.match(path.name)) and ours[1] not in wanted and path.is_file():
                with suppress(PermissionError):  # another program has it open: next time
                    path.unlink()


def check_disk(home: Path, size: int) -> None:
    """Refuse an upload unless there is room for it as it arrives, as a file and as a table."""
    arrival = shutil.disk_usage(tempfile.gettempdir()).free  # which may be another disk
    if shutil.disk_usage(home).free < 3 * size + SPARE_BYTES or arrival < size:
        raise InputError(DISK_FULL)


def is_disk_full(error: BaseException) -> bool:
    """Whether the disk is full or a quota is spent, which SQLite reports as a failed write."""
    if isinstance(error, sqlite3.Error):
        code = getattr(error, "sqlite_errorcode", None)
        return code in (
            sqlite3.SQLITE_FULL,
            sqlite3.SQLITE_IOERR_WRITE,
            sqlite3.SQLITE_IOERR_SHMSIZE,
        )
    return getattr(error, "errno", None) in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
