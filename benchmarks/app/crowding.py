"""Forty students work while one tries the heaviest things that the limits allow. All on loopback.

A page's time runs from its request to the answer that holds it. The simulated students share this
machine's cores with the server. Memory is the sum of the server's processes' resident sizes.
"""

import io
import random
import re
import sys
import tempfile
import threading
import time
import zipfile
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
import psutil

from benchmarks.harness import SIZES, Result, as_classes, mixed
from tests.pages.calling import Caller, ClassServer, name_of

STUDENTS = 40
PAUSE_SECONDS = (2, 8)  # between one student's actions
LIMIT_SECONDS, LIMIT_MEGABYTES = 2, 4 * 2**10
LESSONS = ("/trees", "/logistic")
CLASSIFYING = (
    *LESSONS,
    "/discriminant",
    "/bayes-nets",
    "/neural-nets",
    "/decision-list",
    "/evaluation",
    "/explaining",
)


@dataclass
class Readings:
    pages: list[float] = field(default_factory=list)
    fits: list[float] = field(default_factory=list)
    memory: list[tuple[float, float]] = field(default_factory=list)  # the web process, and all
    failures: int = 0


class Room:
    """The students at work. What they meet goes into the current `readings`."""

    def __init__(self, server: ClassServer) -> None:
        self.server, self.readings, self.ended = server, Readings(), threading.Event()

    def work(self, place: int) -> None:
        student = Caller(self.server.url, "/join", code=self.server.code, nickname=place + 1)
        chance, lesson = random.Random(place), LESSONS[place % len(LESSONS)]

        def fit() -> bool:
            student.fill("build-seed", value=str(chance.randrange(10**6)))
            return "Accuracy" in student.click("build-fit")

        actions = [
            ("pages", lambda: "build-fit" in student.open(lesson)),
            ("fits", fit),
            ("pages", lambda: "board-tick" in student.open("/board")),
            ("pages", lambda: "data-name" in student.open("/data")),
            ("pages", lambda: student.http.get(f"{student.url}/join").ok),
        ]
        while True:
            for kind, action in actions:
                if self.ended.wait(chance.uniform(*PAUSE_SECONDS)):
                    return
                start, is_done = time.perf_counter(), False
                with suppress(OSError, AssertionError):
                    is_done = action()
                getattr(self.readings, kind).append(time.perf_counter() - start)
                self.readings.failures += not is_done

    def watch_memory(self) -> None:
        web = psutil.Process(self.server.process.pid)
        while not self.ended.wait(0.05):
            with suppress(psutil.NoSuchProcess):
                sizes = [own.memory_info().rss / 2**20 for own in (web, *web.children(True))]
                self.readings.memory.append((sizes[0], sum(sizes)))


def parquet(frame: pd.DataFrame) -> bytes:
    return frame.to_parquet(compression="zstd")


def repeated(rows: int) -> bytes:
    """A small file of many rows."""
    return parquet(
        pd.concat([as_classes(mixed(200, numbers=6))] * (rows // 200), ignore_index=True)
    )


def padded() -> bytes:
    with zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as packed:
        packed.writestr("workspace.json", '{"datasets": [], "entries": []}')
        packed.writestr("tables/0.parquet", bytes(450 * 2**20))
    return file.getvalue()


def in_tabs(student: Caller, count: int, action: Callable[[Caller, int], str]) -> str:
    with ThreadPoolExecutor(count) as threads:
        return "".join(threads.map(action, [student.new_tab() for _ in range(count)], range(count)))


def press_fit(tab: Caller, seed: int, lesson: str, method: str = "", **options: str) -> str:
    tab.open(lesson)
    if method:
        tab.set("build-method", value=method)
    for name, value in options.items():
        tab.fill({"form": "build", "option": name, "part": ""}, value=value)
    tab.fill("build-seed", value=str(seed))
    return tab.click("build-fit")


def reload_a_slow_recipe(student: Caller) -> str:
    """The step fits the forest again, and the student reloads and presses again as they wait."""
    press_fit(student, 0, "/ensembles", "random_forest", trees="600")

    def reload(tab: Caller, place: int) -> str:
        time.sleep(place / 3)
        tab.open("/ensembles")
        said = tab.click(tab.matching(name_of({"model-fields": ["ALL"]}))[0])
        assert tab.awaited, "the recipe was not slow"
        return said + tab.open("/data")

    return in_tabs(student, 14, reload)


def fit_logistic_regression(student: Caller) -> str:
    return press_fit(student, 0, "/logistic")


def fit_forest(student: Caller) -> str:
    return press_fit(student, 0, "/ensembles", "random_forest", trees="2000")


def fit_in_every_tab(student: Caller) -> str:
    """A lesson runs one fit at a time, so each tab has another lesson."""
    return in_tabs(student, len(CLASSIFYING), lambda tab, at: press_fit(tab, 0, CLASSIFYING[at]))


def compare_and_save(student: Caller) -> str:
    said = "".join(press_fit(student, 0, "/trees", max_depth=str(depth)) for depth in range(1, 9))
    student.open("/board")
    for id in (ticks := student.matching(name_of({"board-tick": ["ALL"]}))):
        student.fill(id, value=True)
    student.set(ticks[0], value=True)
    for tab in student.matching(name_of({"board-tab": ["ALL"]})):
        student.click(tab)
        said += student.set("board-request", data=student.props["board-request"]["data"])
        said += student.wait()
    assert "AUC on the test rows" in said
    return said + in_tabs(student, 20, save_workspace)


def save_workspace(tab: Caller, place: int) -> str:
    time.sleep(place / 2)
    tab.open("/data")
    said = tab.click("workspace-save")
    link = re.findall(r"/download/\w+", said)[0]
    assert sum(map(len, tab.http.get(tab.url + link, stream=True).iter_content(2**20))) > 2**20
    return said


class Attempt(NamedTuple):
    title: str
    content: bytes  # of the file that is uploaded first
    action: Callable[[Caller], str] = lambda caller: caller.open("/data")
    name: str = "rows.parquet"
    by_teacher: bool = False


def attempts() -> list[Attempt]:
    large = parquet(as_classes(mixed(SIZES["large"], seed=1)).round(2))
    long_cells = pd.DataFrame({"text": [str(row) * 10**7 for row in range(9)], "y": range(9)})
    million, comparing = repeated(1_000_000), "8 million-row trees, compared and saved 20 times"
    return [
        Attempt("A slow recipe, reloaded 14 times", large, reload_a_slow_recipe),
        Attempt("Logistic, 5 million rows", repeated(5_000_000), fit_logistic_regression),
        Attempt("Logistic, 3 million rows", repeated(3_000_000), fit_logistic_regression),
        Attempt("A forest of 2,000 trees", large, fit_forest),
        Attempt("8 million-row fits at once", million, fit_in_every_tab),
        Attempt(comparing, million, compare_and_save),
        Attempt("Cells of 10 MB", parquet(long_cells)),
        Attempt("A padded workspace", padded(), name="padded.chalkfit"),
        Attempt(f"{comparing}, with no quota", million, compare_and_save, by_teacher=True),
    ]


def run() -> Iterator[Result]:
    planned = attempts()
    with (
        tempfile.TemporaryDirectory() as folder,
        ClassServer(Path(folder, "home")) as server,
        ThreadPoolExecutor(STUDENTS + 1) as threads,
    ):
        teacher, room = Caller(server.url, server.link), Room(server)
        teacher.upload("small.csv", as_classes(mixed(SIZES["small"])).to_csv(index=False))
        teacher.open("/class?tab=share")
        teacher.click("share-go")
        running = [threads.submit(room.work, place) for place in range(STUDENTS)]
        running.append(threads.submit(room.watch_memory))
        try:
            time.sleep(30)
            yield _result("Nothing unusual", room.readings, "")
            for place, (title, content, action, name, by_teacher) in enumerate(planned):
                room.readings, start = Readings(), time.monotonic()
                student = Caller(server.url, "/join", code=server.code, nickname=f"Keen {place}")
                (caller := teacher if by_teacher else student).open("/data")
                said = caller.upload(name, content) + action(caller)
                time.sleep(max(0, start + 10 - time.monotonic()))
                yield _result(title, room.readings, said)
        finally:
            room.ended.set()
        for done in running:
            done.result()


def _result(title: str, readings: Readings, said: str) -> Result:
    for refusal in set(
        re.findall(r'"children": "([^"]+)", "className": "alert alert-danger', said)
    ):
        print(f"{title}: {refusal}", file=sys.stderr)
    web, total = np.max(readings.memory, axis=0)
    remark = (
        f"{len(readings.pages)} pages, median {np.median(readings.pages):.2f} s; "
        f"{len(readings.fits)} fits, median {np.median(readings.fits):.2f} s, "
        f"worst {max(readings.fits):.2f} s; {readings.failures} failures; "
        f"web server {web:.0f} MB, in all {total:.0f} MB"
    )
    is_sound = not readings.failures and total < LIMIT_MEGABYTES
    worst = max(readings.pages) if is_sound else np.inf
    return Result(f"{title}: the slowest page", worst, {"the limit": LIMIT_SECONDS}, 1, remark)
