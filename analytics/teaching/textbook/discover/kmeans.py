"""k-means clustering, by Lloyd's algorithm.

Give each row to its nearest centre, move each centre to the mean of its rows, and repeat. Both
steps lower the within-cluster sum of squares, W = sum over rows of |x - c(x)|², where c(x) is the
centre of the row's cluster. `x` is rows by inputs, and `centres` is k by inputs.
"""

from collections.abc import Iterator

import numpy as np

from analytics.arrays import Floats, Ints


def nearest_centres(x: Floats, centres: Floats) -> Ints:
    """The cluster of each row."""
    squared_distances = ((x[:, None] - centres) ** 2).sum(axis=2)  # rows by centres
    return squared_distances.argmin(axis=1)


def cluster_means(x: Floats, clusters: Ints, centres: Floats) -> Floats:
    """The new centres. One that has no rows stays where it is."""
    means = centres.copy()
    for cluster in np.unique(clusters):
        means[cluster] = x[clusters == cluster].mean(axis=0)
    return means


def kmeans(x: Floats, centres: Floats) -> Iterator[tuple[Ints, Floats, float]]:
    """From these starting centres, yield the clusters, the centres and W after each step."""
    clusters = nearest_centres(x, centres)
    while True:
        centres = cluster_means(x, clusters, centres)
        W = ((x - centres[clusters]) ** 2).sum()
        yield clusters, centres, W

        previous, clusters = clusters, nearest_centres(x, centres)
        if (clusters == previous).all():
            return
