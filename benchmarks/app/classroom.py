"""A whole class presses Fit model at once, each on a fit of their own. Everything is on loopback.

The time runs from the click's request to the answer that holds the drawn result. The simulated
students share this machine's cores with the server.
"""

import os
import sqlite3
import tempfile
import threading
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import numpy as np
import psutil

from analytics.jobs.tasks import fit_and_assess
from analytics.storage.records import Entry
from analytics.storage.tables import load_table
from benchmarks.harness import SIZES, Result, as_classes, mixed
from tests.pages.calling import Caller, ClassServer

CLASS_SIZES = (40, 200)
LESSONS = ("/trees", "/logistic")
WORKERS = min(os.cpu_count() or 2, 8)


def press_together(students: list[Caller], first_seed: int) -> list[float]:
    """Each student's wait in seconds, or NaN for a failure."""
    signal = threading.Barrier(len(students))

    def press(place: int) -> float:
        student = students[place]
        student.fill("build-seed", value=str(first_seed + place))
        signal.wait()
        start = time.perf_counter()
        try:
            drawn = "Accuracy" in student.click("build-fit")
        except (OSError, AssertionError):
            drawn = False
        return time.perf_counter() - start if drawn else np.nan

    with ThreadPoolExecutor(len(students)) as threads:
        return list(threads.map(press, range(len(students))))


def seconds_of_fitting(home: Path, first_seed: int) -> float:
    """The same fits with their reports, one after another in this process."""
    with closing(sqlite3.connect(home / "chalkfit.sqlite")) as db:
        saved = [
            Entry.model_validate_json(record)
            for (record,) in db.execute("SELECT record FROM entries")
        ]
    runs = [entry.run for entry in saved if entry.run.seed >= first_seed]
    data = load_table(home / "tables" / f"{runs[0].source.data}.parquet")
    for run in {run.method: run for run in runs}.values():
        fit_and_assess(data, run)
    start = time.perf_counter()
    for run in runs:
        fit_and_assess(data, run)
    return time.perf_counter() - start


def run() -> Iterator[Result]:
    with tempfile.TemporaryDirectory() as folder:
        home, students = Path(folder, "home"), []
        with ClassServer(home, "--workers", str(WORKERS)) as server:
            teacher = Caller(server.url, server.link)
            teacher.upload("small.csv", as_classes(mixed(SIZES["small"])).to_csv(index=False))
            teacher.open("/class?tab=share")
            teacher.click("share-go")
            for size in CLASS_SIZES:
                for place in range(len(students), size):
                    students.append(
                        Caller(server.url, "/join", code=server.code, nickname=place + 1)
                    )
                    students[-1].open(LESSONS[place % len(LESSONS)])
                for warming in range(3):
                    press_together(students[: 4 * WORKERS], 1000 * size - 100 * (warming + 1))
                waits = np.array(press_together(students, 1000 * size))
                yield _result(server, home, waits, seconds_of_fitting(home, 1000 * size))


def _result(server: ClassServer, home: Path, waits: np.ndarray, fitting: float) -> Result:
    web, floor = psutil.Process(server.process.pid), fitting / WORKERS
    memory = [process.memory_info().rss / 2**20 for process in (web, *web.children())]
    median, p95, worst = np.nanpercentile(waits, [50, 95, 100])
    failures = int(np.isnan(waits).sum())
    saved = sum(path.stat().st_size for path in home.rglob("*") if path.is_file()) / 2**20
    remark = (
        f"{failures} failures; median {median:.2f} s, worst {worst:.2f} s; "
        f"{len(waits) / worst:.1f} fits a second on {WORKERS} workers and {os.cpu_count()} cores; "
        f"floor {floor:.2f} s; web server {memory[0]:.0f} MB, largest worker {max(memory[1:]):.0f} MB; "
        f"home folder {saved:.0f} MB"
    )
    is_judged = len(waits) == CLASS_SIZES[0]
    return Result(
        f"{len(waits)} students, {len(waits)} different fits at once, p95",
        np.inf if failures else p95,
        {"twice the floor plus 0.5 s": 2 * floor + 0.5},
        1 if is_judged or failures else None,
        remark,
    )
