"""The Challenge tab: the teacher sets and reveals one, and students submit to it."""

import inspect
from dataclasses import replace
from functools import partial
from typing import Any

import dash_bootstrap_components as dbc
import htpy as h
from dash import Input, Output, State, callback, dcc, html, no_update, set_props

from analytics.base.method import ANY_TARGET
from analytics.errors import InputError
from analytics.words import count
from analytics.workspace import challenges
from analytics.workspace.challenges import Challenge, Submission, challenges_of
from analytics.workspace.classes import Classroom
from analytics.workspace.desk import Desk
from analytics.workspace.holdout import HELD_OUT
from analytics.workspace.jobs import Job
from analytics.workspace.records import SavedData
from components.access import visitor
from components.classroom.common import (
    attended,
    button,
    card,
    confirmed,
    live,
    row,
    taught,
    visible,
)
from components.classroom.leaderboard import figure, leaderboard
from components.classroom.sharing import data_choice
from components.controls import select
from components.forms import labelled
from components.markup import Html
from components.server import desk
from components.site import Children, Query, alert, empty, go_to, redraw
from components.waiting import follow
from data.catalogue import samples

UNSCORED = (
    "This model could not be scored on the holdout, and the try is spent. The reason is not shown, "
    "as it could give held-out values away. A recipe step may have met a value that it cannot handle."
)


def challenge_tab(room: Classroom, query: Query) -> Children:
    every, is_teacher = challenges_of(room), visitor().is_teacher
    if is_teacher and (not every or query.get("challenge") == "new"):
        return html.Div(_setup(), className="split")
    if not every:
        return empty("trophy", html.P("Your teacher has not set a challenge yet."))
    chosen = next((it for it in every if it.id == query.get("challenge")), every[-1])
    others = [
        dcc.Link(f"{place}. {it.rules.name}", href=f"/class?tab=challenge&challenge={it.id}")
        for place, it in enumerate(every, 1)
        if it != chosen
    ]
    panel = card(
        chosen.rules.name,
        *(_running(chosen) if is_teacher else _entering(chosen)),
        row(html.Span("Others:", className="note"), *others) if others else None,
    )
    return [
        dcc.Store(id="challenge-id", data=chosen.id),
        html.Div([panel, html.Div(id="leaderboard")], className="split"),
        *live("leaderboard"),
    ]


def _setup() -> Children:
    if not desk().shelf.current:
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


def _running(challenge: Challenge) -> list[Children]:
    rules = challenge.rules
    question = "Reveal the private scores? This ends the challenge."
    return [
        html.P(f"Predict {rules.target}, in {count(rules.limit, 'try', 'tries')} each."),
        html.P(f"You keep the {rules.held_rows:,} held-out rows as a data set.", className="note"),
        None
        if rules.revealed
        else row(confirmed("Reveal the private half", "challenge-reveal", question, "btn-primary")),
        row(
            dcc.Link(
                "New", href="/class?tab=challenge&challenge=new", className="btn btn-sm btn-quiet"
            ),
            confirmed("Delete", "challenge-delete", "Delete this challenge and its scores?"),
        ),
    ]


def _entering(challenge: Challenge) -> list[Children]:
    rules = challenge.rules
    models = {it.id: it.name for it in reversed(desk().board.all()) if rules.admits(it.run)}
    advice = f"Fit a model of {rules.target} to {rules.handout.name} in any lesson, then submit it."
    entering = [
        html.P(advice, className="note"),
        labelled("Model", "", select("submit-model", models, next(iter(models), "")), stacked=True)
        if models
        else None,
        row(
            button("Submit", "submit-go", "btn-primary") if models else None,
            button("Open the data", {"handout": rules.handout.id}),
        ),
    ]
    return [
        *([html.P("This challenge is over.")] if rules.revealed else entering),
        html.Div(id="submit-status"),
        html.Div(_own_tries(challenge), id="submit-history"),
    ]


def _own_tries(challenge: Challenge) -> Children:
    rules, own = challenge.rules, challenge.submissions(visitor().owner)
    items = [
        h.li[
            f"{it.name}: {figure(it.public, rules) or 'not scored'}",
            it.private is not None and f", private {figure(it.private, rules)}",
        ]
        for it in own
    ]
    return Html(
        [h.p(".note")[f"{len(own)} of {count(rules.limit, 'try', 'tries')} used"], h.ol[items]]
    )


def _unseen(job: Job, teacher: Desk, data: SavedData) -> SavedData:
    """Any student can open a sample in full, so a challenge needs new rows from its simulation."""
    sample = samples()[data.sample or ""]
    if "seed" not in inspect.signature(sample.make).parameters:
        raise InputError(
            f"Any student can open all of “{data.name}”, so nothing can be held out of it. "
            "Upload a file of your own."
        )
    make: Any = sample.make
    seed = challenges.secret_seed(teacher.workspace, sample.key)
    load = replace(sample, make=partial(make, seed=seed)).load
    fresh = teacher.shelf.add(job, f"{sample.title} (simulated afresh)", load)
    source = data.source.but(data=fresh.source.data)
    return teacher.shelf.change(fresh.id, lambda it: it.but(source=source))


@callback(
    Output("challenge-target", "options"),
    Output("challenge-target", "value"),
    Input("challenge-data", "value"),
)
def offer_targets(data_id: str) -> tuple[list[str], str | None]:
    shelf = desk().shelf
    profile = shelf.profile(shelf.get(data_id))
    return profile.targets(ANY_TARGET), profile.propose_target()


@callback(
    Output("challenge-metric", "options"),
    Output("challenge-metric", "value"),
    Input("challenge-target", "value"),
    State("challenge-data", "value"),
)
def offer_metrics(target: str | None, data_id: str) -> tuple[Any, str]:
    shelf = desk().shelf
    summary = shelf.profile(shelf.get(data_id)).summaries.get(target or "")
    metrics = challenges.metrics_for(summary) if summary else ()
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
    room, mine = taught(class_id), desk()
    data, tries = mine.shelf.get(data_id), int(limit) if str(limit).strip().isdecimal() else 0

    def script(job: Job) -> None:
        rows = _unseen(job, mine, data) if data.sample else data
        challenges.start_challenge(job, room, mine.shelf, rows, target, metric, tries)

    job = mine.start(script, slot="challenge")
    return follow(job, lambda _: go_to("/class?tab=challenge"), "Taking out the holdout")


@callback(
    Output("submit-status", "children"),
    Input("submit-go", "n_clicks"),
    State("submit-model", "value"),
    State("challenge-id", "data"),
    prevent_initial_call=True,
)
def submit(clicks: int | None, entry_id: str, challenge_id: str) -> Children:
    if not clicks:
        return None
    challenge, mine = Challenge(attended(), challenge_id), desk()

    def show(done: Submission) -> Children:
        set_props("submit-history", {"children": _own_tries(challenge)})
        if done.public is None:
            return alert(UNSCORED, "warning")
        return alert(f"Public score: {figure(done.public, challenge.rules)}", "success")

    return follow(mine.start(lambda job: challenge.submit(job, mine, entry_id)), show, "Scoring")


@callback(
    Output("leaderboard", "children"),
    Output("leaderboard-stamp", "data"),
    Input("leaderboard-timer", "n_intervals"),
    State("leaderboard-stamp", "data"),
    State("challenge-id", "data"),
    State("class-id", "data"),
)
def show_leaderboard(_: int, stamp: list[Any] | None, challenge_id: str, class_id: str) -> Any:
    every = challenges_of(visible(class_id))
    challenge = next((it for it in every if it.id == challenge_id), None)
    if challenge is None or (stamp and stamp[0] != challenge.rules.revealed):
        redraw()  # it was deleted or revealed, so more than the table has changed
    elif stamp != (now := [challenge.rules.revealed, challenge.stamp()]):
        return Html(leaderboard(challenge, visitor().owner)), now
    return no_update, no_update


@callback(
    Input("challenge-reveal", "submit_n_clicks"),
    State("challenge-id", "data"),
    State("class-id", "data"),
    prevent_initial_call=True,
)
def reveal(sure: int | None, challenge_id: str, class_id: str) -> None:
    if sure:
        Challenge(taught(class_id), challenge_id).reveal()
        redraw()


@callback(
    Input("challenge-delete", "submit_n_clicks"),
    State("challenge-id", "data"),
    State("class-id", "data"),
    prevent_initial_call=True,
)
def delete(sure: int | None, challenge_id: str, class_id: str) -> None:
    if sure:
        Challenge(taught(class_id), challenge_id).delete()
        go_to("/class?tab=challenge")
