"""Scoring a file with a model, and downloading the model as a report or as code."""

from typing import Any

import dash_bootstrap_components as dbc
from dash import ALL, Input, Output, State, callback, ctx, dcc, html, no_update, remount, set_props

from analytics.export.code.generate import is_expressible
from analytics.export.scoring import Scored
from analytics.export.script import NOTEBOOK, SCRIPT
from analytics.export.tables import FORMATS
from analytics.storage.records import Entry, SavedData
from analytics.workspace.exports import (
    origin_of,
    python_file,
    read_for_scoring,
    score_data,
    scorer_file,
)
from components.forms.controls import select
from components.report.document import report_control
from components.report.markup import Html
from components.report.report import blocks_html
from components.server.flask_app import current_user
from components.shell.downloads import download_link, offer
from components.shell.progress import follow
from components.shell.site import Children, alert, icon, redraw
from components.shell.upload import follow_upload, upload_button

PYTHON = {"Python script": SCRIPT, "Notebook": NOTEBOOK}
SCORERS = {"SQL": ".sql", "PMML": ".pmml"}


def controls(entry: Entry) -> Children:
    buttons = [
        dbc.Button(
            [icon("code-slash"), f" {title}"], id={"export": title}, size="sm", color="quiet"
        )
        for title in (PYTHON | SCORERS if is_expressible(entry.model_run) else PYTHON)
    ]
    files = [html.Strong("Take it away"), report_control([entry.id], "lesson"), *buttons]
    card = html.Div(
        [
            dcc.Store(id="export-entry", data=entry.id),
            html.Div(files, className="toolbar"),
            html.Div(id="export-status"),
            *([] if entry.run.build().purpose == "forecast" else _scoring(entry)),
        ],
        className="card take-away",
    )
    return remount(card)


def _scoring(entry: Entry) -> list[Children]:
    tables = {it.id: it.name for it in current_user().datasets.all()}
    upload = upload_button("score", [icon("upload"), " Upload and score"], "btn btn-sm btn-quiet")
    bar = [
        html.Strong("Score a file"),
        html.Label(["Data", select("score-data", tables, entry.data_id)]),
        html.Label(["as", select("score-format", FORMATS, ".csv")]),
        dbc.Button("Score", id="score-go", size="sm", color="quiet"),
        *upload,
    ]
    return [html.Div(bar, className="toolbar"), html.Div(id="score-status")]


@callback(
    Output("export-status", "children"),
    Input({"export": ALL}, "n_clicks"),
    State("export-entry", "data"),
    prevent_initial_call=True,
)
def export(_: Any, id: str) -> Children:
    if not ctx.triggered[0]["value"]:
        return no_update
    mine, title = current_user(), ctx.triggered_id["export"]
    entry = mine.board.get(id)
    if suffix := SCORERS.get(title):
        return offer(
            mine.start(lambda job: scorer_file(mine, job, entry, suffix)), entry.name + suffix
        )
    name = PYTHON[title]
    job = mine.start(lambda job: python_file(mine, job, entry, name))
    return offer(job, name if origin_of(mine, entry) else f"{name}.zip")


@callback(
    Output("score-status", "children"),
    Input("score-go", "n_clicks"),
    Input("score-answer", "data"),
    State("score-data", "value"),
    State("score-format", "value"),
    State("export-entry", "data"),
    prevent_initial_call=True,
)
def score(_: int | None, answer: Any, data_id: str, suffix: str, id: str) -> Children:
    def uploaded(data: SavedData | None) -> Children:
        mine = current_user()
        job = mine.start(lambda job: read_for_scoring(mine, job, id, data))
        return follow(job, read, "Reading the file")

    def read(data: SavedData | None) -> Children:
        if data is None:
            link = dcc.Link("Choose how to read it", href="/data")
            return alert(["The file is ambiguous. ", link, ", then score it here."], "warning")
        choices = [{"value": it.id, "label": it.name} for it in current_user().datasets.all()]
        set_props("score-data", {"options": choices, "value": data.id})
        redraw(page=False)
        return _score(id, data.id, suffix)

    if not ctx.triggered[0]["value"]:
        return no_update
    if ctx.triggered_id == "score-go":
        return _score(id, data_id, suffix)
    return follow_upload(answer, uploaded)


def _score(id: str, data_id: str, suffix: str) -> Children:
    mine = current_user()
    stem = mine.datasets.get(data_id).name.rsplit(".", 1)[0]
    job = mine.start(lambda job: score_data(mine, job, id, data_id, suffix), slot="score")

    def draw(scored: Scored) -> Children:
        return [download_link(job, f"{stem} scored{suffix}"), Html(blocks_html(scored.blocks))]

    return follow(job, draw, "Scoring")
