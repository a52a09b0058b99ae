"""CART's search for the best split in two. `teaching.textbook.predict.cart` is the plain version."""

from typing import NamedTuple

import numpy as np

from analytics.arrays import Floats, Ints
from analytics.kernels import jit, jit_inline, jit_inner
from analytics.methods.partitioning.growth import Limits, compiled_grow_tree
from analytics.methods.partitioning.nodes import (
    NONE,
    TIE_MARGIN,
    Split,
    Tree,
    binary_split,
    unassigned,
)
from analytics.methods.partitioning.sample import Inputs, NodeRows, cut_after, totals_of
from analytics.methods.partitioning.thresholds import (
    VARIANCE,
    allowed_cuts,
    best_cut_of_classes,
    best_cut_of_numbers,
    gain_of,
    known_classes,
)

MAX_SUBSET_CATEGORIES = 12


class CartSettings(NamedTuple):
    criterion: int
    class_weight: Floats  # empty if all classes count alike
    min_child: float  # before class weights
    min_gain: float
    fields: Ints  # those to try
    surrogates: int = 0


@jit
def grow(inputs: Inputs, root: NodeRows, limits: Limits, settings: CartSettings) -> Tree:
    return compiled_grow_tree(_choose, settings, inputs, root, limits)


@jit_inline
def _choose(inputs: Inputs, sample: NodeRows, settings: CartSettings, _: int) -> tuple[Split, int]:
    return best_split(inputs, sample, settings), settings.surrogates


@jit
def best_split(inputs: Inputs, sample: NodeRows, settings: CartSettings) -> Split:
    """The split that lowers impurity most, if by more than `min_gain`."""
    criterion, y, weights = settings.criterion, sample.y, sample.weights
    if len(settings.class_weight):
        weights = np.empty(len(y))
        for i in range(len(y)):
            weights[i] = sample.weights[i] * settings.class_weight[int(y[i])]
    weighted = NodeRows(sample.rows, y, weights, sample.keys)
    totals = totals_of(weighted, 0 if criterion == VARIANCE else inputs.classes)
    residuals = np.empty(len(y) if criterion == VARIANCE else 0)
    for i in range(len(residuals)):
        residuals[i] = weights[i] * (y[i] - totals[1])

    best, best_field, best_position, best_branches = settings.min_gain, NONE, NONE, unassigned(0)
    for field in settings.fields:
        if inputs.key_row[field] == NONE:
            table, sizes = _by_category(inputs, sample, field, weights, residuals)
            gain, branches = _best_subset(table, sizes, criterion, settings.min_child, best)
            if gain > best * TIE_MARGIN:
                best, best_field, best_position, best_branches = gain, field, NONE, branches
            continue
        keys = sample.keys[inputs.key_row[field]]
        allowed = allowed_cuts(keys, sample.weights, settings.min_child)
        if criterion == VARIANCE:
            gain, position = best_cut_of_numbers(keys, allowed, weights, residuals, totals[0])
        else:
            known = known_classes(keys, weighted, totals)
            gain, position, _ = best_cut_of_classes(keys, allowed, weighted, known, criterion, best)
        if gain > best * TIE_MARGIN:
            best, best_field, best_position = gain, field, position
    if best_position == NONE:
        return Split(best_field, np.empty(0), best_branches, NONE, best)
    return binary_split(best_field, cut_after(inputs, sample, best_field, best_position), 0, best)


@jit_inner
def _by_category(
    inputs: Inputs, sample: NodeRows, field: int, weights: Floats, residuals: Floats
) -> tuple[Floats, Floats]:
    """A row for each category, as `gain_of` takes it; and their sizes before class weights."""
    count, values = inputs.categories[field], inputs.x[field]
    table, sizes = np.zeros((count, 2 if len(residuals) else inputs.classes)), np.zeros(count)
    for i in range(len(weights)):
        value = values[np.uint64(sample.rows[i])]
        if not np.isnan(value):
            code = np.uint32(value)
            sizes[code] += sample.weights[i]
            if len(residuals):
                table[code, 0] += weights[i]
                table[code, 1] += residuals[i]
            else:
                table[code, np.uint32(sample.y[i])] += weights[i]
    return table, sizes


@jit_inner
def _best_subset(
    table: Floats, sizes: Floats, criterion: int, min_child: float, best: float
) -> tuple[float, Ints]:
    """The gain and each category's branch, if dividing them in two gains more than `best`.

    For a number or two classes, the best division keeps them in order of their means. With more
    classes every subset is tried, or, when there are too many, each class's order.
    """
    count, columns = table.shape
    branches, seen, n_seen, n = unassigned(count), unassigned(count), 0, 0.0
    whole, left, weights = np.zeros(columns), np.empty(columns), np.zeros(count)
    for c in range(count):
        if sizes[c] > 0:
            seen[n_seen], n_seen, n = c, n_seen + 1, n + sizes[c]
            for k in range(columns):
                whole[k] += table[c, k]
                weights[c] += table[c, k] if k == 0 or criterion != VARIANCE else 0.0
    if n_seen < 2:
        return best, branches

    first, means = seen[0], np.empty(count)
    every_subset = columns > 2 and n_seen <= MAX_SUBSET_CATEGORIES
    for column in range(columns) if columns > 2 and not every_subset else range(1, 2):
        for i in range(n_seen):
            means[seen[i]] = table[seen[i], column] / weights[seen[i]]
        _shell_sort(seen, n_seen, means)
        for k in range(columns):
            left[k] = 0.0
        n_left, best_step = 0.0, 0
        for step in range(1, 1 << (n_seen - 1) if every_subset else n_seen):
            i = _lowest_bit(step) if every_subset else step - 1  # the category that changes sides
            sign = 1 if _is_left(i, step, every_subset) else -1
            n_left += sign * sizes[seen[i]]
            for k in range(columns):
                left[k] += sign * table[seen[i], k]
            if min(n_left, n - n_left) >= min_child:
                gain = gain_of(criterion, left, whole)
                if gain > best * TIE_MARGIN:
                    best, best_step = gain, step
        for i in range(n_seen if best_step else 0):
            branches[seen[i]] = _is_left(i, best_step, every_subset)
    flip = branches[first]  # so that the first category takes the first branch
    for i in range(n_seen):
        branches[seen[i]] ^= flip
    return best, branches


@jit_inner
def _is_left(i: int, step: int, every_subset: bool) -> bool:
    """Subsets come in the order of a Gray code, in which each step moves just one category."""
    return (step ^ step >> 1) >> i & 1 == 1 if every_subset else i < step


@jit_inner
def _lowest_bit(step: int) -> int:
    bit = 0
    while not step >> bit & 1:
        bit += 1
    return bit


@jit_inner
def _shell_sort(order: Ints, count: int, means: Floats) -> None:
    """Sort `order[:count]` by `means`. This compiles several times as fast as `np.argsort`."""
    gap = count
    while gap > 1:
        gap = gap // 3 + 1 if gap > 2 else 1
        for i in range(gap, count):
            held = order[i]
            while i >= gap and means[order[i - gap]] > means[held]:
                order[i] = order[i - gap]
                i -= gap
            order[i] = held
