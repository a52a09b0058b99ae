"""k nearest neighbours (Cover and Hart, 1967).

There is no training. A new row, or query, takes the commonest class among the k training rows that
are nearest to it. `x` and `queries` are rows by inputs, and `y` is 0 or 1 for each row of `x`.
"""

import numpy as np

from analytics.arrays import Floats, Ints


def standardise(rows: Floats, x: Floats) -> Floats:
    """Measure each input in the training rows' standard deviations, so that units do not matter."""
    return (rows - x.mean(axis=0)) / x.std(axis=0)


def squared_distances(queries: Floats, x: Floats) -> Floats:
    """Queries by training rows. Every input adds its squared difference, useful or not."""
    total = np.zeros((len(queries), len(x)))
    for asked, known in zip(queries.T, x.T, strict=True):
        total += (asked[:, None] - known) ** 2
    return total


def nearest(distances: Floats, k: int) -> Ints:
    """For each query, the k nearest training rows, starting with the very nearest."""
    return distances.argsort(axis=1)[:, :k]


def vote(neighbours: Ints, y: Ints) -> Floats:
    """The share of each query's neighbours that have class 1. Over a half predicts that class."""
    return y[neighbours].mean(axis=1)
