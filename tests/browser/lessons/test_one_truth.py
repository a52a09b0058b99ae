"""Random work in one lesson, in Chromium, against a real server.

The machine keeps its own account of the settings that were typed and of those last fitted. After
every step, the form, the result, the Run that students get and the model that scores must agree
with that account.
"""

import io
import sqlite3
import sys
import traceback
from contextlib import closing, suppress
from dataclasses import dataclass, replace
from itertools import count

import pandas as pd
import psutil
import pytest
from hypothesis import HealthCheck, Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)
from playwright.sync_api import expect

from analytics import Partition, fit
from analytics.compose.example import example_frame
from analytics.storage.records import Entry
from tests.browser.driving import Student
from tests.browser.touring import go
from tests.pages.calling import Caller, ClassServer

INPUTS = ("age", "income", "member")
FRAME = example_frame(400)[[*INPUTS, "left"]].dropna().reset_index(drop=True)
TITLES = {"cart": "CART", "chaid": "CHAID"}


@dataclass(frozen=True)
class Typed:
    method: str = "cart"
    depth: int = 2
    inputs: tuple[str, ...] = INPUTS
    seed: int = 0

    @classmethod
    def of(cls, entry):
        run = entry.run
        return cls(run.method, run.build().max_depth, entry.inputs, run.seed)


class Room:
    """A teacher in a browser, and a student who opens whatever is sent."""

    def __init__(self, browser, folder):
        self.folder, self.numbers = folder, count(1)
        self.server = ClassServer(folder / "home", "--workers", "1")
        self.teacher = Student(browser, self.server.url)
        self.teacher.open(self.server.link)
        self.student = Caller(self.server.url, "/join", code=self.server.code, nickname="Student")
        FRAME.to_csv(folder / "members.csv", index=False)
        self.teacher.upload(folder / "members.csv")

    def restart(self):
        self.server.__exit__()
        self.server = ClassServer(self.folder / "home", "--workers", "1", port=self.server.port)

    def entries(self, student=False):
        sql = "SELECT record FROM entries WHERE (owner LIKE 'student-%') = ? ORDER BY rowid"
        with closing(sqlite3.connect(self.folder / "home" / "chalkfit.sqlite")) as saved:
            return [Entry.model_validate_json(text) for (text,) in saved.execute(sql, [student])]

    def pause_workers(self, paused):
        for worker in psutil.Process(self.server.process.pid).children(recursive=True):
            with suppress(psutil.NoSuchProcess):
                worker.suspend() if paused else worker.resume()


class Lesson(RuleBasedStateMachine):
    def __init__(self, room, steps):
        super().__init__()
        self.room, self.steps = room, steps
        self.teacher, self.page = room.teacher, room.teacher.page
        self.typed, self.fitted, self.restarted = Typed(), None, False

    @initialize()
    def begin(self):
        self.teacher.open("/trees")
        self.edit("cart", 2)
        self.pick_inputs(set(INPUTS))
        self.change_seed()
        self.fit(double=False)

    @rule(method=st.sampled_from(sorted(TITLES)), depth=st.integers(1, 4))
    def edit(self, method, depth):
        self.teacher.set("Method", TITLES[method])
        self.teacher.set("Maximum depth", depth)
        self.typed = replace(self.typed, method=method, depth=depth)

    @rule(inputs=st.sets(st.sampled_from(INPUTS), min_size=1))
    def pick_inputs(self, inputs):
        self.teacher.set("Inputs", sorted(inputs))
        self.teacher.settle()
        self.typed = replace(self.typed, inputs=tuple(sorted(inputs)))

    def change_seed(self):
        """To one never used, so that the next fit is not in the cache."""
        self.typed = replace(self.typed, seed=next(self.room.numbers))
        self.teacher.set("Seed", self.typed.seed)

    @rule(double=st.booleans())
    def fit(self, double):
        self.page.locator("#build-fit").click(click_count=1 + double)
        self.teacher.settle()
        self.fitted = self.typed

    @rule(cancel=st.booleans())
    def reload_during_a_fit(self, cancel):
        self.change_seed()
        self.room.pause_workers(True)
        try:
            self.page.locator("#build-fit").dblclick()
            self.page.locator("#build-result .waiting").wait_for()
            self.page.reload()
            button = self.page.locator("#build-result").get_by_role("button", name="Cancel")
            expect(button).to_be_visible()
            if cancel:
                button.click()
                expect(self.page.locator("#build-result")).to_contain_text("Cancelled")
        finally:
            self.room.pause_workers(False)
        self.teacher.settle()
        self.fitted = None if cancel else self.typed
        assert (self.typed in map(Typed.of, self.room.entries())) != cancel
        self.steps.add("cancel" if cancel else "wait")

    @rule(index=st.integers(0, 3))
    def open_from_the_board(self, index):
        entries = self.room.entries()[::-1]
        go(self.teacher, "/board")
        self.page.get_by_title("Open in its lesson").nth(index % len(entries)).click()
        self.arrive()
        self.typed = self.fitted = Typed.of(entries[index % len(entries)])
        self.steps.add("open")

    @rule()
    def reload(self):
        self.page.reload()
        self.arrive()
        self.steps.add("reload")

    @rule()
    def rename_and_go_back(self):
        go(self.teacher, "/board")
        self.page.locator(".entry .name").first.fill(name := f"Model {next(self.room.numbers)}")
        self.page.keyboard.press("Enter")
        self.teacher.settle()
        assert self.room.entries()[-1].name == name
        self.page.go_back()
        self.arrive()
        self.steps.add("rename")

    @rule()
    def send(self):
        self.page.locator("#bar-send").click()
        self.teacher.settle()
        student = self.room.student
        student.open("/class")
        student.click({"news": "again"})
        student.open("/trees")
        student.click("build-fit")
        (shown,) = (
            entry
            for entry in self.room.entries(student=True)
            if entry.id == student.props["build-entry"]["data"]
        )
        assert Typed.of(shown) == self.typed
        self.steps.add("send")

    @precondition(lambda self: not self.restarted)  # it takes seconds
    @rule()
    def restart(self):
        self.page.goto("about:blank")
        self.room.restart()
        self.teacher.open("/trees")
        self.restarted = True
        self.steps.add("restart")

    def teardown(self):
        if sys.exception():  # Hypothesis replays it on a fuller board, and may report another error
            traceback.print_exc()

    def arrive(self):
        self.page.locator("#build-fit").wait_for()
        self.teacher.settle()

    @invariant()
    def the_form_shows_what_was_typed(self):
        page, typed = self.page, self.typed
        assert page.url.endswith("/trees")
        assert page.locator("#build-method").input_value() == typed.method
        assert page.get_by_role("textbox", name="Maximum depth").input_value() == str(typed.depth)
        assert page.locator("#build-seed").input_value() == str(typed.seed)
        ticked = page.locator("#build-inputs .dash-dropdown-value-item").all_text_contents()
        assert tuple(sorted(ticked)) == typed.inputs

    @invariant()
    def the_result_is_the_model_last_fitted_or_opened(self):
        names = self.page.locator("#build-result h2.key").all_text_contents()
        shown = [Typed.of(entry) for entry in self.room.entries() if entry.name in names]
        assert shown == ([self.fitted] if self.fitted else [])

    @invariant()
    def only_the_model_of_the_settings_shown_can_score(self):
        is_current, typed = self.fitted == self.typed, self.typed
        assert self.page.locator(".stale").count() == (bool(self.fitted) and not is_current)
        assert self.page.locator("#score-go").is_visible() == is_current
        if is_current:
            with self.page.expect_download() as download:
                self.page.locator("#score-go").click()
            scored = pd.read_csv(io.BytesIO(download.value.path().read_bytes()))
            model = fit(
                typed.method,
                FRAME,
                "left",
                typed.inputs,
                partition=Partition(),
                seed=typed.seed,
                max_depth=typed.depth,
            )
            expected = model.predict(FRAME).p_yes.to_numpy()
            assert scored.p_yes.to_numpy() == pytest.approx(expected, abs=5.1e-5)  # four places


def test_the_screen_is_what_is_fitted_sent_and_scored(browser, tmp_path):
    room, steps = Room(browser, tmp_path), set()
    brief = settings(
        max_examples=4,
        stateful_step_count=14,
        phases=[Phase.generate],  # a shrunk sequence would begin on a board that is not empty
        suppress_health_check=list(HealthCheck),
    )
    try:
        run_state_machine_as_test(lambda: Lesson(room, steps), settings=brief)
    finally:
        room.teacher.context.close()
        room.server.__exit__()
    assert steps >= {"open", "cancel", "wait", "reload", "rename", "send", "restart"}
    assert not room.teacher.problems
