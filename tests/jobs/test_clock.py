"""A closed lid, or a clock that is set, uses up no time limit."""

import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor, wait
from itertools import count
from pathlib import Path

import psutil
import pytest

from analytics import fit
from analytics.compose.example import INPUTS, example_frame
from analytics.jobs.jobs import Job
from analytics.runtime import clock
from analytics.version import ROOT
from tests.jobs.slow import beginnings, held, until

HOUR = 3_600
TIMING_A_WAIT = """
import time
from analytics.runtime.clock import running_time, ticking
with ticking():
    passed, counted = time.monotonic(), running_time()
    input("waiting\\n")
    counted = running_time() - counted
    print(time.monotonic() - passed - counted)
"""


def test_short_waits_and_long_sums_count_but_sleep_does_not():
    assert clock.counted(0.5, used=0) == 0.5
    assert clock.counted(30, used=30) == 30
    assert clock.counted(HOUR, used=2) == 2
    assert clock.counted(10, used=80) == 10  # on eight cores


def test_the_clock_stands_still_while_its_process_is_suspended():
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True, "cwd": ROOT}
    with subprocess.Popen([sys.executable, "-c", TIMING_A_WAIT], **pipes) as child:
        assert child.stdout.readline() == "waiting\n"
        (process := psutil.Process(child.pid)).suspend()
        for own in (family := process.children()):  # Windows' launcher has one
            own.suspend()
        time.sleep(1.2 * clock.LONG_GAP_SECONDS)
        for own in (process, *family):
            own.resume()
        assert float(child.communicate("\n")[0]) > clock.LONG_GAP_SECONDS


@pytest.fixture
def jumping(monkeypatch):
    """Once called, the clocks jump an hour between any two readings."""

    def start():
        hours, wall = count(HOUR, HOUR), time.time
        monkeypatch.setattr(clock, "monotonic", lambda: time.monotonic() + next(hours))
        monkeypatch.setattr(time, "time", lambda: wall() + HOUR)

    return start


def test_a_sleep_times_out_neither_a_call_nor_its_job(workspace, tmp_path, jumping, monkeypatch):
    gate, job, waits = str(tmp_path / "gate"), Job("a", workspace.pool), count()

    def wait_through_sleep(futures, seconds, when):
        """On Windows, a wait's own timeout runs on during sleep."""
        next(waits)
        return wait(futures, 0.02, when)

    monkeypatch.setattr("analytics.jobs.jobs.wait", wait_through_sleep)
    call = job.submit(held, gate, time_limit=HOUR / 2)
    with ThreadPoolExecutor() as threads:
        finished = threads.submit(list, job.each([call], HOUR / 2))
        until(lambda: beginnings(gate) and call.seconds)
        jumping()
        time.sleep(3 * clock.TICK_SECONDS)
        Path(gate).touch()
        assert [done.result() for _, done in finished.result(120)] == ["done"]
    assert next(waits) > 1


def test_a_sleep_cuts_short_neither_a_network_nor_a_comparison(jumping):
    frame, limit = example_frame(), HOUR / 2
    jumping()
    assert fit("mlp", frame, "left", INPUTS, max_seconds=limit).complete
    limits = {"seconds": limit, "seconds_each": limit}
    assert fit("auto", frame, "left", INPUTS, methods=["cart", "knn"], folds=2, **limits).complete
