"""For code that needs a worker's answer before it can go on, such as a page's callback."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, TypeVar

from analytics.jobs.jobs import Job, Jobs, current_job

Result = TypeVar("Result")
_listener: ContextVar[Callable[[Job], None] | None] = ContextVar("on_waiting", default=None)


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
        if listener := _listener.get():
            listener(job)
        result: Result = job.result.result()
        return result


def foreground(jobs: Jobs, owner: str, label: str) -> Job:
    """A job whose calls the caller waits for: the one that the caller is part of, if any."""
    return current_job.get() or ForegroundJob(jobs, owner, label)


@contextmanager
def when_waiting(listener: Callable[[Job], None]) -> Iterator[None]:
    """Tell `listener` of each job that a `ForegroundJob` is about to wait for."""
    token = _listener.set(listener)
    try:
        yield
    finally:
        _listener.reset(token)
