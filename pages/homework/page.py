"""The Homework page: a list of assignments, or one of them."""

from functools import partial

from dash import dcc, html

from analytics.classroom.homework.assignments import Assignment
from components.server.context import current_user, visitor, visitors_class
from components.shell.page import Page, Query, heading, link_tabs
from components.widgets import Children, empty, icon, link_button
from pages.homework.common import PATH, badge, visible_assignment
from pages.homework.editor import editor_tab
from pages.homework.listing import assignments_tab, due_list, gradebook_tab
from pages.homework.marking import marking_tab
from pages.homework.paper import paper_view, preview_tab
from pages.homework.results import students_tab, summary_tab


def layout(page: Page, query: Query) -> Children:
    if not (visitor().student or visitor().is_teacher):
        how = (
            "Homework belongs to a class. A teacher sets it, and each student gets their own rows."
        )
        return [heading(page), empty("journal-check", how, link_button("Start a class", "/class"))]
    if "id" in query:
        return _one(page, query, visible_assignment(query["id"]))
    if not (room := visitors_class()):
        start = link_button("Start a class", "/class")
        return [heading(page), empty("people", "There is no class yet.", start)]
    if visitor().student:
        return [heading(page), due_list(room)]
    tabs = {
        "Assignments": partial(assignments_tab, room),
        "Gradebook": partial(gradebook_tab, room),
    }
    links, content = link_tabs(page, {"tab": query.get("tab", "")}, tabs)
    title = html.Div([html.H1(page.title), dcc.Link(room.record.name, href="/class")])
    header = html.Header([title, links], className="page-heading")
    return [dcc.Store(id="class-id", data=room.id), header, content]


def _one(page: Page, query: Query, assignment: Assignment) -> Children:
    store = dcc.Store(id="assignment-id", data=assignment.id)
    back = dcc.Link([icon("chevron-left"), " Homework"], href=PATH)
    if visitor().student:
        content = paper_view(assignment)  # first, since it refuses a draft
        title = html.Div([back, html.H1(assignment.record.title)])
        return [store, html.Header(title, className="page-heading"), content]
    record = assignment.record
    current_user().try_save_setting("class", assignment.room.id)
    tabs = {
        "Questions": partial(editor_tab, assignment),
        "Preview": partial(preview_tab, assignment),
    }
    if record.is_released:
        tabs["Mark"] = partial(marking_tab, assignment, query)
        tabs["Students"] = partial(students_tab, assignment)
        tabs["Summary"] = partial(summary_tab, assignment)
    links, content = link_tabs(page, {"id": record.id, "tab": query.get("tab", "")}, tabs)
    state = badge("Released", "good") if record.is_released else badge("Draft")
    title = html.Div([back, html.H1(record.title, id="assignment-title"), state])
    return [store, html.Header([title, links], className="page-heading"), content]


PAGE = Page(
    path=PATH,
    title="Homework",
    summary="Questions on your own sample of the data.",
    layout=layout,
    order=5,
    icon="journal-check",
)
