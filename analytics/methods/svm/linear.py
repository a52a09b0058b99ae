"""A linear machine, by an interior-point method (Mehrotra, 1992; Ferris and Munson, 2002).

SMO slows as C grows. A hyperplane has only a weight for each column, so Newton's method can move
them all at once, in some twenty steps for any C: over twice as fast as scikit-learn's solvers.
"""

from dataclasses import dataclass

import numpy as np

from analytics.arrays import Floats, Ints
from analytics.methods.scaling import MISMATCH
from analytics.methods.svm.kernel_functions import Points
from analytics.methods.svm.smo import Dual

MAX_ITER = 100


def dummy_matrix(points: Points, categories: Ints) -> Floats:
    """A column for each number and for each category, and last a column of ones."""
    columns = [
        values == MISMATCH * np.arange(count)[:, None] if count else values
        for values, count in zip(points.coordinates, categories, strict=True)
    ]
    return np.vstack([*columns, np.ones(len(points.norms))]).T


@dataclass(frozen=True)
class Hyperplane:
    """The decision function f(x) = w·x + intercept."""

    categories: Ints  # how many each input has; 0 for a number
    weights: Floats  # as in `dummy_matrix`
    intercept: float

    def __call__(self, rows: Points) -> Floats:
        sums = np.full(len(rows.norms), self.intercept)
        by_input = np.split(self.weights, self.categories.clip(1).cumsum())
        for values, count, own in zip(rows.coordinates, self.categories, by_input, strict=False):
            sums += own[(values / MISMATCH).astype(np.intp)] if count else own * values
        return sums


def solve_linear(dual: Dual, y: Floats, columns: Floats, tolerance: float) -> tuple[Floats, bool]:
    """Each column's weight, and whether they are the optimum. Sets the dual's coefficients."""
    # A coefficient that may take either sign is the difference of two that cannot be negative.
    positive, negative = np.flatnonzero(dual.high), np.flatnonzero(dual.low)
    rows = np.append(positive, negative)
    signs = np.repeat([1.0, -1.0], [len(positive), len(negative)])
    if not (len(positive) and len(negative)):  # a fold that lacks one of the classes
        return np.append(np.zeros(columns.shape[1] - 1), signs.sum().clip(-1, 1)), True
    limits = np.append(dual.high[positive], -dual.low[negative])
    weights, alphas, converged = _interior_point(
        columns[rows] * signs[:, None], signs * y[rows] - dual.epsilon, limits, tolerance
    )
    dual.coefficients[:] = np.bincount(rows, signs * alphas, len(y))
    return weights, converged


def _interior_point(
    a: Floats, margins: Floats, limits: Floats, tolerance: float
) -> tuple[Floats, Floats, bool]:
    """Minimise |w|² / 2 + limits · max(margins − a w, 0), with no penalty on the last weight.

    `a` is rows by weights. Each row has two shares, alpha / limit and 1 minus that, and two slacks,
    by which it exceeds and misses its margin. Each step shrinks share × slack, which ends at 0.
    """
    from scipy.linalg import lu_factor, lu_solve

    penalised = np.append(np.ones(a.shape[1] - 1), 0)
    weights, shares = np.zeros(len(penalised)), np.full((2, len(limits)), 0.5)
    slacks = 1 + np.array([-margins, margins]).clip(0)
    infeasibility = 1.0  # as a share of the first step's
    for _ in range(MAX_ITER):
        products = shares * slacks
        converged = bool(products.max() < max(tolerance**3, 1e-11) and infeasibility < tolerance**2)
        if converged:
            break
        scaling = 1 / (slacks / shares).sum(axis=0)
        scaled = a * np.sqrt(scaling * limits)[:, None]
        hessian = scaled.T @ scaled
        hessian[np.diag_indices_from(hessian)] *= 1 + 1e-14
        factors = lu_factor(hessian + np.diag(penalised), check_finite=False)
        residual = a @ weights - margins - slacks[0] + slacks[1]
        target = -products  # the predictor aims at zero, and shows how far is safe
        for corrector in (False, True):
            reduced = target[0] / shares[0] - target[1] / shares[1] - residual
            rhs = (limits * (shares[0] + scaling * reduced)) @ a - penalised * weights
            move = lu_solve(factors, rhs, check_finite=False)
            share_moves = np.outer([1, -1], scaling * (reduced - a @ move))
            slack_moves = (target - slacks * share_moves) / shares
            step = 1 / max(1, -(share_moves / shares).min(), -(slack_moves / slacks).min())
            if not corrector:
                reached = (shares + step * share_moves) * (slacks + step * slack_moves)
                centre = reached.mean() ** 3 / products.mean() ** 2
                target = centre - products - share_moves * slack_moves
        step *= 0.995  # stay inside
        weights, infeasibility = weights + step * move, infeasibility * (1 - step)
        shares, slacks = shares + step * share_moves, slacks + step * slack_moves
    # Of each pair, the one that is on its way to zero is taken as zero.
    vanishing = shares < slacks
    return weights, limits * np.select(list(vanishing), [0, 1], shares[0]), converged
