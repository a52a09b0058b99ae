"""A student's side of a challenge: submitting a model, and their tries so far."""

import htpy as h
from dash import State, html, set_props

from analytics.classroom.challenges import Challenge, Submission
from analytics.words import count
from components.forms.inputs import labelled, names_by_id, select
from components.server.context import current_user, visitor
from components.shell.progress import show_job
from components.widgets import Children, Html, alert, button, note, on_click
from pages.classroom.common import CHALLENGE_ID, row, students_class
from pages.classroom.leaderboard import format_score

UNSCORED = (
    "This model could not be scored on the holdout, and the try is spent. The reason is not shown, "
    "as it could give held-out values away. A recipe step may have met a value that it cannot handle."
)


def entry_form(challenge: Challenge) -> list[Children]:
    rules = challenge.rules
    entries = reversed(current_user().board.all())
    models = names_by_id(entry for entry in entries if rules.admits(entry.run))
    advice = f"Fit a model of {rules.target} to {rules.handout.name} in any lesson, then submit it."
    chooser = select("submit-model", models, next(iter(models), ""))
    entering = [
        note(advice),
        labelled("Model", "", chooser, stacked=True) if models else None,
        row(
            button("Submit", "submit-go", "primary") if models else None,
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
            f"{attempt.name}: {format_score(attempt.public, rules) or 'not scored'}",
            attempt.private is not None and f", private {format_score(attempt.private, rules)}",
        ]
        for attempt in own
    ]
    return Html(
        [h.p(".note")[f"{len(own)} of {count(rules.limit, 'try', 'tries')} used"], h.ol[items]]
    )


@on_click("submit-go", State("submit-model", "value"), CHALLENGE_ID, output="submit-status")
def submit(entry_id: str, challenge_id: str) -> Children:
    challenge, user = Challenge(students_class(), challenge_id), current_user()

    def show(done: Submission) -> Children:
        set_props("submit-history", {"children": _own_tries(challenge)})
        if done.public is None:
            return alert(UNSCORED, "warning")
        return alert(f"Public score: {format_score(done.public, challenge.rules)}", "success")

    return show_job(user.start(lambda job: challenge.submit(job, user, entry_id)), show, "Scoring")
