"""A call that waits for a worker, and the executors that can run it."""

import pickle
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any, Protocol

from analytics.base.progress import Progress
from analytics.jobs.worker import CRASHES, Worker, run_task


@dataclass(eq=False)
class WorkerCall:
    """One call in a worker, shared by everyone who asked for the same thing."""

    owner: str
    key: str
    function: Callable[..., Any]
    arguments: tuple[Any, ...]
    time_limit: float
    progress_file: Path  # exists from the moment that the call begins
    kind: str  # calls of one kind take about as long as each other
    family: str  # a wider group, by which to judge a kind that has never run
    portable: bool  # another machine can run it, given the tables among its arguments
    result: Future[Any] = field(default_factory=Future)
    running: Future[Any] | None = None
    executor: "Executor | None" = None
    queued_at: float = field(default_factory=time.monotonic)
    started_at: float | None = None
    preempted: bool = False  # it ran too long on a quick worker, and will start again on another
    waiters: int = 0

    @property
    def seconds(self) -> float:
        return 0 if self.started_at is None else time.monotonic() - self.started_at

    @property
    def progress(self) -> Progress:
        with suppress(OSError):
            progress: Progress = pickle.loads(self.progress_file.read_bytes())
            return progress
        return Progress()


class Executor(Protocol):
    @property
    def size(self) -> int:
        """How many calls it can run at once."""

    def schedule(self, call: WorkerCall) -> Future[Any]:
        """Start the call. Cancelling the future stops it."""

    def close(self) -> None: ...


class LocalExecutor:
    """Runs calls in workers on this machine. The first that is free takes a call, so that someone
    who works alone finds their table and kernels already loaded."""

    def __init__(self, size: int) -> None:
        self.size, self._lock = size, threading.Lock()
        self._load = {Worker(): 0 for _ in range(size)}  # unfinished calls, the preferred first

    @property
    def ready(self) -> int:
        """How many of its workers have finished starting."""
        with self._lock:
            return sum(worker.is_ready for worker in self._load)

    def warm(self, count: int | None = None) -> None:
        """Start the first `count` workers, or all."""
        with self._lock:
            workers = list(self._load)[:count]
        for worker in workers:
            worker.start()

    def schedule(self, call: WorkerCall) -> Future[Any]:
        with self._lock:
            worker = min(self._load, key=self._load.__getitem__)
            self._load[worker] += 1
            busy = sum(map(bool, self._load.values()))
        task = (call.function, call.arguments, call.progress_file)
        running = worker.schedule(run_task, *task, time_limit=call.time_limit)
        running.add_done_callback(partial(self._release, worker))
        self.warm(busy + 1)  # one in reserve
        return running

    def close(self) -> None:
        with ThreadPoolExecutor(self.size) as threads:
            threads.map(Worker.close, list(self._load))

    def _release(self, worker: Worker, done: Future[Any]) -> None:
        with self._lock:
            self._load[worker] -= 1
            if done.cancelled() or isinstance(done.exception(), (TimeoutError, *CRASHES)):
                self._load[worker] = self._load.pop(worker)  # it must start again: try it last
