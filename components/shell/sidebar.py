"""The sidebar. Dash gives all visitors one layout, so each one's lessons come with their first page."""

from collections.abc import Sequence

import dash_bootstrap_components as dbc
from dash import State, dcc, html, set_props

from components.shell.contents import (
    ListedLesson,
    current_syllabus,
    lessons_by_topic,
    listed_lessons,
)
from components.shell.page import Page
from components.widgets import Children, icon

SHOWN_SYLLABUS = State("sidebar-syllabus", "data")  # the key of the one that the sidebar shows


def sidebar(pages: Sequence[Page]) -> html.Nav:
    links = [_link(page, icon(page.icon)) for page in pages if page.group == "start"]
    return html.Nav(
        [
            dcc.Link([icon("easel2-fill"), "Chalkfit"], href="/", className="brand"),
            html.Div(links, className="places"),
            html.Div(id="sidebar-lessons"),
            dcc.Store(id="sidebar-syllabus"),
        ],
        className="sidebar",
    )


def update_sidebar(shown: str | None = None) -> None:
    """List the visitor's lessons, unless the sidebar shows that very syllabus."""
    syllabus = current_syllabus()
    if syllabus.key == shown:
        return
    items: list[Children] = []
    for topic, lessons in lessons_by_topic(syllabus).items():
        items += [html.Div(topic, className="group"), *map(_lesson_link, lessons)]
    # These links are out of sight, but the browser's tab is named after them.
    hidden = [_lesson_link(lesson) for lesson in listed_lessons(syllabus) if lesson.is_hidden]
    set_props("sidebar-lessons", {"children": [*items, html.Div(hidden, hidden=True)]})
    set_props("sidebar-syllabus", {"data": syllabus.key})


def _lesson_link(lesson: ListedLesson) -> dbc.NavLink:
    return _link(lesson.page, html.Span(lesson.number, className="marker"))


def _link(page: Page, marker: Children) -> dbc.NavLink:
    return dbc.NavLink([marker, page.title], href=page.path, id={"page": page.path})
