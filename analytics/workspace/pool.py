"""Warm worker processes behind a queue that is fair between owners."""

import multiprocessing
import os
import pickle
import tempfile
import threading
from collections import Counter
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any
from uuid import uuid4

import pebble

from analytics.base.progress import Progress
from analytics.errors import InputError
from analytics.workspace.worker import run_task, start_worker

TIME_LIMIT = 600.0
THREAD_SETTINGS = (
    "OMP_NUM_THREADS",
    "OPENBLAS_NUM_THREADS",
    "MKL_NUM_THREADS",
    "VECLIB_MAXIMUM_THREADS",
)


class Interrupted(InputError):
    """Work that was stopped from outside, so that trying again may succeed."""


@dataclass(eq=False)
class Ticket:
    """One call in a worker, shared by everyone who asked for the same thing."""

    owner: str
    key: str
    function: Callable[..., Any]
    arguments: tuple[Any, ...]
    time_limit: float
    mailbox: Path
    result: Future[Any] = field(default_factory=Future)
    running: Future[Any] | None = None
    waiters: int = 0


class Pool:
    def __init__(self, workers: int) -> None:
        os.environ.update(dict.fromkeys(THREAD_SETTINGS, "1"))  # workers inherit these
        self.workers = workers
        self._lock = threading.RLock()
        self._tickets: dict[str, Ticket] = {}  # waiting and running, oldest first
        self._mailboxes = tempfile.TemporaryDirectory(
            prefix="chalkfit-", ignore_cleanup_errors=True
        )
        self._processes = pebble.ProcessPool(
            workers, initializer=start_worker, context=multiprocessing.get_context("spawn")
        )
        self._processes.schedule(int)  # the first task starts the workers

    def submit(
        self,
        owner: str,
        function: Callable[..., Any],
        *arguments: Any,
        key: str | None = None,
        time_limit: float | None = None,
    ) -> Ticket:
        """Calls with the same `key` run once while they overlap."""
        name = uuid4().hex
        mailbox = Path(self._mailboxes.name, name)
        fresh = Ticket(owner, key or name, function, arguments, time_limit or TIME_LIMIT, mailbox)
        with self._lock:
            ticket = self._tickets.setdefault(fresh.key, fresh)
            ticket.waiters += 1
            self._dispatch()
        return ticket

    def withdraw(self, ticket: Ticket) -> None:
        """Stop waiting. The call itself stops only when nobody waits for it."""
        with self._lock:
            ticket.waiters -= 1
            if ticket.waiters or ticket.result.done():
                return
            if ticket.running:
                ticket.running.cancel()
            else:
                del self._tickets[ticket.key]

    def progress(self, ticket: Ticket) -> Progress:
        if not ticket.running:
            return Progress(None, "Waiting for a free worker")
        with suppress(OSError):
            progress: Progress = pickle.loads(ticket.mailbox.read_bytes())
            return progress
        return Progress()

    def close(self) -> None:
        self._processes.stop()
        self._processes.join()
        self._mailboxes.cleanup()

    def _dispatch(self) -> None:
        """Give each free worker to the owner who has the fewest running."""
        while self._processes.active:
            running = Counter(it.owner for it in self._tickets.values() if it.running)
            waiting = [it for it in self._tickets.values() if not it.running]
            if not waiting or running.total() >= self.workers:
                return
            ticket = min(waiting, key=lambda it: running[it.owner])
            call = [ticket.function, ticket.arguments, ticket.mailbox]
            ticket.running = self._processes.schedule(run_task, call, timeout=ticket.time_limit)
            ticket.running.add_done_callback(lambda done, it=ticket: self._finish(it, done))  # type: ignore[misc]

    def _finish(self, ticket: Ticket, done: Future[Any]) -> None:
        with self._lock:
            del self._tickets[ticket.key]
            if error := _explain(done, ticket):
                ticket.result.set_exception(error)
            else:
                ticket.result.set_result(done.result())
            self._dispatch()
        with suppress(OSError):
            ticket.mailbox.unlink()


def _explain(done: Future[Any], ticket: Ticket) -> BaseException | None:
    if done.cancelled():
        return Interrupted("Cancelled.")
    error = done.exception()
    if isinstance(error, TimeoutError):
        return Interrupted(
            f"Stopped at the time limit of {ticket.time_limit:g} seconds. "
            "Use fewer rows or inputs, or a simpler model."
        )
    if isinstance(error, pebble.ProcessExpired | MemoryError):
        return Interrupted(
            "The worker stopped unexpectedly, perhaps for lack of memory. Your saved work is safe. "
            "Try again, with fewer rows or inputs if it recurs."
        )
    return error
