"""Scoring a file with a model, and downloading the model as a report or as code."""

from typing import Any

import dash_bootstrap_components as dbc
from dash import ALL, Input, Output, State, callback, ctx, dcc, html, no_update, remount

from analytics.compose.explanation.reasons import MAX_SAMPLED_ROWS
from analytics.export.code.generate import is_expressible
from analytics.export.scoring import Scored
from analytics.export.script import NOTEBOOK, SCRIPT
from analytics.export.tables import FORMATS
from analytics.storage.records import Entry, SavedData
from analytics.workspace.comparisons.questions import ComparisonScope
from analytics.workspace.exports import (
    origin_of,
    python_file,
    read_for_scoring,
    score_data,
    scorer_file,
)
from analytics.workspace.my_report.origins import model_origin
from components.forms.inputs import names_by_id, select, set_choices
from components.server.context import current_user
from components.shell.downloads import download_link, offer_download, offer_report, report_button
from components.shell.navigation import redraw
from components.shell.page import SHOWN_ENTRY
from components.shell.progress import draw_blocks, show_job, with_origins
from components.shell.uploads import show_upload, upload_button
from components.widgets import Children, alert, button, icon, on_click, toolbar, tooltip

PYTHON = {"Python script": SCRIPT, "Notebook": NOTEBOOK}
SCORERS = {"SQL": ".sql", "PMML": ".pmml"}
REASONS_HELP = (
    "Adds the three fields that moved each row's prediction most. Where they must be sampled, as "
    f"for a network, the file may have up to {MAX_SAMPLED_ROWS:,} rows."
)


def controls(entry: Entry) -> Children:
    buttons = [
        button([icon("code-slash"), f" {title}"], {"export": title})
        for title in (PYTHON | SCORERS if is_expressible(entry.model_run) else PYTHON)
    ]
    files = toolbar(html.Strong("Take it away"), report_button("lesson"), *buttons)
    scoring = _scoring(entry) if entry.run.build().scores_rows else []
    return remount(
        html.Div([files, html.Div(id="export-status"), *scoring], className="card exports")
    )


def _scoring(entry: Entry) -> list[Children]:
    tables = names_by_id(current_user().datasets.all())
    remade = current_user().setting(f"remade:{entry.data_id}")
    chosen = remade if remade in tables else entry.data_id
    upload = upload_button("score", [icon("upload"), " Upload and score"], "btn btn-sm btn-quiet")
    bar = toolbar(
        html.Strong("Score a file"),
        html.Label(["Data", select("score-data", tables, chosen)]),
        html.Label(["as", select("score-format", FORMATS, ".csv")]),
        html.Label(
            [dbc.Checkbox(id="score-reasons", value=False), tooltip("With reasons", REASONS_HELP)],
            hidden=entry.run.build().purpose != "predict",
        ),
        button("Score", "score-go"),
        *upload,
    )
    return [bar, html.Div(id="score-status")]


@on_click({"export": ALL}, SHOWN_ENTRY, output="export-status")
def export(id: str) -> Children:
    user, title = current_user(), ctx.triggered_id["export"]
    entry = user.board.get(id)
    if suffix := SCORERS.get(title):
        return offer_download(
            entry.name + suffix, lambda job: scorer_file(user, job, entry, suffix)
        )
    name = PYTHON[title]
    file_name = name if origin_of(user, entry) else f"{name}.zip"
    return offer_download(file_name, lambda job: python_file(user, job, entry, name))


@on_click("lesson-report", SHOWN_ENTRY, output="lesson-status")
def download_report(id: str) -> Children:
    return offer_report([id], ComparisonScope())


@callback(
    Output("score-status", "children"),
    Input("score-go", "n_clicks"),
    Input("score-answer", "data"),
    State("score-data", "value"),
    State("score-format", "value"),
    State("score-reasons", "value"),
    SHOWN_ENTRY,
    prevent_initial_call=True,
)
def score(
    _: int | None, answer: Any, data_id: str, suffix: str, reasons: bool, id: str
) -> Children:
    def read_upload(data: SavedData | None) -> Children:
        user = current_user()
        job = user.start(lambda job: read_for_scoring(user, job, id, data))
        return show_job(job, score_upload, "Reading the file")

    def score_upload(data: SavedData | None) -> Children:
        if data is None:
            link = dcc.Link("Choose how to read it", href="/data")
            return alert(["The file is ambiguous. ", link, ", then score it here."], "warning")
        set_choices("score-data", names_by_id(current_user().datasets.all()), data.id)
        redraw(page=False)
        return _score(id, data.id, suffix, reasons)

    if not ctx.triggered[0]["value"]:
        return no_update
    if ctx.triggered_id == "score-go":
        return _score(id, data_id, suffix, reasons)
    return show_upload(answer, read_upload)


def _score(id: str, data_id: str, suffix: str, reasons: bool) -> Children:
    user = current_user()
    stem = user.datasets.get(data_id).name.rsplit(".", 1)[0]
    job = user.start(lambda job: score_data(user, job, id, data_id, suffix, reasons), slot="score")

    def draw(scored: Scored) -> Children:
        cards = with_origins(
            draw_blocks(scored.blocks), model_origin(user, user.board.get(id), data_id)
        )
        return [download_link(job, f"{stem} scored{suffix}"), cards]

    return show_job(job, draw, "Scoring")
