from typing import Any

from dash import State, html, no_update

from analytics.compose.registry import method_class
from analytics.dataset.dataset import Dataset, as_dataset
from analytics.dataset.profile import Profile
from analytics.export.tables import FORMATS, write_table
from analytics.storage.records import Entry
from components.forms.inputs import select
from components.lesson.layout import lesson_page
from components.server.context import current_user
from components.shell.downloads import offer_download
from components.shell.page import SHOWN_ENTRY
from components.widgets import Children, button, icon, on_click, toolbar


def may_hold_items(profile: Profile) -> bool:
    """Whether some field holds flags or categories, or the table may be two columns of codes."""
    fields = list(filter(method_class("association").accepts, profile.fields.values()))
    return len(profile.fields) <= 2 or any(field.level != "continuous" for field in fields)


def download_panel(entry: Entry) -> Children:
    if entry.run.split:  # each group has rules of its own
        return None
    bar = toolbar(
        html.Strong("All rules"),
        html.Label(["as", select("rules-format", FORMATS, ".csv")]),
        button([icon("download"), " Download"], "rules-download"),
    )
    return html.Div([bar, html.Div(id="rules-downloaded")], className="card exports")


def _as_file(model: Any, _: Dataset, suffix: str) -> bytes:
    return write_table(as_dataset(model.tables["Rules"]), suffix)


@on_click("rules-download", State("rules-format", "value"), SHOWN_ENTRY, output="rules-downloaded")
def download(suffix: str, id: str) -> Children:
    if suffix not in FORMATS:
        return no_update
    board = current_user().board
    return offer_download(
        f"rules{suffix}", lambda job: board.ask(job, id, job.downloading(_as_file), suffix)
    )


PAGE = lesson_page(
    path="/baskets",
    title="Market baskets",
    summary="Find the items that are bought together, and what to offer next.",
    order=17,
    topic="Discover",
    place=3,
    methods=("association",),
    sample="baskets",
    suits=may_hold_items,
    panels=(download_panel,),
)
