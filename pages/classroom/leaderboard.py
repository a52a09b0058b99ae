"""A challenge's leaderboard. It is drawn from rounded figures only."""

import htpy as h

from analytics.classroom.challenges import Challenge, Rules, StudentStanding
from analytics.classroom.holdout import METRICS
from analytics.words import count
from components.report.cards import card
from components.report.markup import term


def format_score(value: float | None, rules: Rules) -> str:
    if value is None:
        return ""
    if METRICS[rules.metric].format == "percent":
        return f"{value:.2%}"
    return f"{value:.4f}" if 0.01 <= abs(value) < 10 else f"{value:,.5g}"


def leaderboard(challenge: Challenge, viewer: str) -> h.Node:
    rules, standings = challenge.rules, challenge.standings()
    halves = ["Public", "Private", "Move"] if rules.revealed else ["Public"]
    head = [
        h.th["Rank"],
        h.th(".text")["Student"],
        h.th(".text.extra")["Model"],
        h.th(".extra")["Tries"],
    ]
    baseline = [h.td[format_score(value, rules)] for value in rules.baseline[: 1 + rules.revealed]]
    last = h.tr(".baseline")[
        h.td,
        h.td(".text")["Baseline"],
        h.td(".extra", colspan=2),
        baseline,
        rules.revealed and h.td,
    ]
    table = h.table(".figures.leaderboard.standings")[
        h.thead[h.tr[head, (h.th[term(half)] for half in halves)]],
        h.tbody[(_row(standing, rules, viewer) for standing in standings), last],
    ]
    public = count(rules.public_rows or rules.held_rows // 2, "held-out row")
    explanation = (
        "Ranked by the other half of the holdout, which nobody could tune a model to."
        if rules.revealed
        else f"Each student's best on {public}. That model's private half decides the final ranks."
    )
    title = [term(rules.metric), f" for {rules.target}: {METRICS[rules.metric].better} is better"]
    return card(title, explanation, table)


def _row(standing: StudentStanding, rules: Rules, viewer: str) -> h.Node:
    rank = standing.private_rank or standing.public_rank
    climb = standing.public_rank - rank
    extra = f"{standing.model}, {standing.tries} {'try' if standing.tries == 1 else 'tries'}"
    cells = [
        h.td[rank],
        h.th(".text", scope="row", data_extra=extra)[standing.nickname],
        h.td(".text.extra")[standing.model],
        h.td(".extra")[standing.tries],
        h.td[format_score(standing.public, rules)],
    ]
    if rules.revealed:
        move = f"▲ {climb}" if climb > 0 else f"▼ {-climb}" if climb else "–"
        cells += [h.td[h.strong[format_score(standing.private, rules)]], h.td[move]]
    # A revealed row slides in from where it stood on the public half.
    return h.tr(class_={"own": standing.student_id == viewer}, style=f"--climb:{climb}")[cells]
