"""One support vector machine: for a number, or for one pair of classes."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from analytics.arrays import Floats, Ints, Mask
from analytics.base.cases import Cases
from analytics.base.progress import report_progress
from analytics.methods.svm.similarity import Cache, Kernel, Points, weighted_sums
from analytics.methods.svm.smo import Dual, solve

FOLDS = 5
CALIBRATION_ROWS = 1_000  # enough held-out rows to fit two numbers,
CALIBRATION_RARE = 50  # provided that this many are of the rarer class
ROUGH = 0.1  # the tolerance of the fits that serve only to calibrate


class Settings(NamedTuple):
    kernel: Kernel
    c: float
    epsilon: float
    tolerance: float


@dataclass(frozen=True)
class Machine:
    support: Ints  # the support vectors' places among the rows that the model learned from
    vectors: Points
    coefficients: Floats
    intercept: float
    at_bound: int  # how many coefficients C holds back
    converged: bool
    sigmoid: tuple[float, float]  # log odds = slope * decision value + offset

    def decision(self, kernel: Kernel, rows: Points) -> Floats:
        return weighted_sums(kernel, self.vectors, self.coefficients, rows) + self.intercept


def train_machine(cases: Cases, rows: Ints, y: Floats, points: Points, how: Settings) -> Machine:
    """Learn `y` for these rows of `cases`: +1 and -1 for two classes, or a standardised number."""
    points, cache, weights = points.take(rows), Cache.empty(len(rows)), cases.weights[rows]
    low, high = -how.c * weights, how.c * weights
    if cases.classes:
        low, high = low * (y < 0), high * (y > 0)

    def improve(dual: Dual, tolerance: float) -> tuple[float, bool]:
        def tell() -> None:
            report_progress(None, f"{np.count_nonzero(dual.coefficients):,} support vectors so far")

        return solve(dual, how.kernel, points, cache, tolerance, tell)

    dual, sigmoid = Dual(low, high, how.epsilon, np.zeros(len(y)), y.copy()), (1.0, 0.0)
    if cases.classes:
        # Decision values of rows that a machine has learned are too confident to calibrate on.
        # A row with both bounds at zero takes no part, yet its residual is kept up to date.
        folds, unseen = cases.take(rows).folds(FOLDS), np.zeros(len(y))
        for fold in range(FOLDS):
            learns = folds != fold
            dual = Dual(low * learns, high * learns, how.epsilon, np.zeros(len(y)), y.copy())
            intercept, _ = improve(dual, max(ROUGH, how.tolerance))
            unseen[~learns] = (y - dual.residuals + intercept)[~learns]
            held = folds <= fold
            rarer = min((y[held] > 0).sum(), (y[held] < 0).sum())
            if held.sum() >= CALIBRATION_ROWS and rarer >= CALIBRATION_RARE:
                break
        sigmoid = platt(unseen[held], y[held] > 0, weights[held])
        dual = dual._replace(low=low, high=high)  # the last fold's solution is a good start
    intercept, converged = improve(dual, how.tolerance)
    support = np.flatnonzero(dual.coefficients)
    found = dual.coefficients[support]
    at_bound = int((np.abs(found) >= how.c * weights[support]).sum())
    return Machine(
        rows[support], points.take(support), found, intercept, at_bound, converged, sigmoid
    )


def platt(values: Floats, positive: Mask, weights: Floats) -> tuple[float, float]:
    """Platt's (1999) logistic curve from decision values to probabilities, by Newton's method."""
    yes, no = weights @ positive, weights @ ~positive
    targets = np.where(positive, (yes + 1) / (yes + 2), 1 / (no + 2))
    spread = np.abs(values).max() or 1.0
    terms = np.array([values / spread, np.ones(len(values))])

    def loss(line: Floats) -> float:
        log_odds = line @ terms
        return float(weights @ (np.logaddexp(0, log_odds) - targets * log_odds))

    line = flat = np.array([0, np.log((yes + 1) / (no + 1))])
    lowest = loss(line)
    for _ in range(50):
        p = logistic(line @ terms)
        curvature = (terms * weights * p * (1 - p)) @ terms.T + 1e-9 * (yes + no) * np.eye(2)
        step = np.linalg.solve(curvature, terms @ (weights * (targets - p)))
        while (trial := loss(line + step)) > lowest and np.abs(step).max() > 1e-6:
            step /= 2
        line, lowest = line + step, trial
        if np.abs(step).max() < 1e-4:
            break
    if line[0] <= 0:  # no better than chance: keep the rows' order, at the classes' own shares
        return 1e-3 / spread, float(flat[1])
    return float(line[0] / spread), float(line[1])


def logistic(log_odds: Floats) -> Floats:
    return np.asarray(1 / (1 + np.exp(-log_odds.clip(-30, 30))))
