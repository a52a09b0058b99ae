"""A linear machine, by an interior-point method (Mehrotra, 1992; Ferris and Munson, 2002).

Moving two coefficients at a time takes longer the higher C is. A plane has only a weight for each
column, so Newton's method can move them all at once, in some twenty steps for any C.
"""

from dataclasses import dataclass

import numpy as np

from analytics.arrays import Floats, Ints
from analytics.methods.scaling import MISMATCH
from analytics.methods.svm.kernel_functions import Points
from analytics.methods.svm.smo import Dual

MOST_STEPS = 100
MOST_WORK = 2e9  # multiplications a step; past that, SMO is the lesser evil


def suits_plane(rows: int, categories: Ints) -> bool:
    columns = int(categories.clip(1).sum())
    return (rows + columns) * columns**2 <= MOST_WORK


def columns_of(points: Points, categories: Ints) -> Floats:
    """A column for each number and for each category, and last a column of ones."""
    columns = [
        values == MISMATCH * np.arange(count)[:, None] if count else values
        for values, count in zip(points.coordinates, categories, strict=True)
    ]
    return np.vstack([*columns, np.ones(len(points.lengths))]).T


@dataclass(frozen=True)
class Plane:
    categories: Ints  # how many each input has; 0 for a number
    weights: Floats  # as in `columns_of`

    def __call__(self, rows: Points) -> Floats:
        sums = np.full(len(rows.lengths), self.weights[-1])
        by_input = np.split(self.weights, self.categories.clip(1).cumsum())
        for values, count, own in zip(rows.coordinates, self.categories, by_input, strict=False):
            sums += own[(values / MISMATCH).astype(np.intp)] if count else own * values
        return sums


def solve_plane(dual: Dual, y: Floats, columns: Floats, tolerance: float) -> tuple[Floats, bool]:
    """The plane's weights, and whether they are the optimum. Sets the dual's coefficients."""
    # A coefficient that may take either sign is the difference of two that cannot be negative.
    rising, falling = np.flatnonzero(dual.high), np.flatnonzero(dual.low)
    rows, signs = np.append(rising, falling), np.repeat([1.0, -1.0], [len(rising), len(falling)])
    if not (len(rising) and len(falling)):  # a fold that lacks one of the classes
        return np.append(np.zeros(columns.shape[1] - 1), signs.sum().clip(-1, 1)), True
    limits = np.append(dual.high[rising], -dual.low[falling])
    weights, parts, converged = _interior_point(
        columns[rows] * signs[:, None], signs * y[rows] - dual.epsilon, limits, tolerance
    )
    dual.coefficients[:] = np.bincount(rows, signs * parts, len(y))
    return weights, converged


def _interior_point(
    signed: Floats, needed: Floats, limits: Floats, tolerance: float
) -> tuple[Floats, Floats, bool]:
    """Minimise |w|² / 2 + limits · max(needed − signed w, 0), where the last weight goes free.

    At the optimum a row with margin to spare has no coefficient, and one that falls short has no
    room left below its limit. Both products start above zero, and each step shrinks them.
    """
    from scipy.linalg import lu_factor, lu_solve

    penalised = np.append(np.ones(signed.shape[1] - 1), 0)
    weights, shares = np.zeros(len(penalised)), np.full((2, len(limits)), 0.5)  # used, and room
    slacks = 1 + np.array([-needed, needed]).clip(0)  # to spare, and short
    unsettled = 1.0  # the share of the first step's imbalance that remains
    for _ in range(MOST_STEPS):
        products = shares * slacks
        converged = bool(products.max() < max(tolerance**3, 1e-11) and unsettled < tolerance**2)
        if converged:
            break
        ease = 1 / (slacks / shares).sum(axis=0)
        scaled = signed * np.sqrt(ease * limits)[:, None]
        curvature = scaled.T @ scaled
        curvature[np.diag_indices_from(curvature)] *= 1 + 1e-14
        factors = lu_factor(curvature + np.diag(penalised), check_finite=False)
        imbalance = signed @ weights - needed - slacks[0] + slacks[1]
        wanted = -products  # a first try aims straight at zero, and shows how far is safe
        for final in (False, True):
            pull = wanted[0] / shares[0] - wanted[1] / shares[1] - imbalance
            force = (limits * (shares[0] + ease * pull)) @ signed - penalised * weights
            move = lu_solve(factors, force, check_finite=False)
            share_moves = np.outer([1, -1], ease * (pull - signed @ move))
            slack_moves = (wanted - slacks * share_moves) / shares
            step = 1 / max(1, -(share_moves / shares).min(), -(slack_moves / slacks).min())
            if not final:
                reached = (shares + step * share_moves) * (slacks + step * slack_moves)
                centre = reached.mean() ** 3 / products.mean() ** 2
                wanted = centre - products - share_moves * slack_moves
        step *= 0.995  # stay inside
        weights, unsettled = weights + step * move, unsettled * (1 - step)
        shares, slacks = shares + step * share_moves, slacks + step * slack_moves
    # Of each pair, the one that is on its way to zero is taken as zero.
    vanishing = shares < slacks
    return weights, limits * np.select(list(vanishing), [0, 1], shares[0]), converged
