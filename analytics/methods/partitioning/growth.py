"""How a tree grows: choose a split, divide the rows, and do the same to each branch."""

from collections.abc import Callable
from typing import Any

import numpy as np

from analytics.arrays import Floats, Ints
from analytics.kernels import jit, jit_inline, jit_inner
from analytics.methods.partitioning.limits import Limits, leaf
from analytics.methods.partitioning.nodes import (
    NO_GAIN,
    NOWHERE,
    SPLIT,
    Node,
    Split,
    Tree,
    branch_of,
    nowhere,
    pack,
    width_of,
)
from analytics.methods.partitioning.sample import PLACE, Inputs, NodeRows
from analytics.methods.partitioning.surrogates import find_surrogates

MAX_COPIES = 1_000_000  # of shared rows at one split; past that they take the largest branch
# An algorithm's search: the split that its rules choose at a node, or one whose field is NOWHERE.
Choose = Callable[[Inputs, NodeRows, Any], Split]


@jit_inline
def grow_by(choose: Choose, rules: Any, inputs: Inputs, root: NodeRows, limits: Limits) -> Tree:
    nodes = [leaf(root, inputs.classes, 0, limits)]
    splits: list[Split] = []
    waiting = [(0, 0, root)]
    while waiting:
        index, depth, sample = waiting.pop()
        node = nodes[index]
        if node.stop != NO_GAIN:
            continue
        split = choose(inputs, sample, rules)
        if split.field == NOWHERE:
            continue
        stored, children = divide(inputs, sample, split, limits, depth + 1 < limits.depth)
        nodes[index] = Node(
            len(nodes), len(children), len(splits), len(stored), SPLIT, node.weight, node.totals
        )
        for split in stored:
            splits.append(split)
        for child in children:
            waiting.append((len(nodes), depth + 1, child))
            nodes.append(leaf(child, inputs.classes, depth + 1, limits))
    return pack(nodes, splits)


@jit
def divide(
    inputs: Inputs, sample: NodeRows, split: Split, limits: Limits, keep_sorted: bool
) -> tuple[list[Split], list[NodeRows]]:
    """The split with its surrogates, and the rows of each branch."""
    stored, ways, sizes = [split], nowhere(len(sample.rows)), np.zeros(width_of(split))
    _follow(inputs, sample, split, ways)
    if limits.surrogates and len(sizes) == 2:
        for surrogate in find_surrogates(inputs, sample, split.field, ways, limits.surrogates):
            stored.append(surrogate)
            _follow(inputs, sample, surrogate, ways)

    known, lost, largest = 0.0, len(ways), 0
    for i in range(len(ways)):
        if ways[i] != NOWHERE:
            sizes[ways[i]] += sample.weights[i]
            known, lost = known + sample.weights[i], lost - 1
    for way in range(len(sizes)):
        sizes[way] /= known
        largest = way if sizes[way] > sizes[largest] else largest
    sharing = limits.fractional and lost * len(sizes) <= max(MAX_COPIES, 10 * len(ways))
    for i in range(len(ways) if lost and not sharing else 0):
        ways[i] = largest if ways[i] == NOWHERE else ways[i]
    return stored, deal(sample, ways, sizes, keep_sorted)


@jit_inner
def _follow(inputs: Inputs, sample: NodeRows, split: Split, ways: Ints) -> None:
    """Send down `split` the rows whose way is still NOWHERE."""
    values = inputs.x[split.field]
    for i in range(len(ways)):
        if ways[i] == NOWHERE:
            ways[i] = branch_of(split, values[np.uint64(sample.rows[i])])


@jit
def deal(sample: NodeRows, ways: Ints, shares: Floats, keep_sorted: bool) -> list[NodeRows]:
    """The rows of each branch. One whose way is NOWHERE goes down them all, in these shares.

    A leaf is never searched, so it can do without `keep_sorted`.
    """
    width, lanes = len(shares), len(sample.keys) if keep_sorted else 0
    # A branch holds the shared rows, then its own. The last count is of the shared ones.
    counts, starts = np.zeros(width + 1, np.int64), np.zeros(width + 1, np.int64)
    moves = np.empty(
        len(ways), np.int32
    )  # twice a row's place among its kind, plus a bit of its way
    for i in range(len(ways)):
        moves[i] = 2 * counts[ways[i]] + (ways[i] & 1)
        counts[ways[i]] += 1
    shared = counts[NOWHERE]
    for way in range(width):
        starts[way + 1] = starts[way] + counts[way] + shared * (shares[way] > 0)

    size = starts[width]
    rows, y, weights = np.empty(size, np.int64), np.empty(size), np.empty(size)
    for i in range(len(ways)):
        own = ways[i]
        if own != NOWHERE:
            moves[i] += 2 * shared
            at = np.uint64(starts[own] + (moves[i] >> 1))
            rows[at], y[at], weights[at] = sample.rows[i], sample.y[i], sample.weights[i]
        for way in range(width if own == NOWHERE else 0):
            if shares[way]:
                at = np.uint64(starts[way] + (moves[i] >> 1))
                rows[at], y[at] = sample.rows[i], sample.y[i]
                weights[at] = sample.weights[i] * shares[way]

    keys, children = np.empty(lanes * size, np.int64), []
    for way in range(width):
        start, end = starts[way], starts[way + 1]
        own_keys = keys[lanes * start : lanes * end].reshape(lanes, end - start)
        children.append(NodeRows(rows[start:end], y[start:end], weights[start:end], own_keys))
        starts[way] *= lanes
    for lane in range(lanes):  # taking the keys in order keeps every branch's in order
        if width == 2 and not shared:
            _halve_keys(sample.keys[lane], moves, starts, keys)
        else:
            _deal_keys(sample.keys[lane], moves, ways, shares, starts, keys)
    return children


@jit_inline
def _deal_keys(old: Ints, moves: Ints, ways: Ints, shares: Floats, ends: Ints, new: Ints) -> None:
    for i in range(len(old)):
        key, own = old[i] & ~PLACE | moves[np.uint32(old[i])] >> 1, ways[np.uint32(old[i])]
        if own != NOWHERE:
            new[ends[own]] = key
            ends[own] += 1
        for way in range(len(shares) if own == NOWHERE else 0):
            if shares[way]:
                new[ends[way]] = key
                ends[way] += 1


@jit_inline
def _halve_keys(old: Ints, moves: Ints, ends: Ints, new: Ints) -> None:
    """The same for two branches of whole rows, with no `if` for the processor to guess at."""
    low, high = ends[0], ends[1]
    for i in range(len(old)):
        move = moves[np.uint32(old[i])]
        side = move & 1
        new[np.uint64(low + (high - low) * side)] = old[i] & ~PLACE | move >> 1
        low, high = low + 1 - side, high + side
    ends[0], ends[1] = low, high
