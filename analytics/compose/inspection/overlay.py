"""Predictions laid over one input's distribution."""

from typing import Any

import numpy as np

from analytics.arrays import Floats, Ints
from analytics.base.model import Model
from analytics.base.options import option
from analytics.base.report import Block, Chart, Series
from analytics.base.variable import Variable
from analytics.compose.inspection.importance import leading_fields
from analytics.compose.inspection.rows import AnyModelProbe, InspectedRows
from analytics.dataset.dataset import Dataset

BINS = 15


class Overlay(AnyModelProbe):
    """A histogram of one field, divided by what the model predicts, beside the same for the truth."""

    title = "Where does it predict what?"
    tab = "Where?"

    field: str | None = option(
        None, "Field", "The field to spread out.", widget="field", blank="most important"
    )
    normalise: bool = option(False, "Normalise", "Show shares within each bar instead of counts.")

    def answer(self, model: Model, data: Dataset) -> list[Block]:
        (name,) = leading_fields(InspectedRows.of(model, data, 400), [self.field])
        rows = InspectedRows.of(model, data, 20_000)
        variable = rows.variable(name)
        values = variable.encode(rows.raw.column(name))
        present = np.isfinite(values)
        cases, (axis, bins) = rows.cases.take(present), _binned(variable, values[present])
        sizes = np.bincount(bins, cases.weights, len(axis))
        divisor = np.where(sizes > 0, sizes, np.nan)
        predicted = model.outputs_for(rows.raw).predicted[present]
        note = f"{len(cases):,} {rows.part} rows."

        if not cases.classes:
            means = [
                Series(
                    kind="points",
                    name=label,
                    x=axis,
                    y=np.bincount(bins, cases.weights * y, len(axis)) / divisor,
                )
                for label, y in (("Predicted", predicted), ("Actual", cases.y))
            ]
            counts = [
                Series(kind="bars", x=axis, y=sizes / sizes.sum() if self.normalise else sizes)
            ]
            return [
                Chart(title=f"Mean {model.target.name}", note=note, x_title=name, series=means),
                Chart(
                    title="Rows", x_title=name, series=counts, percent="y" if self.normalise else ""
                ),
            ]
        scale = divisor if self.normalise else 1
        return [
            Chart(
                title=f"{side} {model.target.name}",
                note=note,
                x_title=name,
                stacked=True,
                percent="y" if self.normalise else "",
                series=[
                    Series(
                        kind="bars",
                        name=label,
                        colour=k,
                        x=axis,
                        y=np.bincount(bins, cases.weights * (y == k), len(axis)) / scale,
                    )
                    for k, label in enumerate(model.target.labels)
                ],
            )
            for side, y in (("Predicted", predicted), ("Actual", cases.y))
        ]


def _binned(variable: Variable, values: Floats) -> tuple[Any, Ints]:
    """The bars' places on the axis, and each value's bar."""
    if variable.is_category:
        return variable.labels, values.astype(np.intp)
    distinct, bins = np.unique(values, return_inverse=True)
    if len(distinct) <= BINS:
        return distinct, bins
    edges = np.histogram_bin_edges(values, BINS)
    return (edges[:-1] + edges[1:]) / 2, np.digitize(values, edges[1:-1])
