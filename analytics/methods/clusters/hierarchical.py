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
from analytics.kernels import jit
from analytics.methods.clusters.counterparts import write_hierarchical
from analytics.methods.clusters.distances import DISTANCE_NAMES, Distance, pairwise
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
        points, weights = space.points(cases.x[rows]), cases.weights[rows]
        tree = self.grow(points, weights)
        k, fits = self.choose_k(tree.cut, points, weights, cases.seed, self.distance)
        model = ClusterModel(cases, space, points, tree.cut(k), self, fits)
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
        from scipy.spatial.distance import pdist

        dist = pdist(points, "sqeuclidean") if linkage == "ward" else pairwise(points, distance)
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
    Unlike SciPy's `linkage`, it takes frequency weights, as the starting `sizes`.
    """
    n = len(sizes)
    starts, chain, active = np.empty(n, np.int64), np.empty(n, np.int64), np.empty(n, np.int64)
    source, into, heights = np.empty(n - 1, np.int64), np.empty(n - 1, np.int64), np.empty(n - 1)
    for i in range(n):
        starts[i], active[i] = i * n - i * (i + 3) // 2 - 1, i
        if linkage == WARD:
            for j in range(i + 1, n):
                dist[starts[i] + j] *= 2 * sizes[i] * sizes[j] / (sizes[i] + sizes[j])
    length = 0
    for merge in range(n - 1):
        left = n - merge
        if length == 0:
            chain[0], length = active[0], 1
        while True:
            a = chain[length - 1]
            b = chain[length - 2] if length > 1 else -1
            lowest = dist[starts[min(a, b)] + max(a, b)] if b >= 0 else np.inf
            for i in range(left):
                c = active[i]
                d = np.inf if c == a else dist[starts[min(a, c)] + max(a, c)]
                if d < lowest or (b < 0 and c != a):  # even if no distance is finite
                    b, lowest = c, d
            if length > 1 and b == chain[length - 2]:
                break
            chain[length] = b
            length += 1
        length -= 2
        source[merge], into[merge], heights[merge] = a, b, lowest
        n_active = 0
        for i in range(left):
            c = active[i]
            if c == a:
                continue
            active[n_active] = c
            n_active += 1
            if c == b:
                continue
            at = starts[min(b, c)] + max(b, c)
            to_a, to_b = dist[starts[min(a, c)] + max(a, c)], dist[at]
            if linkage == WARD:
                total = (sizes[a] + sizes[c]) * to_a + (sizes[b] + sizes[c]) * to_b
                dist[at] = (total - sizes[c] * lowest) / (sizes[a] + sizes[b] + sizes[c])
            elif linkage == AVERAGE:
                dist[at] = (sizes[a] * to_a + sizes[b] * to_b) / (sizes[a] + sizes[b])
            else:
                dist[at] = max(to_a, to_b) if linkage == COMPLETE else min(to_a, to_b)
        sizes[b] += sizes[a]
    return source, into, heights
