"""One support vector machine: for a number, or for one pair of classes."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from analytics.arrays import Floats, Ints, Mask
from analytics.base.cases import Cases
from analytics.methods.svm.kernel_functions import LINEAR, Kernel, KernelRowCache, KernelSum, Points
from analytics.methods.svm.linear import Hyperplane, dummy_matrix, solve_linear
from analytics.methods.svm.smo import Dual, solve_smo
from analytics.stats.calibration import platt_scaling

FOLDS = 5
CALIBRATION_ROWS = 1_000  # enough held-out rows to fit two numbers,
CALIBRATION_RARE = 50  # provided that this many are of the rarer class
CALIBRATION_TOLERANCE = 0.1
MAX_WORK = 2e9  # multiplications in an interior-point step; past that, SMO is used


class Hyperparameters(NamedTuple):
    kernel: Kernel
    c: float
    epsilon: float
    tolerance: float


@dataclass(frozen=True)
class Machine:
    decision: KernelSum | Hyperplane
    support: Ints  # the support vectors' indices among the rows that the model learned from
    at_bound: int  # how many coefficients are at C
    converged: bool
    sigmoid: tuple[float, float]  # log odds = slope * decision value + offset


# A solver improves a dual in place, to a tolerance. It gives the decision function, its value for
# every row (even those that took no part), and whether it converged.
DualSolution = tuple[KernelSum | Hyperplane, Floats, bool]
Solver = Callable[[Dual, float], DualSolution]


def train_machine(
    cases: Cases, rows: Ints, y: Floats, points: Points, params: Hyperparameters
) -> Machine:
    """Learn `y` for these rows of `cases`: +1 and -1 for two classes, or a standardised number."""
    kernel, c, epsilon, tolerance = params
    solve, weights = _solver(cases, y, points.take(rows), kernel), cases.weights[rows]
    low, high = -c * weights, c * weights
    dual, sigmoid = Dual(low, high, epsilon, np.zeros(len(y)), y.copy()), (1.0, 0.0)
    if cases.classes:
        # Decision values of rows that a machine has learned are too confident to calibrate on.
        # A row with both bounds at zero takes no part.
        low, high = low * (y < 0), high * (y > 0)
        pair = cases.take(rows)
        folds, unseen = pair.folds(FOLDS), np.zeros(len(y))
        for fold in range(FOLDS):
            train = pair.learns_from(folds, fold)
            dual = Dual(low * train, high * train, epsilon, np.zeros(len(y)), y.copy())
            _, values, _ = solve(dual, max(CALIBRATION_TOLERANCE, tolerance))
            unseen[folds == fold] = values[folds == fold]
            held = folds <= fold
            rarer = min((y[held] > 0).sum(), (y[held] < 0).sum())
            if held.sum() >= CALIBRATION_ROWS and rarer >= CALIBRATION_RARE:
                break
        sigmoid = _calibrate(unseen[held], y[held] > 0, weights[held])
        dual = dual._replace(low=low, high=high)  # the last fold's solution is a good start
    decision, _, converged = solve(dual, tolerance)
    at_bound = int((np.abs(dual.coefficients) >= c * weights).sum())
    return Machine(decision, rows[dual.coefficients != 0], at_bound, converged, sigmoid)


def _solver(cases: Cases, y: Floats, points: Points, kernel: Kernel) -> Solver:
    categories = np.array([len(variable.categories) for variable in cases.inputs])
    width = int(categories.clip(1).sum())
    if kernel.kind == LINEAR and (len(y) + width) * width**2 <= MAX_WORK:
        matrix = dummy_matrix(points, categories)

        def by_interior_point(dual: Dual, tolerance: float) -> DualSolution:
            w, converged = solve_linear(dual, y, matrix, tolerance)
            return Hyperplane(categories, w[:-1], w[-1]), matrix @ w, converged

        return by_interior_point

    cache = KernelRowCache.empty(len(y))

    def by_smo(dual: Dual, tolerance: float) -> DualSolution:
        intercept, converged = solve_smo(dual, kernel, points, cache, tolerance)
        support = np.flatnonzero(dual.coefficients)
        decision = KernelSum(kernel, points.take(support), dual.coefficients[support], intercept)
        return decision, y - dual.residuals + intercept, converged

    return by_smo


def _calibrate(values: Floats, positive: Mask, weights: Floats) -> tuple[float, float]:
    slope, intercept = platt_scaling(values, positive, weights)
    if slope:
        return slope, intercept
    # No better than chance: keep the rows' order, at the classes' own shares.
    odds = (weights @ positive + 1) / (weights @ ~positive + 1)
    return 1e-3 / (np.abs(values).max() or 1.0), float(np.log(odds))
