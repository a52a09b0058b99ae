"""What a kind of model must supply for its inputs to be selected step by step."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from functools import cached_property
from math import inf, log
from typing import NamedTuple

import numpy as np
import scipy

from analytics.arrays import Floats, Ints
from analytics.base.cases import Cases
from analytics.methods.numerics.gram import Columns, compact, cross_products, sweep


class Fit(NamedTuple):
    """A model fitted to some of the columns."""

    columns: Columns  # ascending, from the constant, which is column 0
    estimates: Floats  # the last axis covers every column, with 0 for those left out
    deviance: float  # -2 log likelihood, give or take a constant


class Tests(NamedTuple):
    statistic: Floats
    df: Floats
    p: Floats


class Search(ABC):
    """Refits a model on some of the columns of `matrix`, and estimates the result of each move."""

    statistic = "Chi-square"  # or "F"
    equations = 1  # coefficients for each column
    margin = 0.0  # the share by which `gains` and `losses` may be out

    def __init__(self, cases: Cases, matrix: Floats) -> None:
        self.cases, self.matrix = cases, matrix
        self.rows = float(cases.weights.sum())  # the n of AICc and BIC
        self.room = self.rows - 1  # the most columns that the rows can support

    @abstractmethod
    def refit(self, columns: Columns, near: Fit | None) -> Fit:
        """Fit these columns, starting from `near`, which has a few more or fewer."""

    @abstractmethod
    def gains(self, fit: Fit, groups: Sequence[Columns]) -> Floats:
        """About how far the deviance would fall on adding each group: its score statistic."""

    @abstractmethod
    def losses(self, fit: Fit, groups: Sequence[Columns]) -> Floats:
        """About how far it would rise on removing each group: its Wald statistic."""

    def test(self, changes: Floats, widths: Ints, larger: Ints) -> Tests:
        """Test changes in deviance, each due to `widths` columns of a model that has `larger`."""
        df = widths * float(self.equations)
        if self.statistic == "Chi-square":
            return Tests(changes, df, scipy.special.chdtrc(df, changes))
        f = np.expm1(changes / self.rows) * (self.rows - larger) / df  # the deviance is n log(SSE)
        return Tests(f, df, scipy.special.fdtrc(df, self.rows - larger, f))

    def parameters(self, columns: int) -> int:
        return columns * self.equations

    @abstractmethod
    def errors(self, fit: Fit, cases: Cases, matrix: Floats) -> dict[str, float]:
        """The fit's "error" on any rows, and for classes its "misclassification"."""

    def figures(self, fit: Fit) -> dict[str, float]:
        """What the step history shows of a fit."""
        return {"-2LL": fit.deviance}

    def entry_details(self, fit: Fit, groups: Sequence[Columns]) -> dict[str, Floats]:
        """More columns for the table of excluded fields."""
        return {}

    def residual_variation(self, fit: Fit) -> Floats:
        """The variation in the other columns that the fit's own do not account for."""
        return sweep(self.variation, fit.columns[1:])

    @cached_property
    def variation(self) -> Floats:
        """The Gram matrix on which tolerance is judged: about the means, unless overridden."""
        return sweep(cross_products(compact(self.matrix), self.cases.weights), [0])

    @cached_property
    def squares(self) -> Floats:
        """Each column's sum of squares, which sets the size of its rounding errors."""
        return np.array([(self.cases.weights * column) @ column for column in self.matrix.T])

    @cached_property
    def penalties(self) -> dict[str, list[float]]:
        """What each information criterion adds to the deviance, by the number of columns."""
        n, counts = self.rows, list(map(self.parameters, range(self.matrix.shape[1] + 1)))
        return {
            "aic": [2.0 * k for k in counts],
            "aicc": [2 * k * n / (n - k - 1) if n > k + 1 else inf for k in counts],
            "bic": [log(n) * k for k in counts],
        }


def prediction_errors(estimates: Floats, cases: Cases) -> dict[str, float]:
    """Average squared error; for probabilities (classes by rows), misclassification too."""
    shares = cases.weights / cases.weights.sum()
    if not cases.classes:
        with np.errstate(over="ignore"):
            return {"error": float(shares @ (cases.y - estimates) ** 2)}
    residuals = estimates - (np.arange(cases.classes)[:, None] == cases.y)
    # For two classes a comparison is many times as fast as argmax.
    predicted = estimates[1] > estimates[0] if cases.classes == 2 else estimates.argmax(axis=0)
    error = ((residuals * residuals) @ shares).mean()
    return {"error": float(error), "misclassification": float(shares @ (predicted != cases.y))}
