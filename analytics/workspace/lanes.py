"""A call that waits for a worker, and the kinds of place where it can run."""

import pickle
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Protocol

from analytics.base.progress import Progress
from analytics.workspace.worker import run_task, start_processes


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
    """Worker processes on this machine. They start at the first call, or when warmed."""

    def __init__(self, size: int) -> None:
        self.size, self._pool = size, start_processes(size)

    def warm(self) -> None:
        self._pool.schedule(int)

    def schedule(self, ticket: Ticket) -> Future[Any]:
        call = [ticket.function, ticket.arguments, ticket.mailbox]
        running: Future[Any] = self._pool.schedule(run_task, call, timeout=ticket.time_limit)
        return running

    def close(self) -> None:
        self._pool.stop()
        self._pool.join()
