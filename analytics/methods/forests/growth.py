"""Grows one tree on binned inputs, for a forest or for boosting.

Each row brings a weight H and one or more pulls G. A leaf predicts sum(G) / (sum(H) + penalty),
and a split is worth the rise in sum(G)² / (sum(H) + penalty). With G = weight × target, that is
CART's Gini or variance rule; with a loss's gradient and curvature, it is a Newton step.
"""

from typing import NamedTuple

import numpy as np

from analytics.arrays import Floats, Ints, Mask
from analytics.kernels import kernel
from analytics.methods.forests.bins import BINS, MISSING

LEAF = -1


class TreeLimits(NamedTuple):
    depth: int
    child: float  # the least H that a branch may have
    fields: int  # how many are drawn at each node
    penalty: float


class BinnedTree(NamedTuple):
    field: Ints
    left: Ints  # bit b is set when bin b goes left
    child: Ints  # the left child; the right one comes next
    gain: Floats
    values: Floats  # nodes by pulls


@kernel
def grow(
    bins: Ints, ordered: Mask, rows: Ints, stats: Floats, limits: TreeLimits, seed: int
) -> BinnedTree:
    """`stats` is H then the pulls, for every row of `bins`. `rows` are those to use, and get shuffled."""
    np.random.seed(seed)  # noqa: NPY002  (numba's own generator)
    most, width = min(2 * len(rows), 2 << min(limits.depth, 40)) + 1, stats.shape[1]
    field, child = np.full(most, LEAF, np.int32), np.zeros(most, np.int32)
    left, gain, values = np.zeros(most, np.int64), np.zeros(most), np.empty((most, width - 1))
    start, end, depth = np.zeros(most, np.int64), np.full(most, len(rows)), np.zeros(most, np.int64)
    fields, spare = np.arange(len(bins)), np.empty_like(rows)
    sums, order, keys = np.empty((BINS, width)), np.empty(BINS, np.int64), np.empty(BINS)
    total, running = np.empty(width), np.empty(width)

    node, count = 0, 1
    while node < count:
        own, before = rows[start[node] : end[node]], 0.0
        for k in range(width):
            summed = 0.0
            for row in own:
                summed += stats[row, k]
            total[k] = summed
            if k:
                values[node, k - 1] = summed / (total[0] + limits.penalty)
                before += summed * values[node, k - 1]

        best, tried = before * (1 + 1e-9), 0
        for draw in range(len(fields)):
            if tried == limits.fields or depth[node] == limits.depth or total[0] < 2 * limits.child:
                break
            pick = draw + int(np.random.random() * (len(fields) - draw))  # noqa: NPY002
            fields[draw], fields[pick] = fields[pick], fields[draw]
            candidate = fields[draw]
            seen = _tally(bins[candidate], own, stats, sums, order)
            tried += seen > 1  # a field that is constant here does not use up a draw
            if not ordered[candidate]:
                _sort_by_mean(sums, total, order, seen, keys)
            # Missing values come last in an ordered field, and are tried on the left as well.
            for turn in range(2 if ordered[candidate] and order[seen - 1] == MISSING else 1):
                worth, cut, heavier = _best_cut(sums, order, seen, turn, total, running, limits)
                if worth > best:
                    best, field[node], gain[node] = worth, candidate, worth - before
                    left[node] = _left_set(order, seen, cut, turn, ordered[candidate], heavier)

        if field[node] != LEAF:
            middle = start[node] + _divide(bins[field[node]], left[node], own, spare)
            child[node], start[count], end[count] = count, start[node], middle
            start[count + 1], end[count + 1] = middle, end[node]
            depth[count] = depth[count + 1] = depth[node] + 1
            count += 2
        node += 1
    return BinnedTree(
        field[:count].copy(),
        left[:count].copy(),
        child[:count].copy(),
        gain[:count].copy(),
        values[:count].copy(),
    )


@kernel
def _tally(column: Ints, rows: Ints, stats: Floats, sums: Floats, order: Ints) -> int:
    """Add up each bin's rows. List the bins that have any in `order`, and count them."""
    flat = sums.ravel()
    for cell in range(len(flat)):
        flat[cell] = 0.0
    if stats.shape[1] == 2:
        for row in rows:
            sums[column[row], 0] += stats[row, 0]
            sums[column[row], 1] += stats[row, 1]
    else:
        for row in rows:
            for k in range(stats.shape[1]):
                sums[column[row], k] += stats[row, k]
    seen = 0
    for bin in range(BINS):
        order[np.uint32(seen)] = bin
        seen += sums[bin, 0] > 0
    return seen


@kernel
def _sort_by_mean(sums: Floats, total: Floats, order: Ints, seen: int, keys: Floats) -> None:
    """The best division of categories keeps them in order of their mean pull.

    With several pulls, this takes the one on which the categories differ most.
    """
    chosen, widest = 1, -1.0
    for k in range(1, sums.shape[1]):
        spread = -(total[k] ** 2) / total[0]
        for i in range(seen):
            spread += sums[order[i], k] ** 2 / sums[order[i], 0]
        if spread > widest:
            chosen, widest = k, spread
    for i in range(seen):
        bin, at = order[i], i
        key = sums[bin, chosen] / sums[bin, 0]
        while at and keys[at - 1] > key:
            keys[at], order[at] = keys[at - 1], order[at - 1]
            at -= 1
        keys[at], order[at] = key, bin


@kernel
def _best_cut(
    sums: Floats,
    order: Ints,
    seen: int,
    turn: int,
    total: Floats,
    running: Floats,
    limits: TreeLimits,
) -> tuple[float, int, bool]:
    """The best split's worth, its last place in `order` on the left, and whether that side is heavier."""
    for k in range(len(running)):
        running[k] = turn * sums[MISSING, k]
    best, cut, heavier, weight = 0.0, 0, False, running[0]
    for i in range(seen - 1 - turn):
        bin = np.uint32(order[i])
        weight += sums[bin, 0]
        low, high = weight + limits.penalty, total[0] - weight + limits.penalty
        worth = 0.0
        for k in range(1, len(running)):
            running[k] += sums[bin, k]
            worth += running[k] ** 2 * high + (total[k] - running[k]) ** 2 * low
        if worth > best * low * high and min(weight, total[0] - weight) >= limits.child:
            best, cut, heavier = worth / (low * high), i, low >= high
    return best, cut, heavier


@kernel
def _left_set(order: Ints, seen: int, cut: int, turn: int, ordered: bool, heavier: bool) -> int:
    """An empty bin goes with its nearer neighbour if it has any, and else with the heavier side."""
    if ordered:
        has_missing = order[seen - 1] == MISSING
        last = MISSING - 1 if order[cut + 1] == MISSING else (order[cut] + order[cut + 1] - 1) // 2
        return int(((2 << last) - 1) | ((turn if has_missing else int(heavier)) << MISSING))
    members = -1 if heavier else 0
    for i in range(seen):
        members = members | (1 << order[i]) if i <= cut else members & ~(1 << order[i])
    return members


@kernel
def _divide(column: Ints, left: int, rows: Ints, spare: Ints) -> int:
    """Put the rows that go left first, and count them."""
    lefts = rights = 0
    for row in rows:
        goes_left = (left >> column[row]) & 1
        rows[np.uint32(lefts)] = spare[np.uint32(rights)] = row
        lefts += goes_left
        rights += 1 - goes_left
    for i in range(rights):
        rows[lefts + i] = spare[i]
    return lefts


@kernel
def leaves(field: Ints, left: Ints, child: Ints, bins: Ints) -> Ints:
    """All the rows go down a level at a time, so that none waits on the one before."""
    reached, rows = np.zeros(bins.shape[1], np.uint32), np.arange(bins.shape[1]).astype(np.uint32)
    moving = len(rows) if field[0] != LEAF else 0
    while moving:
        kept = 0
        for i in range(moving):
            row = rows[i]
            node = reached[row]
            reached[row] = child[node] + 1 - ((left[node] >> bins[np.uint32(field[node]), row]) & 1)
            rows[np.uint32(kept)] = row
            kept += field[reached[row]] != LEAF
        moving = kept
    return reached


def values_of(tree: BinnedTree, bins: Ints) -> Floats:
    """Rows by pulls."""
    return tree.values.take(leaves(tree.field, tree.left, tree.child, bins), axis=0)
