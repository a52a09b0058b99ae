"""Finding a row's nearest neighbours, and counting their votes.

A row of weight 3 counts as three neighbours. Rows that tie for the last place are all let in,
so the order of the file decides nothing. scikit-learn does neither.
"""

from typing import NamedTuple

import numpy as np

from analytics.arrays import Floats, Ints
from analytics.kernels import jit, jit_inner, jit_simd
from analytics.methods.neighbours.blocks import SPARE, RowBlocks
from analytics.methods.scaling import squared_distances

TIE = 1 + 1e-5  # squared distances closer than this differ only by rounding
FAR = 1e30  # beyond every squared distance
CHUNK = 256  # points whose bounds are found at once
EPSILON = 1e-12  # keeps the vote of a neighbour at distance 0 finite


class StoredRows(NamedTuple):
    weights: Floats
    ids: Ints  # of each row, or of its group or date
    classes: Ints  # 0 for a number
    values: Floats  # a row's vote: 1 for its class, or its number
    prior: Floats  # the baseline's answer, for each class
    by_distance: bool
    by_date: bool


def mean_votes(
    stored: StoredRows, blocks: RowBlocks, points: Floats, ids: Ints, ks: Floats
) -> Floats:
    """The neighbours' mean vote, as points by ks by classes. `points` are inputs by rows.

    A point's own id has no vote, and nor, by date, has any later one.
    """
    means = np.empty((points.shape[1], len(ks), len(stored.prior)))
    wanted = float(min(ks[-1] / stored.weights.mean() / blocks.near_rows, len(blocks.rows)))
    layout = blocks.points, blocks.caps, blocks.rows, stored.weights[blocks.rows]
    for first in range(0, len(means), CHUNK):
        chunk = slice(first, first + CHUNK)
        some = points[:, chunk].T.copy()
        _search(stored, layout, some, ids[chunk], blocks.bounds(some), wanted, ks, means[chunk])
    return means


@jit
def _search(
    stored: StoredRows,
    layout: tuple[Floats, Floats, Ints, Floats],
    points: Floats,
    ids: Ints,
    bounds: Floats,
    wanted: float,
    ks: Floats,
    means: Floats,
) -> None:
    """Measure the `wanted` blocks with the lowest bounds, then any other that could be as near."""
    block_points, caps, block_rows, block_weights = layout
    (n_blocks, size), n_rows = block_rows.shape, block_rows.size
    ones, chosen = np.ones(n_blocks, np.float32), np.empty(n_blocks, np.int64)
    # The rows measured so far fill these up to `end`. `found` has the nearest ones' places, in order.
    distances, weights = np.empty(n_rows, np.float32), np.empty(n_rows, np.float32)
    rows, found = np.empty(n_rows, np.int32), np.empty(n_rows, np.uint32)
    first_reach = radius = 1.0  # each point's are the first guesses for the next
    for point in range(len(points)):
        own, first, last = bounds[point], ids[point], 2**62 if stored.by_date else ids[point]
        reach = first_reach = _radius(own, ones, wanted, first_reach)
        covered, kth, end, n_found = -np.inf, FAR, 0, 0
        while covered < reach and end < n_rows:
            start, n_chosen = end, 0
            for block in range(n_blocks):
                chosen[np.uint32(n_chosen)] = block
                n_chosen += (covered < own[block]) & (own[block] <= reach)
            for block in chosen[:n_chosen]:
                new = slice(end, end + size)
                out, new_rows, new_weights = distances[new], rows[new], weights[new]
                squared_distances(points[point], block_points[block], caps, out)
                for j in range(size):
                    new_rows[j], new_weights[j] = block_rows[block, j], block_weights[block, j]
                    out[j] = np.inf if block_rows[block, j] == SPARE else out[j]
                end += size
            for j in range(start, end if first >= 0 else start):
                distances[j] = np.inf if first <= stored.ids[rows[j]] <= last else distances[j]
            if n_chosen:
                # A little over k, since `_radius` counts in single precision.
                radius = _radius(distances[:end], weights[:end], ks[-1] * TIE, min(radius, kth))
                n_found = _insert_within(distances[:end], start, radius * TIE, found, n_found)
                kth = _kth_distance(distances, weights, found[:n_found], ks[-1])
            covered, reach = reach, min(kth * TIE, 2 * reach + 0.01)
        _count(stored, distances, rows, found[:n_found], ks, means[point])


@jit_inner
def _kth_distance(distances: Floats, weights: Floats, found: Ints, k: float) -> float:
    """That of the neighbour who brings the count up to k, if those `found` are enough."""
    count = 0.0
    for j in found:
        count += weights[j]
        if count >= k:
            return float(distances[j])
    return FAR


@jit_inner
def _count(
    stored: StoredRows, distances: Floats, rows: Ints, found: Ints, ks: Floats, means: Floats
) -> None:
    """Fill `means`, ks by classes, with the votes of the rows `found`, which are nearest first."""
    weights, classes, values = stored.weights, stored.classes, stored.values
    votes = means[-1]  # the running totals, until the last k turns them into its means
    votes[:] = 0
    # For classes, one imaginary neighbour votes as all the rows do. No probability is then 0.
    smoothing = 1.0 if len(votes) > 1 else 0.0
    taken, count, total, edge = 0, 0.0, 0.0, 0.0
    for i in range(len(ks)):
        while taken < len(found) and (count < ks[i] or distances[found[taken]] <= edge):
            j, distance = rows[found[taken]], distances[found[taken]]
            if count < ks[i]:
                edge = distance * TIE
            weight = weights[j] / (np.sqrt(distance + EPSILON) if stored.by_distance else 1)
            votes[classes[j]] += weight * values[j]
            taken, count, total = taken + 1, count + weights[j], total + weight
        for c in range(len(votes)):
            prior = stored.prior[c]
            own = votes[c] / total if taken else prior
            means[i, c] = own + (prior - own) * smoothing / (count + 1)


@jit_simd
def _radius(distances: Floats, weights: Floats, k: float, guess: float) -> float:
    """A squared distance that takes in k neighbours and not many more. Counting beats sorting."""
    low, high, radius, halvings = 0.0, FAR, min(max(guess, 1e-6), 1e6), 0
    while halvings < 8 and radius < FAR:
        within, limit = np.float32(0), np.float32(radius)
        for j in range(len(distances)):
            within += weights[j] if distances[j] <= limit else np.float32(0)
        if within < k:
            low = radius
        elif within < 1.3 * k + 8:
            return radius
        else:
            high = radius
        halvings += high < FAR and (low > 0 or high < 1e-6)
        radius = (low + high) / 2 if high < FAR else 1.5 * radius
    return high


@jit_inner
def _insert_within(distances: Floats, start: int, radius: float, found: Ints, size: int) -> int:
    """Sort the rows from `start` on that are within `radius` into `found`. Gives its new size."""
    for j in range(np.uint32(start), np.uint32(len(distances))):
        if distances[j] <= radius:
            i, distance = size, distances[j]
            while i and distances[found[np.uint32(i - 1)]] > distance:
                found[np.uint32(i)] = found[np.uint32(i - 1)]
                i -= 1
            found[i], size = j, size + 1
    return size
