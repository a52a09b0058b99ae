"""Maximum likelihood by Newton's method, for any model of one or more linear equations."""

from abc import ABC, abstractmethod
from functools import cached_property
from typing import NamedTuple

import numpy as np

from analytics.arrays import Floats, Ints
from analytics.methods.numerics.gram import Matrix, inverse_of, steadied, sweep

MOST_ITERATIONS = 100
PATCHES, PATCHES_IN_TEST = 12, 30  # in a refit, before the information is computed afresh
LEVEL = 1e-8  # of a row's average deviance: a gain too small to matter
SHARES = (1, 0.5, 0.25, *np.logspace(-1, -16, 16))  # of a step, tried in turn
CHEAP = 2e7  # multiplications; a dearer information matrix is patched rather than recomputed


class Point(NamedTuple):
    scores: Floats  # each equation's value, by row
    means: Floats  # the probabilities or means that follow from them
    deviance: float


class Likelihood(ABC):
    """How well the equations' scores account for the target."""

    constants: Floats  # of the model with no inputs, one for each equation
    weights: Floats
    tolerance = 1e-8  # of a row's average deviance: the gain at which Newton's method stops

    @abstractmethod
    def at(self, scores: Floats) -> Point:
        """The deviance is infinite where the scores are impossible."""

    @abstractmethod
    def slopes(self, point: Point) -> Floats:
        """The log likelihood's derivative by each score."""

    @abstractmethod
    def information(self, matrix: Floats, point: Point) -> Floats:
        """Fisher's information, with the coefficients in order of equation and then column."""

    def pack(self, matrix: Matrix) -> Matrix:
        """The design in the form that `information` finds quickest."""
        return matrix

    @cached_property
    def null(self) -> Point:
        return self.at(np.repeat(self.constants[:, None], len(self.weights), axis=1))

    def start(self, columns: int) -> Floats:
        estimates = np.zeros((len(self.constants), columns))
        estimates[:, 0] = self.constants
        return estimates


class Solution(NamedTuple):
    estimates: Floats  # a row for each equation
    deviance: float
    last_step: Floats  # stays large for an estimate that is running off to infinity
    history: list[tuple[float, Floats]]  # the deviance and estimates at each iteration
    converged: bool


def maximise(
    likelihood: Likelihood,
    matrix: Matrix,
    start: Floats | None = None,
    covariance: Floats | None = None,
    free: Ints | None = None,
    warm: Point | None = None,
) -> Solution:
    """Estimates outside `free` stay at zero.

    A nearby model's estimates and `covariance` give a quick answer that is good enough for tests.
    `warm` is the point at `start`, if that is known.
    """
    matrix, (rows, columns) = likelihood.pack(matrix), matrix.shape
    estimates, point = likelihood.start(columns), likelihood.null
    if start is not None and warm is None:
        warm = likelihood.at(start @ matrix.T)
    if start is not None and warm and warm.deviance <= point.deviance:
        estimates, point = start, warm
    else:
        covariance = None
    is_refit = covariance is not None
    thrifty = is_refit or rows * estimates.size**2 > CHEAP
    unit = likelihood.null.deviance / rows
    enough = likelihood.tolerance * unit
    history, gain = [(point.deviance, estimates)], np.inf
    score = (likelihood.slopes(point) @ matrix).ravel()

    for iteration in range(1, MOST_ITERATIONS + 1):
        if fresh := covariance is None:
            covariance = invert(likelihood.information(matrix, point), free)
        assert covariance is not None
        step = (covariance @ score).reshape(estimates.shape)
        previous_gain, gain = gain, float(score @ step.ravel())  # the expected fall in deviance
        change = step @ matrix.T
        # Under separation the deviance levels off while the steps stay long. Stop there, on a true
        # Newton step, before rounding hides it.
        level = free is None and 0.1 * previous_gain < gain < LEVEL * unit
        adrift = level and np.abs(change).max() > 0.2
        if (adrift and fresh) or abs(gain) <= enough * (1 if fresh else 10 if is_refit else 1e-4):
            return Solution(estimates + step, max(0, point.deviance - gain), step, history, True)

        share, point = _halve(likelihood, point, change)
        if fresh and not share:
            return Solution(estimates, point.deviance, step, history, gain < 1e3 * enough)
        estimates = estimates + share * step
        history.append((point.deviance, estimates))
        previous_score, score = score, (likelihood.slopes(point) @ matrix).ravel()
        closing_in = share == 1 and gain < 0.15 * previous_gain
        patient = is_refit and share and iteration < (PATCHES if free is None else PATCHES_IN_TEST)
        if ((thrifty and closing_in) or patient) and not adrift:
            covariance = _bfgs(covariance, step.ravel(), previous_score - score)
        else:
            covariance = None
    return Solution(estimates, point.deviance, step, history, False)


def invert(information: Floats, free: Ints | None = None) -> Floats:
    """The estimates' covariance, with zeros for those that are not free."""
    if free is None:
        return inverse_of(steadied(information))
    covariance, block = np.zeros_like(information), np.ix_(free, free)
    covariance[block] = invert(information[block])
    return covariance


def covariance_at(likelihood: Likelihood, matrix: Floats, point: Point) -> Floats:
    return invert(likelihood.information(likelihood.pack(matrix), point))


def without(
    likelihood: Likelihood, matrix: Matrix, estimates: Floats, covariance: Floats, dropped: Ints
) -> float:
    """The deviance with the `dropped` estimates held at zero, or NaN if the refit never settles."""
    reduced = sweep(covariance, dropped)
    start = estimates.ravel() - reduced[:, dropped] @ estimates.ravel()[dropped]
    start[dropped] = reduced[dropped] = reduced[:, dropped] = 0
    free = np.delete(np.arange(estimates.size), dropped)
    solution = maximise(likelihood, matrix, start.reshape(estimates.shape), reduced, free)
    return solution.deviance if solution.converged else np.nan


def _halve(likelihood: Likelihood, point: Point, change: Floats) -> tuple[float, Point]:
    """The largest share of a step that does no harm, and where it leads."""
    for share in SHARES:
        moved = likelihood.at(point.scores + share * change)
        if moved.deviance <= point.deviance * (1 + 1e-13):
            return share, moved
    return 0, point


def _bfgs(covariance: Floats, step: Floats, fall: Floats) -> Floats | None:
    """Correct the covariance for how the score really fell along the last step."""
    curvature, expected = step @ fall, covariance @ fall
    if curvature <= 0:
        return None
    other = ((1 + fall @ expected / curvature) / 2 * step - expected) / curvature
    return np.asarray(covariance + np.array([step, other]).T @ np.array([other, step]))
