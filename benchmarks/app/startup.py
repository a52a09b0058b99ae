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

WEIGHT = """() => performance.getEntriesByType("resource")
    .reduce((sum, it) => sum + it.transferSize, 0) / 2 ** 20"""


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
                student.page.goto("/")
                student.page.locator("#page > *").wait_for()
                opened, first = time.perf_counter(), student.page.evaluate(WEIGHT)
                student.page.locator(".sidebar a[href='/trees']").click()
                student.fit()
                fitted = time.perf_counter()
                student.page.wait_for_function("window.Plotly")
                whole = student.page.evaluate(WEIGHT)
                children = psutil.Process(server.process.pid).children()
                memory = max(child.memory_info().rss for child in children) / 2**20
                student.context.close()
            weight = f"{first:.2f} MB, and {whole:.2f} MB with a lesson and its charts"
            yield Result(f"First page, {state}", opened - start, {}, remark=weight)
            worker = f"largest worker {memory:.0f} MB"
            yield Result(f"Then the first tree, {state}", fitted - opened, {}, remark=worker)
