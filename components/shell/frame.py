"""The frame round every page: the sidebar and the router."""

import logging
import time
from collections.abc import Sequence
from urllib.parse import parse_qsl, urlencode

import dash_bootstrap_components as dbc
from dash import (
    ClientsideFunction,
    Dash,
    Input,
    Output,
    callback,
    clientside_callback,
    dcc,
    html,
    no_update,
    set_props,
)
from pydantic import ValidationError

from analytics.errors import InputError
from analytics.storage.home import DISK_FULL, is_disk_full
from analytics.validation import plain_words
from components.lesson.setup import open_model
from components.server.flask_app import current_user
from components.shell import top_bar  # noqa: F401, for its callbacks
from components.shell.site import Children, Page, Query, alert, empty, icon, pages, redraw, toast

GROUPS = {"start": "", "lessons": "Lessons", "more": "More"}
OFFLINE = (
    "The server cannot be reached, so nothing that you press has run yet. Keep this page open: "
    "it keeps what you type, and carries on when the server is back."
)
REDRAWN = {
    "data": "Your work changed while you were away, perhaps in another tab, so this page was redrawn.",
    "connection": "The server is back, but its answer to your last step was lost. This page was "
    "redrawn to show what is saved.",
}
log = logging.getLogger(__name__)


def install(app: Dash, found: Sequence[Page]) -> None:
    ordered = sorted(found, key=lambda page: page.order)
    app.index_string = app.index_string.replace("<html>", '<html lang="en">')
    app.layout = html.Div(
        [
            dcc.Location(id="url", refresh=False),
            dcc.Store(id="redraw-page"),
            dcc.Store(id="redraw-bar"),
            dcc.Store(id="redraw-news"),
            dcc.Store(id="replace-address"),
            dcc.Store(id="stale"),
            _sidebar(ordered),
            html.Div(
                [
                    html.Header(id="top-bar"),
                    html.Div(alert(OFFLINE, "warning"), id="offline", hidden=True),
                    html.Div(id="news"),
                    html.Main(id="page"),
                ],
                className="workbench",
            ),
            dbc.Toast(
                id="remark", is_open=False, duration=8000, header="Chalkfit", dismissable=True
            ),
            dbc.Toast(
                id="toast", header="Not done", icon="danger", is_open=False, dismissable=True
            ),
        ],
        className="frame",
    )
    app.server.config.update(
        PAGES={page.path: page for page in ordered}, SCRIPT_HASHES=app.csp_hashes
    )


def explain(error: BaseException) -> str:
    """A sentence for the user, whatever went wrong."""
    if isinstance(error, InputError):
        return str(error)
    log.error("Unexpected error", exc_info=error)
    if isinstance(error, ValidationError):
        return plain_words(error)
    if is_disk_full(error):
        return DISK_FULL
    return (
        f"Chalkfit met an error of its own ({type(error).__name__}). Your saved work is safe, "
        "and the details are in the server's window."
    )


def show_error(error: Exception) -> None:
    toast(explain(error))


def remark(message: str) -> None:
    """Say that something happened. `toast` is for what did not."""
    set_props("remark", {"children": message, "is_open": True})
    set_props("toast", {"is_open": False})  # or "Not done" would stand beside "Sent"


def _sidebar(ordered: Sequence[Page]) -> html.Nav:
    items: list[Children] = [
        dcc.Link([icon("easel2-fill"), "Chalkfit"], href="/", className="brand")
    ]
    for group, title in GROUPS.items():
        links = [
            dbc.NavLink(
                [
                    html.Span(
                        icon(page.icon) if page.icon else page.order,
                        className="marker",
                        title=page.title,  # for when the sidebar is folded to its markers
                        **{"aria-hidden": "true"},  # type: ignore[arg-type]
                    ),
                    page.title,
                ],
                href=page.path,
                id={"page": page.path},
            )
            for page in ordered
            if page.group == group
        ]
        items += [html.Div(title, className="group"), *links] if title and links else links
    return html.Nav(items, className="sidebar")


@callback(
    Output("page", "children"),
    Input("url", "pathname"),
    Input("url", "search"),
    Input("redraw-page", "data"),
)
def route(path: str | None, search: str | None, _: float | None) -> Children:
    page = pages().get((path or "/").rstrip("/") or "/")
    query = dict(parse_qsl((search or "").lstrip("?")))
    try:
        if page is None:
            return empty(
                "signpost", html.H1("No such page"), dcc.Link("Go to the home page", href="/")
            )
        if page.lesson and "model" in query:
            return _open_once(query.pop("model"), query)
        if not page.lesson and current_user().is_fitting:
            remark("A fit is still running. Its lesson shows its progress, and then its result.")
        return html.Div(page.layout(page, query), key=page.path)
    except InputError as error:
        return alert([str(error), " ", dcc.Link("Go to your data", href="/data")])
    finally:
        redraw(page=False)


def _open_once(entry_id: str, query: Query) -> Children:
    """The link leaves the history, so that reloading or going back cannot undo later changes."""
    path = open_model(current_user(), current_user().board.get(entry_id))
    address = f"{path}?{urlencode(query)}" if query else path
    set_props("replace-address", {"data": {"address": address, "at": time.time()}})
    return no_update


clientside_callback(
    ClientsideFunction("chalkfit", "replaceAddress"),
    Input("replace-address", "data"),
    prevent_initial_call=True,
)


# A link scrolls to the top by itself, but a callback's `go_to` does not.
clientside_callback("() => { scrollTo(0, 0); }", Input("url", "pathname"))


@callback(Input("stale", "data"), prevent_initial_call=True)
def catch_up(stale: dict[str, str] | None) -> None:
    if stale:
        remark(REDRAWN[stale["reason"]])
        redraw()
