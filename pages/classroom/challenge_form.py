"""The form with which a teacher starts a challenge."""

import inspect
from dataclasses import replace
from functools import partial
from typing import Any

import dash_bootstrap_components as dbc
from dash import Input, Output, State, callback, dcc, html, no_update

from analytics.base.method import ANY_TARGET
from analytics.classroom.challenge_setup import MOST_SUBMISSIONS, metrics_for, start_challenge
from analytics.classroom.classes import secret_seed
from analytics.classroom.holdout import HELD_OUT
from analytics.errors import InputError
from analytics.jobs.jobs import Job
from analytics.numerals import read_whole
from analytics.storage.records import SavedData
from analytics.workspace.user import User
from components.forms.controls import select
from components.forms.form import labelled
from components.server.flask_app import current_user
from components.shell.progress import follow
from components.shell.site import Children, empty, go_to
from data.catalogue import samples
from pages.classroom.common import (
    button,
    card,
    row,
    taught,
)
from pages.classroom.sharing import data_choice


def setup_form() -> Children:
    if not current_user().datasets.current:
        return card("Set a challenge", dcc.Link("Add some data first", href="/data"))
    form = card(
        "Set a challenge",
        labelled("Data", "", data_choice("challenge-data")),
        labelled("Target", "", select("challenge-target", {}, "")),
        labelled("Metric", "", select("challenge-metric", {}, "")),
        labelled("Tries each", "", dbc.Input(id="challenge-limit", value="5", size="sm")),
        row(button("Start the challenge", "challenge-start", "btn-primary")),
    )
    about = html.P(
        f"{HELD_OUT:.0%} of the rows are taken out and kept by you, and the class gets the rest. "
        "Half of the holdout gives the live leaderboard. The other half, revealed at the end, "
        "shows who had a good model and who was lucky."
    )
    return [form, html.Div(empty("trophy", about), id="challenge-status")]


def _unseen(job: Job, teacher: User, data: SavedData) -> SavedData:
    """Any student can open a sample in full, so a challenge needs new rows from its simulation."""
    sample = samples()[data.sample or ""]
    if "seed" not in inspect.signature(sample.make).parameters:
        raise InputError(
            f"Any student can open all of “{data.name}”, so nothing can be held out of it. "
            "Upload a file of your own."
        )
    make: Any = sample.make
    seed = secret_seed(teacher.workspace, sample.key)
    load = replace(sample, make=partial(make, seed=seed)).load
    fresh = teacher.datasets.add(job, f"{sample.title} (simulated afresh)", load)
    source = data.source.but(data=fresh.source.data)
    return teacher.datasets.change(fresh.id, lambda it: it.but(source=source))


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


@callback(
    Output("challenge-status", "children"),
    Input("challenge-start", "n_clicks"),
    *(State(f"challenge-{it}", "value") for it in ("data", "target", "metric", "limit")),
    State("class-id", "data"),
    prevent_initial_call=True,
)
def start(
    clicks: int | None, data_id: str, target: str, metric: str, limit: str, class_id: str
) -> Any:
    if not clicks:
        return no_update
    room, mine = taught(class_id), current_user()
    data, tries = (
        mine.datasets.get(data_id),
        read_whole(limit or "", "Tries each", 1, MOST_SUBMISSIONS),
    )

    def script(job: Job) -> None:
        rows = _unseen(job, mine, data) if data.sample else data
        start_challenge(job, room, mine.datasets, rows, target, metric, tries)

    job = mine.start(script, slot="challenge")
    return follow(job, lambda _: go_to("/class?tab=challenge"), "Taking out the holdout")
