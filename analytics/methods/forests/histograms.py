"""Histograms in integers, from which boosting's trees are grown (Ke, 2017; Shi, 2022).

- A row's gradient G and Hessian H are rounded and packed into one integer, so one addition sums both.
- Integer sums are exact, so a node's histogram less one child's is the other child's.
- An ordered field's histogram is cumulative, so all of its cuts can be scored side by side.
"""

from typing import NamedTuple

import numpy as np

from analytics.arrays import Floats, Ints, Mask
from analytics.kernels import jit, jit_inner, jit_simd
from analytics.methods.forests.bins import WIDEST, BinnedInputs

MISSING = WIDEST - 1
# Were this a power of two, all the fields' first bins would compete for one place in the cache.
STRIDE = WIDEST + 8
UNROLLED = 4  # fields to a step of the inner loop
FIELDS_AT_ONCE = 24  # so that their histograms stay in the processor's fastest cache
PACKED_RANGE = 2.0**30  # for a sum of |G| or of H. Half of 31 bits is left for rounding up


class BinnedRows(NamedTuple):
    """The training rows' bins, with working space that every tree uses again."""

    by_field: Ints
    by_row: Ints  # padded to a multiple of UNROLLED fields
    sizes: Ints  # each field's number of bins, less the one for missing values
    ordered: Mask
    histograms: Ints  # one for each level of a tree, as fields by bins
    packed: Ints  # each row's G and H

    @classmethod
    def of(cls, bins: BinnedInputs, by_field: Ints, max_depth: int) -> "BinnedRows":
        by_row = np.zeros((by_field.shape[1], len(by_field) + -len(by_field) % UNROLLED), np.uint8)
        by_row[:, : len(by_field)] = by_field.T
        sizes = np.array([int(bin_of.max()) + 1 for bin_of in bins.bin_of], np.int64)
        histograms = np.zeros((max_depth, by_row.shape[1], STRIDE), np.int64)
        packed = np.empty(len(by_row), np.int64)
        return cls(by_field, by_row, sizes, bins.ordered, histograms, packed)


@jit_inner
def gradient(packed: int) -> np.float32:
    return np.float32(np.int32(packed >> 32))


@jit_inner
def hessian(packed: int) -> np.float32:
    return np.float32(np.int32(packed))


@jit
def pack(stats: Floats, packed: Ints) -> tuple[float, float]:
    """Put H in the low 32 bits and G in the high. Return their scales, at which no sum overflows."""
    hessians, gradients = stats[0], stats[1]
    hessian_scale = PACKED_RANGE / _sum_of_sizes(hessians)
    gradient_scale = PACKED_RANGE / _sum_of_sizes(gradients)
    for row in range(len(packed)):
        high = np.int32(np.rint(gradients[row] * gradient_scale))
        low = np.int32(np.ceil(hessians[row] * hessian_scale))  # so that every row counts
        packed[row] = (np.int64(high) << 32) + low
    return hessian_scale, gradient_scale


@jit_simd
def _sum_of_sizes(values: Floats) -> float:
    """Raised to a power of two, so that the order of the additions makes no difference."""
    total = 1e-100
    for i in range(len(values)):
        total += abs(values[i])
    return float(2.0 ** np.ceil(np.log2(total)))


@jit
def fill(sums: Ints, table: BinnedRows, rows: Ints) -> None:
    """Put these rows' histograms in `sums`."""
    by_row, sizes, packed = table.by_row, table.sizes, table.packed
    for first in range(0, len(sums), FIELDS_AT_ONCE):
        last = min(first + FIELDS_AT_ONCE, len(sums))
        for j in range(first, min(last, len(sizes))):
            for bin in range(sizes[j]):
                sums[j, bin] = 0
            sums[j, MISSING] = 0
        flat = sums[first:last].ravel()
        for row in rows:
            value, bins = packed[row], by_row[row, first:last]
            for step in range(len(bins) // UNROLLED):
                for k in range(UNROLLED):
                    place = np.uint64(step * UNROLLED + k)
                    flat[place * np.uint64(STRIDE) + bins[place]] += value
        for j in range(first, min(last, len(sizes))):
            if table.ordered[j]:
                running = 0
                for bin in range(sizes[j]):
                    running += sums[j, bin]
                    sums[j, bin] = running


@jit
def subtract(sums: Ints, others: Ints, sizes: Ints) -> None:
    for j in range(len(sizes)):
        for bin in range(sizes[j]):
            sums[j, bin] -= others[j, bin]
        sums[j, MISSING] -= others[j, MISSING]


@jit_inner
def total_of(sums: Ints, size: int, is_cumulative: bool) -> int:
    """The G and H of all the rows in one field's histogram."""
    total = sums[MISSING]
    for bin in range(size - 1 if is_cumulative else 0, size):
        total += sums[bin]
    return int(total)


@jit
def rank_categories(sums: Ints, size: int, order: Ints, means: Floats, running: Ints) -> int:
    """Put a node's categories in `order` of G / H, add them up in `running`, and count them.

    The best split of categories is a cut in that order.
    """
    used = 0
    for place in range(size + 1):  # an insertion sort, which needs no new array
        bin = place if place < size else MISSING
        if sums[bin]:
            mean, at = gradient(sums[bin]) / hessian(sums[bin]), used
            while at and means[at - 1] > mean:
                means[at], order[at] = means[at - 1], order[at - 1]
                at -= 1
            means[at], order[at] = mean, bin
            used += 1
    total = 0
    for at in range(used):
        total += sums[order[at]]
        running[at] = total
    return used
