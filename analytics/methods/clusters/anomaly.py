"""Anomaly detection: how far each row is from its peers, compared with how far they usually are."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from analytics.arrays import Floats, Ints, Mask
from analytics.base.cases import Cases
from analytics.base.model import Model
from analytics.base.options import Options, option
from analytics.base.report import Block, Chart, Report, Score, Series, Table
from analytics.dataset.dataset import Dataset
from analytics.methods.clusters.model import Clustering
from analytics.methods.clusters.peers import MAX_GROUPS, MixedCoding, PeerGroups, find_peers
from analytics.methods.clusters.profiles import Profiles
from analytics.withheld import withheld
from analytics.words import count, listed

MAX_LISTED = 200
CHUNK = 50_000


class AnomalyOptions(Options):
    percent: float = option(
        1,
        "Flag the top (%)",
        "The share of the rows that sets the cut-off.",
        gt=0,
        le=50,
        tunable=False,
    )
    reasons: int = option(
        3,
        "Reasons",
        "How many fields to name for each anomaly.",
        ge=1,
        le=10,
        expert=True,
        tunable=False,
    )
    groups: int | None = option(
        None,
        "Peer groups",
        "Automatic adds groups while each is worth it.",
        ge=1,
        le=MAX_GROUPS,
        expert=True,
        tunable=False,
    )


class Anomaly(Clustering, AnomalyOptions):
    """Sorts the rows into peer groups, and flags those that are least like their own peers."""

    key = "anomaly"
    title = "Anomalies"

    def fit(self, cases: Cases) -> "AnomalyModel":
        model = AnomalyModel(cases, *find_peers(cases, self.groups), self)
        if (found := len(model.peers.sizes)) < (self.groups or 0):
            model.note(f"Only {found} of the {self.groups} groups were big enough.")
        return model


class Reasons(NamedTuple):
    inputs: Ints  # rows by reasons, the greatest first
    impacts: Floats  # each one's share of the row's deviation


class AnomalyModel(Model):
    fallback = "the peer group's average deviation, or a category of its own"

    def __init__(
        self, training: Cases, coding: MixedCoding, peers: PeerGroups, options: AnomalyOptions
    ) -> None:
        super().__init__(training)
        self.coding, self.peers, weights = coding, peers, training.weights
        self.reasons = min(options.reasons, len(self.inputs))
        self.labels, distances = self._nearest(training.x)
        totals = np.bincount(self.labels, weights * distances, len(peers.sizes))
        sizes = np.bincount(self.labels, weights, len(peers.sizes))
        self.mean_distances = np.maximum(totals / np.where(sizes > 0, sizes, 1), 0.01)
        self.index = distances / self.mean_distances[self.labels]
        share = 1 - options.percent / 100 - 1e-12
        self.cutoff = float(np.quantile(self.index, share, weights=weights, method="inverted_cdf"))

    @property
    def size(self) -> str:
        return count(len(self.peers.sizes), "peer group")

    def scoring_state(self) -> dict[str, Any]:
        return super().scoring_state() | withheld("labels", "index")

    def estimate(self, x: Floats) -> Floats:
        """The anomaly index: 1 is as far from its peers as they are on average."""
        labels, distances = self._nearest(x)
        return np.asarray(distances / self.mean_distances[labels])

    def is_anomaly(self, index: Floats) -> Mask:
        return index > self.cutoff * (1 + 1e-9)

    def find_reasons(self, x: Floats, labels: Ints) -> Reasons:
        deviations = self.peers.deviations(self.coding.rows(x), labels)
        top = np.argsort(-deviations, axis=1, kind="stable")[:, : self.reasons]
        totals = np.maximum(deviations.sum(axis=1, keepdims=True), 1e-300)
        inputs = np.append(self.coding.numbers, self.coding.categories)
        return Reasons(inputs[top], np.take_along_axis(deviations, top, axis=1) / totals)

    def tabulate(self, data: Dataset) -> pd.DataFrame:
        return self.score(self.encode(data))

    def score(self, x: Floats) -> pd.DataFrame:
        """Each row's flag, index and peer group, with reasons for the anomalies only."""
        labels, distances = self._nearest(x)
        index = distances / self.mean_distances[labels]
        flagged = self.is_anomaly(index)
        table = {"prediction": flagged, "anomaly_index": index, "peer_group": labels + 1}
        shape = len(x), self.reasons
        inputs, impacts = np.full(shape, -1), np.full(shape, np.nan)
        inputs[flagged], impacts[flagged] = self.find_reasons(x[flagged], labels[flagged])
        names = self.training.names
        for rank in range(self.reasons):
            table[f"reason_{rank + 1}"] = pd.Categorical.from_codes(inputs[:, rank], names)
            table[f"impact_{rank + 1}"] = impacts[:, rank]
        return pd.DataFrame(table)

    def _nearest(self, x: Floats) -> tuple[Ints, Floats]:
        chunks = np.array_split(x, len(x) // CHUNK + 1)
        distances = np.vstack([self.peers.distances(self.coding.rows(chunk)) for chunk in chunks])
        return distances.argmin(axis=1), distances.min(axis=1).clip(0)

    def describe(self) -> Report:
        cases, flagged = self.training, np.flatnonzero(self.is_anomaly(self.index))
        flagged = flagged[np.argsort(-self.index[flagged], kind="stable")]
        reasons = self.find_reasons(cases.x[flagged], self.labels[flagged])
        shares = {"train": cases.weights[flagged].sum() / cases.weights.sum()}
        if self.test is not None:
            held = self.is_anomaly(self.estimate(self.test.x))
            shares["test"] = np.average(held, weights=self.test.weights)
        counts, groups = self._reason_counts(reasons), len(self.peers.sizes)
        profiles = Profiles.of(cases, self.labels, "Peer group")
        noun = "row" if self.test is None else "training row"
        readings = [
            f"It flags {len(flagged):,} of {count(len(cases), noun)} as unusual.",
            f"With {count(groups, 'peer group')}, that takes an index above {self.cutoff:.2f}, "
            "where 1 is typical.",
        ]
        if len(flagged):
            readings.append(
                f"The commonest reasons are {listed(counts.index[:3])}. Some rows are flagged in any "
                "data, so look at their values before calling them errors."
            )
        return Report(
            notices=self.fallback_notices(self.training.x),
            scores=[
                Score(name="Peer groups", values={"train": groups}, format="count"),
                Score(name="Flagged", values=shares, format="percent"),
                Score(name="Index cut-off", values={"train": self.cutoff}),
                Score(name="Highest index", values={"train": self.index.max()}),
            ],
            readings=readings,
            sections={
                "Anomalies": [
                    self._histogram(),
                    Table.of("Reasons given", counts, formats={"Mean impact": "percent"}),
                    self._listing(flagged, reasons),
                ],
                "Peer groups": [profiles.in_words(), profiles.chart(), profiles.table()],
            },
        )

    def _reason_counts(self, reasons: Reasons) -> pd.DataFrame:
        names = np.array(self.training.names, object)[reasons.inputs.ravel()]
        by_field = pd.Series(reasons.impacts.ravel()).groupby(pd.Index(names, name="Field"))
        counts = pd.DataFrame({"Anomalies": by_field.size(), "Mean impact": by_field.mean()})
        return counts.sort_values(["Anomalies", "Mean impact"], ascending=False).head(10)

    def _histogram(self) -> Block:
        edges, flagged = np.histogram_bin_edges(self.index, 40), self.is_anomaly(self.index)
        middles, series = (edges[1:] + edges[:-1]) / 2, []
        for name, own in (("Usual", ~flagged), ("Flagged", flagged)):
            y = np.histogram(self.index[own], edges, weights=self.training.weights[own])[0]
            series.append(Series(kind="bars", name=name, x=middles, y=np.where(y > 0, y, np.nan)))
        return Chart(
            title="Anomaly index",
            x_title="Index",
            y_title="Rows (log scale)",
            series=series,
            stacked=True,
            log="y",
        )

    def _listing(self, flagged: Ints, reasons: Reasons) -> Block:
        cases, rows = self.training, []
        for row, inputs, impacts in zip(flagged[:MAX_LISTED], *reasons, strict=False):
            texts = [
                f"{self.inputs[i].name} = {self.inputs[i].text(cases.x[row, i])} ({impact:.0%})"
                for i, impact in zip(inputs, impacts, strict=True)
            ]
            rows.append((str(cases.ids[row] + 1), self.index[row], self.labels[row] + 1, *texts))
        titles = [f"Reason {rank + 1}" for rank in range(self.reasons)]
        return Table(
            title="Most anomalous rows",
            columns=["Row", "Anomaly index", "Peer group", *titles],
            rows=rows,
            headers=1,
            note="Rows count from 1. In brackets is the field's share of the row's deviation.",
        )
