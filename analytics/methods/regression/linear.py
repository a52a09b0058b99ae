"""Linear regression by least squares."""

from typing import Literal

import numpy as np

from analytics.arrays import Floats
from analytics.base.cases import Cases
from analytics.base.options import option
from analytics.base.report import Block, Report, Text
from analytics.methods.committee.mixin import Boostable
from analytics.methods.equations.model import EquationModel, OneCase
from analytics.methods.regression.least_squares import LeastSquares, check_target
from analytics.methods.regression.linear_report import LinearReport
from analytics.methods.regression.preparation import Preparation
from analytics.methods.selection.selection import Selection, select
from analytics.methods.terms.options import SELECTION_HELP, WeightedRegression
from analytics.methods.terms.terms import Terms
from analytics.words import number


class Linear(Boostable, WeightedRegression):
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

    def fit(self, cases: Cases) -> "LinearModel":
        check_target(cases, 1e100)
        method, used, preparation = self, cases, None
        if self.auto_prepare:
            preparation = Preparation.learn(cases)
            used = preparation.prepare(cases)
            method = self.but(
                impute=True, references=preparation.references(cases, self.references)
            )
        terms, matrix = Terms.learn(used, method)
        selection, search = select(method, terms, matrix, self._search)
        estimates = search.solve(selection.columns, selection.of(matrix))
        return LinearModel(cases, selection, estimates, self.precisions(terms.cases), preparation)

    def _search(self, cases: Cases, matrix: Floats) -> LeastSquares:
        return LeastSquares(cases, matrix, self.precisions(cases))


class LinearModel(EquationModel):
    def __init__(
        self,
        training: Cases,
        selection: Selection,
        estimates: Floats,
        precisions: Floats,
        preparation: Preparation | None,
    ) -> None:
        super().__init__(training, selection, estimates[None], [training.target.name])
        self.precisions, self.preparation = precisions, preparation
        if preparation:
            self.note(
                "Categories were merged by looking at the target, so their p values are too small. "
                "Judge the model on test rows."
            )

    def recode(self, x: Floats) -> Floats:
        return self.preparation.apply(x) if self.preparation else x

    def estimate(self, x: Floats) -> Floats:
        return np.asarray(self.scores(x)[0])

    def describe(self) -> Report:
        return LinearReport(self).build()

    def conclude(self, x: Floats) -> list[Block]:
        value = number(self.estimate(x)[0], 6)
        return [Text(text=f"The predicted {self.target.name} is the sum of the terms: {value}.")]
