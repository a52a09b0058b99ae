"""The small request by which an open page learns of news. It also tells who is present."""

import time
from typing import Any, NamedTuple

from flask import Blueprint, request

from analytics.classroom.classes import Announcement, Classroom, grouped_code
from analytics.classroom.polls import Polls
from components.server.context import current_user, hosting, visitor, workspace

PRESENT_SECONDS = 90  # a browser wakes a hidden tab only once a minute
ACTIVE_SECONDS = 8  # a tab in view asks every three
routes = Blueprint("heartbeat", __name__)


class Sighting(NamedTuple):
    at: float
    host: str  # the server's address, as the student's browser had it


_last_seen: dict[str, Sighting] = {}


def is_present(student_id: str, seconds: float = PRESENT_SECONDS) -> bool:
    return student_id in _last_seen and time.monotonic() - _last_seen[student_id].at < seconds


def is_present_elsewhere(student_id: str, host: str) -> bool:
    """For someone who asks at `host` to be let in. A page at a former address soon stops counting."""
    is_same_host = student_id in _last_seen and _last_seen[student_id].host == host
    return is_present(student_id, PRESENT_SECONDS if is_same_host else ACTIVE_SECONDS)


def _way_back() -> str:
    """What a page says if it loses the server for long. It cannot ask by then."""
    if student := visitor().student:
        return (
            "If this lasts, the server's address may have changed. Go to the one on your teacher's "
            f"screen, and get back in as “{student.nickname}” or with your return code."
        )
    if hosting().is_guarded:
        return (
            "If this lasts, Chalkfit has stopped or its address has changed. On its computer, start "
            "it again, which opens your private link even if it is still running."
        )
    return "If Chalkfit has been stopped, start it again."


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
        _last_seen[student.id] = Sighting(time.monotonic(), request.host)
    user = current_user()
    data, news = user.datasets.current, unread_announcement()
    state: dict[str, Any] = {
        "data": data and data.key,
        "news": news and news.id,
        "ballot": _ballot_stamp(),
        "in_class": bool(student),
        "way_back": _way_back(),
        "return_code": student and grouped_code(student.key),
    }
    if "board" in request.args:
        state["board"] = " ".join(f"{entry.id}:{entry.name}" for entry in user.board.all())
    return state
