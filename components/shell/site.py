"""What a page is, and how a callback moves between pages or redraws one."""

import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

from dash import ALL, ClientsideFunction, Input, Output, clientside_callback, html, set_props
from flask import current_app

from analytics.dataset.profile import Profile
from analytics.storage.records import Entry

Children = Any  # whatever Dash accepts as `children`
Query = Mapping[str, str]


@dataclass(frozen=True)
class Lesson:
    methods: tuple[str, ...]
    sample: str
    preset: Mapping[str, Any] = field(
        default_factory=dict
    )  # target, inputs, options for the sample
    suits: Callable[[Profile], bool] = lambda _: True  # anything needed beyond a suitable target
    propose_target: Callable[[Profile], str | None] | None = None  # where the data's may not do
    panels: tuple[Callable[[Entry], Children], ...] = ()  # shown under a fitted model's report
    tabs: Mapping[str, Callable[[], Children]] = field(default_factory=dict)  # beside Build


@dataclass(frozen=True)
class Page:
    path: str
    title: str
    summary: str
    layout: Callable[["Page", Query], Children]
    group: Literal["start", "lessons", "more", "hidden"]
    order: int  # a lesson's number
    icon: str = ""
    lesson: Lesson | None = None


def pages() -> dict[str, Page]:
    found: dict[str, Page] = current_app.config["PAGES"]
    return found


def lesson_of(method: str) -> Page | None:
    return next((it for it in pages().values() if it.lesson and method in it.lesson.methods), None)


def link_to(entry: Entry) -> str:
    """The address that opens a model in its lesson, and is then replaced by the lesson's own."""
    page = lesson_of(entry.run.method)
    return f"{page.path}?model={entry.id}" if page else "/board"


def redraw(*, page: bool = True) -> None:
    """Draw the top bar again, and the page unless told not to."""
    set_props("redraw-page" if page else "redraw-bar", {"data": time.time()})


def go_to(address: str) -> None:
    path, mark, query = address.partition("?")
    set_props("url", {"pathname": path, "search": mark + query})
    redraw()


clientside_callback(
    ClientsideFunction("chalkfit", "announcePage"),
    Output({"page": ALL}, "active"),
    Input("url", "pathname"),
)


def toast(message: str) -> None:
    set_props("toast", {"children": message, "is_open": True})


def icon(name: str) -> html.I:
    return html.I(className=f"bi bi-{name}", **{"aria-hidden": "true"})  # type: ignore[arg-type]


def heading(page: Page, *beside: Children) -> html.Header:
    words = html.Div([html.H1(page.title), html.P(page.summary)])
    return html.Header([words, *beside], className="page-heading")


def alert(message: Children, tone: str = "danger") -> html.Div:
    return html.Div(message, className=f"alert alert-{tone}", role="alert")


def empty(icon_name: str, *words: Children) -> html.Div:
    return html.Div([icon(icon_name), *words], className="empty")
