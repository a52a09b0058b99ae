"""CART's search for the best split in two (Breiman, Friedman, Olshen and Stone, 1984).

Gini impurity is the summed variance of the class indicators, so one formula serves classes
and numbers alike: with s the left side's summed deviation from the node's mean, a split
lowers the sum of squares by s² · total / (left · right).
"""

import numpy as np

from analytics.arrays import Floats, Ints
from analytics.kernels import kernel
from analytics.methods.trees.sample import PLACE, Inputs, Sample, cut_after, present_count
from analytics.methods.trees.store import NOWHERE, Split

BETTER = 1 + 1e-9  # a later split must win by more than rounding error
MOST_SUBSET_CATEGORIES = 12


@kernel
def deviations(sample: Sample, totals: Floats, classes: int) -> Floats:
    """Rows by outputs: weighted deviations from the node's mean. Two classes need one output."""
    outputs = classes if classes > 2 else 1
    spread = np.empty((len(sample.y), outputs))
    weight = totals.sum()
    for i in range(len(sample.y)):
        if classes > 2:
            for k in range(classes):
                spread[i, k] = sample.weights[i] * ((sample.y[i] == k) - totals[k] / weight)
        elif classes == 2:
            spread[i, 0] = sample.weights[i] * (sample.y[i] - totals[1] / weight) * np.sqrt(2.0)
        else:
            spread[i, 0] = sample.weights[i] * (sample.y[i] - totals[1])
    return spread


@kernel
def best_split(inputs: Inputs, sample: Sample, spread: Floats, least: float) -> Split:
    """The split that lowers impurity most, with at least `least` weight on each side."""
    best_gain, best_field, best_position = 0.0, NOWHERE, 0
    best_sides: Ints = np.empty(0, np.int32)
    total = sample.weights.sum()
    for field in range(len(inputs.lane)):
        if inputs.lane[field] >= 0:
            keys = sample.keys[inputs.lane[field]]
            gain, position = _best_cut(keys, sample.weights, spread, total, least)
            if gain > best_gain * BETTER:
                best_gain, best_field, best_position = gain, field, position
        else:
            sizes, sums = _by_category(inputs, sample, spread, field)
            gain, sides = _best_grouping(sizes, sums, least)
            if gain > best_gain * BETTER:
                best_gain, best_field, best_sides = gain, field, sides
    if best_field != NOWHERE and inputs.lane[best_field] >= 0:
        return cut_split(
            best_field, cut_after(inputs, sample, best_field, best_position), 0, best_gain
        )
    return Split(best_field, np.empty(0), best_sides, NOWHERE, best_gain)


@kernel
def cut_split(field: int, cut: float, low_side: int, strength: float) -> Split:
    sides = np.empty(2, np.int32)
    sides[0], sides[1] = low_side, 1 - low_side
    return Split(field, np.full(1, cut), sides, NOWHERE, strength)


@kernel
def _best_cut(
    keys: Ints, weights: Floats, spread: Floats, total: float, least: float
) -> tuple[float, int]:
    """Scan one field in sorted order. Rows that lack it take no part, and earn it no gain."""
    present, outputs = present_count(keys), spread.shape[1]
    for i in range(present, len(keys)):
        total -= weights[keys[i] & PLACE]
    best, position, left = 0.0, 0, 0.0
    if outputs == 1:
        flat, mean, left_sum = spread.ravel(), 0.0, 0.0
        for i in range(present, len(keys)):
            mean -= flat[keys[i] & PLACE] / total
        for i in range(present - 1):
            place = np.uint32(keys[i])
            left += weights[place]
            left_sum += flat[place]
            squares, sides = (left_sum - mean * left) ** 2, left * (total - left)
            new_value = (keys[i] ^ keys[i + 1]) > PLACE
            if (squares > best * sides) & new_value and min(left, total - left) >= least:
                best, position = squares / sides * BETTER, i
        return best / BETTER * total, position

    means, left_sums = np.zeros(outputs), np.zeros(outputs)
    for i in range(present, len(keys)):
        for k in range(outputs):
            means[k] -= spread[keys[i] & PLACE, k] / total
    for i in range(present - 1):
        place = np.uint32(keys[i])
        left += weights[place]
        squares, sides = 0.0, left * (total - left)
        for k in range(outputs):
            left_sums[k] += spread[place, k]
            squares += (left_sums[k] - means[k] * left) ** 2
        new_value = (keys[i] ^ keys[i + 1]) > PLACE
        if (squares > best * sides) & new_value and min(left, total - left) >= least:
            best, position = squares / sides * BETTER, i
    return best / BETTER * total, position


@kernel
def _by_category(
    inputs: Inputs, sample: Sample, spread: Floats, field: int
) -> tuple[Floats, Floats]:
    """Each category's weight, and its summed deviation from the mean of the rows that have a value."""
    count, outputs, values = inputs.categories[field], spread.shape[1], inputs.x[field]
    sizes, sums = np.zeros(count), np.zeros((count, outputs))
    for i in range(len(sample.rows)):
        value = values[np.uint64(sample.rows[i])]
        if not np.isnan(value):
            code = np.uint32(value)
            sizes[code] += sample.weights[i]
            for k in range(outputs):
                sums[code, k] += spread[i, k]
    total = sizes.sum()
    for k in range(outputs):
        mean = sums[:, k].sum() / total
        for c in range(count):
            sums[c, k] -= mean * sizes[c]
    return sizes, sums


@kernel
def _best_grouping(sizes: Floats, sums: Floats, least: float) -> tuple[float, Ints]:
    """Divide the categories in two.

    With one output, the best division keeps them in order of their means. With several
    classes every subset is tried, or, when there are too many, each class's order.
    """
    sides = np.full(len(sizes), NOWHERE, np.int32)
    seen = np.flatnonzero(sizes)
    outputs, total, best = sums.shape[1], sizes.sum(), 0.0
    every_subset = outputs > 1 and len(seen) <= MOST_SUBSET_CATEGORIES
    if len(seen) < 2:
        return best, sides
    side, left_sums = np.empty(len(seen), np.int32), np.empty(outputs)
    for output in range(1 if every_subset else outputs):
        moves = _gray_code(len(seen)) if every_subset else _by_mean(sizes, sums, seen, output)
        side[:], left_sums[:], left = 1, 0.0, 0.0
        for move in moves:
            side[move] = 1 - side[move]
            sign = 1 - 2 * side[move]
            left += sign * sizes[seen[move]]
            squares = 0.0
            for k in range(outputs):
                left_sums[k] += sign * sums[seen[move], k]
                squares += left_sums[k] ** 2
            gain = squares * total / (left * (total - left))
            if gain > best * BETTER and min(left, total - left) >= least:
                best = gain
                for i in range(len(seen)):
                    sides[seen[i]] = side[i] ^ side[0]  # the first category goes left
    return best, sides


@kernel
def _by_mean(sizes: Floats, sums: Floats, seen: Ints, output: int) -> Ints:
    means = np.empty(len(seen))
    for i in range(len(seen)):
        means[i] = sums[seen[i], output] / sizes[seen[i]]
    return np.argsort(means, kind="mergesort")[:-1]


@kernel
def _gray_code(count: int) -> Ints:
    """Which category changes side at each step, so that every division is visited once."""
    moves = np.zeros(2 ** (count - 1) - 1, np.int64)
    for step in range(len(moves)):
        while not (step + 1) >> moves[step] & 1:
            moves[step] += 1
    return moves
