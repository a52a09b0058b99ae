"""The teacher's list of students who ask to be let back in.

Its requests bypass Dash, as a live question's do: the teacher may answer forty in quick succession.
"""

import htpy as h
from flask import Blueprint, request

from analytics.classroom.classes import Classroom
from analytics.classroom.returning.requests import ReturnRequest, ReturnRequests
from analytics.errors import InputError
from analytics.words import count
from components.server.heartbeat import is_present_elsewhere
from components.widgets import Children, Html
from pages.classroom.common import teachers_class
from pages.classroom.live import Reply, limit_size, refuse

routes = Blueprint("letting_in", __name__)
routes.before_request(limit_size)
routes.register_error_handler(Exception, refuse)
return_requests = ReturnRequests()


def requests_panel(room: Classroom) -> Children:
    return Html(h.chalk_requests(data_room=room.id)[_list(room)])


@routes.route("/class/<class_id>/requests", methods=["GET", "POST"])
def answer(class_id: str) -> Reply:
    """Do what one of the teacher's buttons says, if any, and give the list."""
    room, value = teachers_class(class_id), request.form.get("value", "")
    match request.form.get("action") if request.method == "POST" else None:
        case "let in":
            return_requests.let_in(room.id, value)
        case "turn away":
            return_requests.turn_away(room.id, value or None)
        case str():
            raise InputError("The list has no such button.")
    return {"html": str(h.fragment[_list(room)])}


def _list(room: Classroom) -> h.Node:
    """An answered name keeps its place while any other waits, so no button moves under the pointer."""
    names = {student.id: student.nickname for student in room.students()}
    asked = {id: own for id, own in return_requests.of_class(room.id).items() if id in names}
    if not (left := sum(any(one.state == "waiting" for one in own) for own in asked.values())):
        return None
    header = h.header[
        h.h2(aria_live="polite")[f"{count(left, 'student')} waiting to get back in"],
        _button("Turn all away", "turn away", "", "quiet"),
    ]
    advice = (
        "Press the number that is on the student's own screen, and that browser gets their work."
    )
    tiles = [_tile(id, names[id], own) for id, own in asked.items()]
    return h.section(".card.class-card.requests")[header, h.p(".note")[advice], h.ul[tiles]]


def _tile(student_id: str, name: str, own: list[ReturnRequest]) -> h.Node:
    title = h.strong(dir="auto")[name]
    if not (waiting := [one for one in own if one.state == "waiting"]):
        state = "let in" if any(one.state == "let in" for one in own) else own[-1].state
        return h.li(".answered", data_key=student_id)[title, h.span[state.capitalize()]]
    is_in = any(is_present_elsewhere(student_id, one.host) for one in waiting)
    doubts = [f"{len(waiting)} requests"] * (len(waiting) > 1) + ["Already here"] * is_in
    tone = "warning" if doubts else "primary"
    buttons = [
        _button(str(one.number), "let in", one.id, tone, f"Let in {name}, number {one.number}")
        for one in waiting
    ]
    return h.li(class_={"doubtful": bool(doubts)}, data_key=student_id)[
        title,
        h.div[buttons, _button("No", "turn away", student_id, "quiet", f"Turn away {name}")],
        h.small[" · ".join(doubts)],
    ]


def _button(text: str, action: str, value: str, tone: str, label: str | None = None) -> h.Node:
    style = f".btn.btn-sm.btn-{tone}"
    return h.button(style, data_action=action, data_key=value, value=value, aria_label=label)[text]
