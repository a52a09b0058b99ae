"""A job is something that a user waits for: a short script that hands its heavy calls to workers."""

import threading
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, wait
from contextlib import suppress
from typing import Any, TypeVar
from uuid import uuid4

from analytics.base.progress import Progress
from analytics.jobs.lanes import Ticket
from analytics.jobs.pool import Interrupted, Pool
from analytics.storage import quotas

Result = TypeVar("Result")
KEPT_SECONDS = 600
GRACE_SECONDS = 3  # killing a worker costs more than letting a short call finish
SUPERSEDED = "A newer request, perhaps from another tab, took this one's place. Please try again."


class Job:
    def __init__(self, owner: str, pool: Pool) -> None:
        self.id, self.owner, self.pool = uuid4().hex, owner, pool
        self.result: Future[Any] = Future()
        self.status: Progress | None = None  # set by a script that knows better than its calls
        self.finished_at, self.superseded = float("inf"), False
        self.is_fit = False  # its model goes on the board, whether or not a page still waits
        self.present: Callable[[Any], Any] | None = None  # how the page that waits shows the result
        self._stop: Future[float] = Future()
        self._tickets: list[Ticket] = []

    def call(self, function: Callable[..., Result], *arguments: Any, **settings: Any) -> Result:
        """Run `function` in a worker and wait for it. `settings` are those of `Pool.submit`."""
        if not self.cancelled:
            for _, done in self.each([self.submit(function, *arguments, **settings)]):
                result: Result = done.result()
                return result
        raise Interrupted(SUPERSEDED if self.superseded else "Cancelled.")

    def submit(self, function: Callable[..., Any], *arguments: Any, **settings: Any) -> Ticket:
        return self.pool.submit(self.owner, function, *arguments, **settings)

    def each(
        self, tickets: Sequence[Ticket], seconds: float | None = None
    ) -> Iterator[tuple[int, Future[Any]]]:
        """Each ticket's place and result as it finishes, until a cancel or the time is up."""
        self._tickets = list(tickets)
        pending = dict(enumerate(tickets))
        deadline = None if seconds is None else time.monotonic() + seconds
        stop = self._stop
        try:
            while pending and not stop.done():
                left = None if deadline is None else max(0, deadline - time.monotonic())
                futures = [stop, *(ticket.result for ticket in pending.values())]
                if not wait(futures, left, FIRST_COMPLETED).done:
                    break
                for place in [place for place, it in pending.items() if it.result.done()]:
                    yield place, pending.pop(place).result
        finally:
            spared = [it for it in pending.values() if it.running and stop.done()]
            self.pool.withdraw(*(it for it in pending.values() if it not in spared))
            if spared:
                wait([it.result for it in spared], stop.result())
                self.pool.withdraw(*spared)

    def cancel(self, grace: float = 0) -> None:
        with suppress(Exception):  # already cancelled
            self._stop.set_result(grace)

    @property
    def cancelled(self) -> bool:
        return self._stop.done()

    def resume(self) -> None:
        """Carry on after a cancel, to put together what was finished."""
        self._stop = Future()

    @property
    def place(self) -> int:
        """Its place in the queue, or 0 if it is not waiting for a worker."""
        unfinished = [it for it in self._tickets if not it.result.done()]
        is_queued = unfinished and not any(it.running for it in unfinished)
        return self.pool.place(unfinished[0]) if is_queued else 0

    @property
    def progress(self) -> Progress:
        if place := self.place:
            status, text = self.status or Progress(), f"Number {place} in the queue"
            return status._replace(text=". ".join(filter(None, [status.text, text])))
        running = (it.progress for it in self._tickets if it.running)
        return self.status or next(running, Progress())


class Jobs:
    def __init__(self, pool: Pool) -> None:
        self.pool = pool
        self._lock = threading.Lock()
        self._jobs: dict[str, Job] = {}
        self._slots: dict[tuple[str, str], str] = {}

    def start(self, owner: str, script: Callable[[Job], Any], slot: str | None = None) -> Job:
        """Run `script` in the background. It supersedes the owner's earlier job in `slot`."""
        job = Job(owner, self.pool)
        with self._lock:
            stale = time.monotonic() - KEPT_SECONDS
            self._jobs = {id: it for id, it in self._jobs.items() if it.finished_at > stale}
            if slot:
                if earlier := self._jobs.get(self._slots.get((owner, slot), "")):
                    earlier.superseded = True
                    earlier.cancel(GRACE_SECONDS)
                self._slots[owner, slot] = job.id
            if quotas.is_student(owner):
                quotas.check_jobs(sum(not it.cancelled for it in self.unfinished(owner)))
            self._jobs[job.id] = job

        def run() -> None:
            try:
                job.result.set_result(script(job))
            except Exception as error:
                job.result.set_exception(error)
            job.finished_at, job._tickets = time.monotonic(), []

        threading.Thread(target=run, daemon=True).start()
        return job

    def get(self, owner: str, id: str) -> Job | None:
        job = self._jobs.get(id)
        return job if job and job.owner == owner else None

    def forget(self, *owners: str) -> None:
        """Stop these owners' jobs, and wait so that none saves anything afterwards."""
        with self._lock:
            unfinished = self.unfinished(*owners)
            self._jobs = {id: it for id, it in self._jobs.items() if it.owner not in owners}
        for job in unfinished:
            job.cancel()
        wait([job.result for job in unfinished], GRACE_SECONDS)

    def unfinished(self, *owners: str) -> list[Job]:
        return [
            it for it in list(self._jobs.values()) if it.owner in owners and not it.result.done()
        ]
