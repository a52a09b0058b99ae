"""Cost-complexity pruning: charge for each leaf, and let cross-validation set the price."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from analytics.arrays import Floats, Ints
from analytics.base.progress import report_progress
from analytics.kernels import jit
from analytics.methods.partitioning.growth import deal
from analytics.methods.partitioning.nodes import Tree, cut_back, parents_of
from analytics.methods.partitioning.routing import descend
from analytics.methods.partitioning.sample import Inputs, NodeRows
from analytics.methods.trees.risks import Risk

ENOUGH_HELD_OUT = 100_000  # rows; further folds would only confirm what these say


class Sequence(NamedTuple):
    """The nested subtrees, largest first. Risks are mean losses."""

    prices: Floats
    leaves: Ints
    training_risk: Floats
    validated_risk: Floats
    standard_error: Floats
    chosen: int
    risk: Risk


def prune(
    tree: Tree,
    inputs: Inputs,
    root: NodeRows,
    folds: Ints,
    regrow: Callable[[NodeRows], Tree],
    tolerance: float,
    risk: Risk,
) -> tuple[Tree, Sequence]:
    """The smallest subtree whose risk is within `tolerance` standard errors of the lowest."""
    collapse, prices, counts = subtrees(tree, risk.training(tree))
    # Each subtree is best over a range of prices; its geometric middle stands for it.
    typical = np.append(np.sqrt(prices[:-1] * prices[1:]), np.inf)

    held_out, judged = np.zeros((len(prices), 2)), np.zeros(len(folds), np.bool_)
    for fold in (numbers := np.unique(folds)):
        report_progress(fold / len(numbers), "Cross-validating the pruning")
        rows = folds == fold
        grown = regrow(deal(root, rows.astype(np.int32), np.ones(2), True)[0])
        leaves = descend(grown, inputs.x, root.rows[rows])
        by_node = risk.held_out(grown, leaves, root.y[rows], root.weights[rows])
        fold_collapse = collapse_prices(grown, risk.training(grown))
        held_out += _sum_over_leaves(grown, fold_collapse, typical, by_node)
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
    sequence = Sequence(prices, sizes, counts[:, 1], validated, error, chosen, risk)
    return cut_back(tree, collapse <= prices[chosen]), sequence


def subtrees(tree: Tree, risk: Floats) -> tuple[Floats, Floats, Floats]:
    """Each node's collapse price; the distinct prices; and the leaves and risk left at each."""
    collapse = collapse_prices(tree, risk)
    prices = np.unique(collapse)
    by_node = np.column_stack([np.ones(len(risk)), risk])
    return collapse, prices, _sum_over_leaves(tree, collapse, prices, by_node)


def collapse_prices(tree: Tree, risk: Floats) -> Floats:
    """The price of a leaf at which each node stops being split."""
    prices = _break_even(tree.first_child, tree.children, np.ascontiguousarray(risk))
    # Prices that differ only by rounding are one price.
    distinct = np.unique(np.append(prices, 0))
    distinct = distinct[np.append(True, np.diff(distinct) > 1e-12 * risk[0])]
    return np.asarray(distinct[np.searchsorted(distinct, prices, side="right") - 1])


@jit
def _break_even(first_child: Ints, children: Ints, risk: Floats) -> Floats:
    """The risk that a branch saves for each extra leaf, once its weaker links have been cut."""
    size = len(risk)
    prices, stack = np.zeros(size), np.empty(size, np.int64)
    for node in range(size - 1, -1, -1):
        price, leaves_before = 0.0, 0
        for _ in range(size if children[node] else 0):
            leaves, below, height, stack[0] = 0, 0.0, 1, node
            while height:
                height -= 1
                at = stack[height]
                if at != node and prices[at] <= price:
                    leaves, below = leaves + 1, below + risk[at]
                    continue
                for child in range(first_child[at], first_child[at] + children[at]):
                    stack[height] = child
                    height += 1
            if leaves == leaves_before:
                break
            price, leaves_before = max(0.0, (risk[node] - below) / (leaves - 1)), leaves
        prices[node] = price
    for node in range(size):  # a branch goes no later than its parent
        for child in range(first_child[node], first_child[node] + children[node]):
            prices[child] = min(prices[child], prices[node])
    return prices


def _sum_over_leaves(tree: Tree, collapse: Floats, prices: Floats, by_node: Floats) -> Floats:
    """At each price, the sum over that subtree's leaves.

    A node is a leaf from its own collapse price up to its parent's.
    """
    starts = np.searchsorted(prices, collapse)
    ends = np.append(len(prices), starts[parents_of(tree)[1:]])
    changes = np.zeros((len(prices) + 1, by_node.shape[1]))
    np.add.at(changes, starts, by_node)
    np.subtract.at(changes, ends, by_node)
    return changes.cumsum(axis=0)[:-1]
