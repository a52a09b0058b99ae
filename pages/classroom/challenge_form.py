"""The form with which a teacher starts a challenge."""

from typing import Any

import dash_bootstrap_components as dbc
from dash import Input, Output, State, callback, dcc, html

from analytics.base.method import ANY_TARGET
from analytics.classroom.challenge_setup import MAX_SUBMISSIONS, start_challenge
from analytics.classroom.holdout import HELD_OUT, metrics_for
from analytics.jobs.jobs import Job
from analytics.numerals import read_whole
from components.forms.inputs import labelled, select
from components.server.context import current_user
from components.shell.navigation import go_to
from components.shell.progress import show_job
from components.shell.samples import simulate_afresh
from components.widgets import Children, button, empty, on_click
from pages.classroom.common import CLASS_ID, card, row, teachers_class
from pages.classroom.sharing import data_choice


def challenge_form() -> Children:
    if not current_user().datasets.current:
        return card("Set a challenge", dcc.Link("Add some data first", href="/data"))
    form = card(
        "Set a challenge",
        labelled("Data", "", data_choice("challenge-data")),
        labelled("Target", "", select("challenge-target", {}, "")),
        labelled("Metric", "", select("challenge-metric", {}, "")),
        labelled("Tries each", "", dbc.Input(id="challenge-limit", value="5", size="sm")),
        row(button("Start the challenge", "challenge-start", "primary")),
    )
    about = (
        f"{HELD_OUT:.0%} of the rows are taken out and kept by you, and the class gets the rest. "
        "Half of the holdout gives the live leaderboard. The other half, revealed at the end, "
        "shows who had a good model and who was lucky."
    )
    return [form, html.Div(empty("trophy", about), id="challenge-status")]


@callback(
    Output("challenge-target", "options"),
    Output("challenge-target", "value"),
    Input("challenge-data", "value"),
)
def offer_targets(data_id: str) -> tuple[list[str], str | None]:
    datasets = current_user().datasets
    profile = datasets.profile(datasets.get(data_id))
    own = datasets.stored_profile(data_id).summaries  # the holdout is taken before the recipe
    targets = [name for name in profile.targets(ANY_TARGET) if name in own]
    proposed = profile.propose_target()
    return targets, proposed if proposed in targets else None


@callback(
    Output("challenge-metric", "options"),
    Output("challenge-metric", "value"),
    Input("challenge-target", "value"),
    State("challenge-data", "value"),
)
def offer_metrics(target: str | None, data_id: str) -> tuple[Any, str]:
    datasets = current_user().datasets
    summary = datasets.profile(datasets.get(data_id)).summaries.get(target or "")
    metrics = metrics_for(summary) if summary else ()
    return metrics, next(iter(metrics), "")


@on_click(
    "challenge-start",
    *(State(f"challenge-{name}", "value") for name in ("data", "target", "metric", "limit")),
    CLASS_ID,
    output="challenge-status",
)
def start(data_id: str, target: str, metric: str, limit: str, class_id: str) -> Any:
    room, user = teachers_class(class_id), current_user()
    data = user.datasets.get(data_id)
    tries = read_whole(limit or "", "Tries each", 1, MAX_SUBMISSIONS)

    def script(job: Job) -> None:
        rows = simulate_afresh(job, user.datasets, data) if data.sample else data
        start_challenge(job, room, user.datasets, rows, target, metric, tries)

    job = user.start(script, slot="challenge")
    return show_job(job, lambda _: go_to("/class?tab=challenge"), "Taking out the holdout")
