"""How a tree is stored: in flat arrays, which kernels can read. A split may have many branches."""

from typing import NamedTuple

import numpy as np

from analytics.arrays import Floats, Ints, Mask
from analytics.kernels import jit, jit_inner, jit_inner_inline

NONE = -1  # no branch, field or position, where None cannot be stored
TIE_MARGIN = 1 + 1e-9  # a later split must win by more than rounding error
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
    branches: Ints  # for each interval between cuts, or each category; NONE if unseen
    missing: int  # the branch for a missing value; NONE passes it to the next surrogate
    strength: float  # the gain of a primary split, the agreement of a surrogate

    @staticmethod
    def by_cuts(field: int, cuts: Floats, missing: int = NONE) -> "Split":
        """With no cuts, every known value takes the first branch."""
        branches = np.arange(len(cuts) + 1, dtype=np.int32)
        if not len(cuts):
            cuts, branches = np.array([np.inf]), np.array([0, NONE], np.int32)
        return Split(int(field), np.array(cuts, np.float64), branches, missing, 0.0)

    @staticmethod
    def by_groups(field: int, branches: Ints, missing: int = NONE) -> "Split":
        return Split(int(field), np.empty(0), branches.astype(np.int32), missing, 0.0)


NO_SPLIT = Split.by_groups(NONE, np.empty(0, np.int32))


class Node(NamedTuple):
    first_child: int  # its children are neighbours, and come after it
    n_children: int
    first_split: int  # the primary split, followed by its surrogates
    n_splits: int
    stop: int  # why it is a leaf
    weight: float
    totals: Floats  # see `sample.totals_of`


class Tree(NamedTuple):
    """An array for each part of a `Node`, and then for each part of a `Split`."""

    first_child: Ints
    n_children: Ints
    first_split: Ints
    n_splits: Ints
    stop: Ints
    weight: Floats
    totals: Floats
    field: Ints
    missing: Ints
    strength: Floats
    starts: Ints  # two rows: where each split's cuts begin, and where its branches do
    cuts: Floats
    branches: Ints

    @property
    def is_leaf(self) -> Mask:
        return self.n_children == 0

    def children(self, node: int) -> range:
        return range(self.first_child[node], self.first_child[node] + self.n_children[node])

    def largest_child(self, node: int) -> int:
        return max(self.children(node), key=lambda child: self.weight[child])

    def splits(self, node: int) -> list[Split]:
        return [split_at(self, self.first_split[node] + i) for i in range(self.n_splits[node])]

    def all_children(self, nodes: Ints) -> tuple[Ints, Ints]:
        """The children of these nodes, and for each its parent's index in `nodes`."""
        parents = np.repeat(np.arange(len(nodes)), self.n_children[nodes])
        branches = np.arange(len(parents)) - np.searchsorted(parents, parents)
        return self.first_child[nodes[parents]] + branches, parents

    def parents(self) -> Ints:
        parents = np.full(len(self.weight), NONE)
        children, found = self.all_children(np.arange(len(parents)))
        parents[children] = found
        return parents

    def pruned(self, cut: Mask) -> "Tree":
        """With these nodes made leaves, and without whatever was below them."""
        cut = cut & ~self.is_leaf
        tree = self._replace(
            n_children=self.n_children * ~cut, stop=np.where(cut, PRUNED, self.stop)
        )
        kept = np.zeros(len(cut), np.bool_)
        level: Ints = np.zeros(1, np.int64)
        while len(level):
            kept[level] = True
            level = tree.all_children(level)[0]
        tree = tree._replace(first_child=(kept.cumsum() - 1)[tree.first_child])
        return tree._replace(**{name: getattr(tree, name)[kept] for name in Node._fields})


@jit_inner
def pack(nodes: list[Node], splits: list[Split]) -> Tree:
    """Copy a grown tree into arrays. As in other kernels, loops compile sooner than slices."""
    links = np.empty((5, len(nodes)), np.int64)
    weight, totals = np.empty(len(nodes)), np.empty((len(nodes), len(nodes[0].totals)))
    for i, node in enumerate(nodes):
        links[0, i], links[1, i], links[2, i], links[3, i], links[4, i], weight[i], _ = node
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
        field, missing, strength, starts, cuts, branches,
    )  # fmt: skip


@jit_inner_inline
def split_at(tree: Tree, i: int) -> Split:
    cuts = tree.cuts[tree.starts[0, i] : tree.starts[0, i + 1]]
    branches = tree.branches[tree.starts[1, i] : tree.starts[1, i + 1]]
    return Split(tree.field[i], cuts, branches, tree.missing[i], tree.strength[i])


@jit_inner
def unassigned(size: int) -> Ints:
    branches = np.empty(size, np.int32)
    for i in range(size):
        branches[i] = NONE
    return branches


@jit_inner
def binary_split(field: int, cut: float, low_branch: int, strength: float) -> Split:
    cuts, branches = np.empty(1), np.empty(2, np.int32)
    cuts[0], branches[0], branches[1] = cut, low_branch, 1 - low_branch
    return Split(field, cuts, branches, NONE, strength)


@jit_inner_inline
def branch_of(split: Split, value: float) -> int:
    if np.isnan(value):
        return split.missing
    slot = 0 if len(split.cuts) else int(value)
    for k in range(len(split.cuts)):
        slot += value > split.cuts[k]
    return int(split.branches[slot])


@jit_inner
def count_branches(split: Split) -> int:
    last = split.missing
    for branch in split.branches:
        last = max(last, branch)
    return int(last) + 1


@jit
def roll_up(tree: Tree, by_node: Floats) -> Floats:
    """Add each node's figures (nodes by figures) into all its ancestors."""
    sums = by_node.copy()
    for node in range(len(sums) - 1, -1, -1):
        for child in range(tree.first_child[node], tree.first_child[node] + tree.n_children[node]):
            for k in range(sums.shape[1]):
                sums[node, k] += sums[child, k]
    return sums
