"""Agglomerative clustering by nearest-neighbour chains, with the updates of Lance and Williams (1967)."""

from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, Self, get_args

import numpy as np
from pydantic import model_validator

from analytics.arrays import Floats, Ints
from analytics.base.cases import Cases
from analytics.base.options import option
from analytics.base.report import Chart, Series
from analytics.kernels import jit, jit_inner
from analytics.methods.clusters.counterparts import write_hierarchical
from analytics.methods.clusters.distances import (
    DISTANCE_NAMES,
    Distance,
    pair_start,
    pairwise,
    pairwise_squares,
)
from analytics.methods.clusters.model import (
    Clustering,
    ClusterModel,
    ClusterOptions,
    scaling_option,
)
from analytics.methods.clusters.space import ClusterSpace, Scaling
from analytics.methods.sampling import sample_rows
from analytics.pycode import Script

MAX_ROWS = 5_000  # every pair's distance is held in memory: 100 MB at this size
MAX_LEAVES = 50
Linkage = Literal["ward", "average", "complete", "single"]
WARD, AVERAGE, COMPLETE, SINGLE = range(4)


class TreeOptions(ClusterOptions):
    scaling: Scaling = scaling_option(when={"distance": ["euclidean", "manhattan", "cosine"]})
    distance: Distance = option(
        "euclidean",
        "Distance",
        "Euclidean is the straight line. Manhattan adds up the differences, so one outlying value "
        "counts less. Cosine compares proportions rather than sizes. Gower suits a mix of numbers "
        "and categories, and passes over missing values.",
        labels=DISTANCE_NAMES,
        tunable=False,
    )


class HierarchicalOptions(TreeOptions):
    linkage: Linkage | None = option(
        None,
        "Linkage",
        "How far apart two clusters are: by the spread that joining them adds (Ward), "
        "or by the average, farthest (complete) or nearest (single) pair of their rows. "
        "Automatic is Ward with Euclidean distance, which it needs, and otherwise average.",
    )

    @model_validator(mode="after")
    def _ward_is_euclidean(self) -> Self:
        if self.linkage == "ward" and self.distance != "euclidean":
            raise ValueError(
                f"Ward's linkage needs Euclidean distance, not {DISTANCE_NAMES[self.distance]}. "
                "Choose another linkage, such as average."
            )
        return self


class TreeClustering(Clustering, TreeOptions):
    """Builds a tree of clusters from the distances between rows, and cuts it."""

    pictures = ("Dendrogram",)

    @abstractmethod
    def grow(self, points: Floats, weights: Floats) -> "Dendrogram": ...

    def fit(self, cases: Cases) -> ClusterModel:
        space = ClusterSpace.learn(cases, self.scaling, self.distance)
        rows = sample_rows(len(cases), MAX_ROWS, cases.seed)
        all_points = space.points(cases.x)
        points, weights = all_points[rows], cases.weights[rows]
        tree = self.grow(points, weights)
        k, fits = self.choose_k(tree.cut, points, weights, cases.seed, self.distance)
        model = ClusterModel(cases, space, points, tree.cut(k), self, fits, all_points)
        model.extra_sections = {"Dendrogram": [tree.chart(model.labels[rows], model.legend)]}
        if len(rows) < len(cases):
            model.note(
                f"The tree is built on a random {MAX_ROWS:,} of the {len(cases):,} rows, its limit. "
                "Each other row joins the cluster of the nearest of those, and counts in the sizes "
                "and profiles. K-means learns from them all.",
                warning=True,
            )
        return model


class Hierarchical(TreeClustering, HierarchicalOptions):
    """Joins the two nearest clusters, again and again. Past 5,000 rows it builds on a sample."""

    key = "hierarchical"
    title = "Hierarchical"

    def grow(self, points: Floats, weights: Floats) -> "Dendrogram":
        return Dendrogram.grow(points, weights, self._linkage, self.distance)

    def counterpart(self, code: Script, model: ClusterModel) -> None:
        write_hierarchical(code, model, self._linkage)

    @property
    def _linkage(self) -> Linkage:
        return self.linkage or ("ward" if self.distance == "euclidean" else "average")


@dataclass(frozen=True)
class Dendrogram:
    """The merges, lowest first. A cluster is named by one of its rows; `source` joins `into`."""

    source: Ints
    into: Ints
    heights: Floats
    is_divisive: bool = False  # then each merge is a split, read from the top

    @classmethod
    def grow(
        cls, points: Floats, weights: Floats, linkage: Linkage, distance: Distance = "euclidean"
    ) -> Self:
        dist = pairwise_squares(points) if linkage == "ward" else pairwise(points, distance)
        source, into, heights = agglomerate(dist, weights.copy(), get_args(Linkage).index(linkage))
        order = np.argsort(heights, kind="stable")
        heights = np.sqrt(heights) if linkage == "ward" else heights
        return cls(source[order], into[order], heights[order])

    def roots(self, k: int) -> Ints:
        """The row that names each row's cluster, when k clusters are left."""
        parents = np.arange(len(self.source) + 1)
        done = max(0, len(parents) - k)
        parents[self.source[:done]] = self.into[:done]
        while (parents != parents[parents]).any():
            parents = parents[parents]
        return parents

    def cut(self, k: int) -> Ints:
        return np.unique(self.roots(k), return_inverse=True)[1]

    def chart(self, labels: Ints, names: Sequence[str]) -> Chart:
        """The top of the tree. Each leaf stands for the rows that had merged below it."""
        leaves, k = min(MAX_LEAVES, len(labels)), int(labels.max()) + 1
        roots, first = self.roots(leaves), len(labels) - leaves
        branches = {root: [root] for root in np.unique(roots).tolist()}
        branch_of, merges = {root: root for root in branches}, []
        for merge in range(first, len(self.heights)):
            a, b = branch_of[roots[self.into[merge]]], branch_of[roots[self.source[merge]]]
            branch_of |= dict.fromkeys(branches[b], a)
            branches[a] += branches.pop(b)
            merges.append((a, b, float(self.heights[merge])))
        [order] = branches.values()
        tips = {root: (float(i), 0.0) for i, root in enumerate(order, 1)}
        lines: dict[int, list[tuple[float | None, float | None]]] = {}  # -1 is above the cut
        for left, (a, b, height) in zip(range(leaves, 1, -1), merges, strict=True):
            bracket = [tips[a], (tips[a][0], height), (tips[b][0], height), tips[b], (None, None)]
            lines.setdefault(int(labels[a]) if left > k else -1, []).extend(bracket)
            tips[a] = ((tips[a][0] + tips[b][0]) / 2, height)
        series = []
        for cluster, line in sorted(lines.items()):
            x, y = zip(*line, strict=True)
            name = names[cluster] if cluster >= 0 else ""
            series.append(Series(name=name, x=x, y=y, colour=max(cluster, 0), guide=cluster < 0))
        return Chart(
            title="Dendrogram",
            x_title=f"The last {leaves} branches" if leaves < len(labels) else "Rows",
            y_title="Diameter when split" if self.is_divisive else "Distance when joined",
            series=series,
            note="The dashed lines are cut. A long upright line marks a cluster that stands apart.",
            wide=True,
        )


@jit
def agglomerate(dist: Floats, sizes: Floats, linkage: int) -> tuple[Ints, Ints, Floats]:
    """Follow nearest neighbours until two are each other's, and merge those.

    `dist` holds the distance of each pair i < j at `starts[i] + j`, squared for Ward.
    It is twice as fast as SciPy's `linkage`, and takes frequency weights, as the starting `sizes`.
    """
    n = len(sizes)
    starts, chain = np.empty(n, np.int64), np.empty(n, np.int64)
    source, into, heights = np.empty(n - 1, np.int64), np.empty(n - 1, np.int64), np.empty(n - 1)
    # The clusters that are left, in order, and the distances to each of them from a and from b.
    active, to_a, to_b = np.empty(n, np.uint32), np.empty(n), np.empty(n)
    for i in range(n):
        starts[i], active[i] = pair_start(i, n), i
        if linkage == WARD:
            own, size, later = dist[starts[i] + i + 1 :], sizes[i], sizes[i + 1 :]
            for j in range(len(later)):
                own[j] *= 2 * size * later[j] / (size + later[j])
    length = 0
    for merge in range(n - 1):
        left = n - merge
        if length == 0:
            chain[0], length = 0, 1
        while True:  # a, b and the chain are places in `active`
            a = chain[length - 1]
            _read_distances(dist, starts, active[:left], a, to_a)
            b = chain[length - 2] if length > 1 else int(a == 0)
            nearest = _first_lowest(to_a[:left])
            if to_a[nearest] < to_a[b]:  # a tie goes to the chain, so that it ends
                b = nearest
            if length > 1 and b == chain[length - 2]:
                break
            chain[length] = b
            length += 1
        length -= 2
        source[merge], into[merge], heights[merge] = active[a], active[b], to_a[b]
        _read_distances(dist, starts, active[:left], b, to_b)
        _lance_williams(linkage, to_a, to_b[:left], sizes, a, b)
        _write_distances(dist, starts, active[:left], b, to_b)
        sizes[b] += sizes[a]
        _drop_first(active[a:left])
        _drop_first(sizes[a:left])
        for link in range(length):
            chain[link] -= chain[link] > a
    return source, into, heights


@jit_inner
def _lance_williams(
    linkage: int, to_a: Floats, to_b: Floats, sizes: Floats, a: int, b: int
) -> None:
    """Turn `to_b` into the distances from the cluster that a and b make together."""
    apart, size_a, size_b = to_a[b], sizes[a], sizes[b]
    if linkage == WARD:
        for c in range(len(to_b)):
            total = (size_a + sizes[c]) * to_a[c] + (size_b + sizes[c]) * to_b[c]
            to_b[c] = (total - sizes[c] * apart) / (size_a + size_b + sizes[c])
    elif linkage == AVERAGE:
        for c in range(len(to_b)):
            to_b[c] = (size_a * to_a[c] + size_b * to_b[c]) / (size_a + size_b)
    else:
        for c in range(len(to_b)):
            to_b[c] = max(to_a[c], to_b[c]) if linkage == COMPLETE else min(to_a[c], to_b[c])


@jit_inner
def _drop_first(values: Floats | Ints) -> None:
    for i in range(len(values) - 1):
        values[i] = values[i + 1]


@jit_inner
def _first_lowest(distances: Floats) -> int:
    """`argmin`, by the distances' bits: they are in the same order, and integers vectorise."""
    bits = distances.view(np.int64)
    lowest, first = bits[0], len(bits)
    for c in range(len(bits)):
        lowest = min(lowest, bits[c])
    for c in range(len(bits)):
        first = min(first, c if bits[c] == lowest else len(bits))
    return first


@jit_inner
def _read_distances(dist: Floats, starts: Ints, active: Ints, place: int, out: Floats) -> None:
    """From one cluster to each. Loops with no branch let the processor fetch many at once."""
    own, later, rest = active[place], active[place + 1 :], out[place + 1 :]
    for c in range(place):
        out[c] = dist[np.uint64(starts[active[c]] + own)]
    out[place], start = np.inf, starts[own]
    for c in range(len(later)):
        rest[c] = dist[np.uint64(start + later[c])]


@jit_inner
def _write_distances(dist: Floats, starts: Ints, active: Ints, place: int, new: Floats) -> None:
    own, later, rest = active[place], active[place + 1 :], new[place + 1 :]
    for c in range(place):
        dist[np.uint64(starts[active[c]] + own)] = new[c]
    start = starts[own]
    for c in range(len(later)):
        dist[np.uint64(start + later[c])] = rest[c]
