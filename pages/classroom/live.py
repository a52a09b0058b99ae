"""The teacher's Live tab, and the requests by which a live question is asked, answered and shown.

The requests bypass Dash: a whole room votes at once, and the tally also stands on a Learn tab's stage.
"""

from typing import Any

import dash_bootstrap_components as dbc
import htpy as h
from dash import State, dcc, html
from flask import Blueprint, request

from analytics.classroom.classes import Classroom
from analytics.classroom.polls import LONGEST_QUESTION, LiveQuestion, Polls
from analytics.errors import InputError
from components.forms.inputs import text_box
from components.report.cards import FILL
from components.server.context import require_student
from components.server.errors import explain
from components.shell.navigation import go_to
from components.shell.page import Query
from components.widgets import Children, Html, button, note, on_click
from pages.classroom.common import CLASS_ID, card, row, students_class, teachers_class
from pages.classroom.live_views import ballot_html, tally_html

ADDRESS = "/class?tab=live"
MAX_BYTES = 2**16
routes = Blueprint("live", __name__, url_prefix="/live")
Reply = dict[str, Any]  # "html" to show, or an "error"


def live_tab(room: Classroom, query: Query) -> Children:
    """It shows the question that the address names, or else whichever is the latest."""
    questions = Polls(room).questions()
    chosen = next((poll.id for poll in questions if poll.id == query.get("question")), None)
    tally = h.chalk_tally(data_room=room.id, data_series=chosen)[_tally(Polls(room), chosen)]
    screen = h.figure(".block.live-screen")[h.figcaption[h.span, h.span(".tools")[FILL]], tally]
    links = [
        html.Li(
            dcc.Link(poll.asked.question, href=f"{ADDRESS}&question={poll.id}"),
            className="fw-bold" if poll.id == chosen else "",
        )
        for poll in questions
    ]
    asked = [
        html.Ol(links, reversed=True, id="live-earlier") if links else note("Nothing yet."),
        chosen and row(dcc.Link("Follow the latest question", href=ADDRESS)),
    ]
    cards = [card("Ask your own question", *_form()), card("Questions so far", *asked)]
    return [Html(screen), html.Div(cards, className="class-cards live-cards")]


def _form() -> list[Children]:
    lines = dbc.Textarea(
        id="live-choices", rows=4, size="sm", placeholder="Leave empty for a number or a few words"
    )
    return [
        html.Label(["Question", text_box("live-question", "", maxlength=LONGEST_QUESTION)]),
        html.Label(["Choices, one on each line", lines]),
        html.Label(["The right choice's letter, if there is one", text_box("live-right", "")]),
        note("The first line is A. The letter shows as a dot, so the room cannot read it."),
        row(button("Ask the room", "live-ask", "primary")),
    ]


@on_click(
    "live-ask",
    *(State(f"live-{box}", "value") for box in ("question", "choices", "right")),
    CLASS_ID,
)
def ask_own(question: str | None, lines: str | None, letter: str | None, class_id: str) -> None:
    polls = Polls(teachers_class(class_id))
    polls.ask(LiveQuestion.typed(question or "", lines or "", letter or ""))
    go_to(ADDRESS)  # which also empties the form


@routes.before_request
def limit_size() -> None:
    request.max_content_length = MAX_BYTES


@routes.errorhandler(Exception)
def refuse(error: Exception) -> Reply:
    return {"error": explain(error)}


@routes.get("/ballot")
def ballot() -> Reply:
    polls = Polls(students_class())
    if not (poll := polls.current()):
        return {"html": ""}
    return {"html": str(ballot_html(poll, polls.answer_of(poll.id, require_student().id)))}


@routes.post("/ballot")
def vote() -> Reply:
    id, answer = request.form.get("poll", ""), request.form.get("value", "")
    Polls(students_class()).vote(id, require_student().id, answer)
    return ballot()


@routes.get("/tally/<class_id>")
def tally(class_id: str) -> Reply:
    return {"html": str(_tally(Polls(teachers_class(class_id)), request.args.get("series")))}


@routes.post("/tally/<class_id>")
def act(class_id: str) -> Reply:
    """Do what one of the teacher's buttons says."""
    polls = Polls(teachers_class(class_id))
    id, value = request.form.get("poll", ""), request.form.get("value", "")
    match request.form.get("action"):
        case "ask":
            id = polls.ask(LiveQuestion.model_validate_json(value)).id
        case "again":
            polls.ask_again(id)
        case "close":
            polls.close(id)
        case "reveal":
            polls.reveal(id)
        case "show":
            polls.show(id)
        case "hide":
            polls.hide(id)
        case "strike":
            polls.strike(id, value)
        case _:
            raise InputError("A live question has no such button.")
    return {"html": str(_tally(polls, id))}


def _tally(polls: Polls, id: str | None) -> h.Node:
    if not (poll := polls.get(id) if id else polls.latest()):
        return h.p(".note")[
            "Ask a question below, or press “Ask the room” in any lesson's Learn tab. "
            "The answers show here as they come."
        ]
    return tally_html(polls, polls.rounds(poll.series))
