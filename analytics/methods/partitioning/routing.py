"""How rows find their way down a tree. Here `x` is always fields by rows."""

import numpy as np

from analytics.arrays import Floats, Ints
from analytics.kernels import jit
from analytics.methods.partitioning.nodes import (
    NOWHERE,
    Tree,
    branch_of,
    children_of,
    children_of_all,
    split_at,
)


def descend(tree: Tree, x: Floats, rows: Ints) -> Ints:
    """Each row's leaf. A row that no split can place takes the largest branch."""
    nodes = _advance(tree, x, rows, np.zeros(len(rows), np.int64))
    while len(stuck := np.flatnonzero(tree.children[nodes])):
        parents, place = np.unique(nodes[stuck], return_inverse=True)
        largest = np.array([largest_child(tree, parent) for parent in parents], np.int64)
        nodes[stuck] = _advance(tree, x, rows[stuck], largest[place])
    return nodes


def scatter(tree: Tree, x: Floats, rows: Ints) -> tuple[Ints, Ints, Floats]:
    """Rows, leaves and shares. A row that no split can place is shared among the branches by size."""
    nodes: Ints = np.zeros(len(rows), np.int64)
    shares, arrived = np.ones(len(rows)), []
    while True:
        nodes = _advance(tree, x, rows, nodes)
        done = tree.children[nodes] == 0
        arrived.append((rows[done], nodes[done], shares[done]))
        if done.all():
            rows, nodes, shares = map(np.concatenate, zip(*arrived, strict=True))
            return rows, nodes, shares
        children, places = children_of_all(tree, nodes)
        shares = shares[places] * tree.weight[children] / tree.weight[nodes[places]]
        rows, nodes, shares = rows[places][shares > 0], children[shares > 0], shares[shares > 0]


def largest_child(tree: Tree, node: int) -> int:
    return max(children_of(tree, node), key=lambda child: tree.weight[child])


@jit
def _advance(tree: Tree, x: Floats, rows: Ints, nodes: Ints) -> Ints:
    """Move each row down until it reaches a leaf, or a node none of whose splits can place it."""
    for i in range(len(rows)):
        node, way = nodes[i], 0
        while tree.children[node] and way != NOWHERE:
            for index in range(tree.first_split[node], tree.first_split[node] + tree.splits[node]):
                way = branch_of(split_at(tree, index), x[tree.field[index], rows[i]])
                if way != NOWHERE:
                    node = tree.first_child[node] + way
                    break
        nodes[i] = node
    return nodes
