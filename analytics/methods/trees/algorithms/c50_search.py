"""How a C5.0-style tree chooses a split (Quinlan, 1993, chapters 2, 3 and 7; Quinlan, 1996).

    gain ratio = (information gain - charge for searching cuts or groupings) / split information

Helpers give these times the node's weight n, since n H = n log n - sum(n_k log n_k) simply adds.
"""

from math import log2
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
from analytics.methods.partitioning.sample import (
    Inputs,
    NodeRows,
    count_known,
    cut_after,
    totals_of,
    values_differ,
)
from analytics.methods.partitioning.thresholds import (
    ENTROPY,
    allowed_cuts,
    best_cut_of_classes,
    known_classes,
)

MAX_GROUPED = 100
GAIN, CHARGE, INFORMATION, SCORE, ELIGIBLE = range(5)
Bits = tuple[float, float, float]  # gain, charge and split information; all 0 if there is no split


class C50Settings(NamedTuple):
    min_child: float  # at least two branches must have this weight
    ratio: bool  # gain ratio, or else plain gain
    group: bool
    surrogates: int = 0


@jit
def grow(inputs: Inputs, root: NodeRows, limits: Limits, settings: C50Settings) -> Tree:
    return compiled_grow_tree(_choose, settings, inputs, root, limits)


@jit_inline
def _choose(inputs: Inputs, sample: NodeRows, settings: C50Settings, _: int) -> tuple[Split, int]:
    splits, figures = score_fields(inputs, sample, settings, settings.ratio)
    best, score = NONE, 0.0
    for field in range(len(splits)):
        if figures[field, ELIGIBLE] and figures[field, SCORE] > score * TIE_MARGIN:
            best, score = field, figures[field, SCORE]
    return Split(best, splits[best].cuts, splits[best].branches, NONE, score), settings.surrogates


@jit
def score_fields(
    inputs: Inputs, sample: NodeRows, settings: C50Settings, screen: bool
) -> tuple[list[Split], Floats]:
    """Each field's split, and a row of its figures. Eligible fields have at least average gain.

    `screen` passes over the cuts that cannot repay their charge.
    """
    min_child, ratio, group, _ = settings
    fields, totals, n = len(inputs.x), totals_of(sample, inputs.classes), 0.0
    for total in totals:
        n += total
    splits: list[Split] = []
    figures, net_sum, gainers = np.zeros((fields, 5)), 0.0, 0
    no_split = Split(NONE, np.empty(0), unassigned(0), NONE, 0.0)
    for field in range(fields):
        split, key_row = no_split, inputs.key_row[field]
        if key_row == NONE:
            bits, branches = _best_groups(inputs, sample, field, n, min_child, group)
            if bits[INFORMATION]:
                split = Split(field, no_split.cuts, branches, NONE, 0.0)
        else:
            bits, position = _best_cut(sample.keys[key_row], sample, totals, n, min_child, screen)
            if position != NONE:
                split = binary_split(field, cut_after(inputs, sample, field, position), 0, 0.0)
        splits.append(split)
        figures[field, GAIN] = gain = bits[GAIN] / n
        figures[field, CHARGE] = charge = bits[CHARGE] / n * ratio
        figures[field, INFORMATION] = information = bits[INFORMATION] / n
        if gain - charge > 1e-9:
            figures[field, SCORE] = (gain - charge) / information if ratio else gain
            net_sum, gainers = net_sum + gain - charge, gainers + 1
    # A split must also repay the bits that it takes to name its field (Quinlan and Rivest, 1989).
    naming = log2(max(gainers, 1)) / n * ratio
    for field in range(fields):
        net = figures[field, GAIN] - figures[field, CHARGE]
        figures[field, ELIGIBLE] = net > naming + 1e-9 and net * gainers * TIE_MARGIN >= net_sum
    return splits, figures


@jit_inner
def _best_cut(
    keys: Ints, sample: NodeRows, totals: Floats, n: float, min_child: float, screen: bool
) -> tuple[Bits, int]:
    known, cuts, n_known = known_classes(keys, sample, totals), 0, 0.0
    for i in range(count_known(keys) - 1):
        cuts += values_differ(keys[i], keys[i + 1])
    for k in range(len(known)):
        n_known += known[k]
    min_child = max(min_child, min(25.0, n_known / len(known) / 10))  # no slivers off a large node
    allowed, charge = allowed_cuts(keys, sample.weights, min_child), log2(max(cuts, 1))
    gain, position, n_left = best_cut_of_classes(
        keys, allowed, sample, known, ENTROPY, charge * screen
    )
    if position == NONE:
        return (0.0, 0.0, 0.0), NONE
    parts = _n_log_n(n_left) + _n_log_n(n_known - n_left) + _n_log_n(n - n_known)
    return (gain, charge, _n_log_n(n) - parts), position


@jit_inner
def _best_groups(
    inputs: Inputs, sample: NodeRows, field: int, n: float, min_child: float, group: bool
) -> tuple[Bits, Ints]:
    """A branch for each category, or the best gain ratio met while merging the closest pairs."""
    count, classes = inputs.categories[field], inputs.classes
    table = np.zeros((count + 1, classes + 1))  # totals are in the last row and column
    for i in range(len(sample.rows)):
        value = inputs.x[field, np.uint64(sample.rows[i])]
        if not np.isnan(value):
            table[np.uint32(value), np.uint32(sample.y[i])] += sample.weights[i]
    groups, branches, seen = unassigned(count), unassigned(count), 0
    for c in range(count):
        for k in range(classes):
            table[c, classes] += table[c, k]
            table[count, k] += table[c, k]
            table[count, classes] += table[c, k]
        if table[c, classes] > 0:
            groups[c], seen = c, seen + 1  # a group is named after its first category

    best, best_ratio = (0.0, 0.0, 0.0), -np.inf
    for width in range(seen, 1, -1):
        gain, large = _n_entropy(table, count, NONE), 0
        information = _n_log_n(n) - _n_log_n(n - table[count, classes])
        for c in range(count):
            if groups[c] == c:
                gain -= _n_entropy(table, c, NONE)
                information -= _n_log_n(table[c, classes])
                large += table[c, classes] >= min_child
        charge = (seen - width) * log2(width)  # about the log of the number of such groupings
        if large >= 2 and (gain - charge) / information > best_ratio + 1e-12:
            best, best_ratio = (gain, charge, information), (gain - charge) / information
            branch = 0
            for c in range(count):
                if groups[c] != NONE:
                    branches[c] = branch if groups[c] == c else branches[groups[c]]
                    branch += groups[c] == c
        if not group or seen > MAX_GROUPED or width == 2:
            break
        _merge_closest(table, groups)
    return best, branches


@jit_inner
def _merge_closest(table: Floats, groups: Ints) -> None:
    """Join the two groups whose union loses least information."""
    own, lowest, first, second = np.empty(len(groups)), np.inf, 0, 0
    for b in range(len(groups)):
        if groups[b] == b:
            own[b] = _n_entropy(table, b, NONE)
            for a in range(b):
                if groups[a] == a:
                    loss = _n_entropy(table, a, b) - own[a] - own[b]
                    if loss < lowest - 1e-9:
                        lowest, first, second = loss, a, b
    for k in range(table.shape[1]):
        table[first, k] += table[second, k]
    for c in range(len(groups)):
        if groups[c] == second:
            groups[c] = first


@jit_inner
def _n_entropy(table: Floats, row: int, other: int) -> float:
    """n H of one row of the table, or of two together."""
    bits = 0.0
    for k in range(table.shape[1]):
        term = _n_log_n(table[row, k] + (table[other, k] if other != NONE else 0.0))
        bits += term if k == table.shape[1] - 1 else -term
    return bits


@jit_inner
def _n_log_n(n: float) -> float:
    return n * log2(n) if n > 0 else 0.0
