"""Acting on the models' scores: evaluation charts, and the choice of a cut-off."""

from collections.abc import Callable, Sequence
from typing import Literal

import numpy as np
import pandas as pd

from analytics.arrays import Floats
from analytics.base.options import option
from analytics.base.report import Block, Chart, Report, Series, Table, View
from analytics.errors import InputError
from analytics.evaluate import charts
from analytics.evaluate.aligned import AlignedModels, BoardQuestion, CostAndRevenue
from analytics.evaluate.charts import Line
from analytics.evaluate.curves import Ranking, calibration
from analytics.evaluate.metrics import auc
from analytics.words import number

PLOTS = {
    "gains": (charts.GAINS, charts.LIFT),
    "response": (charts.RESPONSE, charts.KS),
    "profit": (charts.PROFIT, charts.ROI),
    "roc": (charts.ROC, charts.PRECISION_RECALL),
}
FIGURES: dict[str, dict[str, Callable[[Ranking], float]]] = {
    "gains": {
        "Lift at 10%": lambda ranking: ranking.lift_at(0.1),
        "Lift at 30%": lambda ranking: ranking.lift_at(0.3),
        "Found at 30%": lambda ranking: 0.3 * ranking.lift_at(0.3),
    },
    "response": {
        "Hit rate at 10%": lambda ranking: ranking.by_percentile().response()[1][9],
        "KS": Ranking.ks_distance,
        "Mahalanobis distance": Ranking.mahalanobis_distance,
        "Rows taken at the peak": lambda ranking: ranking.share_selected[ranking.ks()[1].argmax()],
    },
    "profit": {
        "Peak profit": lambda ranking: ranking.profits.max(),
        "Rows taken at the peak": lambda ranking: ranking.share_selected[ranking.profits.argmax()],
        "Cut-off at the peak": lambda ranking: ranking.round_cutoff(int(ranking.profits.argmax())),
    },
    "roc": {
        "AUC": Ranking.auc,
        "Gini": Ranking.gini,
        "Average precision": Ranking.average_precision,
    },
}
SHARES = ("Found at 30%", "Hit rate at 10%", "Rows taken at the peak")
ONLY_EXPLORES = (
    "Here the slider takes the place of any cut-off of a model's own, and changes no model. "
    "To keep one, open the model and explore “Cut-off”."
)
HINDSIGHT = "The peak is found with hindsight on these rows, so expect a little less from new ones."


class Curves(BoardQuestion):
    title = "Charts"
    needs = "classes"

    show: Literal["gains", "response", "roc", "calibration"] = option(
        "gains",
        "Show",
        "Each chart takes the rows in order of their probability of the class.",
        labels={
            "gains": "Gains and lift",
            "response": "Response and KS",
            "roc": "ROC and precision-recall",
        },
    )

    def answer(self, aligned: AlignedModels) -> Report:
        if self.show == "calibration":
            return self.report(*_calibration(aligned.lines))
        return self.report(*_chart_pair(aligned, self.show))


class Profit(CostAndRevenue, BoardQuestion):
    title = "Profit"
    needs = "classes"

    def answer(self, aligned: AlignedModels) -> Report:
        amounts = self.amounts(aligned.rows, aligned.fields)
        return self.report(*_chart_pair(aligned, "profit", amounts, HINDSIGHT))


class Cutoff(CostAndRevenue, BoardQuestion):
    title = "Cut-off"
    needs = "classes"

    cutoff: float = option(
        0.5,
        "Cut-off",
        "Act on a row when its probability of the class is at least this.",
        ge=0,
        le=1,
        widget="slider",
    )

    def answer(self, aligned: AlignedModels) -> Report:
        rows = aligned.rows
        rankings = _rankings(aligned, self.amounts(rows, aligned.fields))
        cutoffs, models, series = np.union1d(np.linspace(0, 1, 101).round(2), self.cutoff), [], []
        for (name, colour, _), ranking in zip(aligned.lines, rankings, strict=True):
            counts, profits = ranking.confusion_at(self.cutoff), ranking.profits
            profit = profits[ranking.index_of(self.cutoff)]
            models.append({"name": name, "colour": colour, "counts": counts, "profit": profit})
            along = profits[[ranking.index_of(cutoff) for cutoff in cutoffs]]
            series.append(Series(name=name, colour=colour, x=cutoffs, y=along))
        ends = [min(min(line.y) for line in series), max(max(line.y) for line in series)]
        note = "The dashed line is the slider."
        if not self.named_fields() and self.cost < self.revenue:
            break_even = number(self.cost / self.revenue, 2)
            note += f" True probabilities would break even at {break_even}."
        label = rows.positive_class
        other = rows.classes[1 - rows.positive] if len(rows.classes) == 2 else "the rest"
        title = f"Acting where the probability of “{label}” is at least {self.cutoff:.12g}"
        return self.report(
            View(
                kind="cutoff",
                title=title,
                note=ONLY_EXPLORES,
                data={"models": models, "classes": [label, other]},
            ),
            Chart(
                title="Profit by cut-off",
                note=note,
                x_title="Cut-off",
                y_title=f"Profit, {aligned.rows_name}",
                series=[*series, Series(x=[self.cutoff] * 2, y=ends, guide=True)],
                wide=True,
            ),
        )


def _chart_pair(
    aligned: AlignedModels, kind: str, amounts: Sequence[Floats | float] = (), note: str = ""
) -> list[Block]:
    """Two charts, and the figures that sum them up."""
    lines, rows, rankings = aligned.lines, aligned.rows, _rankings(aligned, amounts)
    figures = pd.DataFrame(
        {name: [float(figure(own)) for own in rankings] for name, figure in FIGURES[kind].items()},
        pd.Index([line.name for line in lines], name="Model"),
    )
    if kind == "roc" and len(rows.classes) > 2:  # plain "AUC" is the mean over the classes
        label = f"“{rows.positive_class}”"
        figures = figures.add_suffix(f" for {label}")
        figures["AUC"] = [auc(line.predictions) for line in lines]
        note = f"The charts set {label} against the rest. AUC alone is the mean over all classes."
    formats = dict.fromkeys(SHARES, "percent") | {"Cut-off at the peak": "fine"}
    return [
        *charts.ranking_charts(lines, rows.positive, PLOTS[kind], amounts, best=True),
        Table.of(f"On the {aligned.rows_name}", figures, formats=formats, note=note),
    ]


def _rankings(aligned: AlignedModels, amounts: Sequence[Floats | float]) -> list[Ranking]:
    rows = aligned.rows
    rankings = [Ranking.of(line.predictions, rows.positive, *amounts) for line in aligned.lines]
    if not rankings[0].has_both_classes:
        raise InputError(
            f"{'All' if rankings[0].tp[-1] else 'None'} of the {aligned.rows_name} are "
            f"“{rows.positive_class}”. Choose another class or other rows."
        )
    return rankings


def _calibration(lines: Sequence[Line]) -> list[Block]:
    curves, bars, brier = [], [], []
    edges = np.linspace(0, 1, 11)
    for line in lines:
        rows = line.predictions
        scores, weights = rows.probabilities[:, rows.positive], rows.weights
        curves.append(line.series(*calibration(rows, rows.positive)))
        shares = np.histogram(scores.clip(0, 1), edges, weights=weights)[0] / weights.sum()
        bars.append(line.series(edges[1:] - 0.05, shares, kind="bars"))
        brier.append(np.average((scores - (rows.actual == rows.positive)) ** 2, weights=weights))
    x_title = f"Probability of “{rows.positive_class}”"
    names = pd.Index([line.name for line in lines], name="Model")
    return [
        Chart(
            title="Calibration",
            note="On the dashed line, a probability means what it says.",
            x_title=x_title,
            y_title="Share that really are",
            percent="xy",
            series=[*curves, Series(name="Best possible", x=[0, 1], y=[0, 1], guide=True)],
        ),
        Chart(
            title="Propensities",
            note="A decisive model puts its rows near the two ends.",
            x_title=x_title,
            y_title="Share of rows",
            percent="xy",
            series=bars,
        ),
        Table.of("Quality of the probabilities", pd.DataFrame({"Brier score": brier}, names)),
    ]
