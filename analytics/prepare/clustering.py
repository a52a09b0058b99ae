"""Steps that cluster the rows: each row's cluster as a field, and anomalies flagged or dropped."""

from dataclasses import dataclass
from typing import Any, ClassVar, Literal

import numpy as np

from analytics.arrays import Ints
from analytics.base.method import Method
from analytics.base.model import Model
from analytics.base.options import option
from analytics.base.report import Report
from analytics.base.step import Learned, ModelStep
from analytics.dataset.dataset import Dataset
from analytics.dataset.fields import Code, Field
from analytics.errors import InputError
from analytics.methods.clusters.anomaly import Anomaly, AnomalyModel, AnomalyOptions
from analytics.methods.clusters.hierarchical import Hierarchical, HierarchicalOptions
from analytics.methods.clusters.kmeans import KMeans, KMeansOptions
from analytics.methods.clusters.model import CLUSTER_LABEL
from analytics.prepare.columns import (
    can_score,
    cases_of,
    chosen,
    coded,
    fields_option,
    unused_name,
)


class Grouping(ModelStep):
    """A method run as a step, with the same options. Its own seed keeps it the same in every fit."""

    method: ClassVar[type[Method]]

    fields: tuple[str, ...] = fields_option("The fields to compare rows on.", "every input")
    seed: int = option(0, "Seed", "Fixes the random starts.", ge=0, expert=True)

    @classmethod
    def accepts(cls, field: Field) -> bool:
        return cls.method.accepts(field)

    def fitted(self, train: Dataset) -> Any:
        names = chosen(train, self.fields, train.with_role("input"))
        if not names:
            raise InputError("There are no inputs. Choose some fields.")
        cases = cases_of(train, names, None, self.seed)
        return self.method(**{it: getattr(self, it) for it in self.method.model_fields}).fit(cases)


class Membership(Grouping):
    name: str = option("cluster", "Name", "The new field's name.")

    def learn(self, train: Dataset, seed: int) -> Learned:
        if not self.name.strip():
            raise InputError("Give the new field a name.")
        name, model = unused_name(train, self.name), self.fitted(train)
        labels: dict[Code, str] = {at: f"Cluster {at}" for at in range(1, model.clusters + 1)}
        field = Field(name=name, level="nominal", label=CLUSTER_LABEL, value_labels=labels)
        return Members(model, field)


class KMeansStep(KMeansOptions, Membership):
    """Adds each row's k-means cluster as a field."""

    key = "kmeans"
    title = "K-means clusters"
    method = KMeans


class HierarchicalStep(HierarchicalOptions, Membership):
    """Adds each row's hierarchical cluster as a field."""

    key = "hierarchical"
    title = "Hierarchical clusters"
    method = Hierarchical


@dataclass(frozen=True)
class Members(Learned):
    model: Model
    field: Field

    def transform(self, data: Dataset) -> Dataset:
        if not can_score(self.model, data):
            return data
        return data.assign(self.field.name, self.model.estimate_rows(data).astype(int), self.field)

    def describe(self) -> Report:
        return self.model.report


class AnomalyStep(AnomalyOptions, Grouping):
    """Flags the rows that are least like their peers, says why, and can drop them from training."""

    key = "anomaly"
    title = "Find anomalies"
    method = Anomaly

    action: Literal["flag", "drop"] = option(
        "flag",
        "Anomalies are",
        "Either way the new fields are not inputs. Dropping touches training rows only.",
        labels={"flag": "Flagged", "drop": "Flagged and dropped"},
    )

    def learn(self, train: Dataset, seed: int) -> Learned:
        model = self.fitted(train)
        about: dict[str, Any] = {"role": "none", "caveat": "describes anomalies"}
        fields = {
            "prediction": Field(name="anomaly", level="flag", **about),
            "anomaly_index": Field(name="anomaly_index", level="continuous", **about),
            "peer_group": Field(name="peer_group", level="nominal", **about),
        }
        for rank in range(1, model.reasons + 1):
            fields[f"reason_{rank}"] = Field(
                name=f"anomaly_reason_{rank}", level="nominal", **about
            )
            fields[f"impact_{rank}"] = Field(
                name=f"anomaly_impact_{rank}", level="continuous", **about
            )
        while any(field.name in train.fields for field in fields.values()):
            fields = {column: it.but(name=f"{it.name}_") for column, it in fields.items()}
        return Flagged(model, fields, self.action == "drop")


@dataclass(frozen=True)
class Flagged(Learned):
    model: AnomalyModel
    fields: dict[str, Field]  # by the model's name for each column
    drop: bool

    def resample(self, train: Dataset) -> Ints:
        if not self.drop:
            return super().resample(train)
        return np.flatnonzero(~self.model.is_anomaly(self.model.estimate_rows(train)))

    def transform(self, data: Dataset) -> Dataset:
        if not can_score(self.model, data):
            return data
        scores = self.model.score(coded(self.model.inputs, data))
        scores["prediction"] = scores["prediction"].astype(np.int8)
        return data.assign_all([(field, scores[it]) for it, field in self.fields.items()])

    def describe(self) -> Report:
        return self.model.report


STEPS = (AnomalyStep, KMeansStep, HierarchicalStep)
