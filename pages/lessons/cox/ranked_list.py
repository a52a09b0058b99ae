"""Under a survival model: download every current row, riskiest first."""

from typing import Any

from dash import State, html

from analytics.dataset.dataset import Dataset, as_dataset
from analytics.export.columns import PLACES
from analytics.export.tables import write_table
from analytics.storage.records import Entry
from components.forms.form import form_controls, read_form
from components.server.context import current_user
from components.shell.downloads import offer_download
from components.shell.page import SHOWN_ENTRY
from components.widgets import Children, button, icon, on_click


def ranked_list_panel(entry: Entry) -> Children:
    from analytics.methods.survival.ranking import AtRisk

    if entry.run.split:  # each group has a model, and a range of times, of its own
        return None
    start = button([icon("download"), " Download ranked list"], "ranked-download")
    words = html.Span(f"To set it up, open the tab “{AtRisk.tab}” above.", className="note")
    row = html.Div([start, words], className="panel-row")
    return html.Div([row, html.Div(id="ranked-file")], className="card time-panel")


def _as_file(model: Any, data: Dataset, question: Any) -> bytes:
    table = question.ranked(model, data)
    chances = {name: PLACES for name in table if name.startswith("Chance by")}
    return write_table(as_dataset(table.round(chances)), ".csv")


@on_click(
    "ranked-download",
    State("probe-open", "data", allow_optional=True),
    State(form_controls("probe"), "value"),
    SHOWN_ENTRY,
    output="ranked-file",
)
def download(title: str | None, _: Any, id: str) -> Children:
    from analytics.methods.survival.ranking import AtRisk

    board = current_user().board
    question = AtRisk.parse(read_form("probe", AtRisk) if title == AtRisk.title else {})
    return offer_download(
        "ranked by risk.csv", lambda job: board.ask(job, id, job.downloading(_as_file), question)
    )
