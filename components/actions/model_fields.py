"""The button that adds what a model says of each row to the data, as a recipe step."""

from typing import Any

from dash import ALL, Input, callback, ctx, html

from analytics.workspace.lessons import SavedLesson, Settings
from analytics.workspace.model_fields import PREDICTIONS, SCORES, add_model_fields, step_for
from analytics.workspace.recipes import RecipeBook
from analytics.workspace.records import Entry
from components.recipe import address_of
from components.server import desk
from components.site import Children, go_to, icon

LABELS = {
    "kmeans": "Add the clusters as a field",
    "hierarchical": "Add the clusters as a field",
    "anomaly": "Add the anomaly flags as fields",
    SCORES: "Use these scores",
    PREDICTIONS: "Add predictions as fields",
}


def controls(entry: Entry) -> Children:
    if not (key := step_for(entry)):
        return None
    words: Children = [icon("plus-lg"), " ", LABELS[key]]
    style = f"btn btn-sm btn-{'primary' if key == SCORES else 'quiet'}"
    return html.Button(words, id={"model-fields": entry.id}, className=style)


@callback(Input({"model-fields": ALL}, "n_clicks"), prevent_initial_call=True)
def add_fields(_: Any) -> None:
    if not (ctx.triggered_id and ctx.triggered[0]["value"]):
        return
    mine = desk()
    entry = mine.board.get(ctx.triggered_id["model-fields"])
    address = address_of(add_model_fields(RecipeBook(mine, entry.data_id), entry))
    mine.shelf.choose(entry.data_id)
    profile = mine.shelf.profile(mine.shelf.get(entry.data_id))
    if step_for(entry) == SCORES and profile.target:  # on to a regression on the scores
        address = "/regression" if profile.summaries[profile.target].is_number else "/logistic"
        SavedLesson(mine, address, entry.data_id).open(Settings())
    go_to(address)
