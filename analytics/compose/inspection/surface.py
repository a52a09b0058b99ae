"""The decision surface over two inputs."""

import numpy as np

from analytics.base.method import Method
from analytics.base.model import Model
from analytics.base.options import option
from analytics.base.report import Block, Chart, Series
from analytics.compose.inspection.importance import leading_fields
from analytics.compose.inspection.rows import AnyModelProbe, InspectedRows
from analytics.dataset.dataset import Dataset
from analytics.dataset.fields import TargetKind
from analytics.errors import InputError

STEPS = 25


class Surface(AnyModelProbe):
    """Varies two fields together, and averages the predictions over the other fields."""

    title = "How do two fields act together?"

    across: str | None = option(
        None, "Across", "The field along x.", widget="field", blank="most important"
    )
    up: str | None = option(
        None, "Up", "The field along y.", widget="field", blank="next most important"
    )
    of_class: str | None = option(
        None, "Class", "Whose probability to shade.", widget="category", blank="positive"
    )

    @classmethod
    def applies(cls, method: Method, kind: TargetKind | None) -> bool:
        return super().applies(method, kind) and method.takes_inputs

    def answer(self, model: Model, data: Dataset) -> list[Block]:
        dots = InspectedRows.of(model, data, 400)
        names = leading_fields(dots, [self.across, self.up])
        if len(set(names)) < 2:
            raise InputError("This needs two different inputs.")
        (xs, x_axis), (ys, y_axis) = (dots.grid(name, STEPS) for name in names)
        rows = InspectedRows.of(model, data, 30)
        down, along = np.divmod(np.arange(len(xs) * len(ys)).repeat(len(rows.raw)), len(xs))
        estimates = rows.estimate_with({names[0]: xs.take(along), names[1]: ys.take(down)})
        means = np.average(estimates, axis=1, weights=rows.cases.weights)
        subject, labels = f"Predicted {model.target.name}", model.target.labels
        if labels:
            chosen = (
                model.target.index_of(self.of_class) if self.of_class else model.training.positive
            )
            subject, means = f"Probability of “{labels[chosen]}”", means[:, chosen]
        series = [Series(kind="heatmap", x=x_axis, y=y_axis, z=means.reshape(len(ys), len(xs)))]
        if labels and all(isinstance(axis[0], float) for axis in (x_axis, y_axis)):
            x, y = (dots.variable(name).encode(dots.raw.column(name)) for name in names)
            inside = (x >= xs[0]) & (x <= xs[-1]) & (y >= ys[0]) & (y <= ys[-1])
            for place, label in enumerate(labels):
                own = inside & (dots.cases.y == place)
                series.append(
                    Series(kind="points", name=label, colour=place + 1, x=x[own], y=y[own])
                )
        note = f"Averaged over {len(rows.raw)} {rows.part} rows." + " Dots show actual classes." * (
            len(series) > 1
        )
        return [
            Chart(
                title=subject,
                note=note,
                x_title=names[0],
                y_title=names[1],
                series=series,
                wide=True,
            )
        ]
