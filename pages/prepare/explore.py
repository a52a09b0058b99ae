"""The Audit and Explore tabs: a live form, and what a worker makes of it."""

from typing import Any

from dash import Input, Output, State, callback, dcc, html

from analytics.base.options import Options
from analytics.compose.preparation.previews import Audit, Explore, audited, explored
from analytics.compose.run import StepSpec
from analytics.dataset.profile import Profile
from analytics.errors import InputError
from analytics.storage.records import SavedData
from analytics.workspace.recipes import RecipeBook
from components.forms.controls import Context
from components.forms.form import controls, form, read_form
from components.report.markup import Html
from components.report.report import blocks_html, report_html
from components.server.flask_app import current_user
from components.shell.progress import follow
from components.shell.recipe import address_of
from components.shell.site import Children, alert, go_to


def audit_tab(data: SavedData) -> Children:
    def draw(profile: Profile) -> Children:
        settings = form("audit", Audit, {}, Context(profile))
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
        values = usual | current_user().recall(f"explore:{data.id}", {})
        return html.Div(
            [
                dcc.Store(id="explore-data", data=data.id),
                html.Section(
                    form("explore", Explore, values, Context(profile)), className="card settings"
                ),
                html.Section(id="explore-result", className="results"),
            ],
            className="split",
        )

    return _with_fields(data, draw)


def _with_fields(data: SavedData, draw: Any) -> Children:
    """Draw once the recipe's fields are known. With no recipe they are known already."""
    mine = current_user()
    if not data.source.recipe:
        return draw(mine.datasets.profile(data))
    return follow(mine.start(lambda _: mine.datasets.profile(data)), draw, "Running the recipe")


def _answer(name: str, options: type[Options], id: str, work: Any, draw: Any) -> Children:
    mine = current_user()
    data = mine.datasets.get(id)
    try:
        arguments = (data.source, data.source.target, options.parse(read_form(name, options)))
    except InputError as error:
        return alert(str(error), "info")
    job = mine.start(lambda job: mine.compute(job, id, work, *arguments), slot=name)
    return follow(job, draw, "Looking at the data")


@callback(
    Output("audit-result", "children"),
    Input("audit-data", "data"),
    Input(controls("audit"), "value"),
)
def show_audit(id: str, _: Any) -> Children:
    return _answer("audit", Audit, id, audited, lambda it: Html(report_html(it), id="audit-report"))


@callback(Input("audit-report", "event"), State("audit-data", "data"), prevent_initial_call=True)
def apply_remedy(event: dict[str, str] | None, id: str) -> None:
    if event:
        remedy = StepSpec.model_validate_json(event["value"])
        go_to(address_of(RecipeBook(current_user(), id).add(remedy)))


@callback(
    Output("explore-result", "children"),
    Input("explore-data", "data"),
    Input(controls("explore"), "value"),
)
def show_picture(id: str, _: Any) -> Children:
    current_user().remember(f"explore:{id}", read_form("explore", Explore))
    return _answer("explore", Explore, id, explored, lambda blocks: Html(blocks_html(blocks)))
