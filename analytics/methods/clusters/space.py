"""Rows as points, and the distances, sums of squares and silhouettes of their clusters."""

from dataclasses import dataclass
from typing import Literal, Self

import numpy as np

from analytics.arrays import Floats, Ints
from analytics.base.cases import Cases
from analytics.base.design import Design, InputScale
from analytics.errors import InputError
from analytics.kernels import jit, jit_simd
from analytics.methods.clusters.distances import Distance, GowerScale, as_directions, pairwise
from analytics.methods.sampling import sample_rows
from analytics.methods.scaling import rounding_share
from analytics.words import listed

Scaling = Literal["standardise", "range", "none"]
MAX_VALUE = 1e100  # squared distances must not overflow
TINY, HUGE = 1e-30, 1e30  # the squares that single precision safely holds
SILHOUETTE_ROWS = 1_500
CHUNK = 256  # points measured at once
MAX_CATEGORIES = 100  # of one input; past that, the rarest count as one


@dataclass(frozen=True)
class ClusterSpace:
    """A design matrix, rescaled. Dummies are scaled so that two categories are 1 apart."""

    design: Design
    multipliers: Floats  # for each column
    recodes: dict[int, Floats]  # for an input with too many categories: new codes, then NaN
    distance: Distance
    zeros: Floats  # where each column's 0 lies, since the cosine measures angles from there
    gower: GowerScale | None

    @classmethod
    def learn(cls, cases: Cases, scaling: Scaling, distance: Distance = "euclidean") -> Self:
        gower = GowerScale.learn(cases) if distance == "gower" else None
        scaling, recodes = "range" if gower else scaling, {}
        for index, variable in enumerate(cases.inputs):
            if (size := len(variable.categories)) > MAX_CATEGORIES:
                ranks = size_ranks(InputScale.learn(cases.x[:, index], cases.weights, size).counts)
                recodes[index] = np.append(ranks.clip(max=MAX_CATEGORIES - 1), np.nan)
        cases = cases.but(x=_recode(cases.x, recodes))
        design = Design.learn(cases)
        matrix = design.matrix(cases.x)
        ranges = np.ptp(matrix, axis=0)
        if not ranges.any():
            raise InputError(f"Every row has the same {listed(cases.names)}. Choose other inputs.")
        if distance == "cosine" and len(ranges) < 2:
            raise InputError("The cosine compares proportions, so it needs two inputs or more.")
        multipliers: Floats = np.ones(len(ranges))
        zeros = np.zeros(len(ranges))
        if scaling == "none":
            multipliers = np.array([design.scales[c.input].spread for c in design.columns])
            zeros = -np.array([design.scales[c.input].centre for c in design.columns]) / multipliers
        elif scaling == "range":
            zeros = matrix.min(axis=0)
            multipliers /= np.where(ranges > 0, ranges, 1)
        if multipliers.max() > MAX_VALUE or (multipliers * ranges).max() < 1 / MAX_VALUE:
            name = design.columns[int(multipliers.argmax())].name
            raise InputError(f"{name} is too large or too small to use unscaled. Standardise it.")
        is_dummy = [column.category is not None for column in design.columns]
        multipliers = np.where(is_dummy, 0.5 if distance == "manhattan" else 0.5**0.5, multipliers)
        return cls(design, multipliers, recodes, distance, np.where(is_dummy, 0, zeros), gower)

    def points(self, x: Floats) -> Floats:
        """Coded rows, as the distance takes them."""
        return self.gower.points(x) if self.gower else self.coordinates(x)

    def coordinates(self, x: Floats) -> Floats:
        """Coded rows as numbers with no gaps, which can be averaged and drawn."""
        matrix = self.design.matrix(_recode(x, self.recodes))
        if self.distance == "cosine":
            matrix -= self.zeros
        with np.errstate(over="ignore"):
            points: Floats = np.multiply(matrix, self.multipliers, order="C")
        points.clip(-MAX_VALUE, MAX_VALUE, out=points)
        return as_directions(points) if self.distance == "cosine" else points


def size_ranks(sizes: Floats | Ints) -> Ints:
    """0 for the largest, 1 for the next, and so on."""
    return np.argsort(np.argsort(-sizes, kind="stable"))


def _recode(x: Floats, recodes: dict[int, Floats]) -> Floats:
    x = x.copy(order="F") if recodes else x
    for index, codes in recodes.items():
        x[:, index] = codes[np.fmin(x[:, index], len(codes) - 1).astype(np.intp)]
    return x


@jit_simd
def nearest(points: Floats, centres: Floats) -> tuple[Ints, Floats]:
    """Each point's nearest centre and squared distance to it, twice as fast as scikit-learn."""
    labels, squares = np.empty(len(points), np.int64), np.empty(len(points))
    for row in range(len(points)):
        best, lowest = 0, np.inf
        for centre in range(len(centres)):
            total = 0.0
            for column in range(points.shape[1]):
                diff = points[row, column] - centres[centre, column]
                total += diff * diff
            if total < lowest:
                best, lowest = centre, total
        labels[row], squares[row] = best, lowest
    return labels, squares


def label_of_nearest(points: Floats, others: Floats, labels: Ints) -> Ints:
    """The label of each point's nearest among thousands of `others`.

    Single precision settles all but the points that are about as near to two labels. That makes it
    over twice as fast as scikit-learn.
    """
    order = np.argsort(labels)
    distinct, starts = np.unique(labels[order], return_index=True)
    norms, other_norms = (np.einsum("ij,ij->i", own, own) for own in (points, others))
    scales = norms + max(other_norms.max(), TINY)
    least = np.empty((len(points), len(distinct)), np.float32)  # |y|² - 2 x·y, for each label
    with np.errstate(over="ignore", invalid="ignore"):
        factors = np.c_[-2 * others, other_norms][order].T.astype(np.float32, order="C")
        rows = np.ones((len(points), len(factors)), np.float32)
        rows[:, :-1] = points
        for first in range(0, len(points), CHUNK):
            chunk = slice(first, first + CHUNK)
            np.minimum.reduceat(rows[chunk] @ factors, starts, axis=1, out=least[chunk])
        reach = least.min(axis=1) + 2 * rounding_share(points.shape[1]) * scales
    found: Ints = distinct[least.argmin(axis=1)]
    unsure = ((least <= reach[:, None]).sum(axis=1) != 1) | (scales > HUGE)
    found[unsure] = labels[_nearest_of_many(points[unsure], others)]
    return found


def _nearest_of_many(points: Floats, centres: Floats) -> Ints:
    """The centre with the least |c|² / 2 - x·c."""
    halves, labels = np.einsum("ij,ij->i", centres, centres) / 2, []
    for chunk in np.array_split(points, len(points) // 64 + 1):
        products = chunk @ centres.T
        labels.append(np.subtract(halves, products, out=products).argmin(axis=1))
    return np.concatenate(labels)


@jit
def centres_of(points: Floats, weights: Floats, labels: Ints, clusters: int) -> Floats:
    """Each cluster's mean. One pass over the rows is far quicker than NumPy's for each column."""
    sums, sizes = np.zeros((clusters, points.shape[1])), np.zeros(clusters)
    for row, label in enumerate(labels):
        sizes[label] += weights[row]
        for column in range(points.shape[1]):
            sums[label, column] += points[row, column] * weights[row]
    for label, size in enumerate(sizes):
        for column in range(points.shape[1]):
            sums[label, column] /= size or 1.0
    return sums


def within_ss(points: Floats, weights: Floats, labels: Ints) -> float:
    """The weighted sum of squared distances from each point to its cluster's centre."""
    diffs = centres_of(points, weights, labels, int(labels.max()) + 1)[labels]
    diffs -= points
    return float(weights @ np.einsum("ij,ij->i", diffs, diffs))


class Silhouettes:
    """Rousseeuw's (1987) (b - a) / max(a, b), on a sample. Unlike scikit-learn's, it takes weights."""

    def __init__(
        self, points: Floats, weights: Floats, seed: int, distance: Distance = "euclidean"
    ) -> None:
        from scipy.spatial.distance import squareform

        self.rows = sample_rows(len(points), SILHOUETTE_ROWS, seed)
        self.distances = squareform(pairwise(points[self.rows], distance))
        self.weights = weights[self.rows]

    def of(self, labels: Ints) -> Floats:
        """For each sampled row: near 1 deep in its cluster, 0 on a border, below 0 if misplaced."""
        _, labels = np.unique(labels[self.rows], return_inverse=True)
        if not labels.any():
            return np.zeros(len(labels))
        members = np.eye(labels.max() + 1)[labels] * self.weights[:, None]
        own = np.arange(len(labels))
        totals, sizes = self.distances @ members, members.sum(axis=0)
        others = sizes[labels] - np.minimum(self.weights, 1)
        a = totals[own, labels] / np.where(others > 0, others, 1)
        totals[own, labels] = np.inf
        b = (totals / sizes).min(axis=1)
        larger = np.maximum(a, b)
        return np.where(others > 0, (b - a) / np.where(larger > 0, larger, 1), 0)

    def mean(self, labels: Ints) -> float:
        return float(np.average(self.of(labels), weights=self.weights))

    def within_ss(self, labels: Ints) -> float:
        """The sample's sum of squares from its distances alone (Anderson 2001), with no centres."""
        _, labels = np.unique(labels[self.rows], return_inverse=True)
        members = np.eye(labels.max() + 1)[labels] * self.weights[:, None]
        pairs = np.einsum("ik,ik->k", members, self.distances**2 @ members)
        return float((pairs / (2 * members.sum(axis=0))).sum())
