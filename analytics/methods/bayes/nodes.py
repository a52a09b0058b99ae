"""A network's nodes have a few states each, so numbers are cut into bins."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Literal

import numpy as np

from analytics.arrays import Floats, Ints
from analytics.base.cases import Cases
from analytics.base.variable import Variable
from analytics.errors import InputError
from analytics.kernels import kernel
from analytics.words import number

Binning = Literal["equal_counts", "equal_width", "supervised"]
MOST_STATES = 250
FINE_BINS = 64  # supervised binning chooses among their edges


@dataclass(frozen=True)
class Node:
    variable: Variable
    cuts: Floats  # for a number; a value on a cut belongs to the bin below it

    @property
    def size(self) -> int:
        return len(self.variable.labels) or len(self.cuts) + 1

    @property
    def labels(self) -> list[str]:
        if self.variable.is_category or not len(self.cuts):
            return list(self.variable.labels) or ["any"]
        for digits in (4, 8, 17):
            if len(set(cuts := [number(cut, digits) for cut in self.cuts])) == len(cuts):
                break
        return [f"≤ {cuts[0]}", *(f"{a} to {b}" for a, b in pairwise(cuts)), f"> {cuts[-1]}"]


def learn_nodes(cases: Cases, binning: Binning, bins: int) -> list[Node]:
    """A node for each input, and the target's last."""
    nodes, even = [], bool(np.ptp(cases.weights) == 0)
    for place, variable in enumerate(cases.inputs):
        if len(variable.labels) > MOST_STATES:
            raise InputError(
                f"{variable.name} has {len(variable.labels):,} categories, past the limit of "
                f"{MOST_STATES} for a node. Merge some, or leave it out."
            )
        values, cuts = cases.x[:, place], np.empty(0)
        if not variable.is_category and np.fmin.reduce(values) < np.fmax.reduce(values):
            weights = None if even else cases.weights
            if binning == "equal_width":
                cuts = _equal_width(values, bins)
            elif binning == "equal_counts":
                cuts = _equal_counts(values, weights, bins)
            else:
                cuts = _supervised(values, cases, _equal_counts(values, weights, FINE_BINS), bins)
        nodes.append(Node(variable, cuts))
    return [*nodes, Node(cases.target, np.empty(0))]


def states_of(nodes: Sequence[Node], x: Floats, y: Ints | None = None) -> Ints:
    """A row for each node and a column for each case. A node's size stands for "unknown"."""
    states = np.empty((len(nodes), len(x)), np.uint8)
    for place, node in enumerate(nodes[:-1]):
        cuts = np.arange(node.size - 1) + 0.5 if node.variable.is_category else node.cuts
        _bin(np.ascontiguousarray(x[:, place]), cuts, states[place])
    states[-1] = nodes[-1].size if y is None else y
    return states


@kernel
def _bin(values: Floats, cuts: Floats, out: Ints) -> None:
    for row in range(len(values)):
        out[row] = len(cuts) + 1 if np.isnan(values[row]) else 0
    for cut in cuts:
        for row in range(len(values)):
            out[row] += values[row] > cut


def _equal_width(values: Floats, bins: int) -> Floats:
    shares = np.arange(1, bins) / bins
    return np.unique(np.nanmin(values) * (1 - shares) + np.nanmax(values) * shares)


def _equal_counts(values: Floats, weights: Floats | None, bins: int) -> Floats:
    """Each bin takes its share of the rows that remain, so a common value costs only one bin."""
    if weights is None:
        ordered, below = np.sort(values), np.arange(1.0, len(values) + 1)
    else:
        order = np.argsort(values)
        ordered, below = values[order], weights[order].cumsum()
    return _cut_evenly(ordered, below, bins)


@kernel
def _cut_evenly(ordered: Floats, below: Floats, bins: int) -> Floats:
    known = len(ordered)
    while np.isnan(ordered[known - 1]):  # sorting put the gaps last
        known -= 1
    cuts, made, done, previous = np.empty(bins - 1), 0, 0.0, -1
    goal = below[known - 1] / bins
    for row in range(known):
        if row + 1 < known and ordered[row] == ordered[row + 1]:
            continue
        # Cut before this run of equal values if that lands nearer the goal than cutting after it.
        for end in (previous, row):
            if end < 0 or end + 1 == known or made == bins - 1 or below[end] <= done:
                continue
            if below[end] + below[row] >= 2 * goal * (1 - 1e-12) or row + 1 == known:
                cuts[made], made, done = ordered[end], made + 1, below[end]
                goal = done + (below[known - 1] - done) / (bins - made)
        previous = row
    return cuts[:made]


def _supervised(values: Floats, cases: Cases, edges: Floats, bins: int) -> Floats:
    """Add the cut that says most about the target, while it says more than BIC charges for it."""
    fine = np.empty(len(values), np.uint8)
    _bin(np.ascontiguousarray(values), edges, fine)
    cells = fine.astype(np.intp) * cases.classes + cases.y
    counts = np.bincount(cells, cases.weights, (len(edges) + 2) * cases.classes)
    below = np.vstack([np.zeros(cases.classes), counts.reshape(-1, cases.classes)[:-1].cumsum(0)])

    def fit(counts: Floats) -> Floats:
        shares = counts / counts.sum(axis=-1, keepdims=True).clip(1e-300)
        return np.asarray((counts * np.log(shares.clip(1e-300))).sum(axis=-1))

    ends, places = np.array([0, len(edges) + 1]), np.arange(1, len(edges) + 1)
    price = cases.classes * np.log(max(below[-1].sum(), 2)) / 2
    while len(ends) <= bins:
        after = np.searchsorted(ends, places)
        start, cut, stop = below[ends[after - 1]], below[places], below[ends[after]]
        gains = fit(cut - start) + fit(stop - cut) - fit(stop - start)
        if gains.max() < price:
            break
        ends = np.sort(np.append(ends, places[gains.argmax()]))
    return np.asarray(edges[ends[1:-1] - 1])
