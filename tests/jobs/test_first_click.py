"""What keeps a new user's wait short, and what they are told while they do wait."""

import gc
import os
import pickle
import sys
import time
from contextlib import closing

import pytest

from analytics.base.progress import Progress
from analytics.compose.example import example_frame
from analytics.compose.registry import method_keys
from analytics.discovery import modules_under
from analytics.jobs import pool, rehearsal, warmup, worker
from analytics.kernels import jit
from analytics.version import ROOT, kernel_folder
from tests.browser.driving import Server
from tests.jobs.slow import until
from tests.pages.calling import Caller

HEAVY = ("numba", "llvmlite", "sklearn", "statsmodels", "lifelines", "matplotlib", "docx")
HEAVY_PARTS = ("scipy.special", "scipy.linalg", "scipy.sparse", "plotly.graph_objs._figure")
LOGGING_IMPORTS = """
import sys
sys.path.insert(0, {root!r})
log = open("imports.txt", "w", buffering=1)
sys.addaudithook(lambda event, about: event == "import" and print(about[0], file=log))
import app
app.main()
"""


def test_the_web_server_leaves_the_heavy_libraries_to_the_workers(tmp_path):
    command = (sys.executable, "-c", LOGGING_IMPORTS.format(root=str(ROOT)))
    with Server(tmp_path / "home", "--workers", "1", command=command) as server:
        caller = Caller(server.url, "/")
        caller.open("/data")
        caller.upload("members.csv", example_frame().to_csv(index=False).encode())
        for page in (module.PAGE for module in modules_under("pages") if hasattr(module, "PAGE")):
            for tab in ("", "?tab=learn", "?tab=practise"):
                assert caller.open(page.path + tab)
        for lesson in ("/trees", "/logistic"):
            caller.open(lesson)
            assert "result-heading" in caller.click("build-fit")
        assert "CART" in caller.open("/board") + caller.wait()
    imported = (tmp_path / "imports.txt").read_text().split()
    assert {"dash", "analytics.methods.partitioning.nodes"} <= set(imported)
    assert not [name for name in imported if name.startswith((*HEAVY, *HEAVY_PARTS))]


def readiness():
    from analytics.methods.trees.algorithms.cart_search import grow

    return len(grow.decorated.signatures), "scipy.linalg" in sys.modules, gc.isenabled()


def test_a_worker_loads_the_first_trees_kernels_unless_it_would_have_to_compile(
    tmp_path, monkeypatch
):
    warmup.warm()
    with closing(worker.Worker()) as started:
        assert started.schedule(readiness).result(60) == (1, False, True)
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path))
    with closing(worker.Worker()) as started:
        assert started.schedule(readiness).result(60) == (0, False, True)


def test_a_call_waits_a_moment_for_a_busy_worker_rather_than_for_a_new_one(tmp_path, monkeypatch):
    monkeypatch.setattr(pool, "HOLD_SECONDS", 60)
    with closing(pool.Pool(2, tmp_path / "progress")) as workers:
        until(lambda: workers.main.ready)
        workers.submit("a", time.sleep, 60)
        held = workers.submit("a", os.getpid)
        assert not held.running
        monkeypatch.setattr(pool, "HOLD_SECONDS", 0)
        assert held.result.result(60)


def triple(number):
    return 3 * number


def test_a_call_says_that_it_is_compiling_for_just_as_long_as_it_is(tmp_path, monkeypatch):
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path))
    said = []
    monkeypatch.setattr(worker, "write_progress", lambda _, news: said.append(pickle.loads(news)))
    assert worker.run_task(jit(triple), (2,), tmp_path) == 6
    assert (said[0], set(said[1:-1]), said[-1]) == (Progress(), {worker.COMPILING}, Progress())
    said.clear()
    assert worker.run_task(jit(triple), (2,), tmp_path) == 6  # now from the disk
    assert said == [Progress()]


def test_every_method_is_compiled_once_and_the_first_tree_first():
    assert sorted(order := warmup.compile_order()) == method_keys()
    assert order[0] == "cart"


def test_a_set_up_that_fails_is_not_taken_for_finished(tmp_path, monkeypatch):
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path))
    monkeypatch.setattr(warmup, "PACKAGES", ())
    monkeypatch.setattr(warmup, "MAX_PROCESSES", 1)
    monkeypatch.setattr(warmup, "compile_order", lambda: ["no such method"])
    kernel_folder().mkdir()
    with pytest.raises(ValueError, match="There is no method"):
        warmup.warm()
    assert not rehearsal.is_warm()
