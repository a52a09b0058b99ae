"""How a tree is stored. Splits may have any number of branches."""

from typing import NamedTuple

import numpy as np
from numba.extending import register_jitable

from analytics.arrays import Floats, Ints, Mask
from analytics.kernels import jit, jit_inner

NOWHERE = -1
BETTER = 1 + 1e-9  # a later split must win by more than rounding error
SPLIT, PURE, DEPTH, SMALL, NO_GAIN, PRUNED, NOT_SIGNIFICANT, BY_HAND = range(8)
STOP_REASONS = {
    PURE: "all its rows agree",
    DEPTH: "the depth limit",
    SMALL: "too few rows to split",
    NO_GAIN: "no split helps enough",
    PRUNED: "pruned",
    NOT_SIGNIFICANT: "no split is significant",
    BY_HAND: "left unsplit by hand",
}


class Split(NamedTuple):
    field: int
    cuts: Floats  # ascending; none for an unordered field
    branches: Ints  # for each interval between cuts, or each category; NOWHERE if unseen
    missing: int  # the branch for a missing value; NOWHERE passes it to the next surrogate
    strength: float  # the gain of a primary split, the agreement of a surrogate


class Tree(NamedTuple):
    """Flat arrays. A node's children are neighbours, and come after it."""

    first_child: Ints
    children: Ints
    first_split: Ints  # the primary split, followed by its surrogates
    splits: Ints
    stop: Ints
    weight: Floats
    totals: Floats  # nodes by `sample.totals_of`
    # By split:
    field: Ints
    missing: Ints
    strength: Floats
    cut_starts: Ints
    branch_starts: Ints
    cuts: Floats
    branches: Ints


class Node(NamedTuple):
    first_child: int
    children: int
    first_split: int
    splits: int
    stop: int
    weight: float
    totals: Floats


@jit_inner
def pack(nodes: list[Node], splits: list[Split]) -> Tree:
    """Flatten a grown tree. Growers in plain Python and in numba both end here."""
    links = np.empty((5, len(nodes)), np.int64)
    weight, totals = np.empty(len(nodes)), np.empty((len(nodes), len(nodes[0].totals)))
    for i, node in enumerate(nodes):
        links[0, i], links[1, i], links[2, i] = node.first_child, node.children, node.first_split
        links[3, i], links[4, i], weight[i] = node.splits, node.stop, node.weight
        for k in range(len(node.totals)):
            totals[i, k] = node.totals[k]

    field, missing = np.empty(len(splits), np.int64), np.empty(len(splits), np.int64)
    strength, starts = np.empty(len(splits)), np.zeros((2, len(splits) + 1), np.int64)
    for i, split in enumerate(splits):
        field[i], missing[i], strength[i] = split.field, split.missing, split.strength
        starts[0, i + 1] = starts[0, i] + len(split.cuts)
        starts[1, i + 1] = starts[1, i] + len(split.branches)
    cuts, branches = np.empty(starts[0, -1]), np.empty(starts[1, -1], np.int32)
    for i, split in enumerate(splits):
        for k in range(len(split.cuts)):
            cuts[starts[0, i] + k] = split.cuts[k]
        for k in range(len(split.branches)):
            branches[starts[1, i] + k] = split.branches[k]
    return Tree(
        links[0], links[1], links[2], links[3], links[4], weight, totals,
        field, missing, strength, starts[0], starts[1], cuts, branches,
    )  # fmt: skip


@jit_inner
def nowhere(size: int) -> Ints:
    ways = np.empty(size, np.int32)
    for i in range(size):
        ways[i] = NOWHERE
    return ways


@jit_inner
def cut_split(field: int, cut: float, low_side: int, strength: float) -> Split:
    cuts, sides = np.empty(1), np.empty(2, np.int32)
    cuts[0], sides[0], sides[1] = cut, low_side, 1 - low_side
    return Split(field, cuts, sides, NOWHERE, strength)


@register_jitable(inline="always")
def split_at(tree: Tree, index: int) -> Split:
    return Split(
        tree.field[index],
        tree.cuts[tree.cut_starts[index] : tree.cut_starts[index + 1]],
        tree.branches[tree.branch_starts[index] : tree.branch_starts[index + 1]],
        tree.missing[index],
        tree.strength[index],
    )


@register_jitable(inline="always")
def branch_of(split: Split, value: float) -> int:
    if np.isnan(value):
        return split.missing
    slot = 0 if len(split.cuts) else int(value)
    for k in range(len(split.cuts)):
        slot += value > split.cuts[k]
    return int(split.branches[slot])


@jit
def roll_up(tree: Tree, by_node: Floats) -> Floats:
    """Add each node's figures (a row for each node) into all its ancestors."""
    summed = by_node.copy()
    for node in range(len(summed) - 1, -1, -1):
        for child in range(tree.first_child[node], tree.first_child[node] + tree.children[node]):
            for k in range(summed.shape[1]):
                summed[node, k] += summed[child, k]
    return summed


def children_of_all(tree: Tree, nodes: Ints) -> tuple[Ints, Ints]:
    """The children of all these nodes, and for each the place of its parent in `nodes`."""
    places = np.repeat(np.arange(len(nodes)), tree.children[nodes])
    elder_siblings = np.arange(len(places)) - np.searchsorted(places, places)
    return tree.first_child[nodes[places]] + elder_siblings, places


def parents_of(tree: Tree) -> Ints:
    parents = np.full(len(tree.weight), -1)
    children, places = children_of_all(tree, np.arange(len(parents)))
    parents[children] = places
    return parents


def cut_back(tree: Tree, cut: Mask) -> Tree:
    """Make these nodes leaves, and drop whatever was below them."""
    cut = cut & (tree.children > 0)
    tree = tree._replace(
        children=np.where(cut, 0, tree.children), stop=np.where(cut, PRUNED, tree.stop)
    )
    kept = np.zeros(len(cut), np.bool_)
    level: Ints = np.zeros(1, np.int64)
    while len(level):
        kept[level] = True
        level = children_of_all(tree, level)[0]
    tree = tree._replace(first_child=(kept.cumsum() - 1)[tree.first_child])
    by_node = Tree._fields[: Tree._fields.index("field")]
    return tree._replace(**{name: getattr(tree, name)[kept] for name in by_node})


@jit_inner
def width_of(split: Split) -> int:
    """How many branches a split has."""
    last = split.missing
    for way in split.branches:
        last = max(last, way)
    return int(last) + 1


def ways_of(split: Split, values: Floats) -> Ints:
    """`branch_of` for many values at once."""
    slots = sum(values > cut for cut in split.cuts) if len(split.cuts) else np.fmax(values, 0)
    return np.where(
        np.isnan(values), split.missing, split.branches[np.asarray(slots, np.intp)]
    ).astype(np.int32)


def children_of(tree: Tree, node: int) -> range:
    return range(tree.first_child[node], tree.first_child[node] + tree.children[node])
