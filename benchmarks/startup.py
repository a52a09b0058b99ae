"""From the command to the first page and the first fit, on a new install and on later starts."""

import os
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from unittest.mock import patch

import psutil
from playwright.sync_api import sync_playwright

from benchmarks.harness import Result
from tests.browser.driving import Server, Student, launch

WEIGHT = """() => performance.getEntriesByType("resource").reduce((sum, it) => sum + it.transferSize, 0)"""


def run() -> Iterator[Result]:
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        browser = launch(playwright)
        for state, settings in (
            ("new install", {"NUMBA_CACHE_DIR": f"{folder}/kernels"}),
            ("later start", {}),
        ):
            start = time.perf_counter()
            with patch.dict(os.environ, settings), Server(Path(folder, state)) as server:
                student = Student(browser, server.url)
                student.open("/")
                opened = time.perf_counter()
                student.open("/trees")
                student.fit()
                fitted = time.perf_counter()
                fresh = Student(browser, server.url).open("/trees")
                fresh.wait_for_function("window.Plotly")
                children = psutil.Process(server.process.pid).children()
                memory = max(child.memory_info().rss for child in children) / 2**20
                yield Result(
                    f"First page, {state}",
                    opened - start,
                    {},
                    remark=f"a first visit loads {fresh.evaluate(WEIGHT) / 2**20:.1f} MB",
                )
                yield Result(
                    f"Then the first tree, {state}",
                    fitted - opened,
                    {},
                    remark=f"largest worker {memory:.0f} MB",
                )
