"""Deleting works on a full disk, and gives its room back."""

import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing, suppress
from pathlib import Path

import pytest

from analytics.classroom.classes import all_classes, new_class
from analytics.storage.home import is_disk_full
from analytics.storage.reserve import RESERVE_BYTES
from analytics.workspace.my_report.editing import MyReport
from analytics.workspace.user import User
from analytics.workspace.workspace import Workspace
from scripts.save_fixture import FOLDER, OWNER
from tests.workspace.storage.storing import add_data, add_model, someone

MB = 2**20


def removals(workspace, size):
    """Store work, and give each way to delete some, with the bytes that it must free."""
    teacher, room = someone(workspace), new_class(workspace)
    ann, bob = (User(workspace, room.admit(name).id) for name in ("Ann", "Bob"))
    for seed, owner in enumerate((teacher, ann, bob)):
        add_model(owner, data := add_data(owner, seed=seed), text=size)
    data = teacher.datasets.current
    small, large = add_model(teacher, data), add_model(teacher, data, text=size, rows=size // 25)
    item = MyReport(teacher).add_paragraph("Mine")
    yield lambda: teacher.board.remove(small.id), 0
    yield lambda: MyReport(teacher).remove(item), 0
    yield lambda: teacher.board.remove(large.id), 2 * size
    yield lambda: teacher.datasets.remove(data.id), size
    yield lambda: room.remove(ann.owner), size
    yield lambda: room.end(teacher), size
    assert (all_classes(workspace), MyReport(teacher).ids()) == ([], [])
    assert workspace.store.query("SELECT count(*) FROM results") == [(0,)]
    assert workspace.store.query("PRAGMA integrity_check") == [("ok",)]


class NoRoomBesideTheReserve:
    """A connection whose changes fail, as SQLite's do on a full disk, while the reserve is there."""

    def __init__(self, db, reserve):
        self.db, self.reserve, self.refusals = db, reserve, 0

    def __getattr__(self, name):
        return getattr(self.db, name)

    def __enter__(self):
        self.changes = self.db.total_changes

    def __exit__(self, *failure):
        if self.reserve.exists() and self.db.total_changes > self.changes:
            self.db.rollback()
            self.refusals += 1
            error = sqlite3.OperationalError("database or disk is full")
            error.sqlite_errorcode = sqlite3.SQLITE_FULL
            raise error
        return self.db.__exit__(*failure)


def size_of(workspace):
    workspace.store.truncate_log()
    return sum(
        path.stat().st_size for path in (workspace.database, *workspace.predictions.iterdir())
    )


@pytest.mark.parametrize("is_full", [False, True])
def test_each_removal_gives_its_room_back(tmp_path, is_full):
    with closing(Workspace(tmp_path, workers=1)) as workspace:
        db, reserve = workspace.store._db, tmp_path / "reserve"
        for remove, freed in removals(workspace, 2 * MB):
            before, full = size_of(workspace), NoRoomBesideTheReserve(db, reserve)
            workspace.store._db = full if is_full else db
            remove()
            assert bool(full.refusals) == is_full
            assert before - size_of(workspace) >= 0.98 * freed
            assert reserve.stat().st_size == RESERVE_BYTES


def on_a_small_disk(disk):
    """Each model is larger than the reserve, and the disk is filled again after each removal."""

    def fill():
        with suppress(OSError), (disk / "other").open("ab", buffering=0) as other:
            while True:
                other.write(bytes(MB))

    with closing(Workspace(disk / "home", workers=1)) as workspace:
        for remove, freed in removals(workspace, 10 * MB):
            workspace.store.truncate_log()
            fill()
            with pytest.raises(sqlite3.OperationalError, match="full"):
                workspace.store.save_setting("someone", "anything", 1)
            remove()
            assert shutil.disk_usage(disk).free >= 0.95 * freed
    fill()
    Workspace(disk / "home", workers=1).close()


def test_each_removal_works_on_a_real_full_disk(tmp_path):
    mounting = 'mount -t tmpfs -o size=120m tmpfs "$0" && exec "$@"'
    private = ["unshare", "--map-root-user", "--mount", "sh", "-c", mounting, tmp_path]
    if not shutil.which("unshare") or subprocess.run([*private, "true"]).returncode:
        pytest.skip("this system lets no test mount a small disk of its own")
    subprocess.run(
        [*private, sys.executable, "-m", "tests.workspace.storage.test_deleting", tmp_path],
        check=True,
        cwd=Path(__file__).parents[3],
    )


def test_an_undone_removal_keeps_its_files(workspace):
    entry = add_model(user := someone(workspace), data := add_data(user, seed=4_321))
    with suppress(KeyError), workspace.store.transaction():
        user.datasets.remove(data.id)
        raise KeyError
    assert workspace.table(data.source.data).exists()
    assert len(user.board.predictions(entry.id)) == 10


def test_the_cache_makes_way_for_saved_work(workspace, monkeypatch):
    usage, cache = shutil.disk_usage(workspace.home), workspace.cache
    cache.set("large", 1, "table")
    monkeypatch.setattr(
        shutil, "disk_usage", lambda _: usage._replace(free=0) if cache.get("large") else usage
    )
    assert add_data(someone(workspace))


def test_a_change_that_would_fit_only_in_the_log_is_refused(workspace, monkeypatch):
    user, usage = someone(workspace), shutil.disk_usage(workspace.home)
    workspace.shrink(thoroughly=True)
    monkeypatch.setattr(shutil, "disk_usage", lambda _: usage._replace(free=6 * MB))
    with pytest.raises(sqlite3.OperationalError) as refusal:
        user.save_setting("large", "x" * 5 * MB)
    assert (is_disk_full(refusal.value), user.setting("large")) == (True, None)


def test_version_6_loses_its_long_cells_and_their_room(tmp_path):
    shutil.unpack_archive(FOLDER / "version-6.zip", tmp_path)
    with closing(sqlite3.connect(path := tmp_path / "chalkfit.sqlite")) as db, db:
        sql = "UPDATE datasets SET profile=json_set(profile, '$.preview[0][0]', ?) WHERE owner=?"
        db.execute(sql, ["x" * 2 * MB, OWNER])
        stored = dict(db.execute("SELECT id, predictions FROM results"))
    before = path.stat().st_size
    with closing(Workspace(tmp_path, workers=1)) as workspace:
        assert path.stat().st_size < before - 8 * MB
        files = dict(workspace.store.query("SELECT id, file FROM results"))
        moved = {
            id: file and (workspace.predictions / file).read_bytes() for id, file in files.items()
        }
        assert moved == stored
        assert workspace.store.query("PRAGMA auto_vacuum") == [(2,)]
        assert workspace.store.query("PRAGMA secure_delete") == [(1,)]


if __name__ == "__main__":
    on_a_small_disk(Path(sys.argv[1]))
