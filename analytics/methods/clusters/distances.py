"""How unlike two rows are: by Euclidean, Manhattan, cosine or Gower's (1971) distance."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal, Self

import numpy as np

from analytics.arrays import Floats, Ints
from analytics.base.cases import Cases
from analytics.base.design import input_scales
from analytics.kernels import jit, jit_inner, jit_simd

Distance = Literal["euclidean", "manhattan", "cosine", "gower"]
DISTANCE_NAMES = {
    "euclidean": "Euclidean",
    "manhattan": "Manhattan",
    "cosine": "Cosine",
    "gower": "Gower",
}
SCIPY_NAMES = {"euclidean": "euclidean", "manhattan": "cityblock", "cosine": "sqeuclidean"}
TILE = 256  # points that are measured against all the others at once
CHUNK = 64  # rows measured at once, so that their distances stay in the processor's cache


@dataclass(frozen=True)
class GowerScale:
    """Puts numbers and ordered categories between 0 and 1. Other categories keep their codes."""

    lows: Floats
    highs: Floats
    spans: Floats
    fills: Floats

    @classmethod
    def learn(cls, cases: Cases) -> Self:
        lows, highs = (np.nan_to_num(end.reduce(cases.x)) for end in (np.fmin, np.fmax))
        is_scaled = np.array([variable.ordered for variable in cases.inputs]) & (highs > lows)
        fills = np.array([scale.fill for scale in input_scales(cases)])
        return cls(lows, highs, np.where(is_scaled, highs - lows, 1), fills)

    def points(self, x: Floats) -> Floats:
        """Missing values stay missing, unless a row has nothing else to be measured by."""
        x = np.where(np.isnan(x).all(axis=1, keepdims=True), self.fills, x)
        return np.ascontiguousarray((x.clip(self.lows, self.highs) - self.lows) / self.spans)


def as_directions(points: Floats) -> Floats:
    """Points of length √½, whose squared distance apart is 1 less the cosine of their angle.

    A row of zeros has no direction, so it gets an axis of its own, at right angles to every other.
    """
    points = np.c_[points, ~points.any(axis=1)]
    points /= abs(points).max(axis=1, keepdims=True)
    return np.asarray(points / (np.sqrt(2) * np.linalg.norm(points, axis=1, keepdims=True)))


def between(first: Floats, second: Floats, distance: Distance) -> Floats:
    """The distance from each of the first points (rows) to each of the second (columns)."""
    from scipy.spatial.distance import cdist

    if distance == "gower":
        return gower(first, np.ascontiguousarray(second.T), 0)
    return np.asarray(cdist(first, second, SCIPY_NAMES[distance]))


def pairwise(points: Floats, distance: Distance) -> Floats:
    """The distance of each pair i < j, in the order of SciPy's `pdist`."""
    from scipy.spatial.distance import pdist

    if distance == "manhattan":
        return np.asarray(pdist(points, SCIPY_NAMES[distance]))
    if distance != "gower":
        squares = pairwise_squares(points)
        return squares if distance == "cosine" else np.sqrt(squares, out=squares)
    n, columns = len(points), np.ascontiguousarray(points.T)
    pairs, at = np.empty(n * (n - 1) // 2), 0
    for row in range(n - 1):
        pairs[at : at + n - row - 1] = gower(points[row : row + 1], columns, row + 1)[0]
        at += n - row - 1
    return pairs


def pairwise_squares(points: Floats) -> Floats:
    """SciPy's `pdist(points, "sqeuclidean")` to the last digit, and over twice as fast."""
    n, columns = points.shape
    padded = np.zeros((n + -n % TILE, columns + -columns % 4))
    padded[:n, :columns] = points
    tiles = padded.reshape(-1, TILE, padded.shape[1]).transpose(0, 2, 1).copy()
    pairs = np.empty(n * (n - 1) // 2)
    _fill_squares(padded[:n], tiles, pairs)
    return pairs


@jit_inner
def pair_start(i: int, n: int) -> int:
    """Among the pairs of n points, that of i and a later j is at this place plus j."""
    return i * n - i * (i + 3) // 2 - 1


@jit
def _fill_squares(points: Floats, tiles: Floats, pairs: Floats) -> None:
    """A tile holds some of the points, columns by rows, and stays in the processor's cache."""
    n, totals = len(points), np.empty(TILE)
    for index in range(len(tiles)):
        first, end, tile = index * TILE, min((index + 1) * TILE, n), tiles[index]
        for i in range(end - 1):
            _squares_from(points[i], tile, totals)
            start, later = pair_start(i, n), max(first, i + 1)
            places, found = pairs[start + later : start + end], totals[later - first :]
            for j in range(len(places)):
                places[j] = found[j]


@jit_inner
def _squares_from(point: Floats, tile: Floats, totals: Floats) -> None:
    for j in range(len(totals)):
        totals[j] = 0.0
    for at in range(0, len(tile), 4):  # four columns a pass, which saves trips to memory
        a, b, c, d = point[at], point[at + 1], point[at + 2], point[at + 3]
        for j in range(len(totals)):
            total = totals[j] + (tile[at, j] - a) ** 2
            total += (tile[at + 1, j] - b) ** 2
            total += (tile[at + 2, j] - c) ** 2
            totals[j] = total + (tile[at + 3, j] - d) ** 2


def closest(points: Floats, others: Floats, distance: Distance) -> Ints:
    """Each point's nearest among `others`. With gaps, a tie goes to one with the same gaps."""
    gaps = np.isnan(others).astype(np.float64)
    has_gaps, others = gaps.any(), np.asfortranarray(others) if distance == "gower" else others

    def by_chunk() -> Iterator[Ints]:
        for chunk in np.array_split(points, len(points) // CHUNK + 1):
            distances = between(chunk, others, distance)
            if has_gaps:
                distances += np.where(np.isnan(chunk), -1e-12, 1e-12) @ gaps.T
            yield distances.argmin(axis=1)

    return np.concatenate(list(by_chunk()))


@jit_simd
def gower(points: Floats, columns: Floats, start: int) -> Floats:
    """The mean difference over the fields that both rows have; 1 if they share none.

    `columns` holds the other points, fields by rows, of which those from `start` on are measured.
    A difference counts as at most 1, which is that of any two codes. SciPy has no such distance.
    """
    size = columns.shape[1] - start
    distances, shared = np.zeros((len(points), size)), np.empty(size)
    for row in range(len(points)):
        totals = distances[row]
        for other in range(size):
            shared[other] = 0
        for field in range(len(columns)):
            value, values = points[row, field], columns[field, start:]
            for other in range(size):
                gap = abs(value - values[other])
                known = gap == gap
                totals[other] += (gap if gap < 1 else 1.0) if known else 0.0
                shared[other] += 1.0 if known else 0.0
        for other in range(size):
            totals[other] = totals[other] / shared[other] if shared[other] else 1.0
    return distances
