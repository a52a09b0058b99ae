"""Charts and tables of predictions, for one model's parts or for several models."""

from collections.abc import Callable, Sequence
from typing import Any, Literal, NamedTuple

import numpy as np
import pandas as pd

from analytics.arrays import Floats
from analytics.base.report import Chart, Series, Table
from analytics.evaluate.curves import Curve, Ranking
from analytics.evaluate.metrics import confusion
from analytics.evaluate.predictions import Predictions

MOST_DOTS = 1_500


class Line(NamedTuple):
    name: str
    colour: int
    predictions: Predictions


class Plot(NamedTuple):
    curve: Callable[[Ranking], Curve]
    note: str
    y_title: str
    x_title: str = "Rows taken, likeliest first"
    percent: Literal["x", "xy"] = "xy"
    points: Callable[[Ranking], Ranking] = Ranking.thinned


PLOTS = {
    "ROC curve": Plot(
        Ranking.roc,
        "For the class “{}”. Nearer the top left corner is better.",
        "Sensitivity",
        "False positive rate (1 - specificity)",
    ),
    "Gains": Plot(
        Ranking.gains, "The share of “{}” found by taking the likeliest rows first.", "Found"
    ),
    "Lift": Plot(
        Ranking.lift,
        "How many times more “{}” than a random draw finds.",
        "Lift",
        percent="x",
        points=Ranking.by_percentile,
    ),
    "Response": Plot(
        Ranking.response,
        "The share of the rows taken that are “{}”.",
        "Hit rate",
        points=Ranking.by_percentile,
    ),
    "Precision and recall": Plot(
        Ranking.precision_recall,
        "For the class “{}”. Nearer the top right corner is better.",
        "Precision",
        "Recall (sensitivity)",
        points=Ranking.by_percentile,
    ),
    "KS": Plot(Ranking.separation, "The share of “{}” found, less the share of the rest.", "Gap"),
    "Profit": Plot(
        Ranking.profit,
        "Revenue from “{}”, less the cost of every row taken.",
        "Profit",
        percent="x",
    ),
    "ROI": Plot(
        Ranking.roi,
        "Profit from “{}” as a share of the cost.",
        "Return",
        points=Ranking.by_percentile,
    ),
}


def ranking_charts(
    lines: Sequence[Line],
    positive: int,
    titles: Sequence[str] = ("ROC curve", "Gains"),
    amounts: Sequence[Floats | float] = (),
    *,
    best: bool = False,
) -> list[Chart]:
    """None where the rows lack the class, or have no other. `amounts` are the cost and revenue."""
    ranked = [(it, Ranking.of(it.predictions, positive, *amounts)) for it in lines]
    if not (ranked := [(line, ranking) for line, ranking in ranked if ranking.has_both]):
        return []
    layers: list[tuple[dict[str, Any], Ranking]] = [
        ({"name": line.name, "colour": line.colour}, ranking) for line, ranking in ranked
    ]
    rows, chance = ranked[0][0].predictions, Ranking(*(it[[0, -1]] for it in ranked[0][1]))
    layers.append(({"name": "No model", "guide": True}, chance))
    if best:
        layers.append(
            (
                {"name": "Best possible", "dashed": True, "colour": 7},
                _perfect(rows, positive, amounts),
            )
        )

    charts = []
    for title in titles:
        curve, note, y_title, x_title, percent, points = PLOTS[title]
        curves = [(style, *curve(points(ranking))) for style, ranking in layers]
        series = [Series(x=x.round(4), y=y.round(4), **style) for style, x, y in curves]
        note = note.format(rows.classes[positive])
        charts.append(
            Chart(
                title=title,
                note=note,
                x_title=x_title,
                y_title=y_title,
                percent=percent,
                series=series,
            )
        )
    return charts


def _perfect(rows: Predictions, positive: int, amounts: Sequence[Floats | float]) -> Ranking:
    """The ranking of a model that knows the answers: the hits first, or the most profitable rows."""
    cost, revenue = amounts or (0.0, 1.0)
    worth = (rows.actual == positive) * revenue - cost
    knowing = np.broadcast_to(worth[:, None], rows.probabilities.shape)
    return Ranking.of(rows.but(probabilities=knowing), positive, *amounts)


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
