"""A mean in each group, with its interval, and a test of each group against the other rows.

A rate is the mean of ones and zeros. SciPy's tests take neither weights nor rows that belong
together, so these are written for effective numbers of rows, which may be fractions.
"""

from dataclasses import dataclass
from functools import partial

import numpy as np
import scipy  # its modules load on first use, which spares the web server

from analytics.arrays import Floats, Ints, Mask
from analytics.evaluate.significance import LEVEL
from analytics.stats.intervals import wilson_interval

MIN_TESTED = 5  # effective rows, in the group and outside it


@dataclass(frozen=True)
class GroupMeans:
    """Each array has an item for each group. A group with no rows has NaN."""

    rows: Floats  # by weight
    effective: Floats  # the number of independent rows that would tell as much
    means: Floats
    others: Floats  # the mean of all the rows outside the group
    low: Floats
    high: Floats
    p: Floats  # two-sided, for the group against those rows; NaN if either has too few

    @property
    def tests(self) -> int:
        """How many comparisons `p` holds. Two groups make only one between them."""
        tested = int(np.isfinite(self.p).sum())
        return min(tested, 1) if np.count_nonzero(self.rows) == 2 else tested


@dataclass(frozen=True)
class GroupedRows:
    codes: Ints  # each row's group
    size: int  # the number of groups
    weights: Floats
    units: Ints | None = None  # equal for rows that are not independent, such as one customer's

    def take(self, rows: Mask) -> "GroupedRows":
        units = None if self.units is None else self.units[rows]
        return GroupedRows(self.codes[rows], self.size, self.weights[rows], units)

    @np.errstate(divide="ignore", invalid="ignore")
    def means_of(self, values: Floats | Mask) -> GroupMeans:
        """Wilson's intervals and G tests for true and false, or else t intervals and t tests."""
        is_rate, values, weights = values.dtype == np.bool_, values.astype(np.float64), self.weights
        rows, sums = self._totals(weights), self._totals(weights * values)
        means, others = sums / rows, _outside(sums) / _outside(rows)
        deviations = values - sums.sum() / rows.sum()
        n, n_others = self._effective_rows(deviations)
        if is_rate:
            low, high = np.where(rows > 0, wilson_interval(means * n, n, 95), np.nan)
            low, high, p = (
                low.clip(0, means),
                high.clip(means, 1),
                _g_test(means, n, others, n_others),
            )
        else:
            own = self._totals(weights * (values - means[self.codes]) ** 2) / rows * n / (n - 1)
            margin = scipy.special.stdtrit(n - 1, 1 - LEVEL / 2) * np.sqrt(own / n)
            low, high = means - margin, means + margin
            squares = self._totals(weights * deviations**2)
            overall, outside = squares.sum() / rows.sum(), _outside(squares) / _outside(rows)
            # A small group of skewed values often shows too little spread, so none is given less
            # than all the rows have. Without that, chance passes for a difference far too often.
            variance = np.fmax(own, overall) / n + np.fmax(outside, overall) / n_others
            gaps = np.where(np.isclose(means, others, rtol=1e-9, atol=0), 0, means - others)
            t = np.nan_to_num(np.abs(gaps) / np.sqrt(variance))
            p = 2 * scipy.special.stdtr(np.minimum(n, n_others) - 1, -t)
        is_tested = np.minimum(n, n_others) >= MIN_TESTED
        return GroupMeans(rows, n, means, others, low, high, np.where(is_tested, p, np.nan))

    def _totals(self, amounts: Floats) -> Floats:
        return np.asarray(np.bincount(self.codes, amounts, self.size), np.float64)

    def _effective_rows(self, deviations: Floats) -> tuple[Floats, Floats]:
        """Kish's effective sample size, in each group and outside it.

        A whole weight counts as that many rows. Fractions cannot be counts, so uneven ones count
        for less. So do the rows of one unit, as far as their deviations are alike.
        """
        weights = self.weights
        rows = self._totals(weights)
        squares = weights**2 if (weights % 1).any() else weights
        spread = self._totals(squares)
        if self.units is not None and len(weights):
            cells, cell = np.unique(self.units * self.size + self.codes, return_inverse=True)
            by_cell = partial(np.bincount, cell)
            pairs = np.bincount(cells % self.size, by_cell(weights) ** 2, self.size) - spread
            products = (by_cell(weights * deviations) ** 2).sum() - squares @ deviations**2
            correlation = products / pairs.sum() / np.average(deviations**2, weights=weights)
            spread = spread + np.nan_to_num(correlation).clip(0, 1) * pairs
        return (
            np.fmin(rows**2 / spread, rows),
            np.fmin(_outside(rows) ** 2 / _outside(spread), _outside(rows)),
        )


def holm(p: Floats) -> Floats:
    """Holm's adjustment of several p values for their number. NaN is a test that was not made."""
    order = np.argsort(p)[: np.isfinite(p).sum()]
    adjusted = np.full(len(p), np.nan)
    adjusted[order] = np.maximum.accumulate(p[order] * np.arange(len(order), 0, -1)).clip(0, 1)
    return adjusted


def _outside(totals: Floats) -> Floats:
    return np.asarray(totals.sum() - totals)


def _g_test(rate: Floats, n: Floats, other_rate: Floats, other_n: Floats) -> Floats:
    """The likelihood-ratio test of two rates, with Yates's correction, which is near Fisher's."""
    sizes = np.array([[n], [other_n]])
    observed = np.array([[rate, 1 - rate], [other_rate, 1 - other_rate]]).clip(0, 1) * sizes
    expected = sizes * observed.sum(axis=0) / (n + other_n)
    observed += (expected - observed).clip(-0.5, 0.5)
    g = 2 * scipy.special.rel_entr(observed, expected).sum(axis=(0, 1))
    return np.asarray(scipy.special.chdtrc(1, g.clip(0)))
