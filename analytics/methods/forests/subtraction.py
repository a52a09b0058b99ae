"""Grows one of boosting's trees, reading only the rows of each split's smaller branch.

It scores splits as `growth.grow` does, and is several times as fast where a tree is shallow and
tries many of the fields. It is over twice as fast as LightGBM, XGBoost and scikit-learn.
"""

from typing import Any, NamedTuple

import numpy as np

from analytics.arrays import Floats, Ints
from analytics.kernels import jit, jit_inner
from analytics.methods.forests.bins import WIDEST
from analytics.methods.forests.growth import (
    LEAF,
    BinnedTree,
    TreeLimits,
    partition,
)
from analytics.methods.forests.histograms import (
    MISSING,
    BinnedRows,
    fill,
    gradient,
    hessian,
    pack,
    rank_categories,
    subtract,
    total_of,
)
from analytics.methods.forests.routing import leaves_of


class SplitSearch(NamedTuple):
    """What the search at each node needs, in the units of the packed integers."""

    least: np.float32  # H in a branch
    penalty: np.float32
    chance_gain: np.float32
    max_features: int
    random_cuts: bool
    fields: Ints  # the rest is working space
    order: Ints
    means: Floats
    running: Ints


class Restraints(NamedTuple):
    """Against overfitting, beside the TreeLimits."""

    # What a split gains on average by chance. A field of many categories can be split in many ways,
    # so it is charged this for each category past two.
    chance_gain: float = 0.0
    random_cuts: bool = False
    shrinkage: float = 0.0  # the H of a node whose split counts for half


def grow_by_subtraction(
    table: BinnedRows,
    rows: Ints,
    stats: Floats,
    limits: TreeLimits,
    restraints: Restraints,
    seed: int,
) -> tuple[BinnedTree, Ints]:
    """A tree grown on `rows`, and the leaf of every row. `stats` is (H, G) by all rows."""
    chance_gain, random_cuts, shrinkage = restraints
    tree = BinnedTree(*_grow(table, rows.copy(), stats, *limits, seed, chance_gain, random_cuts))
    leaves = leaves_of(tree, table.by_field)
    _set_values(tree.values, tree.child, leaves, rows, stats, limits.penalty, shrinkage)
    return tree, leaves


@jit
def _set_values(
    values: Floats,
    child: Ints,
    leaves: Ints,
    rows: Ints,
    stats: Floats,
    penalty: float,
    shrinkage: float,
) -> None:
    """Each node's G / (H + penalty), with no rounding, and with hierarchical shrinkage.

    That makes the step from a parent's value smaller, the smaller the parent (Agarwal, 2022).
    """
    weight, total = np.zeros(len(values)), np.zeros(len(values))
    for row in rows:
        weight[leaves[row]] += stats[0, row]
        total[leaves[row]] += stats[1, row]
    for node in range(len(values) - 1, -1, -1):  # a child comes after its parent
        left = child[node]
        if left:
            weight[node] = weight[left] + weight[left + 1]
            total[node] = total[left] + total[left + 1]
    values[0, 0] = total[0] / (weight[0] + penalty) if weight[0] else 0.0
    for node in range(len(values)):
        if child[node]:
            for below in range(child[node], child[node] + 2):
                step = total[below] / (weight[below] + penalty) - total[node] / (
                    weight[node] + penalty
                )
                values[below, 0] = values[node, 0] + step / (1 + shrinkage / weight[node])


@jit
def _grow(
    table: BinnedRows,
    rows: Ints,
    stats: Floats,
    max_depth: int,
    min_weight: float,
    max_features: int,
    penalty: float,
    seed: int,
    chance_gain: float,
    random_cuts: bool,
) -> tuple[Any, ...]:
    """The parts of a BinnedTree, grown depth first. Its values are not yet set."""
    np.random.seed(seed)  # noqa: NPY002  (numba's own generator)
    hessian_scale, gradient_scale = pack(stats, table.packed)
    gain_scale = gradient_scale**2 / hessian_scale
    search = SplitSearch(
        np.float32(max(min_weight * hessian_scale, 1.0)),
        np.float32(penalty * hessian_scale),
        np.float32(chance_gain * gain_scale),
        max_features,
        random_cuts,
        np.arange(len(table.sizes)),
        np.empty(WIDEST, np.int64),
        np.empty(WIDEST, np.float32),
        np.empty(WIDEST, np.int64),
    )
    size, buffer = min(2 * len(rows), 2 ** (max_depth + 1)) + 1, np.empty_like(rows)
    field, child = np.full(size, LEAF, np.int32), np.zeros(size, np.int32)
    left_bins, gain = np.zeros((size, WIDEST // 64), np.int64), np.zeros(size)

    # The nodes that wait to be split: each one's number, depth and span of `rows`.
    # The histograms of the node at stack[k] are table.histograms[k].
    stack, n = [(0, 0, 0, len(rows))], 1  # n counts the nodes so far
    fill(table.histograms[0], table, rows)
    while stack:
        node, depth, start, end = stack.pop()
        sums, left = table.histograms[len(stack)], left_bins[node]
        field[node], gained = _best_split(sums, table, search, left)
        if field[node] == LEAF:
            continue
        column, child[node], gain[node] = table.by_field[field[node]], n, gained / gain_scale
        if depth + 1 < max_depth:
            middle = start + partition(column, left, rows[start:end], buffer)
            larger, smaller = (n, depth + 1, start, middle), (n + 1, depth + 1, middle, end)
            if middle - start < end - middle:
                larger, smaller = smaller, larger
            own = table.histograms[len(stack) + 1]
            fill(own, table, rows[smaller[2] : smaller[3]])
            subtract(sums, own, table.sizes)
            stack.append(larger)
            stack.append(smaller)
        n += 2
    values = np.zeros((n, 1))
    return field[:n].copy(), left_bins[:n].copy(), child[:n].copy(), gain[:n].copy(), values


@jit
def _best_split(
    sums: Ints, table: BinnedRows, search: SplitSearch, left_bins: Ints
) -> tuple[int, float]:
    """The field to split on, or LEAF, and the gain. It puts the bins that go left in `left_bins`."""
    least, penalty, chance_gain, max_features, random_cuts, fields, order, means, running = search
    sizes, ordered = table.sizes, table.ordered
    total = total_of(sums[0], sizes[0], ordered[0])
    unsplit = gradient(total) * gradient(total) / (hessian(total) + penalty)
    field, best, also_left, merit, tried = LEAF, unsplit, 0, np.float32(-np.inf), 0
    for draw in range(len(fields)):  # a shuffle, which stops once enough fields are tried
        if tried == max_features or hessian(total) < 2 * least:
            break
        if max_features < len(fields):
            pick = draw + int(np.random.random() * (len(fields) - draw))  # noqa: NPY002
            fields[draw], fields[pick] = fields[pick], fields[draw]
        j = fields[draw]
        if ordered[j]:
            cuts, missing, charge = sums[j, : sizes[j]], sums[j, MISSING], np.float32(0)
        else:
            cuts, missing = running[: rank_categories(sums[j], sizes[j], order, means, running)], 0
            charge = chance_gain * np.float32(len(cuts) - 2)
        if random_cuts:  # only those on either side of one bin, as in extremely randomised trees
            drawn = _bin_of_a_random_row(cuts)
            cuts = cuts[max(0, drawn - 1) : drawn + 1]
        can_split = 0
        for missing_left in range(2 if missing else 1):
            score = _best_score(cuts, missing_left * missing, total, least, penalty)
            can_split |= int(score > 0)
            if score > unsplit * (1 + 1e-6) and score - charge > merit:
                field, best, also_left, merit = j, score, missing_left * missing, score - charge
        tried += can_split  # any other field does not use up a draw
    if field == LEAF:
        return LEAF, 0.0

    own, size = sums[field], sizes[field]
    cuts = (
        own[:size]
        if ordered[field]
        else running[: rank_categories(own, size, order, means, running)]
    )
    cut = 0
    while _score(cuts[cut] + also_left, total, least, penalty) != best:
        cut += 1
    heavy_left = bool(2 * hessian(cuts[cut] + also_left) >= hessian(total))
    if ordered[field]:
        _put_up_to(left_bins, cuts, cut, also_left != 0 if own[MISSING] else heavy_left)
    else:
        _put_categories(left_bins, order[: len(cuts)], cut, heavy_left)
    return field, float(best - unsplit)


@jit_inner
def _bin_of_a_random_row(cuts: Ints) -> int:
    drawn = np.random.random() * hessian(cuts[-1])  # noqa: NPY002
    low, high = 0, len(cuts) - 1
    while low < high:
        middle = (low + high) // 2
        low, high = (middle + 1, high) if hessian(cuts[middle]) <= drawn else (low, middle)
    return low


@jit_inner
def _score(left: int, total: int, least: np.float32, penalty: np.float32) -> np.float32:
    """G² / (H + penalty) added over the two sides, or 0 if either is too light."""
    right = total - left
    left_weight, right_weight = hessian(left) + penalty, hessian(right) + penalty
    left_sum, right_sum = gradient(left), gradient(right)
    score = left_sum * left_sum * right_weight + right_sum * right_sum * left_weight
    score /= left_weight * right_weight
    return score if (hessian(left) >= least) & (hessian(right) >= least) else np.float32(0)


@jit_inner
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
