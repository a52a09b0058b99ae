"""Every input as at most 64 bins, so that a split is one 64-bit set and no node has to sort."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from analytics.arrays import Floats, Ints, Mask
from analytics.base.cases import Cases
from analytics.stats.quantiles import Distribution

BINS = 64
MISSING = BINS - 1  # also for a category that training never saw


@dataclass(frozen=True)
class BinnedInputs:
    cuts: list[Floats]  # for each input, ascending
    bin_of: list[Ints]  # for each input, the bin of each interval between its cuts
    ordered: Mask

    @classmethod
    def learn(cls, cases: Cases) -> Self:
        cuts: list[Floats] = []
        bin_of: list[Ints] = []
        for variable, column in zip(cases.inputs, cases.x.T, strict=True):
            present = ~np.isnan(column)
            values, value_index = np.unique(column[present], return_inverse=True)
            sizes = np.bincount(value_index, cases.weights[present], len(values))
            cut_after, bins = np.arange(len(values) - 1), np.arange(max(1, len(values)))
            if len(values) > MISSING and variable.ordered:
                shares = np.linspace(0, sizes.sum(), MISSING + 1)[1:-1]
                ends = Distribution(values, sizes.cumsum()).value_at(shares)
                cut_after = np.unique(values.searchsorted(ends).clip(max=len(values) - 2))
            elif len(values) > MISSING:  # the rarest categories share a bin
                bins = np.argsort(np.argsort(-sizes, kind="stable")).clip(max=MISSING - 1)
            cuts.append(values[cut_after] / 2 + values[cut_after + 1] / 2)
            bin_of.append(bins[: len(cut_after) + 1].astype(np.uint8))
        return cls(cuts, bin_of, np.array([v.ordered for v in cases.inputs], np.bool_))

    def of(self, x: Floats) -> Ints:
        """The bin of each coded value, as fields by rows."""
        binned = np.empty(x.T.shape, np.uint8)
        for out, column, cuts, bin_of in zip(binned, x.T, self.cuts, self.bin_of, strict=True):
            out[:] = np.where(np.isnan(column), MISSING, bin_of[np.searchsorted(cuts, column)])
        return binned
