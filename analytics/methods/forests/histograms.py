"""Grows a boosting tree from histograms that are subtracted, in integers (Ke, 2017; Shi, 2022).

It makes the splits that `growth.grow` would, several times as fast where most fields are tried:

- A row's gradient G and Hessian H are rounded and packed into one integer, so one addition sums both.
- Integer sums are exact, so a node's histogram less one child's is the other child's. Only the
  smaller child's rows are read.
- An ordered field's histogram is cumulative, so all of its cuts can be scored side by side.
"""

from typing import Any, NamedTuple

import numpy as np

from analytics.arrays import Floats, Ints, Mask
from analytics.kernels import jit, jit_inner, jit_simd
from analytics.methods.forests.bins import WIDEST, BinnedInputs
from analytics.methods.forests.growth import (
    LEAF,
    BinnedTree,
    TreeLimits,
    descend,
    goes_left,
    partition,
)

MISSING = WIDEST - 1
UNROLLED = 4  # fields to a step of the inner loop
FIELDS_AT_ONCE = 24  # so that their histograms stay in the processor's fastest cache
PACKED_RANGE = 2.0**30  # for a sum of |G| or of H. Half of 31 bits is left for rounding up


class BinnedRows(NamedTuple):
    """The training rows' bins, laid out for `grow_by_subtraction`, and its working space."""

    by_field: Ints
    by_row: Ints  # padded to a multiple of UNROLLED fields
    sizes: Ints  # each field's number of bins, less the one for missing values
    ordered: Mask
    histograms: Ints  # one for each level of a tree, as fields by bins
    packed: Ints  # each row's G and H
    buffer: Ints

    @classmethod
    def of(cls, bins: BinnedInputs, by_field: Ints, max_depth: int) -> "BinnedRows":
        by_row = np.zeros((by_field.shape[1], len(by_field) + -len(by_field) % UNROLLED), np.uint8)
        by_row[:, : len(by_field)] = by_field.T
        sizes = np.array([int(bin_of.max()) + 1 for bin_of in bins.bin_of], np.int64)
        histograms = np.zeros((max_depth, by_row.shape[1], WIDEST), np.int64)
        packed, buffer = np.empty(len(by_row), np.int64), np.empty(len(by_row), np.uint32)
        return cls(by_field, by_row, sizes, bins.ordered, histograms, packed, buffer)


@jit_inner
def _gradient(packed: int) -> np.float32:
    return np.float32(np.int32(packed >> 32))


@jit_inner
def _hessian(packed: int) -> np.float32:
    return np.float32(np.int32(packed))


def grow_by_subtraction(
    table: BinnedRows, rows: Ints, stats: Floats, limits: TreeLimits, seed: int
) -> tuple[BinnedTree, Ints]:
    """A tree grown on `rows`, and the leaf of every row. `stats` is (H, G) by all rows."""
    leaves = np.zeros(stats.shape[1], np.uint32)
    tree = BinnedTree(*_splits(table, rows.copy(), stats, limits, seed, leaves))
    if len(rows) < len(leaves):
        descend(tree.field, tree.left_bins, tree.child, table.by_field, leaves)
    _set_values(tree.values, leaves, rows, stats, limits.penalty)
    return tree, leaves


@jit
def _set_values(values: Floats, leaves: Ints, rows: Ints, stats: Floats, penalty: float) -> None:
    """Each leaf's G / (H + penalty), with no rounding."""
    sums = np.zeros((len(values), 2))
    for row in rows:
        sums[leaves[row], 0] += stats[0, row]
        sums[leaves[row], 1] += stats[1, row]
    for node in range(len(values)):
        values[node, 0] = sums[node, 1] / (sums[node, 0] + penalty) if sums[node, 0] else 0


@jit
def _splits(
    table: BinnedRows, rows: Ints, stats: Floats, limits: TreeLimits, seed: int, leaves: Ints
) -> tuple[Any, ...]:
    """The parts of a BinnedTree, grown depth first. It fills in `leaves`, but not the values."""
    np.random.seed(seed)  # noqa: NPY002  (numba's own generator)
    packed, buffer = table.packed, table.buffer
    hessian_scale, gradient_scale = _pack(stats, packed)
    least = np.float32(max(limits.min_weight * hessian_scale, 1.0))
    penalty = np.float32(limits.penalty * hessian_scale)
    size = min(2 * len(rows), 2 ** (limits.max_depth + 1)) + 1
    field, child = np.full(size, LEAF, np.int32), np.zeros(size, np.int32)
    left_bins, gain = np.zeros((size, WIDEST // 64), np.int64), np.zeros(size)
    fields = np.arange(len(table.sizes))
    order, running = np.empty(WIDEST, np.int64), np.empty(WIDEST, np.int64)
    means = np.empty(WIDEST, np.float32)

    # The nodes that wait to be split: each one's number, depth and span of `rows`.
    # The histograms of the node at stack[k] are table.histograms[k].
    stack, n = [(0, 0, 0, len(rows))], 1  # n counts the nodes so far
    _fill(table.histograms[0], table, rows, packed)
    while stack:
        node, depth, start, end = stack.pop()
        sums = table.histograms[len(stack)]
        total = _total(sums[0], table.sizes[0], table.ordered[0])
        unsplit = _gradient(total) ** 2 / (_hessian(total) + penalty)
        best, best_missing, tried = unsplit * np.float32(1 + 1e-6), 0, 0
        for draw in range(len(fields)):  # a shuffle, which stops once enough fields are tried
            if tried == limits.max_features or _hessian(total) < 2 * least:
                break
            if limits.max_features < len(fields):
                pick = draw + int(np.random.random() * (len(fields) - draw))  # noqa: NPY002
                fields[draw], fields[pick] = fields[pick], fields[draw]
            j = fields[draw]
            if table.ordered[j]:
                cuts, missing = sums[j, : table.sizes[j]], sums[j, MISSING]
            else:
                cuts, missing = running[: _rank(sums[j], table.sizes[j], order, means, running)], 0
            can_split = False
            for missing_left in range(2 if missing else 1):
                score = _best_score(cuts, missing_left * missing, total, least, penalty)
                can_split |= score > 0
                if score > best:
                    best, field[node], best_missing = score, j, missing_left * missing
            tried += can_split  # any other field does not use up a draw
        j = field[node]
        if j == LEAF:
            for row in rows[start:end]:
                leaves[row] = node
            continue

        if table.ordered[j]:
            cuts = sums[j, : table.sizes[j]]
        else:
            cuts = running[: _rank(sums[j], table.sizes[j], order, means, running)]
        cut = 0
        while _score(cuts[cut] + best_missing, total, least, penalty) < best:
            cut += 1
        heavy_left = 2 * _hessian(cuts[cut] + best_missing) >= _hessian(total)
        if table.ordered[j]:
            with_missing = best_missing != 0 if sums[j, MISSING] else heavy_left
            _put_up_to(left_bins[node], cuts, cut, with_missing)
        else:
            _put_categories(left_bins[node], order[: len(cuts)], cut, heavy_left)
        gain[node], child[node] = (best - unsplit) * hessian_scale / gradient_scale**2, n
        n += 2
        if depth + 1 == limits.max_depth:
            column, left = table.by_field[j], left_bins[node]
            for row in rows[start:end]:
                leaves[row] = n - 1 - goes_left(left, column[row])
        else:
            middle = start + partition(table.by_field[j], left_bins[node], rows[start:end], buffer)
            larger, smaller = (n - 2, depth + 1, start, middle), (n - 1, depth + 1, middle, end)
            if middle - start < end - middle:
                larger, smaller = smaller, larger
            own = table.histograms[len(stack) + 1]
            _fill(own, table, rows[smaller[2] : smaller[3]], packed)
            _subtract(sums, own, table.sizes)
            stack.append(larger)
            stack.append(smaller)
    return (
        field[:n].copy(),
        left_bins[:n].copy(),
        child[:n].copy(),
        gain[:n].copy(),
        np.zeros((n, 1)),
    )


@jit
def _pack(stats: Floats, packed: Ints) -> tuple[float, float]:
    """Put G in the high 32 bits and H in the low. Return the scales, at which no sum overflows."""
    hessians, gradients = stats[0], stats[1]
    hessian_scale = PACKED_RANGE / _sum_of_sizes(hessians)
    gradient_scale = PACKED_RANGE / _sum_of_sizes(gradients)
    for row in range(len(packed)):
        gradient = np.int32(np.rint(gradients[row] * gradient_scale))
        hessian = np.int32(np.ceil(hessians[row] * hessian_scale))  # so that every row counts
        packed[row] = (np.int64(gradient) << 32) + hessian
    return hessian_scale, gradient_scale


@jit_simd
def _sum_of_sizes(values: Floats) -> float:
    """Raised to a power of two, so that the order of the additions makes no difference."""
    total = 1e-100
    for i in range(len(values)):
        total += abs(values[i])
    return float(2.0 ** np.ceil(np.log2(total)))


@jit
def _fill(sums: Ints, table: BinnedRows, rows: Ints, packed: Ints) -> None:
    """The histograms of these rows. An ordered field's is cumulative."""
    by_row, sizes = table.by_row, table.sizes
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
                    j = np.uint64(step * UNROLLED + k)
                    flat[j * np.uint64(WIDEST) + bins[j]] += value
        for j in range(first, min(last, len(sizes))):
            if table.ordered[j]:
                running = 0
                for bin in range(sizes[j]):
                    running += sums[j, bin]
                    sums[j, bin] = running


@jit
def _subtract(sums: Ints, others: Ints, sizes: Ints) -> None:
    for j in range(len(sizes)):
        for bin in range(sizes[j]):
            sums[j, bin] -= others[j, bin]
        sums[j, MISSING] -= others[j, MISSING]


@jit_inner
def _total(sums: Ints, size: int, cumulative: bool) -> int:
    total = sums[MISSING]
    for bin in range(size - 1 if cumulative else 0, size):
        total += sums[bin]
    return int(total)


@jit_inner
def _rank(sums: Ints, size: int, order: Ints, means: Floats, running: Ints) -> int:
    """Put a node's categories in `order` of G / H, add them up in `running`, and count them.

    The best split of categories is a cut in that order.
    """
    used = 0
    for place in range(size + 1):  # an insertion sort, which needs no new array
        bin = place if place < size else MISSING
        if sums[bin]:
            mean, at = _gradient(sums[bin]) / _hessian(sums[bin]), used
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


@jit_inner
def _score(left: int, total: int, least: np.float32, penalty: np.float32) -> np.float32:
    """G² / (H + penalty) added over the two sides, or 0 if either is too light."""
    right = total - left
    left_weight, right_weight = _hessian(left) + penalty, _hessian(right) + penalty
    left_sum, right_sum = _gradient(left), _gradient(right)
    score = left_sum * left_sum * right_weight + right_sum * right_sum * left_weight
    score /= left_weight * right_weight
    return score if (_hessian(left) >= least) & (_hessian(right) >= least) else np.float32(0)


@jit
def _best_score(
    cuts: Ints, also_left: int, total: int, least: np.float32, penalty: np.float32
) -> np.float32:
    best = np.int32(0)  # positive numbers are ordered as their bits are, whose maximum vectorises
    for cut in range(len(cuts)):
        score = np.float32(_score(cuts[cut] + also_left, total, least, penalty))
        best = max(best, score.view(np.int32))
    return np.int32(best).view(np.float32)


@jit_inner
def _put_up_to(left_bins: Ints, cuts: Ints, cut: int, missing_left: bool) -> None:
    """Send the bins up to `cut` left. An empty one after it joins its nearer neighbour."""
    gap_end = cut
    while gap_end + 1 < len(cuts) and cuts[gap_end + 1] == cuts[cut]:
        gap_end += 1
    last = MISSING - 1 if gap_end + 1 == len(cuts) else (cut + gap_end) // 2
    for word in range(last // 64):
        left_bins[word] = -1
    left_bins[last // 64] = (2 << last % 64) - 1
    left_bins[MISSING // 64] |= np.int64(missing_left) << MISSING % 64


@jit_inner
def _put_categories(left_bins: Ints, order: Ints, cut: int, heavy_left: bool) -> None:
    """Send the categories up to `cut` left. One that the node lacks joins the heavier side."""
    for word in range(len(left_bins)):
        left_bins[word] = -1 if heavy_left else 0
    for at in range(len(order)):
        if (at <= cut) != heavy_left:
            left_bins[order[at] // 64] ^= 1 << order[at] % 64
