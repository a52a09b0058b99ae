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

import numpy as np
import pandas as pd
import psutil

from analytics.storage.quotas import UNFINISHED_JOBS
from benchmarks.harness import SIZES, Result, as_classes, mixed
from tests.pages.calling import Caller, ClassServer, name_of

STUDENTS = 40
PAUSE_SECONDS = (2, 8)  # between one student's actions
LIMIT_SECONDS, LIMIT_MEGABYTES = 2, 4 * 2**10
LESSONS = ("/trees", "/logistic")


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
    press_fit(student, 0, "/ensembles", "random_forest", trees="200")
    button = student.matching(name_of({"model-fields": ["ALL"]}))[0]
    student.click(button)
    student.set("redraw-bar", data=1)
    student.set("bar-target", value="c0")  # for which the recipe has yet to run
    return in_tabs(student, 14, lambda tab, _: tab.open("/data"))


def fit_logistic_regressions(student: Caller) -> str:
    return in_tabs(student, UNFINISHED_JOBS, lambda tab, seed: press_fit(tab, seed, "/logistic"))


def fit_forests(student: Caller) -> str:
    def fit(tab: Caller, seed: int) -> str:
        return press_fit(tab, seed, "/ensembles", "random_forest", trees="2000")

    return in_tabs(student, 2, fit)


def compare_and_save(student: Caller) -> str:
    said = in_tabs(student, UNFINISHED_JOBS, fit_tree)
    student.open("/board")
    for id in (ticks := student.matching(name_of({"board-tick": ["ALL"]}))):
        student.fill(id, value=True)
    student.set(ticks[0], value=True)
    for tab in student.matching(name_of({"board-tab": ["ALL"]})):
        student.click(tab)
        said += student.set("board-request", data=student.props["board-request"]["data"])
        said += student.wait()
    return said + in_tabs(student, 20, save_workspace)


def fit_tree(tab: Caller, place: int) -> str:
    return press_fit(tab, 0, "/trees", max_depth=str(place + 1))


def save_workspace(tab: Caller, place: int) -> str:
    time.sleep(place / 2)
    tab.open("/data")
    said = tab.click("workspace-save")
    for link in re.findall(r"/download/\w+", said)[:1]:
        for _ in tab.http.get(tab.url + link, stream=True).iter_content(2**20):
            pass
    return said


def attempts() -> list[tuple[str, str, bytes, Callable[[Caller], str]]]:
    """What is tried, the file for it, and what is done once that has been uploaded."""
    large = parquet(as_classes(mixed(SIZES["large"], seed=1)).round(2))
    million, longest = repeated(1_000_000), repeated(5_000_000)
    long_cells = pd.DataFrame({"text": [str(row) * 10**7 for row in range(9)], "y": range(9)})
    return [
        ("A slow recipe, reloaded 14 times", "a.parquet", large, reload_a_slow_recipe),
        ("8 logistic fits of 5 million rows", "b.parquet", longest, fit_logistic_regressions),
        ("2 forests of 2,000 trees", "c.parquet", large, fit_forests),
        (
            "8 million-row trees, compared and saved 20 times",
            "d.parquet",
            million,
            compare_and_save,
        ),
        ("Cells of 10 MB", "e.parquet", parquet(long_cells), lambda student: student.open("/data")),
        ("A padded workspace", "f.chalkfit", padded(), lambda _: ""),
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
            for place, (title, name, content, action) in enumerate(planned):
                room.readings, start = Readings(), time.monotonic()
                student = Caller(server.url, "/join", code=server.code, nickname=f"Keen {place}")
                student.open("/data")
                said = student.upload(name, content) + action(student)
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
