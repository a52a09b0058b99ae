"""The Challenge tab: its leaderboard, and what the teacher does while it runs."""

from typing import Any

from dash import ALL, Input, Output, State, callback, ctx, dcc, html, no_update

from analytics.classroom.challenges import Challenge, challenges_of
from analytics.classroom.classes import Classroom
from analytics.words import count
from components.report.markup import Html
from components.server.access import visitor
from components.shell.site import Children, Query, empty, go_to, redraw
from pages.classroom.challenge_form import setup_form
from pages.classroom.common import (
    button,
    card,
    confirmed,
    live,
    row,
    taught,
    visible,
)
from pages.classroom.leaderboard import leaderboard
from pages.classroom.submitting import entry_form


def challenge_tab(room: Classroom, query: Query) -> Children:
    every, is_teacher = challenges_of(room), visitor().is_teacher
    if is_teacher and (not every or query.get("challenge") == "new"):
        return html.Div(setup_form(), className="split")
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
        *(_running(chosen) if is_teacher else entry_form(chosen)),
        row(html.Span("Others:", className="note"), *others) if others else None,
    )
    return [
        dcc.Store(id="challenge-id", data=chosen.id),
        html.Div([panel, html.Div(id="leaderboard")], className="split"),
        *live("leaderboard"),
    ]


def _running(challenge: Challenge) -> list[Children]:
    rules = challenge.rules
    held = count(rules.held_rows, "held-out row")
    question = "Reveal the private scores? This ends the challenge."
    return [
        html.P(f"Predict {rules.target}, in {count(rules.limit, 'try', 'tries')} each."),
        html.P(
            f"Models are scored on {held}. You keep the holdout as a data set.", className="note"
        ),
        None if rules.revealed else html.Div([html.Div(id="latecomers"), *live("latecomers")]),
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
    Output("latecomers", "children"),
    Output("latecomers-stamp", "data"),
    Input("latecomers-timer", "n_intervals"),
    Input({"let-in": ALL}, "n_clicks"),
    State("latecomers-stamp", "data"),
    State("challenge-id", "data"),
    State("class-id", "data"),
)
def show_latecomers(_: int, __: Any, stamp: Any, challenge_id: str, class_id: str) -> Any:
    challenge = Challenge(taught(class_id), challenge_id)
    for clicked in (it["id"]["let-in"] for it in ctx.inputs_list[1] if it.get("value")):
        challenge.let_in(*clicked.split())
    late = challenge.latecomers()
    if stamp == (ids := [it.id for it in late]):
        return no_update, no_update
    why = "These joined after the first score. Let them in unless they are second nicknames:"
    buttons = [button(it.nickname, {"let-in": it.id}) for it in late]
    if len(late) > 1:
        buttons.append(button("All of them", {"let-in": " ".join(ids)}))
    return [html.P(why, className="note"), row(*buttons)] if late else None, ids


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
