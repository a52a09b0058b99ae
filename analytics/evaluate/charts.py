"""Charts and tables of predictions, for one model's parts or for several models."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from analytics.base.report import Chart, Series, Table
from analytics.evaluate.curves import Ranking
from analytics.evaluate.metrics import confusion
from analytics.evaluate.predictions import Predictions

MOST_DOTS = 1_500
NO_MODEL = Series(name="No model", x=[0, 1], y=[0, 1], guide=True)


class Line(NamedTuple):
    name: str
    colour: int
    predictions: Predictions


def ranking_charts(lines: Sequence[Line], positive: int) -> list[Chart]:
    """The ROC and gains charts; none where the rows lack the class, or have no other."""
    label = lines[0].predictions.classes[positive]
    roc: list[Series] = []
    gains: list[Series] = []
    for name, colour, predictions in lines:
        ranking = Ranking.of(predictions, positive)
        if ranking.has_both:
            thinned = ranking.thinned()
            for curves, (x, y) in ((roc, thinned.roc()), (gains, thinned.gains())):
                curves.append(Series(name=name, colour=colour, x=x.round(4), y=y.round(4)))
    if not roc:
        return []
    return [
        Chart(
            title="ROC curve",
            note=f"For the class “{label}”. Nearer the top left corner is better.",
            x_title="False positive rate (1 - specificity)",
            y_title="Sensitivity",
            percent="xy",
            series=[*roc, NO_MODEL],
        ),
        Chart(
            title="Gains",
            note=f"The share of “{label}” found by taking the likeliest rows first.",
            x_title="Rows taken",
            y_title="Found",
            percent="xy",
            series=[*gains, NO_MODEL],
        ),
    ]


def predicted_against_actual(lines: Sequence[Line]) -> Chart:
    first = lines[0].predictions
    ends = [first.actual.min(), first.actual.max()]
    stride = -(-max(len(line.predictions) for line in lines) // MOST_DOTS)
    dots = [
        Series(
            kind="points", name=name, colour=colour, x=p.actual[::stride], y=p.predicted[::stride]
        )
        for name, colour, p in lines
    ]
    return Chart(
        title="Predicted against actual",
        note="Dots on the dashed line are exactly right."
        + (f" One row in {stride} is drawn." if stride > 1 else ""),
        x_title=f"Actual {first.target}",
        y_title="Predicted",
        series=[*dots, Series(name="Perfect", x=ends, y=ends, guide=True)],
    )


def confusion_table(title: str, predictions: Predictions) -> Table:
    counts = confusion(predictions)
    totals = counts.sum(axis=1)
    correct = np.divide(counts.diagonal(), totals, np.full(len(totals), np.nan), where=totals > 0)
    predicted = [f"→ {label}" for label in predictions.classes]
    frame = pd.DataFrame(counts, pd.Index(predictions.classes, name="Actual"), predicted)
    return Table.of(
        title,
        frame.assign(Correct=correct),
        formats={"Correct": "percent"} | dict.fromkeys(predicted, "count"),
        note="Actual classes run down, predicted classes (→) across.",
        shaded=True,
    )
