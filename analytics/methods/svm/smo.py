"""Sequential minimal optimisation (Platt, 1998), choosing pairs as Fan, Chen and Lin (2005) do.

A machine is f(x) = sum of b[i] K(x[i], x), plus an intercept. Its coefficients b maximise

    y.b - epsilon |b| - b K b / 2,  where sum(b) = 0 and low <= b <= high.

For classes, y is +1 or -1, epsilon is 0 and b has the sign of y. For a number, b takes either sign.
Pairs come from a working set of the rows that most violate the optimality conditions (Joachims,
1999), so a step's cost does not grow with the rows. It is several times as fast as scikit-learn's.
"""

from typing import NamedTuple

import numpy as np

from analytics.arrays import Floats, Ints
from analytics.base.progress import report_progress
from analytics.kernels import jit, jit_simd
from analytics.methods.svm.kernel_functions import (
    Kernel,
    KernelRowCache,
    Points,
    kernel_matrix,
    subtract_rows,
)

WORKING_SET = 256
MAX_STEPS = 20 * WORKING_SET  # in a round
MAX_ROUNDS = 2_000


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


def solve_smo(
    dual: Dual, kernel: Kernel, points: Points, cache: KernelRowCache, tolerance: float
) -> tuple[float, bool]:
    """Improve `dual` in place. Gives the intercept, and whether the optimum was reached."""
    moved = np.empty(0, np.intp)
    for _ in range(MAX_ROUNDS):
        up, down = _gradients(dual)
        gap = up.max() - down.min()
        if gap < tolerance:
            break
        rows = _working_set(dual, up, down, moved)
        subset = dual.take(rows)
        _optimise(subset, kernel_matrix(kernel, points.take(rows)), max(tolerance / 2, gap / 10))
        changes = subset.coefficients - dual.coefficients[rows]
        dual.coefficients[rows], moved = subset.coefficients, rows[changes != 0]
        subtract_rows(kernel, points, cache, moved, changes[changes != 0], dual.residuals)
        report_progress(None, f"{np.count_nonzero(dual.coefficients):,} support vectors so far")
    # Any intercept between the two is optimal; they meet when a row lies on the margin.
    ends = [end for end in (up.max(), down.min()) if np.isfinite(end)]
    return float(np.mean(ends or 0)), bool(gap < tolerance)


def _working_set(dual: Dual, up: Floats, down: Floats, moved: Ints) -> Ints:
    """Last round's rows that are still on the margin, and the worst violators on each side."""
    if len(up) <= WORKING_SET:
        return np.arange(len(up))
    values = dual.coefficients[moved]
    free = moved[(values != 0) & (dual.low[moved] < values) & (values < dual.high[moved])]
    free = free[: WORKING_SET // 2]
    each = (WORKING_SET - len(free)) // 2
    rising, falling = np.argpartition(-up, each)[:each], np.argpartition(down, each)[:each]
    return np.unique(np.concatenate([free, rising, falling]))


@jit
def _offsets(value: float, low: float, high: float, epsilon: float) -> tuple[float, float]:
    """What turns a residual into the gradient, for a rise in its coefficient and for a fall."""
    rise = -np.inf if value >= high else -epsilon if value >= 0 else epsilon
    fall = np.inf if value <= low else epsilon if value <= 0 else -epsilon
    return rise, fall


@jit
def _gradients(dual: Dual) -> tuple[Floats, Floats]:
    """The gradient as each coefficient goes up or down. At the optimum, max(up) <= min(down)."""
    low, high, epsilon, b, residuals = dual
    up, down = np.empty(len(b)), np.empty(len(b))
    for i in range(len(b)):
        rise, fall = _offsets(b[i], low[i], high[i], epsilon)
        up[i], down[i] = residuals[i] + rise, residuals[i] + fall
    return up, down


@jit_simd
def _optimise(dual: Dual, matrix: Floats, tolerance: float) -> None:
    """Raise one coefficient and lower another by as much, until no pair gains by it."""
    low, high, epsilon, b, residuals = dual
    size = len(b)
    up, down, scores, diagonal = np.empty(size), np.empty(size), np.empty(size), np.empty(size)
    for k in range(size):
        up[k], down[k] = _offsets(b[k], low[k], high[k], epsilon)
        diagonal[k] = matrix[k, k]
    for _ in range(MAX_STEPS):
        for k in range(size):
            scores[k] = residuals[k] + up[k]
        i = _argmax(scores)
        highest, violations = scores[i], 0
        for k in range(size):
            gap = highest - residuals[k] - down[k]
            curvature = max(diagonal[i] + diagonal[k] - 2 * matrix[i, k], 1e-12)
            scores[k] = gap * gap / curvature if gap > 0 else 0.0
            violations += gap > tolerance
        if not violations:
            return
        j = _argmax(scores)
        # The gradient changes at zero, so a step stops there as it does at a bound.
        ceiling, floor = high[i] if b[i] >= 0 else 0.0, low[j] if b[j] <= 0 else 0.0
        newton = scores[j] / (highest - residuals[j] - down[j])
        step = min(newton, ceiling - b[i], b[j] - floor)
        b[i] = ceiling if step >= (ceiling - b[i]) * (1 - 1e-12) else b[i] + step
        b[j] = floor if step >= (b[j] - floor) * (1 - 1e-12) else b[j] - step
        for k in range(size):
            residuals[k] -= step * (np.float64(matrix[i, k]) - matrix[j, k])
        for k in (i, j):
            up[k], down[k] = _offsets(b[k], low[k], high[k], epsilon)


@jit
def _argmax(values: Floats) -> int:
    """Faster than numba's, which also looks for NaN."""
    best, largest = 0, values[0]
    for k in range(len(values)):
        if values[k] > largest:
            best, largest = k, values[k]
    return best
