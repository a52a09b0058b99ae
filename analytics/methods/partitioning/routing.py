"""How rows find their way down a tree. Here `x` is always fields by rows."""

import numpy as np

from analytics.arrays import Floats, Ints
from analytics.kernels import jit
from analytics.methods.partitioning.nodes import NONE, Tree, branch_of, split_at


def find_leaves(tree: Tree, x: Floats, rows: Ints) -> Ints:
    """Each row's leaf. A row that no split can place takes the largest branch."""
    nodes = _descend(tree, x, rows, np.zeros(len(rows), np.int64))
    while len(stuck := np.flatnonzero(tree.n_children[nodes])):
        parents, which = np.unique(nodes[stuck], return_inverse=True)
        largest = np.array(list(map(tree.largest_child, parents)), np.int64)
        nodes[stuck] = _descend(tree, x, rows[stuck], largest[which])
    return nodes


def find_shared_leaves(tree: Tree, x: Floats, rows: Ints) -> tuple[Ints, Ints, Floats]:
    """Rows, leaves and shares. A row that no split can place is shared among the branches by size."""
    nodes: Ints = np.zeros(len(rows), np.int64)
    shares, arrived = np.ones(len(rows)), []
    while True:
        nodes = _descend(tree, x, rows, nodes)
        done = tree.n_children[nodes] == 0
        arrived.append((rows[done], nodes[done], shares[done]))
        if done.all():
            rows, nodes, shares = map(np.concatenate, zip(*arrived, strict=True))
            return rows, nodes, shares
        children, which = tree.all_children(nodes)
        shares = shares[which] * tree.weight[children] / tree.weight[nodes[which]]
        rows, nodes, shares = rows[which][shares > 0], children[shares > 0], shares[shares > 0]


@jit
def _descend(tree: Tree, x: Floats, rows: Ints, nodes: Ints) -> Ints:
    """Move each row down until it reaches a leaf, or a node none of whose splits can place it."""
    for i in range(len(rows)):
        node, branch = nodes[i], 0
        while tree.n_children[node] and branch != NONE:
            for j in range(tree.first_split[node], tree.first_split[node] + tree.n_splits[node]):
                branch = branch_of(split_at(tree, j), x[tree.field[j], rows[i]])
                if branch != NONE:
                    node = tree.first_child[node] + branch
                    break
        nodes[i] = node
    return nodes
