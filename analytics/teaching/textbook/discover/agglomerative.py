"""Hierarchical clustering, from the bottom up.

Every row starts as a cluster of its own, and the two nearest clusters are joined until one is left.
The linkage says how far apart two clusters are: as far as their nearest pair of rows (single), as
their farthest pair (complete), or as all their pairs on average. `x` is rows by inputs.
"""

from collections.abc import Iterator

import numpy as np

from analytics.arrays import Floats


def after_joining(to_a: Floats, to_b: Floats, share_of_a: float, linkage: str) -> Floats:
    """Each cluster's distance to a and b together, from its distance to each of them."""
    if linkage == "single":
        return np.minimum(to_a, to_b)
    if linkage == "complete":
        return np.maximum(to_a, to_b)
    return share_of_a * to_a + (1 - share_of_a) * to_b


def joins(x: Floats, linkage: str) -> Iterator[tuple[list[int], list[int], float]]:
    """Yield the rows of the two clusters that join, the larger first, and their distance."""
    clusters = {row: [row] for row in range(len(x))}
    distances = np.linalg.norm(x[:, None] - x, axis=2)
    np.fill_diagonal(distances, np.inf)
    while len(clusters) > 1:
        a, b = divmod(int(distances.argmin()), len(x))
        if len(clusters[a]) < len(clusters[b]):
            a, b = b, a
        yield clusters[a], clusters[b], distances[a, b]

        share_of_a = len(clusters[a]) / (len(clusters[a]) + len(clusters[b]))
        distances[a] = distances[:, a] = after_joining(
            distances[a], distances[b], share_of_a, linkage
        )
        distances[a, a] = distances[b] = distances[:, b] = np.inf
        clusters[a] = clusters[a] + clusters.pop(b)
