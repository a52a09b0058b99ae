"""How every tree grows: choose a split, divide the rows, and do the same to each branch."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from analytics.arrays import Ints
from analytics.kernels import jit, jit_inline, jit_inner
from analytics.methods.partitioning.nodes import (
    DEPTH,
    NO_GAIN,
    NONE,
    PURE,
    SMALL,
    SPLIT,
    Node,
    Split,
    Tree,
    branch_of,
    count_branches,
    pack,
    unassigned,
)
from analytics.methods.partitioning.sample import Inputs, NodeRows, split_rows, totals_of
from analytics.methods.partitioning.surrogates import find_surrogates

MAX_COPIES = 1_000_000  # of shared rows at one split; past that they take the largest branch
# An algorithm's search. From the inputs, a node's rows, its own settings and the node's index,
# it gives a split, whose field is NONE if there is none, and how many surrogates to find.
Choose = Callable[[Inputs, NodeRows, Any, int], tuple[Split, int]]


class Limits(NamedTuple):
    max_depth: int
    min_parent: float  # sizes are weights
    min_child: float
    fractional: bool = False  # whether a row that lacks a split's field goes down every branch
    by_hand: bool = False  # whether any node may be split, whatever the limits


def grow_tree(
    choose: Choose, settings: Any, inputs: Inputs, root: NodeRows, limits: Limits
) -> Tree:
    nodes = [_leaf(root, inputs.classes, 0, limits)]
    splits: list[Split] = []
    stack = [(0, 0, root)]
    while stack:
        index, depth, sample = stack.pop()
        node = nodes[index]
        if node.stop != NO_GAIN and not limits.by_hand:
            continue
        split, surrogates = choose(inputs, sample, settings, index)
        if split.field == NONE:
            continue
        sort = depth + 1 < limits.max_depth  # only a node that will be searched needs keys
        found, children = divide(inputs, sample, split, surrogates, limits.fractional, sort)
        nodes[index] = Node(
            len(nodes), len(children), len(splits), len(found), SPLIT, node.weight, node.totals
        )
        for split in found:
            splits.append(split)
        for child in children:
            stack.append((len(nodes), depth + 1, child))
            nodes.append(_leaf(child, inputs.classes, depth + 1, limits))
    return pack(nodes, splits)


compiled_grow_tree = jit_inline(grow_tree)  # for a `choose` that is a kernel


@jit_inner
def _leaf(sample: NodeRows, classes: int, depth: int, limits: Limits) -> Node:
    """A new node. NO_GAIN marks one that may yet be split."""
    totals = totals_of(sample, classes)
    weight = largest = 0.0
    for k in range(classes or 1):
        weight += totals[k]
        largest = max(largest, totals[k])
    stop = NO_GAIN
    if (largest == weight) if classes else (totals[2] == 0):
        stop = PURE
    elif depth >= limits.max_depth:
        stop = DEPTH
    elif weight < max(limits.min_parent, 2 * limits.min_child):
        stop = SMALL
    return Node(0, 0, 0, 0, stop, weight, totals)


@jit
def divide(
    inputs: Inputs, sample: NodeRows, split: Split, surrogates: int, fractional: bool, sort: bool
) -> tuple[list[Split], list[NodeRows]]:
    """The split followed by its surrogates, and the rows of each branch."""
    splits, branches, shares = [split], unassigned(len(sample.y)), np.zeros(count_branches(split))
    _assign(inputs, sample, split, branches)
    if surrogates and len(shares) == 2:
        for surrogate in find_surrogates(inputs, sample, split.field, branches, surrogates):
            splits.append(surrogate)
            _assign(inputs, sample, surrogate, branches)

    # Rows that still have no branch are shared among them all, or else take the largest.
    known, unplaced, largest = 0.0, len(branches), 0
    for i in range(len(branches)):
        if branches[i] != NONE:
            shares[branches[i]] += sample.weights[i]
            known, unplaced = known + sample.weights[i], unplaced - 1
    for b in range(len(shares)):
        shares[b] /= known
        largest = b if shares[b] > shares[largest] else largest
    sharing = fractional and unplaced * len(shares) <= max(MAX_COPIES, 10 * len(branches))
    if unplaced and not sharing:
        for i in range(len(branches)):
            branches[i] = largest if branches[i] == NONE else branches[i]
    return splits, split_rows(sample, branches, shares, sort)


@jit_inner
def _assign(inputs: Inputs, sample: NodeRows, split: Split, branches: Ints) -> None:
    """Send down `split` the rows that have no branch yet."""
    values = inputs.x[split.field]
    for i in range(len(branches)):
        if branches[i] == NONE:
            branches[i] = branch_of(split, values[np.uint64(sample.rows[i])])
