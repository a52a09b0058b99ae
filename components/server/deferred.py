"""Frees the server's threads from callbacks that wait for a worker.

Each callback runs in a thread of its own. If it has to wait, its request is answered "not yet", and
`deferred.js` collects the real answer later. The callback itself runs once, and never knows.
"""

import threading
import time
from collections.abc import Callable
from concurrent.futures import FIRST_COMPLETED, Future, InvalidStateError, wait
from contextlib import suppress
from contextvars import copy_context
from dataclasses import dataclass, field
from typing import Any
from uuid import uuid4

from flask import Blueprint, Response, jsonify, request

from analytics.errors import InputError
from analytics.jobs.foreground import Waiter, waiting_as
from analytics.jobs.jobs import KEPT_SECONDS, Job, settle
from components.server.context import visitor

WAIT_SECONDS = 0.4
NOT_YET, GONE = 202, 409
MAX_DEFERRED = 50  # for each owner, since each holds a thread
routes = Blueprint("deferred", __name__)
_spare_threads = threading.Semaphore(8)  # half the server's; the rest must stay free to answer


def wait_briefly(result: Future[Any]) -> bool:
    """The only way for a request to wait: briefly, and if a thread can be spared. Gives if it could."""
    if not _spare_threads.acquire(blocking=False):
        return False
    wait([result], WAIT_SECONDS)
    _spare_threads.release()
    return True


@dataclass
class DeferredAnswer:
    owner: str
    id: str = field(default_factory=lambda: uuid4().hex)
    response: Future[Response] = field(default_factory=Future)
    job: Job | None = None  # the latest that it has waited for
    asked_at: float = field(default_factory=time.monotonic)

    def reply(self) -> Response:
        """The callback's own response, or else where to ask again."""
        self.asked_at = time.monotonic()
        has_waited = self.job is not None and wait_briefly(self.response)
        if self.job is None or self.response.done():
            _deferred.pop(self.id, None)
            return self.response.result()
        _deferred[self.id] = self
        response = jsonify(
            again=f"/deferred/{self.id}",
            pause=0 if has_waited else 250,
            job=self.job.id,
            label=self.job.label,
            progress=self.job.progress.text,
        )
        response.status_code = NOT_YET
        return response


_deferred: dict[str, DeferredAnswer] = {}


def deferring(view: Callable[[], Response]) -> Callable[[], Response]:
    """Wrap the view that runs Dash's callbacks."""

    def deferring_view() -> Response:
        request.get_data()  # now, while the connection is sure to be open
        answer, is_waiting = DeferredAnswer(visitor().owner), Future[Any]()

        def defer(job: Job) -> None:
            if not is_waiting.done():
                _check_room(answer.owner)
            answer.job = job
            with suppress(InvalidStateError):  # this is not its first wait
                is_waiting.set_result(None)

        with waiting_as(Waiter(answer.owner, defer)):
            context = copy_context()  # which has the request in it
        threading.Thread(
            target=context.run, args=[settle, answer.response, view], daemon=True
        ).start()
        wait([answer.response, is_waiting], return_when=FIRST_COMPLETED)
        return answer.reply()

    return deferring_view


@routes.get("/deferred/<id>")
def collect(id: str) -> Response:
    answer = _deferred.get(id)
    return answer.reply() if answer and answer.owner == visitor().owner else Response("", GONE)


def _check_room(owner: str) -> None:
    """Forget the answers that nobody came back for, and refuse an owner who waits for too many."""
    stale, waiting = time.monotonic() - KEPT_SECONDS, 0
    for answer in list(_deferred.values()):
        if not answer.response.done():
            waiting += answer.owner == owner
        elif answer.asked_at < stale:
            _deferred.pop(answer.id, None)
    if waiting >= MAX_DEFERRED:
        raise InputError(
            "Your earlier requests are still being worked on. Try again when they end."
        )
