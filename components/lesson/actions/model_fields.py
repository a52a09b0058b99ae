"""The button that adds what a model says of each row to the data, as a recipe step."""

from dash import MATCH, ctx, html

from analytics.storage.records import Entry
from analytics.workspace.lessons import SavedLesson, Settings
from analytics.workspace.model_fields import PREDICTIONS, SCORES, add_model_fields, step_for
from analytics.workspace.recipes import RecipeBook
from components.server.context import current_user
from components.shell.navigation import go_to
from components.shell.progress import show_job
from components.shell.recipe import step_address
from components.widgets import Children, button, icon, on_click

LABELS = {
    **dict.fromkeys(("kmeans", "hierarchical", "divisive"), "Add the clusters as a field"),
    "anomaly": "Add the anomaly flags as fields",
    SCORES: "Use these scores",
    PREDICTIONS: "Add predictions as fields",
}


def controls(entry: Entry) -> Children:
    if not (key := step_for(entry)):
        return None
    tone = "primary" if key == SCORES else "quiet"
    add = button([icon("plus-lg"), " ", LABELS[key]], {"model-fields": entry.id}, tone)
    return html.Div([add, html.Div(id={"model-fields": entry.id, "part": "status"})])


@on_click({"model-fields": MATCH}, output={"model-fields": MATCH, "part": "status"})
def add_fields() -> Children:
    """First check that a refit gives the model shown, since the step will fit it again."""
    user = current_user()
    entry = user.board.get(ctx.triggered_id["model-fields"])
    job = user.start(lambda job: user.board.repeatable_run(job, entry.id))
    return show_job(job, lambda _: _add_step(entry), "Checking the model")


def _add_step(entry: Entry) -> None:
    user = current_user()
    address = step_address(add_model_fields(RecipeBook(user, entry.data_id), entry))
    user.datasets.choose(entry.data_id)
    profile = user.datasets.profile(user.datasets.get(entry.data_id))
    if step_for(entry) == SCORES and profile.target:  # on to a regression on the scores
        address = "/regression" if profile.summaries[profile.target].is_number else "/logistic"
        SavedLesson(user, address, entry.data_id).open(Settings())
    go_to(address)
