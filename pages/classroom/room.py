"""The teacher's first tab: the code to project, and who has joined."""

import ipaddress
from contextlib import suppress
from typing import Any
from urllib.parse import urlsplit

import dash_bootstrap_components as dbc
import htpy as h
import segno
from dash import Input, Output, State, callback, html, no_update
from flask import request

from analytics.classroom.classes import LONGEST_NAME, Classroom
from components.forms.controls import select
from components.report.markup import Html
from components.server.access import hosting
from components.server.flask_app import current_user
from components.server.heartbeat import is_present
from components.server.listening import addresses
from components.shell.site import Children, go_to, icon, redraw
from pages.classroom.common import card, confirmed, live, row, spaced, taught


def room_tab(room: Classroom) -> Children:
    record, address = room.record, f"{_address()}/join"
    link = f"{address}?i={record.invitation}"
    picture = segno.make(link, micro=False).svg_data_uri(scale=8, border=3, light="#fff")
    words = [
        html.P(["Go to ", html.Strong(address.removeprefix("http://"))], className="address"),
        html.P("and enter the code" if record.is_open else "Joining is closed"),
        html.Div(spaced(record.code), id="class-code", className="code"),
        html.P(["Or send this link, which needs no code: ", html.Code(link)], className="note"),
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
        html.Label(["Student", select("roster-student", {}, "", "Choose…")], className="setting"),
        html.Details([html.Summary("Show their return code"), html.Code(id="roster-key")]),
        row(
            confirmed(
                "Remove student",
                "roster-remove",
                "Remove this student, and delete their work and your copies of it?",
            ),
            confirmed(
                [icon("trash"), " End class"],
                "class-end",
                f"End “{record.name}” and delete all of its students' data, models and answers? "
                "This cannot be undone: export the marks first.",
            ),
        ),
    )
    roster = html.Section(id="roster", className="card class-card")
    return [poster, html.Div([settings, roster], className="split"), *live("roster")]


def _address() -> str:
    """The address that the teacher used, unless that works on this machine only."""
    here = urlsplit(request.host_url)
    is_local = here.hostname == "localhost"
    with suppress(ValueError):
        is_local = ipaddress.ip_address(here.hostname or "").is_loopback
    if is_local or hosting().public_url:
        return addresses(hosting(), here.port or 80)[0]
    return request.host_url.rstrip("/")


@callback(
    Output("roster", "children"),
    Output("roster-student", "options"),
    Output("roster-stamp", "data"),
    Input("roster-timer", "n_intervals"),
    State("roster-stamp", "data"),
    State("class-id", "data"),
)
def show_roster(_: int, stamp: Any, class_id: str) -> Any:
    students = taught(class_id).students()
    present = [is_present(it.id) for it in students]
    if stamp == (now := [[it.id for it in students], present]):
        return no_update
    names = [
        h.li(class_={"present": here})[it.nickname, not here and h.small[" away"]]
        for it, here in zip(students, present, strict=True)
    ]
    title = (
        f"{sum(present)} here, of {len(students)} joined" if students else "Nobody has joined yet"
    )
    options = [{"value": it.id, "label": it.nickname} for it in students]
    return Html([h.h2[title], h.ul(".roster")[names]]), options, now


@callback(
    Output("roster-key", "children"), Input("roster-student", "value"), State("class-id", "data")
)
def show_return_code(student_id: str, class_id: str) -> str:
    room = taught(class_id)
    return spaced(room.student(student_id).key) if student_id else "Choose a student first."


@callback(
    Input("roster-remove", "submit_n_clicks"),
    State("roster-student", "value"),
    State("class-id", "data"),
    prevent_initial_call=True,
)
def remove_student(sure: int | None, student_id: str, class_id: str) -> None:
    if sure:
        taught(class_id).remove(student_id)
        redraw()


@callback(Input("class-open", "value"), State("class-id", "data"), prevent_initial_call=True)
def set_open(is_open: bool, class_id: str) -> None:
    if (room := taught(class_id)).record.is_open != bool(is_open):
        room.change(is_open=bool(is_open))
        redraw()


@callback(Input("class-name", "value"), State("class-id", "data"), prevent_initial_call=True)
def rename(name: str | None, class_id: str) -> None:
    if (room := taught(class_id)).record.name != name:
        room.rename(name or "")
        redraw()


@callback(
    Input("class-end", "submit_n_clicks"), State("class-id", "data"), prevent_initial_call=True
)
def end_class(sure: int | None, class_id: str) -> None:
    if sure:
        taught(class_id).end(current_user())
        go_to("/class")
