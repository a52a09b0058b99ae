"""Scores another file with a fitted model."""

from collections.abc import Collection
from typing import NamedTuple

import numpy as np
import pandas as pd

from analytics.arrays import Ints
from analytics.base.model import Model
from analytics.base.partition import TEST, TRAIN
from analytics.base.report import Block, Notice, Table
from analytics.compose.explanation.reasons import top_reasons
from analytics.compose.predicting import predictions_on
from analytics.dataset.dataset import Dataset, as_dataset
from analytics.dataset.fields import Field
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
    reasons: bool = False,
) -> Scored:
    """What `score` gives, as a file to download and a table of its first rows."""
    scored, blocks = score(model, training, rows, missing, parts, judge, reasons)
    added = scored.select(list(scored.fields)[len(rows.fields) :])
    first = Profile.of(added.take(np.arange(min(SHOWN_ROWS, len(rows))))).preview
    shown = added.frame.head(SHOWN_ROWS).astype(object)
    if model.target.is_category:
        shown.iloc[:, 0] = [row[0] for row in first]  # labels, not codes
    formats = dict.fromkeys(shown.filter(regex="^(new_)*p_"), "p")  # 0.0001 is not 1.00e-04
    table = Table.of(f"The first of {count(len(rows), 'scored row')}", shown, formats=formats)
    return Scored(write_table(scored, suffix), [*blocks, table])


def score(
    model: Model,
    training: Dataset,
    rows: Dataset,
    missing: Collection[str] = (),
    parts: Ints | None = None,
    judge: bool = False,
    reasons: bool = False,
) -> tuple[Dataset, list[Block]]:
    """`rows` with the model's outputs beside them, and what happened.

    `training` is the table before the recipe, and `missing` the words that were missing in it.
    `parts` is given if the rows are the model's own. `judge` asks for the accuracy too, and
    `reasons` for the fields that moved each prediction most.
    """
    matched, notices = match_for_scoring(model, training, rows, missing)
    more = pd.DataFrame()
    if reasons:
        more, about = top_reasons(model, matched)
        notices.append(about)
    scored = _with_outputs(model, rows, matched, parts, more)
    return scored, [*notices, *(accuracy_blocks(model, matched, parts) if judge else [])]


def match_for_scoring(
    model: Model, training: Dataset, rows: Dataset, missing: Collection[str]
) -> tuple[Dataset, list[Notice]]:
    """`rows` as the model takes them, and what is unusual about them."""
    matched, notices = model.schema.match(rows, missing)
    matched = matched.select(name for name in training.fields if name in matched.fields)
    absent = [name for name in training.fields if name not in matched.fields]
    if needed := _required_fields(model, training, absent):
        names = listed((f"“{name}”" for name in needed), 12, "or")
        raise InputError(
            f"The file has no field called {names}, which the model needs. "
            "Add or rename, and score it again."
        )
    return matched, notices + model.notices_on(matched) + _fallback_notice(model, matched)


def _with_outputs(
    model: Model, rows: Dataset, matched: Dataset, parts: Ints | None, reasons: pd.DataFrame
) -> Dataset:
    outputs, target = model.tabulate(matched), model.target
    probabilities = outputs.filter(regex="^p_").to_numpy()
    if target.is_category and probabilities.shape[1] == len(target.categories):
        chosen = np.nan_to_num(target.encode(outputs["prediction"])).astype(np.intp)
        outputs.insert(1, "confidence", probabilities[np.arange(len(probabilities)), chosen])

    for name in rows.missing_text.keys() & matched.fields.keys():
        if matched.column(name).dtype.kind == "O":  # so that None is not written out as a blank
            rows = rows.assign(name, matched.column(name), matched.field(name))
    prefix = ""
    while any(prefix + name in rows.fields for name in (*outputs, *reasons, PART)):
        prefix += "new_"
    for name, values in outputs.items():
        field = None
        if name == "prediction" and target.is_category:
            field = Field(name=name, level="nominal", value_labels=target.value_labels)
        rows = rows.assign(prefix + name, rounded(values, model.rule.cutoff).to_numpy(), field)
    rows = rows.assign_all(
        [(Field(name=f"{prefix}{name}", level="text"), texts) for name, texts in reasons.items()]
    )
    return rows if parts is None else with_parts(rows, prefix + PART, parts)


def evenly_spaced_rows(data: Dataset, max_rows: int) -> Dataset:
    return data.take(np.unique(np.linspace(0, len(data) - 1, max_rows).astype(np.intp)))


def _required_fields(model: Model, training: Dataset, absent: list[str]) -> list[str]:
    """Which of these fields the model cannot do without, found by trying: a recipe may hide them."""
    trial = evenly_spaced_rows(training, TRIAL_ROWS)
    expected = model.tabulate(trial)

    def are_required(names: Collection[str]) -> bool:
        try:
            rest = trial.select(name for name in trial.fields if name not in names)
            return not model.tabulate(rest).equals(expected)
        except InputError:
            return True

    def search(names: list[str]) -> list[str]:
        if not names or not are_required(set(names)):
            return []
        half = len(names) // 2
        return search(names[:half]) + search(names[half:]) if half else names

    return search(absent)


def _fallback_notice(model: Model, rows: Dataset) -> list[Notice]:
    prepared = model.recipe.transform(rows)
    inputs = (variable for variable in model.inputs if variable.name in prepared.fields)
    unknown = {x.name: ~np.isfinite(x.encode(prepared.column(x.name))) for x in inputs}
    if not (names := [name for name, mask in unknown.items() if mask.any()]):
        return []
    affected = np.any(list(unknown.values()), axis=0)
    text = (
        f"Scored using {model.fallback}: {count(affected.sum(), 'row')} with a missing or unseen "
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
    judged = found.but(parts=np.where(tested, TEST, TRAIN), weights=weights)
    return {metric.name: metric.values["test"] for metric in scores(judged)}
