"""For code that needs a worker's answer before it can go on, such as a page's callback."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, NamedTuple, TypeVar

from analytics.jobs.jobs import Job, Jobs, current_job

Result = TypeVar("Result")


class Waiter(NamedTuple):
    """Whoever is kept waiting. It may be a teacher, who is looking at a student's work."""

    owner: str
    listener: Callable[[Job], None]  # told of each job that they are about to wait for


_waiter: ContextVar[Waiter | None] = ContextVar("waiter", default=None)


class ForegroundJob(Job):
    """Each call becomes a job of the owner's, so it counts against them and can be cancelled."""

    def __init__(self, jobs: Jobs, owner: str, label: str) -> None:
        super().__init__(owner, jobs.pool)
        self.jobs, self.label = jobs, label

    def call(self, function: Callable[..., Result], *arguments: Any, **settings: Any) -> Result:
        def work(job: Job) -> Result:
            return job.call(function, *arguments, **settings)

        # A page and its top bar ask for the same thing, and one Cancel must stop both.
        jobs, key = self.jobs, settings.get("key")
        job = jobs.just_stopped(self.owner, key) or jobs.start(self.owner, work, key, joins=True)
        job.label = self.label
        if waiter := _waiter.get():
            waiter.listener(job)
        result: Result = job.result.result()
        jobs.forget(job)
        return result


def foreground(jobs: Jobs, owner: str, label: str) -> Job:
    """A job whose calls the caller waits for: the one that the caller is part of, if any."""
    waiter = _waiter.get()
    return current_job.get() or ForegroundJob(jobs, waiter.owner if waiter else owner, label)


@contextmanager
def waiting_as(waiter: Waiter) -> Iterator[None]:
    """Make foreground jobs the waiter's, whoever owns the work that they are about."""
    token = _waiter.set(waiter)
    try:
        yield
    finally:
        _waiter.reset(token)
