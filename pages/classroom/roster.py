"""The teacher's Join tab: the code to project, and who has joined."""

from typing import Any

import dash_bootstrap_components as dbc
import htpy as h
import segno
from dash import Input, Output, State, callback, dcc, html, no_update, set_props

from analytics.classroom.classes import LONGEST_NAME, Classroom, grouped_code
from analytics.classroom.roster import Roster
from analytics.errors import InputError
from components.forms.inputs import select, select_options
from components.server.context import hosting
from components.server.heartbeat import is_present
from components.server.hosting import Adapter, adapters, choose_adapter, chosen_adapter
from components.shell.navigation import notify, redraw
from components.widgets import Children, Html, alert, confirm_button, note, on_change, on_confirm
from pages.classroom.common import (
    CLASS_ID,
    card,
    on_refresh,
    refresh_timer,
    row,
    teachers_class,
)
from pages.classroom.ending import ending_panel
from pages.classroom.enrolling import STUDENT_ID, line_form, roster_card
from pages.classroom.letting_in import requests_panel
from pages.classroom.slips import join_address


def roster_tab(room: Classroom) -> Children:
    record = room.record
    name = dbc.Input(
        id="class-name", value=record.name, debounce=True, size="sm", maxlength=LONGEST_NAME
    )
    settings = card(
        "This class",
        html.Label(["Name", name], className="setting"),
        html.Div(_address_chooser(room), id="address-chooser"),
        html.Div(
            dbc.Switch(id="class-open", value=record.is_open, label="New students may join"),
            hidden=room.has_roster,
        ),
        dbc.Switch(
            id="class-sealed", value=room.seals.is_on, label="Keep students' test rows sealed"
        ),
        note("They compare models by cross-validation. Progress shows who has opened the rows."),
        ending_panel(room),
    )
    present = html.Section(id="roster", className="card class-card")
    left = html.Div([settings, _student_card()], className="class-column")
    right = html.Div([roster_card(room), present], className="class-column")
    return [
        html.Div(_poster(room), id="poster"),
        requests_panel(room),
        html.Div([left, right], className="split"),
        *refresh_timer("poster", _address_stamp()),
        *refresh_timer("roster"),
    ]


def _connections() -> dict[str, Adapter]:
    """Those that the teacher may choose among, by their labels."""
    found = adapters() if hosting().uses_adapters else []
    return {f"{one.host} ({one.name}{', virtual' * one.is_virtual})": one for one in found}


def _address_stamp() -> list[str]:
    return [join_address(), *_connections()]


def _address_chooser(room: Classroom) -> Children:
    if not hosting().uses_adapters:
        return None
    if not (found := _connections()):
        return alert("This computer is on no network, so students cannot reach it.", "warning")
    chosen = chosen_adapter(room.store, list(found.values()))
    label = next((label for label, adapter in found.items() if adapter == chosen), "")
    choice = select("class-address", list(found), label, "Automatic")
    return [
        html.Label(["Address", choice], className="setting"),
        dcc.Store(id="class-address-shown", data=label),
        note("If students cannot connect, try another. Links, QR codes and new slips follow it."),
    ]


@on_change("class-address", State("class-address-shown", "data"), CLASS_ID)
def choose_address(label: str, shown: str, class_id: str) -> None:
    room, found = teachers_class(class_id), _connections()
    if label != shown:
        redraw()
        if label and label not in found:
            raise InputError("This computer no longer has that address.")
        choose_adapter(room.store, found.get(label))


@on_refresh("poster", CLASS_ID)
def follow_address(_: int, stamp: list[str], class_id: str) -> Any:
    """A laptop may get a new address at any time."""
    room = teachers_class(class_id)
    if stamp == (now := _address_stamp()):
        return no_update
    if stamp[:1] != now[:1]:
        notify("The class's address has changed. Students must come to the new one.")
    set_props("address-chooser", {"children": _address_chooser(room)})
    return _poster(room), now


def _poster(room: Classroom) -> Children:
    record, address = room.record, join_address()
    link, is_open = f"{address}?i={record.invitation}", record.is_open or room.has_roster
    picture = segno.make(link, micro=False).svg_data_uri(scale=8, border=3, light="#fff")
    words: list[Children] = [
        html.P(["Go to ", html.Strong(address.removeprefix("http://"))], className="address")
    ]
    if room.has_roster:
        words += [
            html.P(["and enter ", html.Strong("your personal return code")], className="address"),
            html.P("It is on your slip, or in your teacher's message."),
            html.P(
                [
                    "Without it, choose “Get back in by name”. The class's code is ",
                    html.Strong(grouped_code(record.code), id="class-code"),
                ]
            ),
        ]
    else:
        words += [
            html.P(
                "and enter the code"
                if is_open
                else "Joining is closed. To get back in, enter the code"
            ),
            html.Div(grouped_code(record.code), id="class-code", className="code"),
            html.P("Joined before? Give the same nickname.") if room.students() else None,
            note(["Or send this link, which needs no code: ", html.Code(link)]),
        ]
    return html.Section(
        [html.Div(words), html.Img(src=picture, alt="A QR code of the link that joins the class")],
        className="card poster" if is_open else "card poster closed",
    )


def _student_card() -> Children:
    return card(
        "One student",
        html.Label(["Student", select("roster-student", {}, "", "Choose…")], className="setting"),
        html.Details([html.Summary("Show their return code"), html.Code(id="roster-key")]),
        html.Div(id="roster-line"),
        row(
            confirm_button(
                "New code",
                "roster-renew",
                "Give this student a new return code? The old code and link stop working, and "
                "whoever used them is signed out. The student's work stays.",
            ),
            confirm_button(
                "Remove student",
                "roster-remove",
                "Remove this student, and delete their work and your copies of it?",
            ),
        ),
    )


@on_refresh("roster", CLASS_ID)
def show_roster(_: int, stamp: Any, class_id: str) -> Any:
    room = teachers_class(class_id)
    students, has_roster = room.students(), room.has_roster
    present = [is_present(student.id) for student in students]
    if stamp == (now := str(hash((*students, *present, has_roster)))):
        return no_update
    entries = Roster(room).entries()
    strangers = {student.id for student in students if has_roster and student.id not in entries}
    names = [
        h.li(class_={"present": here})[
            student.nickname,
            student.id in strangers and h.small[" (not on the roster)"],
            not here and h.small[" away"],
        ]
        for student, here in zip(students, present, strict=True)
    ]
    title = f"{sum(present)} here, of {len(students):,}{'' if has_roster else ' joined'}"
    labels = {id: entry.label for id, entry in Roster(room).everyone().items()}
    set_props("roster-student", {"options": select_options(labels)})
    heading = h.h2[title if students else "Nobody has joined yet"]
    return Html([heading, h.ul(".roster")[names]]), now


@callback(
    Output("roster-key", "children"),
    Output("roster-line", "children"),
    Input("roster-student", "value"),
    CLASS_ID,
)
def show_student(student_id: str, class_id: str) -> tuple[str, Children]:
    room = teachers_class(class_id)
    if not student_id:
        return "Choose a student first.", None
    return grouped_code(room.student(student_id).key), line_form(room, student_id)


@on_confirm("roster-renew", STUDENT_ID, CLASS_ID)
def renew_return_code(student_id: str, class_id: str) -> None:
    room = teachers_class(class_id)
    room.renew_key(student_id)
    student = room.student(student_id)
    set_props("roster-key", {"children": grouped_code(student.key)})
    notify(f"{student.nickname} has a new return code.")


@on_confirm("roster-remove", STUDENT_ID, CLASS_ID)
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
