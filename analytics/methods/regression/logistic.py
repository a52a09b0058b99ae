"""Binary and multinomial logistic regression."""

from functools import partial
from typing import Literal

import numpy as np
import pandas as pd
from scipy import special

from analytics.arrays import Floats, Ints, Mask
from analytics.base.cases import Cases
from analytics.base.design import MOST_COLUMNS
from analytics.base.method import CLASSES
from analytics.base.options import option
from analytics.base.report import Block, Notice, Report, Table, Text
from analytics.errors import InputError
from analytics.methods.committee.mixin import Boostable
from analytics.methods.equations.classification import CutOff, check_classes
from analytics.methods.equations.model import EquationModel, OneCase
from analytics.methods.numerics.newton import Solution, maximise
from analytics.methods.regression.likelihoods import Multinomial
from analytics.methods.regression.logistic_report import LogisticReport
from analytics.methods.selection.likelihood_search import LikelihoodSearch
from analytics.methods.selection.search import Fit, prediction_errors
from analytics.methods.selection.selection import Selection, select
from analytics.methods.terms.contrasts import Contrast
from analytics.methods.terms.options import WeightedRegression
from analytics.methods.terms.terms import Terms
from analytics.words import listed, number, percent


class Logistic(Boostable, WeightedRegression):
    """Models the log odds of each class as a straight-line equation."""

    key = "logistic"
    title = "Logistic regression"
    targets = CLASSES
    probes = (CutOff, OneCase)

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
    )
    contrast_fields: tuple[str, ...] = option(
        (),
        "Contrast applies to",
        "The other categorical inputs keep indicator coding.",
        widget="fields",
        levels=("flag", "nominal", "ordinal"),
        blank="every categorical input",
        expert=True,
        when={
            "contrast": ["simple", "deviation", "difference", "helmert", "repeated", "polynomial"]
        },
    )
    scale: Literal["none", "pearson", "deviance"] = option(
        "none",
        "Scale adjustment",
        "Widens the standard errors when the target varies more than the model allows.",
        expert=True,
    )

    def fit(self, cases: Cases) -> "LogisticModel":
        base = 1 - cases.positive if cases.classes == 2 else 0
        if self.base is not None:
            base = cases.target.place(self.base)
        order = np.array([base, *(place for place in range(cases.classes) if place != base)])
        contrasts = dict.fromkeys(self.contrast_fields or cases.names, self.contrast)
        selection, search, matrix = self._select(cases, order, contrasts)
        solution = maximise(search.likelihood, matrix)
        return LogisticModel(cases, self, selection, order, solution, matrix)

    def _select(
        self, cases: Cases, order: Ints, contrasts: dict[str, Contrast]
    ) -> tuple[Selection, "LogisticSearch", Floats]:
        terms, matrix = Terms.learn(cases, self, contrasts)
        if (size := (cases.classes - 1) * matrix.shape[1]) > MOST_COLUMNS:
            raise InputError(
                f"The model would have {size:,} coefficients, past the limit of "
                f"{MOST_COLUMNS:,}. Use fewer inputs, or fewer classes of {cases.target.name}."
            )
        selection, search = select(self, terms, matrix, partial(LogisticSearch, self, order))
        # A dummy means the same without its sisters, which other contrasts' columns do not.
        incomplete = {
            cases.names[part.input]
            for effect, own in selection.terms.effects.items()
            for part in terms.columns[terms.effects[effect][0]].parts
            if len(own) < len(terms.effects[effect]) and part.is_contrast
        }
        if not incomplete or self.aliased == "last_by_name":
            return selection, search, selection.of(matrix)
        plainer = {name: own for name, own in contrasts.items() if name not in incomplete}
        selection, search, matrix = self._select(cases, order, plainer)
        text = (
            f"Indicator coding is used for {listed(sorted(incomplete))}, since aliasing leaves "
            f"some {self.contrast} contrasts with no estimate."
        )
        selection.notices.append(Notice(text=text))
        return selection, search, matrix

    def needed_outcomes(self, cases: Cases) -> list[Mask]:
        return [cases.y == place for place in range(cases.classes)]

    def likelihood(self, order: Ints, cases: Cases) -> Multinomial:
        check_classes(cases)
        weights = cases.weights * self.precisions(cases)
        weights *= cases.weights.sum() / weights.sum()  # precision never changes the number of rows
        return Multinomial(np.argsort(order)[cases.y], cases.classes, weights)


class LogisticSearch(LikelihoodSearch):
    def __init__(self, method: Logistic, order: Ints, cases: Cases, matrix: Floats) -> None:
        super().__init__(
            cases, matrix, method.likelihood(order, cases), partial(probabilities, order)
        )
        self.ranks = np.argsort(order)

    def errors(self, fit: Fit, cases: Cases, matrix: Floats) -> dict[str, float]:
        if cases is not self.cases:
            return super().errors(fit, cases, matrix)
        others = self._derivatives(fit).point.means  # which the next step needs anyway
        return prediction_errors(np.vstack([1 - others.sum(axis=0), others])[self.ranks], cases)


def probabilities(order: Ints, log_odds: Floats) -> Floats:
    """Classes by rows. `order` lists the base class, then the class of each equation."""
    every = np.zeros((len(order), log_odds.shape[1]))
    every[order[1:]] = log_odds
    return np.asarray(special.softmax(every, axis=0))


class LogisticModel(EquationModel):
    def __init__(
        self,
        training: Cases,
        method: Logistic,
        selection: Selection,
        order: Ints,
        solution: Solution,
        matrix: Floats,
    ) -> None:
        self.base, *self.others = (training.target.labels[place] for place in order)
        outcomes = [f"log odds of “{label}”" for label in self.others]
        super().__init__(training, selection, solution.estimates, outcomes)
        self.method, self.order, self.solution = method, order, solution
        self.check_limit(solution, matrix, "can predict a class perfectly for some rows")

    def estimate(self, x: Floats) -> Floats:
        return probabilities(self.order, self.scores(x)).T

    def describe(self) -> Report:
        return LogisticReport(self).build()

    def conclude(self, x: Floats) -> list[Block]:
        log_odds, p = np.append(0, self.scores(x)), self.estimate(x)[0][self.order]
        with np.errstate(over="ignore"):
            odds = np.exp(log_odds)
        labels = pd.Index([self.base, *self.others], name="Class")
        frame = pd.DataFrame({"Log odds": log_odds, "Odds": odds, "Probability": p}, labels)
        top = p.argmax()
        text = (
            f"The model predicts “{labels[top]}”, with probability {number(odds[top])} ÷ "
            f"{number(odds.sum())} = {percent(p[top])}."
        )
        note = f"Odds = exp(log odds), against “{self.base}”. Each probability is the odds over their sum."
        return [Text(text=text), Table.of("From log odds to probability", frame, note=note)]
