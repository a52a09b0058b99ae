"""The three fitted regressions. Each turns the scores of its equations into a prediction."""

import numpy as np
import pandas as pd

from analytics.arrays import Floats, Ints
from analytics.base.cases import Cases
from analytics.base.report import Block, Table, Text
from analytics.methods.equations.model import EquationModel
from analytics.methods.numerics.newton import Solution
from analytics.methods.one_row import verdict
from analytics.methods.regression.likelihoods import ExponentialFamily, Response, probabilities
from analytics.methods.regression.options import WeightedRegression
from analytics.methods.regression.preparation import Preparation
from analytics.methods.selection.selection import Selection
from analytics.words import number, percent

LINKS = {"identity": "{}", "log": "log({})", "inverse": "1 / {}", "square_root": "√{}"}
INVERSES = {"identity": "the sum, {}", "log": "exp({})", "inverse": "1 ÷ {}", "square_root": "{}²"}


class LinearFit(EquationModel):
    """Predicts y = b0 + b1 x1 + ... + bp xp."""

    def __init__(
        self,
        training: Cases,
        method: WeightedRegression,
        selection: Selection,
        estimates: Floats,
        preparation: Preparation | None,
    ) -> None:
        super().__init__(training, selection, estimates[None], [training.target.name])
        self.method, self.preparation = method, preparation
        if preparation:
            self.note(
                "Categories were merged by looking at the target, so their p values are too small. "
                "Judge the model on test rows."
            )

    def _recode(self, x: Floats) -> Floats:
        return self.preparation.apply(x) if self.preparation else x

    def estimate(self, x: Floats) -> Floats:
        return self.scores(x)[0]

    def conclude(self, x: Floats) -> list[Block]:
        value = number(self.estimate(x)[0], 6)
        return [Text(text=f"The predicted {self.target.name} is the sum of the terms: {value}.")]


class LogisticFit(EquationModel):
    """For each class but the base, ln(P(class) / P(base)) = b0 + b1 x1 + ... + bp xp."""

    def __init__(
        self,
        training: Cases,
        method: WeightedRegression,
        selection: Selection,
        estimates: Floats,
        order: Ints,
    ) -> None:
        outcomes = [f"log odds of “{training.target.labels[k]}”" for k in order[1:]]
        super().__init__(training, selection, estimates, outcomes)
        self.order = order  # the base class, then the class of each equation
        self.method = method

    def estimate(self, x: Floats) -> Floats:
        return probabilities(self.order, self.scores(x)).T

    def conclude(self, x: Floats) -> list[Block]:
        log_odds, p = np.append(0, self.scores(x)), self.estimate(x)[0][self.order]
        with np.errstate(over="ignore"):
            odds = np.exp(log_odds)
        labels = pd.Index(self.target.labels, name="Class")[self.order]
        columns = self.probability_columns(self.estimate(x)[0])
        columns = {name: own[self.order] for name, own in columns.items()}
        frame = pd.DataFrame({"Log odds": log_odds, "Odds": odds} | columns, labels)
        top = p.argmax()
        text = (
            f"The model predicts “{labels[top]}”, with probability {number(odds[top])} ÷ "
            f"{number(odds.sum())} = {percent(p[top])}."
        )
        if self.rule.is_active:
            text = f"The model predicts {verdict(self, x)}."
        note = f"Odds = exp(log odds), against “{labels[0]}”. Each probability is the odds over their sum."
        return [Text(text=text), Table.of("From log odds to probability", frame, note=note)]


class GlmFit(EquationModel):
    """Predicts the mean for which link(mean) = b0 + b1 x1 + ... + bp xp."""

    def __init__(
        self,
        training: Cases,
        method: WeightedRegression,
        selection: Selection,
        solution: Solution,
        matrix: Floats,
        likelihood: ExponentialFamily,
    ) -> None:
        link, name = likelihood.link, training.target.name
        super().__init__(training, selection, solution.estimates, [LINKS[link].format(name)])
        self.method = method
        self.response = Response.of(likelihood, matrix @ self.estimates[0])
        if link == "log":
            self.check_limit(solution, matrix, f"picks out rows where {name} is always zero")
        elif not solution.converged:
            self._warn_not_converged(solution, "the log link, or fewer inputs")

    def estimate(self, x: Floats) -> Floats:
        return self.response.means(self.scores(x)[0])

    def conclude(self, x: Floats) -> list[Block]:
        score = np.clip(self.scores(x)[0, 0], self.response.low, self.response.high)
        working = INVERSES[self.response.link].format(number(score, 6))
        if self.response.link != "identity":
            working += f" = {number(self.estimate(x)[0], 6)}"
        return [Text(text=f"The predicted {self.target.name} is {working}.")]
