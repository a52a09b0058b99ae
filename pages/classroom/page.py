from functools import partial

from dash import Input, State, callback, dcc, html

from analytics.classroom.classes import Classroom, Student, all_classes, new_class
from analytics.storage.quotas import STORAGE_BYTES
from components.forms.controls import select
from components.server.access import as_teacher, visitor, workspace
from components.server.flask_app import current_user
from components.shell.site import Children, Page, Query, empty, go_to, heading, icon
from components.shell.tabs import link_tabs
from pages.classroom.challenge import challenge_tab
from pages.classroom.common import attended, button, card, spaced, taught
from pages.classroom.progress import models_tab, progress_tab
from pages.classroom.room import room_tab
from pages.classroom.sharing import current_class, handouts_card, share_tab


def layout(page: Page, query: Query) -> Children:
    if student := visitor().student:
        return _for_student(page, query, student)
    if visitor().is_teacher:
        return _for_teacher(page, query)
    how = [
        html.P("To teach a class, stop Chalkfit and start it again like this:"),
        html.P(html.Code("python scripts/start.py --class")),
        html.P("Students then need only a browser, the address that it prints, and a short code."),
    ]
    return [heading(page), empty("people", *how)]


def _for_teacher(page: Page, query: Query) -> Children:
    new = button([icon("plus-lg"), " New class"], "class-new")
    if not (record := current_class()):
        return [heading(page), empty("people", html.P("There is no class yet."), new)]
    room = taught(record.id)
    tabs = {
        "Join": partial(room_tab, room),
        "Share": partial(share_tab, room),
        "Progress": partial(progress_tab, room),
        "Challenge": partial(challenge_tab, room, query),
        "Models": partial(models_tab, room),
    }
    names = {it.id: it.name for it in all_classes(workspace())}
    choice = html.Label(["Class", select("class-choice", names, record.id)])
    return [
        heading(page, html.Div([choice, new], className="toolbar")),
        dcc.Store(id="class-id", data=record.id),
        *link_tabs(page, _tab_only(query), tabs),
    ]


def _for_student(page: Page, query: Query, student: Student) -> Children:
    room = attended()
    tabs = {
        "Home": partial(_home, room, student),
        "Challenge": partial(challenge_tab, room, query),
    }
    title = html.Header(html.H1(room.record.name), className="page-heading")
    return [title, dcc.Store(id="class-id", data=room.id), *link_tabs(page, _tab_only(query), tabs)]


def _tab_only(query: Query) -> Query:
    return {"tab": query.get("tab", "")}


def _home(room: Classroom, student: Student) -> Children:
    used = workspace().storage(student.id) / 2**20
    leave = html.Form(
        html.Button("Sign out", className="btn btn-sm btn-quiet"), action="/leave", method="post"
    )
    own = card(
        f"You are {student.nickname}",
        html.P(
            "To get back to your work on another device, join with this return code. Keep it private."
        ),
        html.P(html.Code(spaced(student.key), id="return-code", className="fs-4")),
        html.P(f"You use {used:.1f} of {STORAGE_BYTES / 2**20:.0f} MB.", className="note"),
        leave,
    )
    return html.Div([handouts_card(room), own], className="class-cards")


@callback(Input("class-new", "n_clicks"), prevent_initial_call=True)
def start_class(clicks: int | None) -> None:
    if clicks:
        as_teacher()
        current_user().remember("class", new_class(workspace()).id)
        go_to("/class")


@callback(Input("class-choice", "value"), State("class-id", "data"), prevent_initial_call=True)
def choose_class(class_id: str, shown: str) -> None:
    if class_id != shown:
        current_user().remember("class", taught(class_id).id)
        go_to("/class")


PAGE = Page("/class", "Class", "One address for the whole room.", layout, "start", 4, "people")
