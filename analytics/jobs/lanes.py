"""A call that waits for a worker, and the kinds of place where it can run."""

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
from analytics.jobs.worker import DEATHS, Worker, run_task


@dataclass(eq=False)
class Ticket:
    """One call in a worker, shared by everyone who asked for the same thing."""

    owner: str
    key: str
    function: Callable[..., Any]
    arguments: tuple[Any, ...]
    time_limit: float
    mailbox: Path  # the call's latest progress; there from the moment that the call begins
    kind: str  # calls of one kind take about as long as each other
    family: str  # a looser likeness, for a kind that has never run
    portable: bool  # another machine can run it, given the tables among its arguments
    result: Future[Any] = field(default_factory=Future)
    running: Future[Any] | None = None
    lane: "Lane | None" = None
    began: float | None = None
    gave_way: bool = False  # it overstayed in the quick lane, and will start again in another
    waiters: int = 0

    @property
    def progress(self) -> Progress:
        with suppress(OSError):
            progress: Progress = pickle.loads(self.mailbox.read_bytes())
            return progress
        return Progress()


class Lane(Protocol):
    @property
    def size(self) -> int:
        """How many calls it can run at once."""

    def schedule(self, ticket: Ticket) -> Future[Any]:
        """Start the call. Cancelling the future stops it."""

    def close(self) -> None: ...


class Processes:
    """Workers on this machine. The first that is free takes a call, so that someone who works
    alone finds their table and kernels already loaded."""

    def __init__(self, size: int) -> None:
        self.size, self._lock = size, threading.Lock()
        self._calls = {Worker(): 0 for _ in range(size)}  # unfinished, in order of preference

    def warm(self, count: int | None = None) -> None:
        """Start the first `count` workers, or all."""
        with self._lock:
            workers = list(self._calls)[:count]
        for worker in workers:
            worker.start()

    def schedule(self, ticket: Ticket) -> Future[Any]:
        with self._lock:
            worker = min(self._calls, key=self._calls.__getitem__)
            self._calls[worker] += 1
            busy = sum(map(bool, self._calls.values()))
        call = (ticket.function, ticket.arguments, ticket.mailbox)
        running = worker.schedule(run_task, *call, time_limit=ticket.time_limit)
        running.add_done_callback(partial(self._release, worker))
        self.warm(busy + 1)  # one in reserve
        return running

    def close(self) -> None:
        with ThreadPoolExecutor(self.size) as threads:
            threads.map(Worker.close, list(self._calls))

    def _release(self, worker: Worker, done: Future[Any]) -> None:
        with self._lock:
            self._calls[worker] -= 1
            if done.cancelled() or isinstance(done.exception(), (TimeoutError, *DEATHS)):
                self._calls[worker] = self._calls.pop(worker)  # it must start again: try it last
