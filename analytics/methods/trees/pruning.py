"""Cost-complexity pruning: charge for each leaf, and let cross-validation set the price."""

import heapq
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from analytics.arrays import Floats, Ints
from analytics.base.progress import report_progress
from analytics.kernels import kernel
from analytics.methods.trees.sample import Inputs, Sample, branch
from analytics.methods.trees.store import PRUNED, Tree, descend, roll_up


class Sequence(NamedTuple):
    """The nested subtrees, largest first. Risks are mean losses."""

    prices: Floats
    leaves: Ints
    training_risk: Floats
    validated_risk: Floats
    standard_error: Floats
    chosen: int


def prune(
    tree: Tree,
    inputs: Inputs,
    root: Sample,
    folds: Ints,
    regrow: Callable[[Sample], Tree],
    tolerance: float,
) -> tuple[Tree, Sequence]:
    """The smallest subtree whose risk is within `tolerance` standard errors of the lowest."""
    risk = _node_risk(tree, inputs.classes)
    collapse = collapse_prices(tree, risk)
    prices = np.unique(np.append(collapse[tree.children > 0], 0))
    # Each subtree is best over a range of prices; its geometric middle stands for it.
    typical = np.append(np.sqrt(prices[:-1] * prices[1:]), np.inf)

    held_out = np.zeros((len(prices), 2))
    for fold in (numbers := np.unique(folds)):
        report_progress(fold / len(numbers), "Cross-validating the pruning")
        grown = regrow(branch(root, (folds != fold).astype(np.float64), True))
        rows = folds == fold
        leaves = descend(grown, np.ascontiguousarray(inputs.x[:, rows]))
        losses = _held_out_loss(grown, inputs.classes, leaves, root.y[rows], root.weights[rows])
        fold_collapse = collapse_prices(grown, _node_risk(grown, inputs.classes))
        held_out += _sum_over_leaves(grown, fold_collapse, typical, losses)

    total = root.weights.sum()
    validated = held_out[:, 0] / total
    error = np.sqrt(np.maximum(held_out[:, 1] / total - validated**2, 0) / total)
    lowest = validated.argmin()
    allowed = validated[lowest] * (1 + 1e-9) + tolerance * error[lowest]
    chosen = int(np.flatnonzero(validated <= allowed)[-1])

    counts = _sum_over_leaves(tree, collapse, prices, np.column_stack([np.ones(len(risk)), risk]))
    cut = (collapse <= prices[chosen]) & (tree.children > 0)
    pruned = tree._replace(
        children=np.where(cut, 0, tree.children), stop=np.where(cut, PRUNED, tree.stop)
    )
    sizes = counts[:, 0].round().astype(np.int64)
    return pruned, Sequence(prices, sizes, counts[:, 1], validated, error, chosen)


def _node_risk(tree: Tree, classes: int) -> Floats:
    """The training loss of each node as a leaf, for each unit of the root's weight."""
    loss = tree.weight - tree.totals.max(axis=1) if classes else tree.totals[:, 2]
    return np.asarray(loss / tree.weight[0])


@kernel
def parents_of(tree: Tree) -> Ints:
    parents = np.full(len(tree.weight), -1, np.int64)
    for node in range(len(parents)):
        parents[tree.first_child[node] : tree.first_child[node] + tree.children[node]] = node
    return parents


@kernel
def collapse_prices(tree: Tree, risk: Floats) -> Floats:
    """The price of a leaf at which each node stops being split: cut the weakest link, and repeat."""
    size, parents = len(risk), parents_of(tree)
    below: Floats = np.zeros((size, 2))  # the leaves under each node, and their risk
    for node in range(size):
        if not tree.children[node]:
            below[node, 0], below[node, 1] = 1.0, risk[node]
    below = roll_up(tree, below)

    prices, price = np.full(size, np.inf), 0.0
    queue = [(0.0, node) for node in range(size) if tree.children[node]]
    while queue:
        queued, node = heapq.heappop(queue)
        ancestor = parents[node]
        while ancestor >= 0 and prices[ancestor] == np.inf:
            ancestor = parents[ancestor]
        if ancestor >= 0:
            continue  # it went with an ancestor
        spare_leaves, saving = below[node, 0] - 1, risk[node] - below[node, 1]
        worth = saving / spare_leaves
        if worth > queued:  # cuts below have strengthened it
            heapq.heappush(queue, (worth, node))
            continue
        if worth > price + 1e-12 * risk[0]:
            price = worth
        prices[node] = price
        ancestor = parents[node]
        while ancestor >= 0:
            below[ancestor, 0] -= spare_leaves
            below[ancestor, 1] += saving
            ancestor = parents[ancestor]

    for node in range(size):
        if not tree.children[node]:
            prices[node] = 0.0
        elif node:
            prices[node] = min(prices[node], prices[parents[node]])
    return prices


def _held_out_loss(tree: Tree, classes: int, leaves: Ints, y: Floats, weights: Floats) -> Floats:
    """For each node as a leaf, the summed loss and squared loss of the rows that reach it."""
    parents, losses, nodes = parents_of(tree), np.zeros((len(tree.weight), 2)), leaves
    answers = tree.totals.argmax(axis=1) if classes else tree.totals[:, 1]
    while len(nodes):
        loss = (y != answers[nodes]) * 1.0 if classes else (y - answers[nodes]) ** 2
        for power in (1, 2):
            losses[:, power - 1] += np.bincount(nodes, weights * loss**power, len(losses))
        climbing = nodes > 0
        nodes, y, weights = parents[nodes[climbing]], y[climbing], weights[climbing]
    return losses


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
