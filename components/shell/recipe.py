"""What several pages need of a recipe: a step's address, and the way out of a broken one."""

from typing import Any

from dash import ALL, Input, callback, ctx, dcc, html

from analytics.compose.preparation.overview import Overview
from analytics.compose.run import Source
from analytics.errors import InputError
from analytics.storage.records import SavedData
from analytics.workspace.recipes import CHANGED_ELSEWHERE, RecipeBook, Steps
from components.server.flask_app import current_user
from components.shell.site import Children, redraw


def address_of(place: int) -> str:
    return f"/prepare?step={place + 1}"


def version(steps: Steps) -> str:
    return Source(recipe=steps).key


def seen_recipe(data_id: str, seen: str) -> Steps:
    """The saved recipe, provided that it is still the `seen` version."""
    steps = current_user().datasets.get(data_id).source.recipe
    if version(steps) != seen:
        raise InputError(CHANGED_ELSEWHERE)
    return steps


def broken_step_notice(data: SavedData, found: Overview) -> Children:
    if found.broken is None:
        return None
    style = "btn btn-sm btn-quiet"
    ways_out = [
        dcc.Link("Mend it", href=address_of(found.broken), className=style),
        html.Button("Switch it off", id={"step-off": f"{data.id} {found.broken}"}, className=style),
    ]
    words = html.Span([html.Strong("Nothing can be fitted. "), found.problem])
    return html.Div([words, *ways_out], className="broken-recipe", role="alert")


@callback(Input({"step-off": ALL}, "n_clicks"), prevent_initial_call=True)
def switch_off(_: Any) -> None:
    if ctx.triggered_id and ctx.triggered[0]["value"]:
        data_id, place = ctx.triggered_id["step-off"].split()
        RecipeBook(current_user(), data_id).change(
            lambda steps: [
                step.but(on=False) if at == int(place) else step for at, step in enumerate(steps)
            ]
        )
        redraw()
