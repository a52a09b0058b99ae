"""Rows that a model has scored, and the charts by which it is judged."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np
import scipy

from analytics.arrays import Floats, Mask
from analytics.base.partition import TEST
from analytics.evaluate.curves import Ranking
from analytics.evaluate.predictions import Predictions
from analytics.teaching.stage.layers import cursor
from analytics.teaching.stage.marks import Area, Boxes, Handle, Label, Mark, Polyline, Segments
from analytics.teaching.stage.pictures import Axis, Panel
from analytics.teaching.textbook.judge import roc
from analytics.words import percent

CUSTOMERS, BINS = 1_000, 50
REVENUE = 10
EDGES = np.linspace(0, 1, BINS + 1).round(2)  # of the bars, and the cut-offs that can be chosen
DIAGONAL = Polyline([0, 1], [0, 1], colour="muted", width=1.2, dashed=True)


def bell(rows: int) -> Floats:
    """Evenly spaced quantiles of the normal distribution: a sample with no luck in it."""
    return np.asarray(scipy.special.ndtri((np.arange(rows) + 0.5) / rows))


def share_axis(title: str) -> Axis:
    return Axis(-0.03, 1.04, title, percent=True)


def roc_panel(*marks: Mark, **settings: Any) -> Panel:
    axes = share_axis("False positive rate"), share_axis("Sensitivity")
    return Panel("ROC curve", *axes, [DIAGONAL, *marks], **settings)


def area_under(x: Floats, y: Floats) -> Area:
    return Area(np.append(x, 1), np.append(y, 0), colour="accent", opacity=0.15)


@dataclass(frozen=True)
class ScoreSheet:
    scores: Floats
    positive: Mask
    classes: tuple[str, str] = ("Stays", "Quits")

    @classmethod
    def of_customers(cls, share: float = 0.4) -> Self:
        """Each score is the true chance of quitting, given a sign that is 1 higher for quitters."""
        quitters = round(share * CUSTOMERS)
        signs = np.append(bell(quitters) + 0.5, bell(CUSTOMERS - quitters) - 0.5)
        return cls(
            scipy.special.expit(signs + scipy.special.logit(share)), np.arange(CUSTOMERS) < quitters
        )

    @cached_property
    def ranking(self) -> Ranking:
        size, chances = len(self.scores), np.column_stack([1 - self.scores, self.scores])
        rows = np.arange(size), np.full(size, TEST), np.ones(size)
        answers = 1 * self.positive, chances.argmax(axis=1), chances
        return Ranking.of(Predictions("", self.classes, 1, *rows, *answers), 1)

    def confusion(self, cutoff: float) -> tuple[int, int, int, int]:
        return roc.confusion(self.scores, self.positive, cutoff)

    def rates(self, cutoff: float) -> dict[str, str]:
        found, missed, alarms, cleared = self.confusion(cutoff)
        return {
            "Share found (sensitivity)": percent(found / (found + missed)),
            "Share cleared (specificity)": percent(cleared / (cleared + alarms)),
        }

    def accuracy(self, cutoff: float) -> float:
        found, _, _, cleared = self.confusion(cutoff)
        return (found + cleared) / len(self.scores)

    def profit(self, cutoff: float, cost: float) -> float:
        found, _, alarms, _ = self.confusion(cutoff)
        return REVENUE * found - cost * (found + alarms)

    def bars(self, cutoff: float = 0) -> Boxes:
        """A histogram of each class: positives upwards. Bars below the cut-off are pale."""
        classes = self.positive, ~self.positive
        counts = np.array([np.histogram(self.scores[own], EDGES)[0] for own in classes])
        # Even a single row must be seen.
        heights = np.maximum(0.72 * counts / counts.max(), 0.02 * (counts > 0)) * [[1], [-1]]
        left = np.tile(EDGES[:-1], 2)
        style: Any = {"colour": np.repeat([1, 0], BINS), "opacity": np.where(left < cutoff, 0.4, 1)}
        return Boxes(left + 0.001, 0, left + 1 / BINS - 0.001, heights.ravel(), **style)

    def score_panel(self, *marks: Mark) -> Panel:
        down = Axis(-1, 1, "Really", ticks=[(-0.4, self.classes[0]), (0.4, self.classes[1])])
        middle = Segments(0, 0, 1, 0, colour="muted", width=1)
        return Panel("Rows with each score", Axis(0, 1, "Score"), down, [middle, *marks])

    def cut_panel(self, cutoff: float, fixed: bool = False) -> Panel:
        """The cut-off and the axis make four quarters, which are the confusion matrix."""
        words = "{:,} found", "{:,} missed", "{:,} false alarms", "{:,} cleared"
        corners = (1, 0.88), (0, 0.88), (1, -0.88), (0, -0.88)
        marks: list[Mark] = [self.bars(cutoff), Segments(cutoff, -1, cutoff, 1, width=2)]
        for text, rows, (x, y) in zip(words, self.confusion(cutoff), corners, strict=True):
            style: Any = {"side": "left" if x else "right", "colour": int(y > 0)}
            marks.append(Label(x, y, text.format(rows), bold=True, backed=True, **style))
        if not fixed:
            marks.append(Handle(cutoff, 0.55, "The cut-off", sets_x="cutoff", colour="accent"))
        return self.score_panel(*marks)

    def matrix_panel(self, cutoff: float) -> Panel:
        """Its cells lie as the quarters of `cut_panel` do."""
        names = "true\npositives", "false\nnegatives", "false\npositives", "true\nnegatives"
        x, y = np.array([1, 0, 1, 0]), np.array([1, 1, 0, 0])
        marks: list[Mark] = [
            Boxes(x, y, x + 1, y + 1, colour=y, opacity=0.1 + 0.22 * x, outline="paper")
        ]
        for name, rows, left, low in zip(names, self.confusion(cutoff), x, y, strict=True):
            marks.append(Label(left + 0.5, low + 0.5, f"{rows:,}\n{name}", bold=left != low))
        ticks = list(zip((0.5, 1.5), self.classes, strict=True))
        axes = Axis(0, 2, "Predicted", ticks=ticks), Axis(0, 2, "Really", ticks=ticks)
        return Panel("Confusion matrix", *axes, marks)

    def curve_panel(self, cutoff: float) -> Panel:
        (x, y), at = self.ranking.roc(), self.ranking.index_of(cutoff)
        curve = Polyline(*self.ranking.thinned().roc(), colour="accent", width=2.5)
        return roc_panel(curve, cursor(x[at], y[at]), note=f"AUC {self.ranking.auc():.2f}")

    def profit_panel(self, cutoff: float, cost: float, lowest: float = 0) -> Panel:
        """The profit at each cut-off from `lowest` up."""
        cutoffs = EDGES[lowest <= EDGES]
        profits = [self.profit(one, cost) for one in cutoffs]
        marks = [
            Segments(0, 0, 1, 0, colour="muted", width=1),
            Polyline(cutoffs, profits, colour="accent", width=2.5),
            cursor(cutoff, self.profit(cutoff, cost)),
        ]
        most = (REVENUE - cost) * float(self.positive.sum())
        return Panel("Profit", Axis(-0.02, 1.02, "Cut-off"), Axis(-0.4 * most, most), marks)
