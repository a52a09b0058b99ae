"""The small request by which an open page learns of news. It also tells who is present."""

import time
from collections import OrderedDict
from typing import Any

from flask import Blueprint, Response, request

from analytics.classroom.classes import Announcement, Classroom
from components.server.access import visitor, workspace
from components.server.flask_app import current_user

PRESENT_SECONDS = 90  # a browser wakes a hidden tab only once a minute
CLICKS_REMEMBERED = 20_000
routes = Blueprint("pulse", __name__)
_last_seen: dict[str, float] = {}
_answered: OrderedDict[tuple[str, str], None] = OrderedDict()  # by owner and the request's key


def is_present(student_id: str) -> bool:
    return student_id in _last_seen and time.monotonic() - _last_seen[student_id] < PRESENT_SECONDS


def unread() -> Announcement | None:
    """What the teacher last sent, unless this student has opened or dismissed it."""
    if not (student := visitor().student):
        return None
    news = Classroom(workspace(), student.class_id).record.announcement
    return news if news and news.id != current_user().recall("announcement") else None


@routes.before_app_request
def refuse_repeat() -> Response | None:
    """A page repeats a click that got no answer, which may have been carried out all the same."""
    if (
        key := request.headers.get("Idempotency-Key")
    ) and request.path == "/_dash-update-component":
        if (click := (visitor().owner, key[:40])) in _answered:
            return Response("Done already.", 409)
        _answered[click] = None
        if len(_answered) > CLICKS_REMEMBERED:
            _answered.popitem(last=False)
    return None


@routes.get("/pulse")
def pulse() -> dict[str, Any]:
    if student := visitor().student:
        _last_seen[student.id] = time.monotonic()
    data, news = current_user().datasets.current, unread()
    state: dict[str, Any] = {
        "data": data and data.key,
        "news": news and news.id,
        "in_class": bool(student),
    }
    if "board" in request.args:
        state["board"] = " ".join(f"{it.id}:{it.name}" for it in current_user().board.all())
    return state
