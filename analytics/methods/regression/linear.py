"""Linear regression: y = b0 + b1 x1 + ... + bp xp, by least squares."""

from typing import Literal

from analytics.arrays import Floats
from analytics.base.cases import Cases
from analytics.base.options import option
from analytics.base.report import Report
from analytics.methods.committee.mixin import Boostable
from analytics.methods.equations.model import OneCase
from analytics.methods.regression.counterpart import write_linear, write_penalised_linear
from analytics.methods.regression.least_squares import LeastSquaresSearch, check_target
from analytics.methods.regression.models import LinearFit
from analytics.methods.regression.penalised.model import PenalisedLinear
from analytics.methods.regression.penalised.options import PenaltyOptions, offering_a_penalty
from analytics.methods.regression.preparation import Preparation
from analytics.methods.regression.reports.linear import LinearReport
from analytics.methods.selection.selection import select
from analytics.methods.terms.options import SELECTION_HELP
from analytics.methods.terms.terms import Terms
from analytics.pycode import Script


class Linear(Boostable, PenaltyOptions):
    """Fits the straight-line equation with the smallest sum of squared errors."""

    key = "linear"
    title = "Linear regression"
    targets = ("number",)
    probes = (OneCase,)

    selection: Literal["enter", "forward", "backward", "stepwise", "best_subsets"] = option(  # type: ignore[assignment]
        "enter",
        "Selection",
        f"{SELECTION_HELP} Best subsets finds the best model of every size; it has no "
        "p values, so by default AICc chooses among them.",
    )
    auto_prepare: bool = option(
        False,
        "Prepare automatically",
        "Fills in gaps, pulls outliers in to three standard deviations, treats a number with under "
        "five values as categories, and merges categories whose means are alike.",
    )

    def fit(self, cases: Cases) -> LinearFit:
        self.check_penalty()
        check_target(cases, 1e100)
        if self.is_penalised:
            return PenalisedLinear(cases, self)
        with offering_a_penalty():
            return self._least_squares(cases)

    def counterpart(self, code: Script, model: LinearFit) -> None:
        if isinstance(model, PenalisedLinear):
            return write_penalised_linear(code, model)
        return write_linear(code, model)

    def _least_squares(self, cases: Cases) -> "LinearModel":
        method, used, preparation = self, cases, None
        if self.auto_prepare:
            preparation = Preparation.learn(cases)
            used = preparation.prepare(cases)
            references = preparation.references(cases, self.references)
            method = self.but(impute=True, references=references)
        terms, matrix = Terms.learn(used, method)
        selection, search = select(method, terms, matrix, self._search)
        estimates = search.solve(selection.columns, selection.of(matrix))
        return LinearModel(cases, self, selection, estimates, preparation)

    def _search(self, cases: Cases, matrix: Floats) -> LeastSquaresSearch:
        return LeastSquaresSearch(cases, matrix, self.precisions(cases))


class LinearModel(LinearFit):
    def describe(self) -> Report:
        return LinearReport(self).build()
