"""The button that adds a model's predictions to the data as fields."""

from itertools import count
from typing import Any

import dash_bootstrap_components as dbc
from dash import Input, State, callback, dcc, html

from analytics.compose.run import Run, Source, StepSpec
from analytics.errors import InputError
from analytics.workspace.records import Entry
from components.recipe import add_step
from components.server import desk
from components.site import Children, go_to, icon


def controls(entry: Entry) -> Children:
    if entry.run.build().purpose not in ("predict", "survival"):
        return None
    button = dbc.Button(
        [icon("plus-square"), " Add predictions as fields"],
        id="add-predictions",
        size="sm",
        color="quiet",
    )
    return html.Div([dcc.Store(id="add-predictions-entry", data=entry.id), button])


def _on_prepared_rows(run: Run) -> dict[str, Any]:
    """The run's options, less its members' recipes: the step gets rows that are prepared already."""
    members = run.options.get("members")
    if not isinstance(members, list):
        return run.options
    recipe = run.source.recipe
    if any(it.get("source") and Source(**it["source"]).recipe != recipe for it in members):
        raise InputError("Its members have different recipes. Refit them with one recipe first.")
    bare = [
        it | {"source": it["source"] | {"recipe": []}} if it.get("source") else it for it in members
    ]
    return run.options | {"members": bare}


@callback(
    Input("add-predictions", "n_clicks"),
    State("add-predictions-entry", "data"),
    prevent_initial_call=True,
)
def add_predictions(clicks: int | None, id: str) -> None:
    if not clicks:
        return
    mine = desk()
    entry = mine.board.get(id)
    recipe = mine.shelf.get(entry.data_id).source.recipe
    added = [spec for spec in recipe if spec.step == "predictions"]
    if [it for it in recipe if it not in added] != [
        it for it in entry.run.source.recipe if it not in added
    ]:
        raise InputError("The recipe has changed since this model was fitted. Fit it again first.")
    taken = {spec.options.get("prefix") for spec in added}
    prefix = next(
        name for n in count(1) if (name := f"{entry.run.method}{n if n > 1 else ''}") not in taken
    )
    run = entry.run.but(inputs=entry.inputs, options=_on_prepared_rows(entry.run)).model_dump(
        mode="json", exclude={"source"}
    )
    go_to(
        add_step(
            entry.data_id, StepSpec(step="predictions", options={"prefix": prefix, "run": run})
        )
    )
