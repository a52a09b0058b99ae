"""The small request by which an open page learns of news. It also tells who is present."""

import time
from typing import Any

from flask import Blueprint, request

from analytics.classroom.classes import Announcement, Classroom
from analytics.classroom.polls import Polls
from components.server.context import current_user, visitor, workspace

PRESENT_SECONDS = 90  # a browser wakes a hidden tab only once a minute
routes = Blueprint("heartbeat", __name__)
_last_seen: dict[str, float] = {}


def is_present(student_id: str) -> bool:
    return student_id in _last_seen and time.monotonic() - _last_seen[student_id] < PRESENT_SECONDS


def unread_announcement() -> Announcement | None:
    """What the teacher last sent, unless this student has opened or dismissed it."""
    if not (student := visitor().student):
        return None
    news = Classroom(workspace(), student.class_id).record.announcement
    return news if news and news.id != current_user().setting("announcement") else None


def _ballot_stamp() -> str | None:
    """It changes whenever this student's ballot does, as when they vote on another device."""
    if not (student := visitor().student):
        return None
    polls = Polls(Classroom(workspace(), student.class_id))
    if not (poll := polls.current()):
        return None
    return f"{poll.id} {poll.state} {polls.answer_of(poll.id, student.id)!r}"


@routes.get("/heartbeat")
def heartbeat() -> dict[str, Any]:
    if student := visitor().student:
        _last_seen[student.id] = time.monotonic()
    user = current_user()
    data, news = user.datasets.current, unread_announcement()
    state: dict[str, Any] = {
        "data": data and data.key,
        "news": news and news.id,
        "ballot": _ballot_stamp(),
        "in_class": bool(student),
    }
    if "board" in request.args:
        state["board"] = " ".join(f"{entry.id}:{entry.name}" for entry in user.board.all())
    return state
