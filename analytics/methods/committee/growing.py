"""How a committee's members are trained, and how much say each gets."""

from collections.abc import Callable

import numpy as np

from analytics.arrays import Floats
from analytics.base.cases import Cases
from analytics.base.model import Model
from analytics.base.progress import listening, report_progress

Fit = Callable[[Cases], Model]


def bag(fit: Fit, cases: Cases, size: int) -> tuple[list[Model], Floats]:
    """Bagging (Breiman, 1996). Rows are drawn within each class, so that none goes missing."""
    random, members = np.random.default_rng(cases.seed), []
    groups = [cases.y == k for k in range(cases.classes)] or [np.ones(len(cases), np.bool_)]
    for number in range(size):
        drawn = np.zeros(len(cases))
        for group in filter(np.any, groups):
            total = cases.weights[group].sum()
            draws = int(np.clip(round(total), group.sum(), 2**40))
            drawn[group] = random.multinomial(draws, cases.weights[group] / total) * (total / draws)
        members.append(_member(fit, cases.but(weights=drawn).take(drawn > 0), number, size))
    return members, np.ones(size)


def boost(fit: Fit, cases: Cases, size: int) -> tuple[list[Model], Floats]:
    """AdaBoost.M1 (Freund and Schapire, 1997) for classes; AdaBoost.R2 (Drucker, 1997) for numbers.

    M1 needs members that are right more often than not. If the first is weaker, SAMME (Zhu and
    others, 2009) asks only that they beat a guess. For strong members that is too lenient.
    """
    weights, total, rivals = cases.weights, cases.weights.sum(), 1
    members: list[Model] = []
    says: list[float] = []
    for number in range(size):
        member = _member(fit, cases.but(weights=weights), number, size)
        estimates = member.estimate(cases.x)
        if cases.classes:
            loss = (member.decide(estimates) != cases.y) * 1.0
        else:
            loss = np.abs(estimates - cases.y)
            loss /= loss.max() or 1
        error = weights @ loss / total
        if not members and error >= 0.5:
            rivals = max(1, cases.classes - 1)
        say = np.log((1 - error) / error * rivals) if 0 < error < 1 else 0.0
        if say <= 0:
            return (members, np.array(says)) if members else ([member], np.ones(1))
        members.append(member)
        says.append(say)
        weights = weights * np.exp(say * (loss - 1))
        weights = np.maximum(weights * total / weights.sum(), 1e-12 * total / len(cases))
    return members, np.array(says)


def _member(fit: Fit, cases: Cases, number: int, size: int) -> Model:
    report_progress(number / size, f"Member {number + 1} of {size}")
    with listening(None):
        return fit(cases.but(seed=cases.seed + number))
