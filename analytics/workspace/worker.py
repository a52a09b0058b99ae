"""What every worker process does around its tasks."""

import multiprocessing
import os
import pickle
import signal
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import pebble

from analytics.base.progress import Progress, listening

PROGRESS_SECONDS = 0.2
THREAD_SETTINGS = (
    "OMP_NUM_THREADS",
    "OPENBLAS_NUM_THREADS",
    "MKL_NUM_THREADS",
    "VECLIB_MAXIMUM_THREADS",
)


def start_processes(count: int) -> pebble.ProcessPool:
    os.environ.update(dict.fromkeys(THREAD_SETTINGS, "1"))  # workers inherit these
    spawn: Any = multiprocessing.get_context("spawn")
    return pebble.ProcessPool(count, initializer=start_worker, context=spawn)


def start_worker() -> None:
    signal.signal(signal.SIGTERM, signal.SIG_DFL)  # so that a cancel can interrupt a kernel
    exit_with_parent()
    import analytics.workspace.tasks  # noqa: F401  (paid now, not on the first click)


def exit_with_parent() -> None:
    def watch() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(0)

    threading.Thread(target=watch, daemon=True).start()


def run_task(function: Callable[..., Any], arguments: tuple[Any, ...], mailbox: Path) -> Any:
    """Progress goes through a file: a worker killed mid-write would jam a shared queue."""
    last = time.monotonic()

    def post(progress: Progress) -> None:
        nonlocal last
        if time.monotonic() - last > PROGRESS_SECONDS:
            last = time.monotonic()
            deliver(mailbox, pickle.dumps(progress))

    deliver(mailbox, pickle.dumps(Progress()))
    with listening(post):
        return function(*arguments)


def deliver(mailbox: Path, content: bytes) -> None:
    with suppress(OSError):  # progress is not worth failing for
        draft = mailbox.with_suffix(".draft")
        draft.write_bytes(content)
        draft.replace(mailbox)
