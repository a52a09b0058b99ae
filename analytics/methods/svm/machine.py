"""One support vector machine: for a number, or for one pair of classes."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from analytics.arrays import Floats, Ints, Mask
from analytics.base.cases import Cases
from analytics.methods.svm.kernel_functions import LINEAR, Kernel, KernelRowCache, KernelSum, Points
from analytics.methods.svm.linear import Plane, columns_of, solve_plane, suits_plane
from analytics.methods.svm.smo import Dual, solve
from analytics.stats.calibration import platt_scaling

FOLDS = 5
CALIBRATION_ROWS = 1_000  # enough held-out rows to fit two numbers,
CALIBRATION_RARE = 50  # provided that this many are of the rarer class
ROUGH = 0.1  # the tolerance of the fits that serve only to calibrate


class Hyperparameters(NamedTuple):
    kernel: Kernel
    c: float
    epsilon: float
    tolerance: float


Decision = Callable[[Points], Floats]  # rows -> their decision values


@dataclass(frozen=True)
class Machine:
    decision: Decision
    support: Ints  # the support vectors' places among the rows that the model learned from
    intercept: float
    at_bound: int  # how many coefficients C holds back
    converged: bool
    sigmoid: tuple[float, float]  # log odds = slope * decision value + offset


class DualSolution(NamedTuple):
    decision: Decision
    intercept: float
    values: Floats  # of every row, including those that took no part
    converged: bool


Solver = Callable[[Dual, float], DualSolution]  # improves a dual in place, to a tolerance


def train_machine(
    cases: Cases, rows: Ints, y: Floats, points: Points, how: Hyperparameters
) -> Machine:
    """Learn `y` for these rows of `cases`: +1 and -1 for two classes, or a standardised number."""
    improve, weights = _solver(cases, y, points.take(rows), how.kernel), cases.weights[rows]
    low, high = -how.c * weights, how.c * weights
    dual, sigmoid = Dual(low, high, how.epsilon, np.zeros(len(y)), y.copy()), (1.0, 0.0)
    if cases.classes:
        # Decision values of rows that a machine has learned are too confident to calibrate on.
        # A row with both bounds at zero takes no part.
        low, high = low * (y < 0), high * (y > 0)
        folds, unseen = cases.take(rows).folds(FOLDS), np.zeros(len(y))
        for fold in range(FOLDS):
            learns = folds != fold
            dual = Dual(low * learns, high * learns, how.epsilon, np.zeros(len(y)), y.copy())
            unseen[~learns] = improve(dual, max(ROUGH, how.tolerance)).values[~learns]
            held = folds <= fold
            rarer = min((y[held] > 0).sum(), (y[held] < 0).sum())
            if held.sum() >= CALIBRATION_ROWS and rarer >= CALIBRATION_RARE:
                break
        sigmoid = _calibrate(unseen[held], y[held] > 0, weights[held])
        dual = dual._replace(low=low, high=high)  # the last fold's solution is a good start
    decision, intercept, _, converged = improve(dual, how.tolerance)
    at_bound = int((np.abs(dual.coefficients) >= how.c * weights).sum())
    return Machine(decision, rows[dual.coefficients != 0], intercept, at_bound, converged, sigmoid)


def _solver(cases: Cases, y: Floats, points: Points, kernel: Kernel) -> Solver:
    categories = np.array([len(variable.categories) for variable in cases.inputs])
    if kernel.kind == LINEAR and suits_plane(len(y), categories):
        columns = columns_of(points, categories)

        def by_plane(dual: Dual, tolerance: float) -> DualSolution:
            weights, converged = solve_plane(dual, y, columns, tolerance)
            return DualSolution(
                Plane(categories, weights), weights[-1], columns @ weights, converged
            )

        return by_plane

    cache = KernelRowCache.empty(len(y))

    def by_smo(dual: Dual, tolerance: float) -> DualSolution:
        intercept, converged = solve(dual, kernel, points, cache, tolerance)
        support = np.flatnonzero(dual.coefficients)
        decision = KernelSum(kernel, points.take(support), dual.coefficients[support], intercept)
        return DualSolution(decision, intercept, y - dual.residuals + intercept, converged)

    return by_smo


def _calibrate(values: Floats, positive: Mask, weights: Floats) -> tuple[float, float]:
    slope, intercept = platt_scaling(values, positive, weights)
    if slope:
        return slope, intercept
    # No better than chance: keep the rows' order, at the classes' own shares.
    odds = (weights @ positive + 1) / (weights @ ~positive + 1)
    return 1e-3 / (np.abs(values).max() or 1.0), np.log(odds)
