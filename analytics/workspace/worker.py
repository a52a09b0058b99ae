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

from analytics.base.progress import Progress, listening

PROGRESS_SECONDS = 0.2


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
            with suppress(OSError):
                draft = mailbox.with_suffix(".draft")
                draft.write_bytes(pickle.dumps(progress))
                draft.replace(mailbox)

    with listening(post):
        return function(*arguments)
