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
from analytics.jobs.rehearsal import FIRST_METHODS, is_warm, rehearse
from analytics.kernels import when_compiling

PROGRESS_SECONDS = 0.2
COMPILING = Progress(
    text="Compiling this method, which happens once. It will be quick from then on."
)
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
        self._is_started = self._is_closed = self._is_dead = False
        self.is_ready = False  # it has answered, so its imports are done
        self._pool = process_pool(1, start_worker)

    def start(self) -> None:
        if not self._is_started:
            self.schedule(int)

    def schedule(
        self, function: Callable[..., Any], *arguments: Any, time_limit: float | None = None
    ) -> Future[Any]:
        self._is_started = True
        # pebble gives up on a process that dies idle, and one that dies mid-answer keeps a lock.
        if self._is_dead or not self._pool.active:
            threading.Thread(target=close_pool, args=[self._pool], daemon=True).start()
            self._pool, self._is_dead = process_pool(1, start_worker), False
        running: Future[Any] = self._pool.schedule(function, arguments, timeout=time_limit)
        running.add_done_callback(self._mark_dead_or_restart)
        return running

    def close(self) -> None:
        self._is_closed = True
        close_pool(self._pool)

    def _mark_dead_or_restart(self, done: Future[Any]) -> None:
        """Mark a crashed or cancelled call's process as dead. After a cancel, replace it at once."""
        # pebble kills a cancelled call's process a moment later, and would lose a call begun since.
        self._is_dead |= done.cancelled() or isinstance(done.exception(), CRASHES)
        self.is_ready = not self._is_dead
        if done.cancelled() and not self._is_closed:
            self.schedule(int)  # now, so that the next click need not wait for it


def process_pool(size: int, initializer: Callable[[], None]) -> pebble.ProcessPool:
    """Processes of one thread each, which start at the first call."""
    os.environ.update(dict.fromkeys(THREAD_SETTINGS, "1"))  # the processes inherit these
    spawn: Any = multiprocessing.get_context("spawn")
    return pebble.ProcessPool(size, initializer=initializer, context=spawn)


def close_pool(pool: pebble.ProcessPool) -> None:
    pool.stop()
    pool.join()


def start_worker() -> None:
    """Pay now for what the first click would need: the imports, and the first tree's kernels."""
    exit_with_parent()
    import analytics.jobs.tasks  # noqa: F401

    if is_warm():  # or whatever is asked first would wait while they compiled
        rehearse(FIRST_METHODS[0], briefly=True)
    gc.freeze()  # the collector need never look through the libraries again
    gc.enable()


def exit_with_parent() -> None:
    """End when the parent asks, even within a kernel, or when the parent itself has ended."""
    signal.signal(signal.SIGTERM, signal.SIG_DFL)

    def watch() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(0)

    threading.Thread(target=watch, daemon=True).start()


def run_task(function: Callable[..., Any], arguments: tuple[Any, ...], progress_file: Path) -> Any:
    """Run a call, writing its progress to a file. A shared queue would jam if it were killed."""
    last, latest = time.monotonic(), Progress()

    def post(progress: Progress) -> None:
        nonlocal last, latest
        if time.monotonic() - last > PROGRESS_SECONDS:
            last, latest = time.monotonic(), progress
            write_progress(progress_file, pickle.dumps(progress))

    def say_compiling(is_compiling: bool) -> None:
        write_progress(progress_file, pickle.dumps(COMPILING if is_compiling else latest))

    write_progress(progress_file, pickle.dumps(latest))
    with listening(post), when_compiling(say_compiling):
        return function(*arguments)


def write_progress(path: Path, content: bytes) -> None:
    with suppress(OSError):  # progress is not worth failing for
        draft = path.with_suffix(".draft")
        draft.write_bytes(content)
        draft.replace(path)
