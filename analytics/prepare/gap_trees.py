"""Trees that predict each field's gaps from the other inputs. Rows are coded once for them all."""

from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np
import pandas as pd

from analytics.arrays import Floats
from analytics.base.cases import Cases
from analytics.base.model import Model
from analytics.base.progress import report_progress
from analytics.base.variable import Variable
from analytics.dataset.dataset import Dataset
from analytics.dataset.profile import MOST_CLASSES
from analytics.errors import InputError
from analytics.prepare.columns import cases_of, coded

TREE_ROWS = 20_000
FEWEST_ROWS = 10
MOST_TREES = 200


@dataclass(frozen=True)
class GapTrees:
    variables: tuple[Variable, ...] = ()
    trees: dict[str, Model] = field(default_factory=dict)
    ranks: dict[str, Floats] = field(default_factory=dict)  # of ordinal fields taken as numbers

    @classmethod
    def learn(cls, train: Dataset, names: list[str], seed: int) -> Self:
        if len(names) > MOST_TREES:
            raise InputError(
                f"That needs {len(names):,} trees, past the limit of {MOST_TREES}. "
                "Choose fewer fields."
            )
        if not names or len(train) < FEWEST_ROWS:
            return cls()
        inputs = set(train.with_role("input"))
        cases, trees, ranks = cases_of(train, inputs.union(names), None, seed), {}, {}
        for done, name in enumerate(names):
            report_progress(done / len(names), f"A tree for {name}")
            if tree := _grow(cases, name, inputs - {name}):
                trees[name] = tree
                if train.field(name).level == "ordinal" and not tree.target.is_category:
                    ranks[name] = np.unique(tree.training.y)
        return cls(cases.inputs, trees, ranks)

    def predict(self, data: Dataset) -> dict[str, Any]:
        """A value for each gap, by field. Surrogates stand in for any field that `data` lacks."""
        gappy = [name for name in self.trees if name in data.fields and data.column(name).hasnans]
        if not gappy:
            return {}
        places = {variable.name: place for place, variable in enumerate(self.variables)}
        present = [variable for variable in self.variables if variable.name in data.fields]
        by_field = np.full((len(places), len(data)), np.nan)
        by_field[[places[it.name] for it in present]] = coded(present, data).T
        predicted = {}
        for name in gappy:
            tree, gaps = self.trees[name], np.flatnonzero(data.column(name).isna())
            own = np.array([places[it.name] for it in tree.inputs])
            values = tree.estimate(by_field[own[:, None], gaps].T)
            if tree.target.is_category:
                values = pd.Index(tree.target.categories).take(tree.decide(values)).to_numpy()
            elif (ranks := self.ranks.get(name)) is not None:  # a mean may fall between two ranks
                values = ranks[np.searchsorted(ranks[:-1] / 2 + ranks[1:] / 2, values)]
            predicted[name] = values
        return predicted


def _grow(cases: Cases, name: str, inputs: set[str]) -> Model | None:
    from analytics.methods.trees.algorithms.cart import Cart

    place = cases.names.index(name)
    target, known = cases.inputs[place], np.flatnonzero(~np.isnan(cases.x[:, place]))
    if not inputs or len(known) < FEWEST_ROWS or len(target.labels) > MOST_CLASSES:
        return None
    if len(known) > TREE_ROWS:
        known = np.random.default_rng(cases.seed).choice(known, TREE_ROWS, replace=False)
    rows, others = cases.take(known), [at for at, it in enumerate(cases.names) if it in inputs]
    return Cart(prune_by="misclassification").fit(  # only the predicted class fills a gap
        rows.but(
            x=rows.x.T[others].T,
            y=rows.x[:, place].astype(np.int64 if target.is_category else np.float64),
            inputs=tuple(cases.inputs[at] for at in others),
            target=target,
        )
    )
