"""A challenge's leaderboard. It is drawn from rounded figures only."""

import htpy as h

from analytics.classroom.challenges import Challenge, Rules, StudentStanding
from analytics.classroom.holdout import METRICS
from analytics.words import count
from components.report.glossary import term


def figure(value: float | None, rules: Rules) -> str:
    if value is None:
        return ""
    if METRICS[rules.metric].format == "percent":
        return f"{value:.2%}"
    return f"{value:.4f}" if 0.01 <= abs(value) < 10 else f"{value:,.5g}"


def leaderboard(challenge: Challenge, viewer: str) -> h.Node:
    rules, standings = challenge.rules, challenge.standings()
    halves = ["Public", "Private", "Move"] if rules.revealed else ["Public"]
    head = [h.th["Rank"], h.th(".text")["Student"], h.th(".text")["Model"], h.th["Tries"]]
    baseline = [h.td[figure(it, rules)] for it in rules.baseline[: 1 + rules.revealed]]
    last = h.tr(".baseline")[
        h.td, h.td(".text", colspan=3)["No model"], baseline, rules.revealed and h.td
    ]
    table = h.table(".figures.leaderboard")[
        h.thead[h.tr[head, (h.th[term(it)] for it in halves)]],
        h.tbody[(_row(it, rules, viewer) for it in standings), last],
    ]
    public = count(rules.public_rows or rules.held_rows // 2, "held-out row")
    note = (
        "Ranked by the other half of the holdout, which nobody could tune a model to."
        if rules.revealed
        else f"Each student's best on {public}. That model's private half decides the final ranks."
    )
    title = [term(rules.metric), f" for {rules.target}: {METRICS[rules.metric].better} is better"]
    return h.figure(".block")[h.figcaption[h.span[title]], h.p(".note")[note], table]


def _row(it: StudentStanding, rules: Rules, viewer: str) -> h.Node:
    rank = it.private_rank or it.public_rank
    climb = it.public_rank - rank
    cells = [
        h.td[rank],
        h.th(".text", scope="row")[it.nickname],
        h.td(".text")[it.model],
        h.td[it.tries],
        h.td[figure(it.public, rules)],
    ]
    if rules.revealed:
        move = f"▲ {climb}" if climb > 0 else f"▼ {-climb}" if climb else "–"
        cells += [h.td[h.strong[figure(it.private, rules)]], h.td[move]]
    # A revealed row slides in from where it stood on the public half.
    return h.tr(class_={"own": it.student_id == viewer}, style=f"--climb:{climb}")[cells]
