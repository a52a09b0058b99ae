"""Pruning without held-out rows, by a pessimistic estimate of each node's errors (Quinlan, 1993)."""

from statistics import NormalDist
from typing import Any, NamedTuple, Self

import numpy as np

from analytics.arrays import Floats
from analytics.kernels import jit_inner
from analytics.methods.partitioning.nodes import Tree
from analytics.methods.trees.pruning import subtrees
from analytics.methods.trees.risks import Misclassification


class ConfidenceFactor(NamedTuple):
    confidence: float
    z: float  # its normal deviate

    @classmethod
    def at(cls, confidence: float) -> Self:
        return cls(confidence, max(NormalDist().inv_cdf(1 - confidence), 0.0))


@jit_inner
def upper_error_rate(errors: Any, rows: Any, factor: ConfidenceFactor) -> Any:
    """The rate at which so few errors would have only `confidence` chance.

    Exact for no errors; from one error up, the normal approximation with continuity correction.
    Those are C4.5's figures, which SciPy's exact interval would not reproduce.
    """
    (confidence, z), rows = factor, np.maximum(rows, 1e-9)
    rate = np.minimum((np.maximum(errors, 1.0) + 0.5) / rows, 1.0)
    spread = z * np.sqrt(rate * (1 - rate) / rows + (z / rows) ** 2 / 4)
    some = (rate + z**2 / (2 * rows) + spread) / (1 + z**2 / rows)
    none = 1 - confidence ** (1 / rows)
    return none + np.minimum(errors, 1.0) * (some - none)


def prune_locally(tree: Tree, costs: Floats, confidence: float) -> Tree:
    """From the leaves up, keep a branch only if it is expected to cost less than a leaf would."""
    by_class, nodes = tree.totals @ costs, np.arange(len(tree.weight))
    answers = by_class.argmin(axis=1)
    errors = np.maximum(tree.weight - tree.totals[nodes, answers], 0)
    unseen = (
        upper_error_rate(errors, tree.weight, ConfidenceFactor.at(confidence)) * tree.weight
        - errors
    )
    mean_costs = costs.sum(axis=0) / (len(costs) - 1)
    expected = (by_class[nodes, answers] + unseen * mean_costs[answers]).tolist()
    slack, cut = 0.1 * mean_costs.min(), np.zeros(len(nodes), np.bool_)
    firsts, widths = tree.first_child.tolist(), tree.n_children.tolist()
    for node in np.flatnonzero(tree.n_children)[::-1].tolist():
        below = sum(expected[firsts[node] : firsts[node] + widths[node]])
        if expected[node] <= below + slack:
            cut[node] = True
        else:
            expected[node] = below
    return tree.pruned(cut)


def prune_globally(tree: Tree, costs: Floats) -> Tree:
    """Cut the weakest links for as long as training risk rises by less than one standard error."""
    node_alphas, alphas, counts = subtrees(tree, Misclassification(costs).training(tree))
    risks, leaves = counts[:, 1], tree.totals[tree.is_leaf]
    answers = (leaves @ costs).argmin(axis=1)
    mean_square = (leaves * costs.T[answers] ** 2).sum() / tree.weight[0]
    error = np.sqrt(max(mean_square - risks[0] ** 2, 0) / tree.weight[0])
    return tree.pruned(node_alphas <= alphas[risks <= risks[0] + error][-1])
