"""Steps that cluster the rows: each row's cluster as a field, and anomalies flagged or dropped."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any, ClassVar, Literal

import numpy as np

from analytics.arrays import Ints
from analytics.base.method import Method
from analytics.base.options import option
from analytics.base.step import Learned, ModelStep
from analytics.base.weights import weights_of
from analytics.dataset.dataset import Dataset
from analytics.dataset.fields import Code, Field
from analytics.errors import InputError
from analytics.methods.clusters.anomaly import Anomaly, AnomalyOptions
from analytics.methods.clusters.divisive import Divisive
from analytics.methods.clusters.hierarchical import Hierarchical, HierarchicalOptions, TreeOptions
from analytics.methods.clusters.kmeans import KMeans, KMeansOptions
from analytics.methods.clusters.model import CLUSTER_LABEL, ClusterModel, ClusterOptions
from analytics.methods.clusters.naming import carried_over
from analytics.prepare.columns import (
    cases_of,
    chosen_fields,
    encode_finite,
    fields_option,
    unused_name,
)
from analytics.prepare.learned import ModelFields


class ClusteringStep(ModelStep):
    """A method run as a step, with the same options. Its own seed keeps it the same in every fit."""

    method: ClassVar[type[Method]]

    fields: tuple[str, ...] = fields_option("The fields to compare rows on.", "every input")
    seed: int = option(0, "Seed", "Fixes the random starts.", ge=0, expert=True)

    @classmethod
    def accepts(cls, field: Field) -> bool:
        return cls.method.accepts(field)

    def fit_model(self, train: Dataset) -> Any:
        names = chosen_fields(train, self.fields, train.with_role("input"))
        if not names:
            raise InputError("There are no inputs. Choose some fields.")
        options = self.model_dump(include=set(self.method.model_fields))
        return self.method(**options).fit(cases_of(train, names, None, self.seed))


class ClusterFieldStep(ClusterOptions, ClusteringStep):
    name: str = option("cluster", "Name", "The new field's name.")

    def learn(self, train: Dataset, seed: int) -> Learned:
        return self._field(train, self.fit_model(train))

    def learn_again(self, train: Dataset, seed: int, shown: Callable[[], Dataset]) -> Learned:
        """Clusters are numbered by size, so the user's names follow their rows instead."""
        model = self.but(names={}).fit_model(train)
        if self.names and (fields := shown()).fields:
            before, after = fields.frame.iloc[:, 0].to_numpy(float), model.estimate_rows(train)
            names = carried_over(self.names, before, after.astype(int), weights_of(train))
            model.options = model.options.but(names=names)
        return self._field(train, model)

    def _field(self, train: Dataset, model: ClusterModel) -> Learned:
        if not self.name.strip():
            raise InputError("Give the new field a name.")
        name, labels = unused_name(train, self.name), dict[Code, str](model.names.items())
        field = Field(name=name, level="nominal", label=CLUSTER_LABEL, value_labels=labels)
        return ClusterField(model, [field])


class KMeansStep(KMeansOptions, ClusterFieldStep):
    """Adds each row's k-means cluster as a field."""

    key = "kmeans"
    title = "K-means clusters"
    method = KMeans


class HierarchicalStep(HierarchicalOptions, ClusterFieldStep):
    """Adds each row's hierarchical cluster as a field."""

    key = "hierarchical"
    title = "Hierarchical clusters"
    method = Hierarchical


class DivisiveStep(TreeOptions, ClusterFieldStep):
    """Adds each row's divisive cluster as a field."""

    key = "divisive"
    title = "Divisive clusters"
    method = Divisive


class ClusterField(ModelFields):
    def outputs(self, data: Dataset) -> list[Ints]:
        return [self.model.estimate_rows(data).astype(int)]


class AnomalyStep(AnomalyOptions, ClusteringStep):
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
        model = self.fit_model(train)
        output = partial(Field, role="none", caveat="describes anomalies")
        fields = {
            "prediction": output(name="anomaly", level="flag"),
            "anomaly_index": output(name="anomaly_index", level="continuous"),
            "peer_group": output(name="peer_group", level="nominal"),
        }
        for rank in range(1, model.reasons + 1):
            fields[f"reason_{rank}"] = output(name=f"anomaly_reason_{rank}", level="nominal")
            fields[f"impact_{rank}"] = output(name=f"anomaly_impact_{rank}", level="continuous")
        while any(field.name in train.fields for field in fields.values()):
            fields = {key: field.but(name=f"{field.name}_") for key, field in fields.items()}
        return AnomalyFields(model, list(fields.values()), list(fields), self.action == "drop")


@dataclass(frozen=True)
class AnomalyFields(ModelFields):
    keys: list[str]  # the model's name for each field
    drop: bool

    def resample(self, train: Dataset) -> Ints:
        if not self.drop:
            return super().resample(train)
        return np.flatnonzero(~self.model.is_anomaly(self.model.estimate_rows(train)))

    def outputs(self, data: Dataset) -> list[Any]:
        scores = self.model.score(encode_finite(self.model.inputs, data))
        scores["prediction"] = scores["prediction"].astype(np.int8)
        return [scores[key] for key in self.keys]


STEPS = (AnomalyStep, KMeansStep, HierarchicalStep, DivisiveStep)
