"""Maximum likelihood by Newton-Raphson, for any model of one or more linear equations.

From estimates b, the step is inverse(I) g, where g is the gradient of the log likelihood and I the
information matrix. The deviance (-2 log likelihood) should fall by the Newton decrement, g.step.

It is over twice as fast as statsmodels' `Logit` and `GLM`, and unlike them it can fit Cox's
likelihood, shorten a step that overshoots, and start from a nearby model's covariance.
"""

from abc import ABC, abstractmethod
from functools import cached_property
from typing import NamedTuple

import numpy as np

from analytics.arrays import Floats, Ints
from analytics.methods.numerics.gram import Columns, Matrix, compact, inverse_of, regularise, sweep

MAX_ITER = 100
STEP_LENGTHS = (1, 0.5, 0.25, *np.logspace(-1, -16, 16))  # tried in turn
COSTLY = 2e7  # multiplications in an information matrix, above which a BFGS update is preferred
BFGS_IN_SELECTION, BFGS_IN_TEST = 12, 30  # iterations for which a refit relies on BFGS alone


class Point(NamedTuple):
    """A likelihood evaluated at some estimates. The arrays are equations by rows."""

    scores: Floats  # the linear predictors, X b
    means: Floats  # the probabilities or means that follow from them
    deviance: float


class Likelihood(ABC):
    """How well the equations' scores account for the target."""

    constants: Floats  # of the model with no inputs, one for each equation
    weights: Floats
    tolerance = 1e-8  # the decrement at which to stop, as a share of a row's null deviance
    accepts_sparse = False  # whether `information` takes a sparse matrix

    @abstractmethod
    def at(self, scores: Floats) -> Point:
        """The means and deviance at these scores. Impossible scores give an infinite deviance."""

    @abstractmethod
    def slopes(self, point: Point) -> Floats:
        """The log likelihood's derivative by each score. Times X, it is the gradient."""

    @abstractmethod
    def information(self, matrix: Floats, point: Point) -> Floats:
        """Fisher's information, with the coefficients in order of equation and then column."""

    def pack(self, matrix: Matrix) -> Matrix:
        """The design matrix in the form that `information` finds quickest."""
        return compact(matrix) if self.accepts_sparse else matrix

    @cached_property
    def null(self) -> Point:
        """The model with no inputs."""
        return self.at(np.repeat(self.constants[:, None], len(self.weights), axis=1))


class Solution(NamedTuple):
    estimates: Floats  # equations by columns
    deviance: float
    last_step: Floats  # stays large for an estimate that is diverging
    history: list[tuple[float, Floats]]  # the deviance and estimates at each iteration
    converged: bool


def maximise(
    likelihood: Likelihood,
    matrix: Matrix,
    start: Floats | None = None,
    covariance: Floats | None = None,
    free: Ints | None = None,
    point: Point | None = None,
) -> Solution:
    """Find the estimates of greatest likelihood for a design matrix of rows by columns.

    A refit gives a nearby model's estimates as `start`, with its `covariance` (the inverse of I)
    and, if known, the `point` at `start`. Estimates outside `free` stay at zero.
    """
    matrix, (n_rows, n_columns) = likelihood.pack(matrix), matrix.shape
    if point is None and start is not None:
        point = likelihood.at(start @ matrix.T)
    if start is None or point is None or not point.deviance <= likelihood.null.deviance:
        start = np.zeros((len(likelihood.constants), n_columns))
        start[:, 0], point, covariance = likelihood.constants, likelihood.null, None

    is_refit, is_costly = covariance is not None, n_rows * start.size**2 > COSTLY
    bfgs_iterations = BFGS_IN_SELECTION if free is None else BFGS_IN_TEST
    row_deviance = likelihood.null.deviance / n_rows
    tolerance = likelihood.tolerance * row_deviance
    # A BFGS step is rough. That will do for a refit's test, but a final fit must get closer.
    bfgs_tolerance = tolerance * (10 if is_refit else 1e-4)
    estimates, history, decrement = start, [(point.deviance, start)], np.inf
    gradient = (likelihood.slopes(point) @ matrix).ravel()

    for iteration in range(1, MAX_ITER + 1):
        # 1. Find Newton's step. It is exact unless the covariance is left from an earlier one.
        is_exact = covariance is None
        if covariance is None:
            covariance = invert(likelihood.information(matrix, point), free)
        step = (covariance @ gradient).reshape(estimates.shape)
        last_decrement, decrement = decrement, float(gradient @ step.ravel())
        score_changes = step @ matrix.T

        # 2. Stop if it would gain nothing. Under separation there is no maximum: the deviance
        # levels off while the steps stay long. Stop then on an exact step, which shows the cause.
        is_flat = free is None and 0.1 * last_decrement < decrement < 1e-8 * row_deviance
        is_diverging = is_flat and np.abs(score_changes).max() > 0.2
        is_negligible = abs(decrement) <= (tolerance if is_exact else bfgs_tolerance)
        if is_negligible or (is_diverging and is_exact):
            deviance = max(0, point.deviance - decrement)
            return Solution(estimates + step, deviance, step, history, True)

        # 3. Take the step, shortened if it overshoots.
        length, point = _line_search(likelihood, point, score_changes)
        if is_exact and length == 0:
            return Solution(estimates, point.deviance, step, history, decrement < 1e3 * tolerance)
        estimates = estimates + length * step
        history.append((point.deviance, estimates))
        last_gradient, gradient = gradient, (likelihood.slopes(point) @ matrix).ravel()

        # 4. While all goes well, save a pass over the rows by updating the covariance.
        is_fast = (is_refit or is_costly) and length == 1 and decrement < 0.15 * last_decrement
        is_early_refit = is_refit and length > 0 and iteration < bfgs_iterations
        if (is_fast or is_early_refit) and not is_diverging:
            covariance = _bfgs_update(covariance, step.ravel(), last_gradient - gradient)
        else:
            covariance = None
    return Solution(estimates, point.deviance, step, history, False)


def _line_search(likelihood: Likelihood, point: Point, changes: Floats) -> tuple[float, Point]:
    """The longest step length that does not raise the deviance, and the point that it reaches."""
    for length in STEP_LENGTHS:
        moved = likelihood.at(point.scores + length * changes)
        if moved.deviance <= point.deviance * (1 + 1e-13):
            return length, moved
    return 0, point


def _bfgs_update(covariance: Floats, s: Floats, y: Floats) -> Floats | None:
    """Correct the inverse of I to agree with a step `s` along which the gradient fell by `y`."""
    curvature, expected = s @ y, covariance @ y
    if curvature <= 0:
        return None
    u = ((1 + y @ expected / curvature) / 2 * s - expected) / curvature
    return covariance + np.array([s, u]).T @ np.array([u, s])


def invert(information: Floats, free: Ints | None = None) -> Floats:
    """The estimates' covariance, with zeros for those that are not free."""
    if free is None:
        return inverse_of(regularise(information))
    covariance, block = np.zeros_like(information), np.ix_(free, free)
    covariance[block] = invert(information[block])
    return covariance


def deviance_without(
    likelihood: Likelihood, matrix: Matrix, estimates: Floats, covariance: Floats, dropped: Columns
) -> float:
    """The deviance with the `dropped` estimates held at zero; NaN if the refit does not converge."""
    reduced = sweep(covariance, dropped)
    start = estimates.ravel() - reduced[:, dropped] @ estimates.ravel()[dropped]
    start[dropped] = reduced[dropped] = reduced[:, dropped] = 0
    free = np.delete(np.arange(estimates.size), dropped)
    solution = maximise(likelihood, matrix, start.reshape(estimates.shape), reduced, free)
    return solution.deviance if solution.converged else np.nan
