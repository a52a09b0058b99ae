"""Curves that rank the rows by their probability of one class."""

from typing import NamedTuple, Self

import numpy as np

from analytics.arrays import Floats
from analytics.evaluate.predictions import Predictions

MOST_POINTS = 200


class Ranking(NamedTuple):
    """Running totals of hits and misses, from the highest cut-off down. Tied rows move together."""

    cutoffs: Floats
    hits: Floats
    misses: Floats

    @classmethod
    def of(cls, predictions: Predictions, positive: int) -> Self:
        order = np.argsort(-predictions.probabilities[:, positive])
        scores, weights = predictions.probabilities[order, positive], predictions.weights[order]
        is_hit = predictions.actual[order] == positive
        ends = np.flatnonzero(np.diff(scores, append=-np.inf))
        return cls(
            np.append(np.inf, scores[ends]),
            np.append(0, np.cumsum(weights * is_hit)[ends]),
            np.append(0, np.cumsum(weights * ~is_hit)[ends]),
        )

    @property
    def has_both(self) -> bool:
        return bool(self.hits[-1] > 0 and self.misses[-1] > 0)

    def auc(self) -> float:
        if not self.has_both:
            return np.nan
        return float(np.trapezoid(self.hits, self.misses) / (self.hits[-1] * self.misses[-1]))

    def thinned(self) -> "Ranking":
        """Few enough points to draw, evenly spread along the curve."""
        if len(self.hits) <= MOST_POINTS:
            return self
        along = self.hits / self.hits[-1] + self.misses / self.misses[-1]
        keep = np.unique(np.searchsorted(along, np.linspace(0, along[-1], MOST_POINTS)))
        return Ranking(*(values[keep] for values in self))

    def roc(self) -> tuple[Floats, Floats]:
        return self.misses / self.misses[-1], self.hits / self.hits[-1]

    def gains(self) -> tuple[Floats, Floats]:
        taken = self.hits + self.misses
        return taken / taken[-1], self.hits / self.hits[-1]
