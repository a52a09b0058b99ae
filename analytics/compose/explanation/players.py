"""Which original fields share the credit for a prediction, and how they reach the model."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

import numpy as np

from analytics.arrays import Floats, Ints
from analytics.base.model import Model
from analytics.base.step import Lineage, Recipe, with_ancestors
from analytics.dataset.dataset import Dataset
from analytics.methods.sampling import spread_sample

POOL_ROWS = 2_048  # the training rows from which a sampled explanation's background is chosen


@dataclass(frozen=True)
class Players:
    """Usually each of the model's inputs comes from one field, which gets its credit.

    Otherwise the model is asked about whole raw rows, recipe and all, and so it keeps some.
    """

    names: tuple[str, ...]
    lags: frozenset[str]  # fields that the recipe takes from earlier rows
    of_input: Ints | None = None  # each input's player
    kept: Dataset | None = None  # typical raw training rows, with their lags

    @classmethod
    def of(cls, model: Model, raw: Dataset) -> Self:
        """`raw` is the table that the model learned from."""
        originals = set(raw.fields)
        if any(part.recipe.steps for part in parts_of(model)):
            originals = set(with_past(model, raw.take(model.training.ids[:1])).fields)
        lags, originals = originals - raw.fields.keys(), originals - {model.target.name}
        sources = [own for part in parts_of(model) for own in _sources(part, originals, lags)]
        names = tuple(sorted(set().union(*sources)))
        takes_whole_rows = type(model).estimate_rows is not Model.estimate_rows
        if takes_whole_rows or any(len(own) != 1 for own in sources):
            rows = with_past(model, raw.take(model.training.ids[typical_rows(model)]))
            return cls(names, frozenset(lags), kept=_detached(rows))
        places = {name: place for place, name in enumerate(names)}
        return cls(names, frozenset(lags), np.array([places[name] for (name,) in sources]))

    def pool(self) -> Dataset:
        """The kept rows. Lags are added last, or the recipe would work them out from these alone."""
        kept = self.kept
        assert kept is not None
        rows = kept.select(name for name in kept.fields if name not in self.lags)
        lags = [(kept.field(name), kept.column(name)) for name in self.lags]
        return rows.take(np.arange(len(rows))).assign_all(lags)


def with_past(model: Model, rows: Dataset) -> Dataset:
    """A lag comes from other rows, so it joins these as a field of their own."""
    rows = rows if rows.whole is not None else rows.take(np.arange(len(rows)))
    for part in parts_of(model):
        for step in part.recipe.steps:
            rows = step.with_past(rows)
    return rows


def true_weights(model: Model) -> Floats:
    """The training rows' weights, with the classes back at their true shares if they were balanced."""
    cases, shares = model.training, getattr(model, "overall", model).rule.true_shares
    if shares is None:
        return cases.weights
    return np.asarray(
        cases.weights * shares[cases.y] / np.bincount(cases.y, cases.weights)[cases.y]
    )


def typical_rows(model: Model) -> Ints:
    return spread_sample(model.training.y, true_weights(model), POOL_ROWS)


def _detached(rows: Dataset) -> Dataset:
    """A copy that holds nothing of the rest of the table, such as its other rows' names."""
    frame = rows.frame.reset_index(drop=True)
    for name in frame.select_dtypes("category"):
        frame[name] = frame[name].cat.remove_unused_categories()
    return Dataset(frame, rows.fields)


def parts_of(model: Model) -> Iterator[Model]:
    """The model, and an ensemble's members, since each may have a recipe of its own."""
    yield model
    if isinstance(members := getattr(model, "members", None), dict):
        for member in members.values():
            yield from parts_of(member)


def _sources(model: Model, originals: set[str], lags: set[str]) -> list[set[str]]:
    """For each input, the original fields that it is made from."""
    lineage = _full_lineage(model.recipe) if model.recipe.steps else {}
    lineage = {name: own for name, own in lineage.items() if name not in lags}
    return [with_ancestors([variable.name], lineage) & originals for variable in model.inputs]


def _full_lineage(recipe: Recipe) -> Lineage:
    """A recipe's own lineage has only the last of the formulas that give a field the same name."""
    from analytics.prepare.deriving import DerivedField

    lineage = dict(recipe.lineage)
    for step in recipe.steps:
        if isinstance(step, DerivedField):
            lineage[step.field.name] = (*lineage.get(step.field.name, ()), *step.tree.fields())
    return lineage
