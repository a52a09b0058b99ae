"""Trains a committee's members. Each function gives the members, and the weights of their votes.

scikit-learn's ensembles take only its own estimators.
"""

from collections.abc import Callable

import numpy as np

from analytics.arrays import Floats
from analytics.base.cases import Cases
from analytics.base.model import Model
from analytics.base.progress import listening, report_progress
from analytics.runtime.memory import check_memory

Fit = Callable[[Cases], Model]


def bag(fit: Fit, cases: Cases, n_members: int) -> tuple[list[Model], Floats]:
    """Bagging (Breiman, 1996). Rows are drawn within each class, so that none goes missing."""
    random, members = np.random.default_rng(cases.seed), []
    groups = [cases.y == k for k in range(cases.classes)] or [np.ones(len(cases), np.bool_)]
    for index in range(n_members):
        drawn = np.zeros(len(cases))
        for group in filter(np.any, groups):
            total = cases.weights[group].sum()
            draws = int(np.clip(round(total), group.sum(), 2**40))
            drawn[group] = random.multinomial(draws, cases.weights[group] / total) * (total / draws)
        sample = cases.but(weights=drawn).take(drawn > 0)
        check_memory(
            n_members * sample.x.nbytes,
            f"{n_members:,} members, each with its own copy of {len(sample):,} rows,",
            "Use fewer members, rows or inputs.",
        )
        members.append(_fit_member(fit, sample, index, n_members))
    return members, np.ones(n_members)


def boost(fit: Fit, cases: Cases, n_members: int) -> tuple[list[Model], Floats]:
    """AdaBoost.M1 (Freund and Schapire, 1997) for classes; AdaBoost.R2 (Drucker, 1997) for numbers.

    A member's vote weighs alpha = log((1 - error) / error). Each row's weight is then multiplied by
    exp(alpha (loss - 1)), for a loss from 0 to 1.

    M1 needs members that are right more often than not. If the first is weaker, SAMME (Zhu and
    others, 2009) asks only that they beat a guess. For strong members that is too lenient.
    """
    weights, total, odds_factor = cases.weights, cases.weights.sum(), 1
    members: list[Model] = []
    alphas: list[float] = []
    for index in range(n_members):
        member = _fit_member(fit, cases.but(weights=weights), index, n_members)
        estimates = member.estimate(cases.x)
        if cases.classes:
            loss = (member.decide(estimates) != cases.y) * 1.0
        else:
            loss = np.abs(estimates - cases.y)
            loss /= loss.max() or 1
        error = weights @ loss / total
        if not members and error >= 0.5:
            odds_factor = max(1, cases.classes - 1)
        alpha = np.log((1 - error) / error * odds_factor) if 0 < error < 1 else 0.0
        if alpha <= 0:
            return (members, np.array(alphas)) if members else ([member], np.ones(1))
        members.append(member)
        alphas.append(alpha)
        weights = weights * np.exp(alpha * (loss - 1))
        weights = np.maximum(weights * total / weights.sum(), 1e-12 * total / len(cases))
    return members, np.array(alphas)


def _fit_member(fit: Fit, cases: Cases, index: int, n_members: int) -> Model:
    report_progress(index / n_members, f"Member {index + 1} of {n_members}")
    with listening(None):
        return fit(cases.but(seed=cases.seed + index))
