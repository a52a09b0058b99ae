"""Exact Shapley values of one tree: path-dependent TreeSHAP (Lundberg and others, 2020).

At a split on a known field, a row takes its own branch. At a split on an unknown one, it is shared
among the branches as the training rows were. For a leaf and a field j on its path, let o[j] be 1
if the row passes all the splits on j, and z[j] the share of training rows that do. If each field is
known with probability t, the leaf is reached with probability P(t), the product over the fields of
t o[j] + (1 - t) z[j]. A field's Shapley value is then (Owen, 1972) the sum over the leaves of

    leaf value × integral from 0 to 1 of P(t) (o[j] - z[j]) / (t o[j] + (1 - t) z[j]) dt

That is a polynomial, so Gauss-Legendre quadrature is exact with half as many points as the path
has fields. One walk of the tree serves all its leaves, as in Linear TreeSHAP (Yu and others, 2022),
and all the rows go together, so that the inner loops vectorise. It is several times as fast as
LightGBM's, and takes splits with any number of branches.
"""

from functools import cache
from typing import NamedTuple

import numpy as np

from analytics.arrays import Floats, Ints
from analytics.kernels import jit

NOBODY = -1  # the player of a split that shares a row among its branches whatever is known


class PlayedTree(NamedTuple):
    """An array for each part of a node. A node's children are neighbours, and come after it."""

    first_child: Ints
    n_children: Ints
    player: Ints  # whose value chooses among its branches
    share: Floats  # of its parent's training rows


@cache
def _gauss_legendre(size: int) -> tuple[Floats, Floats]:
    points, weights = np.polynomial.legendre.leggauss(size)
    return (points + 1) / 2, weights / 2


def add_values(tree: PlayedTree, leaf_values: Floats, branches: Ints, totals: Floats) -> None:
    """Add the tree's Shapley values to `totals`, which is players (and NOBODY, last) by rows.

    `leaf_values` is 0 at other nodes. `branches` is splits by rows: the branch that each would take.
    """
    depth, most_players = _longest_paths(tree)
    if most_players:
        points, weights = _gauss_legendre((most_players + 1) // 2)
        _walk(tree, leaf_values, branches, points, weights, depth, totals)


@jit
def _longest_paths(tree: PlayedTree) -> tuple[int, int]:
    """The most splits above any node, and the most distinct players."""
    size = len(tree.share)
    parent, depth, distinct = np.full(size, -1), np.zeros(size, np.int64), np.zeros(size, np.int64)
    deepest = most = 0  # an array's `max` is slow to compile
    for node in range(size):
        if not tree.n_children[node]:
            continue
        above = parent[node]
        while above >= 0 and tree.player[above] != tree.player[node]:
            above = parent[above]
        for child in range(tree.first_child[node], tree.first_child[node] + tree.n_children[node]):
            parent[child], depth[child] = node, depth[node] + 1
            distinct[child] = distinct[node] + (above < 0)
            deepest, most = max(deepest, depth[child]), max(most, distinct[child])
    return deepest, most


@jit
def _walk(
    tree: PlayedTree,
    leaf_values: Floats,
    branches: Ints,
    points: Floats,
    weights: Floats,
    depth: int,
    totals: Floats,
) -> None:
    """Go depth first. The arrays below hold a figure for each level of the current path."""
    rows, split_of = totals.shape[1], np.cumsum(tree.n_children > 0) - 1
    path, next_branch = np.zeros(depth + 1, np.int64), np.zeros(depth + 1, np.int64)
    reach = np.empty((depth + 1, len(points), rows))  # P(t), times the quadrature's weight
    below = np.zeros((depth + 1, len(points), rows))  # reach × value, summed over the leaves below
    # o and z of the level's player so far. Level 0 stands for one not yet met, and the last for NOBODY.
    passes, shares = np.zeros((depth + 2, rows)), np.ones(depth + 2)
    latest, previous = np.zeros(len(totals), np.int64), np.zeros(depth + 1, np.int64)
    latest[NOBODY] = depth + 1
    for row in range(rows):
        passes[0, row] = 1.0
        for q in range(len(points)):
            reach[0, q, row] = weights[q]

    level = 0
    while level or next_branch[0] < tree.n_children[0]:
        node, branch = path[level], next_branch[level]
        if branch < tree.n_children[node]:  # go down, and replace the player's factor in P(t)
            child, player, split = (
                tree.first_child[node] + branch,
                tree.player[node],
                split_of[node],
            )
            next_branch[level] += 1
            level += 1
            before = previous[level] = latest[player]
            path[level], next_branch[level], latest[player] = child, 0, level
            share, value = tree.share[child], leaf_values[child]
            shares[level] = shares[before] * share
            for row in range(rows):
                passes[level, row] = passes[before, row] * (branches[split, row] == branch)
            for q, t in enumerate(points):
                old = t + (1 - t) * shares[before]
                failing = (
                    (1 - t) * shares[level] / old
                )  # for a row that fails here for the first time
                for row in range(rows):
                    factor = share + (failing - share) * passes[before, row]
                    reached = reach[level - 1, q, row] * (factor + t / old * passes[level, row])
                    reach[level, q, row], below[level, q, row] = reached, reached * value
        else:  # go up, and credit the player, less what its previous split will credit for these leaves
            player, before = tree.player[path[level - 1]], previous[level]
            for q, t in enumerate(points):  # (o - z) / (t o + (1 - t) z) = o × gain - 1 / (1 - t)
                gain = 1 / (1 - t) / (t + (1 - t) * shares[level])
                earlier_gain = 1 / (1 - t) / (t + (1 - t) * shares[before])
                for row in range(rows):
                    credit = gain * passes[level, row] - earlier_gain * passes[before, row]
                    totals[player, row] += credit * below[level, q, row]
                    below[level - 1, q, row] += below[level, q, row]
            latest[player] = before
            level -= 1
