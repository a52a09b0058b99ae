from functools import partial

import dash_bootstrap_components as dbc
from dash import Input, Output, State, callback, dcc, html, remount, set_props

from analytics.compose.preparation.field_settings import configured
from analytics.dataset.profile import Profile
from analytics.storage.records import SavedData
from analytics.workspace.archive import SUFFIX, save_archive
from analytics.workspace.datasets import LONGEST_NAME
from analytics.workspace.uploads import Uploads
from components.server.flask_app import current_user
from components.shell.downloads import offer
from components.shell.samples import sample_cards
from components.shell.site import Children, Page, Query, heading, icon, redraw
from components.shell.tabs import link_tabs
from components.shell.upload import drop_zone
from pages.data.field_grid import field_grid, preview_grid, size_of
from pages.data.partition_form import partition_form
from pages.data.reading_form import question, reading_tab
from pages.data.reading_notes import notice, reading_notes


def layout(page: Page, query: Query) -> Children:
    if waiting := Uploads(current_user().datasets).waiting:
        return [heading(page, drop_zone(compact=True)), *question(waiting)]
    data = current_user().datasets.current
    if data is None:
        return [heading(page), drop_zone(), html.H2("Or use a sample"), sample_cards("/data")]
    profile = current_user().datasets.profile(data)
    tabs, content = link_tabs(
        page,
        query,
        {
            "Fields": partial(field_grid, data),
            "Preview": partial(preview_grid, data),
            "Reading": partial(reading_tab, data),
            "Partition": partial(partition_form, data),
            "Samples": partial(sample_cards, "/data"),
        },
    )
    name = dbc.Input(
        id="data-name", value=data.name, debounce=True, maxlength=LONGEST_NAME, className="name"
    )
    remove = dcc.ConfirmDialogProvider(
        html.Button([icon("trash"), " Delete"], className="btn btn-sm btn-quiet"),
        id="data-remove",
        message=_deletion_question(data),
    )
    save = dbc.Button(
        [icon("box-arrow-down"), " Save workspace"],
        id="workspace-save",
        title="All your data sets, models and answers as one file, to hand in or open again",
        size="sm",
        color="quiet",
    )
    bar = [
        html.Label([html.Span("Name", className="visually-hidden"), name]),
        html.Span(size_of(data, profile), id="data-size"),
        html.Span(className="me-auto"),
        remount(html.Div([html.Div(id="workspace-status"), save], className="with-download")),
        remove,
        dcc.Link(
            ["Fit a model ", icon("arrow-right")], href="/trees", className="btn btn-sm btn-primary"
        ),
    ]
    return [
        heading(page, drop_zone(compact=True)),
        dcc.Store(id="data-id", data=data.id),
        html.Div(bar, className="toolbar"),
        reading_notes(
            data, configured(data.source, current_user().datasets.stored_profile(data.id))
        ),
        *map(notice, _weighting(data, profile)),
        tabs,
        content,
    ]


def _deletion_question(data: SavedData) -> str:
    return f"Delete “{data.name}” and its models on the board?"


def _weighting(data: SavedData, profile: Profile) -> list[str]:
    if data.source.partition.mode != "all" or all(
        it.role != "weight" for it in profile.fields.values()
    ):
        return []
    return [
        "With a weight, all rows train: in a table of counts, a held-out row would take every "
        "case of its kind with it. If each row is one person, hold some out under Partition."
    ]


@callback(Input("data-name", "value"), State("data-id", "data"), prevent_initial_call=True)
def rename(name: str | None, id: str) -> None:
    datasets = current_user().datasets
    if name and name.strip() not in ("", datasets.get(id).name):
        data = datasets.rename(id, name)
        set_props("data-name", {"value": data.name})  # another data set may have had that name
        set_props("data-remove", {"message": _deletion_question(data)})
        redraw(page=False)


@callback(
    Input("data-remove", "submit_n_clicks"), State("data-id", "data"), prevent_initial_call=True
)
def remove(confirmed: int | None, id: str) -> None:
    if confirmed:
        current_user().datasets.remove(id)
        redraw()


@callback(
    Output("workspace-status", "children"),
    Input("workspace-save", "n_clicks"),
    prevent_initial_call=True,
)
def save_workspace(clicks: int | None) -> Children:
    mine = current_user()
    return clicks and offer(mine.start(lambda _: save_archive(mine)), f"My work{SUFFIX}")


PAGE = Page(
    "/data",
    "Data",
    "Say what each field is, and which rows are held out.",
    layout,
    "start",
    1,
    "table",
)
