"""Calls for workers to run, which end when a test lets them."""

import os
import time
from pathlib import Path

from analytics.base.progress import report_progress

PATIENCE = 120


def until(condition):
    deadline = time.monotonic() + PATIENCE
    while not (result := condition()):
        assert time.monotonic() < deadline, "waited too long"
        time.sleep(0.02)
    return result


def held(gate):
    """Note this process and its parent, then report progress until the file `gate` exists."""
    with Path(f"{gate}.began").open("a") as log:
        log.write(f"{os.getpid()} {os.getppid()}\n")
    until(lambda: report_progress(0.5, "half way") or Path(gate).exists())
    return "done"


def beginnings(gate):
    """The process and parent of each start of `held(gate)`."""
    log = Path(f"{gate}.began")
    lines = log.read_text().splitlines() if log.exists() else []
    return [tuple(map(int, line.split())) for line in lines]


def hogging(gate, megabytes):
    """Hold this much memory until the file `gate` exists."""
    taken = b"x" * (megabytes * 2**20)
    return held(gate) and len(taken)


_leaked = []


def leak(megabytes):
    """Leave this much memory in the worker, and give its process."""
    _leaked.append(b"x" * (megabytes * 2**20))
    return os.getpid()
