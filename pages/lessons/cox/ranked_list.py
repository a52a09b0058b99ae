"""Under a survival model: download every current row, riskiest first."""

from typing import Any

import dash_bootstrap_components as dbc
from dash import Input, Output, State, callback, dcc, html, no_update

from analytics.dataset.dataset import Dataset, as_dataset
from analytics.export.columns import PLACES
from analytics.export.tables import write_table
from analytics.storage.records import Entry
from components.forms.form import controls, read_form
from components.server.flask_app import current_user
from components.shell.downloads import offer
from components.shell.site import Children, icon


def ranked_list_panel(entry: Entry) -> Children:
    from analytics.methods.survival.ranking import AtRisk

    if entry.run.split:  # each group has a model, and a range of times, of its own
        return None
    button = dbc.Button(
        [icon("download"), " Download ranked list"], id="ranked-download", size="sm", color="quiet"
    )
    words = html.Span(f"To set it up, explore “{AtRisk.title}” below.", className="note")
    row = html.Div([button, words], className="panel-row")
    return html.Div(
        [dcc.Store(id="ranked-entry", data=entry.id), row, html.Div(id="ranked-file")],
        className="card time-panel",
    )


def _as_file(model: Any, data: Dataset, question: Any) -> bytes:
    table = question.ranked(model, data)
    chances = {name: PLACES for name in table if name.startswith("Chance by")}
    return write_table(as_dataset(table.round(chances)), ".csv")


@callback(
    Output("ranked-file", "children"),
    Input("ranked-download", "n_clicks"),
    State("probe-title", "value"),
    State(controls("probe"), "value"),
    State("ranked-entry", "data"),
    prevent_initial_call=True,
)
def download(clicks: int | None, title: str, _: Any, id: str) -> Children:
    from analytics.methods.survival.ranking import AtRisk

    if not clicks:
        return no_update
    mine = current_user()
    question = AtRisk.parse(read_form("probe", AtRisk) if title == AtRisk.title else {})
    return offer(
        mine.start(lambda job: mine.board.ask(job, id, _as_file, question)), "ranked by risk.csv"
    )
