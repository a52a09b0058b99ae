"""Plays on one cut-off: the mistakes that it makes, the baseline, and what it is worth."""

from typing import Any, Literal

import numpy as np
from numpy.random import Generator

from analytics.base.options import option
from analytics.teaching.plays.judge.judging.score_sheet import REVENUE, ScoreSheet
from analytics.teaching.stage.code import lines_of
from analytics.teaching.stage.layers import GRID, bar_chart, contour, shading, share_axis
from analytics.teaching.stage.pictures import Picture
from analytics.teaching.stage.play import Play, dragged, slider
from analytics.teaching.stage.point_plays import TwoClassPlay
from analytics.teaching.stage.shapes import TWO_CLASSES, Shaped, blobs
from analytics.teaching.textbook.judge import roc
from analytics.words import count, percent, with_minus

COST_HELP = f"Each row that is found brings in {REVENUE}."


class CountTheMistakes(Play):
    cutoff: float = dragged(0.5, 0, 1, 0.02)

    def show(self) -> Picture:
        rows = ScoreSheet.of_customers()
        found, missed, alarms, _ = rows.confusion(self.cutoff)
        caption = (
            f"A cut-off of {self.cutoff:.2f} finds {found} of the {found + missed} who quit "
            f"(true positives), and raises {count(alarms, 'false alarm')} (false positives)."
        )
        panels = [rows.cut_panel(self.cutoff), rows.matrix_panel(self.cutoff)]
        code = lines_of(roc.confusion)
        return Picture(panels, caption, rows.rates(self.cutoff), layout="AAAAABBB", code=code)


class BeatTheBaseline(Play):
    quitters: int = slider(40, "Quitters (%)", "How common the class is.", 1, 50)

    def show(self) -> Picture:
        rows = ScoreSheet.of_customers(self.quitters / 100)
        found, missed, *_ = rows.confusion(0.5)
        shares = [rows.accuracy(0.5), 1 - self.quitters / 100]
        names, texts = ["The model", "Baseline"], list(map(percent, shares))
        axis = share_axis(1.4)
        panels = [
            rows.cut_panel(0.5, fixed=True),
            bar_chart("Accuracy", names, shares, axis, texts, ["accent", "muted"]),
        ]
        figures = {
            "Accuracy": texts[0],
            "Lead over the baseline": f"{100 * (shares[0] - shares[1]):.1f} points",
            "Quitters found": f"{found} of {found + missed}",
        }
        caption = f"With no model, guessing “Stays” for everyone is right {texts[1]} of the time."
        return Picture(panels, caption, figures, layout="AAAAABBB", code=lines_of(roc.confusion))


class PriceTheCutoff(Play):
    cutoff: float = dragged(0.7, 0, 1, 0.02)
    cost: float = slider(2, "Cost of a call", COST_HELP, 1, 8)

    def show(self) -> Picture:
        rows = ScoreSheet.of_customers()
        found, _, alarms, _ = rows.confusion(self.cutoff)
        panels = [
            rows.cut_panel(self.cutoff),
            rows.matrix_panel(self.cutoff),
            rows.profit_panel(self.cutoff, self.cost, lowest=self.cutoff),
            rows.curve_panel(self.cutoff),
        ]
        figures = {
            "Cut-off": f"{self.cutoff:.2f}",
            "Profit": _money(rows.profit(self.cutoff, self.cost)),
            "Accuracy": percent(rows.accuracy(self.cutoff)),
        }
        calls = found + alarms
        caption = (
            f"You pay {self.cost * calls:,.0f} for {count(calls, 'call')}, "
            f"and earn {REVENUE * found:,} from the {count(found, 'quitter')} among them."
        )
        layout = "AAAABBB;CCCCDDD"
        return Picture(panels, caption, figures, layout=layout, code=lines_of(roc.confusion))


def overlap(random: Generator, n: int, noise: float) -> Shaped:
    """Blobs so close that no cut-off can part them."""
    x, y, label = blobs(random, n, 0.3 + noise)
    return x - (label - 0.5), y - (label - 0.5), label


class JudgeAModel(TwoClassPlay):
    """The model learns from the points on show. Everything else is of the new rows."""

    shapes = {"Overlap": overlap, **TWO_CLASSES}

    method: Literal["logistic", "random_forest"] = option(
        "logistic",
        "Method",
        "It gives the scores.",
        labels={"logistic": "Logistic", "random_forest": "Forest"},
    )
    chart: Literal["roc", "profit", "matrix"] = option(
        "roc",
        "Chart",
        "Each is of the new rows.",
        labels={"roc": "ROC", "profit": "Profit", "matrix": "Matrix"},
    )
    cost: float = slider(4, "Cost of acting", COST_HELP, 1, 8)
    cutoff: float = dragged(0.5, 0, 1, 0.02)

    def lack(self) -> str:
        if lack := super().lack():
            return lack
        return "The new rows lack a class. Add more points." if np.ptp(self.new.labels) == 0 else ""

    def show(self) -> Picture:
        model, cutoff = self.fit(self.method), self.cutoff
        scores, chances = (model.estimate(xy)[:, 1] for xy in (self.new.xy, GRID))
        rows = ScoreSheet(scores, self.new.labels == 1, self.fields.classes)
        if self.chart == "profit":
            chart = rows.profit_panel(cutoff, self.cost)
        else:
            chart = rows.curve_panel(cutoff) if self.chart == "roc" else rows.matrix_panel(cutoff)
        marks = shading(2 * chances - 1), contour(chances, cutoff), self.dots()
        panels = [self.plane("The model", *marks), rows.cut_panel(cutoff), chart]
        figures = {
            "Accuracy": percent(rows.accuracy(cutoff)),
            **rows.rates(cutoff),
            "Profit": _money(rows.profit(cutoff, self.cost)),
        }
        caption = (
            f"The line on the plane is where the score is {cutoff:.2f}. "
            f"The charts and figures are of {count(len(scores), 'new row')}."
        )
        return Picture(panels, caption, figures, layout="AB;AC", code=lines_of(roc.confusion))

    def in_build(self) -> tuple[str, dict[str, Any]]:
        return self.method, {"cutoff": self.cutoff}


def _money(amount: float) -> str:
    return with_minus(f"{amount:,.0f}")
