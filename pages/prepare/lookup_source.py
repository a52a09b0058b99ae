"""Fills the table of "Recode from a table" from two fields of another data set."""

from dash import Input, State, callback, html, set_props

from analytics.errors import InputError
from analytics.prepare.lookup.pairs import pairs_in
from components.forms.controls import pairs_text
from components.forms.inputs import labelled, names_by_id, select, set_choices
from components.server.context import current_user
from components.widgets import Children, alert, button, on_click

TABLE = {"form": "step", "option": "table", "part": ""}


def lookup_source() -> Children:
    datasets = current_user().datasets
    current = datasets.current
    others = names_by_id(data for data in datasets.all() if not current or data.id != current.id)
    if not others:
        return None
    rows = [
        labelled("Data set", "", select("lookup-data", others, "", "choose one")),
        labelled("Old values", "", select("lookup-old", [], "")),
        labelled("New values", "", select("lookup-new", [], "")),
        html.Div(button("Copy the pairs", "lookup-copy")),
    ]
    summary = html.Summary("Take the table from another data set")
    body = html.Div(rows, className="inline-form")
    return html.Details([summary, body, html.Div(id="lookup-problem")], className="expert")


@callback(Input("lookup-data", "value"), prevent_initial_call=True)
def offer_fields(id: str) -> None:
    names = list(current_user().datasets.stored_profile(id).fields) if id else []
    for side, name in zip(("old", "new"), [*names, "", ""], strict=False):
        set_choices(f"lookup-{side}", names, name)


@on_click(
    "lookup-copy",
    *(State(f"lookup-{part}", "value") for part in ("data", "old", "new")),
    output="lookup-problem",
)
def copy_pairs(id: str, old: str, new: str) -> Children:
    if not (id and old and new) or old == new:
        return alert("Choose a data set and two different fields.", "info")
    user = current_user()
    try:
        pairs = user.compute(user.foreground("Reading the pairs"), id, pairs_in, old, new)
    except InputError as error:
        return alert(str(error))
    return set_props(TABLE, {"value": pairs_text(pairs)})
