"""Hierarchical clustering, from the bottom up.

Every row starts as a cluster of its own, and the two nearest clusters are joined until one is left.
The linkage says how far apart two clusters are: as far as their nearest pair of rows (single), as
their farthest pair (complete), or as all their pairs on average. Ward's distance is the square root
of twice what their join would add to the within-cluster sum of squares. `x` is rows by inputs.
"""

from collections.abc import Iterator

import numpy as np

from analytics.arrays import Floats


def after_joining(a: int, b: int, distances: Floats, sizes: Floats, linkage: str) -> Floats:
    """Each cluster's distance to a and b together, from its distance to each of them."""
    to_a, to_b = distances[a], distances[b]
    if linkage == "single":
        return np.minimum(to_a, to_b)
    if linkage == "complete":
        return np.maximum(to_a, to_b)
    if linkage == "average":
        return (sizes[a] * to_a + sizes[b] * to_b) / (sizes[a] + sizes[b])
    squares = (sizes + sizes[a]) * to_a**2 + (sizes + sizes[b]) * to_b**2 - sizes * to_a[b] ** 2
    return np.sqrt(squares / (sizes + sizes[a] + sizes[b]))


def joins(x: Floats, linkage: str) -> Iterator[tuple[list[int], list[int], float]]:
    """Yield the rows of the two clusters that join, the larger first, and their distance."""
    clusters = {row: [row] for row in range(len(x))}
    sizes = np.ones(len(x))
    distances = np.linalg.norm(x[:, None] - x, axis=2)
    np.fill_diagonal(distances, np.inf)
    while len(clusters) > 1:
        a, b = divmod(int(distances.argmin()), len(x))
        if sizes[a] < sizes[b]:
            a, b = b, a
        yield clusters[a], clusters[b], distances[a, b]

        distances[a] = distances[:, a] = after_joining(a, b, distances, sizes, linkage)
        distances[a, a] = distances[b] = distances[:, b] = np.inf
        clusters[a] = clusters[a] + clusters.pop(b)
        sizes[a] += sizes[b]
