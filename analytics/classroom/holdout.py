"""A challenge's holdout: taking it out of a table, and scoring a model on it. These run in workers."""

from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from analytics.base.model import Model
from analytics.base.partition import TEST, TRAIN
from analytics.base.progress import listening
from analytics.base.step import Recipe
from analytics.base.variable import Variable
from analytics.compose.preparation.coding import weights_of
from analytics.compose.preparation.prepared import prepare
from analytics.compose.run import Source
from analytics.dataset.dataset import Dataset
from analytics.dataset.fields import code_text
from analytics.dataset.profile import Profile
from analytics.errors import InputError
from analytics.evaluate.metrics import CLASS_METRICS, NUMBER_METRICS
from analytics.evaluate.predictions import Predictions
from analytics.storage.tables import load_table, save_table
from analytics.words import listed

HELD_OUT = 0.3
FEWEST_ROWS = 40
# The others, such as sensitivity, are won by always giving one answer.
FOR_CLASSES, FOR_NUMBERS = ("Accuracy", "AUC", "Log loss"), ("RMSE", "MAE", "R-squared")
METRICS = CLASS_METRICS | NUMBER_METRICS
NOTE = "The first half of these rows gives the public score, and the second half the private one."


class ScoringRules(NamedTuple):
    """What a model is scored on, as the teacher set it up."""

    source: Source
    target: str
    metric: str


class Holdout(NamedTuple):
    shared: tuple[str, Profile]  # a stored table's hash, and its profile
    held: tuple[str, Profile]
    baseline: tuple[float, float]  # public and private
    scored_rows: tuple[int, int]  # those with a target, in each half


def split(data: Dataset, terms: ScoringRules, seed: int, folder: Path) -> Holdout:
    """The rows depend on the seed alone, so no challenge gives away another's holdout."""
    if terms.target not in data.fields:
        raise InputError(
            f"{terms.target} is made by the recipe. Choose a field of the file itself."
        )
    if data.column(terms.target).count() < FEWEST_ROWS:
        raise InputError(f"A challenge needs {FEWEST_ROWS} rows with a value of {terms.target}.")
    order, size = np.random.default_rng(seed).permutation(len(data)), round(HELD_OUT * len(data))
    shared = _renumbered(_only_own_values(data.take(np.sort(order[size:]))), ())
    held = _renumbered(data.take(order[:size]), (NOTE,))

    _check_target_kept(prepare(terms.source, shared, terms.target).recipe, shared, terms)
    truth = _truth(data.take(order), _target(data, terms), terms)
    truth = replace(truth, parts=np.where(truth.rows < size, TEST, TRAIN))
    baseline = _halves(truth.baseline().part("test"), size, terms.metric)
    if not np.isfinite(baseline).all():
        raise InputError(
            f"The holdout has too few values of {terms.target} to measure {terms.metric}. "
            "Use more rows, or another metric."
        )
    stored = [(save_table(it, folder), Profile.of(it)) for it in (shared, held)]
    public, scored = (int((truth.rows < end).sum()) for end in (size // 2, size))
    return Holdout(stored[0], stored[1], baseline, (public, scored - public))


def score(
    model: Model, _: Dataset, shared: Path, held: Path, terms: ScoringRules
) -> tuple[float, float] | None:
    """The public and private scores, or None. Nothing else about the holdout leaves here.

    The model is rehearsed on the shared rows first, where an error may safely be explained.
    """
    known = load_table(shared)
    _check_target_kept(model.recipe, known, terms)
    target = _target(known, terms)
    if target.is_category != model.target.is_category:
        level = "classes" if target.is_category else "a number"
        raise InputError(
            f"The challenge takes {terms.target} as {level}. Set its level, and refit."
        )
    if foreign := set(map(code_text, model.target.categories)) - set(
        map(code_text, target.categories)
    ):
        raise InputError(f"In the challenge, {terms.target} is never {listed(sorted(foreign))}.")
    _predict(model, known.take(np.arange(min(len(known), 500))), target, terms)
    rows = load_table(held)
    try:
        with listening(None):
            codes = tuple(dict.fromkeys(target.categories + _target(rows, terms).categories))
            target = Variable(target.name, codes, tuple(map(code_text, codes)))
            scores = _halves(_predict(model, rows, target, terms), len(rows), terms.metric)
    except Exception:  # its message could quote a held-out value
        return None
    return scores if np.isfinite(scores).all() else None


def _predict(model: Model, rows: Dataset, target: Variable, terms: ScoringRules) -> Predictions:
    """The model sees no answers, even by way of a field that its recipe derives from them."""
    truth = _truth(rows, target, terms)
    rows, _ = model.schema.match(rows.take(truth.rows))
    blank = rows.column(terms.target).where(np.zeros(len(rows), np.bool_))
    estimates = model.estimate_rows(rows.assign(terms.target, blank, rows.field(terms.target)))
    if not np.isfinite(estimates).all():
        raise InputError("This model gives no prediction for some rows. Submit another.")
    if not target.is_category:
        return replace(truth, predicted=estimates)
    places = np.array([target.place(code) for code in model.target.categories])
    probabilities = np.zeros_like(truth.probabilities)
    probabilities[:, places] = estimates
    return replace(truth, predicted=places[model.decide(estimates)], probabilities=probabilities)


def _truth(rows: Dataset, target: Variable, terms: ScoringRules) -> Predictions:
    """The answers of every row that has one, with no predictions yet."""
    actual, weights = (
        target.encode(rows.column(target.name)),
        weights_of(terms.source.configure(rows)),
    )
    ids = np.flatnonzero(np.isfinite(actual) & (weights > 0))
    return Predictions(
        target=target.name,
        classes=target.labels,
        positive=0,
        rows=ids,
        parts=np.full(len(ids), TEST),
        weights=weights[ids],
        actual=actual[ids].astype(np.int64) if target.is_category else actual[ids],
        predicted=np.zeros(len(ids)),
        probabilities=np.zeros((len(ids), len(target.categories))),
    )


def _halves(predictions: Predictions, size: int, metric: str) -> tuple[float, float]:
    is_public = predictions.rows < size // 2
    public, private = (
        METRICS[metric].measure(predictions.take(half)) if half.any() else np.nan
        for half in (is_public, ~is_public)
    )
    return public, private


def _target(rows: Dataset, terms: ScoringRules) -> Variable:
    rows = terms.source.configure(rows, terms.target)
    field = rows.field(terms.target)
    level = "continuous" if terms.metric in FOR_NUMBERS else "nominal"
    return Variable.learn(field.but(level=level), rows.column(terms.target))


def _check_target_kept(recipe: Recipe, rows: Dataset, terms: ScoringRules) -> None:
    rows = terms.source.configure(rows.take(rows.column(terms.target).notna().to_numpy()))
    target = _target(rows, terms)
    before, after = (target.encode(it.column(target.name)) for it in (rows, recipe.transform(rows)))
    if not np.array_equal(before, after, equal_nan=True):
        raise InputError(
            f"The recipe changes {terms.target}, but the challenge is scored on its own values. "
            "Switch that step off."
        )


def _only_own_values(data: Dataset) -> Dataset:
    """Without the categories and labels that only other rows have, such as people's names."""
    for name, field in data.fields.items():
        column = data.column(name)
        if isinstance(column.dtype, pd.CategoricalDtype):
            data = data.assign(name, column.cat.remove_unused_categories(), field)
        if field.value_labels:
            present = set(column.dropna().unique().tolist())
            labels = {code: it for code, it in field.value_labels.items() if code in present}
            data = data.edit(name, value_labels=labels)
    return data


def _renumbered(data: Dataset, notes: tuple[str, ...]) -> Dataset:
    return replace(data, frame=data.frame.reset_index(drop=True), notes=notes)
