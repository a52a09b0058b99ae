"""K-means: Lloyd's algorithm (1982), from k-means++ starts (Arthur and Vassilvitskii, 2007)."""

from functools import partial
from typing import Any

import numpy as np
from pydantic import model_validator

from analytics.arrays import Floats, Ints
from analytics.base.cases import Cases
from analytics.base.options import option
from analytics.kernels import jit_inner, jit_simd
from analytics.methods.clusters.counterparts import write_kmeans
from analytics.methods.clusters.model import Clustering, ClusterModel, ClusterOptions
from analytics.methods.clusters.space import HUGE, TINY, ClusterSpace, nearest
from analytics.methods.sampling import sample_rows
from analytics.methods.scaling import rounding_share
from analytics.pycode import Script

SEARCH_ROWS = 5_000  # starts and numbers of clusters are compared on this many
CONVERGED = 10_000  # k-means stops once fewer than one row in this many moves
BATCH = 64  # rows measured at once


class KMeansOptions(ClusterOptions):
    starts: int = option(
        10, "Starts", "Random starts, of which the tightest is kept.", ge=1, le=100, expert=True
    )
    iterations: int = option(
        300,
        "Most iterations",
        "For each start.",
        ge=1,
        le=10_000,
        expert=True,
        tries=(1, 2, 5, 10, 30, 100),
    )

    @model_validator(mode="before")
    @classmethod
    def _only_euclidean(cls, values: Any) -> Any:
        if not isinstance(values, dict):
            return values
        if values.get("distance", "euclidean") != "euclidean":
            raise ValueError(
                "K-means needs Euclidean distance, since its centres are means. "
                "For another distance, use hierarchical or divisive clustering."
            )
        return {name: value for name, value in values.items() if name != "distance"}


class KMeans(Clustering, KMeansOptions):
    """Gives each row to its nearest centre, moves each centre to its rows' mean, and repeats."""

    key = "kmeans"
    title = "K-means"

    def fit(self, cases: Cases) -> ClusterModel:
        space = ClusterSpace.learn(cases, self.scaling)
        points, rows = space.points(cases.x), sample_rows(len(cases), SEARCH_ROWS, cases.seed)
        sample = (points[rows], cases.weights[rows], cases.seed)
        k, fits = self.choose_k(partial(self._labels, *sample), *sample, "euclidean")
        centres = self._centres(*sample, k)
        converged = lloyd(points, cases.weights, centres, self.iterations)
        model = ClusterModel(cases, space, centres, np.arange(len(centres)), self, fits, points)
        if len(rows) < len(cases):
            model.note(f"Starts were compared on {len(rows):,} rows, and the best refined on all.")
        if not converged:
            model.note("The centres were still moving. Allow more iterations.", warning=True)
        return model

    def _centres(self, points: Floats, weights: Floats, seed: int, k: int) -> Floats:
        return best_centres(points, weights, k, self.starts, self.iterations, seed)

    def _labels(self, points: Floats, weights: Floats, seed: int, k: int) -> Ints:
        return nearest(points, self._centres(points, weights, seed, k))[0]

    def counterpart(self, code: Script, model: ClusterModel) -> None:
        write_kmeans(code, model)


def best_centres(
    points: Floats, weights: Floats, k: int, starts: int, iterations: int, seed: int
) -> Floats:
    random, found = np.random.default_rng([seed, k]), []
    for _ in range(starts):
        found.append(kmeans_plus_plus(points, weights, k, random))
        lloyd(points, weights, found[-1], iterations)
    return min(found, key=lambda centres: float(weights @ nearest(points, centres)[1]))


def kmeans_plus_plus(points: Floats, weights: Floats, k: int, rng: np.random.Generator) -> Floats:
    """Draw rows by squared distance from those drawn so far. Twice as fast as scikit-learn's."""
    chosen: list[int] = []
    odds, squares = weights, np.full(len(points), np.inf)
    while len(chosen) < k and odds.any():
        cumulative = odds.cumsum()
        chosen.append(int(np.searchsorted(cumulative, rng.random() * cumulative[-1], "right")))
        squares = np.minimum(squares, nearest(points, points[chosen[-1:]])[1])
        odds = weights * squares
    return points[chosen]


def lloyd(points: Floats, weights: Floats, centres: Floats, iterations: int) -> bool:
    """Move `centres` (k by columns) in place, and say whether they converged.

    Hamerly's (2010) shortcut makes it twice as fast as scikit-learn's: a row is not measured again
    until the centres' moves use up its `slack`, the lead of its nearest centre over the next.
    """
    with np.errstate(over="ignore"):
        singles = points.astype(np.float32)
    norms = np.einsum("ij,ij->i", points, points)
    return _iterate(points, singles, norms, weights, centres, iterations)


@jit_simd
def _iterate(
    points: Floats,
    singles: Floats,
    norms: Floats,
    weights: Floats,
    centres: Floats,
    iterations: int,
) -> bool:
    (k, columns), rows = centres.shape, len(points)
    labels, slack, due = np.zeros(rows, np.uint32), np.zeros(rows), np.empty(rows, np.uint32)
    sums, sizes, moves = np.zeros((k, columns)), np.zeros(k), np.zeros(k)
    farthest = 0.0
    for iteration in range(iterations):
        changed = n_due = 0
        for row in range(rows):
            slack[row] -= moves[labels[row]] + farthest
            due[np.uint32(n_due)] = row
            n_due += slack[row] <= 0
        found, leads = _nearest_roughly(singles, norms, due[:n_due], centres)
        for i in range(n_due):
            row = due[i]
            old, new, slack[row] = labels[row], found[i], leads[i]
            if not leads[i]:  # too close to call in single precision
                new = nearest(points[row : row + 1], centres)[0][0]
            if new != old or not iteration:
                labels[row], changed = new, changed + 1
                sizes[new] += weights[row]
                for column in range(columns):
                    sums[new, column] += weights[row] * points[row, column]
                if iteration:
                    sizes[old] -= weights[row]
                    for column in range(columns):
                        sums[old, column] -= weights[row] * points[row, column]
        if changed <= rows // CONVERGED:
            return True
        farthest = 0.0
        for centre in range(k):
            total = 0.0
            if sizes[centre] > 1e-12 * weights[0]:  # a centre with no rows stays where it is
                for column in range(columns):
                    mean = sums[centre, column] / sizes[centre]
                    total += (mean - centres[centre, column]) ** 2
                    centres[centre, column] = mean
            moves[centre] = np.sqrt(total)
            farthest = max(farthest, moves[centre])
    return False


@jit_inner
def _nearest_roughly(
    singles: Floats, norms: Floats, rows: Ints, centres: Floats
) -> tuple[Ints, Floats]:
    """Each row's nearest centre, and the lead that it surely has over the next, which may be 0.

    `singles` are the points in single precision, and `norms` their squared lengths.
    """
    (k, columns), size = centres.shape, len(rows)
    labels, leads = np.zeros(size + BATCH, np.int64), np.empty(size)
    batch, products = np.zeros((BATCH, columns), np.float32), np.empty((k, BATCH), np.float32)
    lowest, second = np.empty(BATCH), np.empty(BATCH)
    single_centres, centre_norms, longest = np.empty((k, columns), np.float32), np.zeros(k), TINY
    for centre in range(k):
        for column in range(columns):
            single_centres[centre, column] = centres[centre, column]
            centre_norms[centre] += centres[centre, column] ** 2
        longest = max(longest, centre_norms[centre])
    for first in range(0, size, BATCH):
        some, best = rows[first : first + BATCH], labels[first:]
        for i, row in enumerate(some):  # copied first, so that no sum waits for memory
            for column in range(columns):
                batch[i, column] = singles[row, column]
        np.dot(single_centres, batch.T, products)
        for i in range(BATCH):
            lowest[i] = second[i] = np.inf
        for centre in range(k):
            for i in range(BATCH):
                square = centre_norms[centre] - 2 * products[centre, i]  # less the row's norm
                best[i] = centre if square < lowest[i] else best[i]
                second[i] = min(second[i], max(lowest[i], square))
                lowest[i] = min(lowest[i], square)
        for i, row in enumerate(some):
            norm = norms[row]
            error = rounding_share(columns) * (norm + longest)
            lead = np.sqrt(norm + second[i] - error) - np.sqrt(norm + lowest[i] + error)
            leads[first + i] = lead if lead > 0 and norm + longest < HUGE else 0.0
    return labels, leads
