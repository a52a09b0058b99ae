"""A rule's measures, which all follow from the four counts of its 2 by 2 table."""

from math import comb, exp, lgamma
from typing import NamedTuple

import numpy as np

from analytics.arrays import Floats, Ints
from analytics.kernels import jit, jit_inner

ALPHA = 0.05


class RuleCounts(NamedTuple):
    """For each rule "if A then C", how many baskets hold both, hold A and hold C, out of how many."""

    both: Floats
    antecedent: Floats
    consequent: Floats
    total: Floats | float

    def take(self, rows: Ints) -> "RuleCounts":
        return RuleCounts(*(values[rows] for values in np.broadcast_arrays(*self)))

    @property
    def support(self) -> Floats:
        """P(A and C)"""
        return self.both / self.total

    @property
    def confidence(self) -> Floats:
        """P(C | A)"""
        return _ratio(self.both, self.antecedent)

    @property
    def lift(self) -> Floats:
        """P(C | A) / P(C)"""
        return _ratio(self.both, self.expected)

    @property
    def leverage(self) -> Floats:
        """P(A and C) - P(A) P(C)"""
        return (self.both - self.expected) / self.total

    @property
    def conviction(self) -> Floats:
        """P(not C) / P(not C | A), which is infinite for a rule that never fails."""
        return _ratio(1 - self.consequent / self.total, 1 - self.confidence)

    @property
    def expected(self) -> Floats:
        """How many baskets would hold both, if A and C were independent."""
        return self.antecedent * self.consequent / self.total

    @property
    def p(self) -> Floats:
        """Fisher's exact test, one-sided: the chance of so many baskets with both, or more."""
        return _upper_tails(np.rint(np.column_stack(np.broadcast_arrays(*self)).astype(float)))


def rules_tried(n_items: int, length: int, max_items: int) -> float:
    """Bonferroni's multiplier for a rule of this length, where each length has an equal share of α.

    It counts every rule that the items could make, since the search passed over the others only
    because of what the baskets showed.
    """
    return float((min(max_items, n_items) - 1) * length * comb(n_items, length))


def _ratio(top: Floats, bottom: Floats) -> Floats:
    with np.errstate(divide="ignore", invalid="ignore"):
        return top / bottom


@jit_inner
def _log_choose(n: float, k: float) -> float:
    return lgamma(n + 1) - lgamma(k + 1) - lgamma(n - k + 1)


@jit
def _upper_tails(tables: Floats) -> Floats:
    """As `scipy.stats.hypergeom.sf`, which is many times slower."""
    tails = np.ones(len(tables))
    for row in range(len(tables)):
        k, a, c, n = tables[row, 0], tables[row, 1], tables[row, 2], tables[row, 3]
        if k <= max(0.0, a + c - n):
            continue
        # Terms shrink away from the mean, so below it the other tail is summed.
        is_below = k * n < a * c
        if is_below:
            k, c = a - k + 1, n - c
        first = exp(_log_choose(c, k) + _log_choose(n - c, a - k) - _log_choose(n, a))
        term = terms = 1.0
        while term > 1e-12 * terms:
            term *= (a - k) * (c - k) / ((k + 1) * (n - a - c + k + 1))
            terms += term
            k += 1
        tails[row] = 1 - first * terms if is_below else first * terms
    return tails
