"""Scores another file with a fitted model."""

from collections.abc import Collection
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from analytics.arrays import Ints
from analytics.base.model import Model
from analytics.base.partition import TEST, TRAIN
from analytics.base.report import Block, Notice, Table
from analytics.compose.assessment import predictions_on
from analytics.dataset.dataset import Dataset, as_dataset
from analytics.dataset.fields import Field, code_text
from analytics.dataset.profile import Profile
from analytics.errors import InputError
from analytics.evaluate.metrics import scores
from analytics.export.accuracy import accuracy_blocks
from analytics.export.columns import rounded
from analytics.export.prepared import with_parts
from analytics.export.tables import write_table
from analytics.words import count, listed

TRIAL_ROWS, SHOWN_ROWS = 300, 5
PART = "partition"


class Scored(NamedTuple):
    content: bytes
    blocks: list[Block]  # what happened, and the first rows


def scored_file(
    model: Model,
    training: Dataset,
    rows: Dataset,
    missing: Collection[str],
    suffix: str,
    *,
    parts: Ints | None = None,
    judge: bool = False,
) -> Scored:
    """`parts` is given where the rows are the model's own. `judge` asks for the accuracy too."""
    coded, notices = _matched(model, training, rows, missing)
    scored = _with_outputs(model, rows, coded, parts)
    added = scored.select(list(scored.fields)[len(rows.fields) :])
    first = Profile.of(added.take(np.arange(min(SHOWN_ROWS, len(rows))))).preview
    shown = added.frame.head(SHOWN_ROWS).astype(object)
    if model.target.is_category:
        shown.iloc[:, 0] = [row[0] for row in first]  # labels, not codes
    chances = dict.fromkeys(shown.filter(regex="^(new_)*p_"), "p")  # 0.0001 is not 1.00e-04
    table = Table.of(f"The first of {count(len(rows), 'scored row')}", shown, formats=chances)
    accuracy = accuracy_blocks(model, coded, parts) if judge else []
    return Scored(write_table(scored, suffix), [*notices, *accuracy, table])


def score(
    model: Model, training: Dataset, rows: Dataset, missing: Collection[str] = ()
) -> tuple[Dataset, list[Notice]]:
    """`rows` with the model's outputs beside them. `training` is the table before the recipe."""
    coded, notices = _matched(model, training, rows, missing)
    return _with_outputs(model, rows, coded, None), notices


def _matched(
    model: Model, training: Dataset, rows: Dataset, missing: Collection[str]
) -> tuple[Dataset, list[Notice]]:
    coded, notices = model.schema.match(rows, missing)
    coded = coded.select(name for name in training.fields if name in coded.fields)
    if absent := _needed(model, training, [it for it in training.fields if it not in coded.fields]):
        raise InputError(
            f"The file has no field called {listed((f'“{it}”' for it in absent), 12, 'or')}, "
            "which the model needs. Add or rename, and score it again."
        )
    return coded, notices + _fallbacks(model, coded)


def _with_outputs(model: Model, rows: Dataset, coded: Dataset, parts: Ints | None) -> Dataset:
    outputs, target = model.tabulate(coded), model.target
    shares = outputs.filter(regex="^p_").to_numpy()
    if target.is_category and shares.shape[1] == len(target.categories):
        chosen = np.nan_to_num(target.encode(outputs["prediction"])).astype(np.intp)
        outputs.insert(1, "confidence", shares[np.arange(len(shares)), chosen])

    for name in rows.gaps.keys() & coded.fields.keys():
        if coded.column(name).dtype.kind == "O":  # so that None is not written out as a blank
            rows = rows.assign(name, coded.column(name), coded.field(name))
    prefix = ""
    while any(prefix + name in rows.fields for name in (*outputs, PART)):
        prefix += "new_"
    labels = {
        code: label
        for code, label in zip(target.categories, target.labels, strict=True)
        if label != code_text(code)
    }
    for name, values in outputs.items():
        field = None
        if name == "prediction" and target.is_category:
            field = Field(name=name, level="nominal", value_labels=labels)
        rows = rows.assign(prefix + name, rounded(values).to_numpy(), field)
    return rows if parts is None else with_parts(rows, prefix + PART, parts)


def spread(data: Dataset, most: int) -> Dataset:
    """Rows taken evenly from the whole table."""
    return data.take(np.unique(np.linspace(0, len(data) - 1, most).astype(np.intp)))


def _needed(model: Model, training: Dataset, absent: list[str]) -> list[str]:
    """Which of these fields the model cannot do without, found by trying: a recipe may hide them."""
    trial = spread(training, TRIAL_ROWS)
    expected = model.tabulate(trial)

    def matter(names: Collection[str]) -> bool:
        try:
            rest = trial.select(it for it in trial.fields if it not in names)
            return not model.tabulate(rest).equals(expected)
        except InputError:
            return True

    def search(names: list[str]) -> list[str]:
        if not names or not matter(set(names)):
            return []
        half = len(names) // 2
        return search(names[:half]) + search(names[half:]) if half else names

    return search(absent)


def _fallbacks(model: Model, rows: Dataset) -> list[Notice]:
    prepared = model.recipe.transform(rows)
    inputs = [it for it in model.inputs if it.name in prepared.fields]
    gaps = np.zeros(len(rows), np.bool_)
    names = []
    for variable in inputs:
        own = ~np.isfinite(variable.encode(prepared.column(variable.name)))
        gaps |= own
        names += [variable.name] if own.any() else []
    if not names:
        return []
    text = (
        f"Scored using {model.fallback}: {count(gaps.sum(), 'row')} with a missing or unseen "
        f"value of {listed(names, joiner='or')}."
    )
    return [Notice(text=text)]


def held_out_scores(model: Model, data: Dataset) -> dict[str, float]:
    """The figures that the board shows for the test rows; none if no rows were held out."""
    if model.test is None:
        return {}
    found = predictions_on(model, as_dataset(data))
    tested = np.isin(found.rows, model.test.ids)
    weights = found.weights.copy()  # the model's own, since its run may have named the weight field
    weights[tested] = model.test.weights[np.searchsorted(model.test.ids, found.rows[tested])]
    judged = replace(found, parts=np.where(tested, TEST, TRAIN), weights=weights)
    return {it.name: it.values["test"] for it in scores(judged)}
