"""Draws the page at the browser's address."""

import time
from urllib.parse import parse_qsl, urlencode

from dash import (
    ALL,
    ClientsideFunction,
    Input,
    Output,
    callback,
    clientside_callback,
    dcc,
    html,
    no_update,
    set_props,
)

from analytics.errors import InputError
from components.lesson.setup import open_model
from components.server.context import current_user
from components.shell.bookmark import move_bookmark
from components.shell.navigation import notify, redraw
from components.shell.page import Query, pages
from components.shell.sidebar import SHOWN_SYLLABUS, update_sidebar
from components.widgets import Children, alert, icon


@callback(
    Output("page", "children"),
    Input("url", "pathname"),
    Input("url", "search"),
    Input("redraw-page", "data"),
    SHOWN_SYLLABUS,
)
def route(path: str | None, search: str | None, _: float | None, syllabus: str | None) -> Children:
    update_sidebar(syllabus)
    page = pages().get((path or "/").rstrip("/") or "/")
    query = dict(parse_qsl((search or "").lstrip("?")))
    try:
        if page is None:
            link = dcc.Link("Go to the home page", href="/")
            return html.Div([icon("signpost"), html.H1("No such page"), link], className="empty")
        if page.group == "lessons" and "model" in query:
            return _open_linked_model(query.pop("model"), query)
        if page.group != "lessons" and current_user().is_fitting:
            notify("A fit is still running. Its lesson shows its progress, and then its result.")
        content = page.layout(page, query)  # which may open a sample
        if page.group == "lessons":
            move_bookmark(current_user(), page, query.get("tab", ""))
        return html.Div(content, key=page.path)
    except InputError as error:
        return alert([str(error), " ", dcc.Link("Go to your data", href="/data")])
    finally:
        redraw(page=False)


def _open_linked_model(entry_id: str, query: Query) -> Children:
    """The link then leaves the history, so that reloading or going back cannot undo later changes."""
    path = open_model(current_user(), current_user().board.get(entry_id))
    address = f"{path}?{urlencode(query)}" if query else path
    set_props("replace-address", {"data": {"address": address, "at": time.time()}})
    return no_update


clientside_callback(
    ClientsideFunction("chalkfit", "announcePage"),
    Output({"page": ALL}, "active"),
    Input("url", "pathname"),
    Input("sidebar-syllabus", "data"),
)
clientside_callback(
    ClientsideFunction("chalkfit", "replaceAddress"),
    Input("replace-address", "data"),
    prevent_initial_call=True,
)


# A link scrolls to the top by itself, but a callback's `go_to` does not. An error stays behind.
clientside_callback(
    "() => { scrollTo(0, 0); dash_clientside.set_props('toast', { is_open: false }); }",
    Input("url", "pathname"),
)
