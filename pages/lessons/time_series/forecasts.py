"""Under a forecast: download it, open one of its series, or apply its forms to an updated file."""

from typing import Any

import dash_bootstrap_components as dbc
from dash import Input, Output, State, callback, dcc, html, no_update

from analytics.base.report import Report
from analytics.dataset.dataset import Dataset, as_dataset
from analytics.export.tables import FORMATS, write_table
from analytics.jobs.jobs import Job
from analytics.storage.records import Entry
from components.forms.controls import select
from components.report.markup import Html
from components.report.report import report_html
from components.server.flask_app import current_user
from components.shell.downloads import offer
from components.shell.progress import follow
from components.shell.samples import open_sample
from components.shell.site import Children, alert, go_to, icon, link_to
from data.catalogue import samples

LATER = "_later"  # ends the key of a sample's updated version


def forecast_panel(entry: Entry) -> Children:
    datasets = current_user().datasets
    others = {it.id: it.name for it in datasets.all() if it.id != entry.data_id and not it.sample}
    if (later := f"{datasets.get(entry.data_id).sample}{LATER}") in samples():
        others[later] = samples()[later].title

    def row(words: str, chooser: Children, sign: str, action: str, id: str) -> Children:
        button = dbc.Button([icon(sign), f" {action}"], id=id, size="sm", color="quiet")
        return html.Div([html.Label([html.Span(words), chooser]), button], className="panel-row")

    formats = select("forecast-format", FORMATS, ".csv")
    files = select(
        "forecast-file",
        others,
        next(iter(others), ""),
        None if others else "Upload it on the Data page",
    )
    return html.Div(
        [
            dcc.Store(id="forecast-entry", data=entry.id),
            row("Values and forecasts as", formats, "download", "Download", "forecast-download"),
            row("Same forms, updated file", files, "arrow-repeat", "Update", "forecast-update"),
            html.Div(id="forecast-downloaded"),
            html.Div(id="forecast-updated"),
            *_series_chooser(entry),
        ],
        className="card time-panel",
    )


def _series_chooser(entry: Entry) -> list[Children]:
    models = current_user().board.report(entry.id).tables.get("Models")
    if models is None:
        return []
    chooser = select("forecast-series", {name: name for name in models.index}, "", "Choose one…")
    return [
        html.Div(html.Label([html.Span("One series in detail"), chooser]), className="panel-row"),
        html.Div(id="forecast-detail"),
    ]


def _detail(model: Any, _: Dataset, name: str) -> Report:
    report: Report = model.report_on(name)
    return report


def _as_file(model: Any, _: Dataset, suffix: str) -> bytes:
    return write_table(as_dataset(model.whole_table()), suffix)


def _saved_forms(model: Any, _: Dataset) -> Any:
    return model.options_to_update()


@callback(
    Output("forecast-downloaded", "children"),
    Input("forecast-download", "n_clicks"),
    State("forecast-format", "value"),
    State("forecast-entry", "data"),
    prevent_initial_call=True,
)
def download(clicks: int | None, suffix: str, id: str) -> Children:
    if not clicks or suffix not in FORMATS:
        return no_update
    mine = current_user()
    return offer(
        mine.start(lambda job: mine.board.ask(job, id, _as_file, suffix)), f"forecasts{suffix}"
    )


@callback(
    Output("forecast-detail", "children"),
    Input("forecast-series", "value"),
    State("forecast-entry", "data"),
    prevent_initial_call=True,
)
def show_one_series(name: str, id: str) -> Children:
    if not name:
        return None
    mine = current_user()
    job = mine.start(lambda job: mine.board.ask(job, id, _detail, name), slot="series")
    return follow(job, lambda report: Html(report_html(report)))


@callback(
    Output("forecast-updated", "children"),
    Input("forecast-update", "n_clicks"),
    State("forecast-file", "value"),
    State("forecast-entry", "data"),
    prevent_initial_call=True,
)
def update(clicks: int | None, chosen: str, id: str) -> Children:
    if not clicks:
        return no_update
    if not chosen:
        return alert(
            "Upload the updated file on the Data page, then reopen this model from the board.",
            "info",
        )
    mine = current_user()
    entry = mine.board.get(id)
    data = open_sample(mine, chosen) if chosen in samples() else mine.datasets.get(chosen)

    def refit(job: Job) -> Entry:
        # The model's own field settings and recipe go with it.
        run = entry.run.but(options=mine.board.ask(job, id, _saved_forms))
        return mine.board.fit(job, data.id, run)

    return follow(mine.start(refit), lambda updated: go_to(link_to(updated)), "Updating")
