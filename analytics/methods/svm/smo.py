"""Sequential minimal optimisation (Platt, 1998), choosing pairs as Fan, Chen and Lin (2005) do.

A machine is f(x) = sum of b[i] K(x[i], x), plus an intercept. Its coefficients b maximise

    y.b - epsilon |b| - b K b / 2,  where sum(b) = 0 and low <= b <= high.

For classes, y is +1 or -1, epsilon is 0 and b has the sign of y. For a number, b takes either sign.
Pairs come from a small working set of the worst offenders (Joachims, 1999), so that a step's cost
does not grow with the number of rows.
"""

from typing import NamedTuple

import numpy as np

from analytics.arrays import Floats, Ints
from analytics.base.progress import report_progress
from analytics.kernels import kernel, kernel_simd
from analytics.methods.svm.kernel_functions import (
    Kernel,
    KernelRowCache,
    Points,
    kernel_matrix,
    subtract_rows,
)

WORKING_SET = 256
MOST_STEPS_A_ROUND = 20 * WORKING_SET
MOST_ROUNDS = 2_000


class Dual(NamedTuple):
    """The problem, and the solution so far."""

    low: Floats
    high: Floats
    epsilon: float
    coefficients: Floats
    residuals: Floats  # y - K b

    def take(self, rows: Ints) -> "Dual":
        low, high, epsilon, coefficients, residuals = self
        return Dual(low[rows], high[rows], epsilon, coefficients[rows], residuals[rows])


def solve(
    dual: Dual, similarity: Kernel, points: Points, cache: KernelRowCache, tolerance: float
) -> tuple[float, bool]:
    """Improve `dual` in place. Gives the intercept, and whether the optimum was reached."""
    moved = np.empty(0, np.intp)
    for _ in range(MOST_ROUNDS):
        gains, costs = _slopes(dual)
        gap = gains.max() - costs.min()
        if gap < tolerance:
            break
        rows = _working_set(dual, gains, costs, moved)
        part = dual.take(rows)
        _optimise(part, kernel_matrix(similarity, points.take(rows)), max(tolerance / 2, gap / 10))
        changes = part.coefficients - dual.coefficients[rows]
        dual.coefficients[rows], moved = part.coefficients, rows[changes != 0]
        subtract_rows(similarity, points, cache, moved, changes[changes != 0], dual.residuals)
        report_progress(None, f"{np.count_nonzero(dual.coefficients):,} support vectors so far")
    # Any intercept between the two is optimal; they meet when a row lies on the margin.
    ends = [end for end in (gains.max(), costs.min()) if np.isfinite(end)]
    return float(np.mean(ends or 0)), bool(gap < tolerance)


def _working_set(dual: Dual, gains: Floats, costs: Floats, moved: Ints) -> Ints:
    """Last round's rows that are still on the margin, and those that most want to rise or fall."""
    if len(gains) <= WORKING_SET:
        return np.arange(len(gains))
    values = dual.coefficients[moved]
    free = moved[(values != 0) & (dual.low[moved] < values) & (values < dual.high[moved])]
    free = free[: WORKING_SET // 2]
    each = (WORKING_SET - len(free)) // 2
    rising, falling = np.argpartition(-gains, each)[:each], np.argpartition(costs, each)[:each]
    return np.unique(np.concatenate([free, rising, falling]))


@kernel
def _offsets(value: float, low: float, high: float, epsilon: float) -> tuple[float, float]:
    """What to add to a residual for the gain from raising its coefficient, and the cost of lowering it."""
    rise = -np.inf if value >= high else -epsilon if value >= 0 else epsilon
    fall = np.inf if value <= low else epsilon if value <= 0 else -epsilon
    return rise, fall


@kernel
def _slopes(dual: Dual) -> tuple[Floats, Floats]:
    low, high, epsilon, b, residuals = dual
    gains, costs = np.empty(len(b)), np.empty(len(b))
    for i in range(len(b)):
        rise, fall = _offsets(b[i], low[i], high[i], epsilon)
        gains[i], costs[i] = residuals[i] + rise, residuals[i] + fall
    return gains, costs


@kernel_simd
def _optimise(dual: Dual, matrix: Floats, tolerance: float) -> None:
    """Raise one coefficient and lower another by as much, until no pair gains by it."""
    low, high, epsilon, b, residuals = dual
    size = len(b)
    rises, falls, merits, diagonal = np.empty(size), np.empty(size), np.empty(size), np.empty(size)
    for k in range(size):
        rises[k], falls[k] = _offsets(b[k], low[k], high[k], epsilon)
        diagonal[k] = matrix[k, k]
    for _ in range(MOST_STEPS_A_ROUND):
        for k in range(size):
            merits[k] = residuals[k] + rises[k]
        i = _largest(merits)
        gain, offenders = merits[i], 0
        for k in range(size):
            gap = gain - residuals[k] - falls[k]
            curvature = max(diagonal[i] + diagonal[k] - 2 * matrix[i, k], 1e-12)
            merits[k] = gap * gap / curvature if gap > 0 else 0.0
            offenders += gap > tolerance
        if not offenders:
            return
        j = _largest(merits)
        # The slope changes at zero, so a step stops there as it does at a bound.
        ceiling, floor = high[i] if b[i] >= 0 else 0.0, low[j] if b[j] <= 0 else 0.0
        best = merits[j] / (gain - residuals[j] - falls[j])
        step = min(best, ceiling - b[i], b[j] - floor)
        b[i] = ceiling if step >= (ceiling - b[i]) * (1 - 1e-12) else b[i] + step
        b[j] = floor if step >= (b[j] - floor) * (1 - 1e-12) else b[j] - step
        for k in range(size):
            residuals[k] -= step * (np.float64(matrix[i, k]) - matrix[j, k])
        for k in (i, j):
            rises[k], falls[k] = _offsets(b[k], low[k], high[k], epsilon)


@kernel
def _largest(values: Floats) -> int:
    place, largest = 0, values[0]
    for k in range(len(values)):
        if values[k] > largest:
            place, largest = k, values[k]
    return place
