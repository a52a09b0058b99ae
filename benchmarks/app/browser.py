"""A student's work in Chromium, from each click to its drawn result, on small and large uploads.

The yardstick is the processor time of the workers, which do what the Python interface would, plus
the wait for a page that has nothing to work out. The rest is the cost of the server and the page.
"""

import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import psutil
from playwright.sync_api import sync_playwright

from analytics.compose.registry import method_class
from analytics.discovery import modules_under
from benchmarks.harness import Result, as_classes, mixed, once
from components.shell.page import LessonPage
from tests.browser.driving import Server, Student, launch

# Rows of the table, and months of the series. The first round only loads the libraries.
ROUNDS = {"warming": (300, 48), "small": (5_000, 120), "large": (30_000, 1_200)}
MARK = "(selector) => document.querySelectorAll(selector).forEach((it) => (it.isOld = true))"
DRAWN = """(selector) => [...document.querySelectorAll(selector)].some((it) => !it.isOld)
    && ![...document.querySelectorAll("chalk-chart:not([data-drawn])")].some((it) => it.clientWidth)"""


class Stopwatch:
    def __init__(self, student: Student, server: Server) -> None:
        self.student, self.page = student, student.page
        self.server = psutil.Process(server.process.pid)
        student.open("/")
        self.floor = min(self._empty_board() for _ in range(3))

    def time(self, work: str, action: Callable[[], object], drawn: str) -> Result:
        self.student.settle()
        before = self._workers_seconds()
        taken = self.wait(action, f"{drawn}, .alert-danger")
        needed = self._workers_seconds() - before + self.floor
        refusal = " ".join(self.page.locator(".alert-danger").all_inner_texts())
        return Result(work, taken, {"the workers, and an empty page": needed}, remark=refusal)

    def wait(self, action: Callable[[], object], drawn: str) -> float:
        self.page.evaluate(MARK, drawn)
        return once(lambda: (action(), self.page.wait_for_function(DRAWN, arg=drawn)))

    def click(self, selector: str) -> None:
        self.page.locator(selector).first.dispatch_event("click")

    def follow(self, path: str) -> None:
        self.click(f".sidebar .nav-link[href='{path}']")

    def visit(self, path: str) -> None:
        self.wait(partial(self.follow, path), "#page > *")
        self.student.settle()

    def _empty_board(self) -> float:
        taken = self.wait(partial(self.follow, "/board"), ".empty")
        self.visit("/")
        return taken

    def _workers_seconds(self) -> float:
        ended = sum(self.server.cpu_times()[2:4])
        return ended + sum(sum(child.cpu_times()[:2]) for child in self.server.children())


def run() -> Iterator[Result]:
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        browser = launch(playwright)
        with Server(Path(folder, "home"), "--workers", "1") as server:
            for name, (rows, months) in ROUNDS.items():
                watch = Stopwatch(student := Student(browser, server.url), server)
                for result in _session(watch, *_files(Path(folder), rows, months)):
                    if name != "warming":
                        yield result._replace(work=f"Browser: {result.work}, {name}")
                student.context.close()


def _files(folder: Path, rows: int, months: int) -> tuple[Path, Path]:
    random, month = np.random.default_rng(0), np.arange(months)
    table = as_classes(mixed(rows))
    table.insert(0, "tenure", np.ceil(random.exponential(24 * np.exp(-0.3 * table.x0))))
    table.to_csv(folder / "table.csv", index=False, float_format="%.5g")
    sales = 100 + month + 15 * np.sin(month * np.pi / 6) + random.normal(0, 3, months)
    series = pd.DataFrame(
        {"month": pd.date_range("1920", periods=months, freq="MS"), "sales": sales}
    )
    series.to_csv(folder / "series.csv", index=False)
    return folder / "table.csv", folder / "series.csv"


def _session(watch: Stopwatch, table: Path, series: Path) -> Iterator[Result]:
    page, click = watch.page, watch.click
    _upload(watch, series)
    yield from _fits(watch, forecasts=True)
    yield _upload(watch, table)
    yield from _fits(watch, forecasts=False)

    ask = page.get_by_title("Which fields matter?").click
    yield watch.time("importance", ask, "#probe-answer :is(.block, .notice)")
    with page.expect_download() as download:
        scoring = partial(click, "#score-go")
        yield watch.time("scoring the file", scoring, "#score-status chalk-download")
    download.value.path()
    yield watch.time("the board", partial(watch.follow, "/board"), ".columns")
    for tab in ("Overview", "Charts", "Is it real?", "Importance"):
        opening = partial(click, f"#board-comparison [role=tab]:text-is('{tab}')")
        yield watch.time(f"the board's “{tab}”", opening, "#board-answer .report")
    reporting = partial(click, "#board-tools button")
    yield watch.time("downloading the report", reporting, "#board-tools chalk-download")

    auditing = partial(click, ".sidebar .nav-link[href='/prepare']")
    yield watch.time("the audit", auditing, "#audit-report")
    click(".page-heading a:text('Recipe')")
    watch.student.settle()
    choosing = partial(click, ".tile:has-text('Bin numbers')")
    yield watch.time("choosing a recipe step", choosing, "#step-save")
    watch.student.set("Fields", ["x0", "x1"])
    yield watch.time("adding it", partial(click, "#step-save"), "#step-effect .block")


def _upload(watch: Stopwatch, path: Path) -> Result:
    watch.visit("/data")
    with watch.page.expect_file_chooser() as chooser:
        watch.page.locator(".drop-zone").click()
    drawn = "#fields-grid .ag-row"
    return watch.time("uploading", partial(chooser.value.set_files, path), drawn)


def _fits(watch: Stopwatch, *, forecasts: bool) -> Iterator[Result]:
    pages = [getattr(module, "PAGE", None) for module in modules_under("pages")]
    done: set[str] = set()
    for lesson in (page for page in pages if isinstance(page, LessonPage)):
        keys = [key for key in lesson.methods if key not in done]
        if not keys or (method_class(keys[0]).purpose == "forecast") != forecasts:
            continue
        watch.visit(lesson.path)
        for key in keys:
            if len(lesson.methods) > 1:
                watch.page.locator("#build-method").select_option(key)
            if method_class(key).purpose == "survival":
                watch.student.set("Time", "tenure")
            done.add(key)
            yield watch.time(key, partial(watch.click, "#build-fit"), "#build-result .report")
