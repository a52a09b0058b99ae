"""Numbers cut into bins, and a table of the target by every field's bins or categories.

The kernels replace `np.searchsorted` and a `np.bincount` for each field, which are slower.
"""

from typing import NamedTuple, Self

import numpy as np

from analytics.arrays import Floats, Ints
from analytics.base.cases import Cases
from analytics.kernels import jit
from analytics.stats.quantiles import Distribution


class Bins(NamedTuple):
    """Every field has a run of slots, one for each bin or category and then one for missing."""

    cuts: list[Floats]  # each bin's upper edge, bar the last; none for a category field
    starts: Ints  # each field's first slot, and then the number of slots
    slots: Ints  # fields by rows

    @classmethod
    def of(cls, cases: Cases, count: int, *, equal_width: bool = False) -> Self:
        weights = cases.weights if np.ptp(cases.weights) else None
        cuts: list[Floats] = []
        starts = [0]
        slots = np.empty((len(cases.inputs), len(cases)), np.int32)
        for field, variable in enumerate(cases.inputs):
            values = np.ascontiguousarray(cases.x[:, field])
            cuts.append(
                np.empty(0) if variable.is_category else _cuts(values, weights, count, equal_width)
            )
            size = len(variable.categories) or len(cuts[-1]) + 1
            _find_slots(values, cuts[-1], variable.is_category, starts[-1], size, slots[field])
            starts.append(starts[-1] + size + 1)
        return cls(cuts, np.array(starts), slots)

    def tally(self, rows: Ints, y: Floats, weights: Floats, classes: int) -> Floats:
        return tally(self.slots, self.starts[-1], rows, y, weights, classes)


def _cuts(values: Floats, weights: Floats | None, count: int, equal_width: bool) -> Floats:
    distribution = Distribution.of(values, weights)
    if not len(ranked := distribution.values):
        return np.empty(0)
    is_last = ranked[:-1] != ranked[1:]
    if equal_width:
        cuts = distribution.equal_width_cuts(count)
    elif np.count_nonzero(is_last) < count:
        cuts = ranked[:-1][is_last]
    else:
        cuts = distribution.lower_quantiles(np.arange(1, count) / count)
    # A pile of rows at the highest value gets a bin of its own.
    highest_cut = ranked[max(np.searchsorted(ranked, ranked[-1]) - 1, 0)]
    cuts = np.unique(np.where(cuts < ranked[-1], cuts, highest_cut))
    return cuts[cuts < ranked[-1]]


@jit
def _find_slots(
    values: Floats, cuts: Floats, coded: bool, start: int, size: int, slots: Ints
) -> None:
    for i in range(len(values)):
        slots[i] = start + (size if np.isnan(values[i]) else int(values[i]) if coded else 0)
    for k in range(len(cuts)):
        cut = cuts[k]
        for i in range(len(values)):
            slots[i] += values[i] > cut


@jit
def tally(slots: Ints, size: int, rows: Ints, y: Floats, weights: Floats, classes: int) -> Floats:
    """By slot: each class's weight, or a number's weight, sum and sum of squares."""
    table = np.zeros((size, classes or 3))
    for field in range(len(slots)):
        for i in range(len(rows)):
            slot = np.uint32(slots[field, np.uint64(rows[i])])
            if classes:
                table[slot, np.uint32(y[i])] += weights[i]
            else:
                table[slot, 0] += weights[i]
                table[slot, 1] += weights[i] * y[i]
                table[slot, 2] += weights[i] * y[i] * y[i]
    return table
