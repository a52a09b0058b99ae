"""What several pages need of a recipe: a step's address, and the way out of a broken one."""

from dash import ALL, ctx, html

from analytics.compose.preparation.overview import Overview
from analytics.compose.run import Source
from analytics.errors import InputError
from analytics.storage.records import SavedData
from analytics.workspace.recipes import CHANGED_ELSEWHERE, RecipeBook, Steps
from components.server.context import current_user
from components.shell.navigation import redraw
from components.widgets import Children, button, link_button, on_click


def step_address(index: int) -> str:
    return f"/prepare?step={index + 1}"


def recipe_version(steps: Steps) -> str:
    return Source(recipe=steps).key


def recipe_at_version(data_id: str, seen: str) -> Steps:
    """The saved recipe, provided that it is still the `seen` version."""
    steps = current_user().datasets.get(data_id).source.recipe
    if recipe_version(steps) != seen:
        raise InputError(CHANGED_ELSEWHERE)
    return steps


def broken_step_notice(data: SavedData, overview: Overview) -> Children:
    if overview.broken is None:
        return None
    mend = link_button("Mend it", step_address(overview.broken))
    skip = button("Switch it off", {"step-off": f"{data.id} {overview.broken}"})
    words = html.Span([html.Strong("Nothing can be fitted. "), overview.problem])
    return html.Div([words, mend, skip], className="broken-recipe", role="alert")


def unfinished_notice(data: SavedData, error: InputError) -> Children:
    """For a recipe that was cancelled, or ran out of time or memory."""
    if not (recipe := data.source.recipe):
        return None
    words = html.Span([html.Strong("The recipe did not finish. "), str(error)])
    mend = link_button("Open the recipe", step_address(len(recipe) - 1))
    return html.Div([words, mend], className="broken-recipe", role="alert")


@on_click({"step-off": ALL})
def switch_off() -> None:
    data_id, broken = ctx.triggered_id["step-off"].split()
    RecipeBook(current_user(), data_id).change(
        lambda steps: [
            step.but(on=False) if index == int(broken) else step for index, step in enumerate(steps)
        ]
    )
    redraw()
