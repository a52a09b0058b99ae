"""The teacher's Join tab: the code to project, and who has joined."""

from typing import Any
from urllib.parse import urlsplit

import dash_bootstrap_components as dbc
import htpy as h
import segno
from dash import Input, Output, State, callback, html, no_update, set_props
from flask import request

from analytics.classroom.classes import LONGEST_NAME, Classroom
from components.forms.inputs import select, select_options
from components.server.context import current_user, hosting
from components.server.heartbeat import is_present
from components.server.hosting import Hosting, addresses
from components.shell.navigation import go_to, redraw
from components.widgets import Children, Html, confirm_button, icon, note, on_change, on_confirm
from pages.classroom.common import (
    CLASS_ID,
    card,
    grouped_code,
    on_refresh,
    refresh_timer,
    row,
    teachers_class,
)


def roster_tab(room: Classroom) -> Children:
    record, address = room.record, f"{_address()}/join"
    link = f"{address}?i={record.invitation}"
    picture = segno.make(link, micro=False).svg_data_uri(scale=8, border=3, light="#fff")
    words = [
        html.P(["Go to ", html.Strong(address.removeprefix("http://"))], className="address"),
        html.P("and enter the code" if record.is_open else "Joining is closed"),
        html.Div(grouped_code(record.code), id="class-code", className="code"),
        note(["Or send this link, which needs no code: ", html.Code(link)]),
    ]
    poster = html.Section(
        [html.Div(words), html.Img(src=picture, alt="A QR code of the link that joins the class")],
        className="card poster" if record.is_open else "card poster closed",
    )
    name = dbc.Input(
        id="class-name", value=record.name, debounce=True, size="sm", maxlength=LONGEST_NAME
    )
    settings = card(
        "This class",
        html.Label(["Name", name], className="setting"),
        dbc.Switch(id="class-open", value=record.is_open, label="New students may join"),
        dbc.Switch(
            id="class-sealed", value=room.seals.is_on, label="Keep students' test rows sealed"
        ),
        note("They compare models by cross-validation. Progress shows who has opened the rows."),
        html.Label(["Student", select("roster-student", {}, "", "Choose…")], className="setting"),
        html.Details([html.Summary("Show their return code"), html.Code(id="roster-key")]),
        row(
            confirm_button(
                "Remove student",
                "roster-remove",
                "Remove this student, and delete their work and your copies of it?",
            ),
            confirm_button(
                [icon("trash"), " End class"],
                "class-end",
                f"End “{record.name}” and delete all of its students' data, models and answers? "
                "This cannot be undone: export the marks first.",
            ),
        ),
    )
    roster = html.Section(id="roster", className="card class-card")
    return [poster, html.Div([settings, roster], className="split"), *refresh_timer("roster")]


def _address() -> str:
    """The address that the teacher used, unless that works on this machine only."""
    here = urlsplit(request.host_url)
    if Hosting(here.hostname or "").is_loopback or hosting().public_url:
        return addresses(hosting(), here.port or 80)[0]
    return request.host_url.rstrip("/")


@on_refresh("roster", CLASS_ID)
def show_roster(_: int, stamp: Any, class_id: str) -> Any:
    students = teachers_class(class_id).students()
    present = [is_present(student.id) for student in students]
    if stamp == (now := [[student.id for student in students], present]):
        return no_update
    names = [
        h.li(class_={"present": here})[student.nickname, not here and h.small[" away"]]
        for student, here in zip(students, present, strict=True)
    ]
    title = (
        f"{sum(present)} here, of {len(students)} joined" if students else "Nobody has joined yet"
    )
    options = select_options({student.id: student.nickname for student in students})
    set_props("roster-student", {"options": options})
    return Html([h.h2[title], h.ul(".roster")[names]]), now


@callback(Output("roster-key", "children"), Input("roster-student", "value"), CLASS_ID)
def show_return_code(student_id: str, class_id: str) -> str:
    room = teachers_class(class_id)
    return grouped_code(room.student(student_id).key) if student_id else "Choose a student first."


@on_confirm("roster-remove", State("roster-student", "value"), CLASS_ID)
def remove_student(student_id: str, class_id: str) -> None:
    teachers_class(class_id).remove(student_id)
    redraw()


@on_change("class-open", CLASS_ID)
def set_open(is_open: bool, class_id: str) -> None:
    if (room := teachers_class(class_id)).record.is_open != bool(is_open):
        room.change(is_open=bool(is_open))
        redraw()


@on_change("class-sealed", CLASS_ID)
def set_sealed(is_on: bool, class_id: str) -> None:
    teachers_class(class_id).keep_sealed(bool(is_on))


@on_change("class-name", CLASS_ID)
def rename(name: str | None, class_id: str) -> None:
    if (room := teachers_class(class_id)).record.name != name:
        room.rename(name or "")
        redraw()


@on_confirm("class-end", CLASS_ID)
def end_class(class_id: str) -> None:
    teachers_class(class_id).end(current_user())
    go_to("/class")
