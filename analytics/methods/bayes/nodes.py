"""A network's nodes have a few states each, so numbers are cut into bins."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from analytics.arrays import Floats, Ints
from analytics.base.cases import Cases
from analytics.base.variable import Variable
from analytics.errors import InputError
from analytics.kernels import jit
from analytics.stats.cuts import are_whole, bin_labels, supervised_cuts
from analytics.stats.quantiles import Distribution

Binning = Literal["equal_counts", "equal_width", "supervised"]
MAX_STATES = 5_000
MAX_BINS = 250


@dataclass(frozen=True)
class NetworkNode:
    variable: Variable
    cuts: Floats  # for a number; a value on a cut belongs to the bin above it
    is_whole: bool = False  # whether that number is always whole, as a count or a day is

    @property
    def size(self) -> int:
        return len(self.variable.labels) or len(self.cuts) + 1

    @property
    def labels(self) -> list[str]:
        text = self.variable.text if self.variable.calendar else None
        return list(self.variable.labels) or bin_labels(self.cuts, self.is_whole, text)


def learn_nodes(cases: Cases, binning: Binning, bins: int) -> list[NetworkNode]:
    """A node for each input, and the target's last."""
    nodes, weights = [], cases.weights if np.ptp(cases.weights) else None  # None sorts faster
    for index, variable in enumerate(cases.inputs):
        if len(variable.labels) > MAX_STATES:
            raise InputError(
                f"{variable.name} has {len(variable.labels):,} categories, past the limit of "
                f"{MAX_STATES:,} for a node. Merge some, or leave it out."
            )
        cuts: Floats = np.empty(0)
        if not variable.is_category:
            cuts = _cuts(cases.x[:, index], cases, binning, bins, weights)
        if variable.calendar == "D":  # a bin begins with a whole day
            cuts = np.unique(np.ceil(cuts))
        nodes.append(NetworkNode(variable, cuts, len(cuts) > 0 and are_whole(cases.x[:, index])))
    return [*nodes, NetworkNode(cases.target, np.empty(0))]


def states_of(nodes: Sequence[NetworkNode], x: Floats, y: Ints | None = None) -> Ints:
    """A row for each node and a column for each case. A node's size stands for "unknown"."""
    states = np.empty((len(nodes), len(x)), np.uint16)
    for index, node in enumerate(nodes[:-1]):
        if node.variable.is_category:
            states[index] = np.fmin(x[:, index], node.size)
        else:
            _bin(np.ascontiguousarray(x[:, index]), node.cuts, states[index])
    states[-1] = nodes[-1].size if y is None else y
    return states


@jit
def _bin(values: Floats, cuts: Floats, out: Ints) -> None:
    """Count the cuts at or below each value. For a few cuts `searchsorted` is several times slower."""
    for row in range(len(values)):
        out[row] = len(cuts) + 1 if np.isnan(values[row]) else 0
    for cut in cuts:
        for row in range(len(values)):
            out[row] += values[row] >= cut


def _cuts(
    values: Floats, cases: Cases, binning: Binning, bins: int, weights: Floats | None
) -> Floats:
    distribution = Distribution.of(values, weights)
    ordered = distribution.values
    rises = ordered[1:] > ordered[:-1]
    if binning == "supervised" and rises.any():
        rows = ~np.isnan(values)
        cuts = supervised_cuts(values[rows], cases.y[rows], cases.weights[rows], cases.classes)
        return cuts[:: len(cuts) // MAX_BINS + 1]
    if np.count_nonzero(rises) < bins:
        return np.asarray(ordered[1:][rises])  # each value has a state to itself
    if binning == "equal_width":
        return distribution.equal_width_cuts(bins)
    cuts = distribution.equal_count_cuts(bins)
    # A common value, such as 0, swallows several shares. Finer ones then cut up the other values.
    for shares_wanted in (2 * bins, 3 * bins, 5 * bins) if len(cuts) < bins - 1 else ():
        if len(finer := distribution.equal_count_cuts(shares_wanted)) >= bins:
            break
        cuts = finer
    return cuts
