"""Agglomerative clustering by nearest-neighbour chains, with the updates of Lance and Williams (1967)."""

from dataclasses import dataclass
from functools import partial
from typing import Literal, Self, get_args

import numpy as np

from analytics.arrays import Floats, Ints
from analytics.base.cases import Cases
from analytics.base.options import option
from analytics.base.report import Chart, Series
from analytics.kernels import kernel
from analytics.methods.clusters.model import Clustering, ClusterModel, ClusterOptions, best_of
from analytics.methods.clusters.space import ClusterSpace
from analytics.methods.sampling import some_rows

MOST_ROWS = 5_000  # every pair's distance is held in memory: 100 MB at this size
LEAVES = 50
Linkage = Literal["ward", "average", "complete", "single"]
WARD, AVERAGE, COMPLETE, SINGLE = range(4)


class HierarchicalOptions(ClusterOptions):
    linkage: Linkage = option(
        "ward",
        "Linkage",
        "How far apart two clusters are: by the spread that joining them adds (Ward), "
        "or by the average, farthest (complete) or nearest (single) pair of their rows.",
    )


class Hierarchical(Clustering, HierarchicalOptions):
    """Joins the two nearest clusters, again and again. Past 5,000 rows it builds on a sample."""

    key = "hierarchical"
    title = "Hierarchical"
    purpose = "describe"

    def fit(self, cases: Cases) -> ClusterModel:
        space, rows = (
            ClusterSpace.learn(cases, self.scaling),
            some_rows(len(cases), MOST_ROWS, cases.seed),
        )
        points, weights = space.points(cases.x[rows]), cases.weights[rows]
        tree = Dendrogram.grow(points, weights, self.linkage)
        trials = partial(self.trials, tree.cut, points, weights, cases.seed)
        if self.clusters is None:
            trials = partial(list, trials())
        labels = tree.cut(self.clusters or best_of(trials()))
        model = ClusterModel(cases, space, points, labels, self.clusters)
        model.trials = trials
        model.own_sections = {"Dendrogram": [tree.chart(weights, model.labels[rows])]}
        if len(rows) < len(cases):
            model.note(
                f"The tree is built on a random {MOST_ROWS:,} of the {len(cases):,} rows, its limit. "
                "Each other row joins the cluster of the nearest of those. K-means uses them all.",
                warning=True,
            )
        return model


@dataclass(frozen=True)
class Dendrogram:
    """The merges, lowest first. A cluster goes by one of its rows; `lost` joins `kept`."""

    lost: Ints
    kept: Ints
    heights: Floats

    @classmethod
    def grow(cls, points: Floats, weights: Floats, linkage: Linkage) -> Self:
        from scipy.spatial.distance import pdist

        gaps = pdist(points, "sqeuclidean" if linkage == "ward" else "euclidean")
        lost, kept, heights = agglomerate(gaps, weights.copy(), get_args(Linkage).index(linkage))
        order = np.argsort(heights, kind="stable")
        heights = np.sqrt(heights) if linkage == "ward" else heights
        return cls(lost[order], kept[order], heights[order])

    def roots(self, k: int) -> Ints:
        """The row that each row's cluster goes by, when k clusters are left."""
        parents = np.arange(len(self.lost) + 1)
        done = max(0, len(parents) - k)
        parents[self.lost[:done]] = self.kept[:done]
        while (parents != parents[parents]).any():
            parents = parents[parents]
        return parents

    def cut(self, k: int) -> Ints:
        return np.unique(self.roots(k), return_inverse=True)[1]

    def chart(self, weights: Floats, labels: Ints) -> Chart:
        """The top of the tree. Each leaf stands for the rows that had merged below it."""
        leaves, k = min(LEAVES, len(weights)), int(labels.max()) + 1
        roots, first = self.roots(leaves), len(weights) - leaves
        branches = {root: [root] for root in np.unique(roots).tolist()}
        owner, merges = {root: root for root in branches}, []
        for lost, kept, height in zip(
            self.lost[first:], self.kept[first:], self.heights[first:], strict=True
        ):
            a, b = owner[roots[kept]], owner[roots[lost]]
            owner |= dict.fromkeys(branches[b], a)
            branches[a] += branches.pop(b)
            merges.append((a, b, float(height)))
        [order] = branches.values()
        tips = {root: (float(place), 0.0) for place, root in enumerate(order, 1)}
        lines: dict[int, list[tuple[float | None, float | None]]] = {it: [] for it in range(-1, k)}
        for left, (a, b, height) in zip(range(leaves, 1, -1), merges, strict=True):
            bracket = [tips[a], (tips[a][0], height), (tips[b][0], height), tips[b], (None, None)]
            lines[int(labels[a]) if left > k else -1] += bracket
            tips[a] = ((tips[a][0] + tips[b][0]) / 2, height)
        series = [
            Series(
                name=f"Cluster {cluster + 1}" if cluster >= 0 else "",
                x=[x for x, _ in line],
                y=[y for _, y in line],
                colour=max(cluster, 0),
                guide=cluster < 0,
            )
            for cluster, line in lines.items()
            if line
        ]
        return Chart(
            title="Dendrogram",
            x_title=f"The last {leaves} branches" if leaves < len(weights) else "Rows",
            y_title="Distance when joined",
            series=series,
            note="The dashed joins are cut. A long upright line marks a cluster that stands apart.",
            wide=True,
        )


@kernel
def agglomerate(gaps: Floats, sizes: Floats, linkage: int) -> tuple[Ints, Ints, Floats]:
    """Follows nearest neighbours until two are each other's, and merges those.

    `gaps` holds each pair (i, j), i < j, at `starts[i] + j`; it is squared for Ward.
    """
    n = len(sizes)
    starts, chain = np.empty(n, np.int64), np.empty(n, np.int64)
    lost, kept, heights = np.empty(n - 1, np.int64), np.empty(n - 1, np.int64), np.empty(n - 1)
    alive = np.empty(n, np.int64)
    for i in range(n):
        starts[i], alive[i] = i * n - i * (i + 3) // 2 - 1, i
        if linkage == WARD:
            for j in range(i + 1, n):
                gaps[starts[i] + j] *= 2 * sizes[i] * sizes[j] / (sizes[i] + sizes[j])
    length = 0
    for merge in range(n - 1):
        left = n - merge
        if length == 0:
            chain[0], length = alive[0], 1
        while True:
            a = chain[length - 1]
            b = chain[length - 2] if length > 1 else -1
            least = gaps[starts[min(a, b)] + max(a, b)] if b >= 0 else np.inf
            for place in range(left):
                c = alive[place]
                gap = np.inf if c == a else gaps[starts[min(a, c)] + max(a, c)]
                if gap < least or (b < 0 and c != a):  # even if no gap is finite
                    b, least = c, gap
            if length > 1 and b == chain[length - 2]:
                break
            chain[length] = b
            length += 1
        length -= 2
        lost[merge], kept[merge], heights[merge] = a, b, least
        survivors = 0
        for place in range(left):
            c = alive[place]
            if c == a:
                continue
            alive[survivors] = c
            survivors += 1
            if c == b:
                continue
            at = starts[min(b, c)] + max(b, c)
            to_a, to_b = gaps[starts[min(a, c)] + max(a, c)], gaps[at]
            if linkage == WARD:
                total = (sizes[a] + sizes[c]) * to_a + (sizes[b] + sizes[c]) * to_b
                gaps[at] = (total - sizes[c] * least) / (sizes[a] + sizes[b] + sizes[c])
            elif linkage == AVERAGE:
                gaps[at] = (sizes[a] * to_a + sizes[b] * to_b) / (sizes[a] + sizes[b])
            else:
                gaps[at] = max(to_a, to_b) if linkage == COMPLETE else min(to_a, to_b)
        sizes[b] += sizes[a]
    return lost, kept, heights
