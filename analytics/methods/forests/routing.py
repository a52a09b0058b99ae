"""Sends binned rows down a tree."""

import numpy as np

from analytics.arrays import Floats, Ints
from analytics.kernels import jit
from analytics.methods.forests.growth import LEAF, BinnedTree, contains, goes_left
from analytics.methods.numerics.bitsets import ONE, lowest_bit

SMALL_TREE = 256  # nodes, whose numbers then fit in a byte
ROWS_AT_ONCE = 4_096  # so that they stay in the processor's fastest cache


def predict_tree(tree: BinnedTree, bins: Ints) -> Floats:
    """The values of each row's leaf, as rows by outputs."""
    return tree.values.take(leaves_of(tree, bins), axis=0)


def leaves_of(tree: BinnedTree, bins: Ints) -> Ints:
    """`bins` is fields by rows."""
    route = _split_by_split if len(tree.field) <= SMALL_TREE else _level_by_level
    return route(tree.field, tree.left_bins, tree.child, bins)


@jit
def _split_by_split(field: Ints, left_bins: Ints, child: Ints, bins: Ints) -> Ints:
    """Put every split to every row. That is more work than following each row, but it vectorises.

    A row changes sides at each bin, up to its own, that goes another way than the bin before it.
    """
    leaves = np.empty(bins.shape[1], np.uint32)
    reached, is_left = np.empty(ROWS_AT_ONCE, np.uint8), np.empty(ROWS_AT_ONCE, np.uint8)
    for start in range(0, len(leaves), ROWS_AT_ONCE):
        own = leaves[start : start + ROWS_AT_ONCE]
        for row in range(len(own)):
            reached[row] = is_left[row] = 0
        for node in range(len(field)):
            if field[node] == LEAF:
                continue
            column, before = bins[field[node], start:], np.uint64(0)
            for place in range(left_bins.shape[1]):
                word = np.uint64(left_bins[node, place])
                changes, before = word ^ (word << ONE | before), word >> np.uint64(63)
                while changes:
                    bin = np.uint8(64 * place + lowest_bit(changes))
                    for row in range(len(own)):
                        is_left[row] ^= column[row] >= bin
                    changes &= changes - ONE
            here, right = np.uint8(node), np.uint8(child[node] + 1)
            for row in range(len(own)):
                below = np.uint8(right - is_left[row])
                reached[row], is_left[row] = below if reached[row] == here else reached[row], 0
        for row in range(len(own)):
            own[row] = reached[row]
    return leaves


@jit
def _level_by_level(field: Ints, left_bins: Ints, child: Ints, bins: Ints) -> Ints:
    """All rows go down a level at a time, so that none waits on the one before."""
    reached, rows = np.zeros(bins.shape[1], np.uint32), np.empty(bins.shape[1], np.uint32)
    for row in range(len(rows)):
        rows[row] = row
    moving = np.uint64(len(rows))
    while moving:
        kept = np.uint64(0)
        for i in range(moving):
            row = rows[i]
            node = reached[row]
            bin = bins[np.uint32(field[node]), row]
            below = np.uint32(child[node] + 1 - contains(left_bins[node, np.uint8(bin >> 6)], bin))
            reached[row], rows[kept] = below, row
            kept += np.uint64(field[below] != LEAF)
        moving = kept
    return reached


@jit
def branches_of(fields: Ints, left_bins: Ints, bins: Ints) -> Ints:
    """Which way every row would go at each of these splits: 0 for left, and 1 for right."""
    branches = np.empty((len(fields), bins.shape[1]), np.int64)
    for split in range(len(fields)):
        column, left = bins[fields[split]], left_bins[split]
        for row in range(len(column)):
            branches[split, row] = 1 - goes_left(left, column[row])
    return branches
