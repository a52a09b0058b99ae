"""One student's slow or large work must leave the server free, and small, for the others."""

import re
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest

from analytics.compose.example import example_frame
from analytics.storage.quotas import UNFINISHED_JOBS
from tests.jobs.slow import until
from tests.pages.calling import Caller, ClassServer

RELOADS = 20  # more than the server has threads


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    home = tmp_path_factory.mktemp("server") / "home"
    with ClassServer(home, "--workers", "1") as running:
        running.home = home
        yield running


@pytest.fixture
def student(server, request):
    someone = Caller(server.url, "/join", code=server.code, nickname=request.node.name[5:25])
    someone.open("/data")
    return someone


def with_recipe(student, seed):
    """Give the student a recipe, and then a target for which it has yet to be run."""
    student.upload("rows.csv", example_frame(seed=seed).to_csv(index=False))
    student.open("/prepare?add=impute")
    student.wait()
    student.click("step-save")
    student.set("redraw-bar", data=1)
    student.set("bar-target", value="member")


def test_reloading_a_slow_recipe_holds_no_thread_and_is_one_job(server, student):
    with_recipe(student, seed=1)
    tabs = [student.new_tab() for _ in range(RELOADS)]
    with ThreadPoolExecutor(RELOADS) as threads:
        with server.frozen_workers():
            pages = [threads.submit(tab.open, "/data") for tab in tabs]
            until(lambda: all(tab.awaited for tab in tabs))
            assert len({tab.awaited["job"] for tab in tabs}) == 1
            assert tabs[0].awaited["label"] == "Running the recipe"
            newcomer = Caller(server.url, "/join", code=server.code, nickname="Newcomer")
            assert newcomer.http.get(server.url + tabs[0].awaited["again"]).status_code == 409
            assert "Every model that you fit" in newcomer.open("/board")
            assert not any(page.done() for page in pages)
        assert all("data-name" in page.result() for page in pages)


def test_a_wait_counts_against_its_owner(server, student):
    with_recipe(student, seed=2)
    with server.frozen_workers():
        for number in range(UNFINISHED_JOBS):
            sent = student.http.post(f"{server.url}/upload?name={number}.csv", "a,b\n1,2\n")
            assert sent.ok
        assert f"{UNFINISHED_JOBS} jobs running" in student.open("/data")


def test_downloads_are_files_of_which_few_are_kept(server, student):
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(30_000, 4)), columns=list("abcd"))
    student.upload("large.csv", frame.to_csv(index=False))
    student.open("/data")
    links = [re.search(r"/download/\w+", student.click("workspace-save"))[0] for _ in range(6)]
    student.open("/prepare?tab=recipe")
    student.wait()
    prepared = re.search(r"/download/\w+", student.click("recipe-download"))[0]

    folder = server.home / ".downloads"
    until(lambda: len(list(folder.iterdir())) == 4)
    assert student.http.get(server.url + links[0]).status_code == 404
    for link in (links[-1], prepared):
        sent = student.http.get(server.url + link).content
        assert sent == (folder / link.rpartition("/")[2]).read_bytes()
    assert sent.count(b"\n") == len(frame) + 1
