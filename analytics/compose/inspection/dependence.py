"""Partial dependence (Friedman, 2001): the mean prediction when one field is set to each value.

Unlike scikit-learn's, it varies the raw field, before the recipe, in one call to the model.
"""

import numpy as np

from analytics.base.model import Model
from analytics.base.options import option
from analytics.base.report import Block, Chart, Series
from analytics.compose.inspection.importance import leading_fields
from analytics.compose.inspection.rows import AnyModelProbe, InspectedRows
from analytics.dataset.dataset import Dataset


class Dependence(AnyModelProbe):
    """Sets one field to the same value in every row, and averages the predictions."""

    title = "How does one field move the prediction?"
    tab = "One field"

    field: str | None = option(
        None, "Field", "The field to vary.", widget="field", blank="most important"
    )

    def answer(self, model: Model, data: Dataset) -> list[Block]:
        rows = InspectedRows.of(model, data, 400)
        (name,) = leading_fields(rows, [self.field])
        values, axis = rows.grid(name, 30)
        estimates = rows.estimate_with({name: values.repeat(len(rows.raw))})
        means = np.average(estimates, axis=1, weights=rows.cases.weights).reshape(len(values), -1)
        labels, is_category = model.target.labels, rows.variable(name).is_category
        shown = [model.training.positive] if len(labels) == 2 else range(means.shape[1])
        subject = f"probability of “{labels[shown[0]]}”" if len(labels) == 2 else "probability"
        return [
            Chart(
                title=f"Partial dependence on {name}",
                note=f"Averaged over {len(rows.raw):,} {rows.part} rows. It shows no cause.",
                x_title=name,
                y_title=f"Mean {subject}" if labels else f"Mean predicted {model.target.name}",
                percent="y" if labels else "",
                wide=True,
                series=[
                    Series(
                        kind="bars" if is_category else "line",
                        name=labels[k] if labels else "",
                        colour=k,
                        x=axis,
                        y=means[:, k],
                    )
                    for k in shown
                ],
            )
        ]
