"""Selection for models fitted by maximum likelihood."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from analytics.arrays import Floats
from analytics.base.cases import Cases
from analytics.methods.numerics.gram import (
    Columns,
    quadratic_forms,
    regularise,
    score_statistics,
    square,
    sweep,
)
from analytics.methods.numerics.newton import Likelihood, Point, invert, maximise
from analytics.methods.selection.search import Fit, Search


class Derivatives(NamedTuple):
    """The log likelihood's derivatives at a fit, by every column, whether in it or not."""

    fit: Fit
    point: Point
    gradient: Floats
    information: Floats


class LikelihoodSearch(Search):
    """Ranks entries by score tests and removals by Wald tests, from one pass over the rows."""

    margin = 0.2

    def __init__(
        self, cases: Cases, matrix: Floats, likelihood: Likelihood, _: object = None
    ) -> None:
        super().__init__(cases, matrix)
        self.likelihood, self.equations = likelihood, len(likelihood.constants)
        self.packed = likelihood.pack(matrix)
        self._latest: Derivatives | None = None

    def refit(self, columns: Columns, near: Fit | None) -> Fit:
        start = covariance = point = None
        if near is not None:
            derivatives, start = self._derivatives(near), near.estimates[:, columns]
            covariance = invert(square(derivatives.information, self._indices(columns)))
            if set(near.columns) <= set(columns):  # new columns start at zero, so nothing has moved
                point = derivatives.point
        solution = maximise(
            self.likelihood, self.matrix[:, columns], start, covariance, point=point
        )
        estimates = np.zeros((self.equations, self.matrix.shape[1]))
        estimates[:, columns] = solution.estimates
        return Fit(columns, estimates, solution.deviance)

    def gains(self, fit: Fit, groups: Sequence[Columns]) -> Floats:
        inside, *others = map(self._indices, (fit.columns, *groups))
        derivatives = self._derivatives(fit)
        return score_statistics(derivatives.gradient, derivatives.information, inside, others)

    def losses(self, fit: Fit, groups: Sequence[Columns]) -> Floats:
        inside, *others = map(self._indices, (fit.columns, *groups))
        covariance = -sweep(regularise(self._derivatives(fit).information), inside)
        return quadratic_forms(fit.estimates.ravel(), covariance, others)

    def _indices(self, columns: Columns) -> Columns:
        return flat_indices(columns, self.equations, self.matrix.shape[1])

    def _derivatives(self, fit: Fit) -> Derivatives:
        if self._latest is None or self._latest.fit is not fit:
            point = self.likelihood.at(fit.estimates @ self.packed.T)
            gradient = (self.likelihood.slopes(point) @ self.packed).ravel()
            information = self.likelihood.information(self.packed, point)
            self._latest = Derivatives(fit, point, gradient, information)
        return self._latest


def flat_indices(columns: Columns, n_equations: int, width: int) -> Columns:
    """Where the columns' coefficients lie when the equations are laid end to end."""
    if n_equations == 1:
        return columns
    return [equation * width + column for equation in range(n_equations) for column in columns]
