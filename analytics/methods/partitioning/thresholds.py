"""The best place to cut an ordered field in two, found in one pass over its sorted rows.

With weights n, a cut's gain is n I(node) - n_left I(left) - n_right I(right) for an impurity I.
That is the textbook's gain times n, so the gains of different nodes simply add. Unlike
scikit-learn's search, this has twoing, and leaves out the rows that lack the field.
"""

from math import log, log2

import numpy as np

from analytics.arrays import Floats, Ints
from analytics.kernels import jit_inner
from analytics.methods.partitioning.nodes import NONE, TIE_MARGIN
from analytics.methods.partitioning.sample import NodeRows, count_known, index_of, values_differ

CRITERIA = "variance", "gini", "entropy", "twoing", "ordered_twoing"
VARIANCE, GINI, ENTROPY, TWOING, ORDERED_TWOING = range(5)


@jit_inner
def gain_of(criterion: int, left: Floats, whole: Floats) -> float:
    """Both arrays hold each class's weight, or a number's weight and sum.

    With d = left - its expected value, Gini and variance gain sum(d^2) n / (n_left n_right).
    Twoing first pools the classes in two, so that d is largest.
    """
    n_left = n = 0.0
    for k in range(1 if criterion == VARIANCE else len(whole)):
        n_left, n = n_left + left[k], n + whole[k]
    n_right, gain, pooled = n - n_left, 0.0, 0.0
    for k in range(1 if criterion == VARIANCE else 0, len(whole)):
        share = whole[k] / n
        d = left[k] - share * n_left
        if criterion == ENTROPY:
            gain += _bits(left[k], share * n_left) + _bits(whole[k] - left[k], share * n_right)
        elif criterion in (TWOING, ORDERED_TWOING):
            pooled += max(d, 0.0) if criterion == TWOING else d
            gain = max(gain, pooled * pooled)
        else:
            gain += d * d
    return gain if criterion == ENTROPY else gain * n / (n_left * n_right)


@jit_inner
def _bits(observed: float, expected: float) -> float:
    return observed * log2(observed / expected) if observed > 0 and expected > 0 else 0.0


@jit_inner
def allowed_cuts(keys: Ints, weights: Floats, min_child: float) -> tuple[int, int]:
    """The range of sorted positions after which a cut leaves `min_child` on each side."""
    first, end, n_left, n_right = -1, count_known(keys), 0.0, 0.0
    while n_left < min_child and first + 1 < end:
        first += 1
        n_left += weights[index_of(keys[first])]
    while n_right < min_child and end > 0:
        end -= 1
        n_right += weights[index_of(keys[end])]
    return first, end


@jit_inner
def best_cut_of_numbers(
    keys: Ints, allowed: tuple[int, int], weights: Floats, residuals: Floats, n: float
) -> tuple[float, int]:
    """The gain in variance, and the position. `residuals` are weights * (y - the node's mean)."""
    total, (first, end) = 0.0, allowed
    for i in range(count_known(keys), len(keys)):
        n -= weights[index_of(keys[i])]
        total -= residuals[index_of(keys[i])]
    best, position, n_left, left_sum, mean = 0.0, NONE, 0.0, 0.0, total / n
    for i in range(end):
        n_left += weights[index_of(keys[i])]
        left_sum += residuals[index_of(keys[i])]
        square, sizes = (left_sum - mean * n_left) ** 2, n_left * (n - n_left)
        if (square > best * sizes) & values_differ(keys[i], keys[i + 1]) & (i >= first):
            best, position = square / sizes * TIE_MARGIN, i
    return best / TIE_MARGIN * n, position


@jit_inner
def known_classes(keys: Ints, sample: NodeRows, totals: Floats) -> Floats:
    """Each class's weight among the rows that have the field."""
    known = totals.copy()
    for i in range(count_known(keys), len(keys)):
        known[int(sample.y[index_of(keys[i])])] -= sample.weights[index_of(keys[i])]
    return known


@jit_inner
def best_cut_of_classes(
    keys: Ints,
    allowed: tuple[int, int],
    sample: NodeRows,
    known: Floats,
    criterion: int,
    best: float,
) -> tuple[float, int, float]:
    """The gain, the position and n_left, if a cut gains more than `best`."""
    classes, n, (first, end) = len(known), 0.0, allowed
    for k in range(classes):
        n += known[k]
    # Pearson's chi-square bounds the other criteria and needs no logarithm, so it screens the cuts.
    left, shares, scales = np.zeros(classes), np.empty(classes), np.zeros(classes)
    for k in range(classes):
        shares[k] = known[k] / n
        if criterion == GINI:
            scales[k] = n
        elif shares[k] > 0:
            scales[k] = n / shares[k] / (log(2) if criterion == ENTROPY else 4)

    position, n_left, best_n_left = NONE, 0.0, 0.0
    for i in range(end):
        row = index_of(keys[i])
        left[np.uint32(sample.y[row])] += sample.weights[row]
        n_left += sample.weights[row]
        bound = 0.0
        for k in range(classes):
            bound += (left[k] - shares[k] * n_left) ** 2 * scales[k]
        promising = bound > best * n_left * (n - n_left)
        if promising and values_differ(keys[i], keys[i + 1]) and i >= first:
            gain = gain_of(criterion, left, known)
            if gain > best * TIE_MARGIN:
                best, position, best_n_left = gain, i, n_left
    return best, position, best_n_left
