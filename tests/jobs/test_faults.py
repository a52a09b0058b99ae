"""Things go wrong, saved work stays whole, and the user is told."""

import errno
import os
import pickle
import shutil
import sqlite3
import subprocess
import sys
from contextlib import suppress
from functools import partial
from types import SimpleNamespace

import psutil
import pytest

from analytics import InputError
from analytics.compose.example import example_frame
from analytics.compose.run import Run
from analytics.dataset.dataset import as_dataset
from analytics.jobs.jobs import Job
from analytics.jobs.pool import Interrupted
from analytics.storage.cache import FitCache
from analytics.storage.store import Store
from analytics.storage.tables import save_table
from analytics.workspace.datasets import Datasets
from analytics.workspace.user import User
from analytics.workspace.workspace import Workspace
from components.server.errors import explain
from tests.jobs.slow import beginnings, held, until
from tests.workspace.test_user import fit_linear, user_with_data

HALF_A_SAVE = """
import os, pathlib, sys
from analytics.storage.store import Store
store = Store(pathlib.Path(sys.argv[1]))
store.save_setting("ann", "answer", "acknowledged")
with store.transaction():
    store.save_setting("ann", "answer", "half" * 2_000_000)  # enough to reach the disk
    os._exit(1)
"""


def test_a_worker_killed_mid_fit_costs_only_that_fit(workspace, tmp_path):
    user, data = user_with_data(workspace)
    gate = str(tmp_path / "gate")
    job = user.start(lambda job: job.call(held, gate))
    psutil.Process(until(lambda: beginnings(gate))[0][0]).kill()
    with pytest.raises(Interrupted, match="stopped unexpectedly"):
        job.result.result(120)
    assert fit_linear(user, data).scores


def test_a_worker_killed_while_idle_is_replaced(workspace):
    pool = workspace.pool
    idle = pool.submit("a", os.getpid).result.result(120)
    psutil.Process(idle).kill()
    until(lambda: not psutil.pid_exists(idle))
    with suppress(Interrupted):  # a call made in the very instant may go down with it
        pool.submit("a", int).result.result(120)
    assert pool.submit("a", os.getpid).result.result(120) != idle


def test_a_fit_whose_data_is_deleted_meanwhile_says_so_and_saves_nothing(workspace, monkeypatch):
    user, data = user_with_data(workspace)
    fitted = workspace.fitted

    def fit_then_delete(*arguments):
        assert user.is_fitting
        result = fitted(*arguments)
        user.datasets.remove(data.id)
        return result

    monkeypatch.setattr(workspace, "fitted", fit_then_delete)
    with pytest.raises(InputError, match="data set is no longer here"):
        fit_linear(user, data)
    assert (len(user.board), user.is_fitting) == (0, False)


def test_a_table_that_its_last_owner_deletes_during_an_upload_is_stored_again(
    workspace, monkeypatch
):
    user, store_table = User(workspace, "uploader"), Datasets.store_table

    def store_then_lose(*arguments):
        monkeypatch.undo()
        hash, profile = store_table(*arguments)
        workspace.forget_table(hash)
        return hash, profile

    monkeypatch.setattr(Datasets, "store_table", store_then_lose)
    data = user.datasets.add(Job(user.owner, workspace.pool), "table", partial(example_frame, 37))
    assert workspace.table(data.source.data).exists()


def test_a_server_that_dies_mid_save_keeps_what_it_had(tmp_path):
    path = tmp_path / "saved.sqlite"
    assert subprocess.run([sys.executable, "-c", HALF_A_SAVE, path]).returncode == 1
    store = Store(path)
    assert store.setting("ann", "answer") == "acknowledged"
    assert store.query("PRAGMA integrity_check") == [("ok",)]
    store.close()


def test_a_second_server_on_one_home_is_refused(workspace):
    with pytest.raises(InputError, match="Another Chalkfit is using it"):
        Workspace(workspace.home, 1)


def no_space(*_):
    raise OSError(errno.ENOSPC, "No space left on device")


def test_a_full_disk_saves_nothing_by_halves(workspace, tmp_path, monkeypatch):
    user, data = user_with_data(workspace)
    workspace.store.query("VACUUM")
    workspace.store.query("PRAGMA max_page_count=1")  # as many as there are now
    try:
        with pytest.raises(sqlite3.Error) as refusal:
            fit_linear(user, data)
    finally:
        workspace.store.query("PRAGMA max_page_count=4294967294")
    assert "disk is full" in explain(refusal.value)
    assert len(user.board) == 0
    assert user.board.report(fit_linear(user, data).id).scores

    monkeypatch.setattr(os, "fsync", no_space)
    with pytest.raises(OSError, match="No space") as refusal:
        save_table(as_dataset(example_frame()), tmp_path)
    assert "disk is full" in explain(pickle.loads(pickle.dumps(refusal.value)))
    assert not list(tmp_path.iterdir())
    monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=10**8))
    with pytest.raises(InputError, match="disk is full"):
        workspace.check_room(user.owner, 10**8)


def delete(folder):
    shutil.rmtree(folder, ignore_errors=True)


def overwrite(folder):
    for path in folder.rglob("*"):
        with suppress(OSError):  # a folder, or on Windows a file that is mapped or locked
            path.write_bytes(b"rubbish" * 1000)


@pytest.mark.parametrize("damage", [delete, overwrite])
def test_a_cache_damaged_while_running_mends_itself(workspace, damage):
    user, data = user_with_data(workspace)
    entry = fit_linear(user, data)
    damage(workspace.home / "cache")
    assert fit_linear(user, data).id == entry.id
    run = Run(source=data.source, method="linear", target="spend", inputs=("visits",))
    kept = user.start(lambda job: user.board.fit(job, data.id, run)).result.result(120)
    assert user.start(lambda _: workspace.cache.get(kept.run.key)).result.result(120)


def test_a_damaged_cache_never_gives_a_wrong_value(tmp_path):
    cache = FitCache(folder := tmp_path / "cache")
    cache.set("key", b"1" * 100_000, "table")
    cache.close()
    [stored] = folder.rglob("*.val")
    stored.write_bytes(stored.read_bytes().replace(b"1111", b"1112", 1))
    assert cache.get("key") is None
    cache.close()
    overwrite(folder)
    cache = FitCache(folder)
    cache.set("key", 7, "table")
    assert cache.get("key") == 7
    cache.close()
