"""A student's side of a challenge: submitting a model, and their tries so far."""

import htpy as h
from dash import Input, Output, State, callback, html, set_props

from analytics.classroom.challenges import Challenge, Submission
from analytics.words import count
from components.forms.controls import select
from components.forms.form import labelled
from components.report.markup import Html
from components.server.access import visitor
from components.server.flask_app import current_user
from components.shell.progress import follow
from components.shell.site import Children, alert
from pages.classroom.common import (
    attended,
    button,
    row,
)
from pages.classroom.leaderboard import figure

UNSCORED = (
    "This model could not be scored on the holdout, and the try is spent. The reason is not shown, "
    "as it could give held-out values away. A recipe step may have met a value that it cannot handle."
)


def entry_form(challenge: Challenge) -> list[Children]:
    rules = challenge.rules
    models = {it.id: it.name for it in reversed(current_user().board.all()) if rules.admits(it.run)}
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
    challenge, mine = Challenge(attended(), challenge_id), current_user()

    def show(done: Submission) -> Children:
        set_props("submit-history", {"children": _own_tries(challenge)})
        if done.public is None:
            return alert(UNSCORED, "warning")
        return alert(f"Public score: {figure(done.public, challenge.rules)}", "success")

    return follow(mine.start(lambda job: challenge.submit(job, mine, entry_id)), show, "Scoring")
