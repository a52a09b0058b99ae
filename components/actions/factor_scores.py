"""The button that puts a component analysis into the recipe, ready for a regression on its scores."""

from itertools import count

import dash_bootstrap_components as dbc
from dash import Input, State, callback, dcc, html

from analytics.compose.run import StepSpec
from analytics.workspace.lessons import SavedLesson, Settings
from analytics.workspace.recipes import RecipeBook
from analytics.workspace.records import Entry
from components.server import desk
from components.site import Children, go_to, icon

KEY = "factor_scores"


def controls(entry: Entry) -> Children:
    if entry.run.method != "pca" or not entry.scores:
        return None
    button = dbc.Button(
        [icon("box-arrow-in-right"), " Use these scores"], id="use-scores", size="sm"
    )
    return html.Div([dcc.Store(id="use-scores-entry", data=entry.id), button])


@callback(
    Input("use-scores", "n_clicks"), State("use-scores-entry", "data"), prevent_initial_call=True
)
def use_scores(clicks: int | None, id: str) -> None:
    if not clicks:
        return
    mine = desk()
    entry = mine.board.get(id)
    data = RecipeBook(mine, entry.data_id).change(lambda steps: _with_scores(steps, entry))
    profile = mine.shelf.profile(data)
    if profile.target not in profile.summaries:
        return go_to(f"/prepare?step={len(data.source.recipe)}")
    path = "/regression" if profile.summaries[profile.target].is_number else "/logistic"
    SavedLesson(mine, path, data.id).open(Settings())
    go_to(path)


def _with_scores(steps: tuple[StepSpec, ...], entry: Entry) -> tuple[StepSpec, ...]:
    """Earlier scores of the same fields are replaced. The count is fixed, so all folds agree on it."""
    options = entry.run.build().changed() | {
        "fields": list(entry.inputs),
        "components": round(entry.scores[0].values["train"]),
    }
    options.pop("hide_below", None)
    scoring = {place: it.options for place, it in enumerate(steps) if it.step == KEY}
    same = (
        place
        for place, it in scoring.items()
        if set(it.get("fields") or entry.inputs) == set(entry.inputs)
    )
    place = next(same, len(steps))
    taken = {it.get("prefix", "score") for other, it in scoring.items() if other != place}
    prefix = next(name for n in count(1) if (name := f"score{n if n > 1 else ''}") not in taken)
    return (
        *steps[:place],
        StepSpec(step=KEY, options=options | {"prefix": prefix}),
        *steps[place + 1 :],
    )
