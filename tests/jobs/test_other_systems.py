"""What Windows and macOS do differently from Linux, imitated where the tests run elsewhere."""

import ast
import errno
import os
import re
import sys
import threading
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from pathlib import Path
from types import SimpleNamespace
from uuid import uuid4
from zoneinfo import ZoneInfo

import psutil
import pytest
from flask import Flask
from platformdirs import windows

from analytics import InputError, deleting, read_table, version
from analytics.classroom.classes import new_class
from analytics.compose.example import example_frame
from analytics.dataset.dataset import as_dataset
from analytics.jobs.jobs import Job
from analytics.storage import tables
from analytics.storage.cache import FitCache
from analytics.storage.home import sweep
from analytics.storage.store import Store
from analytics.storage.tables import load_table, save_table
from analytics.teaching.catalogue import lessons
from analytics.workspace.uploads import Uploads
from analytics.workspace.user import User
from pages.homework import common
from tests.jobs.slow import until
from tests.jobs.test_kernel_cache import is_loaded
from tests.pages.calling import ClassServer


@pytest.fixture(autouse=True)
def quick_retries(monkeypatch):
    monkeypatch.setattr(deleting, "RETRY_SECONDS", 0.02)
    monkeypatch.setattr(tables, "RENAME_PAUSES", (0, 0))


@contextmanager
def held_open(*paths):
    """Meanwhile, as on Windows, these files cannot be deleted, renamed or replaced."""
    held = {path.stat().st_ino for path in paths}

    def refusing(act):
        def guarded(*names, **where):
            for name in names:
                with suppress(FileNotFoundError):
                    if os.lstat(name, **where).st_ino in held:
                        raise PermissionError(errno.EACCES, "In use by another process", name)
            act(*names, **where)

        return guarded

    with ExitStack() as files, pytest.MonkeyPatch.context() as patch:
        for path in paths:
            files.enter_context(path.open("rb"))
        if sys.platform != "win32":
            patch.setattr(os, "unlink", refusing(os.unlink))
            patch.setattr(os, "replace", refusing(os.replace))
        yield


def upload(workspace, content):
    user, path = User(workspace, uuid4().hex), workspace.uploads / f"{uuid4().hex}.csv"
    path.write_bytes(content)
    return user, path, partial(Uploads(user.datasets).read, Job(user.owner, workspace.pool), path)


def own_rows():
    return f"name,pay\n{uuid4().hex},1\nBo,2\n".encode()


def test_a_table_that_a_worker_has_open_is_saved_again(tmp_path):
    data = as_dataset(example_frame(20))
    path = tmp_path / f"{save_table(data, tmp_path)}.parquet"
    with held_open(path):
        assert save_table(data, tmp_path) == path.stem
    assert list(tmp_path.iterdir()) == [path]


def test_saving_a_table_again_mends_a_damaged_copy(tmp_path):
    data = as_dataset(example_frame(20))
    path = tmp_path / f"{save_table(data, tmp_path)}.parquet"
    path.write_bytes(path.read_bytes()[:-10])
    save_table(data, tmp_path)
    assert len(load_table(path)) == 20


@pytest.mark.parametrize("obstacle", ["another worker's copy", "a virus scanner"])
def test_a_table_is_saved_though_its_rename_is_at_first_refused(tmp_path, monkeypatch, obstacle):
    replace = Path.replace

    def obstructed(draft, path):
        if obstacle == "a virus scanner":
            monkeypatch.setattr(Path, "replace", replace)
        else:
            path.write_bytes(draft.read_bytes())
        with held_open(draft if obstacle == "a virus scanner" else path):
            replace(draft, path)

    monkeypatch.setattr(Path, "replace", obstructed)
    save_table(as_dataset(example_frame(20)), tmp_path)
    [path] = tmp_path.iterdir()
    assert len(load_table(path)) == 20


def test_data_that_is_open_elsewhere_is_removed_at_once_and_deleted_when_it_closes(workspace):
    user, original, read = upload(workspace, own_rows())
    hash = (data := read("own.csv")).source.data
    workspace.keep(hash, "a model", hash)
    files = [original, workspace.table(hash), *workspace.cache.folder.glob(f"{hash}.*")]
    assert len(files) == 3
    with held_open(*files):
        user.datasets.remove(data.id)
        assert (user.datasets.all(), workspace.cache.get(hash)) == ([], None)
        assert all(path.exists() for path in files)
        workspace.keep(hash, "a model that was still being fitted", hash)
    until(lambda: not any(path.exists() for path in files))
    until(lambda: not list(workspace.cache.folder.glob(f"{hash}.*")))


def test_a_table_that_is_uploaded_again_is_spared_its_late_deletion(workspace, monkeypatch):
    rows, retries = own_rows(), []
    user, _, read = upload(workspace, rows)
    table = workspace.table((data := read("own.csv")).source.data)
    with held_open(table), monkeypatch.context() as patch:
        patch.setattr(threading.Timer, "start", lambda timer: retries.append(timer.function))
        user.datasets.remove(data.id)
    assert upload(workspace, rows)[2]("again.csv").source.data == table.stem
    [retry] = retries
    retry()
    assert table.exists()


def test_a_bad_upload_that_is_open_elsewhere_still_gets_its_own_explanation(workspace):
    _, path, read = upload(workspace, b"")
    with held_open(path), pytest.raises(InputError, match="empty"):
        read("own.csv")
    until(lambda: not path.exists())


def test_a_start_sweeps_up_what_could_not_be_deleted_before_the_stop(workspace, tmp_path):
    cache, gone = FitCache(tmp_path / "cache"), uuid4().hex
    wanted = upload(workspace, own_rows())[2]("own.csv").source.data
    for table in (gone, wanted):
        cache.set(table, "a model", table)
    with held_open(*cache.folder.glob(f"{gone}.*")):
        sweep(workspace.store, cache.folder)  # which is no reason not to start
    sweep(workspace.store, cache.folder)
    assert [cache.get(gone), cache.get(wanted)] == [None, "a model"]
    cache.close()


def test_a_damaged_cache_is_rebuilt_while_its_index_is_still_open(tmp_path):
    cache = FitCache(root := tmp_path / "cache")
    cache.set("key", "before", "table")
    cache.close()
    (index := cache.folder / "cache.db").write_bytes(b"rubbish" * 1000)
    with held_open(index):
        assert cache.get("key") is None
        cache.set("key", "after", "table")
        assert cache.get("key") == "after"
        assert len(list(root.rglob("*.val"))) == 1
        cache.close()
        restarted = FitCache(root)
        assert restarted.get("key") == "after"
    until(lambda: list(root.iterdir()) == [cache.folder])
    restarted.close()


def test_an_earlier_release_s_cache_is_deleted_and_nothing_else(tmp_path):
    for name in ("cache.db", "0a/1b/model.val", "notes/mine.txt"):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).touch()
    (cache := FitCache(tmp_path)).close()
    assert set(tmp_path.iterdir()) == {cache.folder, tmp_path / "notes"}


def test_a_kernel_that_another_worker_has_just_saved_and_opened_is_kept(tmp_path, monkeypatch):
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path))
    replace = Path.replace

    def let_the_other_save_first(draft, path):
        monkeypatch.setattr(Path, "replace", replace)
        assert not is_loaded()
        with held_open(path):
            replace(draft, path)

    monkeypatch.setattr(Path, "replace", let_the_other_save_first)
    assert [is_loaded(), is_loaded()] == [False, True]
    assert [path.suffix for path in tmp_path.rglob("*") if path.is_file()] == [".nbc"]


def test_on_windows_the_kernels_lie_outside_the_home_folder(tmp_path, monkeypatch):
    monkeypatch.delenv("NUMBA_CACHE_DIR", raising=False)
    monkeypatch.setattr(windows, "get_win_folder", lambda _: str(tmp_path))
    monkeypatch.setattr("platformdirs.PlatformDirs", windows.Windows)
    assert version.kernel_folder().is_relative_to(tmp_path)
    assert not version.kernel_folder().is_relative_to(windows.Windows("chalkfit").user_data_path)


def test_a_checkout_with_windows_line_ends_is_the_same_version(monkeypatch):
    hashes = set()
    for source in (b"a\nb\n", b"a\r\nb\r\n", b"a\nc\n"):
        monkeypatch.setattr(version, "_sources", partial(dict, file=source))
        hashes.add(version.source_hash.__wrapped__())
    assert len(hashes) == 2


@pytest.mark.parametrize("suffix", [".csv", ".xls", ".xlsx", ".sav", ".parquet", ".arff"])
def test_a_refused_file_is_left_closed(tmp_path, suffix):
    """Or Windows could not delete it. For an unpacked copy, that error hid the explanation."""
    content = b"\0\1" * 100
    if suffix == ".parquet":  # whole at both ends, so that it is opened
        whole = example_frame(20).to_parquet()
        content = whole[:4] + content + whole[4 + len(content) :]
    (path := tmp_path / f"bad{suffix}").write_bytes(content)
    with pytest.raises(InputError) as refusal:
        read_table(path)
    assert refusal.traceback  # which keeps alive whatever the readers had
    assert not any(file.path.endswith(path.name) for file in psutil.Process().open_files())
    path.unlink()


def test_a_class_name_outside_the_code_page_is_printed(tmp_path, monkeypatch):
    (home := tmp_path / "José Núñez 数学").mkdir()
    store = Store(home / "chalkfit.sqlite")
    record = new_class(SimpleNamespace(store=store)).record
    store.update_record("classes", record.model_copy(update={"name": "数学 Ł"}))
    store.close()
    monkeypatch.setenv("PYTHONIOENCODING", "cp1252")
    with ClassServer(home, "--workers", "1") as server:
        assert server.code == record.code


def test_the_files_that_macos_hides_beside_a_lesson_are_no_lessons(tmp_path):
    (folder := tmp_path / "lessons").mkdir()
    (folder / "._trees.toml").write_bytes(b"\0\5\x16\7\xff")
    assert lessons(tmp_path) == lessons()


@pytest.mark.parametrize(("zone", "is_known"), [("Asia/Tokyo", True), ("CON", False)])
def test_only_a_known_time_zone_is_opened(monkeypatch, zone, is_known):
    """On Windows, a file called CON is the keyboard, whatever its folder."""
    opened = []
    monkeypatch.setattr(common, "ZoneInfo", lambda name: opened.append(name) or ZoneInfo(name))
    with Flask(__name__).test_request_context(headers={"Cookie": f"time-zone={zone}"}):
        written = common.when(1e9)
    assert opened == [zone] * is_known
    assert not is_known or written == "Sun 9 Sep 2001, 10:46 JST"


def test_no_text_file_is_left_to_the_systems_code_page():
    """ruff's rule for this sees only the paths whose type it can infer."""
    texts = [
        (path.name, node)
        for package in ("analytics", "components", "data", "pages")
        for path in (version.ROOT / package).rglob("*.py")
        if re.search(rb"_text\(|open\(", source := path.read_bytes())
        for node in ast.walk(ast.parse(source))
        if isinstance(node, ast.Call) and opens_text(node)
    ]
    assert len(texts) > 5
    assert [(name, call.lineno) for name, call in texts if "utf-8" not in ast.unparse(call)] == []


def opens_text(call):
    name, first = ast.unparse(call.func), [ast.unparse(mode) for mode in call.args[:1]]
    if name == "open":
        return not any(re.fullmatch(r"'[rwax+]+b'", ast.unparse(mode)) for mode in call.args)
    if name.endswith(".open"):
        return first in (["'r'"], ["'w'"], ["'a'"], ["'x'"])
    return name.endswith((".read_text", ".write_text"))
