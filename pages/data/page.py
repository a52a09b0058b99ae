"""The Data page's toolbar and tabs."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

import dash_bootstrap_components as dbc
from dash import dcc, html, remount, set_props

from analytics.dataset.profile import Profile
from analytics.jobs.files import written
from analytics.jobs.jobs import Job
from analytics.storage.records import SavedData
from analytics.words import listed
from analytics.workspace.archive import SUFFIX, save_archive
from analytics.workspace.combining import Combining
from analytics.workspace.datasets import LONGEST_NAME
from analytics.workspace.uploads import Uploads
from components.server.context import current_user
from components.shell.downloads import offer_download
from components.shell.navigation import redraw
from components.shell.page import Page, Query, heading, link_tabs
from components.shell.samples import sample_cards
from components.shell.uploads import drop_zone
from components.widgets import (
    Children,
    button,
    confirm_button,
    hidden_label,
    icon,
    link_button,
    on_change,
    on_click,
    on_confirm,
    toolbar,
)
from pages.data.combine import combine_tab
from pages.data.field_grid import DATA_ID, field_grid, preview_grid, size_of
from pages.data.partition_form import group_advice, partition_form
from pages.data.reading_form import reading_question, reading_tab
from pages.data.reading_notes import notice, reading_notes
from pages.data.remake import remake_tab

ALL_ROWS_TRAIN = (
    "With a weight, all rows train: in a table of counts, a held-out row would take every "
    "case of its kind with it. If each row is one person, hold some out under Partition."
)


def layout(page: Page, query: Query) -> Children:
    if waiting := Uploads(current_user().datasets).waiting:
        return [heading(page, drop_zone(compact=True)), *reading_question(waiting)]
    data = current_user().datasets.current
    if data is None:
        return [heading(page), drop_zone(), html.H2("Or use a sample"), sample_cards()]
    profile = current_user().datasets.profile(data)
    tabs: dict[str, Callable[[], Children]] = {
        "Fields": partial(field_grid, data),
        "Preview": partial(preview_grid, data),
        "Reading": partial(reading_tab, data),
        "Partition": partial(partition_form, data),
        "Combine": partial(combine_tab, data, query),
    }
    if data.derivation:
        tabs["Make again"] = partial(remake_tab, data)
    tabs["Samples"] = sample_cards
    name = dbc.Input(
        id="data-name", value=data.name, debounce=True, maxlength=LONGEST_NAME, className="name"
    )
    remove = confirm_button([icon("trash"), " Delete"], "data-remove", _deletion_question(data))
    save = button(
        [icon("box-arrow-down"), " Save workspace"],
        "workspace-save",
        title="All your data sets, models and answers as one file, to hand in or open again",
    )
    bar = toolbar(
        hidden_label("Name", name),
        html.Span(size_of(data, profile), id="data-size"),
        html.Span(className="me-auto"),
        remount(html.Div([html.Div(id="workspace-status"), save], className="with-download")),
        remove,
        link_button(["Fit a model ", icon("arrow-right")], "/trees", "primary"),
    )
    return [
        heading(page, drop_zone(compact=True)),
        dcc.Store(id="data-id", data=data.id),
        bar,
        reading_notes(data),
        _weight_notice(data, profile),
        _stale_notice(data),
        group_advice(data) if query.get("tab", "fields") == "fields" else None,
        *link_tabs(page, query, tabs),
    ]


def _deletion_question(data: SavedData) -> str:
    return f"Delete “{data.name}” and its models on the board?"


def _stale_notice(data: SavedData) -> Children:
    if not (names := Combining(current_user()).read_since(data)):
        return None
    text = f"This table was made from an earlier reading of {listed(names)}."
    return notice(text, dcc.Link("Make it again", href="/data?tab=make-again"))


def _weight_notice(data: SavedData, profile: Profile) -> Children:
    is_weighted = any(field.role == "weight" for field in profile.fields.values())
    return notice(ALL_ROWS_TRAIN) if is_weighted and data.source.partition.mode == "all" else None


@on_change("data-name", DATA_ID)
def rename(name: str | None, id: str) -> None:
    datasets = current_user().datasets
    if name and name.strip() not in ("", datasets.get(id).name):
        data = datasets.rename(id, name)
        set_props("data-name", {"value": data.name})  # another data set may have had that name
        set_props("data-remove", {"message": _deletion_question(data)})
        redraw(page=False)


@on_confirm("data-remove", DATA_ID)
def remove(id: str) -> None:
    current_user().datasets.remove(id)
    redraw()


@on_click("workspace-save", output="workspace-status")
def save_workspace() -> Children:
    user = current_user()

    def make_file(job: Job) -> Path | bytes:
        assert job.file
        return written(job.file, partial(save_archive, user, job))

    return offer_download(f"My work{SUFFIX}", make_file, once=True)


PAGE = Page(
    path="/data",
    title="Data",
    summary="Say what each field is, hold out rows, and combine tables.",
    layout=layout,
    order=1,
    icon="table",
)
