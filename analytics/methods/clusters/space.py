"""Rows as points, so that "similar" can mean "near"."""

from dataclasses import dataclass
from typing import Literal, Self

import numpy as np

from analytics.arrays import Floats, Ints
from analytics.base.cases import Cases
from analytics.base.design import Design
from analytics.errors import InputError
from analytics.kernels import kernel_simd
from analytics.methods.sampling import some_rows
from analytics.words import listed

Scaling = Literal["standardise", "range", "none"]
FARTHEST = 1e100  # squared distances must not overflow
SILHOUETTE_ROWS = 1_500
MOST_CATEGORIES = 100  # of one input; past that, the rarest count as one


@dataclass(frozen=True)
class ClusterSpace:
    design: Design
    stretch: Floats  # for each column of the design
    pools: dict[int, Floats]  # for an input with very many categories, the code that each counts as

    @classmethod
    def learn(cls, cases: Cases, scaling: Scaling) -> Self:
        """A dummy counts the root of a half, so that two different categories are 1 apart."""
        pools = {
            place: _pool(cases, place)
            for place, variable in enumerate(cases.inputs)
            if len(variable.categories) > MOST_CATEGORIES
        }
        cases = cases.but(x=_pooled(cases.x, pools))
        design = Design.learn(cases)
        ranges = np.ptp(design.matrix(cases.x), axis=0)
        if not ranges.any():
            raise InputError(f"Every row has the same {listed(cases.names)}. Choose other inputs.")
        stretch: Floats = np.ones(len(ranges))
        if scaling != "standardise":
            stretch = design.scales if scaling == "none" else 1 / np.where(ranges > 0, ranges, 1)
        if stretch.max() > FARTHEST or (stretch * ranges).max() < 1 / FARTHEST:
            name = design.columns[int(stretch.argmax())].name
            raise InputError(f"{name} is too large or too small to use unscaled. Standardise it.")
        is_dummy = np.array([column.category is not None for column in design.columns])
        return cls(design, np.where(is_dummy, np.sqrt(0.5), stretch), pools)

    def points(self, x: Floats) -> Floats:
        with np.errstate(over="ignore"):
            points = np.multiply(
                self.design.matrix(_pooled(x, self.pools)), self.stretch, order="C"
            )
        return np.asarray(points.clip(-FARTHEST, FARTHEST, out=points))


def _pool(cases: Cases, place: int) -> Floats:
    """Each category's new code, and last NaN for a gap."""
    count = len(cases.inputs[place].categories)
    sizes = np.bincount(np.fmin(cases.x[:, place], count).astype(np.intp), cases.weights, count + 1)
    ranks = np.argsort(np.argsort(-sizes[:count], kind="stable"))
    return np.append(ranks.clip(max=MOST_CATEGORIES - 1), np.nan)


def _pooled(x: Floats, pools: dict[int, Floats]) -> Floats:
    x = x.copy(order="F") if pools else x
    for place, codes in pools.items():
        x[:, place] = codes[np.fmin(x[:, place], len(codes) - 1).astype(np.intp)]
    return x


@kernel_simd
def nearest(points: Floats, anchors: Floats) -> tuple[Ints, Floats]:
    """For each point, its nearest anchor and the squared distance to it."""
    places, squares = np.empty(len(points), np.int64), np.empty(len(points))
    for row in range(len(points)):
        best, least = 0, np.inf
        for anchor in range(len(anchors)):
            total = 0.0
            for column in range(points.shape[1]):
                gap = points[row, column] - anchors[anchor, column]
                total += gap * gap
            if total < least:
                best, least = anchor, total
        places[row], squares[row] = best, least
    return places, squares


def nearest_of_many(points: Floats, anchors: Floats) -> Ints:
    """With thousands of anchors a matrix product is faster. A point's own length changes nothing."""
    halves = np.einsum("ij,ij->i", anchors, anchors) / 2
    chunks = np.array_split(points, len(points) // 64 + 1)
    return np.concatenate([(halves - chunk @ anchors.T).argmin(axis=1) for chunk in chunks])


def centres_of(points: Floats, weights: Floats, labels: Ints, clusters: int) -> Floats:
    sums = np.array([np.bincount(labels, column * weights, clusters) for column in points.T]).T
    sizes = np.bincount(labels, weights, clusters)
    return np.ascontiguousarray(sums / np.where(sizes > 0, sizes, 1)[:, None])


def within(points: Floats, weights: Floats, labels: Ints) -> float:
    """The weighted sum of squared distances from each point to its cluster's centre."""
    gaps = points - centres_of(points, weights, labels, int(labels.max()) + 1)[labels]
    return float(np.einsum("i,ij,ij->", weights, gaps, gaps))


class Silhouettes:
    """Rousseeuw (1987), on a sample whose distances are worked out once for any clustering."""

    def __init__(self, points: Floats, weights: Floats, seed: int) -> None:
        from scipy.spatial.distance import pdist, squareform

        self.rows = some_rows(len(points), SILHOUETTE_ROWS, seed)
        self.distances, self.weights = squareform(pdist(points[self.rows])), weights[self.rows]

    def of(self, labels: Ints) -> Floats:
        """For each sampled row: near 1 deep in its cluster, 0 on a border, below 0 if misplaced."""
        _, labels = np.unique(labels[self.rows], return_inverse=True)
        if not labels.any():
            return np.zeros(len(labels))
        members = np.eye(labels.max() + 1)[labels] * self.weights[:, None]
        own = np.arange(len(labels))
        totals, sizes = self.distances @ members, members.sum(axis=0)
        fellows = sizes[labels] - np.minimum(self.weights, 1)
        inside = totals[own, labels] / np.where(fellows > 0, fellows, 1)
        totals[own, labels] = np.inf
        outside = (totals / sizes).min(axis=1)
        larger = np.maximum(inside, outside)
        return np.where(fellows > 0, (outside - inside) / np.where(larger > 0, larger, 1), 0)

    def mean(self, labels: Ints) -> float:
        return float(np.average(self.of(labels), weights=self.weights))
