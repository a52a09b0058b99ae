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

MAX_DOTS = 1_500
OUTCOMES = (("true positive", "false negative"), ("false positive", "true negative"))
SEPARATION: dict[str, Callable[[Ranking], float]] = {
    "Gini": Ranking.gini,
    "KS": Ranking.ks_distance,
    "Mahalanobis distance": Ranking.mahalanobis_distance,
}


class Line(NamedTuple):
    """Predictions that are drawn as one series: a model's, or those for one part of the data."""

    name: str
    colour: int
    predictions: Predictions

    def series(self, x: Any, y: Any, **style: Any) -> Series:
        return Series(name=self.name, colour=self.colour, x=x, y=y, **style)


class Plot(NamedTuple):
    title: str
    curve: Callable[[Ranking], Curve]
    note: str  # with a slot for the positive class
    y_title: str
    points: Callable[[Ranking], Ranking] = Ranking.by_percentile
    percent: Literal["x", "xy"] = "xy"
    x_title: str = "Rows taken, likeliest first"


ROC = Plot(
    "ROC curve",
    Ranking.roc,
    "For the class “{}”. Nearer the top left corner is better.",
    "Sensitivity",
    Ranking.thinned,
    x_title="False positive rate (1 - specificity)",
)
PRECISION_RECALL = Plot(
    "Precision and recall",
    Ranking.precision_recall,
    "For the class “{}”. Nearer the top right corner is better.",
    "Precision",
    x_title="Recall (sensitivity)",
)
GAINS = Plot(
    "Gains",
    Ranking.gains,
    "The share of “{}” found by taking the likeliest rows first.",
    "Found",
    Ranking.thinned,
)
LIFT = Plot(
    "Lift", Ranking.lift, "How many times more “{}” than a random draw finds.", "Lift", percent="x"
)
RESPONSE = Plot(
    "Response", Ranking.response, "The share of the rows taken that are “{}”.", "Hit rate"
)
KS = Plot(
    "KS", Ranking.ks, "The share of “{}” found, less the share of the rest.", "Gap", Ranking.thinned
)
PROFIT = Plot(
    "Profit",
    Ranking.profit,
    "Revenue from “{}”, less the cost of every row taken.",
    "Profit",
    Ranking.thinned,
    percent="x",
)
ROI = Plot("ROI", Ranking.roi, "Profit from “{}” as a share of the cost.", "Return")


def ranking_charts(
    lines: Sequence[Line],
    positive: int,
    plots: Sequence[Plot] = (ROC, GAINS),
    amounts: Sequence[Floats | float] = (),
    *,
    best: bool = False,
) -> list[Chart]:
    """A chart for each plot, if the rows have both classes. `amounts` are the cost and revenue."""
    ranked = [(line, Ranking.of(line.predictions, positive, *amounts)) for line in lines]
    if not (ranked := [(line, ranking) for line, ranking in ranked if ranking.has_both_classes]):
        return []
    layers: list[tuple[dict[str, Any], Ranking]] = [
        ({"name": line.name, "colour": line.colour}, ranking) for line, ranking in ranked
    ]
    rows, chance = ranked[0][0].predictions, Ranking(*(totals[[0, -1]] for totals in ranked[0][1]))
    layers.append(({"name": "Baseline", "guide": True}, chance))
    if best:
        perfect = _perfect(rows, positive, amounts)
        layers.append(({"name": "Best possible", "dashed": True, "colour": 7}, perfect))

    charts = []
    for title, curve, note, y_title, points, percent, x_title in plots:
        curves = [(style, *curve(points(ranking))) for style, ranking in layers]
        series = [Series(x=x.round(4), y=y.round(4), **style) for style, x, y in curves]
        note = note.format(rows.classes[positive])
        axes: dict[str, Any] = {"x_title": x_title, "y_title": y_title, "percent": percent}
        charts.append(Chart(title=title, note=note, series=series, **axes))
    return charts


def _perfect(rows: Predictions, positive: int, amounts: Sequence[Floats | float]) -> Ranking:
    """The ranking of a model that knows the answers: positives first, or the most profitable rows."""
    cost, revenue = amounts or (0.0, 1.0)
    worth = (rows.actual == positive) * revenue - cost
    scores = np.broadcast_to(worth[:, None], rows.probabilities.shape)
    return Ranking.of(rows.but(probabilities=scores), positive, *amounts)


def predicted_against_actual(lines: Sequence[Line]) -> Chart:
    first = lines[0].predictions
    ends = [first.actual.min(), first.actual.max()]
    stride = -(-max(len(line.predictions) for line in lines) // MAX_DOTS)
    dots = []
    for line in lines:
        rows = line.predictions
        dots.append(line.series(rows.actual[::stride], rows.predicted[::stride], kind="points"))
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
        note="Actual classes run down, predicted classes (→) across. "
        f"The positive class is “{predictions.positive_class}”."
        + " The others all count as negative, even if mistaken for each other."
        * (len(counts) > 2),
        shaded=True,
        captions={name: _outcomes(predictions, guess) for guess, name in enumerate(predicted)},
    )


def _outcomes(rows: Predictions, guess: int) -> list[str]:
    """The name of each cell in a column, with the positive class set against the rest."""
    return [
        OUTCOMES[actual != rows.positive][guess != rows.positive]
        for actual in range(len(rows.classes))
    ]


def separation_table(lines: Sequence[Line]) -> list[Table]:
    """How far apart the scores of the positive class and the rest lie, where there are both."""
    rankings = {name: Ranking.of(rows, rows.positive) for name, _, rows in lines}
    figures = {
        name: [measure(ranking) for measure in SEPARATION.values()]
        for name, ranking in rankings.items()
        if ranking.has_both_classes
    }
    if not figures:
        return []
    frame = pd.DataFrame(figures, pd.Index(list(SEPARATION), name="Measure"))
    note = f"Of “{lines[0].predictions.positive_class}” from the rest. Each is 0 for the baseline."
    return [Table.of("Separation of the classes", frame, note=note)]
