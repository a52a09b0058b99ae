"""Reordering and hiding lessons. `navigation.js` moves the rows, and reports each change."""

from collections.abc import Iterable
from typing import Any

import htpy as h
from dash import State, dcc, html, remount

from analytics.classroom.classes import Classroom
from analytics.classroom.syllabus import Syllabus
from analytics.errors import InputError
from components.report.markup import icon_button, icon_html
from components.server.context import require_teacher, visitor, visitors_class, workspace
from components.shell.contents import (
    ARRANGE_PATH,
    ListedLesson,
    current_syllabus,
    listed_lessons,
    teaching_order,
)
from components.shell.page import LessonPage, Page, Query, heading, lesson_pages
from components.shell.sidebar import update_sidebar
from components.widgets import Children, Html, empty, note, on_change

NOT_FOR_STUDENTS = "Your teacher arranges the lessons for the class."
HOW = (
    "Drag a lesson by its handle, or press its arrows. Untick it to hide it from the sidebar and "
    "the home page; links to it still work, and the others keep their numbers. The topics' "
    "headings show as long as each topic's lessons stay together."
)


def layout(page: Page, query: Query) -> Children:
    if visitor().student:
        return [heading(page), empty("list-ol", NOT_FOR_STUDENTS)]
    room, syllabus = visitors_class(), current_syllabus()
    whose = f", for everyone in {room.record.name}" if room else ""
    editor = h.div(".arranger")[
        h.div(".actions")[
            _preset("Teaching order", teaching_order()),
            _preset("The Modeler course's order", lesson_pages().values()),
            h.button(".btn.btn-sm.btn-quiet.show-all", type="button")["Show all"],
        ],
        h.ol[map(_row, listed_lessons(syllabus))],
        h.p(".visually-hidden", role="status"),
    ]
    return [
        heading(page),
        html.P(f"Each change is saved at once{whose}.", className="mb-1"),
        note(HOW),
        # A redrawn page would otherwise keep the moved rows, and report them again.
        remount(html.Div([Html(editor), dcc.Store(id="arranged")])),
        dcc.Store(id="arrange-class", data=room.id if room else None),
    ]


def _preset(title: str, pages: Iterable[LessonPage]) -> h.Node:
    order = " ".join(page.path for page in pages)
    return h.button(".btn.btn-sm.btn-quiet", type="button", data_order=order)[title]


def _row(lesson: ListedLesson) -> h.Node:
    page = lesson.page
    return h.li(data_path=page.path, data_topic=page.topic)[
        h.span(".handle", title="Drag to move")[icon_html("grip-vertical")],
        h.label[
            h.input(".form-check-input", type="checkbox", checked=not lesson.is_hidden),
            h.span[page.title],
        ],
        h.small[page.topic],
        icon_button("arrow-up", f"Move up: {page.title}", data_move="up"),
        icon_button("arrow-down", f"Move down: {page.title}", data_move="down"),
    ]


@on_change("arranged", State("arrange-class", "data"), prop="data")
def save_syllabus(arranged: dict[str, Any] | None, class_id: str | None) -> None:
    """`class_id` is that of the class on screen: two tabs may show two classes."""
    if not arranged:
        return
    if visitor().student:
        raise InputError(NOT_FOR_STUDENTS)
    if class_id:
        require_teacher()
        class_id = Classroom(workspace(), class_id).record.id  # which may have ended since
    known = lesson_pages()
    order, hidden = (
        tuple(dict.fromkeys(path for path in arranged[part] if path in known))
        for part in ("order", "hidden")
    )
    if order == tuple(page.path for page in teaching_order()):
        order = ()  # so that it follows a later release's
    Syllabus(order=order, hidden=hidden).save(workspace().store, visitor().owner, class_id)
    update_sidebar()


PAGE = Page(
    path=ARRANGE_PATH,
    title="Arrange the lessons",
    summary="Put them in your own order, and hide those that you do not teach.",
    layout=layout,
    order=0,
    group="hidden",
)
