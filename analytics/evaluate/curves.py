"""Curves that rank the rows by their probability of one class."""

from math import floor
from typing import NamedTuple, Self

import numpy as np

from analytics.arrays import Floats
from analytics.evaluate.predictions import Predictions

MOST_POINTS = 200
Curve = tuple[Floats, Floats]


class Ranking(NamedTuple):
    """Running totals from the highest cut-off down. Tied rows move together."""

    cutoffs: Floats
    hits: Floats
    misses: Floats
    spent: Floats  # every row taken has its cost
    earned: Floats  # only a hit brings its revenue

    @classmethod
    def of(
        cls,
        predictions: Predictions,
        positive: int,
        cost: Floats | float = 0.0,
        revenue: Floats | float = 0.0,
    ) -> Self:
        order = np.argsort(-predictions.probabilities[:, positive])
        scores, is_hit = predictions.probabilities[order, positive], predictions.actual == positive
        ends = np.flatnonzero(np.diff(scores, append=-np.inf))
        totals = np.zeros((4, len(ends) + 1))
        for total, amount in zip(totals, (is_hit, ~is_hit, cost, revenue * is_hit), strict=True):
            if np.any(amount):
                total[1:] = (predictions.weights * amount)[order].cumsum()[ends]
        return cls(np.append(np.inf, scores[ends]), *totals)

    @property
    def has_both(self) -> bool:
        return bool(self.hits[-1] > 0 and self.misses[-1] > 0)

    @property
    def taken(self) -> Floats:
        """The share of all rows at or above each cut-off."""
        return np.asarray((self.hits + self.misses) / (self.hits[-1] + self.misses[-1]))

    @property
    def profits(self) -> Floats:
        return self.earned - self.spent

    def place_of(self, cutoff: float) -> int:
        """The totals at this place cover the rows whose probability is at least `cutoff`."""
        return int(np.searchsorted(-self.cutoffs, -cutoff, side="right") - 1)

    def round_cutoff(self, place: int) -> float:
        """The cut-off of fewest decimals that takes the rows at this place, for someone to type."""
        exact = min(float(self.cutoffs[place]), 1.0)
        rounded = (floor(exact * 10**decimals) / 10**decimals for decimals in range(1, 16))
        return next((cutoff for cutoff in rounded if self.place_of(cutoff) == place), exact)

    def auc(self) -> float:
        if not self.has_both:
            return np.nan
        return float(np.trapezoid(self.hits, self.misses) / (self.hits[-1] * self.misses[-1]))

    def average_precision(self) -> float:
        recall, precision = self.precision_recall()
        return float(np.diff(recall, prepend=0) @ precision)

    def lift_at(self, share: float) -> float:
        return float(np.interp(share, *self.gains()) / share) if self.hits[-1] else np.nan

    def thinned(self) -> "Ranking":
        """Few enough points to draw, evenly spread along the curve, with its peaks kept."""
        if len(self.hits) <= MOST_POINTS:
            return self
        along = self.hits / self.hits[-1] + self.misses / self.misses[-1]
        even = np.searchsorted(along, np.linspace(0, along[-1], MOST_POINTS))
        keep = np.union1d(even, [self.profits.argmax(), self.separation()[1].argmax()])
        return Ranking(*(values[keep] for values in self))

    def by_percentile(self) -> "Ranking":
        """The totals at each hundredth of the rows, cutting through ties as a random draw would."""
        shares = np.linspace(0, 1, 101)
        cutoffs = self.cutoffs[np.searchsorted(self.taken, shares)]
        return Ranking(cutoffs, *(np.interp(shares, self.taken, totals) for totals in self[1:]))

    def roc(self) -> Curve:
        return self.misses / self.misses[-1], self.hits / self.hits[-1]

    def gains(self) -> Curve:
        return self.taken, self.hits / self.hits[-1]

    def response(self) -> Curve:
        return self.taken[1:], self.hits[1:] / (self.hits + self.misses)[1:]

    def lift(self) -> Curve:
        taken, rate = self.response()
        return taken, rate / rate[-1]

    def precision_recall(self) -> Curve:
        return self.hits[1:] / self.hits[-1], self.response()[1]

    def separation(self) -> Curve:
        """The highest point is the Kolmogorov-Smirnov distance."""
        false_alarms, found = self.roc()
        return self.taken, found - false_alarms

    def profit(self) -> Curve:
        return self.taken, self.profits

    def roi(self) -> Curve:
        paid = self.spent > 0
        return self.taken[paid], self.profits[paid] / self.spent[paid]


def calibration(p: Predictions, positive: int, groups: int = 10) -> Curve:
    """The mean probability and the share of hits, in groups of about equal size."""
    scores = p.probabilities[:, positive]
    group = np.searchsorted(np.quantile(scores, np.linspace(0, 1, groups + 1)[1:-1]), scores)
    sizes = np.bincount(group, p.weights)
    promised, found = (
        np.bincount(group, p.weights * values)[sizes > 0] / sizes[sizes > 0]
        for values in (scores, p.actual == positive)
    )
    return promised, found
