"""Grows one tree on binned inputs, for a forest or for boosting.

Each row brings a weight H and one or more outputs G. A leaf predicts sum(G) / (sum(H) + penalty),
and a split gains the rise in the score sum(G)² / (sum(H) + penalty). With G = weight × target, that
is CART's Gini or variance rule; with a loss's negative gradient and Hessian, it is a Newton step.

It is several times as fast as scikit-learn's tree, which also cannot split on a set of categories.
"""

from typing import NamedTuple

import numpy as np

from analytics.arrays import Floats, Ints, Mask
from analytics.kernels import jit, jit_inner
from analytics.methods.forests.bins import NARROW

LEAF = -1
MISSING = NARROW - 1
NO_BINS, ALL_BINS = 0, -1  # a set of bins is a 64-bit integer, in which bit b stands for bin b


class TreeLimits(NamedTuple):
    max_depth: int
    min_weight: float  # the least sum(H) that a branch may have
    max_features: int  # how many fields are drawn at each node
    penalty: float


class BinnedTree(NamedTuple):
    field: Ints  # that each node splits on, or LEAF
    left_bins: Ints  # the bins that go left, as nodes by sets of 64
    child: Ints  # the left child; the right one comes next
    gain: Floats
    values: Floats  # nodes by outputs


@jit_inner
def contains(bin_set: int, bin: int) -> int:
    return (bin_set >> (bin & 63)) & 1


@jit_inner
def goes_left(left_bins: Ints, bin: int) -> int:
    return contains(left_bins[np.uint8(bin >> 6)], bin)


@jit_inner
def _bins_up_to(last: int) -> int:
    return (2 << last) - 1


@jit_inner
def _include_if(include: bool, bin_set: int, bin: int) -> int:
    """The set with `bin` put in, or else taken out."""
    return bin_set | (1 << bin) if include else bin_set & ~(1 << bin)


@jit
def grow(
    bins: Ints, ordered: Mask, rows: Ints, stats: Floats, limits: TreeLimits, seed: int
) -> BinnedTree:
    """Grow a tree breadth first on `rows`, which are reordered so that each node's lie together.

    `bins` is fields by all rows, and `stats` is all rows by (H, G...).
    """
    np.random.seed(seed)  # noqa: NPY002  (numba's own generator)
    max_depth, min_weight, max_features, penalty = limits
    size, width = min(2 * len(rows), 2 ** (min(max_depth, 40) + 1)) + 1, stats.shape[1]
    field, child = np.full(size, LEAF, np.int32), np.zeros(size, np.int32)
    left, gain, values = np.zeros((size, 1), np.int64), np.zeros(size), np.empty((size, width - 1))
    start, end, depth = np.zeros(size, np.int64), np.full(size, len(rows)), np.zeros(size, np.int64)
    # Working space, allocated once for all the nodes.
    fields, buffer = np.arange(len(bins)), np.empty_like(rows)
    sums, order, means = np.empty((NARROW, width)), np.empty(NARROW, np.int64), np.empty(NARROW)
    total, left_sum = np.empty(width), np.empty(width)

    node, n = 0, 1  # n counts the nodes so far
    while node < n:
        node_rows, unsplit_score = rows[start[node] : end[node]], 0.0
        for k in range(width):
            summed = 0.0
            for row in node_rows:
                summed += stats[row, k]
            total[k] = summed
            if k:
                values[node, k - 1] = summed / (total[0] + penalty)
                unsplit_score += summed * values[node, k - 1]

        best, tried = unsplit_score * (1 + 1e-9), 0
        for draw in range(len(fields)):  # a shuffle, which stops once enough fields are tried
            if tried == max_features or depth[node] == max_depth or total[0] < 2 * min_weight:
                break
            pick = draw + int(np.random.random() * (len(fields) - draw))  # noqa: NPY002
            fields[draw], fields[pick] = fields[pick], fields[draw]
            j = fields[draw]
            used = _histogram(bins[j], node_rows, stats, sums, order)
            tried += used > 1  # a field that is constant here does not use up a draw
            if not ordered[j]:
                _sort_by_mean(sums, total, order, used, means)
            # Missing values come last in an ordered field, and are tried on the left as well.
            for missing_left in range(2 if ordered[j] and order[used - 1] == MISSING else 1):
                split = _best_cut(sums, order, used, missing_left, total, left_sum, limits)
                score, cut, heavy_left = split
                if score > best:
                    best, field[node], gain[node] = score, j, score - unsplit_score
                    left[node, 0] = _left_bins(
                        order[:used], cut, ordered[j], missing_left, heavy_left
                    )

        if field[node] != LEAF:
            middle = start[node] + partition(bins[field[node]], left[node], node_rows, buffer)
            child[node], start[n], end[n] = n, start[node], middle
            start[n + 1], end[n + 1] = middle, end[node]
            depth[n] = depth[n + 1] = depth[node] + 1
            n += 2
        node += 1
    return BinnedTree(
        field[:n].copy(), left[:n].copy(), child[:n].copy(), gain[:n].copy(), values[:n].copy()
    )


@jit
def _histogram(column: Ints, rows: Ints, stats: Floats, sums: Floats, order: Ints) -> int:
    """Add up the rows' `stats` by bin in `sums`. List the bins used in `order`, and count them."""
    flat = sums.ravel()
    for cell in range(len(flat)):
        flat[cell] = 0.0
    if stats.shape[1] == 2:  # the usual case, unrolled
        for row in rows:
            sums[column[row], 0] += stats[row, 0]
            sums[column[row], 1] += stats[row, 1]
    else:
        for row in rows:
            for k in range(stats.shape[1]):
                sums[column[row], k] += stats[row, k]
    used = 0
    for bin in range(NARROW):
        order[np.uint32(used)] = bin  # an unsigned index spares numba's check for a negative one
        used += sums[bin, 0] > 0
    return used


@jit
def _sort_by_mean(sums: Floats, total: Floats, order: Ints, used: int, means: Floats) -> None:
    """Sort `order` by sum(G) / sum(H), since the best split of categories is a cut in that order.

    With several outputs, this takes the one on which the categories differ most.
    """
    output, largest = 1, -1.0
    for k in range(1, sums.shape[1]):
        between = -(total[k] ** 2) / total[0]
        for i in range(used):
            between += sums[order[i], k] ** 2 / sums[order[i], 0]
        if between > largest:
            output, largest = k, between
    for i in range(used):  # an insertion sort, which needs no new array
        bin, j = order[i], i
        mean = sums[bin, output] / sums[bin, 0]
        while j and means[j - 1] > mean:
            means[j], order[j] = means[j - 1], order[j - 1]
            j -= 1
        means[j], order[j] = mean, bin


@jit
def _best_cut(
    sums: Floats,
    order: Ints,
    used: int,
    missing_left: int,
    total: Floats,
    left_sum: Floats,
    limits: TreeLimits,
) -> tuple[float, int, bool]:
    """The best score, the last index in `order` that goes left, and whether the left is heavier."""
    for k in range(len(left_sum)):
        left_sum[k] = missing_left * sums[MISSING, k]
    best, cut, heavy_left, weight = 0.0, 0, False, left_sum[0]
    for i in range(used - 1 - missing_left):
        bin = np.uint32(order[i])
        weight += sums[bin, 0]
        left, right = weight + limits.penalty, total[0] - weight + limits.penalty
        score = 0.0  # times left * right, which spares a division at each cut
        for k in range(1, len(left_sum)):
            left_sum[k] += sums[bin, k]
            score += left_sum[k] ** 2 * right + (total[k] - left_sum[k]) ** 2 * left
        if score > best * left * right and min(weight, total[0] - weight) >= limits.min_weight:
            best, cut, heavy_left = score / (left * right), i, left >= right
    return best, cut, heavy_left


@jit
def _left_bins(order: Ints, cut: int, ordered: bool, missing_left: int, heavy_left: bool) -> int:
    """The bins that go left. An empty one joins its nearer neighbour, or else the heavier side."""
    if ordered:
        last = MISSING - 1 if order[cut + 1] == MISSING else (order[cut] + order[cut + 1] - 1) // 2
        include = missing_left == 1 if order[-1] == MISSING else heavy_left
        return _include_if(include, _bins_up_to(last), MISSING)
    left = ALL_BINS if heavy_left else NO_BINS
    for i in range(len(order)):
        left = _include_if(i <= cut, left, order[i])
    return left


@jit
def partition(column: Ints, left_bins: Ints, rows: Ints, buffer: Ints) -> int:
    """Put the rows that go left first, and count them."""
    n_left = n_right = np.uint64(0)
    for i in range(len(rows)):  # each is written to both sides, and kept on one, to spare a branch
        row = rows[i]
        is_left = np.uint64(goes_left(left_bins, column[row]))
        rows[n_left] = buffer[n_right] = row
        n_left += is_left
        n_right += np.uint64(1) - is_left
    right = rows[n_left:]
    for i in range(len(right)):
        right[i] = buffer[i]
    return int(np.int64(n_left))
