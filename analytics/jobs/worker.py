"""A worker process, and what it does around its tasks."""

import gc
import multiprocessing
import os
import pickle
import signal
import threading
import time
from collections.abc import Callable
from concurrent.futures import BrokenExecutor, Future
from contextlib import suppress
from pathlib import Path
from typing import Any

import pebble

from analytics.base.progress import Progress, listening

PROGRESS_SECONDS = 0.2
CRASHES = (pebble.ProcessExpired, BrokenExecutor)
THREAD_SETTINGS = (
    "OMP_NUM_THREADS",
    "OPENBLAS_NUM_THREADS",
    "MKL_NUM_THREADS",
    "VECLIB_MAXIMUM_THREADS",
)


class Worker:
    """One process, started when first needed. It shares no pipe, so its death jams no other."""

    def __init__(self) -> None:
        os.environ.update(dict.fromkeys(THREAD_SETTINGS, "1"))  # the process inherits these
        self._is_started = self._is_closed = self._is_dead = False
        self._pool = _pool_of_one()

    def start(self) -> None:
        if not self._is_started:
            self.schedule(int)

    def schedule(
        self, function: Callable[..., Any], *arguments: Any, time_limit: float | None = None
    ) -> Future[Any]:
        self._is_started = True
        # pebble gives up on a process that dies idle, and one that dies mid-answer keeps a lock.
        if self._is_dead or not self._pool.active:
            threading.Thread(target=_close, args=[self._pool], daemon=True).start()
            self._pool, self._is_dead = _pool_of_one(), False
        running: Future[Any] = self._pool.schedule(function, arguments, timeout=time_limit)
        running.add_done_callback(self._mark_dead_or_restart)
        return running

    def close(self) -> None:
        self._is_closed = True
        _close(self._pool)

    def _mark_dead_or_restart(self, done: Future[Any]) -> None:
        """Mark a crashed or cancelled call's process as dead. After a cancel, replace it at once."""
        # pebble kills a cancelled call's process a moment later, and would lose a call begun since.
        self._is_dead |= done.cancelled() or isinstance(done.exception(), CRASHES)
        if done.cancelled() and not self._is_closed:
            self.schedule(int)  # now, so that the next click need not wait for it


def _pool_of_one() -> pebble.ProcessPool:
    spawn: Any = multiprocessing.get_context("spawn")
    return pebble.ProcessPool(1, initializer=start_worker, context=spawn)


def _close(pool: pebble.ProcessPool) -> None:
    pool.stop()
    pool.join()


def start_worker() -> None:
    signal.signal(signal.SIGTERM, signal.SIG_DFL)  # so that a cancel can interrupt a kernel
    exit_with_parent()
    import analytics.jobs.tasks  # noqa: F401  (paid now, not on the first click)

    gc.freeze()  # the collector need never look through the libraries again


def exit_with_parent() -> None:
    def watch() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(0)

    threading.Thread(target=watch, daemon=True).start()


def run_task(function: Callable[..., Any], arguments: tuple[Any, ...], progress_file: Path) -> Any:
    """Run a call, writing its progress to a file. A shared queue would jam if it were killed."""
    last = time.monotonic()

    def post(progress: Progress) -> None:
        nonlocal last
        if time.monotonic() - last > PROGRESS_SECONDS:
            last = time.monotonic()
            write_progress(progress_file, pickle.dumps(progress))

    write_progress(progress_file, pickle.dumps(Progress()))
    with listening(post):
        return function(*arguments)


def write_progress(path: Path, content: bytes) -> None:
    with suppress(OSError):  # progress is not worth failing for
        draft = path.with_suffix(".draft")
        draft.write_bytes(content)
        draft.replace(path)
