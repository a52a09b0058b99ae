"""Grows a CART tree: split a node in two, then do the same to each half."""

from typing import NamedTuple

import numpy as np

from analytics.arrays import Floats
from analytics.kernels import kernel
from analytics.methods.trees.cart_search import best_split, deviations
from analytics.methods.trees.sample import Inputs, Sample, branch, totals_of
from analytics.methods.trees.store import (
    DEPTH,
    NO_GAIN,
    NOWHERE,
    PURE,
    SMALL,
    SPLIT,
    Node,
    Split,
    Tree,
    pack,
)
from analytics.methods.trees.surrogates import find_surrogates, follow


class Limits(NamedTuple):
    depth: int
    parent: float  # the least weight that may be split
    child: float  # the least weight that a branch may have
    gain: float  # the least fall in impurity, as a share of the root's
    surrogates: int


@kernel
def grow(inputs: Inputs, root: Sample, limits: Limits) -> Tree:
    nodes = [_leaf(root, inputs.classes, 0, limits)]
    splits: list[Split] = []
    least_gain = max(limits.gain, 1e-12) * impurity(nodes[0].totals, inputs.classes)
    waiting = [(0, 0, root)]
    while waiting:
        index, depth, sample = waiting.pop()
        node = nodes[index]
        if node.stop != NO_GAIN:
            continue
        spread = deviations(sample, node.totals, inputs.classes)
        split = best_split(inputs, sample, spread, limits.child)
        if split.strength <= least_gain:
            continue

        first_split = len(splits)
        splits.append(split)
        ways = np.full(len(sample.rows), NOWHERE, np.int32)
        follow(inputs, sample, split, ways)
        if limits.surrogates:
            for surrogate in find_surrogates(inputs, sample, split.field, ways, limits.surrogates):
                splits.append(surrogate)
                follow(inputs, sample, surrogate, ways)

        stored = len(splits) - first_split
        nodes[index] = Node(len(nodes), 2, first_split, stored, SPLIT, node.weight, node.totals)
        placed = np.zeros(3)
        for i in range(len(ways)):
            placed[ways[i] + 1] += sample.weights[i]
        larger = int(placed[2] > placed[1])
        shares = np.empty(len(ways))
        for way in range(2):
            for i in range(len(ways)):
                shares[i] = (larger if ways[i] == NOWHERE else ways[i]) == way
            child = branch(sample, shares, depth + 1 < limits.depth)
            waiting.append((len(nodes), depth + 1, child))
            nodes.append(_leaf(child, inputs.classes, depth + 1, limits))
    return pack(nodes, splits)


@kernel
def impurity(totals: Floats, classes: int) -> float:
    """Gini impurity or variance, times the node's weight."""
    if not classes:
        return float(totals[2])
    weight, squares = totals.sum(), 0.0
    for total in totals:
        squares += total * total
    return float(weight - squares / weight)


@kernel
def _leaf(sample: Sample, classes: int, depth: int, limits: Limits) -> Node:
    """A new node. NO_GAIN marks one that may yet be split."""
    totals = totals_of(sample, classes)
    weight = totals.sum() if classes else totals[0]
    stop = NO_GAIN
    if (totals.max() == weight) if classes else (totals[2] == 0):
        stop = PURE
    elif depth >= limits.depth:
        stop = DEPTH
    elif weight < max(limits.parent, 2 * limits.child):
        stop = SMALL
    return Node(0, 0, 0, 0, stop, weight, totals)
