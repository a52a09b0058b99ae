"""Principal components: the directions in which the cloud of rows is longest.

Each component is a weighted sum of the p standardised fields, C = w1 z1 + ... + wp zp. The weights
are an eigenvector of the fields' correlation matrix, and the variance of C is its eigenvalue.
"""

from collections.abc import Iterator
from itertools import combinations

import numpy as np

from analytics.arrays import Floats


def standardise(x: Floats) -> Floats:
    """Give each field, a column of x, a mean of 0 and a standard deviation of 1."""
    return np.asarray((x - x.mean(axis=0)) / x.std(axis=0, ddof=1))


def components(z: Floats) -> tuple[Floats, Floats]:
    """The eigenvalues, largest first, and the weights w. The components' values are z @ w."""
    correlations = z.T @ z / (len(z) - 1)
    eigenvalues, w = np.linalg.eigh(correlations)  # smallest first
    return eigenvalues[::-1], w[:, ::-1]


def loadings(eigenvalues: Floats, w: Floats) -> Floats:
    """The correlation of each field (a row) with each component (a column)."""
    return np.asarray(w * np.sqrt(eigenvalues))


def varimax(unrotated: Floats, sweeps: int = 100) -> Iterator[Floats]:
    """Rotate so that each field loads mainly on one component. Yield the loadings after each turn.

    A turn moves two components in their plane, to where their squared loadings vary most.
    """
    lengths = np.linalg.norm(unrotated, axis=1, keepdims=True)
    a = unrotated / lengths  # Kaiser normalisation: every field counts equally
    for _ in range(sweeps):
        largest_turn = 0.0
        for j, k in combinations(range(a.shape[1]), 2):
            u, v = a[:, j] ** 2 - a[:, k] ** 2, 2 * a[:, j] * a[:, k]
            u, v = u - u.mean(), v - v.mean()
            angle = np.arctan2(2 * u @ v, u @ u - v @ v) / 4
            cos, sin = np.cos(angle), np.sin(angle)
            a[:, [j, k]] = a[:, [j, k]] @ np.array([[cos, -sin], [sin, cos]])
            largest_turn = max(largest_turn, abs(angle))
            yield a * lengths
        if largest_turn < 1e-10:
            return
