"""What a page is, and its heading and tabs. A module under `pages` declares one as its `PAGE`."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal
from urllib.parse import urlencode

from dash import State, dcc, html
from flask import current_app

from analytics.dataset.profile import Profile
from analytics.storage.records import Entry
from components.widgets import Children

Query = Mapping[str, str]  # the part of an address after "?"
Tabs = Mapping[str, Callable[[], Children]]  # by title; only the open one is drawn
Topic = Literal["Prepare", "Predict", "Judge and combine", "Discover", "Time"]  # in teaching order
SHOWN_ENTRY = State("build-entry", "data")  # for the panels of a lesson: the id of their model


@dataclass(frozen=True, kw_only=True)
class Page:
    path: str
    title: str
    summary: str
    layout: Callable[[Any, Query], Children]  # draws the page, given itself and the query
    order: int  # in the sidebar; for a lesson, its number in the Modeler course's order
    group: Literal["start", "lessons", "hidden"] = "start"
    icon: str = ""


@dataclass(frozen=True, kw_only=True)
class LessonPage(Page):
    group: Literal["lessons"] = "lessons"
    topic: Topic
    place: int  # within its topic
    methods: tuple[str, ...]  # their keys; the lesson opens on the first
    sample: str
    sample_settings: Mapping[str, Any] = field(default_factory=dict)  # target, inputs and options
    suits: Callable[[Profile], bool] = lambda _: True  # anything needed beyond a suitable target
    propose_target: Callable[[Profile], str | None] | None = None  # where the data's may not do
    panels: tuple[Callable[[Entry], Children], ...] = ()  # shown under a fitted model's report
    tabs: Tabs = field(default_factory=dict)  # beside Build

    @property
    def slug(self) -> str:
        """The name of its file in `analytics/teaching/lessons`."""
        return self.path.strip("/")


def pages() -> dict[str, Page]:
    return current_app.config["PAGES"]


def lesson_pages() -> dict[str, LessonPage]:
    """By `order`, which is the same for everyone. `contents.py` has each visitor's own order."""
    return {path: page for path, page in pages().items() if isinstance(page, LessonPage)}


def lesson_of(method: str) -> LessonPage | None:
    """The first lesson that offers a method, which teaches it. Later ones may offer it too."""
    return next((lesson for lesson in lesson_pages().values() if method in lesson.methods), None)


def heading(page: Page, *beside: Children) -> html.Header:
    words = html.Div([html.H1(page.title), html.P(page.summary)])
    return html.Header([words, *beside], className="page-heading")


def link_tabs(
    page: Page, query: Query, tabs: Tabs, default: str | None = None
) -> tuple[Children, Children]:
    """A row of tabs, and the open one's content. Tabs are links, so the back button works."""
    titles = {title.lower().replace(" ", "-"): title for title in tabs}
    chosen = titles.get(query.get("tab", ""), default or next(iter(tabs)))
    links = [
        dcc.Link(
            title,
            href=f"{page.path}?{urlencode({**query, 'tab': key})}",
            className="active" if title == chosen else "",
        )
        for key, title in titles.items()
    ]
    return html.Div(links, className="tab-list"), html.Div(tabs[chosen](), key=chosen)
