"""The queue in front of the workers. It is fair between owners, and keeps room for short calls.

Nobody knows how long a call will take until one like it has run. So while long calls hold the
workers, others are tried in a quick lane. One that overstays there while others wait gives way.
"""

import math
import shutil
import threading
import time
from collections import Counter
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any
from uuid import uuid4
from weakref import WeakValueDictionary

from analytics.errors import InputError
from analytics.jobs.lanes import Lane, Processes, Ticket
from analytics.jobs.worker import DEATHS
from analytics.storage import quotas

TIME_LIMIT = 600.0
SLOW_SECONDS = 0.5  # a call that has run this long opens the quick lane for those behind it
LONG_SECONDS = 2.0  # and one that runs this long has no right to the quick lane
TICK_SECONDS = 0.1
REMEMBERED = 10_000


class Interrupted(InputError):
    """Work that was stopped from outside, so that trying again may succeed."""


class Pool:
    def __init__(self, workers: int, mailboxes: Path, cluster: Lane | None = None) -> None:
        self.workers, self.cluster = workers, cluster
        self.main, self.quick = Processes(workers), Processes(1 + workers // 8)
        self._lock, self._closed = threading.RLock(), threading.Event()
        self._tickets: dict[str, Ticket] = {}  # waiting and running, oldest first
        # A result is shared for as long as a job holds it, which covers its way into the cache.
        self._finished: WeakValueDictionary[str, Ticket] = WeakValueDictionary()
        self._was_long: dict[str, bool] = {}  # by kind, and by family
        self._mailboxes = mailboxes
        shutil.rmtree(mailboxes, ignore_errors=True)  # those of a server that was killed
        mailboxes.mkdir(mode=0o700, exist_ok=True)
        self.main.warm(1)
        threading.Thread(target=self._keep_time, daemon=True).start()

    def submit(
        self,
        owner: str,
        function: Callable[..., Any],
        *arguments: Any,
        key: str | None = None,
        time_limit: float | None = None,
        kind: str = "",
        family: str = "",
        portable: bool = False,
    ) -> Ticket:
        """Calls with the same `key` run once while they overlap. `Ticket` explains the rest."""
        name = uuid4().hex
        key, limit = key or name, time_limit or TIME_LIMIT
        mailbox, kind = self._mailboxes / name, kind or key
        fresh = Ticket(
            owner, key, function, arguments, limit, mailbox, kind, family or kind, portable
        )
        with self._lock:
            ticket = self._finished.get(key) or self._tickets.setdefault(key, fresh)
            ticket.waiters += 1
            self._dispatch()
        return ticket

    def withdraw(self, *tickets: Ticket) -> None:
        """Stop waiting. A call itself stops only when nobody waits for it."""
        with self._lock:
            # The waiting ones go first, or each would take the worker that the last one freed.
            for ticket in sorted(tickets, key=lambda it: bool(it.running)):
                ticket.waiters -= 1
                if ticket.waiters or ticket.result.done():
                    continue
                if ticket.running:
                    ticket.running.cancel()
                else:
                    del self._tickets[ticket.key]

    def place(self, ticket: Ticket) -> int:
        """A waiting call's place in the queue, in which owners take turns."""
        with self._lock:
            turns = Counter(it.owner for it in self._tickets.values() if it.running)
            order = {}
            for age, it in enumerate(it for it in self._tickets.values() if not it.running):
                order[it] = (turns[it.owner], age)
                turns[it.owner] += 1
        return 1 + sum(turn < order.get(ticket, (0, 0)) for turn in order.values())

    def close(self) -> None:
        with self._lock:
            self._closed.set()
        for lane in filter(None, (self.main, self.quick, self.cluster)):
            lane.close()

    def _keep_time(self) -> None:
        while not self._closed.wait(TICK_SECONDS):
            with self._lock:
                for ticket in [it for it in self._tickets.values() if it.running]:
                    if ticket.began is None and ticket.mailbox.exists():
                        ticket.began = time.monotonic()  # not before: a new worker must start up
                    if _seconds(ticket) > LONG_SECONDS:
                        self._remember(ticket)
                        self._give_way(ticket)
                self._dispatch()

    def _dispatch(self) -> None:
        while not self._closed.is_set() and (chosen := self._choose()):
            ticket, lane = chosen
            ticket.lane, ticket.running = lane, lane.schedule(ticket)
            ticket.running.add_done_callback(partial(self._finish, ticket))

    def _choose(self) -> tuple[Ticket, Lane] | None:
        """The oldest call of the owner who has the fewest running, and a free place for it."""
        running = [it for it in self._tickets.values() if it.running]
        lanes = Counter(it.lane for it in running)
        far = self.cluster if self.cluster and self.cluster.size else self.main
        free = {lane for lane in (self.main, far, self.quick) if lanes[lane] < lane.size}
        if not any(_seconds(it) > SLOW_SECONDS or self._was_long.get(it.kind) for it in running):
            free.discard(self.quick)
        if not free:
            return None
        owners = Counter(it.owner for it in running)
        held = Counter((it.owner, it.lane) for it in running)

        def has_room(ticket: Ticket, lane: Lane) -> bool:
            share = quotas.SHARE_OF_WORKERS if quotas.is_student(ticket.owner) else 1
            return lane in free and held[ticket.owner, lane] < math.ceil(share * lane.size)

        waiting = [it for it in self._tickets.values() if not it.running]
        for ticket in sorted(waiting, key=lambda it: owners[it.owner]):
            if has_room(ticket, lane := far if ticket.portable else self.main):
                return ticket, lane
        hopeful = (it for it in waiting if has_room(it, self.quick) and self._may_be_short(it))
        likeliest = min(hopeful, key=lambda it: (owners[it.owner], self._doubt(it)), default=None)
        return (likeliest, self.quick) if likeliest else None

    def _may_be_short(self, ticket: Ticket) -> bool:
        return not ticket.gave_way and not self._was_long.get(ticket.kind)

    def _doubt(self, ticket: Ticket) -> float:
        """0 for a call like a short one, 1 for a call like a long one, a half for a new sort."""
        return self._was_long.get(ticket.kind, self._was_long.get(ticket.family, 0.5))

    def _remember(self, ticket: Ticket) -> None:
        if len(self._was_long) > REMEMBERED:
            self._was_long.clear()
        is_long = _seconds(ticket) > LONG_SECONDS
        self._was_long[ticket.kind] = self._was_long[ticket.family] = is_long

    def _give_way(self, ticket: Ticket) -> None:
        others = (
            it for it in self._tickets.values() if not it.running and it.owner != ticket.owner
        )
        if ticket.running and ticket.lane is self.quick and any(map(self._may_be_short, others)):
            ticket.gave_way = True
            ticket.running.cancel()

    def _finish(self, ticket: Ticket, done: Future[Any]) -> None:
        with self._lock:
            with suppress(OSError):
                ticket.mailbox.unlink()
            if done.cancelled() and ticket.waiters:  # it keeps its place in the queue
                ticket.mailbox = ticket.mailbox.with_name(uuid4().hex)
            elif error := _explain(done, ticket):
                self._tickets.pop(ticket.key).result.set_exception(error)
            else:
                self._remember(ticket)
                self._finished[ticket.key] = self._tickets.pop(ticket.key)
                ticket.result.set_result(done.result())
            ticket.running = ticket.lane = ticket.began = None
            self._dispatch()


def _seconds(ticket: Ticket) -> float:
    return 0 if ticket.began is None else time.monotonic() - ticket.began


def _explain(done: Future[Any], ticket: Ticket) -> BaseException | None:
    if done.cancelled():
        return Interrupted("Cancelled.")
    error = done.exception()
    if isinstance(error, TimeoutError):
        return Interrupted(
            f"Stopped at the time limit of {ticket.time_limit:g} seconds. "
            "Use fewer rows or inputs, or a simpler model."
        )
    if isinstance(error, (*DEATHS, MemoryError)):
        return Interrupted(
            "The worker stopped unexpectedly, perhaps for lack of memory. Your saved work is safe. "
            "Try again, with fewer rows or inputs if it recurs."
        )
    return error
