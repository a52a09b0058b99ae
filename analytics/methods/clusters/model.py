"""What the clustering methods share: their options, the choice of k, and the fitted model."""

from collections.abc import Callable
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
    MOST_CATEGORIES,
    ClusterSpace,
    Scaling,
    Silhouettes,
    centres_of,
    nearest,
    nearest_of_many,
    within,
)
from analytics.words import count, listed, percent

CLUSTER_LABEL = "Cluster found by a model"
MOST_CLUSTERS = 30
Solver = Callable[[int], Ints]  # k -> each row's cluster


class ClusterFit(NamedTuple):
    clusters: int
    within: float  # as a share of the total sum of squares
    silhouette: float


class Clustering(Method):
    """A method that groups rows. The groups that an earlier one found are not evidence of any."""

    @classmethod
    def accepts(cls, field: Field) -> bool:
        return field.role == "input" and field.label != CLUSTER_LABEL


class ClusterOptions(Options):
    clusters: int | None = option(
        None,
        "Clusters",
        "Automatic takes the number with the highest silhouette.",
        ge=2,
        le=MOST_CLUSTERS,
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
        le=MOST_CLUSTERS,
        expert=True,
    )

    def trials(self, solve: Solver, points: Floats, weights: Floats, seed: int) -> list[ClusterFit]:
        silhouettes, trials = Silhouettes(points, weights, seed), [ClusterFit(1, 1.0, np.nan)]
        total = within(points, weights, np.zeros(len(points), np.int64)) or 1.0
        for k in range(2, min(max(self.most, self.clusters or 0), len(points)) + 1):
            labels = solve(k)
            trials.append(
                ClusterFit(k, within(points, weights, labels) / total, silhouettes.mean(labels))
            )
            if trials[-1].within < 1e-20:  # every cluster is a single point already
                break
        return trials


def best_of(trials: list[ClusterFit]) -> int:
    return max(trials[1:], key=lambda trial: trial.silhouette).clusters


class ClusterModel(Model):
    """A row joins the cluster of its nearest anchor: a centre, or a row that was clustered."""

    def __init__(
        self,
        training: Cases,
        space: ClusterSpace,
        anchors: Floats,
        owners: Ints,
        wanted: int | None,
    ) -> None:
        super().__init__(training)
        self.space, self.anchors, self.owners = space, anchors, owners
        points = space.points(training.x)
        labels = self.assign(points)
        sizes = np.bincount(labels, training.weights, int(owners.max()) + 1)
        self.clusters = int(np.count_nonzero(sizes))
        if self.clusters < (wanted or 0):
            raise InputError(
                f"The rows take only {count(self.clusters, 'distinct value')}, too few for {wanted} "
                "clusters. Ask for fewer, or add inputs."
            )
        rank = np.argsort(np.argsort(-sizes, kind="stable"))  # the largest is cluster 1
        self.owners, self.labels = rank[owners], rank[labels]
        self.centres = centres_of(points, training.weights, self.labels, self.clusters)
        self.trials: Callable[[], list[ClusterFit]] = list  # put off until a report needs them
        self.own_sections: dict[str, list[Block]] = {}
        if space.pools:
            self.note(
                f"The rarest categories of {listed(training.names[it] for it in space.pools)} "
                f"counted as one, to leave {MOST_CATEGORIES}. Merge them yourself to choose how."
            )

    def assign(self, points: Floats) -> Ints:
        if len(self.anchors) > MOST_CLUSTERS:
            return np.asarray(self.owners[nearest_of_many(points, self.anchors)])
        return np.asarray(self.owners[nearest(points, self.anchors)[0]])

    def estimate(self, x: Floats) -> Floats:
        return self.assign(self.space.points(x)) + 1.0

    def tabulate(self, data: Dataset) -> pd.DataFrame:
        points = self.space.points(self.encode(data))
        labels = self.assign(points)
        distances = np.linalg.norm(points - self.centres[labels], axis=1)
        return pd.DataFrame({"prediction": labels + 1, "distance": distances})

    def describe(self) -> Report:
        cases, labels, trials = self.training, self.labels, self.trials()
        points = self.space.points(cases.x)
        silhouettes = Silhouettes(points, cases.weights, cases.seed)
        quality = {"train": silhouettes.mean(labels)}
        if self.test is not None:
            held = self.space.points(self.test.x)
            quality["test"] = Silhouettes(held, self.test.weights, 0).mean(self.assign(held))
        total = within(points, cases.weights, np.zeros_like(labels))
        explained = 1 - within(points, cases.weights, labels) / total
        shares = np.bincount(labels, cases.weights) / cases.weights.sum()
        profiles = Profiles.of(cases, labels)
        return Report(
            scores=[
                Score(name="Clusters", values={"train": self.clusters}, format="count"),
                Score(name="Silhouette", values=quality, better="higher"),
                Score(name="Spread explained", values={"train": explained}, format="percent"),
                Score(name="Smallest cluster", values={"train": shares.min()}, format="percent"),
            ],
            readings=[
                self._verdict(quality["train"], trials),
                f"The largest holds {percent(shares[0])} of the training rows: {profiles.sketch(0)}.",
            ],
            sections={
                "Clusters": [cluster_map(points, labels, cases.seed), profiles.in_words()],
                **self.own_sections,
                "Profiles": [profiles.chart(), profiles.table()],
                "How many?": [*_trial_charts(trials, self.clusters), _outline(silhouettes, labels)],
            },
        )

    def _verdict(self, silhouette: float, trials: list[ClusterFit]) -> str:
        state = "overlap, so they are convenient slices rather than natural groups"
        if silhouette > 0.5:
            state = "are well separated"
        elif silhouette > 0.25:
            state = "are weakly separated, as slices of unrelated fields can be too"
        best = (
            f"Of 2 to {trials[-1].clusters} clusters, {best_of(trials)} has the highest silhouette."
        )
        return f"The {self.clusters} clusters {state} (silhouette {silhouette:.2f}). {best}"


def _trial_charts(trials: list[ClusterFit], chosen: int) -> list[Block]:
    def chart(title: str, y_title: str, shown: dict[int, float], note: str) -> Chart:
        marked = {k: value for k, value in shown.items() if k == chosen}
        series = [
            Series(x=list(shown), y=list(shown.values())),
            Series(kind="points", x=list(marked), y=list(marked.values()), size=12),
        ]
        return Chart(title=title, x_title="Clusters", y_title=y_title, series=series, note=note)

    elbow = chart(
        "Elbow",
        "Spread left within clusters",
        {trial.clusters: trial.within for trial in trials},
        "More clusters always fit better. Look for the bend.",
    )
    elbow.percent = "y"
    heights = {trial.clusters: trial.silhouette for trial in trials[1:]}
    return [elbow, chart("Silhouette by number", "Mean silhouette", heights, "Look for the peak.")]


def _outline(silhouettes: Silhouettes, labels: Ints) -> Block:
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
