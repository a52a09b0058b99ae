from typing import Any

import dash_bootstrap_components as dbc
from dash import Input, Output, State, callback, dcc, html, no_update, set_props

from analytics.storage.records import Entry, leaderboard_rows, run_of_row
from analytics.workspace.board import LONGEST_NAME
from components.lesson.page import lesson_layout
from components.server.flask_app import current_user
from components.shell.progress import follow
from components.shell.site import Children, Lesson, Page, go_to, link_to


def row_actions(entry: Entry) -> Children:
    stores = [dcc.Store(id="auto-entry", data=entry.id), dcc.Store(id="auto-chosen")]
    return html.Div([*stores, html.Div(id="auto-row")])


@callback(
    Output("auto-row", "children"),
    Input("auto-chosen", "data"),
    State("auto-entry", "data"),
    prevent_initial_call=True,
)
def take_row(event: dict[str, Any] | None, id: str) -> Children:
    """Put one of the leaderboard's models on the board, and perhaps open it."""
    action, _, place = (event or {}).get("value", "").partition(":")
    if action not in ("open", "keep"):
        return no_update
    mine = current_user()
    contest = mine.board.get(id)
    row = leaderboard_rows(mine.board.report(id))[int(place)]
    run, known = run_of_row(contest.run, row), {entry.id for entry in mine.board.all()}

    def arrive(entry: Entry) -> Children:
        if entry.id not in known:
            entry = mine.board.rename(entry.id, row["name"][:LONGEST_NAME])
        if action == "open":
            return go_to(link_to(entry))
        set_props("board-count", {"children": len(mine.board)})
        words = [f"{entry.name} is on the ", dcc.Link("board", href="/board"), "."]
        return dbc.Alert(words, color="success", duration=4_000, key=entry.id)

    return follow(
        mine.start(lambda job: mine.board.fit(job, contest.data_id, run)), arrive, "Fitting"
    )


PAGE = Page(
    path="/auto-models",
    title="Find the best model",
    summary="Try every method at once, and rank them on rows that they have not seen.",
    layout=lesson_layout,
    group="lessons",
    order=12,
    lesson=Lesson(methods=("auto",), sample="charity", panels=(row_actions,)),
)
