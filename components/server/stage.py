"""The requests by which a Learn tab gets its pictures. They bypass Dash, to answer a drag at once.

The work is a worker's. A request that would wait long is answered "not yet", and is sent again.
"""

import hashlib
from collections.abc import Callable
from concurrent.futures import Future
from typing import Any

from flask import Blueprint, Response, jsonify, request, send_from_directory
from pydantic import TypeAdapter

from analytics.errors import InputError
from analytics.jobs.jobs import Job
from analytics.jobs.rehearsal import is_warm
from analytics.teaching.stage.code import TEXTBOOK
from analytics.teaching.stage.frames import FrameRequest, draw_frames
from analytics.teaching.stage.own_data import Chosen, own_points
from components.server.context import current_user, visitor, workspace
from components.server.deferred import NOT_YET, wait_briefly
from components.server.errors import explain

MAX_BYTES = 2**17
STILL_COMPILING = "The methods are still being compiled, which happens once. This picture may wait."
routes = Blueprint("stage", __name__, url_prefix="/stage")
_unanswered: dict[str, tuple[str, Future[Any]]] = {}  # by owner: the request's key, and its result


@routes.before_request
def limit_size() -> None:
    request.max_content_length = MAX_BYTES


@routes.post("/frames")
def frames() -> Response:
    def start(key: str) -> Future[bytes]:
        asked = FrameRequest.parse(request.get_json())
        kind = f"play {asked.play[:40]}"
        return (
            workspace().pool.submit(visitor().owner, draw_frames, asked, key=key, kind=kind).result
        )

    return _answer(start)


@routes.post("/points")
def points() -> Response:
    user = current_user()
    data = user.datasets.current

    def start(_: str) -> Future[str]:
        chosen = TypeAdapter(Chosen).validate_python(request.get_json())
        if data is None:
            raise InputError("Choose a data set first.")

        def work(job: Job) -> str:
            own = user.compute(job, data.id, own_points, data.source, chosen)
            return own.model_copy(update={"name": data.name}).model_dump_json()

        return user.start(work, slot="points").result

    return _answer(start, data.key if data else "")


@routes.get("/code/<path:file>.py")
def code(file: str) -> Response:
    return send_from_directory(TEXTBOOK, f"{file}.py", mimetype="text/plain")


def _answer(start: Callable[[str], Future[Any]], data_key: str = "") -> Response:
    """Each owner has one piece of work under way, however fast they drag."""
    owner, key = visitor().owner, hashlib.sha256(request.get_data()).hexdigest() + data_key
    try:
        former, result = _unanswered.get(owner, ("", None))
        if result is not None and former != key:
            wait_briefly(result)
        if result is None or (former != key and result.done()):
            former, result = _unanswered[owner] = key, start(key)
        if former == key:
            wait_briefly(result)
        if former != key or not result.done():
            return Response("" if is_warm() else STILL_COMPILING, NOT_YET, mimetype="text/plain")
        _unanswered.pop(owner, None)
        return Response(result.result(), mimetype="application/json")
    except Exception as error:
        return jsonify(error=explain(error))
