"""The holdout of a challenge or a goal: taking it out, and scoring a model on it, in workers."""

from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from analytics.arrays import Ints
from analytics.base.model import Model
from analytics.base.partition import TEST, TRAIN, Partition
from analytics.base.progress import listening
from analytics.base.step import Recipe
from analytics.base.variable import Variable
from analytics.base.weights import weights_of
from analytics.compose.preparation.prepared import prepare
from analytics.compose.run import Source
from analytics.dataset.dataset import Dataset
from analytics.dataset.fields import code_text
from analytics.dataset.profile import Profile, Summary
from analytics.errors import InputError
from analytics.evaluate.metrics import CLASS_METRICS, NUMBER_METRICS
from analytics.evaluate.predictions import Predictions
from analytics.jobs.allowance import over_allowance
from analytics.runtime.memory import allowance
from analytics.storage.tables import load_table, save_table
from analytics.words import listed

HELD_OUT = 0.3
MIN_ROWS = 40
# The others, such as sensitivity, are won by always giving one answer.
FOR_CLASSES, FOR_NUMBERS = ("Accuracy", "AUC", "Log loss"), ("RMSE", "MAE", "R-squared")
METRICS = CLASS_METRICS | NUMBER_METRICS
NOTE = "The first half of these rows gives the public score, and the second half the private one."


class ScoringRules(NamedTuple):
    """What a model is scored on, as the teacher set it up."""

    source: Source
    target: str
    metric: str
    halves: bool = True  # a public score and a private one, rather than one for all the rows


class Holdout(NamedTuple):
    shared: tuple[str, Profile]  # a stored table's hash, and its profile
    held: tuple[str, Profile]
    baseline: tuple[float, ...]  # scored as a model is
    scored_rows: tuple[int, int]  # those with a target, in each half


def metrics_for(target: Summary) -> tuple[str, ...]:
    return FOR_NUMBERS if target.target_kind == "number" else FOR_CLASSES


def split(data: Dataset, rules: ScoringRules, seed: int, folder: Path) -> Holdout:
    """Store the shared and held-out rows. The seed alone picks them, so challenges agree on them."""
    if rules.target not in data.fields:
        raise InputError(
            f"{rules.target} is made by the recipe. Choose a field of the file itself."
        )
    if data.column(rules.target).count() < MIN_ROWS:
        raise InputError(f"A holdout needs {MIN_ROWS} rows with a value of {rules.target}.")
    order, size = _held_first(data, rules.source.partition, seed)
    shared = extract(data, np.sort(order[size:]))
    held = _renumbered(data.take(order[:size]), (NOTE,))

    _check_target_kept(
        prepare(for_shared_rows(rules.source), shared, rules.target).recipe, shared, rules
    )
    truth = _truth(data.take(order), _target(data, rules), rules)
    truth = replace(truth, parts=np.where(truth.rows < size, TEST, TRAIN))
    baseline = _scores(truth.baseline().part("test"), size, rules)
    if not np.isfinite(baseline).all():
        raise InputError(
            f"The holdout has too few values of {rules.target} to measure {rules.metric}. "
            "Use more rows, or another metric."
        )
    stored = [(save_table(rows, folder), Profile.of(rows)) for rows in (shared, held)]
    public, scored = (int((truth.rows < end).sum()) for end in (size // 2, size))
    return Holdout(stored[0], stored[1], baseline, (public, scored - public))


def _held_first(data: Dataset, partition: Partition, seed: int) -> tuple[Ints, int]:
    """The rows in a random order with the holdout first, and its size. It follows the partition."""
    order = np.random.default_rng(seed).permutation(len(data))
    if not (partition.group or partition.date):
        return order, round(HELD_OUT * len(data))
    holdout = partition.but(test=100 * HELD_OUT, validation=0, test_from=None, seed=seed)
    is_held = holdout.assign(data, None) == TEST
    return order[np.argsort(~is_held[order], kind="stable")], int(is_held.sum())


def extract(data: Dataset, rows: Ints, notes: tuple[str, ...] = ()) -> Dataset:
    """These rows as a table of their own, which tells nothing of the others."""
    return _renumbered(_only_own_values(data.take(rows)), notes)


def for_shared_rows(source: Source) -> Source:
    """A typed first test date may lie in the holdout, so the shared rows are divided by share."""
    partition = source.partition
    return source.but(partition=Partition(date=partition.date)) if partition.test_from else source


def score(
    model: Model, _: Dataset, shared: Path, held: Path, rules: ScoringRules
) -> tuple[float, ...] | None:
    """The scores, or None. Nothing else about the holdout leaves here.

    The model is tried on the shared rows first, where an error may safely be explained.
    """
    known = load_table(shared)
    _check_target_kept(model.recipe, known, rules)
    target = _target(known, rules)
    if target.is_category != model.target.is_category:
        level = "classes" if target.is_category else "a number"
        raise InputError(
            f"Your teacher takes {rules.target} as {level}. Set its measurement level, and refit."
        )
    classes = set(map(code_text, target.categories))
    if foreign := set(map(code_text, model.target.categories)) - classes:
        raise InputError(
            f"In your teacher's data, {rules.target} is never {listed(sorted(foreign))}."
        )
    _predict(model, known.take(np.arange(min(len(known), 500))), target, rules)
    rows = load_table(held)
    try:
        with listening(None):
            codes = tuple(dict.fromkeys(target.categories + _target(rows, rules).categories))
            target = Variable(target.name, codes, tuple(map(code_text, codes)))
            scores = _scores(_predict(model, rows, target, rules), len(rows), rules)
    except MemoryError:  # which is no failure of the model's, so it must spend no try
        raise over_allowance(allowance()) from None
    except Exception:  # its message could quote a held-out value
        return None
    return scores if np.isfinite(scores).all() else None


def _predict(model: Model, rows: Dataset, target: Variable, rules: ScoringRules) -> Predictions:
    """Predict with the target blanked, so that not even a derived field can give it away."""
    truth = _truth(rows, target, rules)
    rows, _ = model.schema.match(rows.take(truth.rows))
    blank = rows.column(rules.target).where(np.zeros(len(rows), np.bool_))
    predicted, estimates = model.outputs_for(
        rows.assign(rules.target, blank, rows.field(rules.target))
    )
    if not np.isfinite(estimates).all():
        raise InputError("This model gives no prediction for some rows. Submit another.")
    if not target.is_category:
        return replace(truth, predicted=estimates)
    columns = np.array([target.index_of(code) for code in model.target.categories])
    probabilities = np.zeros_like(truth.probabilities)
    probabilities[:, columns] = estimates
    return replace(truth, predicted=columns[predicted], probabilities=probabilities)


def _truth(rows: Dataset, target: Variable, rules: ScoringRules) -> Predictions:
    """The answers of every row that has one, with no predictions yet."""
    actual = target.encode(rows.column(target.name))
    weights = weights_of(rules.source.configure(rows))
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


def _scores(predictions: Predictions, size: int, rules: ScoringRules) -> tuple[float, ...]:
    is_public, measure = predictions.rows < size // 2, METRICS[rules.metric].measure
    parts = (is_public, ~is_public) if rules.halves else (predictions.rows < size,)
    return tuple(measure(predictions.take(part)) if part.any() else np.nan for part in parts)


def _target(rows: Dataset, rules: ScoringRules) -> Variable:
    rows = rules.source.configure(rows, rules.target)
    field = rows.field(rules.target)
    level = "continuous" if rules.metric in FOR_NUMBERS else "nominal"
    return Variable.learn(field.but(level=level), rows.column(rules.target))


def _check_target_kept(recipe: Recipe, rows: Dataset, rules: ScoringRules) -> None:
    rows = rules.source.configure(rows.take(rows.column(rules.target).notna().to_numpy()))
    target = _target(rows, rules)
    before = target.encode(rows.column(target.name))
    after = target.encode(recipe.transform(rows).column(target.name))
    if not np.array_equal(before, after, equal_nan=True):
        raise InputError(
            f"The recipe changes {rules.target}, but models are scored on its own values. "
            "Switch that step off."
        )


def _only_own_values(data: Dataset) -> Dataset:
    """`data` without the categories and labels that only other rows have, such as people's names."""
    for name, field in data.fields.items():
        column = data.column(name)
        if isinstance(column.dtype, pd.CategoricalDtype):
            data = data.assign(name, column.cat.remove_unused_categories(), field)
        if field.value_labels:
            present = set(column.dropna().unique().tolist())
            labels = {code: text for code, text in field.value_labels.items() if code in present}
            data = data.edit(name, value_labels=labels)
    return data


def _renumbered(data: Dataset, notes: tuple[str, ...]) -> Dataset:
    return replace(data, frame=data.frame.reset_index(drop=True), notes=notes, whole=None)
