"""A model's predictions beside the true values, for its own rows or for another file's."""

from dataclasses import dataclass

import numpy as np

from analytics.base.cases import Cases
from analytics.base.model import Model
from analytics.base.partition import TEST
from analytics.base.variable import Variable
from analytics.base.weights import weights_of
from analytics.compose.composite import Composite
from analytics.compose.preparation.prepared import Prepared
from analytics.compose.preparation.prepared_run import PreparedRun
from analytics.dataset.dataset import Dataset
from analytics.dataset.fields import code_text
from analytics.errors import InputError
from analytics.evaluate.predictions import Predictions
from analytics.reading.parsing.cells import NA_WORDS


@dataclass(frozen=True)
class FittedRun:
    """A Run, its prepared rows and its model."""

    prepared: PreparedRun
    model: Model

    @property
    def takes_cases(self) -> bool:
        """Whether the model can score coded rows. One made of other models codes them anew."""
        run, method = self.prepared.run, self.prepared.method
        return method.decides_from_estimates and not (run.split or isinstance(method, Composite))

    def predictions(self, part: int | None = None) -> Predictions:
        """For one part of the rows, or for them all."""
        return predictions_of(self.model, self.prepared.rows, self.prepared.raw, part)


def predictions_of(
    model: Model, prepared: Prepared, raw: Dataset, part: int | None = None
) -> Predictions:
    """Predictions for every row that has a target, a weight and a part, or else that `part`."""
    name = model.target.name
    usable = prepared.parts >= 0 if part is None else prepared.parts == part
    usable &= prepared.data.column(name).notna().to_numpy()
    usable &= weights_of(prepared.data) > 0
    if not model.target.is_category:
        usable &= np.isfinite(model.target.encode(prepared.data.column(name)))
    rows = prepared.data.take(usable)
    ids = np.asarray(rows.frame.index)
    predicted, estimates = model.outputs_for(raw.take(ids))
    target = model.target
    if target.is_category:
        # A class that training never saw still counts, as an error with probability zero.
        found = Variable.learn(rows.field(name).but(level="nominal"), rows.column(name)).categories
        known = set(map(code_text, target.categories))
        new = tuple(code for code in found if code_text(code) not in known)
        target = Variable(
            name, target.categories + new, target.labels + rows.field(name).short_labels(new)
        )
        estimates = np.pad(estimates, [(0, 0), (0, len(new))])
    actual = target.encode(rows.column(name))
    return Predictions(
        target=name,
        classes=target.labels,
        positive=model.training.positive,
        rows=ids,
        parts=prepared.parts[usable],
        weights=weights_of(rows),
        actual=actual.astype(np.int64) if target.is_category else actual,
        predicted=predicted,
        probabilities=estimates if target.is_category else np.empty((len(ids), 0)),
    )


def predictions_for(model: Model, cases: Cases, part: int) -> Predictions:
    """For rows that are coded already."""
    predicted, estimates = model.outputs(model.estimate(cases.x))
    return Predictions(
        target=model.target.name,
        classes=model.target.labels,
        positive=model.training.positive,
        rows=cases.ids,
        parts=np.full(len(cases), part, np.int8),
        weights=cases.weights,
        actual=cases.y,
        predicted=predicted,
        probabilities=estimates if cases.classes else np.empty((len(cases), 0)),
    )


def predictions_on(model: Model, later: Dataset) -> Predictions:
    """Another file's rows, all as test rows, selected and prepared by the model's recipe."""
    rows, name = later, model.target.name
    if name in rows.fields and NA_WORDS.isdisjoint(model.target.categories):
        column = rows.column(name)
        rows = rows.assign(name, column.mask(column.isin(NA_WORDS)), rows.field(name))
    raw = rows
    for step in model.recipe.steps:
        raw = raw.take(kept := step.keeps(rows))
        rows = step.replay(rows.take(kept), raw)
    prepared = Prepared(model.recipe, rows, np.full(len(rows), TEST, np.int8), rows)
    if not (predictions := predictions_of(model, prepared, later)):
        raise InputError(f"No row has a value of {model.target.name} to judge by.")
    return predictions
