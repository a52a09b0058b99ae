"""The Challenge tab: its leaderboard, and what the teacher does while it runs."""

from typing import Any

from dash import ALL, Input, ctx, dcc, html, no_update

from analytics.classroom.challenges import Challenge, challenges_of
from analytics.classroom.classes import Classroom
from analytics.words import count
from components.server.context import visitor
from components.shell.navigation import go_to, redraw
from components.shell.page import Query
from components.widgets import (
    Children,
    Html,
    button,
    confirm_button,
    empty,
    link_button,
    note,
    on_confirm,
)
from pages.classroom.challenge_form import challenge_form
from pages.classroom.common import (
    CHALLENGE_ID,
    CLASS_ID,
    card,
    on_refresh,
    refresh_timer,
    row,
    teachers_class,
    visible_class,
    with_id,
)
from pages.classroom.leaderboard import leaderboard
from pages.classroom.submitting import entry_form

ADDRESS = "/class?tab=challenge"


def challenge_tab(room: Classroom, query: Query) -> Children:
    challenges, is_teacher = challenges_of(room), visitor().is_teacher
    if is_teacher and (not challenges or query.get("challenge") == "new"):
        return html.Div(challenge_form(), className="split")
    if not challenges:
        return empty("trophy", "Your teacher has not set a challenge yet.")
    chosen = with_id(challenges, query.get("challenge")) or challenges[-1]
    others = [
        dcc.Link(f"{number}. {other.rules.name}", href=f"{ADDRESS}&challenge={other.id}")
        for number, other in enumerate(challenges, 1)
        if other != chosen
    ]
    panel = card(
        chosen.rules.name,
        *(_teacher_controls(chosen) if is_teacher else entry_form(chosen)),
        row(html.Span("Others:", className="note"), *others) if others else None,
    )
    return [
        dcc.Store(id="challenge-id", data=chosen.id),
        html.Div([panel, html.Div(id="leaderboard")], className="split"),
        *refresh_timer("leaderboard"),
    ]


def _teacher_controls(challenge: Challenge) -> list[Children]:
    rules = challenge.rules
    held = count(rules.held_rows, "held-out row")
    question = "Reveal the private scores? This ends the challenge."
    reveal = confirm_button("Reveal the private half", "challenge-reveal", question, "primary")
    latecomers = html.Div([html.Div(id="latecomers"), *refresh_timer("latecomers")])
    return [
        html.P(f"Predict {rules.target}, in {count(rules.limit, 'try', 'tries')} each."),
        note(f"Models are scored on {held}. You keep the holdout as a data set."),
        *([] if rules.revealed else [latecomers, row(reveal)]),
        row(
            link_button("New", f"{ADDRESS}&challenge=new"),
            confirm_button("Delete", "challenge-delete", "Delete this challenge and its scores?"),
        ),
    ]


@on_refresh("leaderboard", CHALLENGE_ID, CLASS_ID)
def show_leaderboard(_: int, stamp: list[Any] | None, challenge_id: str, class_id: str) -> Any:
    challenge = with_id(challenges_of(visible_class(class_id)), challenge_id)
    if challenge is None or (stamp and stamp[0] != challenge.rules.revealed):
        redraw()  # it was deleted or revealed, so more than the table has changed
    elif stamp != (now := [challenge.rules.revealed, challenge.stamp()]):
        return Html(leaderboard(challenge, visitor().owner)), now
    return no_update, no_update


@on_refresh("latecomers", Input({"let-in": ALL}, "n_clicks"), CHALLENGE_ID, CLASS_ID)
def show_latecomers(_: int, stamp: Any, __: Any, challenge_id: str, class_id: str) -> Any:
    challenge = Challenge(teachers_class(class_id), challenge_id)
    for control in ctx.inputs_list[1]:
        if control.get("value"):
            challenge.let_in(*control["id"]["let-in"].split())
    late = challenge.latecomers()
    if stamp == (ids := [student.id for student in late]):
        return no_update, no_update
    why = "These joined after the first score. Let them in unless they are second nicknames:"
    buttons = [button(student.nickname, {"let-in": student.id}) for student in late]
    if len(late) > 1:
        buttons.append(button("All of them", {"let-in": " ".join(ids)}))
    return [note(why), row(*buttons)] if late else None, ids


@on_confirm("challenge-reveal", CHALLENGE_ID, CLASS_ID)
def reveal(challenge_id: str, class_id: str) -> None:
    Challenge(teachers_class(class_id), challenge_id).reveal()
    redraw()


@on_confirm("challenge-delete", CHALLENGE_ID, CLASS_ID)
def delete(challenge_id: str, class_id: str) -> None:
    Challenge(teachers_class(class_id), challenge_id).delete()
    go_to(ADDRESS)
