"""CART's search for the best split in two (Breiman, Friedman, Olshen and Stone, 1984).

Gini impurity is the summed variance of the class indicators, so one formula serves classes
and numbers alike: with s the left side's summed deviation from the node's mean, a split
lowers the sum of squares by s² · total / (left · right).
"""

import numpy as np

from analytics.arrays import Floats, Ints
from analytics.methods.trees.sample import PLACE, Inputs, Sample, cut_after, present_count
from analytics.methods.trees.store import NOWHERE, Split, nowhere, part

BETTER = 1 + 1e-9  # a later split must win by more than rounding error
MOST_SUBSET_CATEGORIES = 12


@part
def deviations(sample: Sample, totals: Floats, weight: float, classes: int) -> Floats:
    """Rows by outputs: weighted deviations from the node's mean. Two classes need one output."""
    outputs = classes if classes > 2 else 1
    spread = np.empty((len(sample.y), outputs))
    for i in range(len(sample.y)):
        if classes > 2:
            for k in range(classes):
                spread[i, k] = sample.weights[i] * ((sample.y[i] == k) - totals[k] / weight)
        elif classes == 2:
            spread[i, 0] = sample.weights[i] * (sample.y[i] - totals[1] / weight) * 2.0**0.5
        else:
            spread[i, 0] = sample.weights[i] * (sample.y[i] - totals[1])
    return spread


@part
def best_split(inputs: Inputs, sample: Sample, spread: Floats, total: float, least: float) -> Split:
    """The split that lowers impurity most, with at least `least` weight on each side."""
    best_gain, best_field, best_position = 0.0, NOWHERE, 0
    best_sides: Ints = np.empty(0, np.int32)
    for field in range(len(inputs.lane)):
        if inputs.lane[field] >= 0:
            keys = sample.keys[inputs.lane[field]]
            gain, position = _best_cut(keys, sample.weights, spread, total, least)
            if gain > best_gain * BETTER:
                best_gain, best_field, best_position = gain, field, position
        else:
            sums = _by_category(inputs, sample, spread, field)
            gain, sides = _best_grouping(sums, least, best_gain)
            if gain > best_gain * BETTER:
                best_gain, best_field, best_sides = gain, field, sides
    if best_field != NOWHERE and inputs.lane[best_field] >= 0:
        return cut_split(
            best_field, cut_after(inputs, sample, best_field, best_position), 0, best_gain
        )
    return Split(best_field, np.empty(0), best_sides, NOWHERE, best_gain)


@part
def cut_split(field: int, cut: float, low_side: int, strength: float) -> Split:
    cuts, sides = np.empty(1), np.empty(2, np.int32)
    cuts[0], sides[0], sides[1] = cut, low_side, 1 - low_side
    return Split(field, cuts, sides, NOWHERE, strength)


@part
def _best_cut(
    keys: Ints, weights: Floats, spread: Floats, total: float, least: float
) -> tuple[float, int]:
    """Scan one field in sorted order. Rows that lack it take no part, and earn it no gain."""
    present, outputs = present_count(keys), spread.shape[1]
    for i in range(present, len(keys)):
        total -= weights[keys[i] & PLACE]
    best, position, left = 0.0, 0, 0.0
    if outputs == 1:
        mean = left_sum = 0.0
        for i in range(present, len(keys)):
            mean -= spread[keys[i] & PLACE, 0] / total
        for i in range(present - 1):
            place = np.uint32(keys[i])
            left += weights[place]
            left_sum += spread[place, 0]
            squares, sides = (left_sum - mean * left) ** 2, left * (total - left)
            new_value = (keys[i] ^ keys[i + 1]) > PLACE
            if (squares > best * sides) & new_value & (min(left, total - left) >= least):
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


@part
def _by_category(inputs: Inputs, sample: Sample, spread: Floats, field: int) -> Floats:
    """A row for each category: its summed deviation from the mean of the rows that have a value.

    The last column is its weight, and the last row holds the totals.
    """
    count, outputs = inputs.categories[field], spread.shape[1]
    sums = np.zeros((count + 1, outputs + 1))
    for i in range(len(sample.rows)):
        value = inputs.x[field, np.uint64(sample.rows[i])]
        if not np.isnan(value):
            code = np.uint32(value)
            sums[code, outputs] += sample.weights[i]
            sums[code, 0] += spread[i, 0]
            for k in range(1, outputs):
                sums[code, k] += spread[i, k]
    for c in range(count):
        for k in range(outputs + 1):
            sums[count, k] += sums[c, k]
    for c in range(count):
        for k in range(outputs):
            sums[c, k] -= sums[count, k] / sums[count, outputs] * sums[c, outputs]
    return sums


@part
def _best_grouping(sums: Floats, least: float, to_beat: float) -> tuple[float, Ints]:
    """Divide the categories in two, if that gains more than `to_beat`.

    With one output, the best division keeps them in order of their means. With several
    classes every subset is tried, or, when there are too many, each class's order.
    """
    count, outputs = sums.shape[0] - 1, sums.shape[1] - 1
    sides, seen, found = nowhere(count), nowhere(count), 0
    for c in range(count):
        seen[found] = c
        found += sums[c, outputs] > 0
    if found < 2:
        return to_beat, sides
    first, total, best = seen[0], sums[count, outputs], to_beat
    every_subset = outputs > 1 and found <= MOST_SUBSET_CATEGORIES
    side, left = nowhere(count), np.empty(outputs + 1)
    for output in range(1 if every_subset else outputs):
        _sort_by_mean(seen, found, sums, output)
        for i in range(found):
            side[seen[i]] = 1
        for k in range(outputs + 1):
            left[k] = 0.0
        for step in range(1, 1 << (found - 1) if every_subset else found):
            moved = seen[_gray_code(step) if every_subset else step - 1]
            side[moved] = 1 - side[moved]
            squares = 0.0
            for k in range(outputs + 1):
                left[k] += (1 - 2 * side[moved]) * sums[moved, k]
            for k in range(outputs):
                squares += left[k] * left[k]
            weight = left[outputs]
            gain = squares * total / (weight * (total - weight))
            if gain > best * BETTER and min(weight, total - weight) >= least:
                best = gain
                for i in range(found):
                    sides[seen[i]] = side[seen[i]] ^ side[first]  # the first category goes left
    return best, sides


@part
def _sort_by_mean(seen: Ints, count: int, sums: Floats, output: int) -> None:
    """Shell's sort, which compiles in a fraction of the time that numpy's takes."""
    gap = count
    while gap > 1:
        gap = gap // 3 + 1 if gap > 2 else 1
        for i in range(gap, count):
            held = seen[i]
            mean = sums[held, output] / sums[held, -1]
            while i >= gap and sums[seen[i - gap], output] > mean * sums[seen[i - gap], -1]:
                seen[i] = seen[i - gap]
                i -= gap
            seen[i] = held


@part
def _gray_code(step: int) -> int:
    """Which category changes side at this step, so that every division is visited once."""
    place = 0
    while not step >> place & 1:
        place += 1
    return place
