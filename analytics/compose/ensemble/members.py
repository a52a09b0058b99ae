"""An ensemble's members: what each one is, and what they say about some rows."""

import json
from collections.abc import Sequence
from typing import Any, NamedTuple, Self

import numpy as np
from pydantic import ConfigDict, model_validator

from analytics.arrays import Floats, Ints, Mask
from analytics.base.cases import Cases
from analytics.base.decision_rule import DecisionRule
from analytics.base.model import Model
from analytics.base.partition import Partition
from analytics.compose.registry import method_class
from analytics.compose.run import Run, Source, Spec
from analytics.compose.trials import with_method
from analytics.dataset.dataset import Dataset
from analytics.evaluate.predictions import Predictions


class Member(Spec):
    """A Run, less its table, partition and target: those are always the ensemble's own."""

    model_config = ConfigDict(extra="forbid")

    method: str
    options: dict[str, Any] = {}
    name: str = ""
    inputs: tuple[str, ...] | None = None
    source: Source | None = None  # without one, it shares the ensemble's recipe, inputs and seed
    seed: int = 0
    split: str | None = None

    @model_validator(mode="before")
    @classmethod
    def _from_text(cls, value: Any) -> Any:
        """A method's key, or the JSON that a form holds."""
        if not isinstance(value, str):
            return value
        return json.loads(value) if value.startswith("{") else {"method": value}

    @classmethod
    def of(cls, run: Run, name: str) -> Self:
        source = run.source.but(data="", partition=Partition(mode="all"))
        own = run.model_dump(include={"method", "options", "inputs", "seed", "split"})
        return cls(name=name, source=source, **own)

    @property
    def title(self) -> str:
        return self.name or method_class(self.method).title

    def run_in(self, ensemble: Run) -> Run:
        if self.source is None:
            run = with_method(ensemble, self.method, **self.options)
            return run.but(inputs=self.inputs or run.inputs, split=self.split)
        source = self.source.but(data=ensemble.source.data, partition=ensemble.source.partition)
        own = {
            name: getattr(self, name) for name in ("method", "options", "inputs", "seed", "split")
        }
        return ensemble.but(source=source, **own)


class MemberOutputs(NamedTuple):
    estimates: Floats  # members by rows (by classes)
    votes: Ints  # members by rows: each one's own decision, which may allow for its costs

    @classmethod
    def of(cls, members: Sequence[Model], data: Dataset, rule: DecisionRule) -> Self:
        """`rule` is the ensemble's. If its rows are balanced, the members are combined as for those."""
        votes, estimates = zip(*(member.outputs_for(data) for member in members), strict=True)
        if not members[0].target.is_category:
            return cls(np.array(estimates), np.zeros((len(members), len(data)), np.int64))
        return cls(rule.uncorrected(np.array(estimates)), np.array(votes))

    @classmethod
    def held_out(
        cls, predicted: Sequence[Sequence[Predictions]], cases: Cases, rule: DecisionRule
    ) -> tuple[Self, Cases]:
        """What each member said of rows it had not seen, for those of `cases` that they all judged."""
        joined = [groups[0].join(*groups[1:]) for groups in predicted]
        known: Mask = np.all([np.isin(cases.ids, member.rows) for member in joined], axis=0)
        cases, labels, estimates, votes = cases.take(known), cases.target.labels, [], []
        for p in joined:
            order = np.argsort(p.rows)
            p = p.take(order[np.searchsorted(p.rows, cases.ids, sorter=order)])
            if labels:
                p = p.with_classes(tuple(dict.fromkeys(labels + p.classes)))
            estimates.append(p.probabilities[:, : len(labels)] if labels else p.predicted)
            votes.append(p.predicted if labels else np.zeros(len(p), np.int64))
        return cls(rule.uncorrected(np.array(estimates)), np.array(votes)), cases.but(
            validation=None
        )
