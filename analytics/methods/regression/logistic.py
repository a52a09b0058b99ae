"""Logistic regression: ln(p / (1 - p)) = b0 + b1 x1 + ... + bp xp, by maximum likelihood.

With more than two classes, each has such an equation for its odds against a base class.
"""

from functools import partial
from typing import Literal, get_args

import numpy as np

from analytics.arrays import Floats, Ints, Mask
from analytics.base.cases import Cases
from analytics.base.design import MAX_COLUMNS, TooManyColumns
from analytics.base.method import CLASSES
from analytics.base.options import option
from analytics.base.report import Notice, Report
from analytics.methods.committee.mixin import Boostable
from analytics.methods.equations.classification import check_classes
from analytics.methods.equations.model import OneCase
from analytics.methods.numerics.newton import Solution, maximise
from analytics.methods.regression.counterpart import write_logistic, write_penalised_logistic
from analytics.methods.regression.likelihoods import Multinomial, probabilities
from analytics.methods.regression.models import LogisticFit
from analytics.methods.regression.penalised.model import PenalisedLogistic
from analytics.methods.regression.penalised.options import PenaltyOptions, offering_a_penalty
from analytics.methods.regression.reports.logistic import LogisticReport
from analytics.methods.selection.likelihood_search import LikelihoodSearch
from analytics.methods.selection.search import Fit, prediction_errors
from analytics.methods.selection.selection import Selection, select
from analytics.methods.terms.contrasts import Contrast
from analytics.methods.terms.terms import Terms
from analytics.pycode import Script
from analytics.words import listed


class Logistic(Boostable, PenaltyOptions):
    """Models the log odds of each class as a straight-line equation."""

    key = "logistic"
    title = "Logistic regression"
    targets = CLASSES
    probes = (OneCase,)

    base: str | None = option(
        None,
        "Base class",
        "The class that the others are compared with. Automatic takes the first, "
        "or with two classes the one that is not positive.",
        widget="category",
    )
    contrast: Contrast = option(
        "indicator",
        "Contrast",
        "What each category is compared with: the reference (indicator, simple), the mean of all "
        "(deviation), those before (difference), those after (Helmert), or the next (repeated). "
        "Polynomial fits trends. Only the coefficients' meaning changes.",
        expert=True,
        tunable=False,
    )
    contrast_fields: tuple[str, ...] = option(
        (),
        "Contrast applies to",
        "The other categorical inputs keep indicator coding.",
        widget="fields",
        levels=("flag", "nominal", "ordinal"),
        blank="every categorical input",
        expert=True,
        when={"contrast": [name for name in get_args(Contrast) if name != "indicator"]},
    )
    scale: Literal["none", "pearson", "deviance"] = option(
        "none",
        "Scale adjustment",
        "Widens the standard errors when the target varies more than the model allows.",
        expert=True,
        tunable=False,
    )

    def fit(self, cases: Cases) -> LogisticFit:
        self.check_penalty()
        base = 1 - cases.positive if cases.classes == 2 else 0
        if self.base is not None:
            base = cases.target.index_of(self.base)
        order = np.array([base, *(k for k in range(cases.classes) if k != base)])
        if self.is_penalised:
            return PenalisedLogistic(cases, self, order)
        contrasts = dict.fromkeys(self.contrast_fields or cases.names, self.contrast)
        with offering_a_penalty():
            selection, search, matrix = self._select(cases, order, contrasts)
        solution = maximise(search.likelihood, matrix)
        return LogisticModel(cases, self, selection, solution, matrix, order)

    def counterpart(self, code: Script, model: "LogisticModel | PenalisedLogistic") -> None:
        if isinstance(model, PenalisedLogistic):
            return write_penalised_logistic(code, model)
        likelihood, scale = self.likelihood(model.order, model.terms.cases), 1.0
        if self.scale != "none":
            scale = float(LogisticReport(model, likelihood, model.solution, self.scale).scale)
        return write_logistic(code, model, likelihood, scale)

    def _select(
        self, cases: Cases, order: Ints, contrasts: dict[str, Contrast]
    ) -> tuple[Selection, "LogisticSearch", Floats]:
        """Select terms, and do so again with dummies if aliasing breaks an input's contrasts."""
        terms, matrix = Terms.learn(cases, self, contrasts)
        if (size := (cases.classes - 1) * matrix.shape[1]) > MAX_COLUMNS:
            raise TooManyColumns(
                f"The model would have {size:,} coefficients, past the limit of "
                f"{MAX_COLUMNS:,}. Use fewer inputs, or fewer classes of {cases.target.name}."
            )
        selection, search = select(self, terms, matrix, partial(LogisticSearch, self, order))
        # A dummy means the same without its sisters, which other contrasts' columns do not.
        incomplete = {
            cases.names[part.input]
            for effect, kept in selection.terms.effects.items()
            for part in terms.columns[terms.effects[effect][0]].parts
            if len(kept) < len(terms.effects[effect]) and part.is_contrast
        }
        if not incomplete or self.aliased == "last_by_name":
            return selection, search, selection.of(matrix)
        intact = {name: contrasts[name] for name in contrasts if name not in incomplete}
        selection, search, matrix = self._select(cases, order, intact)
        text = (
            f"Indicator coding is used for {listed(sorted(incomplete))}, since aliasing leaves "
            f"some {self.contrast} contrasts with no estimate."
        )
        selection.notices.append(Notice(text=text))
        return selection, search, matrix

    def needed_outcomes(self, cases: Cases) -> list[Mask]:
        return [cases.y == k for k in range(cases.classes)]

    def likelihood(self, order: Ints, cases: Cases) -> Multinomial:
        check_classes(cases)
        weights = cases.weights * self.precisions(cases)
        weights *= cases.weights.sum() / weights.sum()  # precision never changes the number of rows
        return Multinomial(np.argsort(order)[cases.y], cases.classes, weights)


class LogisticModel(LogisticFit):
    method: Logistic

    def __init__(
        self,
        training: Cases,
        method: Logistic,
        selection: Selection,
        solution: Solution,
        matrix: Floats,
        order: Ints,
    ) -> None:
        super().__init__(training, method, selection, solution.estimates, order)
        self.solution = solution
        self.check_limit(solution, matrix, "can predict a class perfectly for some rows")

    def describe(self) -> Report:
        likelihood = self.method.likelihood(self.order, self.terms.cases)
        return LogisticReport(self, likelihood, self.solution, self.method.scale).build()


class LogisticSearch(LikelihoodSearch):
    def __init__(self, method: Logistic, order: Ints, cases: Cases, matrix: Floats) -> None:
        super().__init__(cases, matrix, method.likelihood(order, cases))
        self.order = order

    def errors(self, fit: Fit, cases: Cases, matrix: Floats) -> dict[str, float]:
        if cases is not self.cases:
            return prediction_errors(probabilities(self.order, fit.estimates @ matrix.T), cases)
        p = self._derivatives(fit).point.means  # which the next step needs anyway
        return prediction_errors(np.vstack([1 - p.sum(axis=0), p])[np.argsort(self.order)], cases)
