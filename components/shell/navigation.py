"""How a callback moves to another page, redraws this one, or shows a message over it."""

import time

from dash import set_props

from analytics.storage.records import Entry
from components.server.errors import explain
from components.shell.page import lesson_of
from components.widgets import Children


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


def go_to_model(entry: Entry) -> None:
    go_to(link_to(entry))


def notify(message: Children) -> None:
    """Say, in a corner of the page, that something was done."""
    set_props("remark", {"children": message, "is_open": True})
    set_props("toast", {"is_open": False})  # or "Not done" would stand beside "Sent"


def show_error(error: Exception) -> None:
    """Say why a callback failed. Dash calls this for any exception that one raises."""
    set_props("toast", {"children": explain(error), "is_open": True})
