"""Under a forecast: download it, open one of its series, or apply its forms to an updated file."""

from typing import Any

from dash import State, html, no_update

from analytics.base.report import Report
from analytics.dataset.dataset import Dataset, as_dataset
from analytics.export.tables import FORMATS, write_table
from analytics.jobs.jobs import Job
from analytics.storage.records import Entry
from components.forms.inputs import names_by_id, select
from components.server.context import current_user
from components.shell.downloads import offer_download
from components.shell.navigation import go_to_model
from components.shell.page import SHOWN_ENTRY
from components.shell.progress import draw_report, show_job
from components.shell.samples import open_sample
from components.widgets import Children, alert, button, icon, on_change, on_click
from data.catalogue import samples

LATER = "_later"  # ends the key of a sample's updated version


def forecast_panel(entry: Entry) -> Children:
    datasets = current_user().datasets
    others = names_by_id(data for data in datasets.all() if not data.sample)
    others.pop(entry.data_id, None)
    if (later := f"{datasets.get(entry.data_id).sample}{LATER}") in samples():
        others[later] = samples()[later].title

    def row(words: str, chooser: Children, sign: str, action: str, id: str) -> Children:
        start = button([icon(sign), f" {action}"], id)
        return html.Div([html.Label([html.Span(words), chooser]), start], className="panel-row")

    formats = select("forecast-format", FORMATS, ".csv")
    blank = None if others else "Upload it on the Data page"
    files = select("forecast-file", others, next(iter(others), ""), blank)
    return html.Div(
        [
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
    chooser = select("forecast-series", models.index, "", "Choose one…")
    return [
        html.Div(html.Label([html.Span("One series in detail"), chooser]), className="panel-row"),
        html.Div(id="forecast-detail"),
    ]


def _detail(model: Any, _: Dataset, name: str) -> Report:
    return model.report_on(name)


def _as_file(model: Any, _: Dataset, suffix: str) -> bytes:
    return write_table(as_dataset(model.whole_table()), suffix)


def _saved_forms(model: Any, _: Dataset) -> Any:
    return model.options_to_update()


@on_click(
    "forecast-download",
    State("forecast-format", "value"),
    SHOWN_ENTRY,
    output="forecast-downloaded",
)
def download(suffix: str, id: str) -> Children:
    if suffix not in FORMATS:
        return no_update
    board = current_user().board
    return offer_download(
        f"forecasts{suffix}", lambda job: board.ask(job, id, job.downloading(_as_file), suffix)
    )


@on_change("forecast-series", SHOWN_ENTRY, output="forecast-detail")
def show_one_series(name: str, id: str) -> Children:
    if not name:
        return None
    user = current_user()
    job = user.start(lambda job: user.board.ask(job, id, _detail, name), slot="series")
    return show_job(job, draw_report)


@on_click(
    "forecast-update", State("forecast-file", "value"), SHOWN_ENTRY, output="forecast-updated"
)
def update(chosen: str, id: str) -> Children:
    if not chosen:
        advice = "Upload the updated file on the Data page, then reopen this model from the board."
        return alert(advice, "info")
    user = current_user()
    entry = user.board.get(id)
    data = open_sample(user, chosen) if chosen in samples() else user.datasets.get(chosen)

    def refit(job: Job) -> Entry:
        # The model's own field settings and recipe go with it.
        run = entry.run.but(options=user.board.ask(job, id, _saved_forms))
        return user.board.fit(job, data.id, run)

    return show_job(user.start(refit), go_to_model, "Updating")
