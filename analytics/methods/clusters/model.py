"""What the clustering methods share: their options, the choice of k, and the fitted model."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np
import pandas as pd

from analytics.arrays import Floats, Ints
from analytics.base.cases import Cases
from analytics.base.method import Method
from analytics.base.model import Model
from analytics.base.options import Options, option
from analytics.base.report import Block, Chart, Report, Score, Series
from analytics.dataset.dataset import Dataset
from analytics.dataset.fields import Field
from analytics.errors import InputError
from analytics.methods.clusters.profiles import Profiles, cluster_map
from analytics.methods.clusters.space import (
    MAX_CATEGORIES,
    ClusterSpace,
    Scaling,
    Silhouettes,
    centres_of,
    nearest,
    nearest_of_many,
    size_ranks,
    within_ss,
)
from analytics.words import count, listed, percent

CLUSTER_LABEL = "Cluster found by a model"
MAX_CLUSTERS = 30


class ClusterFit(NamedTuple):
    clusters: int
    within: float  # as a share of the total sum of squares
    silhouette: float


Solver = Callable[[int], Ints]  # k -> each row's cluster
LazyFits = Callable[[], list[ClusterFit]]


class Clustering(Method):
    """A method that groups rows. Clusters that an earlier model found are never its inputs."""

    purpose = "describe"

    @classmethod
    def accepts(cls, field: Field) -> bool:
        return field.role == "input" and field.label != CLUSTER_LABEL


class ClusterOptions(Options):
    clusters: int | None = option(
        None,
        "Clusters",
        "Automatic takes the number with the highest silhouette.",
        ge=2,
        le=MAX_CLUSTERS,
    )
    scaling: Scaling = option(
        "standardise",
        "Scaling",
        "Unscaled, the field with the largest numbers decides the clusters by itself.",
        labels={"range": "Range of 0 to 1"},
    )
    most: int = option(
        8,
        "Most to try",
        "For the elbow and silhouette charts.",
        ge=2,
        le=MAX_CLUSTERS,
        expert=True,
    )

    def choose_k(
        self, solve: Solver, points: Floats, weights: Floats, seed: int
    ) -> tuple[int, LazyFits]:
        """k, and how well each k fits. If k is given, the others are tried only for a report."""
        try_each = partial(self._try_each_k, solve, points, weights, seed)
        if self.clusters:
            return self.clusters, try_each
        fits = try_each()
        return best_k(fits), fits.copy

    def _try_each_k(
        self, solve: Solver, points: Floats, weights: Floats, seed: int
    ) -> list[ClusterFit]:
        silhouettes, fits = Silhouettes(points, weights, seed), [ClusterFit(1, 1.0, np.nan)]
        total = within_ss(points, weights, np.zeros(len(points), np.int64)) or 1.0
        for k in range(2, min(max(self.most, self.clusters or 0), len(points)) + 1):
            labels = solve(k)
            share = within_ss(points, weights, labels) / total
            fits.append(ClusterFit(k, share, silhouettes.mean(labels)))
            if share < 1e-20:  # every cluster is a single point already
                break
        return fits


def best_k(fits: list[ClusterFit]) -> int:
    return max(fits[1:], key=lambda fit: fit.silhouette).clusters


@dataclass(eq=False)
class ClusterModel(Model):
    """A row joins the cluster of its nearest prototype: a centre, or a row that was clustered."""

    training: Cases
    space: ClusterSpace
    prototypes: Floats
    prototype_labels: Ints
    wanted: int | None
    fits: LazyFits

    def __post_init__(self) -> None:
        training = self.training
        super().__init__(training)
        points = self.space.points(training.x)
        labels = self.assign(points)
        sizes = np.bincount(labels, training.weights, int(self.prototype_labels.max()) + 1)
        self.clusters = int(np.count_nonzero(sizes))
        if self.clusters < (self.wanted or 0):
            raise InputError(
                f"The rows take only {count(self.clusters, 'distinct value')}, too few for "
                f"{self.wanted} clusters. Ask for fewer, or add inputs."
            )
        rank = size_ranks(sizes)
        self.prototype_labels, self.labels = rank[self.prototype_labels], rank[labels]
        self.centres = centres_of(points, training.weights, self.labels, self.clusters)
        self.extra_sections: dict[str, list[Block]] = {}
        if merged := [training.names[index] for index in self.space.recodes]:
            self.note(
                f"The rarest categories of {listed(merged)} "
                f"counted as one, to leave {MAX_CATEGORIES}. Merge them yourself to choose how."
            )

    def assign(self, points: Floats) -> Ints:
        if len(self.prototypes) > MAX_CLUSTERS:
            return self.prototype_labels[nearest_of_many(points, self.prototypes)]
        return self.prototype_labels[nearest(points, self.prototypes)[0]]

    def estimate(self, x: Floats) -> Floats:
        return self.assign(self.space.points(x)) + 1.0

    def tabulate(self, data: Dataset) -> pd.DataFrame:
        points = self.space.points(self.encode(data))
        labels = self.assign(points)
        distances = np.linalg.norm(points - self.centres[labels], axis=1)
        return pd.DataFrame({"prediction": labels + 1, "distance": distances})

    def describe(self) -> Report:
        cases, labels, fits = self.training, self.labels, self.fits()
        points = self.space.points(cases.x)
        silhouettes = Silhouettes(points, cases.weights, cases.seed)
        quality = {"train": silhouettes.mean(labels)}
        if self.test is not None:
            held = self.space.points(self.test.x)
            quality["test"] = Silhouettes(held, self.test.weights, 0).mean(self.assign(held))
        total = within_ss(points, cases.weights, np.zeros_like(labels))
        explained = 1 - within_ss(points, cases.weights, labels) / total
        shares = np.bincount(labels, cases.weights) / cases.weights.sum()
        profiles, by_k = Profiles.of(cases, labels), _k_charts(fits, self.clusters)
        return Report(
            scores=[
                Score(name="Clusters", values={"train": self.clusters}, format="count"),
                Score(name="Silhouette", values=quality, better="higher"),
                Score(name="Spread explained", values={"train": explained}, format="percent"),
                Score(name="Smallest cluster", values={"train": shares.min()}, format="percent"),
            ],
            readings=[
                self._verdict(quality["train"], fits),
                f"The largest holds {percent(shares[0])} of the training rows: {profiles.summary(0)}.",
            ],
            sections={
                "Clusters": [cluster_map(points, labels, cases.seed), profiles.in_words()],
                **self.extra_sections,
                "Profiles": [profiles.chart(), profiles.table()],
                "How many?": [*by_k, _silhouette_plot(silhouettes, labels)],
            },
        )

    def _verdict(self, silhouette: float, fits: list[ClusterFit]) -> str:
        state = "overlap, so they are convenient slices rather than natural groups"
        if silhouette > 0.5:
            state = "are well separated"
        elif silhouette > 0.25:
            state = "are weakly separated, as slices of unrelated fields can be too"
        best = f"Of 2 to {fits[-1].clusters} clusters, {best_k(fits)} has the highest silhouette."
        return f"The {self.clusters} clusters {state} (silhouette {silhouette:.2f}). {best}"


def _k_charts(fits: list[ClusterFit], chosen: int) -> list[Block]:
    def chart(title: str, y_title: str, shown: dict[int, float], note: str) -> Chart:
        marked = {k: value for k, value in shown.items() if k == chosen}
        series = [
            Series(x=list(shown), y=list(shown.values())),
            Series(kind="points", x=list(marked), y=list(marked.values()), size=12),
        ]
        return Chart(title=title, x_title="Clusters", y_title=y_title, series=series, note=note)

    within = {fit.clusters: fit.within for fit in fits}
    means = {fit.clusters: fit.silhouette for fit in fits[1:]}
    bend = "More clusters always fit better. Look for the bend."
    elbow = chart("Elbow", "Spread left within clusters", within, bend)
    elbow.percent = "y"
    return [elbow, chart("Silhouette by number", "Mean silhouette", means, "Look for the peak.")]


def _silhouette_plot(silhouettes: Silhouettes, labels: Ints) -> Block:
    values, labels, series, start = silhouettes.of(labels), labels[silhouettes.rows], [], 0
    for cluster in np.unique(labels).tolist():
        own = np.sort(values[labels == cluster])[::-1].round(3)
        x, start = start + np.arange(len(own)), start + len(own)
        name = f"Cluster {cluster + 1}"
        series.append(Series(name=name, x=x, y=own, low=0 * own, high=own, colour=cluster))
    return Chart(
        title="Silhouette of each row",
        x_title="Rows, best placed first",
        y_title="Silhouette",
        series=series,
        note=f"A row below 0 is nearer to another cluster. {count(len(values), 'row')} shown.",
        wide=True,
    )
