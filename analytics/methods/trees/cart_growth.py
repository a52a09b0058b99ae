"""Grows a CART tree: split a node in two, then do the same to each half."""

from typing import NamedTuple

import numpy as np

from analytics.arrays import Floats, Ints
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
    nowhere,
    pack,
    part,
)
from analytics.methods.trees.surrogates import find_surrogates, follow


class Limits(NamedTuple):
    depth: int
    parent: float  # the least weight that may be split
    child: float  # the least weight that a branch may have
    gain: float  # the least fall in impurity, as a share of the root's
    surrogates: int
    tried_fields: int = 0  # how many each node draws at random, as in a forest; 0 tries them all
    seed: int = 0


@kernel
def grow(inputs: Inputs, root: Sample, limits: Limits) -> Tree:
    nodes = [leaf(root, inputs.classes, 0, limits)]
    splits: list[Split] = []
    least_gain = max(limits.gain, 1e-12) * impurity(nodes[0].totals, inputs.classes)
    waiting = [(0, 0, root)]
    tried, state = np.empty(len(inputs.lane), np.int32), limits.seed
    while waiting:
        index, depth, sample = waiting.pop()
        node = nodes[index]
        if node.stop != NO_GAIN:
            continue
        spread = deviations(sample, node.totals, node.weight, inputs.classes)
        state = _draw(tried, limits.tried_fields or len(tried), state)
        split = best_split(inputs, sample, spread, node.weight, limits.child, tried)
        if split.strength <= least_gain:
            continue

        first_split = len(splits)
        splits.append(split)
        ways = nowhere(len(sample.rows))
        follow(inputs, sample, split, ways)
        if limits.surrogates:
            for surrogate in find_surrogates(inputs, sample, split.field, ways, limits.surrogates):
                splits.append(surrogate)
                follow(inputs, sample, surrogate, ways)

        stored = len(splits) - first_split
        nodes[index] = Node(len(nodes), 2, first_split, stored, SPLIT, node.weight, node.totals)
        lead = 0.0
        for i in range(len(ways)):
            lead += sample.weights[i] * ((ways[i] == 1) - (ways[i] == 0))
        larger = int(lead > 0)
        shares = np.empty(len(ways))
        for way in range(2):
            for i in range(len(ways)):
                shares[i] = (larger if ways[i] == NOWHERE else ways[i]) == way
            child = branch(sample, shares, depth + 1 < limits.depth)
            waiting.append((len(nodes), depth + 1, child))
            nodes.append(leaf(child, inputs.classes, depth + 1, limits))
    return pack(nodes, splits)


@part
def _draw(tried: Ints, wanted: int, state: int) -> int:
    """Mark `wanted` fields at random. The generator is Knuth's linear congruential one."""
    for field in range(len(tried)):
        state = state * 6364136223846793005 + 1442695040888963407
        tried[field] = ((state >> 33) & (2**31 - 1)) % (len(tried) - field) < wanted
        wanted -= tried[field]
    return state


@part
def impurity(totals: Floats, classes: int) -> float:
    """Gini impurity or variance, times the node's weight."""
    if not classes:
        return float(totals[2])
    weight = squares = 0.0
    for total in totals:
        weight += total
        squares += total * total
    return float(weight - squares / weight)


@part
def leaf(sample: Sample, classes: int, depth: int, limits: Limits) -> Node:
    """A new node. NO_GAIN marks one that may yet be split."""
    totals = totals_of(sample, classes)
    weight = largest = 0.0
    for k in range(classes or 1):
        weight += totals[k]
        largest = max(largest, totals[k])
    stop = NO_GAIN
    if (largest == weight) if classes else (totals[2] == 0):
        stop = PURE
    elif depth >= limits.depth:
        stop = DEPTH
    elif weight < max(limits.parent, 2 * limits.child):
        stop = SMALL
    return Node(0, 0, 0, 0, stop, weight, totals)
