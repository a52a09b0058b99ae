"""The Class page's tabs: six for the teacher, and two for a student."""

from functools import partial

import dash_bootstrap_components as dbc
from dash import Input, State, callback, dcc, html, set_props

from analytics.classroom.classes import Classroom, Student, all_classes, grouped_code, new_class
from analytics.classroom.returning import passwords
from analytics.storage.quotas import STORAGE_BYTES
from components.forms.inputs import names_by_id, select
from components.server.context import (
    current_user,
    require_student,
    require_teacher,
    visitor,
    workspace,
)
from components.shell.navigation import go_to, notify, redraw
from components.shell.page import Page, Query, Tabs, heading, link_tabs
from components.widgets import (
    Children,
    button,
    empty,
    hidden_label,
    icon,
    making_button,
    note,
    on_change,
    on_click,
    toolbar,
)
from pages.classroom.challenge import challenge_tab
from pages.classroom.common import CLASS_ID, card, row, students_class, teachers_class
from pages.classroom.live import live_tab
from pages.classroom.progress import models_tab, progress_tab
from pages.classroom.roster import roster_tab
from pages.classroom.sharing import current_class, handouts_card, share_tab


def layout(page: Page, query: Query) -> Children:
    if student := visitor().student:
        return _for_student(page, query, student)
    if visitor().is_teacher:
        return _for_teacher(page, query)
    how = "To teach a class, stop Chalkfit and double-click “Start a class”, in its folder."
    command = html.P(["Or add ", html.Code("--class"), " to the command that starts it."])
    then = "Your work stays. Students need only a browser, the class's address and a short code."
    return [heading(page), empty("people", how, command, html.P(then))]


def _for_teacher(page: Page, query: Query) -> Children:
    new = making_button([icon("plus-lg"), " New class"], "class-new")
    if not (record := current_class()):
        return [heading(page), empty("people", "There is no class yet.", new)]
    room = teachers_class(record.id)
    tabs = {
        "Join": partial(roster_tab, room),
        "Share": partial(share_tab, room),
        "Live": partial(live_tab, room, query),
        "Progress": partial(progress_tab, room),
        "Challenge": partial(challenge_tab, room, query),
        "Models": partial(models_tab, room),
    }
    names = names_by_id(all_classes(workspace()))
    choice = html.Label(["Class", select("class-choice", names, record.id)])
    return [heading(page, toolbar(choice, new)), *_tabs(page, query, room, tabs)]


def _for_student(page: Page, query: Query, student: Student) -> Children:
    room = students_class()
    tabs = {"Home": partial(_home, room, student), "Challenge": partial(challenge_tab, room, query)}
    title = html.Header(html.H1(room.record.name), className="page-heading")
    return [title, *_tabs(page, query, room, tabs)]


def _tabs(page: Page, query: Query, room: Classroom, tabs: Tabs) -> list[Children]:
    links, content = link_tabs(page, {"tab": query.get("tab", "")}, tabs)
    return [dcc.Store(id="class-id", data=room.id), links, content]


def _home(room: Classroom, student: Student) -> Children:
    used = workspace().storage(student.id) / 2**20
    leave = html.Form(button("Sign out", "sign-out"), action="/leave", method="post")
    own = card(
        f"You are {student.nickname}",
        html.P(
            "To get back to your work on another device, join with this return code. Keep it private."
        ),
        html.P(html.Code(grouped_code(student.key), id="return-code", className="fs-4")),
        _password_form(room, student),
        note(f"You use {used:.1f} of {STORAGE_BYTES / 2**20:.0f} MB."),
        leave,
    )
    return html.Div([handouts_card(room), own], className="class-cards")


def _password_form(room: Classroom, student: Student) -> Children:
    has_one = passwords.saved_password(room.store, student)
    advice = (
        "Your name and password also get you back in."
        if has_one
        else "Or choose a password or PIN, to get back in by name if the class's address changes. "
        "Do not use one that you use elsewhere."
    )
    box = dbc.Input(id="own-password", type="password", size="sm", placeholder="New password")
    save = button("Change it" if has_one else "Save it", "own-password-save")
    return html.Div(
        [html.P(advice), row(hidden_label("New password", box), save)], className="mb-3"
    )


@callback(
    Input("own-password-save", "n_clicks"),
    Input("own-password", "n_submit"),
    State("own-password", "value"),
    prevent_initial_call=True,
)
def choose_password(clicks: int | None, enters: int | None, password: str | None) -> None:
    if clicks or enters:
        student = require_student()
        hashed = passwords.hash_password(password or "", student.nickname)
        passwords.save_password(workspace().store, student, hashed)
        set_props("own-password", {"value": ""})
        notify("Your password is saved.")
        redraw()


@on_click("class-new")
def start_class() -> None:
    require_teacher()
    current_user().save_setting("class", new_class(workspace()).id)
    go_to("/class")


@on_change("class-choice", CLASS_ID)
def choose_class(class_id: str, shown: str) -> None:
    if class_id != shown:
        current_user().save_setting("class", teachers_class(class_id).id)
        go_to("/class")


PAGE = Page(
    path="/class",
    title="Class",
    summary="One address for the whole room.",
    layout=layout,
    order=4,
    icon="people",
)
