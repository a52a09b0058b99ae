"""The Audit and Explore tabs: a live form, and what a worker makes of it."""

import json
from functools import partial
from typing import Any

from dash import Input, Output, State, callback, dcc, html

from analytics.base.report import Block
from analytics.compose.preparation.previews import Audit, Explore, RowScope, audited, explored
from analytics.compose.run import StepSpec
from analytics.dataset.profile import Profile
from analytics.errors import InputError
from analytics.storage.records import SavedData
from analytics.workspace.my_report.origins import data_origin
from analytics.workspace.recipes import RecipeBook
from components.forms.controls import FormContext
from components.forms.form import form, form_controls, read_form
from components.report.report import blocks_html
from components.server.context import current_user
from components.shell.navigation import go_to
from components.shell.progress import draw_report, show_job, with_origins
from components.shell.recipe import step_address
from components.widgets import Children, Html, alert, on_change, settings_and_results


def audit_tab(data: SavedData) -> Children:
    def draw(profile: Profile) -> Children:
        settings = form("audit", Audit, {}, FormContext(profile))
        return [
            dcc.Store(id="audit-data", data=data.id),
            html.Div(settings, className="inline-form audit-form"),
            html.Div(id="audit-result"),
        ]

    return _with_fields(data, draw)


def explore_tab(data: SavedData) -> Children:
    def draw(profile: Profile) -> Children:
        inputs = [name for name, field in profile.fields.items() if field.role == "input"]
        numbers = [name for name in inputs if profile.summaries[name].is_number]
        first, second, *_ = [*dict.fromkeys([*numbers, *profile.fields]), None]
        usual = {"field": first, "against": second, "overlay": profile.target}
        values = usual | current_user().setting(f"explore:{data.id}", {})
        settings = form("explore", Explore, values, FormContext(profile))
        columns = settings_and_results(settings, id="explore-result")
        return [dcc.Store(id="explore-data", data=data.id), columns]

    return _with_fields(data, draw)


def _with_fields(data: SavedData, draw: Any) -> Children:
    """Draw once the recipe's fields are known. With no recipe they are known already."""
    user = current_user()
    if not data.source.recipe:
        return draw(user.datasets.profile(data))
    job = user.start(lambda _: user.datasets.profile(data), "explore fields")
    return show_job(job, draw, "Running the recipe")


def _run_form(name: str, options: type[RowScope], id: str, work: Any, draw: Any) -> Children:
    user = current_user()
    data = user.datasets.get(id)
    try:
        asked = options.parse(read_form(name, options))
    except InputError as error:
        return alert(str(error), "info")
    arguments = data.source, data.source.target, asked
    sealed = user.board.seals.is_sealed(data.source.data)
    job = user.start(lambda job: user.compute(job, id, work, *arguments, sealed), slot=name)
    origin = data_origin(user, id, data.source, asked.rows)
    return with_origins(show_job(job, draw, "Looking at the data"), origin)


@callback(
    Output("audit-result", "children"),
    Input("audit-data", "data"),
    Input(form_controls("audit"), "value"),
)
def show_audit(id: str, _: Any) -> Children:
    return _run_form("audit", Audit, id, audited, partial(draw_report, id="audit-report"))


@on_change("audit-report", State("audit-data", "data"), prop="event")
def apply_remedy(event: dict[str, str] | None, id: str) -> None:
    if event:
        remedy = StepSpec.model_validate_json(event["value"])
        go_to(step_address(RecipeBook(current_user(), id).add(remedy)))


@callback(
    Output("explore-result", "children"),
    Input("explore-data", "data"),
    Input(form_controls("explore"), "value"),
)
def show_picture(id: str, _: Any) -> Children:
    current_user().save_setting(f"explore:{id}", read_form("explore", Explore))

    def draw(blocks: list[Block]) -> Children:
        return Html(blocks_html(blocks), id="explore-report")

    return _run_form("explore", Explore, id, explored, draw)


@on_change("explore-report", State("explore-data", "data"), prop="event")
def open_word(event: dict[str, str] | None, id: str) -> None:
    if event:
        show_rows_with(event["value"], id)


def show_rows_with(pressed: str, id: str) -> None:
    """Open the Explore tab at the rows that contain a word, given its button's event."""
    user, asked = current_user(), json.loads(pressed)
    values = {"picture": "words", "field": asked["field"], "word": asked["word"]}
    user.save_setting(f"explore:{id}", user.setting(f"explore:{id}", {}) | values)
    go_to("/prepare?tab=explore")
