"""Harrell's C: of two rows at risk together, how often the one with the event scored higher.

lifelines' is far slower, and takes no weights, strata or late entry.
"""

import numpy as np

from analytics.arrays import Floats, Ints
from analytics.kernels import jit, jit_inner
from analytics.methods.survival.risk_sets import Lifetimes, RiskSets


def concordance(lifetimes: Lifetimes, scores: Floats) -> float:
    if not len(scores):
        return np.nan
    sets = RiskSets.of(lifetimes)
    ranks = np.unique(np.round(scores, 12), return_inverse=True)[1]
    order = np.lexsort((sets.event, -sets.slot))  # latest first, and censored rows before events
    concordant, pairs = _count_pairs(order, ranks, sets, lifetimes.weights)
    return concordant / pairs if pairs else np.nan


@jit
def _count_pairs(order: Ints, ranks: Ints, sets: RiskSets, weights: Floats) -> tuple[float, float]:
    """Going back in time, a Fenwick tree holds the rows at risk that last longer, by score's rank."""
    tree, longer, concordant, pairs = np.zeros(len(ranks) + 1), 0.0, 0.0, 0.0
    added, first = 0, 0  # indices in `order`: the next row to add, and the stratum's first
    n_late = len(sets.late)  # how many of the late rows have not yet been taken out
    for i in range(len(order)):
        row, slot = order[i], sets.slot[order[i]]
        if sets.strata[slot] != sets.strata[sets.slot[order[first]]]:
            for earlier in order[first:added]:  # empty the tree, without visiting all of it
                node = ranks[earlier] + 1
                while node < len(tree):
                    tree[node], node = 0.0, node + (node & -node)
            added, first, longer = i, i, 0.0
        if not sets.event[row]:
            continue
        while sets.slot[order[added]] != slot or not sets.event[order[added]]:
            _add(tree, ranks[order[added]], weights[order[added]])
            longer, added = longer + weights[order[added]], added + 1
        while n_late and sets.missed[n_late - 1] >= slot:
            n_late -= 1
            if sets.strata[sets.missed[n_late]] == sets.strata[slot]:
                _add(tree, ranks[sets.late[n_late]], -weights[sets.late[n_late]])
                longer -= weights[sets.late[n_late]]
        for node in (ranks[row], ranks[row] + 1):  # lower ranks are in both sums, and ties in one
            while node > 0:
                concordant, node = concordant + weights[row] * tree[node] / 2, node & (node - 1)
        pairs += weights[row] * longer
    return concordant, pairs


@jit_inner
def _add(tree: Floats, rank: int, weight: float) -> None:
    node = rank + 1
    while node < len(tree):
        tree[node], node = tree[node] + weight, node + (node & -node)
