"""From the command to the first page and the first tree, on a new install and on later starts.

A new install is a copy of the source with no bytecode, no compiled kernels and no saved work.
`scripts/start.py` gives `app.py` the flag `--compile-first`. Installing libraries is not timed.
"""

import os
import shutil
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from unittest.mock import patch

import psutil
from playwright.sync_api import Browser, sync_playwright

from benchmarks.harness import Result
from tests.browser.driving import ROOT, Server, Student, launch

PARTS = ("analytics", "assets", "components", "data", "pages")
WEIGHT = """() => performance.getEntriesByType("resource")
    .reduce((sum, it) => sum + it.transferSize, 0) / 2 ** 20"""


def run() -> Iterator[Result]:
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        browser = launch(playwright)
        with patch.dict(os.environ, NUMBA_CACHE_DIR=f"{folder}/kernels"):
            app = install(Path(folder, "set up"))
            yield from first_click(browser, "new install, with its set-up", app, None, 3)
            yield from first_click(browser, "later start", app, 2, 1)
            app = install(Path(folder, "not set up"))
            yield from first_click(browser, "new install, with no set-up", app, None, None, ())


def install(folder: Path) -> Path:
    for part in PARTS:
        shutil.copytree(ROOT / part, folder / part, ignore=shutil.ignore_patterns("__pycache__"))
    return Path(shutil.copy(ROOT / "app.py", folder))


def first_click(
    browser: Browser,
    state: str,
    app: Path,
    page_limit: float | None,
    tree_limit: float | None,
    flags: tuple[str, ...] = ("--compile-first",),
) -> Iterator[Result]:
    """Open the lesson and press Fit model with no pause, so that no wait hides in a user's reading."""
    start = time.perf_counter()
    with Server(app.parent / state, *flags, command=(sys.executable, app)) as server:
        student = Student(browser, server.url)
        page = student.page
        page.goto("/")
        page.wait_for_function("document.querySelector('#page > *')")
        opened, first = time.perf_counter(), page.evaluate(WEIGHT)
        page.locator(".sidebar a[href='/trees']").click()
        page.wait_for_function("document.querySelector('#build-fit')")
        page.locator("#build-fit").click()
        page.wait_for_function("document.querySelector('#build-result .report .tree')")
        fitted = time.perf_counter()
        page.wait_for_function("window.Plotly")
        whole = page.evaluate(WEIGHT)
        children = psutil.Process(server.process.pid).children()
        memory = max(child.memory_info().rss for child in children) / 2**20
        student.context.close()
    weight = f"{first:.2f} MB, and {whole:.2f} MB with a lesson and its charts"
    worker = f"largest worker {memory:.0f} MB"
    yield against(page_limit, f"First page, {state}", opened - start, weight)
    yield against(tree_limit, f"Then the first tree, {state}", fitted - opened, worker)


def against(limit: float | None, work: str, seconds: float, remark: str) -> Result:
    return Result(work, seconds, {"the limit": limit} if limit else {}, limit and 1, remark)
