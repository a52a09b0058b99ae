"""Generalised linear models: a straight-line equation for a function of the target's mean."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

import numpy as np

from analytics.arrays import Floats, Ints, Mask
from analytics.base.cases import Cases
from analytics.base.options import option
from analytics.base.report import Block, Report, Text
from analytics.errors import InputError
from analytics.methods.committee.mixin import Boostable
from analytics.methods.equations.model import EquationModel, OneCase
from analytics.methods.numerics.gram import Columns
from analytics.methods.numerics.newton import Solution, maximise
from analytics.methods.regression.glm_report import GlmReport
from analytics.methods.regression.least_squares import PERFECT, check_target
from analytics.methods.regression.likelihoods import ExponentialFamily, Family, Link, link_named
from analytics.methods.selection.likelihood_search import LikelihoodSearch
from analytics.methods.selection.search import Fit, Tests, f_tests
from analytics.methods.selection.selection import Selection, select
from analytics.methods.terms.options import WeightedRegression
from analytics.methods.terms.terms import Terms
from analytics.words import number

OUTCOMES = {"identity": "{}", "log": "log({})", "inverse": "1 / {}", "square_root": "√{}"}
UNDOINGS = {"identity": "the sum, {}", "log": "exp({})", "inverse": "1 ÷ {}", "square_root": "{}²"}


class Glm(Boostable, WeightedRegression):
    """Regression for counts and skewed amounts, whose spread grows with their mean."""

    key = "glm"
    title = "Generalised linear model"
    targets = ("number",)
    competes = False  # at its defaults it is the linear model
    probes = (OneCase,)

    family: Family = option(
        "normal",
        "Distribution",
        "Normal has a constant spread. Poisson suits counts. Gamma suits positive, skewed amounts.",
    )
    link: Link | None = option(
        None,
        "Link",
        "The function of the mean that the equation gives. With log, effects multiply. "
        "Automatic takes identity for the normal distribution, and log for the others.",
    )
    scale: Literal["pearson", "deviance"] | None = option(
        None,
        "Scale estimate",
        "How the spread is estimated for tests. Automatic fixes it at 1 for Poisson, "
        "and otherwise uses Pearson's chi-square.",
        expert=True,
    )

    @property
    def chosen_link(self) -> Link:
        return self.link or ("identity" if self.family == "normal" else "log")

    @property
    def has_scale(self) -> bool:
        return self.family != "poisson" or self.scale is not None

    def fit(self, cases: Cases) -> "GlmModel":
        terms, matrix = Terms.learn(cases, self)
        selection, search = select(self, terms, matrix, self._search)
        matrix = selection.of(matrix)
        return GlmModel(cases, self, selection, maximise(search.likelihood, matrix), matrix)

    def needed_outcomes(self, cases: Cases) -> list[Mask]:
        return [cases.y > 0] if self.chosen_link == "log" else []

    def likelihood(self, cases: Cases) -> ExponentialFamily:
        check_target(cases, 1e30)
        name, lowest = cases.target.name, cases.y.min()
        if (self.family == "poisson" and lowest < 0) or (self.family == "gamma" and lowest <= 0):
            raise InputError(
                f"{name} goes down to {number(lowest)}, which the {self.family.capitalize()} "
                "distribution does not allow. Choose another distribution."
            )
        weights = cases.weights * self.precisions(cases)
        if self.chosen_link != "identity" and weights @ cases.y <= 0:
            raise InputError(f"This link needs a positive mean, which {name} lacks. Use identity.")
        return ExponentialFamily(cases.y, weights, self.family, self.chosen_link)

    def _search(self, cases: Cases, matrix: Floats) -> LikelihoodSearch:
        likelihood = self.likelihood(cases)

        def predict(scores: Floats) -> Floats:
            return Response.of(likelihood, scores[0]).means(scores[0])

        return (ScaledSearch if self.has_scale else CountSearch)(cases, matrix, likelihood, predict)


class CountSearch(LikelihoodSearch):
    def figures(self, fit: Fit) -> dict[str, float]:
        return {"Deviance": fit.deviance}


class ScaledSearch(LikelihoodSearch):
    """With the scale unknown, deviances are compared by their ratio, as sums of squares are."""

    statistic = "F"

    def refit(self, columns: Columns, near: Fit | None) -> Fit:
        fit = super().refit(columns, near)
        return fit._replace(deviance=float(self._profile(fit.deviance)))

    def gains(self, fit: Fit, groups: Sequence[Columns]) -> Floats:
        after = self._profile(self._plain(fit) - super().gains(fit, groups))
        return np.maximum(fit.deviance - after, 0)

    def losses(self, fit: Fit, groups: Sequence[Columns]) -> Floats:
        after = self._profile(self._plain(fit) + super().losses(fit, groups))
        return np.maximum(after - fit.deviance, 0)

    def test(self, changes: Floats, widths: Ints, larger: Ints) -> Tests:
        return f_tests(changes, widths, larger, self.rows)

    def figures(self, fit: Fit) -> dict[str, float]:
        return {"Deviance": self._plain(fit)}

    def _profile(self, deviance: Floats | float) -> Floats:
        floor = PERFECT * self.likelihood.null.deviance
        return np.asarray(self.rows * np.log(np.maximum(deviance, floor) / self.rows))

    def _plain(self, fit: Fit) -> float:
        return float(self.rows * np.exp(fit.deviance / self.rows))


class Response(NamedTuple):
    """From the equation's score to a mean. Scores are first cut to the range where one exists."""

    link: Link
    low: float = -np.inf
    high: float = np.inf

    @classmethod
    def of(cls, likelihood: ExponentialFamily, scores: Floats) -> "Response":
        if likelihood.link == "log":
            return cls("log", high=300)
        if likelihood.link == "inverse":  # the mean has a pole at zero
            return cls("inverse", low=scores[scores > 0].min(initial=likelihood.constants[0]) / 10)
        return cls(likelihood.link, low=0 if likelihood.positive_scores else -np.inf)

    def means(self, scores: Floats) -> Floats:
        return np.asarray(link_named(self.link).inverse(np.clip(scores, self.low, self.high)))


class GlmModel(EquationModel):
    def __init__(
        self, training: Cases, method: Glm, selection: Selection, solution: Solution, matrix: Floats
    ) -> None:
        outcome = OUTCOMES[method.chosen_link].format(training.target.name)
        super().__init__(training, selection, solution.estimates, [outcome])
        self.method = method
        self.response = Response.of(method.likelihood(self.terms.cases), matrix @ self.estimates[0])
        if method.chosen_link == "log":
            self.check_limit(
                solution, matrix, f"picks out rows where {self.target.name} is always zero"
            )
        elif not solution.converged:
            self.note_unsettled(solution, "the log link, or fewer inputs")

    def estimate(self, x: Floats) -> Floats:
        return self.response.means(self.scores(x)[0])

    def describe(self) -> Report:
        return GlmReport(self).build()

    def conclude(self, x: Floats) -> list[Block]:
        score = np.clip(self.scores(x)[0, 0], self.response.low, self.response.high)
        working = UNDOINGS[self.response.link].format(number(score, 6))
        if self.response.link != "identity":
            working += f" = {number(self.estimate(x)[0], 6)}"
        return [Text(text=f"The predicted {self.target.name} is {working}.")]
