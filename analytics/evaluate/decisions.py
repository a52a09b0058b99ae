"""Acting on the models' scores: evaluation charts, and the choice of a cut-off."""

from collections.abc import Callable, Sequence
from typing import Literal

import numpy as np
import pandas as pd

from analytics.arrays import Floats
from analytics.base.options import option
from analytics.base.report import Block, Chart, Report, Series, Table, View
from analytics.errors import InputError
from analytics.evaluate.aligned import AlignedModels, Question, Stakes
from analytics.evaluate.charts import Line, ranking_charts
from analytics.evaluate.curves import Ranking, calibration
from analytics.evaluate.metrics import auc
from analytics.words import number

PAIRS = {
    "gains": ("Gains", "Lift"),
    "response": ("Response", "KS"),
    "profit": ("Profit", "ROI"),
    "roc": ("ROC curve", "Precision and recall"),
}
FIGURES: dict[str, dict[str, Callable[[Ranking], float]]] = {
    "gains": {
        "Lift at 10%": lambda it: it.lift_at(0.1),
        "Lift at 30%": lambda it: it.lift_at(0.3),
        "Found at 30%": lambda it: 0.3 * it.lift_at(0.3),
    },
    "response": {
        "Hit rate at 10%": lambda it: it.by_percentile().response()[1][9],
        "KS": lambda it: it.separation()[1].max(),
        "Rows taken at the peak": lambda it: it.taken[it.separation()[1].argmax()],
    },
    "profit": {
        "Peak profit": lambda it: it.profits.max(),
        "Rows taken at the peak": lambda it: it.taken[it.profits.argmax()],
        "Cut-off at the peak": lambda it: it.round_cutoff(int(it.profits.argmax())),
    },
    "roc": {
        "AUC": Ranking.auc,
        "Gini": lambda it: 2 * it.auc() - 1,
        "Average precision": Ranking.average_precision,
    },
}
SHARES = ("Found at 30%", "Hit rate at 10%", "Rows taken at the peak")
HINDSIGHT = "The peak is found with hindsight on these rows, so expect a little less from new ones."


class Curves(Question):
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

    def answer(self, bench: AlignedModels) -> Report:
        blocks = (
            _calibration(bench.lines) if self.show == "calibration" else _pair(bench, self.show)
        )
        return Report(sections={self.title: blocks})


class Profit(Stakes, Question):
    title = "Profit"
    needs = "classes"

    def answer(self, bench: AlignedModels) -> Report:
        amounts = self.amounts(bench.lines[0].predictions, bench.fields)
        return Report(sections={self.title: _pair(bench, "profit", amounts, HINDSIGHT)})


class Cutoff(Stakes, Question):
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

    def answer(self, bench: AlignedModels) -> Report:
        rows = bench.lines[0].predictions
        rankings = _rankings(bench, self.amounts(rows, bench.fields))
        cutoffs, models, series = np.union1d(np.linspace(0, 1, 101).round(2), self.cutoff), [], []
        for (name, colour, _), it in zip(bench.lines, rankings, strict=True):
            place, profits = it.place_of(self.cutoff), it.profits
            hits, misses = it.hits[place], it.misses[place]
            counts = [[hits, it.hits[-1] - hits], [misses, it.misses[-1] - misses]]
            models.append(
                {"name": name, "colour": colour, "counts": counts, "profit": profits[place]}
            )
            along = profits[[it.place_of(cutoff) for cutoff in cutoffs]]
            series.append(Series(name=name, colour=colour, x=cutoffs, y=along))
        ends = [extreme(extreme(it.y) for it in series) for extreme in (min, max)]
        note = "The dashed line is the slider."
        if not self.named_fields() and self.cost < self.revenue:
            note += (
                f" True probabilities would break even at {number(self.cost / self.revenue, 2)}."
            )
        label = rows.classes[rows.positive]
        other = rows.classes[1 - rows.positive] if len(rows.classes) == 2 else "the rest"
        title = f"Acting where the probability of “{label}” is at least {self.cutoff:.12g}"
        blocks: list[Block] = [
            View(kind="cutoff", title=title, data={"models": models, "classes": [label, other]}),
            Chart(
                title="Profit by cut-off",
                note=note,
                x_title="Cut-off",
                y_title=f"Profit, {bench.rows_name}",
                series=[*series, Series(x=[self.cutoff] * 2, y=ends, guide=True)],
                wide=True,
            ),
        ]
        return Report(sections={self.title: blocks})


def _pair(
    bench: AlignedModels, kind: str, amounts: Sequence[Floats | float] = (), note: str = ""
) -> list[Block]:
    """Two charts, and the figures that sum them up."""
    lines, rankings = bench.lines, _rankings(bench, amounts)
    figures = pd.DataFrame(
        {name: [float(of(it)) for it in rankings] for name, of in FIGURES[kind].items()},
        pd.Index([line.name for line in lines], name="Model"),
    )
    rows = lines[0].predictions
    if kind == "roc" and len(rows.classes) > 2:  # plain "AUC" is the mean over the classes
        label = f"“{rows.classes[rows.positive]}”"
        figures = figures.add_suffix(f" for {label}")
        figures["AUC"] = [auc(line.predictions) for line in lines]
        note = f"The charts set {label} against the rest. AUC alone is the mean over all classes."
    formats = dict.fromkeys(SHARES, "percent") | {"Cut-off at the peak": "fine"}
    return [
        *ranking_charts(lines, rows.positive, PAIRS[kind], amounts, best=True),
        Table.of(f"On the {bench.rows_name}", figures, formats=formats, note=note),
    ]


def _rankings(bench: AlignedModels, amounts: Sequence[Floats | float]) -> list[Ranking]:
    rows = bench.lines[0].predictions
    rankings = [Ranking.of(line.predictions, rows.positive, *amounts) for line in bench.lines]
    if not rankings[0].has_both:
        raise InputError(
            f"{'All' if rankings[0].hits[-1] else 'None'} of the {bench.rows_name} are "
            f"“{rows.classes[rows.positive]}”. Choose another class or other rows."
        )
    return rankings


def _calibration(lines: Sequence[Line]) -> list[Block]:
    curves, spreads, brier = [], [], []
    edges = np.linspace(0, 1, 11)
    for name, colour, p in lines:
        scores, (promised, found) = p.probabilities[:, p.positive], calibration(p, p.positive)
        curves.append(Series(name=name, colour=colour, x=promised, y=found))
        shares = np.histogram(scores.clip(0, 1), edges, weights=p.weights)[0] / p.weights.sum()
        spreads.append(Series(kind="bars", name=name, colour=colour, x=edges[1:] - 0.05, y=shares))
        brier.append(np.average((scores - (p.actual == p.positive)) ** 2, weights=p.weights))
    rows = lines[0].predictions
    x_title = f"Probability of “{rows.classes[rows.positive]}”"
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
            series=spreads,
        ),
        Table.of("Quality of the probabilities", pd.DataFrame({"Brier score": brier}, names)),
    ]
