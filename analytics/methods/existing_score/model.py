"""An existing score as a model: estimate = slope * score + intercept, or the logistic of that."""

import numpy as np
import pandas as pd
import scipy

from analytics.arrays import Floats
from analytics.base.cases import Cases
from analytics.base.model import Model
from analytics.base.report import Chart, Report, Series
from analytics.base.variable import Variable, numbers_of
from analytics.methods.sampling import at_most

BINS = 20
MAX_DOTS = 1_000


def scores_in(variable: Variable, x: Floats) -> Floats:
    """The field's own numbers. One with few values, such as a grade, was coded as categories."""
    if not variable.is_category:
        return x[:, 0]
    values = numbers_of(pd.Series(variable.categories), variable.name)
    return np.append(values, np.nan)[np.nan_to_num(x[:, 0], nan=-1).astype(np.intp)]


class ScoreModel(Model):
    fallback = "the training rows' mean"

    def __init__(
        self, training: Cases, slope: float, intercept: float, is_fitted: bool = False
    ) -> None:
        super().__init__(training)
        self.slope, self.intercept, self.is_fitted = slope, intercept, is_fitted
        self.name = f"Existing score: {self.inputs[0].name}"
        outcomes = training.y == training.positive if training.classes else training.y
        self.mean = float(np.average(outcomes, weights=training.weights))

    def estimate(self, x: Floats) -> Floats:
        values = self.slope * scores_in(self.inputs[0], x) + self.intercept
        if not self.training.classes:
            return np.where(np.isnan(values), self.mean, values)
        p = np.where(
            np.isnan(values),
            self.mean,
            scipy.special.expit(values) if self.is_fitted else values.clip(0, 1),
        )
        return np.column_stack([1 - p, p] if self.training.positive else [p, 1 - p])

    def describe(self) -> Report:
        caution = (
            "If the scores were made with these rows' answers known, the figures flatter them."
        )
        picture = self._histogram() if self.training.classes else self._scatter_plot()
        return Report(readings=[self._reading(), caution], sections={"Scores": [picture]})

    def _reading(self) -> str:
        score, labels, positive = self.inputs[0].name, self.target.labels, self.training.positive
        if not labels:
            how = "through a line fitted to the training rows" if self.is_fitted else "as it is"
            return f"{score} predicts {self.target.name} {how}."
        if self.is_fitted:
            return (
                f"{'Higher' if self.slope >= 0 else 'Lower'} values of {score} mark “{labels[positive]}”. "
                "A logistic curve, fitted to the training rows, turns them into probabilities."
            )
        meant = labels[positive if self.slope > 0 else 1 - positive]
        return f"{score} is taken as the probability of “{meant}”."

    def _scatter_plot(self) -> Chart:
        rows, name = at_most(self.training, MAX_DOTS), self.inputs[0].name
        scores = scores_in(self.inputs[0], rows.x)
        known = ~np.isnan(scores)
        ends = np.sort(scores[known])[[0, -1] if known.any() else []]
        return Chart(
            title=f"{self.target.name} against {name}",
            x_title=name,
            y_title=self.target.name,
            series=[
                Series(kind="points", name="Training rows", x=scores[known], y=rows.y[known]),
                Series(name="Prediction", x=ends, y=self.slope * ends + self.intercept),
            ],
            note="A good score keeps the rows near the line.",
            wide=True,
        )

    def _histogram(self) -> Chart:
        rows, name = self.training, self.inputs[0].name
        scores = scores_in(self.inputs[0], rows.x)
        edges = np.histogram_bin_edges(scores[~np.isnan(scores)], BINS)
        bars = [
            Series(
                kind="bars",
                name=label,
                colour=k,
                x=(edges[:-1] + edges[1:]) / 2,
                y=np.histogram(scores, edges, weights=rows.weights * (rows.y == k))[0],
            )
            for k, label in enumerate(self.target.labels)
        ]
        note = "A good score puts the two classes at opposite ends."
        title = f"{name} by {self.target.name}"
        return Chart(
            title=title,
            note=note,
            x_title=name,
            y_title="Training rows",
            series=bars,
            wide=True,
        )
