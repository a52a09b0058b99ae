"""The Recipe tab: the steps on the left, and the open one's form and effect on the right."""

from typing import Any, get_args

from dash import ALL, Input, Output, State, callback, ctx, dcc, html, set_props

from analytics.base.step import Group
from analytics.compose.preparation.previews import Survey, survey
from analytics.export.prepared import prepared_file
from analytics.export.tables import FORMATS
from analytics.jobs.tasks import on_table
from analytics.prepare.registry import steps
from analytics.storage.records import SavedData
from analytics.workspace.recipes import RecipeBook
from components.forms.form import form_controls
from components.forms.inputs import labelled, select
from components.server.context import current_user
from components.shell.code import code_panel
from components.shell.downloads import offer_download
from components.shell.navigation import go_to, redraw
from components.shell.page import Query
from components.shell.progress import show_job
from components.shell.recipe import recipe_at_version, recipe_version, step_address
from components.widgets import (
    Children,
    Html,
    alert,
    button,
    icon,
    link_button,
    note,
    on_change,
    on_click,
    settings_and_results,
    tile,
)
from pages.prepare.recipe_list import rearrange_steps, step_list
from pages.prepare.step_form import EDITOR, keep_draft, step_panel

HISTORY_ICONS: dict[Any, str] = {"undo": "arrow-counterclockwise", "redo": "arrow-clockwise"}
ROWS = {"all": "All, with their part", "training": "Training only"}


def recipe_tab(data: SavedData, query: Query) -> Children:
    recipe, book = data.source.recipe, RecipeBook(current_user(), data.id)
    adding = query.get("add") if query.get("add") in steps() else None
    wanted = query.get("step", "")
    index = min(int(wanted[:9]), len(recipe)) - 1 if wanted.isdecimal() else len(recipe) - 1
    chosen = None if adding or index < 0 else index
    history = [
        button(
            [icon(sign), f" {direction.capitalize()}"],
            {"recipe-history": direction},
            disabled=not book.history(direction),
        )
        for direction, sign in HISTORY_ICONS.items()
    ]
    add = link_button([icon("plus-lg"), " Add a step"], "/prepare?step=0", "primary")
    download = [
        html.Summary("Download the prepared data"),
        labelled("Rows", "", select("recipe-rows", ROWS, "all")),
        labelled("Format", "", select("recipe-format", FORMATS, ".csv")),
        note(
            "Every format comes back into Chalkfit with its target, partition and bins. "
            "XLSX and SAV also keep every level and role."
        ),
        button([icon("download"), " Download"], "recipe-download"),
        html.Div(id="recipe-file"),
    ]
    left = [
        html.Div([add, *history], className="recipe-tools"),
        html.Div(Html(step_list(recipe, chosen, book.drafts), id="recipe-list")),
        note(
            "Each step learns from the training rows alone, and every lesson's fit uses the recipe."
        ),
        html.Details(download, className="expert"),
    ]
    editor = {
        "data": data.id,
        "version": recipe_version(recipe),
        "chosen": chosen,
        "adding": adding,
    }
    right = _step_menu() if chosen is None and not adding else step_panel(editor)
    code = html.Div(code_panel("recipe", data.id), className="mt-3") if recipe else None
    columns = settings_and_results(left, [html.Div(id="recipe-problem"), right, code])
    return html.Div([dcc.Store(id="recipe-editor", data=editor), columns], key=repr(editor))


def _step_menu() -> Children:
    parts = []
    for group in get_args(Group):
        parts += [html.H2({"Model": "For modelling"}.get(group, group)), _tiles(group)]
    return html.Div(parts, className="step-menu")


def _tiles(group: str) -> Children:
    tiles = [
        tile(f"/prepare?add={key}", step.title, step.__doc__)
        for key, step in steps().items()
        if step.group == group
    ]
    return html.Div(tiles, className="tiles")


@callback(Output("recipe-problem", "children"), Input("recipe-editor", "data"))
def check_recipe(editor: dict[str, Any]) -> Children:
    """Run the recipe and mark a broken step. The list was drawn first, so it can always be reached."""
    user = current_user()
    data = user.datasets.get(editor["data"])

    def show(result: Survey) -> Children:
        drafts = RecipeBook(user, data.id).drafts
        listing = Html(step_list(data.source.recipe, editor["chosen"], drafts, result))
        set_props("recipe-list", {"markup": listing.markup})  # type: ignore[attr-defined]
        is_open = editor["chosen"] == len(result.sizes) - 1  # its own panel says what is wrong
        return alert(result.problem) if result.problem and not is_open else None

    target = data.source.target
    job = user.start(lambda job: user.compute(job, data.id, survey, data.source, target), "survey")
    return show_job(job, show, quiet=True)


@on_change("recipe-list", EDITOR, State(form_controls("step"), "value"), prop="event")
def rearrange(event: dict[str, str] | None, editor: dict[str, Any], form: list[Any]) -> None:
    """Open, move, switch or remove a step. One that is being edited stays open."""
    if not event:
        return
    action, number = event["value"].split()
    index, is_editing = int(number), bool(form) and keep_draft(editor)
    if action == "open":
        return go_to(step_address(index))
    recipe = recipe_at_version(editor["data"], editor["version"])
    changed, index = rearrange_steps(recipe, action, index)
    RecipeBook(current_user(), editor["data"]).replace(recipe, changed)
    if is_editing and editor["adding"]:
        return redraw()
    if is_editing:
        open_step = recipe[editor["chosen"]]
        index = next((new for new, step in enumerate(changed) if step is open_step), index)
    go_to(step_address(index))


@on_click({"recipe-history": ALL}, EDITOR)
def undo_or_redo(editor: dict[str, Any]) -> None:
    RecipeBook(current_user(), editor["data"]).travel(ctx.triggered_id["recipe-history"])
    redraw()


@on_click(
    "recipe-download",
    State("recipe-rows", "value"),
    State("recipe-format", "value"),
    EDITOR,
    output="recipe-file",
)
def download(rows: str, suffix: str, editor: dict[str, Any]) -> Children:
    user = current_user()
    data = user.datasets.get(editor["data"])
    arguments = (data.source, data.source.target, suffix, rows == "training")
    name = f"{data.name.rsplit('.', 1)[0]} prepared{suffix}"
    table = user.workspace.table(data.source.data)
    return offer_download(
        name, lambda job: job.call(on_table, job.downloading(prepared_file), table, *arguments)
    )
