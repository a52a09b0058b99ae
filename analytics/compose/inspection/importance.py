"""Permutation importance (Breiman, 2001): shuffle one field, and see how much worse the model gets.

Unlike scikit-learn's, it keeps each row's error, and so can say that no field clearly matters.
"""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from analytics.arrays import Floats, Ints
from analytics.base.model import Model
from analytics.base.progress import report_progress
from analytics.base.report import Block, Chart, Notice, Series, Table
from analytics.compose.inspection.rows import AnyModelProbe, InspectedRows
from analytics.dataset.dataset import Dataset

MAX_ROWS = 2_000
SHUFFLED_ROWS = 2_000  # few rows are shuffled several times over
MAX_SHUFFLED_CELLS = 200_000  # but not where there are hundreds of fields
FIELDS_AT_ONCE = 12
CELLS_AT_ONCE = 4_000_000
MAX_BARS = 20


def importance(model: Model, data: Dataset) -> pd.Series:
    """Each original field's share of the increase in error, largest first. Empty when no field matters."""
    return _importances(InspectedRows.of(model, data, MAX_ROWS))


def _importances(rows: InspectedRows) -> pd.Series:
    found, is_significant = _increases(rows)
    found = found[(found > 1e-12) & is_significant]
    return found / found.sum()


def _increases(rows: InspectedRows) -> tuple[pd.Series, bool]:
    """Each field's increase in error, the largest first, and whether any is more than chance."""
    size, shares = len(rows.raw), rows.cases.weights / rows.cases.weights.sum()
    random = np.random.default_rng(0)
    names = rows.fields
    copies = min(20, -(-min(SHUFFLED_ROWS, MAX_SHUFFLED_CELLS // len(names)) // size))
    shuffles = np.concatenate([random.permutation(size) for _ in range(copies)])
    intact = _squared_errors(rows, rows.model.outputs_for(rows.raw).estimates[None])
    increase, is_significant = {}, False
    for name, estimates in _with_each_shuffled(rows, shuffles):
        rise = _squared_errors(rows, estimates) - intact
        increase[name] = shares @ rise
        # Among many useless fields, one will look useful by luck: ask for more as they grow in number.
        error = np.sqrt(shares**2 @ (rise - increase[name]) ** 2)
        is_significant |= increase[name] > max(error * np.sqrt(3 + 2 * np.log(len(names))), 1e-12)
    found = (
        pd.Series(increase, dtype=float).sort_index().sort_values(ascending=False, kind="stable")
    )
    return found, is_significant


def _with_each_shuffled(rows: InspectedRows, shuffles: Ints) -> Iterator[tuple[str, Floats]]:
    """Several fields share a call to the model, since each call pays to code every column."""
    names, in_order = rows.fields, np.arange(len(shuffles)) % len(rows.raw)
    at_once = max(1, min(FIELDS_AT_ONCE, CELLS_AT_ONCE // (len(shuffles) * len(rows.raw.fields))))
    for start in range(0, len(names), at_once):
        batch = names[start : start + at_once]
        report_progress(start / len(names), f"Shuffling {batch[0]}")
        changes = {
            name: rows.raw.column(name).array.take(
                np.concatenate([shuffles if turn == name else in_order for turn in batch])
            )
            for name in batch
        }
        yield from zip(batch, np.split(rows.estimate_with(changes), len(batch)), strict=True)


def _squared_errors(rows: InspectedRows, estimates: Floats) -> Floats:
    """For each row, averaged over the copies. For classes this is the Brier score."""
    cases = rows.cases
    if cases.classes:
        return np.asarray(
            ((estimates - np.eye(cases.classes)[cases.y]) ** 2).sum(axis=2).mean(axis=0)
        )
    return np.asarray((((estimates - cases.y) / (np.ptp(cases.y) or 1)) ** 2).mean(axis=0))


class Importance(AnyModelProbe):
    """Shuffles one field at a time. The more the predictions suffer, the more the model leans on it."""

    title = "Which fields matter?"
    tab = "Which fields?"

    def answer(self, model: Model, data: Dataset) -> list[Block]:
        rows = InspectedRows.of(model, data, MAX_ROWS)
        shares = _importances(rows)
        if shares.empty:
            return [
                Notice(
                    text=f"No field matters: shuffling any one makes no clear difference on {rows.part} rows."
                )
            ]
        top = shares.head(MAX_BARS)
        caveat = (
            " These rows flatter fields that the model has overfitted."
            if rows.part == "training"
            else ""
        )
        idle = [name for name in rows.fields if name not in shares]
        every = shares.reindex([*shares.index, *idle], fill_value=0)
        table = every.rename_axis("Field").to_frame("Importance")
        return [
            Chart(
                title="Permutation importance",
                note=f"On {len(rows.raw):,} {rows.part} rows; the shares sum to 100%.{caveat}",
                horizontal=True,
                percent="x",
                series=[Series(kind="bars", x=top, y=top.index)],
            ),
            Table.of("Importance by field", table, formats={"Importance": "percent"}),
        ]


def leading_fields(rows: InspectedRows, chosen: list[str | None]) -> list[str]:
    """The chosen fields, with the most important others in the places left empty."""
    taken = [rows.field(name) for name in chosen if name]
    if len(taken) == len(chosen):
        return taken
    increases, _ = _increases(rows)
    ranked = sorted(increases.index, key=lambda name: abs(increases[name]) <= 1e-12)  # unused last
    spare = [name for name in ranked if name not in taken and not rows.is_free_text(name)]
    if not (taken or spare):
        rows.field(rows.fields[0])  # which says why there is none
    return [name or spare.pop(0) for name in chosen if name or spare]
