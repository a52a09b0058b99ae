"""Cross-tables of nodes, and what they say about dependence."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from analytics.arrays import Floats, Ints
from analytics.kernels import as_variable, jit
from analytics.stats.contingency import chi_square


class Tally(NamedTuple):
    """The training cases as states of the nodes, ready to be cross-tabulated."""

    states: Ints  # nodes by cases; the target is the last node
    sizes: Ints  # each node's number of states, which is also its code for "unknown"
    weights: Floats

    @property
    def target(self) -> int:
        return len(self.sizes) - 1

    def table(self, nodes: Sequence[int]) -> Floats:
        """Counts with an axis for each node, from the cases in which all of them are known."""
        chosen = np.array(nodes, np.int64)
        counts = np.zeros(self.sizes[chosen] + 1)
        _count(self, chosen, counts.reshape(-1))
        return counts[(slice(-1),) * len(nodes)]


@jit
def _count(tally: Tally, nodes: Ints, counts: Floats) -> None:
    """Add each case's weight to its cell, three times as fast as NumPy's `bincount` on flat indices."""
    cells, weights = np.zeros(len(tally.weights), np.uint32), tally.weights
    for node in nodes:
        states, width = tally.states[node], tally.sizes[node] + 1
        for case in range(len(cells)):
            cells[case] = cells[case] * width + states[case]
    for case in range(len(cells)):
        counts[cells[case]] += weights[case]


@jit
def conditional_chi_square(counts: Floats, likelihood_ratio: bool) -> tuple[float, int]:
    """The chi-square and its degrees of freedom, summed over a stack of two-way tables."""
    total, total_df = 0.0, 0
    for layer in range(len(counts)):
        statistic, df = chi_square(counts[layer], likelihood_ratio)
        total, total_df = total + statistic, total_df + df
    return total, total_df


@jit
def mutual_information(tally: Tally, nodes: Ints) -> Floats:
    """Each pair's mutual information given the target, G² / 2n, which scikit-learn's cannot give."""
    states, sizes, weights = tally
    information, total = np.zeros((len(nodes), len(nodes))), weights.sum()
    cells = np.empty(len(weights), np.uint32)
    for a in range(len(nodes)):
        states_a, n_a = states[nodes[a]], sizes[nodes[a]] + 1
        for b in range(a):
            states_b, n_b = states[nodes[b]], sizes[nodes[b]] + 1
            rows, columns = np.uint32(n_a), np.uint32(n_b)
            for case in range(len(cells)):
                cells[case] = (states[-1, case] * rows + states_a[case]) * columns + states_b[case]
            counts = np.zeros(sizes[-1] * n_a * n_b)
            for case in range(len(cells)):
                counts[cells[case]] += weights[case]
            table = counts.reshape(sizes[-1], n_a, n_b)
            table[:, -1, :], table[:, :, -1] = 0, 0  # the cases in which either is unknown
            g_squared = conditional_chi_square(table, as_variable(True))[0]
            information[a, b] = information[b, a] = g_squared / (2 * total)
    return information
