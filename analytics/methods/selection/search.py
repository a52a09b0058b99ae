"""What a kind of model must supply for its inputs to be selected step by step."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from functools import cached_property
from math import inf, log
from typing import NamedTuple

import numpy as np
from scipy import special

from analytics.arrays import Floats, Ints
from analytics.base.cases import Cases
from analytics.methods.numerics.gram import Columns, compact, cross_products, sweep


class Fit(NamedTuple):
    columns: Columns  # ascending, from the constant, which is column 0
    estimates: Floats  # the last axis has a place for every column, with 0 for those left out
    deviance: float  # -2 log likelihood, give or take a constant


class Tests(NamedTuple):
    statistic: Floats
    df: Floats
    p: Floats


class Search(ABC):
    """Refits a model on some of the columns of `matrix`, and guesses quickly at its neighbours."""

    statistic = "Chi-square"
    equations = 1  # coefficients for each column
    slack = 0.0  # the share by which `gains` and `losses` may be out

    def __init__(self, cases: Cases, matrix: Floats) -> None:
        self.cases, self.matrix = cases, matrix
        self.rows = float(cases.weights.sum())  # the n of AICc and BIC
        self.room = self.rows - 1  # the most columns that the rows can support

    @abstractmethod
    def refit(self, columns: Columns, near: Fit | None) -> Fit:
        """`near` is a fit with a few columns more or fewer, from which to start."""

    @abstractmethod
    def gains(self, fit: Fit, groups: Sequence[Columns]) -> Floats:
        """About how far the deviance would fall on adding each group: its score statistic."""

    @abstractmethod
    def losses(self, fit: Fit, groups: Sequence[Columns]) -> Floats:
        """About how far it would rise on removing each group: its Wald statistic."""

    def test(self, changes: Floats, widths: Ints, larger: Ints) -> Tests:
        """Test changes in deviance, each from `widths` of the columns of a `larger` model."""
        df = widths * float(self.equations)
        return Tests(changes, df, special.chdtrc(df, changes))

    def parameters(self, columns: int) -> int:
        return columns * self.equations

    def errors(self, fit: Fit, cases: Cases, matrix: Floats) -> dict[str, float]:
        """The fit's "error" on any rows, and for classes its "misclassification"."""
        return {}

    def figures(self, fit: Fit) -> dict[str, float]:
        """What the step history shows of a fit."""
        return {"-2LL": fit.deviance}

    def details(self, fit: Fit, groups: Sequence[Columns]) -> dict[str, Floats]:
        """More columns for the table of excluded fields."""
        return {}

    def leftover(self, fit: Fit) -> Floats:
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


def f_tests(changes: Floats, widths: Ints, larger: Ints, rows: float) -> Tests:
    """For a deviance of n log(SSE), whose changes give the ratio of two sums of squares."""
    f = np.expm1(changes / rows) * (rows - larger) / widths
    return Tests(f, widths * 1.0, special.fdtrc(widths, rows - larger, f))


def prediction_errors(estimates: Floats, cases: Cases) -> dict[str, float]:
    """Average squared error; for probabilities (classes by rows), misclassification too."""
    shares = cases.weights / cases.weights.sum()
    if not cases.classes:
        with np.errstate(over="ignore"):
            return {"error": float(shares @ (cases.y - estimates) ** 2)}
    misses = estimates - (np.arange(cases.classes)[:, None] == cases.y)
    wrong = likeliest(estimates) != cases.y
    error = ((misses * misses) @ shares).mean()
    return {"error": float(error), "misclassification": float(shares @ wrong)}


def likeliest(probabilities: Floats) -> Ints:
    """Each row's class, from classes by rows. Two classes, the usual case, need no search."""
    if len(probabilities) == 2:
        return (probabilities[1] > probabilities[0]).astype(np.int64)
    return np.asarray(probabilities.argmax(axis=0))
