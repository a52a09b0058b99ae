"""Divisive clustering: DIANA, of Kaufman and Rousseeuw (1990)."""

import numpy as np

from analytics.arrays import Floats, Ints, Mask
from analytics.kernels import jit, jit_inner
from analytics.methods.clusters.distances import pairwise
from analytics.methods.clusters.hierarchical import (
    MAX_LEAVES,
    Dendrogram,
    TreeClustering,
    TreeOptions,
)


class Divisive(TreeClustering, TreeOptions):
    """Splits the widest cluster in two, again and again. Past 5,000 rows it builds on a sample."""

    key = "divisive"
    title = "Divisive"

    def grow(self, points: Floats, weights: Floats) -> Dendrogram:
        return divide(pairwise(points, self.distance), weights)


def divide(dist: Floats, weights: Floats, leaves: int = MAX_LEAVES) -> Dendrogram:
    """Split until there are `leaves` clusters. A split's height is the diameter of what it splits.

    `dist` is as from `pdist`. Below the leaves, which are never cut or drawn, all heights are 0.
    """
    rows = np.arange(len(weights))
    starts = rows * len(rows) - rows * (rows + 3) // 2 - 1
    clusters = [(*measure(dist, starts, rows, weights), rows)]
    splits: list[tuple[int, int, float]] = []  # a cluster is named by its first row
    while len(clusters) < min(leaves, len(rows)):
        widest = int(np.argmax([width if len(own) > 1 else -1 for width, _, own in clusters]))
        diameter, totals, members = clusters.pop(widest)
        leaving = splinter(dist, starts, members, weights, totals)
        parts = sorted([members[leaving], members[~leaving]], key=lambda part: part[0])
        clusters += [(*measure(dist, starts, part, weights), part) for part in parts]
        splits.append((parts[1][0], parts[0][0], diameter))
    below = [(row, members[0], 0.0) for *_, members in clusters for row in members[1:]]
    source, into, heights = map(np.array, zip(*below, *reversed(splits), strict=True))
    return Dendrogram(source, into, heights, is_divisive=True)


@jit
def measure(dist: Floats, starts: Ints, members: Ints, weights: Floats) -> tuple[float, Floats]:
    """A cluster's diameter, and each member's weighted sum of distances to the others."""
    diameter, totals = 0.0, np.zeros(len(members))
    for i in range(len(members)):
        for j in range(i + 1, len(members)):
            apart = dist[starts[members[i]] + members[j]]
            diameter = max(diameter, apart)
            totals[i] += weights[members[j]] * apart
            totals[j] += weights[members[i]] * apart
    return diameter, totals


@jit
def splinter(dist: Floats, starts: Ints, members: Ints, weights: Floats, totals: Floats) -> Mask:
    """Which members leave. No Python library has DIANA.

    The member that is farthest from the rest, on average, leaves first. Then, one at a time, so
    does the one that is nearer to those that have left than to the rest, by the widest margin.
    """
    leaving, to_left = np.zeros(len(members), np.bool_), np.zeros(len(members))
    left, staying = 0.0, 0.0
    for row in members:
        staying += weights[row]
    for _ in range(len(members) - 1):
        best, widest = -1, 0.0 if left else -1.0
        for i in range(len(members)):
            if not leaving[i]:
                others = staying - min(weights[members[i]], 1.0)
                margin = (totals[i] - to_left[i]) / others - (to_left[i] / left if left else 0.0)
                if margin > widest or (best < 0 and not left):
                    best, widest = i, margin
        if best < 0:
            break
        leaving[best], weight = True, weights[members[best]]
        left, staying = left + weight, staying - weight
        for i in range(len(members)):
            if not leaving[i]:
                to_left[i] += weight * _apart(dist, starts, members[i], members[best])
    return leaving


@jit_inner
def _apart(dist: Floats, starts: Ints, a: int, b: int) -> float:
    return float(dist[starts[min(a, b)] + max(a, b)])
