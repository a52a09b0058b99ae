"""A call that waits for a worker, and the executors that can run it."""

import math
import pickle
import threading
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any, Protocol

from analytics.base.progress import Progress
from analytics.jobs.allowance import run_within
from analytics.jobs.worker import Worker, run_task
from analytics.runtime.clock import running_time
from analytics.runtime.memory import MB

KEPT_BYTES = 350 * MB  # what any worker may hold between calls: libraries, kernels and small tables
KEPT_SHARE = 0.25  # of a call's allowance, if that is more, so that a large table stays loaded
IDLE_SECONDS = 60  # for which it may hold more than KEPT_BYTES unused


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
    allowance: float  # bytes: the largest of those who asked for it
    result: Future[Any] = field(default_factory=Future)
    running: Future[Any] | None = None
    executor: "Executor | None" = None
    worker: Worker | None = None  # if it runs on this machine
    queued_at: float = field(default_factory=running_time)
    started_at: float | None = None
    preempted: bool = False  # it ran too long on a quick worker, and will start again on another
    waiters: int = 0
    memory: int = 0  # bytes, when last measured
    peak: int = 0  # the most that it has been measured at
    inherited: int = 0  # the part that its worker held already, such as libraries
    granted: float = 0  # its allowance when it started
    gave_way: bool = False  # it was stopped to free memory, and will start again when there is room
    stopped_for: Exception | None = None  # the limit that it passed

    @property
    def has_begun(self) -> bool:
        """Only its progress tells of a call on a cluster, and on a full disk a call writes none."""
        return bool(self.running and self.running.running()) or self.progress_file.exists()

    @property
    def seconds(self) -> float:
        return 0 if self.started_at is None else running_time() - self.started_at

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

    def __init__(self, size: int, models: Path | None) -> None:
        self.size, self._models, self._lock = size, models, threading.RLock()
        self._load = {Worker(): 0 for _ in range(size)}  # unfinished calls, the preferred first
        self._idle_since: dict[Worker, float] = {}
        self._restarted_by: dict[Worker, str] = {}  # the owner whose call cost it its process
        self._last_restart: dict[str, float] = {}  # by owner

    @property
    def ready(self) -> int:
        """How many of its workers have finished starting."""
        with self._lock:
            return sum(worker.is_ready for worker in self._load)

    @property
    def restarts(self) -> list[str]:
        """For each idle worker that is starting again because of a call, that call's owner."""
        with self._lock:
            return [own for worker, own in self._restarted_by.items() if worker.is_starting]

    @property
    def memory(self) -> int:
        with self._lock:
            return sum(worker.memory for worker in self._load)

    def since_restart(self, owner: str) -> float:
        """The seconds since a call of this owner's last cost a worker its process."""
        return running_time() - self._last_restart.get(owner, -math.inf)

    def warm(self, count: int | None = None) -> None:
        """Start the first `count` workers, or all."""
        with self._lock:
            workers = list(self._load)[:count]
        for worker in workers:
            worker.start()

    def schedule(self, call: WorkerCall) -> Future[Any]:
        with self._lock:
            worker = call.worker = min(self._load, key=self._load.__getitem__)
            self._load[worker] += 1
            self._idle_since.pop(worker, None)
            self._restarted_by.pop(worker, None)
            busy = sum(map(bool, self._load.values()))
        if _holds_too_much(worker, call):  # after the teacher's call, before a student's
            worker.restart()
        call.inherited = worker.memory
        task = (call.allowance, self._models, call.function, *call.arguments)
        running = worker.schedule(run_task, run_within, task, call.progress_file)
        running.add_done_callback(partial(self._release, worker, call))
        self.warm(busy + 1)  # one in reserve
        return running

    def shrink_idle(self, *, at_once: bool) -> None:
        """Restart the idle workers that hold much memory: after a while, unless it is needed now."""
        with self._lock:
            for worker, since in list(self._idle_since.items()):
                if at_once or running_time() - since > IDLE_SECONDS:
                    del self._idle_since[worker]
                    if worker.memory > KEPT_BYTES:
                        worker.restart()

    def close(self) -> None:
        with ThreadPoolExecutor(self.size) as threads:
            threads.map(Worker.close, list(self._load))

    def _release(self, worker: Worker, call: WorkerCall, _: Future[Any]) -> None:
        if _holds_too_much(worker, call):
            worker.restart()
        with self._lock:
            self._load[worker] -= 1
            self._idle_since[worker] = running_time()
            if not worker.is_ready:
                self._restarted_by[worker] = call.owner
                self._last_restart[call.owner] = running_time()
                self._load[worker] = self._load.pop(worker)  # try it last


def _holds_too_much(worker: Worker, call: WorkerCall) -> bool:
    usual = min(KEPT_BYTES, call.allowance / 2)
    return worker.memory > max(usual, KEPT_SHARE * call.allowance)
