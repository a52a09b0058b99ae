"""The button that turns a clustering, or a search for anomalies, into a recipe step."""

from typing import Any

from dash import ALL, Input, callback, ctx, html

from analytics.compose.run import StepSpec
from analytics.workspace.records import Entry
from analytics.workspace.shelf import unique_name
from components.recipe import add_step
from components.server import desk
from components.site import Children, go_to, icon

LABELS = {
    "kmeans": "Add the clusters as a field",
    "hierarchical": "Add the clusters as a field",
    "anomaly": "Add the anomaly flags as fields",
}


def controls(entry: Entry) -> Children:
    if entry.run.method not in LABELS:
        return None
    words: Children = [icon("plus-lg"), " ", LABELS[entry.run.method]]
    return html.Button(words, id={"membership": entry.id}, className="btn btn-sm btn-quiet")


@callback(Input({"membership": ALL}, "n_clicks"), prevent_initial_call=True)
def add_membership(_: Any) -> None:
    if not (ctx.triggered_id and ctx.triggered[0]["value"]):
        return
    mine = desk()
    entry = mine.board.get(ctx.triggered_id["membership"])
    options = entry.run.build().changed() | {"fields": list(entry.inputs), "seed": entry.run.seed}
    if entry.run.method != "anomaly":
        taken = mine.shelf.profile(mine.shelf.get(entry.data_id)).fields
        options["name"] = unique_name("cluster", set(taken))
    mine.shelf.choose(entry.data_id)
    go_to(add_step(entry.data_id, StepSpec(step=entry.run.method, options=options)))
