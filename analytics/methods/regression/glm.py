"""Generalised linear models: link(mean of y) = b0 + b1 x1 + ... + bp xp, by maximum likelihood."""

from collections.abc import Sequence
from typing import Literal

import numpy as np

from analytics.arrays import Floats, Mask
from analytics.base.cases import Cases
from analytics.base.options import option
from analytics.base.report import Report
from analytics.errors import InputError
from analytics.methods.committee.mixin import Boostable
from analytics.methods.equations.model import OneCase
from analytics.methods.numerics.gram import Columns
from analytics.methods.numerics.newton import maximise
from analytics.methods.regression.counterpart import write_glm
from analytics.methods.regression.least_squares import PERFECT_FIT, check_target
from analytics.methods.regression.likelihoods import ExponentialFamily, Family, Link, Response
from analytics.methods.regression.models import GlmFit
from analytics.methods.regression.options import WeightedRegression
from analytics.methods.regression.reports.glm import GlmReport
from analytics.methods.selection.likelihood_search import LikelihoodSearch
from analytics.methods.selection.search import Fit, prediction_errors
from analytics.methods.selection.selection import select
from analytics.methods.terms.terms import Terms
from analytics.pycode import Script
from analytics.words import number


class Glm(Boostable, WeightedRegression):
    """Regression for counts and skewed amounts, whose spread grows with their mean."""

    key = "glm"
    title = "Generalised linear model"
    targets = ("number",)
    auto_by_default = False  # at its defaults it is the linear model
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
        tunable=False,
    )

    @property
    def chosen_link(self) -> Link:
        return self.link or ("identity" if self.family == "normal" else "log")

    @property
    def chosen_scale(self) -> str | None:
        """How the scale is estimated; None where it is fixed at 1."""
        return self.scale or (None if self.family == "poisson" else "pearson")

    def fit(self, cases: Cases) -> "GlmModel":
        terms, matrix = Terms.learn(cases, self)
        selection, search = select(self, terms, matrix, self._search)
        matrix = selection.of(matrix)
        solution = maximise(search.likelihood, matrix)
        return GlmModel(cases, self, selection, solution, matrix, search.likelihood)

    def counterpart(self, code: Script, model: GlmFit) -> None:
        write_glm(code, model, self.likelihood(model.terms.cases), self.chosen_scale)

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

    def _search(self, cases: Cases, matrix: Floats) -> "GlmSearch":
        search = ScaledSearch if self.chosen_scale else GlmSearch
        return search(cases, matrix, self.likelihood(cases))


class GlmModel(GlmFit):
    method: Glm

    def describe(self) -> Report:
        likelihood = self.method.likelihood(self.terms.cases)
        return GlmReport(self, likelihood, self.method.chosen_scale).build()


class GlmSearch(LikelihoodSearch):
    likelihood: ExponentialFamily

    def errors(self, fit: Fit, cases: Cases, matrix: Floats) -> dict[str, float]:
        scores = (fit.estimates @ matrix.T)[0]
        return prediction_errors(Response.of(self.likelihood, scores).means(scores), cases)

    def figures(self, fit: Fit) -> dict[str, float]:
        return {"Deviance": fit.deviance}


class ScaledSearch(GlmSearch):
    """With the scale unknown, a deviance D counts as n log(D / n), as a sum of squares does."""

    statistic = "F"

    def refit(self, columns: Columns, near: Fit | None) -> Fit:
        fit = super().refit(columns, near)
        return fit._replace(deviance=float(self._log_deviance(fit.deviance)))

    def gains(self, fit: Fit, groups: Sequence[Columns]) -> Floats:
        after = self._log_deviance(self._raw_deviance(fit) - super().gains(fit, groups))
        return np.maximum(fit.deviance - after, 0)

    def losses(self, fit: Fit, groups: Sequence[Columns]) -> Floats:
        after = self._log_deviance(self._raw_deviance(fit) + super().losses(fit, groups))
        return np.maximum(after - fit.deviance, 0)

    def figures(self, fit: Fit) -> dict[str, float]:
        return {"Deviance": self._raw_deviance(fit)}

    def _log_deviance(self, deviance: Floats | float) -> Floats:
        floor = PERFECT_FIT * self.likelihood.null.deviance
        return self.rows * np.log(np.maximum(deviance, floor) / self.rows)

    def _raw_deviance(self, fit: Fit) -> float:
        return self.rows * np.exp(fit.deviance / self.rows)
