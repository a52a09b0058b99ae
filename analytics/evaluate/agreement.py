"""Where several models agree, and whether they go wrong on the same rows."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from analytics.base.report import Chart, Series, Table
from analytics.evaluate.charts import Line
from analytics.words import count

MAX_COLUMNS = 300


def error_map(lines: Sequence[Line], rows_name: str) -> Chart:
    errors = np.array([line.predictions.errors for line in lines])
    order = np.lexsort((*-errors[::-1], -errors.sum(axis=0)))
    stride = -(-len(order) // MAX_COLUMNS)
    shade = "Blue is wrong" if lines[0].predictions.classes else "Darker is a larger miss"
    x, names = np.arange(1, len(order) + 1, stride), [line.name for line in lines]
    return Chart(
        title="Map of errors",
        key=False,
        note=f"{shade}. Models that fail on different rows gain most from being combined."
        + (f" One row in {stride} is drawn." if stride > 1 else ""),
        x_title=f"The {rows_name}, hardest first",
        wide=True,
        series=[Series(kind="heatmap", x=x, y=names, z=errors[:, order[::stride]])],
    )


def agreement_table(lines: Sequence[Line], rows_name: str, *extra: Line) -> Table:
    """How often every model predicts the same class, and how right each is then and otherwise.

    Those in `extra` are measured too, but have no part in the agreement.
    """
    first = lines[0].predictions
    agreed = np.all([line.predictions.predicted == first.predicted for line in lines], axis=0)
    groups = {"All agree": first.weights * agreed, "They differ": first.weights * ~agreed}
    figures = {
        group: [weights.sum() / first.weights.sum()]
        + [
            1 - weights @ line.predictions.errors / weights.sum() if weights.any() else np.nan
            for line in (*lines, *extra)
        ]
        for group, weights in groups.items()
    }
    names = ["Share of rows", *(f"{line.name}: accuracy" for line in (*lines, *extra))]
    return Table.of(
        "Accuracy where all agree",
        pd.DataFrame(figures, pd.Index(names, name="Figure")),
        formats=dict.fromkeys(groups, "percent"),
        note=f"{count(len(lines), 'model')}, on the {rows_name}.",
    )
