"""When a tree stops growing, and what it does with rows that a split cannot place."""

from typing import NamedTuple

from analytics.kernels import jit_inner
from analytics.methods.partitioning.nodes import DEPTH, NO_GAIN, PURE, SMALL, Node
from analytics.methods.partitioning.sample import NodeRows, totals_of


class Limits(NamedTuple):
    depth: int
    parent: float  # the least weight that may be split
    child: float  # the least weight that a branch may have
    surrogates: int = 0
    fractional: bool = False  # whether a row that lacks a split's field goes down every branch


@jit_inner
def leaf(sample: NodeRows, classes: int, depth: int, limits: Limits) -> Node:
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
