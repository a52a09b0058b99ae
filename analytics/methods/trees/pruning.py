"""Cost-complexity pruning: keep the subtree of lowest risk + alpha * leaves.

Cross-validation chooses alpha. Unlike scikit-learn's pruning, this takes any measure of risk.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from analytics.arrays import Floats, Ints, Mask
from analytics.base.progress import report_progress
from analytics.kernels import jit
from analytics.methods.partitioning.nodes import Tree
from analytics.methods.partitioning.routing import find_leaves
from analytics.methods.partitioning.sample import NodeRows, split_rows
from analytics.methods.trees.risks import Risk

ENOUGH_HELD_OUT = 100_000  # rows; further folds would only confirm what these say


class PruningPath(NamedTuple):
    """The nested subtrees, largest first. Risks are mean losses."""

    leaves: Ints
    training_risk: Floats
    validated_risk: Floats
    standard_error: Floats
    chosen: int
    risk: Risk


def prune(
    tree: Tree,
    x: Floats,
    root: NodeRows,
    splits: list[tuple[Mask, Mask]],
    regrow: Callable[[NodeRows], Tree],
    tolerance: float,
    risk: Risk,
) -> tuple[Tree, PruningPath]:
    """The smallest subtree whose risk is within `tolerance` standard errors of the lowest."""
    node_alphas, alphas, counts = subtrees(tree, risk.training(tree))
    # Each subtree is best over a range of alphas; its geometric middle stands for it.
    typical = np.append(np.sqrt(alphas[:-1] * alphas[1:]), np.inf)

    held_out, judged = np.zeros((len(alphas), 2)), np.zeros(len(root.rows), np.bool_)
    for fold, (training, rows) in enumerate(splits):
        report_progress(fold / len(splits), "Cross-validating the pruning")
        grown = regrow(split_rows(root, (~training).astype(np.int32), np.ones(2), True)[0])
        leaves = find_leaves(grown, x, root.rows[rows])
        by_node = risk.held_out(grown, leaves, root.y[rows], root.weights[rows])
        fold_alphas = effective_alphas(grown, risk.training(grown))
        held_out += _sum_over_leaves(grown, fold_alphas, typical, by_node)
        judged |= rows
        if judged.sum() >= ENOUGH_HELD_OUT:
            break

    total = root.weights[judged].sum()
    validated = held_out[:, 0] / total
    error = np.sqrt(np.maximum(held_out[:, 1] / total - validated**2, 0) / total)
    lowest = validated.argmin()
    allowed = validated[lowest] * (1 + 1e-9) + tolerance * error[lowest]
    chosen = int(np.flatnonzero(validated <= allowed)[-1])
    sizes = counts[:, 0].round().astype(np.int64)
    path = PruningPath(sizes, counts[:, 1], validated, error, chosen, risk)
    return tree.pruned(node_alphas <= alphas[chosen]), path


def subtrees(tree: Tree, risk: Floats) -> tuple[Floats, Floats, Floats]:
    """Each node's effective alpha; the distinct alphas; and the leaves and risk left at each."""
    node_alphas = effective_alphas(tree, risk)
    alphas = np.unique(node_alphas)
    by_node = np.column_stack([np.ones(len(risk)), risk])
    return node_alphas, alphas, _sum_over_leaves(tree, node_alphas, alphas, by_node)


def effective_alphas(tree: Tree, risk: Floats) -> Floats:
    """The alpha at which each node stops being split."""
    alphas = _weakest_links(tree.first_child, tree.n_children, np.ascontiguousarray(risk))
    # Alphas that differ only by rounding are one alpha.
    distinct = np.unique(np.append(alphas, 0))
    distinct = distinct[np.append(True, np.diff(distinct) > 1e-12 * risk[0])]
    return distinct[np.searchsorted(distinct, alphas, side="right") - 1]


@jit
def _weakest_links(first_child: Ints, n_children: Ints, risk: Floats) -> Floats:
    """By node, (its risk - its leaves' risk) / (its leaves - 1), once weaker links below are cut."""
    size = len(risk)
    alphas, stack = np.zeros(size), np.empty(size, np.int64)
    for node in range(size - 1, -1, -1):
        alpha, leaves_before = 0.0, 0
        for _ in range(size if n_children[node] else 0):
            leaves, below, height, stack[0] = 0, 0.0, 1, node
            while height:
                height -= 1
                top = stack[height]
                if top != node and alphas[top] <= alpha:
                    leaves, below = leaves + 1, below + risk[top]
                    continue
                for child in range(first_child[top], first_child[top] + n_children[top]):
                    stack[height] = child
                    height += 1
            if leaves == leaves_before:
                break
            alpha, leaves_before = max(0.0, (risk[node] - below) / (leaves - 1)), leaves
        alphas[node] = alpha
    for node in range(size):  # a branch goes no later than its parent
        for child in range(first_child[node], first_child[node] + n_children[node]):
            alphas[child] = min(alphas[child], alphas[node])
    return alphas


def _sum_over_leaves(tree: Tree, node_alphas: Floats, alphas: Floats, by_node: Floats) -> Floats:
    """At each alpha, the sum over that subtree's leaves.

    A node is a leaf from its own alpha up to its parent's.
    """
    starts = np.searchsorted(alphas, node_alphas)
    ends = np.append(len(alphas), starts[tree.parents()[1:]])
    changes = np.zeros((len(alphas) + 1, by_node.shape[1]))
    np.add.at(changes, starts, by_node)
    np.subtract.at(changes, ends, by_node)
    return changes.cumsum(axis=0)[:-1]
