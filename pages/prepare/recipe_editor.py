"""The Recipe tab: the steps on the left, and the open one's form and effect on the right."""

from typing import Any, get_args

import dash_bootstrap_components as dbc
from dash import ALL, Input, Output, State, callback, ctx, dcc, html, set_props

from analytics.base.step import Group
from analytics.compose.preparation.previews import Survey, survey
from analytics.export.prepared import prepared_file
from analytics.export.tables import FORMATS
from analytics.prepare.registry import steps
from analytics.storage.records import SavedData
from analytics.workspace.recipes import RecipeBook
from components.forms.controls import select
from components.forms.form import controls, labelled
from components.report.markup import Html
from components.server.flask_app import current_user
from components.shell.downloads import offer
from components.shell.progress import follow
from components.shell.recipe import address_of, seen_recipe, version
from components.shell.site import Children, Query, alert, go_to, icon, redraw
from pages.prepare.recipe_list import rearranged, step_list
from pages.prepare.step_form import keep_draft, step_panel

ROWS = {"all": "All, with their part", "training": "Training only"}


def recipe_tab(data: SavedData, query: Query) -> Children:
    recipe, book = data.source.recipe, RecipeBook(current_user(), data.id)
    adding = query.get("add") if query.get("add") in steps() else None
    wanted = query.get("step", "")
    at = min(int(wanted[:9]), len(recipe)) - 1 if wanted.isdecimal() else len(recipe) - 1
    chosen = None if adding or at < 0 else at
    history = [
        html.Button(
            [icon(sign), f" {direction.capitalize()}"],
            id={"recipe-history": direction},
            disabled=not book.history(direction),  # type: ignore[arg-type]
            className="btn btn-sm btn-quiet",
        )
        for direction, sign in (("undo", "arrow-counterclockwise"), ("redo", "arrow-clockwise"))
    ]
    add = dcc.Link(
        [icon("plus-lg"), " Add a step"], href="/prepare?step=0", className="btn btn-sm btn-primary"
    )
    download = [
        html.Summary("Download the prepared data"),
        labelled("Rows", "", select("recipe-rows", ROWS, "all")),
        labelled("Format", "", select("recipe-format", FORMATS, ".csv")),
        html.P(
            "Every format comes back into Chalkfit with its target, partition and bins. "
            "XLSX and SAV also keep every level and role.",
            className="note",
        ),
        dbc.Button([icon("download"), " Download"], id="recipe-download", size="sm", color="quiet"),
        html.Div(id="recipe-file"),
    ]
    left = [
        html.Div([add, *history], className="recipe-tools"),
        html.Div(Html(step_list(recipe, chosen, book.drafts), id="recipe-list")),
        html.P(
            "Each step learns from the training rows alone, and every lesson's fit uses the recipe.",
            className="note",
        ),
        html.Details(download, className="expert"),
    ]
    place = {"data": data.id, "version": version(recipe), "chosen": chosen, "adding": adding}
    right = _menu() if chosen is None and not adding else step_panel(data, chosen, adding)
    return html.Div(
        [
            dcc.Store(id="recipe-place", data=place),
            html.Section(left, className="card settings"),
            html.Section([html.Div(id="recipe-problem"), right], className="results"),
        ],
        className="split",
        key=repr(place),
    )


def _menu() -> Children:
    return html.Div(
        [
            part
            for group in get_args(Group)
            for part in (html.H2({"Model": "For modelling"}.get(group, group)), _tiles(group))
        ],
        className="step-menu",
    )


def _tiles(group: str) -> Children:
    tiles = [
        dcc.Link(
            [html.Strong(step.title), html.Span(step.__doc__)],
            href=f"/prepare?add={key}",
            className="tile",
        )
        for key, step in steps().items()
        if step.group == group
    ]
    return html.Div(tiles, className="tiles")


@callback(Output("recipe-problem", "children"), Input("recipe-place", "data"))
def check_recipe(place: dict[str, Any]) -> Children:
    """The list is drawn before any step has run, so that a broken one can always be reached."""
    mine = current_user()
    data = mine.datasets.get(place["data"])

    def show(found: Survey) -> Children:
        drafts = RecipeBook(mine, data.id).drafts
        listing = Html(step_list(data.source.recipe, place["chosen"], drafts, found))
        set_props("recipe-list", {"markup": listing.markup})  # type: ignore[attr-defined]
        is_open = place["chosen"] == len(found.sizes) - 1  # its own panel says what is wrong
        return alert(found.problem) if found.problem and not is_open else None

    target = data.source.target
    job = mine.start(lambda job: mine.compute(job, data.id, survey, data.source, target), "survey")
    return follow(job, show, quiet=True)


@callback(
    Input("recipe-list", "event"),
    State("recipe-place", "data"),
    State(controls("step"), "value"),
    prevent_initial_call=True,
)
def rearrange(event: dict[str, str] | None, place: dict[str, Any], form: list[Any]) -> None:
    """A step that is being edited stays open, whichever step the button belongs to."""
    if not event:
        return
    action, number = event["value"].split()
    at, is_editing = int(number), bool(form) and keep_draft(place)
    if action == "open":
        return go_to(address_of(at))
    recipe = seen_recipe(place["data"], place["version"])
    changed, at = rearranged(recipe, action, at)
    RecipeBook(current_user(), place["data"]).replace(recipe, changed)
    if is_editing and place["adding"]:
        return redraw()
    if is_editing:
        open_step = recipe[place["chosen"]]
        at = next((new for new, step in enumerate(changed) if step is open_step), at)
    go_to(address_of(at))


@callback(
    Input({"recipe-history": ALL}, "n_clicks"),
    State("recipe-place", "data"),
    prevent_initial_call=True,
)
def travel(_: Any, place: dict[str, Any]) -> None:
    if ctx.triggered_id and ctx.triggered[0]["value"]:
        RecipeBook(current_user(), place["data"]).travel(ctx.triggered_id["recipe-history"])
        redraw()


@callback(
    Output("recipe-file", "children"),
    Input("recipe-download", "n_clicks"),
    State("recipe-rows", "value"),
    State("recipe-format", "value"),
    State("recipe-place", "data"),
    prevent_initial_call=True,
)
def download(clicks: int | None, rows: str, suffix: str, place: dict[str, Any]) -> Children:
    if not clicks:
        return None
    mine = current_user()
    data = mine.datasets.get(place["data"])
    arguments = (data.source, data.source.target, suffix, rows == "training")
    job = mine.start(lambda job: mine.compute(job, data.id, prepared_file, *arguments))
    return offer(job, f"{data.name.rsplit('.', 1)[0]} prepared{suffix}")
