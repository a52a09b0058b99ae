"""Weighted quantiles, and the cuts that divide a number into bins of equal count or width."""

from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np

from analytics.arrays import Floats

ROUNDING = 1e-12  # a running total this close to a share of the weight has reached it


class Distribution(NamedTuple):
    """The empirical distribution of a number. One sort serves every question, unlike np.quantile."""

    values: Floats  # in ascending order, with none missing
    cumulative: Floats  # the running total of their weights

    @classmethod
    def of(cls, values: Floats, weights: Floats | None = None) -> Self:
        ordered = np.sort(values)
        known = int(ordered.searchsorted(np.nan))  # missing values sort last
        if weights is None:
            return cls(ordered[:known], np.arange(1.0, known + 1))
        if np.ptp(weights):  # equal weights need no reordering, which is the slower sort
            weights = weights[np.argsort(values)]
        return cls(ordered[:known], weights[:known].cumsum())

    def value_at(self, weight: Floats) -> Floats:
        """The first value at which the running total reaches each `weight`."""
        return np.asarray(self.values.take(self.cumulative.searchsorted(weight), mode="clip"))

    def lower_quantiles(self, shares: Sequence[float] | Floats) -> Floats:
        """A share that falls exactly between two values gives the lower one."""
        return self.value_at(np.asarray(shares) * self.cumulative[-1] * (1 - ROUNDING))

    def quantiles(self, shares: Sequence[float] | Floats) -> Floats:
        """A share that falls exactly between two values gives their average."""
        upper = self.value_at(np.asarray(shares) * self.cumulative[-1] * (1 + ROUNDING))
        return self.lower_quantiles(shares) / 2 + upper / 2

    def equal_count_cuts(self, bins: int) -> Floats:
        """The first value of each bin after the lowest. Tied values stay in one bin."""
        ends = np.flatnonzero(self.values[1:] > self.values[:-1])
        if not len(ends):
            return np.empty(0)
        wanted = np.arange(1, bins) / bins * self.cumulative[-1]
        nearest = np.floor(np.interp(wanted, self.cumulative[ends], np.arange(len(ends))) + 0.5)
        return np.unique(self.values[ends[nearest.astype(np.intp)] + 1])

    def equal_width_cuts(self, bins: int) -> Floats:
        shares = np.arange(1, bins) / bins
        return np.unique(self.values[0] * (1 - shares) + self.values[-1] * shares)
