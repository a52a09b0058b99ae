"""The decision surface over two inputs."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from analytics.arrays import Floats, Ints
from analytics.base.method import Method
from analytics.base.model import Model
from analytics.base.options import option
from analytics.base.report import Block, Chart, Series
from analytics.compose.inspection.importance import MAX_ROWS, leading_fields
from analytics.compose.inspection.rows import AnyModelProbe, InspectedRows
from analytics.dataset.dataset import Dataset
from analytics.dataset.fields import TargetKind
from analytics.errors import InputError

STEPS = 25
AVERAGED_ROWS, DOTS = 30, 200


@dataclass(frozen=True)
class FieldPlane:
    """A grid over two fields, and the rows that lend each cell their other fields."""

    names: list[str]
    values: list[Any]  # of each field
    axes: list[list[Any]]  # the same, as a chart shows them
    ids: Ints
    weights: Floats
    part: str

    @classmethod
    def of(
        cls, model: Model, data: Dataset, chosen: Sequence[str | None], numbers_first: bool = False
    ) -> Self:
        """A field that is not chosen is the most important one, or with no target the first."""
        seen, rows = (InspectedRows.of(model, data, size) for size in (DOTS, AVERAGED_ROWS))
        spare = seen.fields
        if getattr(model, "winner", model).explainer and not all(chosen):
            spare = leading_fields(InspectedRows.of(model, data, MAX_ROWS), [None] * len(spare))
        spare = [name for name in spare if name not in chosen]
        if numbers_first:
            spare.sort(key=lambda name: seen.raw.field(name).level != "continuous")
        names = [seen.field(name or spare.pop(0)) for name in chosen if name or spare]
        if len(set(names)) < 2:
            raise InputError("This needs two different inputs.")
        values, axes = zip(*(seen.grid(name, STEPS) for name in names), strict=True)
        return cls(names, [*values], [*axes], rows.cases.ids, rows.cases.weights, rows.part)

    def rows(self, model: Model, data: Dataset) -> Dataset:
        """A copy of the rows for each cell."""
        (xs, ys), rows = self.values, data.take(self.ids)
        for step in model.recipe.steps:
            rows = step.with_past(rows)
        cells, own = np.divmod(np.arange(len(xs) * len(ys) * len(rows)), len(rows))
        rows, (down, along) = rows.take(own), np.divmod(cells, len(xs))
        rows.frame[self.names[0]], rows.frame[self.names[1]] = xs.take(along), ys.take(down)
        return rows

    def at_each_cell(self, outputs: np.ndarray) -> np.ndarray:
        """The outputs for `rows`, arranged by y, x and row."""
        across, up = map(len, self.values)
        return outputs.reshape(up, across, len(self.ids), *outputs.shape[1:])

    def mean(self, values: np.ndarray) -> Floats:
        return np.asarray(np.average(values, axis=2, weights=self.weights))

    def shading(self, title: str, values: Floats, colour: int | None = None) -> Chart:
        note = f"Averaged over {len(self.ids)} {self.part} rows."
        return self._chart(title, note, z=self.mean(values), colour=colour)

    def regions(self, title: str, codes: Ints, labels: Sequence[str]) -> Chart:
        commonest = self.mean(codes[..., None] == np.arange(len(labels))).argmax(axis=2)
        note = f"What most of {len(self.ids)} {self.part} rows get with these two values."
        return self._chart(title, note, z=commonest, palette=list(labels))

    def _chart(self, title: str, note: str, **shades: Any) -> Chart:
        series = [Series(kind="heatmap", x=self.axes[0], y=self.axes[1], **shades)]
        across, up = self.names
        return Chart(title=title, note=note, x_title=across, y_title=up, series=series, wide=True)


def decision_surface(
    model: Model, data: Dataset, plane: FieldPlane, of_class: str | None = None
) -> Chart:
    """The prediction, a class's probability, or among many classes the one that is predicted."""
    target = model.target
    predicted, estimates = map(plane.at_each_cell, model.outputs_for(plane.rows(model, data)))
    if not target.labels:
        return plane.shading(f"Predicted {target.name}", estimates)
    if of_class is None and len(target.labels) > 2:
        chart = plane.regions(f"Predicted {target.name}", predicted, target.labels)
    else:
        k = model.training.positive if of_class is None else target.index_of(of_class)
        chart = plane.shading(f"Probability of “{target.labels[k]}”", estimates[..., k], k)
        if (share := plane.mean(predicted == k)).min() < 0.5 < share.max():
            x, y = plane.axes
            chart.series.append(
                Series(kind="contour", x=x, y=y, z=share, levels=(0.5, 0.5, 1), guide=True)
            )
            chart.note += " Past the line, where the colour is stronger, most are predicted so."
    if dots := _actual_classes(model, data, plane):
        chart.series += dots
        chart.note += " Dots show actual classes."
    return chart


def _actual_classes(model: Model, data: Dataset, plane: FieldPlane) -> list[Series]:
    if not all(isinstance(axis[0], float) for axis in plane.axes):
        return []
    rows, (xs, ys) = InspectedRows.of(model, data, DOTS), plane.values
    x, y = (rows.variable(name).encode(rows.raw.column(name)) for name in plane.names)
    inside = (x >= xs[0]) & (x <= xs[-1]) & (y >= ys[0]) & (y <= ys[-1])
    return [
        Series(kind="points", name=label, colour=k, x=x[own], y=y[own])
        for k, label in enumerate(model.target.labels)
        for own in [inside & (rows.cases.y == k)]
    ]


class Surface(AnyModelProbe):
    """Varies two fields together, and averages the predictions over the other fields."""

    title = "How do two fields act together?"
    tab = "Two fields"

    across: str | None = option(
        None, "Across", "The field along x.", widget="field", blank="most important"
    )
    up: str | None = option(
        None, "Up", "The field along y.", widget="field", blank="next most important"
    )
    of_class: str | None = option(
        None,
        "Class",
        "Whose probability to shade. Automatic takes the positive one of two, and with more shows "
        "which is predicted.",
        widget="category",
    )

    @classmethod
    def applies(cls, method: Method, kind: TargetKind | None) -> bool:
        return super().applies(method, kind) and method.takes_inputs

    def answer(self, model: Model, data: Dataset) -> list[Block]:
        plane = FieldPlane.of(model, data, [self.across, self.up])
        return [decision_surface(model, data, plane, self.of_class)]
