"""A worker process, and what it does around its tasks."""

import gc
import multiprocessing
import os
import pickle
import signal
import sys
import threading
import time
from collections.abc import Callable
from concurrent.futures import BrokenExecutor, Future
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

import pebble
import psutil

from analytics.base.progress import Progress, listening
from analytics.jobs.rehearsal import FIRST_METHODS, is_warm, rehearse
from analytics.kernels import when_compiling

PROGRESS_SECONDS = 0.2
NICENESS = 5  # so that pages come before fits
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
        self._lock, self._is_closed = threading.RLock(), False
        self._pool: pebble.ProcessPool | None = None
        self._started: Future[tuple[int, int]] | None = None  # its id and size, once it answers

    @property
    def is_starting(self) -> bool:
        return bool(self._started and not self._started.done())

    @property
    def is_ready(self) -> bool:
        """Whether it has answered, so that its imports are done."""
        return self._identity is not None

    @property
    def memory(self) -> int:
        """The bytes that it holds beyond those that it started with."""
        if identity := self._identity:
            with suppress(psutil.Error):
                return max(0, resident_bytes(identity[0]) - identity[1])
        return 0

    def start(self) -> None:
        with self._lock:
            if not self._pool:
                self.restart()

    def schedule(self, function: Callable[..., Any], *arguments: Any) -> Future[Any]:
        with self._lock:
            if not (self._pool and self._pool.active):  # pebble gives up on one that dies idle
                self.restart()
            assert self._pool
            running: Future[Any] = self._pool.schedule(function, arguments)
            running.add_done_callback(partial(self._restart_if_lost, self._pool))
        return running

    def restart(self) -> None:
        """Replace the process, which is the one portable way to get all its memory back."""
        with self._lock:
            if self._is_closed:
                return
            if old := self._pool:
                identity = self._identity if old.active else None
                old.stop()
                if identity:  # pebble would take a moment, in which it could grow by a gigabyte
                    with suppress(psutil.Error):
                        psutil.Process(identity[0]).kill()
                threading.Thread(target=old.join, daemon=True).start()
            self._pool = process_pool(1, start_worker)
            self._started = self._pool.schedule(_identify)

    def close(self) -> None:
        with self._lock:
            self._is_closed = True
        if self._pool:
            close_pool(self._pool)

    @property
    def _identity(self) -> tuple[int, int] | None:
        started = self._started
        return started.result() if started and started.done() and not started.exception() else None

    def _restart_if_lost(self, pool: pebble.ProcessPool, done: Future[Any]) -> None:
        """At once, so that the next click need not wait for it."""
        # pebble kills a cancelled call's process a moment later, and would lose a call begun since.
        # One that dies mid-answer keeps a lock.
        with self._lock:
            if pool is self._pool and (done.cancelled() or isinstance(done.exception(), CRASHES)):
                self.restart()


def resident_bytes(pid: int | None = None) -> int:
    return int(psutil.Process(pid).memory_info().rss)


def _identify() -> tuple[int, int]:
    return os.getpid(), resident_bytes()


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
    lower_priority(NICENESS)
    import analytics.jobs.tasks  # noqa: F401

    if is_warm():  # or whatever is asked first would wait while they compiled
        rehearse(FIRST_METHODS[0], briefly=True)
    gc.freeze()  # the collector need never look through the libraries again
    gc.enable()


def lower_priority(niceness: int) -> None:
    if sys.platform == "win32":
        psutil.Process().nice(psutil.BELOW_NORMAL_PRIORITY_CLASS)
    else:
        os.nice(niceness)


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
