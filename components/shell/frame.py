"""The frame round every page: the sidebar, and places for the top bar, the page and messages."""

from collections.abc import Sequence
from functools import partial

import dash_bootstrap_components as dbc
import htpy as h
from dash import Dash, dcc, html

from components.server.access import CALLBACK_PATH
from components.server.deferred import deferring
from components.shell import top_bar  # noqa: F401, for its callbacks
from components.shell.navigation import notify, redraw
from components.shell.page import Page
from components.shell.progress import busy_bar
from components.shell.sidebar import sidebar
from components.widgets import Html, alert, on_change

# Stores that a callback or script sets to trigger another.
SIGNALS = ("redraw-page", "redraw-bar", "redraw-news", "replace-address", "stale")
OFFLINE = (
    "The server cannot be reached, so nothing that you press has run yet. Keep this page open: "
    "it keeps what you type, and carries on when the server is back."
)
REDRAWN = {
    "data": "Your work changed while you were away, perhaps in another tab, so this page was redrawn.",
    "connection": "The server is back, but its answer to your last step was lost. This page was "
    "redrawn to show what is saved.",
}


def install(app: Dash, pages: Sequence[Page]) -> None:
    ordered = sorted(pages, key=lambda page: page.order)
    app.index_string = app.index_string.replace("<html>", '<html lang="en">')
    notices = [
        html.Div(alert([OFFLINE, html.Div(id="way-back")], "warning"), id="offline", hidden=True),
        busy_bar(),
        html.Div(id="news"),
    ]
    column = [
        html.Header(id="top-bar"),
        html.Div(notices, id="notices"),  # they stay in view together, so none covers another
        Html(h.chalk_ballot(aria_live="polite")),  # a live question, which `live.js` fills in
        html.Main(id="page"),
    ]
    toast = partial(dbc.Toast, is_open=False, dismissable=True)
    app.layout = html.Div(
        [
            dcc.Location(id="url", refresh=False),
            *(dcc.Store(id=id) for id in SIGNALS),
            sidebar(ordered),
            html.Div(column),
            toast(id="remark", header="Chalkfit", duration=8000),
            toast(id="toast", header="Not done", icon="danger", duration=15_000),
        ],
        className="frame",
    )
    views = app.server.view_functions
    views[CALLBACK_PATH] = deferring(views[CALLBACK_PATH])
    app.server.config.update(
        PAGES={page.path: page for page in ordered}, SCRIPT_HASHES=app.csp_hashes
    )


@on_change("stale", prop="data")
def redraw_stale_page(stale: dict[str, str] | None) -> None:
    """`heartbeat.js` sets "stale" when the page may no longer show what is saved."""
    if stale:
        notify(REDRAWN[stale["reason"]])
        redraw()
