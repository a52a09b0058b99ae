"""What the clustering methods share: their options, the choice of k, and the fitted model."""

from collections.abc import Callable, Sequence
from dataclasses import InitVar, dataclass
from functools import cached_property, partial
from typing import Any, Literal, NamedTuple

import numpy as np
import pandas as pd
from pydantic import field_validator

from analytics.arrays import Floats, Ints
from analytics.base.cases import Cases
from analytics.base.method import Method
from analytics.base.model import Model
from analytics.base.options import Options, option
from analytics.base.report import Block, Chart, Notice, Report, Score, Series
from analytics.base.schema import Rows
from analytics.dataset.dataset import Dataset
from analytics.dataset.fields import Field
from analytics.errors import InputError
from analytics.methods.clusters.distances import Distance, between, closest
from analytics.methods.clusters.naming import automatic_names, numbered, read_names, with_given
from analytics.methods.clusters.profiles import Profiles, cluster_map
from analytics.methods.clusters.space import (
    MAX_CATEGORIES,
    SILHOUETTE_ROWS,
    ClusterSpace,
    Scaling,
    Silhouettes,
    centres_of,
    label_of_nearest,
    nearest,
    size_ranks,
    within_ss,
)
from analytics.methods.sampling import sample_rows
from analytics.withheld import withheld
from analytics.words import count, listed, percent

CLUSTER_LABEL = "Cluster found by a model"
MAX_CLUSTERS = 30
NAME_COLUMN = "cluster_name"


class ClusterFit(NamedTuple):
    clusters: int
    within: float  # as a share of the total sum of squares
    silhouette: float


Solver = Callable[[int], Ints]  # k -> each row's cluster
LazyFits = Callable[[], list[ClusterFit]]


class Clustering(Method):
    """A method that groups rows. Clusters that an earlier model found are never its inputs."""

    purpose = "describe"

    every_row: bool = option(
        True,
        "Use every row",
        "With no target to predict, no rows need be held out. Turn this off to learn from the "
        "training rows alone, and see whether the test rows fall into the same groups.",
        expert=True,
        tunable=False,
    )

    @property
    def uses_every_row(self) -> bool:
        return self.every_row

    @classmethod
    def accepts(cls, field: Field) -> bool:
        return field.role == "input" and field.label != CLUSTER_LABEL


def scaling_option(**settings: Any) -> Any:
    help = "Unscaled, the field with the largest numbers decides the clusters by itself."
    labels = {"range": "Range of 0 to 1"}
    # Silhouettes on different scales cannot be compared.
    return option("standardise", "Scaling", help, labels=labels, tunable=False, **settings)


class ClusterOptions(Options):
    clusters: int | None = option(
        None,
        "Clusters",
        "Automatic takes the number with the highest silhouette.",
        ge=2,
        le=MAX_CLUSTERS,
        simpler="lower",
        tries=(2, 3, 4, 5, 6, 7, 8),
    )
    scaling: Scaling = scaling_option()
    names: dict[str, str] = option(
        {},
        "Cluster names",
        "Your own names, as a cluster's number, a comma and its name on each line. Fit first, to "
        "see which is which. Other settings give other clusters, so check the names again then.",
        widget="pairs",
        blank="Automatic. To rename, type lines such as\n1, Families",
    )
    naming: Literal["traits", "numbers"] = option(
        "traits",
        "Automatic names",
        "What a cluster is called if you give it no name.",
        labels={"traits": "What sets it apart", "numbers": "Cluster 1, 2, 3"},
        expert=True,
        tunable=False,
    )
    most: int = option(
        8,
        "Most to try",
        "For the elbow and silhouette charts.",
        ge=2,
        le=MAX_CLUSTERS,
        expert=True,
        tunable=False,
    )

    @field_validator("names", mode="before")
    @classmethod
    def _read_names(cls, given: Any) -> dict[str, str]:
        return read_names(given)

    def choose_k(
        self, solve: Solver, points: Floats, weights: Floats, seed: int, distance: Distance
    ) -> tuple[int, LazyFits]:
        """k, and how well each k fits. If k is given, the others are tried only for a report."""
        try_each = partial(self._try_each_k, solve, points, weights, seed, distance)
        if self.clusters:
            return self.clusters, try_each
        fits = try_each()
        return best_k(fits), fits.copy

    def _try_each_k(
        self, solve: Solver, points: Floats, weights: Floats, seed: int, distance: Distance
    ) -> list[ClusterFit]:
        quality, fits = Quality(points, weights, seed, distance), [ClusterFit(1, 1.0, np.nan)]
        for k in range(2, min(max(self.most, self.clusters or 0), len(points)) + 1):
            labels = solve(k)
            share = quality.share_within(labels)
            fits.append(ClusterFit(k, share, quality.silhouettes.mean(labels)))
            if share < 1e-20:  # every cluster is a single point already
                break
        return fits


class Quality:
    """How well any labels divide these points, by the distance that they were clustered with."""

    def __init__(self, points: Floats, weights: Floats, seed: int, distance: Distance) -> None:
        self.silhouettes = Silhouettes(points, weights, seed, distance)
        exact = partial(within_ss, points, weights)
        self._within = exact if distance == "euclidean" else self.silhouettes.within_ss
        self._total = self._within(np.zeros(len(points), np.int64)) or 1.0

    def share_within(self, labels: Ints) -> float:
        return self._within(labels) / self._total


def best_k(fits: list[ClusterFit]) -> int:
    return max(fits[1:], key=lambda fit: fit.silhouette).clusters


@dataclass(eq=False)
class ClusterModel(Model):
    """A row joins the cluster of its nearest prototype: a centre, or a row that was clustered."""

    training: Cases
    space: ClusterSpace
    prototypes: Floats
    prototype_labels: Ints
    options: ClusterOptions
    fits: LazyFits
    points: InitVar[Floats]  # of the training rows

    def __post_init__(self, points: Floats) -> None:
        training = self.training
        super().__init__(training)
        labels = self.assign(points)
        sizes = np.bincount(labels, training.weights, int(self.prototype_labels.max()) + 1)
        self.clusters = int(np.count_nonzero(sizes))
        if self.clusters < (self.options.clusters or 0):
            raise InputError(
                f"The rows take only {count(self.clusters, 'distinct value')}, too few for "
                f"{self.options.clusters} clusters. Ask for fewer, or add inputs."
            )
        rank = size_ranks(sizes)
        self.prototype_labels, self.labels = rank[self.prototype_labels], rank[labels]
        self.centres = self._centres(points)
        self.extra_sections: dict[str, list[Block]] = {}
        if self.space.gower:
            self.fallback = "the fields that each has"
        elif merged := [training.names[index] for index in self.space.recodes]:
            self.note(
                f"The rarest categories of {listed(merged)} "
                f"counted as one, to leave {MAX_CATEGORIES}. Merge them yourself to choose how."
            )

        if spare := [number for number in self.options.names if int(number) > self.clusters]:
            text = f"There is no cluster {listed(spare, joiner='or')}, so its name is not used."
            self.note(f"{text} Check that the other names still fit.", warning=True)

    @property
    def size(self) -> str:
        return count(self.clusters, "cluster")

    def scoring_state(self) -> dict[str, Any]:
        kept = {"automatic_names": self.automatic_names}
        return super().scoring_state() | kept | withheld("labels", "fits", "extra_sections")

    def _centres(self, points: Floats) -> Floats:
        """Means suit only Euclidean distance. Otherwise a centre is the medoid: the middle row."""
        weights, distance = self.training.weights, self.space.distance
        if distance == "euclidean":
            return centres_of(points, weights, self.labels, self.clusters)
        medoids = []
        for cluster in range(self.clusters):
            own = np.flatnonzero(self.labels == cluster)
            own = own[sample_rows(len(own), SILHOUETTE_ROWS, self.training.seed)]
            totals = between(points[own], points[own], distance) @ weights[own]
            gaps = np.isnan(points[own]).sum(axis=1)  # a row with few fields is near to too many
            medoids.append(own[np.lexsort((totals, gaps))[0]])
        return points[medoids]

    @cached_property
    def profiles(self) -> Profiles:
        return Profiles.of(self.training, self.labels)

    @cached_property
    def automatic_names(self) -> list[str]:
        by_traits = self.options.naming == "traits"
        return automatic_names(self.profiles) if by_traits else numbered(self.clusters)

    @property
    def names(self) -> dict[int, str]:
        """Each cluster's name, by its number."""
        return dict(enumerate(with_given(self.automatic_names, self.options.names), 1))

    def assign(self, points: Floats) -> Ints:
        if self.space.distance in ("manhattan", "gower"):
            return self.prototype_labels[closest(points, self.prototypes, self.space.distance)]
        if len(self.prototypes) > MAX_CLUSTERS:
            return label_of_nearest(points, self.prototypes, self.prototype_labels)
        return self.prototype_labels[nearest(points, self.prototypes)[0]]

    def estimate(self, x: Floats) -> Floats:
        return self.assign(self.space.points(x)) + 1.0

    def tabulate(self, data: Dataset) -> pd.DataFrame:
        points = self.space.points(self.encode(data))
        labels = self.assign(points)
        distances = between(points, self.centres, self.space.distance)
        own = distances[np.arange(len(labels)), labels]
        table = pd.DataFrame({"prediction": labels + 1, "distance": own})
        if names := self._own_names:
            table[NAME_COLUMN] = pd.Categorical.from_codes(labels, names)
        return table

    def predict(self, rows: Rows, *, names: bool = False) -> pd.DataFrame:
        """Each row's cluster from 1, its distance to the centre and, with `names`, its name."""
        table = super().predict(rows)[["prediction", "distance"]]
        return table.assign(**{NAME_COLUMN: table.prediction.map(self.names)}) if names else table

    @property
    def _own_names(self) -> list[str]:
        """The names, unless they say no more than the numbers."""
        names = list(self.names.values())
        return [] if names == numbered(self.clusters) else names

    @property
    def legend(self) -> list[str]:
        """What charts call the clusters."""
        named = [f"{number}: {name}" for number, name in enumerate(self._own_names, 1)]
        return named or numbered(self.clusters)

    def describe(self) -> Report:
        cases, labels, fits = self.training, self.labels, self.fits()
        distance, legend = self.space.distance, self.legend
        quality = Quality(self.space.points(cases.x), cases.weights, cases.seed, distance)
        means = {"train": quality.silhouettes.mean(labels)}
        if self.test is not None:
            held = self.space.points(self.test.x)
            means["test"] = Silhouettes(held, self.test.weights, 0, distance).mean(
                self.assign(held)
            )
        explained = 1 - quality.share_within(labels)
        shares = np.bincount(labels, cases.weights) / cases.weights.sum()
        profiles, by_k = self.profiles, _k_charts(fits, self.clusters)
        key = f"The clusters are {'; '.join(legend)}." if self._own_names else ""
        chart = cluster_map(self.space.coordinates(cases.x), labels, legend, cases.seed)
        return Report(
            notices=self.fallback_notices(cases.x) + self._sampling(),
            scores=[
                Score(name="Clusters", values={"train": self.clusters}, format="count"),
                Score(name="Silhouette", values=means, better="higher"),
                Score(name="Spread explained", values={"train": explained}, format="percent"),
                Score(name="Smallest cluster", values={"train": shares.min()}, format="percent"),
            ],
            readings=[
                *self._verdict(means["train"], fits),
                f"The largest holds {percent(shares[0])} of the rows clustered: {profiles.summary(0)}.",
            ],
            sections={
                "Clusters": [chart, profiles.in_words(self._own_names)],
                **self.extra_sections,
                "Profiles": [profiles.chart(key), profiles.table(key)],
                "How many?": [*by_k, _silhouette_plot(quality.silhouettes, labels, legend)],
            },
        )

    def _sampling(self) -> list[Notice]:
        also = "" if self.space.distance == "euclidean" else " and the spread"
        text = f"Silhouettes{also} are measured on a random {SILHOUETTE_ROWS:,} rows."
        return [Notice(text=text)] if len(self.training) > SILHOUETTE_ROWS else []

    def _verdict(self, silhouette: float, fits: list[ClusterFit]) -> list[str]:
        state = "overlap, so they are convenient slices rather than natural groups"
        if silhouette > 0.5:
            state = "are well separated"
        elif silhouette > 0.25:
            state = "are weakly separated, as slices of unrelated fields can be too"
        best = f"Of 2 to {fits[-1].clusters} clusters, {best_k(fits)} has the highest silhouette."
        return [f"The {self.clusters} clusters {state} (silhouette {silhouette:.2f}).", best]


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
    elbow = chart("Elbow", "Within-cluster sum of squares", within, bend)
    elbow.percent = "y"
    return [elbow, chart("Silhouette by number", "Mean silhouette", means, "Look for the peak.")]


def _silhouette_plot(silhouettes: Silhouettes, labels: Ints, names: Sequence[str]) -> Block:
    values, labels, series, start = silhouettes.of(labels), labels[silhouettes.rows], [], 0
    for cluster in np.unique(labels).tolist():
        own = np.sort(values[labels == cluster])[::-1].round(3)
        x, start = start + np.arange(len(own)), start + len(own)
        name = names[cluster]
        series.append(Series(name=name, x=x, y=own, low=0 * own, high=own, colour=cluster))
    return Chart(
        title="Silhouette of each row",
        x_title="Rows, best placed first",
        y_title="Silhouette",
        series=series,
        note=f"A row below 0 is nearer to another cluster. {count(len(values), 'row')} shown.",
        wide=True,
    )
