"""How a C5.0-style tree chooses a split (Quinlan, 1993, chapters 2, 3 and 7; Quinlan, 1996).

Until the end, sums are kept in bits times the weight, where entropies simply add.
"""

from math import log2
from typing import NamedTuple

import numpy as np

from analytics.arrays import Floats, Ints
from analytics.kernels import jit, jit_inline, jit_inner
from analytics.methods.partitioning.growth import grow_by
from analytics.methods.partitioning.limits import Limits
from analytics.methods.partitioning.nodes import BETTER, NOWHERE, Split, Tree, cut_split, nowhere
from analytics.methods.partitioning.sample import (
    PLACE,
    Inputs,
    NodeRows,
    cut_after,
    present_count,
    totals_of,
)
from analytics.methods.partitioning.thresholds import (
    ENTROPY,
    allowed_cuts,
    best_cut_of_classes,
    known_classes,
)

MAX_GROUPED = 100
GAIN, CHARGE, INFORMATION, SCORE, ELIGIBLE = range(5)
# A field's figures: its gain; the charge for having searched among cuts or groupings;
# the split's own information; and a cut's position in the sorted rows.
Figures = tuple[float, float, float, int]


class Choosing(NamedTuple):
    least: float  # at least two branches must have this weight
    ratio: bool  # gain ratio, or else plain gain
    group: bool


@jit
def grow(inputs: Inputs, root: NodeRows, limits: Limits, rules: Choosing) -> Tree:
    return grow_by(_best_split, rules, inputs, root, limits)


@jit_inline
def _best_split(inputs: Inputs, sample: NodeRows, rules: Choosing) -> Split:
    splits, figures = weigh(inputs, sample, rules, rules.ratio)
    best, score = NOWHERE, 0.0
    for field in range(len(splits)):
        if figures[field, ELIGIBLE] and figures[field, SCORE] > score * BETTER:
            best, score = field, figures[field, SCORE]
    return Split(best, splits[best].cuts, splits[best].branches, NOWHERE, score)


@jit
def weigh(
    inputs: Inputs, sample: NodeRows, rules: Choosing, screen: bool
) -> tuple[list[Split], Floats]:
    """Every field's split, and its figures in bits. Only those with average gain or more are eligible.

    `screen` passes over the cuts that cannot repay their charge.
    """
    fields, totals, weight = len(inputs.lane), totals_of(sample, inputs.classes), 0.0
    for total in totals:
        weight += total
    splits, figures = [], np.zeros((fields, 5))
    summed, counted, none = 0.0, 0, Split(NOWHERE, np.empty(0), nowhere(0), NOWHERE, 0.0)
    for field in range(fields):
        split, lane = none, inputs.lane[field]
        if lane >= 0:
            found = _best_cut(sample.keys[lane], sample, totals, rules.least, screen)
            if found[3] != NOWHERE:
                split = cut_split(field, cut_after(inputs, sample, field, found[3]), 0, 0.0)
        else:
            found, branches = _best_groups(inputs, sample, field, rules.least, rules.group)
            if found[3] != NOWHERE:
                split = Split(field, none.cuts, branches, NOWHERE, 0.0)
        splits.append(split)
        gain, charge = found[0] / weight, found[1] / weight * rules.ratio
        figures[field, GAIN], figures[field, CHARGE] = gain, charge
        figures[field, INFORMATION] = information = found[2] / weight
        if gain - charge > 1e-9:
            figures[field, SCORE] = (gain - charge) / information if rules.ratio else gain
            summed, counted = summed + gain - charge, counted + 1
    # A split must also repay the bits that it takes to name its field (Quinlan and Rivest, 1989).
    naming = log2(max(counted, 1)) / weight * rules.ratio
    for field in range(fields):
        net = figures[field, GAIN] - figures[field, CHARGE]
        figures[field, ELIGIBLE] = net > naming + 1e-9 and net * counted * BETTER >= summed
    return splits, figures


@jit_inner
def _best_cut(keys: Ints, sample: NodeRows, totals: Floats, least: float, screen: bool) -> Figures:
    present, cuts, weight, total = present_count(keys), 0, 0.0, 0.0
    known = known_classes(keys, present, sample.y, sample.weights, totals)
    for i in range(present - 1):
        cuts += (keys[i] ^ keys[i + 1]) > PLACE
    for k in range(len(totals)):
        weight, total = weight + totals[k], total + known[k]
    least = max(least, min(25.0, total / len(totals) / 10))  # no slivers off a large node
    allowed, charge = allowed_cuts(keys, present, sample.weights, least), log2(max(cuts, 1))
    gain, position, below = best_cut_of_classes(
        keys, allowed, sample.y, sample.weights, known, ENTROPY, charge * screen
    )
    if position == NOWHERE:
        return 0.0, 0.0, 0.0, NOWHERE
    sides = _mass(below) + _mass(total - below) + _mass(weight - total)
    return gain, charge, _mass(weight) - sides, position


@jit_inner
def _best_groups(
    inputs: Inputs, sample: NodeRows, field: int, least: float, group: bool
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
        charge = (seen - width) * log2(width)  # about the log of the number of such groupings
        if large >= 2 and (gain - charge) / information > best_ratio + 1e-12:
            best, best_ratio = (gain, charge, information, 0), (gain - charge) / information
            way = 0
            for c in range(count):
                if groups[c] != NOWHERE:
                    branches[c] = way if groups[c] == c else branches[groups[c]]
                    way += groups[c] == c
        if not group or seen > MAX_GROUPED or width == 2:
            break
        _merge_likest(table, groups)
    return best, branches


@jit_inner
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


@jit_inner
def _entropy_mass(table: Floats, row: int, also: int) -> float:
    """Of one row of the table, or of two together."""
    mass = 0.0
    for k in range(table.shape[1]):
        cell = _mass(table[row, k] + (table[also, k] if also != NOWHERE else 0.0))
        mass += cell if k == table.shape[1] - 1 else -cell
    return mass


@jit_inner
def _mass(weight: float) -> float:
    return weight * log2(weight) if weight > 0 else 0.0
