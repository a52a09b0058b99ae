"""The button that adds what a model says of each row to the data, as a recipe step."""

from dash import MATCH, Input, Output, callback, ctx, html, no_update

from analytics.storage.records import Entry
from analytics.workspace.lessons import SavedLesson, Settings
from analytics.workspace.model_fields import PREDICTIONS, SCORES, add_model_fields, step_for
from analytics.workspace.recipes import RecipeBook
from components.server.flask_app import current_user
from components.shell.progress import follow
from components.shell.recipe import address_of
from components.shell.site import Children, go_to, icon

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
    button = html.Button(words, id={"model-fields": entry.id}, className=style)
    return html.Div([button, html.Div(id={"model-fields": entry.id, "part": "status"})])


@callback(
    Output({"model-fields": MATCH, "part": "status"}, "children"),
    Input({"model-fields": MATCH}, "n_clicks"),
    prevent_initial_call=True,
)
def add_fields(clicks: int | None) -> Children:
    """The step fits the model again, so that fit must be known to give the model shown."""
    if not clicks:
        return no_update
    mine = current_user()
    entry = mine.board.get(ctx.triggered_id["model-fields"])
    job = mine.start(lambda job: mine.board.repeatable_run(job, entry.id))
    return follow(job, lambda _: _add(entry), "Checking the model")


def _add(entry: Entry) -> None:
    mine = current_user()
    address = address_of(add_model_fields(RecipeBook(mine, entry.data_id), entry))
    mine.datasets.choose(entry.data_id)
    profile = mine.datasets.profile(mine.datasets.get(entry.data_id))
    if step_for(entry) == SCORES and profile.target:  # on to a regression on the scores
        address = "/regression" if profile.summaries[profile.target].is_number else "/logistic"
        SavedLesson(mine, address, entry.data_id).open(Settings())
    go_to(address)
