"""Selection and tests for models fitted by maximum likelihood."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import special

from analytics.arrays import Floats
from analytics.base.cases import Cases
from analytics.base.progress import report_progress
from analytics.base.report import Table
from analytics.methods.numerics.gram import (
    Columns,
    quadratic_forms,
    score_statistics,
    square,
    wald_statistics,
)
from analytics.methods.numerics.newton import Likelihood, Point, invert, maximise, without
from analytics.methods.selection.search import Fit, Search, prediction_errors
from analytics.methods.terms.terms import Terms

Z_95 = special.ndtri(0.975)
MOST_REFIT_WORK = 1e11  # effects by rows by coefficients squared
RIDGE = 0.1  # of the information in one row


class Derivatives(NamedTuple):
    """At a fit, over all the columns, whether in it or not."""

    fit: Fit
    point: Point
    score: Floats
    information: Floats


class LikelihoodSearch(Search):
    """One pass over the rows gives the score test of every candidate, with no refitting."""

    slack = 0.2

    def __init__(
        self,
        cases: Cases,
        matrix: Floats,
        likelihood: Likelihood,
        predict: Callable[[Floats], Floats],
    ) -> None:
        super().__init__(cases, matrix)
        self.likelihood, self.predict = likelihood, predict
        self.equations = len(likelihood.constants)
        self.packed = likelihood.pack(matrix)
        self._known: Derivatives | None = None

    def refit(self, columns: Columns, near: Fit | None) -> Fit:
        start = covariance = warm = None
        if near is not None:
            known, start = self._derivatives(near), near.estimates[:, columns]
            covariance = invert(square(known.information, self._places(columns)))
            if set(near.columns) <= set(columns):  # new columns start at zero, so nothing has moved
                warm = known.point
        solution = maximise(self.likelihood, self.matrix[:, columns], start, covariance, warm=warm)
        estimates = np.zeros((self.equations, self.matrix.shape[1]))
        estimates[:, columns] = solution.estimates
        return Fit(columns, estimates, solution.deviance)

    def gains(self, fit: Fit, groups: Sequence[Columns]) -> Floats:
        inside, *others = map(self._places, (fit.columns, *groups))
        known = self._derivatives(fit)
        return score_statistics(known.score, known.information, inside, others)

    def losses(self, fit: Fit, groups: Sequence[Columns]) -> Floats:
        inside, *others = map(self._places, (fit.columns, *groups))
        return wald_statistics(
            fit.estimates.ravel(), self._derivatives(fit).information, inside, others
        )

    def errors(self, fit: Fit, cases: Cases, matrix: Floats) -> dict[str, float]:
        return prediction_errors(self.predict(fit.estimates @ matrix.T), cases)

    def _places(self, columns: Columns) -> Columns:
        return places(columns, self.equations, self.matrix.shape[1])

    def _derivatives(self, fit: Fit) -> Derivatives:
        if self._known is None or self._known.fit is not fit:
            point = self.likelihood.at(fit.estimates @ self.packed.T)
            score = (self.likelihood.slopes(point) @ self.packed).ravel()
            self._known = Derivatives(
                fit, point, score, self.likelihood.information(self.packed, point)
            )
        return self._known


def places(columns: Columns, equations: int, width: int) -> Columns:
    """Where the columns' coefficients lie when the equations are laid end to end."""
    if equations == 1:
        return columns
    return [equation * width + column for equation in range(equations) for column in columns]


def wald_columns(b: Floats, errors: Floats) -> dict[str, Floats]:
    with np.errstate(divide="ignore", invalid="ignore"):  # a perfect fit has no error
        wald = (b / errors) ** 2
    return {"B": b, "Std. error": errors, "Wald": wald, "p": special.chdtrc(1, wald)}


def ratio_table(tests: pd.DataFrame) -> Table:
    blank = (
        "A blank test needs a refit that did not settle, or that would take minutes in so wide a "
        "model. See the Wald tests, or use fewer inputs."
    )
    return Table.of("Likelihood-ratio tests", tests, note=blank * bool(tests["p"].isna().any()))


def effect_tests(
    terms: Terms, likelihood: Likelihood, estimates: Floats, covariance: Floats, scale: float
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Likelihood-ratio tests, which refit without each effect in turn, and Wald tests."""
    rows, matrix = len(terms.cases), likelihood.pack(terms.matrix(terms.cases.x))
    groups = [places(own, *estimates.shape) for own in terms.effects.values()]
    point, reduced = likelihood.at(estimates @ matrix.T), np.full(len(groups), np.nan)
    # A ridge keeps the refits from leaping along the directions that separation has left flat.
    information = likelihood.information(matrix, point)
    information += RIDGE * np.median(information.diagonal()) / rows * np.eye(len(information))
    guide = invert(information)
    # With few rows to a coefficient no refit settles quickly, and a wide model has hundreds.
    work = len(groups) * rows * estimates.size**2
    affordable = work < MOST_REFIT_WORK or rows >= 10 * estimates.size
    for at, group in enumerate(groups if affordable else ()):
        report_progress(at / len(groups), "Testing each effect")
        reduced[at] = without(likelihood, matrix, estimates, guide, np.array(group))
    index = pd.Index([terms.effect_name(effect) for effect in terms.effects], name="Effect")
    df = np.array([len(group) for group in groups])
    change = np.maximum(0, reduced - point.deviance) / scale
    wald = quadratic_forms(estimates.ravel(), covariance, groups) / scale
    ratio = {
        "-2LL without it": reduced,
        "Chi-square": change,
        "df": df,
        "p": special.chdtrc(df, change),
    }
    return (
        pd.DataFrame(ratio, index),
        pd.DataFrame({"Wald": wald, "df": df, "p": special.chdtrc(df, wald)}, index),
    )
