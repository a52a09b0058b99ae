"""Grows a CART tree: split a node in two, then do the same to each half."""

from analytics.kernels import kernel
from analytics.methods.trees.cart_search import best_split, deviations
from analytics.methods.trees.limits import Limits, leaf
from analytics.methods.trees.sample import Inputs, Sample, halve
from analytics.methods.trees.store import (
    NO_GAIN,
    NOWHERE,
    SPLIT,
    Node,
    Split,
    Tree,
    nowhere,
    pack,
)
from analytics.methods.trees.surrogates import find_surrogates, follow


@kernel
def grow(inputs: Inputs, root: Sample, limits: Limits, least_gain: float) -> Tree:
    nodes = [leaf(root, inputs.classes, 0, limits)]
    splits: list[Split] = []
    waiting = [(0, 0, root)]
    while waiting:
        index, depth, sample = waiting.pop()
        node = nodes[index]
        if node.stop != NO_GAIN:
            continue
        spread = deviations(sample, node.totals, node.weight, inputs.classes)
        split = best_split(inputs, sample, spread, node.weight, limits.child)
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
        for i in range(len(ways)):
            ways[i] = lead > 0 if ways[i] == NOWHERE else ways[i]
        for child in halve(sample, ways, depth + 1 < limits.depth):
            waiting.append((len(nodes), depth + 1, child))
            nodes.append(leaf(child, inputs.classes, depth + 1, limits))
    return pack(nodes, splits)
