"""Finding a row's nearest neighbours, and counting their votes.

A row of weight 3 counts as three neighbours. Rows that tie for the last place are all let in,
so the order of the file decides nothing. scikit-learn does neither, and takes twice as long.
"""

from typing import NamedTuple

import numpy as np

from analytics.arrays import Floats, Ints
from analytics.kernels import jit, jit_simd
from analytics.methods.scaling import squared_distances

TIE = 1 + 1e-5  # squared distances closer than this differ only by rounding
EPSILON = 1e-12  # keeps the vote of a neighbour at distance 0 finite


class StoredRows(NamedTuple):
    points: Floats  # inputs by rows
    caps: Floats  # of the DistanceSpace
    weights: Floats
    ids: Ints  # of each row, or of its group or date
    classes: Ints  # 0 for a number
    values: Floats  # a row's vote: 1 for its class, or its number
    prior: Floats  # the baseline's answer, for each class
    by_distance: bool
    by_date: bool


@jit
def mean_votes(stored: StoredRows, points: Floats, ids: Ints, ks: Floats) -> Floats:
    """The neighbours' mean vote, as points by ks by classes.

    A point's own id has no vote, and nor, by date, has any later one.
    """
    means = np.zeros((points.shape[1], len(ks), len(stored.prior)))
    distances, found = np.empty(len(stored.ids), np.float32), np.empty(len(stored.ids), np.int64)
    votes, radius = np.empty(len(stored.prior)), 1.0
    weights, classes, values = stored.weights, stored.classes, stored.values
    # For classes, one imaginary neighbour votes as all the rows do. No probability is then 0.
    smoothing = 1.0 if len(votes) > 1 else 0.0
    for row in range(len(means)):
        squared_distances(points[:, row], stored.points, stored.caps, distances)
        if ids[row] >= 0:
            first, last = ids[row], 2**62 if stored.by_date else ids[row]
            for j in range(len(distances)):
                distances[j] = np.inf if first <= stored.ids[j] <= last else distances[j]
        radius = _radius(distances, weights, ks[-1], radius)
        size = _sorted_within(distances, radius * TIE, found)
        votes[:] = 0
        taken, count, total, edge = 0, 0.0, 0.0, 0.0
        for i in range(len(ks)):
            while taken < size and (count < ks[i] or distances[found[taken]] <= edge):
                j = found[taken]
                if count < ks[i]:
                    edge = distances[j] * TIE
                weight = weights[j] / (np.sqrt(distances[j] + EPSILON) if stored.by_distance else 1)
                votes[classes[j]] += weight * values[j]
                taken, count, total = taken + 1, count + weights[j], total + weight
            for c in range(len(votes)):
                prior = stored.prior[c]
                own = votes[c] / total if taken else prior
                means[row, i, c] = own + (prior - own) * smoothing / (count + 1)
    return means


@jit_simd
def _radius(distances: Floats, weights: Floats, k: float, guess: float) -> float:
    """A squared distance that takes in k neighbours and not many more. Counting beats sorting."""
    low, high, radius, halvings = 0.0, 1e30, min(max(guess, 1e-6), 1e6), 0
    while halvings < 8 and radius < 1e30:
        within, limit = np.float32(0), np.float32(radius)
        for j in range(len(distances)):
            within += weights[j] if distances[j] <= limit else np.float32(0)
        if within < k:
            low = radius
        elif within < 1.3 * k + 8:
            return radius
        else:
            high = radius
        halvings += high < 1e30 and (low > 0 or high < 1e-6)
        radius = (low + high) / 2 if high < 1e30 else 1.5 * radius
    return high


@jit
def _sorted_within(distances: Floats, radius: float, found: Ints) -> int:
    """Insertion-sort the rows within `radius` into `found`, with no allocation. Gives their count."""
    size = 0
    for j in range(len(distances)):
        if distances[j] <= radius:
            i = size
            while i and distances[found[i - 1]] > distances[j]:
                found[i] = found[i - 1]
                i -= 1
            found[i], size = j, size + 1
    return size
