"""A job is something that a user waits for: a short function that hands its heavy calls to workers."""

import shutil
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, wait
from contextlib import suppress
from contextvars import ContextVar
from functools import partial
from pathlib import Path
from typing import Any, TypeVar
from uuid import uuid4

from analytics.base.progress import Progress
from analytics.deleting import delete
from analytics.jobs.executors import WorkerCall
from analytics.jobs.files import is_large, make_in
from analytics.jobs.pool import Interrupted, Pool
from analytics.runtime.clock import running_time
from analytics.runtime.memory import clear_frames
from analytics.storage import quotas

Result = TypeVar("Result")
KEPT_SECONDS = 600
KEPT_FILES = 4  # large downloads, for each owner
STOPPED_SECONDS = 5  # for this long, work that was stopped is not started again unasked
GRACE_SECONDS = 3  # killing a worker costs more than letting a short call finish
SUPERSEDED = "A newer request, perhaps from another tab, took this one's place. Please try again."
current_job: ContextVar["Job | None"] = ContextVar("current_job", default=None)


class Job:
    """Sends a function's heavy calls to the workers, and gives a page its progress and result."""

    def __init__(self, owner: str, pool: Pool, slot: str | None = None) -> None:
        self.id, self.owner, self.pool, self.slot = uuid4().hex, owner, pool, slot
        self.result: Future[Any] = Future()
        self.status: Progress | None = None  # set by work that knows better than its calls
        self.finished_at, self.superseded = float("inf"), False
        self.is_fit = False  # its model goes on the board, whether or not a page still waits
        self.present: Callable[[Any], Any] | None = None  # how the page that waits shows the result
        self.label = "Working"  # for a page that waits for it without a progress bar of its own
        self.file: Path | None = None  # where to put a large download. It goes when the job does
        self._stop: Future[float] = Future()  # set by a cancel, to its seconds of grace
        self._calls: list[WorkerCall] = []

    def call(self, function: Callable[..., Result], *arguments: Any, **settings: Any) -> Result:
        """Run `function` in a worker and wait for it. `settings` are those of `Pool.submit`."""
        self.check_cancelled()
        for _, done in self.each([self.submit(function, *arguments, **settings)]):
            result: Result = done.result()
            return result
        raise self._interruption()

    def submit(self, function: Callable[..., Any], *arguments: Any, **settings: Any) -> WorkerCall:
        return self.pool.submit(self.owner, function, *arguments, **settings)

    def downloading(self, make_file: Callable[..., Any]) -> Callable[..., Any]:
        """A worker's function, changed to leave a large file on disk and give its path."""
        return partial(make_in, self.file, make_file) if self.file else make_file

    @property
    def has_large_file(self) -> bool:
        return self.result.done() and not self.result.exception() and is_large(self.result.result())

    def delete_file(self) -> None:
        if self.file:
            delete(self.file)

    def each(
        self, calls: Sequence[WorkerCall], seconds: float | None = None
    ) -> Iterator[tuple[int, Future[Any]]]:
        """Each call's index and result as it finishes, until a cancel or the time is up."""
        self._calls, pending, stop = list(calls), dict(enumerate(calls)), self._stop
        deadline = None if seconds is None else running_time() + seconds
        try:
            while pending and not stop.done():
                left = None if deadline is None else max(0, deadline - running_time())
                futures = [stop, *(call.result for call in pending.values())]
                # After a sleep, `wait` may give up while there is time left.
                if not wait(futures, left, FIRST_COMPLETED).done and not left:
                    break
                for index in [index for index, call in pending.items() if call.result.done()]:
                    yield index, pending.pop(index).result
        finally:
            spared = [call for call in pending.values() if call.running and stop.done()]
            self.pool.withdraw(*(call for call in pending.values() if call not in spared))
            if spared:  # they have the cancel's seconds of grace in which to finish
                wait([call.result for call in spared], stop.result())
                self.pool.withdraw(*spared)

    def cancel(self, grace: float = 0) -> None:
        with suppress(Exception):  # already cancelled
            self._stop.set_result(grace)

    @property
    def cancelled(self) -> bool:
        return self._stop.done()

    def check_cancelled(self) -> None:
        """For work in this process to call wherever it could stop."""
        if self.cancelled:
            raise self._interruption()

    def _interruption(self) -> Interrupted:
        return Interrupted(SUPERSEDED if self.superseded else "Cancelled.")

    def resume(self) -> None:
        """Carry on after a cancel, to put together what was finished."""
        self._stop = Future()

    @property
    def place(self) -> int:
        """Its place in the queue, or 0 if it is not waiting for a worker."""
        unfinished = [call for call in self._calls if not call.result.done()]
        is_queued = unfinished and not any(call.running for call in unfinished)
        return self.pool.queue_position(unfinished[0]) if is_queued else 0

    @property
    def progress(self) -> Progress:
        if position := self.place:
            status, text = self.status or Progress(), f"Number {position} in the queue"
            return status._replace(text=". ".join(filter(None, [status.text, text])))
        running = (call.progress for call in self._calls if call.running)
        return self.status or next(running, Progress())


class Jobs:
    """Every owner's running and recent jobs, and the files that they made in `folder`."""

    def __init__(self, pool: Pool, folder: Path) -> None:
        self.pool, self._folder = pool, folder
        self._lock = threading.Lock()
        self._jobs: dict[str, Job] = {}
        self.delete_files()  # those of a server that was killed
        folder.mkdir(mode=0o700, exist_ok=True)

    def start(
        self,
        owner: str,
        work: Callable[[Job], Any],
        slot: str | None = None,
        *,
        joins: bool = False,
    ) -> Job:
        """Run `work` in the background. It supersedes, or `joins`, the owner's job in `slot`."""
        job = Job(owner, self.pool, slot)
        job.file = self._folder / job.id
        with self._lock:
            stale = time.monotonic() - KEPT_SECONDS
            self._forget([old for old in self._jobs.values() if old.finished_at < stale])
            for earlier in self._in_slot(owner, slot):
                if joins and not (earlier.result.done() or earlier.cancelled):
                    return earlier
                earlier.superseded = True
                earlier.cancel(GRACE_SECONDS)
            if quotas.is_student(owner):
                quotas.check_jobs(sum(not other.cancelled for other in self.unfinished(owner)))
            self._jobs[job.id] = job
        threading.Thread(target=self._run, args=[job, work], daemon=True).start()
        return job

    def get(self, owner: str, id: str) -> Job | None:
        job = self._jobs.get(id)
        return job if job and job.owner == owner else None

    def forget(self, job: Job) -> None:
        """Keep a finished job no longer, since no page will ask for its result."""
        with self._lock:
            self._forget([job])

    def just_stopped(self, owner: str, slot: str | None) -> Job | None:
        """A job that was cancelled, or ran out of time or memory, a moment ago."""
        for job in self._in_slot(owner, slot):
            is_recent = time.monotonic() - job.finished_at < STOPPED_SECONDS
            if is_recent and job.result.done() and isinstance(job.result.exception(), Interrupted):
                return job
        return None

    def cancel_all(self, *owners: str) -> None:
        """Stop these owners' jobs, and wait so that none saves anything afterwards."""
        with self._lock:
            unfinished = self.unfinished(*owners)
            self._forget([job for job in self._jobs.values() if job.owner in owners])
        for job in unfinished:
            job.cancel()
        wait([job.result for job in unfinished], GRACE_SECONDS)

    def unfinished(self, *owners: str) -> list[Job]:
        jobs = list(self._jobs.values())
        return [job for job in jobs if job.owner in owners and not job.result.done()]

    def delete_files(self) -> None:
        shutil.rmtree(self._folder, ignore_errors=True)

    def _in_slot(self, owner: str, slot: str | None) -> list[Job]:
        jobs = list(self._jobs.values()) if slot else []
        return [job for job in jobs if (job.owner, job.slot) == (owner, slot)]

    def _run(self, job: Job, work: Callable[[Job], Any]) -> None:
        current_job.set(job)
        settle(job.result, partial(work, job))
        job.finished_at, job._calls = time.monotonic(), []
        with self._lock:
            if job.result.exception() or job.id not in self._jobs:
                job.delete_file()
            elif job.has_large_file:
                own = [old for old in self._jobs.values() if old.owner == job.owner]
                made = [old for old in own if old.has_large_file]
                self._forget(sorted(made, key=lambda old: old.finished_at)[:-KEPT_FILES])

    def _forget(self, jobs: Sequence[Job]) -> None:
        for job in jobs:
            self._jobs.pop(job.id, None)
            job.delete_file()


def settle(outcome: Future[Result], function: Callable[[], Result]) -> None:
    """Give `outcome` what the function returns or raises."""
    try:
        outcome.set_result(function())
    except Exception as error:
        clear_frames(error)
        outcome.set_exception(error)
