"""CART's search for the best split in two (Breiman, Friedman, Olshen and Stone, 1984)."""

from typing import NamedTuple

import numpy as np

from analytics.arrays import Floats, Ints
from analytics.kernels import jit, jit_inner
from analytics.methods.partitioning.growth import grow_by
from analytics.methods.partitioning.limits import Limits
from analytics.methods.partitioning.nodes import BETTER, NOWHERE, Split, Tree, cut_split, nowhere
from analytics.methods.partitioning.sample import Inputs, NodeRows, cut_after, present_count
from analytics.methods.partitioning.thresholds import (
    VARIANCE,
    allowed_cuts,
    best_cut_of_classes,
    best_cut_of_numbers,
    gain_of,
    known_classes,
)

MAX_SUBSET_CATEGORIES = 12


class Scoring(NamedTuple):
    criterion: int
    tilt: Floats  # how much a row of each class counts; empty if all count alike
    least_size: float  # of a branch, in the rows' own weights
    least_gain: float
    fields: Ints  # those on offer


@jit
def grow(inputs: Inputs, root: NodeRows, limits: Limits, rules: Scoring) -> Tree:
    return grow_by(best_split, rules, inputs, root, limits)


@jit
def best_split(inputs: Inputs, sample: NodeRows, rules: Scoring) -> Split:
    """The split that lowers impurity most."""
    masses, pulls, totals = _weigh(sample, inputs.classes, rules)
    best, best_field, best_position, best_sides = rules.least_gain, NOWHERE, 0, nowhere(0)
    for field in rules.fields:
        if inputs.lane[field] < 0:
            table, sizes = _by_category(inputs, sample, field, masses, pulls, len(totals))
            gain, sides = _best_grouping(table, sizes, rules, best)
            if gain > best * BETTER:
                best, best_field, best_sides = gain, field, sides
            continue
        keys = sample.keys[inputs.lane[field]]
        present = present_count(keys)
        allowed = allowed_cuts(keys, present, sample.weights, rules.least_size)
        if rules.criterion == VARIANCE:
            gain, position = best_cut_of_numbers(keys, present, allowed, masses, pulls, totals[0])
        else:
            known = known_classes(keys, present, sample.y, masses, totals)
            gain, position, _ = best_cut_of_classes(
                keys, allowed, sample.y, masses, known, rules.criterion, best
            )
        if gain > best * BETTER:
            best, best_field, best_position = gain, field, position
    if best_field != NOWHERE and inputs.lane[best_field] >= 0:
        return cut_split(best_field, cut_after(inputs, sample, best_field, best_position), 0, best)
    return Split(best_field, np.empty(0), best_sides, NOWHERE, best)


@jit_inner
def _weigh(sample: NodeRows, classes: int, rules: Scoring) -> tuple[Floats, Floats, Floats]:
    """Each row's weight after the tilt; for variance, its pull on the mean; and the node's totals."""
    y, masses = sample.y, np.empty(len(sample.y)) if len(rules.tilt) else sample.weights
    for i in range(len(y) if len(rules.tilt) else 0):
        masses[i] = sample.weights[i] * rules.tilt[int(y[i])]
    if rules.criterion != VARIANCE:
        totals = np.zeros(classes)
        for i in range(len(y)):
            totals[int(y[i])] += masses[i]
        return masses, np.empty(0), totals
    totals, pulls, weight, summed = np.zeros(2), np.empty(len(y)), 0.0, 0.0
    for i in range(len(y)):
        weight, summed = weight + masses[i], summed + masses[i] * (y[i] - y[0])
    totals[0], mean = weight, y[0] + summed / weight
    for i in range(len(y)):
        pulls[i] = masses[i] * (y[i] - mean)
    return masses, pulls, totals


@jit_inner
def _by_category(
    inputs: Inputs, sample: NodeRows, field: int, masses: Floats, pulls: Floats, columns: int
) -> tuple[Floats, Floats]:
    """Each category's totals, and its size before the tilt."""
    table, sizes = np.zeros((inputs.categories[field], columns)), np.zeros(inputs.categories[field])
    values = inputs.x[field]
    for i in range(len(sample.rows)):
        value = values[np.uint64(sample.rows[i])]
        if not np.isnan(value):
            code = np.uint32(value)
            sizes[code] += sample.weights[i]
            if len(pulls):
                table[code, 0] += masses[i]
                table[code, 1] += pulls[i]
            else:
                table[code, np.uint32(sample.y[i])] += masses[i]
    return table, sizes


@jit_inner
def _best_grouping(
    table: Floats, sizes: Floats, rules: Scoring, to_beat: float
) -> tuple[float, Ints]:
    """Divide the categories in two, if that gains more than `to_beat`.

    For a number or two classes, the best division keeps them in order of their means. With more
    classes every subset is tried, or, when there are too many, each class's order.
    """
    count, columns = table.shape
    sides, seen, found, size = nowhere(count), nowhere(count), 0, 0.0
    whole, left, masses = np.zeros(columns), np.empty(columns), np.zeros(count)
    for c in range(count):
        if sizes[c] > 0:
            seen[found], found, size = c, found + 1, size + sizes[c]
            for k in range(columns):
                whole[k] += table[c, k]
                masses[c] += table[c, k] if k == 0 or rules.criterion != VARIANCE else 0.0
    if found < 2:
        return to_beat, sides

    first, best, means = seen[0], to_beat, np.empty(count)
    every_subset = columns > 2 and found <= MAX_SUBSET_CATEGORIES
    for column in range(columns) if columns > 2 and not every_subset else range(1, 2):
        for i in range(found):
            means[seen[i]] = table[seen[i], column] / masses[seen[i]]
        _sort_by(means, seen, found)
        for k in range(columns):
            left[k] = 0.0
        below, best_step = 0.0, 0
        for step in range(1, 1 << (found - 1) if every_subset else found):
            place = _changed_bit(step) if every_subset else step - 1
            sign = 1 if _goes_left(place, step, every_subset) else -1
            below += sign * sizes[seen[place]]
            for k in range(columns):
                left[k] += sign * table[seen[place], k]
            if min(below, size - below) >= rules.least_size:
                gain = gain_of(rules.criterion, left, whole)
                if gain > best * BETTER:
                    best, best_step = gain, step
        for place in range(found if best_step else 0):
            sides[seen[place]] = _goes_left(place, best_step, every_subset)
    flip = sides[first]  # so that the first category takes the first branch
    for place in range(found):
        sides[seen[place]] ^= flip
    return best, sides


@jit_inner
def _goes_left(place: int, step: int, every_subset: bool) -> bool:
    """Subsets come in the order of a Gray code, in which each step moves just one category."""
    return (step ^ step >> 1) >> place & 1 == 1 if every_subset else place < step


@jit_inner
def _changed_bit(step: int) -> int:
    place = 0
    while not step >> place & 1:
        place += 1
    return place


@jit_inner
def _sort_by(means: Floats, seen: Ints, count: int) -> None:
    """Shell's sort, which compiles in a fraction of the time that numpy's takes."""
    gap = count
    while gap > 1:
        gap = gap // 3 + 1 if gap > 2 else 1
        for i in range(gap, count):
            held = seen[i]
            while i >= gap and means[seen[i - gap]] > means[held]:
                seen[i] = seen[i - gap]
                i -= gap
            seen[i] = held
