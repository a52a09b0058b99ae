from typing import Any

import dash_bootstrap_components as dbc
from dash import dcc, html, no_update

from analytics.storage.records import Entry, leaderboard_rows, run_of_row
from components.lesson.layout import lesson_page
from components.server.context import current_user
from components.shell.navigation import go_to_model
from components.shell.page import SHOWN_ENTRY
from components.shell.progress import fit_under_name
from components.shell.top_bar import update_board_count
from components.widgets import Children, on_change


def row_actions(entry: Entry) -> Children:
    return html.Div([dcc.Store(id="auto-chosen"), html.Div(id="auto-row")])


@on_change("auto-chosen", SHOWN_ENTRY, prop="data", output="auto-row")
def take_row(event: dict[str, Any] | None, id: str) -> Children:
    """Put one of the leaderboard's models on the board, and perhaps open it."""
    action, _, index = (event or {}).get("value", "").partition(":")
    if action not in ("open", "keep"):
        return no_update
    user = current_user()
    ranking = user.board.get(id)
    row = leaderboard_rows(user.board.report(id))[int(index)]

    def show(entry: Entry) -> Children:
        if action == "open":
            return go_to_model(entry)
        update_board_count()
        words = [f"“{entry.name}” is on the ", dcc.Link("board", href="/board"), "."]
        return dbc.Alert(words, color="success", duration=4_000, key=entry.id)

    return fit_under_name(ranking.data_id, run_of_row(ranking.run, row), row["name"], show)


PAGE = lesson_page(
    path="/auto-models",
    title="Find the best model",
    summary="Try every method at once, and rank them on rows that they have not seen.",
    order=12,
    topic="Judge and combine",
    place=3,
    methods=("auto",),
    sample="charity",
    panels=(row_actions,),
)
