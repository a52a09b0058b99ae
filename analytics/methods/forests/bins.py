"""Every input as a few bins, so that a split is a set of bits and no node has to sort."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from analytics.arrays import Floats, Ints, Mask
from analytics.base.cases import Cases
from analytics.kernels import jit
from analytics.stats.quantiles import Distribution

# How many codes a bin can have. The last is for missing values, and for categories never seen.
NARROW, WIDEST = 64, 256


@dataclass(frozen=True)
class BinnedInputs:
    cuts: list[Floats]  # for each input, ascending
    bin_of: list[Ints]  # for each input, the bin of each interval between its cuts
    ordered: Mask
    missing: int  # the bin of a missing value

    @classmethod
    def learn(cls, cases: Cases, most: int = NARROW - 1, codes: int = NARROW) -> Self:
        """At most `most` bins of about equal weight for each input."""
        cuts: list[Floats] = []
        bin_of: list[Ints] = []
        weights = cases.weights if (cases.weights != 1).any() else None
        for variable, column in zip(cases.inputs, cases.x.T, strict=True):
            values, sizes = _distinct(column, weights)
            cut_after, bins = np.arange(len(values) - 1), np.arange(max(1, len(values)))
            if len(values) > most and variable.ordered:
                shares = np.linspace(0, sizes.sum(), most + 1)[1:-1]
                ends = Distribution(values, sizes.cumsum()).value_at(shares)
                cut_after = np.unique(values.searchsorted(ends).clip(max=len(values) - 2))
            elif len(values) > most:  # the rarest categories share a bin
                bins = np.argsort(np.argsort(-sizes, kind="stable")).clip(max=most - 1)
            cuts.append(values[cut_after] / 2 + values[cut_after + 1] / 2)
            bin_of.append(bins[: len(cut_after) + 1].astype(np.uint8))
        return cls(cuts, bin_of, np.array([v.ordered for v in cases.inputs], np.bool_), codes - 1)

    def of(self, x: Floats) -> Ints:
        """The bin of each coded value, as fields by rows."""
        binned = np.empty(x.T.shape, np.uint8)
        for out, column, cuts, bin_of in zip(binned, x.T, self.cuts, self.bin_of, strict=True):
            _find_bins(np.array(column, np.float64), cuts, bin_of, self.missing, out)
        return binned


def _distinct(column: Floats, weights: Floats | None) -> tuple[Floats, Floats]:
    """The values in ascending order, and the weight of each. Without weights, the sort is quicker."""
    present = ~np.isnan(column)
    if weights is None:
        values, counts = np.unique(column[present], return_counts=True)
        return values, counts.astype(np.float64)
    values, value_index = np.unique(column[present], return_inverse=True)
    return values, np.asarray(np.bincount(value_index, weights[present], len(values)), np.float64)


@jit
def _find_bins(column: Floats, cuts: Floats, bin_of: Ints, missing: int, out: Ints) -> None:
    """A binary search with no branch to mispredict, several times as fast as `np.searchsorted`."""
    below, span = np.zeros(len(column), np.uint32), len(cuts) + 1
    while span > 1:  # all rows take each step together, so that none waits on the one before
        half = span // 2
        middles = cuts[half - 1 :]
        for row in range(len(column)):
            below[row] += half * (middles[below[row]] < column[row])
        span -= half
    for row in range(len(column)):
        out[row] = missing if np.isnan(column[row]) else bin_of[below[row]]
