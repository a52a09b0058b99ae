"""Ask about this: the teacher points at a figure of a model, and it becomes a homework question."""

from typing import Any

import dash_bootstrap_components as dbc
import htpy as h
from dash import State, dcc, html, remount, set_props

from analytics.classroom.classes import Classroom
from analytics.classroom.homework import asking
from analytics.classroom.homework.assignments import Assignment, assignments_of, new_assignment
from analytics.classroom.homework.pointing import Pointer
from analytics.jobs.jobs import Job
from analytics.storage.records import Entry
from components.forms.inputs import labelled, select, select_options
from components.report.markup import icon_html
from components.server.context import current_user, require_teachers_class, visitor
from components.shell.navigation import notify
from components.shell.page import SHOWN_ENTRY
from components.shell.progress import show_job
from components.widgets import Children, making_button, note, on_change, on_click

NEW = "new"


def ask_button() -> h.Node:
    """`homework.js` answers it, and puts what is then pointed at in the panel's store."""
    return (
        visitor().is_teacher
        and h.button(
            ".btn.btn-sm.btn-quiet.ask-toggle", type="button", title="Make a homework question"
        )[icon_html("hand-index"), " Ask about this"]
    )


def ask_panel() -> list[Children]:
    if not visitor().is_teacher:
        return []
    return [remount(dcc.Store(id="ask-pointer")), html.Div(id="ask-dialog")]


def _places(room: Classroom, entry: Entry) -> dict[str, str]:
    """Where the question can go, as "assignment id/id of the question replaced". Drafts lead."""
    suitable = [one.record for one in reversed(assignments_of(room)) if asking.suits(one, entry)]
    places = {f"{own.id}/": own.title for own in suitable if not own.is_released}
    places[f"{NEW}/"] = "A new assignment"
    places |= {f"{own.id}/": f"{own.title} (released)" for own in suitable if own.is_released}
    for record in suitable:
        for number, question in enumerate(record.questions, 1):
            if question.figure:
                places[f"{record.id}/{question.id}"] = (
                    f"{record.title}, in place of question {number}"
                )
    return places


@on_change("ask-pointer", SHOWN_ENTRY, prop="data", output="ask-dialog")
def show_dialog(pointed: dict[str, Any] | None, entry_id: str) -> Children:
    if not pointed:
        return None
    room, user = require_teachers_class(), current_user()
    entry = user.board.get(entry_id)
    offers, places = asking.offers(user, entry, Pointer.parse(pointed)), _places(room, entry)
    options = select_options({index: offer[0] for index, offer in enumerate(offers)})
    body = [
        note(f"In your model it is {offers[0][2]}. Each student's key comes from their own rows."),
        dbc.RadioItems(options, 0, id="ask-what"),
        labelled("Add it to", "", select("ask-where", places, next(iter(places))), stacked=True),
        note("You can change its wording and points on the Homework page."),
        html.Div(id="ask-status"),
    ]
    parts = [
        dbc.ModalHeader(dbc.ModalTitle("Ask about this")),
        dbc.ModalBody(body),
        dbc.ModalFooter(making_button("Add the question", "ask-add", "primary")),
    ]
    return remount(dbc.Modal(parts, id="ask-modal", is_open=True, centered=True, fade=False))


@on_click(
    "ask-add",
    *(State(id, "value") for id in ("ask-what", "ask-where")),
    State("ask-pointer", "data"),
    SHOWN_ENTRY,
    output="ask-status",
)
def add_question(what: int, where: str, pointed: dict[str, Any], entry_id: str) -> Children:
    room, user = require_teachers_class(), current_user()
    entry, (id, _, replaces) = user.board.get(entry_id), where.partition("/")
    offer = asking.offers(user, entry, Pointer.parse(pointed))[what]
    data = user.datasets.get(entry.data_id).but(source=entry.run.source)
    pinned = data.source if id == NEW else Assignment(room, id).record.data.source

    def work(job: Job) -> tuple[Assignment, int]:
        question = asking.checked(job, user, entry, offer, pinned)
        profile = user.datasets.stored_profile(data.id)
        assignment = new_assignment(room, data, profile) if id == NEW else Assignment(room, id)
        return assignment, asking.ask(job, assignment, question, replaces)

    def show(result: tuple[Assignment, int]) -> None:
        record, number = result[0].record, result[1]
        set_props("ask-modal", {"is_open": False})
        link = dcc.Link(record.title, href=f"/homework?id={record.id}")
        advice = (
            "Check that its wording suits the new key."
            if replaces
            else "Point at another figure, or go there."
        )
        notify([f"It is question {number} of ", link, f". {advice}"])

    # A double click joins the first one's job.
    return show_job(
        user.start_once(work, repr((what, where, pointed))), show, "Checking the figure"
    )
