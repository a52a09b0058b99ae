"""The best place to cut an ordered field in two, by any measure of impurity.

Gains are times the weight divided, so that those of different nodes simply add.
"""

from math import log, log2

import numpy as np

from analytics.arrays import Floats, Ints
from analytics.kernels import jit_inner
from analytics.methods.partitioning.nodes import BETTER, NOWHERE
from analytics.methods.partitioning.sample import PLACE

VARIANCE, GINI, ENTROPY, TWOING, ORDERED_TWOING = range(5)


@jit_inner
def gain_of(criterion: int, left: Floats, whole: Floats) -> float:
    """What dividing `whole` gains. Both hold each class's weight, or a number's weight and sum."""
    below = total = 0.0
    for k in range(1 if criterion == VARIANCE else len(whole)):
        below, total = below + left[k], total + whole[k]
    above, gain, gaps = total - below, 0.0, 0.0
    for k in range(1 if criterion == VARIANCE else 0, len(whole)):
        share = whole[k] / total
        gap = left[k] - share * below  # the left side's excess over its fair share
        if criterion == ENTROPY:
            gain += _bits(left[k], share * below) + _bits(whole[k] - left[k], share * above)
        elif criterion == TWOING:
            gaps += max(gap, 0.0)
            gain = gaps * gaps
        elif criterion == ORDERED_TWOING:
            gaps += gap
            gain = max(gain, gaps * gaps)
        else:  # Gini impurity is the summed variance of the classes' indicators
            gain += gap * gap
    return gain if criterion == ENTROPY else gain * total / (below * above)


@jit_inner
def _bits(observed: float, expected: float) -> float:
    return observed * log2(observed / expected) if observed > 0 and expected > 0 else 0.0


@jit_inner
def allowed_cuts(keys: Ints, present: int, weights: Floats, least: float) -> tuple[int, int]:
    """The range of sorted positions after which a cut leaves `least` weight on each side."""
    first, end, below, above = -1, present, 0.0, 0.0
    while below < least and first + 1 < present:
        first += 1
        below += weights[keys[first] & PLACE]
    while above < least and end > 0:
        end -= 1
        above += weights[keys[end] & PLACE]
    return first, end


@jit_inner
def best_cut_of_numbers(
    keys: Ints, present: int, allowed: tuple[int, int], weights: Floats, pulls: Floats, total: float
) -> tuple[float, int]:
    """The gain and position. `pulls` are the rows' weighted deviations from the node's mean.

    Rows that lack the field take no part, and earn it no gain.
    """
    summed, (first, end) = 0.0, allowed
    for i in range(present, len(keys)):
        total -= weights[keys[i] & PLACE]
        summed -= pulls[keys[i] & PLACE]
    best, position, below, left_sum, mean = 0.0, NOWHERE, 0.0, 0.0, summed / total
    for i in range(end):
        place = np.uint32(keys[i])
        below += weights[place]
        left_sum += pulls[place]
        square, sides = (left_sum - mean * below) ** 2, below * (total - below)
        if (square > best * sides) & ((keys[i] ^ keys[i + 1]) > PLACE) & (i >= first):
            best, position = square / sides * BETTER, i
    return best / BETTER * total, position


@jit_inner
def known_classes(keys: Ints, present: int, y: Floats, weights: Floats, totals: Floats) -> Floats:
    """Each class's weight among the rows that have the field."""
    known = totals.copy()
    for i in range(present, len(keys)):
        known[int(y[keys[i] & PLACE])] -= weights[keys[i] & PLACE]
    return known


@jit_inner
def best_cut_of_classes(
    keys: Ints,
    allowed: tuple[int, int],
    y: Floats,
    weights: Floats,
    known: Floats,
    criterion: int,
    to_beat: float,
) -> tuple[float, int, float]:
    """The gain, the position and the weight below it, if a cut gains more than `to_beat`."""
    classes, total, (first, end) = len(known), 0.0, allowed
    for k in range(classes):
        total += known[k]
    # Pearson's chi-square bounds the other criteria and needs no logarithm, so it screens the cuts.
    left, shares, scales = np.zeros(classes), np.empty(classes), np.zeros(classes)
    for k in range(classes):
        shares[k] = known[k] / total
        if criterion == GINI:
            scales[k] = total
        elif shares[k] > 0:
            scales[k] = total / shares[k] / (log(2) if criterion == ENTROPY else 4)

    best, position, below, best_below = to_beat, NOWHERE, 0.0, 0.0
    for i in range(end):
        place = np.uint32(keys[i])
        left[np.uint32(y[place])] += weights[place]
        below += weights[place]
        bound = 0.0
        for k in range(classes):
            bound += (left[k] - shares[k] * below) ** 2 * scales[k]
        if bound > best * below * (total - below) and keys[i] ^ keys[i + 1] > PLACE and i >= first:
            gain = gain_of(criterion, left, known)
            if gain > best * BETTER:
                best, position, best_below = gain, i, below
    return best, position, best_below
