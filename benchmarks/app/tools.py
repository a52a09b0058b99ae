"""The tools round a model, and those that combine tables, from each click to its drawn result.

The yardstick is that of `browser`, and the table is that of `features`.
"""

import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from playwright.sync_api import sync_playwright

from benchmarks.app.browser import Stopwatch
from benchmarks.harness import Result, once
from benchmarks.interface.features import comments, members
from tests.browser.driving import Server, Student, launch

ROUNDS = {"warming": 300, "small": 5_000, "large": 100_000}  # the first only loads the libraries
QUESTIONS = ("Move the cut-off", "Call list", "Explain one prediction", "Explain many predictions")
FORMS = {
    "summarise": {"Measures": ["mean of spend0"], "A row for each": ["member"]},
    "pivot": {"A row for each": ["member"], "A field for each": "plan"},
    "unpivot": {"Fields to turn into rows": ["spend0", "spend1", "spend2"]},
    "append": {"Tables to add": ["later.csv"]},
    "join": {"Second table": "people.csv"},
}


def run() -> Iterator[Result]:
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        browser = launch(playwright)
        with Server(Path(folder, "home"), "--workers", "1") as server:
            for name, rows in ROUNDS.items():
                watch = Stopwatch(student := Student(browser, server.url), server)
                for path in _files(Path(folder), rows):
                    student.upload(path)
                for session in (_about_a_model, _combining, _words):
                    for result in session(watch):
                        if name != "warming":
                            yield result._replace(work=f"Browser: {result.work}, {name}")
                student.context.close()


def _files(folder: Path, rows: int) -> Iterator[Path]:
    names = [f"M{row}" for row in range(2 * rows)]
    now = members(rows).assign(member=names[:rows], comment=comments(rows))
    later = members(rows, seed=8).assign(member=names[rows:])
    for name, frame in (("people", now[["member", "age"]]), ("later", later), ("members", now)):
        frame.to_csv(path := folder / f"{name}.csv", index=False)
        yield path


def _about_a_model(watch: Stopwatch) -> Iterator[Result]:
    page = watch.student.open("/logistic")
    watch.student.set("Target", "y")
    watch.student.fit()

    def press(name: str) -> None:
        page.get_by_role("button", name=name).first.dispatch_event("click")

    for title in QUESTIONS:
        ask = page.locator(".probe-tabs").get_by_title(title, exact=True).click
        yield watch.time(f"“{title}”", ask, "#probe-answer :is(.block, .notice)")
    yield watch.time("Show the code", page.get_by_text("Show the code").click, ".listing pre")
    yield watch.time("SQL", partial(press, "SQL"), "chalk-download")
    page.locator("#score-reasons").check()
    scoring = partial(watch.click, "#score-go")
    yield watch.time("scoring with reasons", scoring, "#score-status chalk-download")
    yield watch.time("cross-validating", partial(press, "Cross-validate"), "#build-result .report")
    adding = partial(press, "Add to my report")
    with page.expect_response("**/report/snapshots"):
        adding()
    curve = partial(press, "Would more data help?")
    yield watch.time("the learning curve", curve, "#tuning-answer chalk-chart")

    watch.student.open("/board")
    opening = partial(watch.click, "#board-comparison [role=tab]:text-is('By group')")
    yield watch.time("the board's “By group”", opening, "#board-answer .report")

    def download() -> None:
        with page.expect_download() as started:
            page.get_by_role("button", name="Word file").click()
        started.value.path()

    watch.student.open("/report")
    yield Result("My report as a Word file", once(download), {})


def _combining(watch: Stopwatch) -> Iterator[Result]:
    student = watch.student
    for operation, form in FORMS.items():
        student.open(f"/data?tab=combine&do={operation}")
        *earlier, last = form.items()
        for setting in earlier:
            student.set(*setting)
        # This includes working the control, and 0.12 s or more of waiting for the page to settle.
        yield watch.time(
            f"previewing {operation}", partial(student.set, *last), "#combine-preview table"
        )
        making = partial(watch.click, "#combine-make")
        yield watch.time(f"making {operation}", making, "#fields-grid .ag-row")
        student.settle()
        watch.page.locator("#bar-data").select_option(label="members.csv")
        student.settle()


def _words(watch: Stopwatch) -> Iterator[Result]:
    page = watch.student.open("/prepare?tab=audit")
    using = page.get_by_role("button", name="Use its words: comment").click
    yield watch.time("the words step", using, "#step-effect .block")
