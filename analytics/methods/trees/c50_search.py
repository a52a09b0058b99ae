"""Each field's gain at a node (Quinlan, 1993, chapters 2, 3 and 7; Quinlan, 1996).

Sums are kept in nats and times the weight, where entropies simply add.
"""

from math import log

import numpy as np

from analytics.arrays import Floats, Ints
from analytics.methods.trees.cart_search import BETTER
from analytics.methods.trees.sample import PLACE, Inputs, Sample, present_count
from analytics.methods.trees.store import NOWHERE, nowhere, part

MOST_GROUPED = 100
# A field's figures: its gain; the charge for having searched among cuts or groupings;
# the split's own information; and a cut's position in the sorted rows.
Figures = tuple[float, float, float, int]


@part
def best_cut(keys: Ints, sample: Sample, totals: Floats, least: float, to_beat: float) -> Figures:
    """The cut with most gain. `to_beat` is 1 to pass over cuts that cannot repay their charge, else 0."""
    present, classes, weight = present_count(keys), len(totals), 0.0
    known, left, cuts = totals.copy(), np.zeros(classes), 0
    for i in range(present, len(keys)):
        known[int(sample.y[keys[i] & PLACE])] -= sample.weights[keys[i] & PLACE]
    for i in range(present - 1):
        cuts += (keys[i] ^ keys[i + 1]) > PLACE
    total = 0.0
    for k in range(classes):
        weight, total = weight + totals[k], total + known[k]
    if not cuts or total < 2 * least:
        return 0.0, 0.0, 0.0, NOWHERE
    least = max(least, min(25.0, total / classes / 10))  # no slivers off a large node
    before, inverse = _mass(total), np.empty(classes)
    for k in range(classes):
        before -= _mass(known[k])
        inverse[k] = total / known[k] if known[k] > 1e-9 * total else 0.0

    best, position, below, best_below = to_beat * log(cuts), NOWHERE, 0.0, 0.0
    for i in range(present - 1):
        place = np.uint32(keys[i])
        left[np.uint32(sample.y[place])] += sample.weights[place]
        below += sample.weights[place]
        # Pearson's chi-square is never below the gain, and needs no logarithm.
        above, squares = total - below, -below * below
        for k in range(classes):
            squares += left[k] * left[k] * inverse[k]
        promising = squares * total > best * below * above
        if promising and (keys[i] ^ keys[i + 1]) > PLACE and min(below, above) >= least:
            gain = before - _mass(below) - _mass(above)
            for k in range(classes):
                gain += _mass(left[k]) + _mass(known[k] - left[k])
            if gain > best * BETTER:
                best, position, best_below = gain, i, below
    if position == NOWHERE:
        return 0.0, 0.0, 0.0, NOWHERE
    sides = _mass(best_below) + _mass(total - best_below) + _mass(weight - total)
    return best, log(cuts), _mass(weight) - sides, position


@part
def best_groups(
    inputs: Inputs, sample: Sample, field: int, least: float, group: bool
) -> tuple[Figures, Ints]:
    """A branch for each category, or the best gain ratio met while merging the likest pairs."""
    count, classes, weight = inputs.categories[field], inputs.classes, 0.0
    table = np.zeros((count + 1, classes + 1))  # totals are in the last row and column
    for i in range(len(sample.rows)):
        value = inputs.x[field, np.uint64(sample.rows[i])]
        weight += sample.weights[i]
        if not np.isnan(value):
            table[np.uint32(value), np.uint32(sample.y[i])] += sample.weights[i]
    groups, branches, seen = nowhere(count), nowhere(count), 0
    for c in range(count):
        for k in range(classes):
            table[c, classes] += table[c, k]
            table[count, k] += table[c, k]
            table[count, classes] += table[c, k]
        if table[c, classes] > 0:
            groups[c], seen = c, seen + 1

    best, best_ratio = (0.0, 0.0, 0.0, NOWHERE), -np.inf
    for width in range(seen, 1, -1):
        gain, large = _entropy_mass(table, count, NOWHERE), 0
        information = _mass(weight) - _mass(weight - table[count, classes])
        for c in range(count):
            if groups[c] == c:
                gain -= _entropy_mass(table, c, NOWHERE)
                information -= _mass(table[c, classes])
                large += table[c, classes] >= least
        charge = (seen - width) * log(width)  # about the log of the number of such groupings
        if large >= 2 and (gain - charge) / information > best_ratio + 1e-12:
            best, best_ratio = (gain, charge, information, 0), (gain - charge) / information
            way = 0
            for c in range(count):
                if groups[c] != NOWHERE:
                    branches[c] = way if groups[c] == c else branches[groups[c]]
                    way += groups[c] == c
        if not group or seen > MOST_GROUPED or width == 2:
            break
        _merge_likest(table, groups)
    return best, branches


@part
def _merge_likest(table: Floats, groups: Ints) -> None:
    """Join the two groups whose union loses least information."""
    own, least, first, second = np.empty(len(groups)), np.inf, 0, 0
    for b in range(len(groups)):
        if groups[b] == b:
            own[b] = _entropy_mass(table, b, NOWHERE)
            for a in range(b):
                if groups[a] == a:
                    loss = _entropy_mass(table, a, b) - own[a] - own[b]
                    if loss < least - 1e-9:
                        least, first, second = loss, a, b
    for k in range(table.shape[1]):
        table[first, k] += table[second, k]
    for c in range(len(groups)):
        if groups[c] == second:
            groups[c] = first


@part
def _entropy_mass(table: Floats, row: int, also: int) -> float:
    """Of one row of the table, or of two together."""
    mass = 0.0
    for k in range(table.shape[1]):
        cell = _mass(table[row, k] + (table[also, k] if also != NOWHERE else 0.0))
        mass += cell if k == table.shape[1] - 1 else -cell
    return mass


@part
def _mass(weight: float) -> float:
    return weight * log(weight) if weight > 0 else 0.0
