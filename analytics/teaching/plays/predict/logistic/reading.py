"""Plays on using a fitted S-curve: reading its odds, and turning it into decisions."""

from typing import Literal

import numpy as np

from analytics.arrays import Floats, Ints
from analytics.base.options import option
from analytics.teaching.plays.predict.logistic.s_curve import ALONG, SCurvePlay
from analytics.teaching.stage.clouds import EDGE
from analytics.teaching.stage.code import lines_of
from analytics.teaching.stage.layers import cursor
from analytics.teaching.stage.marks import Boxes, Dots, Handle, Label, Mark, Polyline, Segments
from analytics.teaching.stage.pictures import Axis, Panel, Picture
from analytics.teaching.stage.play import dragged, slider
from analytics.teaching.stage.point_plays import Size
from analytics.teaching.textbook.predict.logistic import logistic_regression
from analytics.words import count, number, with_minus

FIRST_CUTOFF, REVENUE = 0.5, 10
LARGEST_LOG_ODDS = 30  # beyond this, the odds are too long to write
HIGHEST_ODDS_SHOWN = 30


class StepTheOdds(SCurvePlay):
    x: float = dragged(0.4, -EDGE, EDGE - 1)
    scale: Literal["odds", "log_odds"] = option(
        "odds",
        "Beside it",
        "Another way to write the same probabilities.",
        labels={"log_odds": "Log odds"},
    )

    def show(self) -> Picture:
        curve, across = self.fitted, self.fields.across
        step = float(f"{0.7 * across.unit:.1g}")  # a round number, in the field's own units
        x = self.x + np.array([0, step / across.unit])
        p, odds = curve.at(x), _odds(curve.log_odds(x))
        knob = Handle(self.x, p[0], "The start of the step", sets_x="x", colour="accent")
        plane = self.plane("Probability", curve.mark(), self.dots(), *_stair(x, p), knob)
        ratio = number(float(_odds(curve.slope * step / across.unit)), 3)
        figures = {
            "Probability": f"{p[0]:.0%} → {p[1]:.0%}",
            "Odds": f"{number(odds[0], 3)} → {number(odds[1], 3)}",
            "Added to the odds": with_minus(number(odds[1] - odds[0], 3)),
            "Odds multiplied by": ratio,
        }
        caption = (
            f"The step adds {number(step)} to {across.name}, from {across.text(x[0])} "
            f"to {across.text(x[1])}."
        )
        code = lines_of(logistic_regression, "log_odds = ", "p = 1 /")
        return Picture([plane, self.beside(x)], caption, figures, code=code)

    def beside(self, x: Floats) -> Panel:
        whole, stair = self.fitted.log_odds(ALONG), self.fitted.log_odds(x)
        title, axis = "Log odds", Axis(-6, 6)
        if self.scale == "odds":
            whole, stair = np.minimum(_odds(whole), 99), np.minimum(_odds(stair), 99)
            top = min(whole.max(), HIGHEST_ODDS_SHOWN)
            title, axis = "Odds", Axis(-0.03 * top, 1.05 * top)
        marks = [Polyline(ALONG, whole, width=2.5), *_stair(x, stair)]
        return Panel(title, self.fields.across.axis, axis, marks)


def _odds(log_odds: Floats | float) -> Floats:
    return np.asarray(np.exp(np.clip(log_odds, -LARGEST_LOG_ODDS, LARGEST_LOG_ODDS)))


def _stair(x: Floats, y: Floats) -> list[Mark]:
    """One step along, and what it does to the height."""
    corner = Polyline(x[[0, 1, 1]], y[[0, 0, 1]], colour="accent", width=3)
    return [corner, Dots(x, y, colour="accent", size=1.3)]


class MoveTheCutoff(SCurvePlay):
    shape: str = "Rare"
    size: Size = 120
    cutoff: float = dragged(FIRST_CUTOFF, 0, 1, 0.01)
    cost: int = slider(
        2, "Cost of an offer", f"An offer to the right row brings in {REVENUE}.", 1, REVENUE - 1
    )

    def offers(self, cutoffs: Floats) -> Floats:
        """Cut-offs by classes: how many new rows have at least that probability."""
        is_offered = self.fitted.at(self.new.x) >= cutoffs[:, None]
        return np.asarray(is_offered @ np.eye(2)[self.new.labels])

    def show(self) -> Picture:
        # The profit is drawn only as far as the student has gone, so its peak has to be found.
        cutoffs = np.linspace(FIRST_CUTOFF, self.cutoff, 41)
        offers, totals = self.offers(cutoffs), np.bincount(self.new.labels, minlength=2)
        profits = offers @ [-self.cost, REVENUE - self.cost]
        curve, name = self.fitted, self.fields.classes[1]
        offered = ALONG[curve.at(ALONG) >= self.cutoff]
        marks = [
            Boxes(offered[:1], -1, offered[-1:], 2, colour="accent", opacity=0.12),
            Segments(-EDGE, self.cutoff, EDGE, self.cutoff, colour="accent", width=2),
            curve.mark(),
            self.dots(),
            Handle(-2.4, self.cutoff, "The cut-off", sets_y="cutoff", colour="accent"),
        ]
        most = max(totals[1], 1) * (REVENUE - self.cost)
        up = Axis(-0.1 * most, most)
        trail = [
            Polyline(cutoffs, profits, colour="accent", width=2.5),
            cursor(self.cutoff, max(profits[-1], up.low)),
        ]
        panels = [
            self.plane("Shaded rows get an offer", *marks),
            Panel("Profit", Axis(0, 1, "Cut-off", percent=True), up, trail),
            self.matrix(offers[-1], totals),
        ]
        caption = (
            f"Offers made: {offers[-1].sum():.0f}, at {self.cost} each. "
            f"Those that reach “{name}”: {offers[-1, 1]:.0f}, which bring in {REVENUE} each."
        )
        profit = with_minus(f"{profits[-1]:z,.0f}")
        return Picture(panels, caption, {"Cut-off": f"{self.cutoff:.0%}", "Profit": profit})

    def matrix(self, offers: Floats, totals: Ints) -> Panel:
        """The confusion matrix, with each cell as dark as its share of the class."""
        counts = np.column_stack([offers, totals - offers]).ravel()
        label, column = np.divmod(np.arange(4), 2)
        shades = 0.08 + 0.5 * counts / np.maximum(totals[label], 1)
        cells = Boxes(
            column, label, column + 1, label + 1, colour=label, opacity=shades, outline="paper"
        )
        texts = [
            Label(x + 0.5, y + 0.5, f"{n:.0f}", bold=True)
            for x, y, n in zip(column, label, counts, strict=True)
        ]
        across = Axis(0, 2, ticks=[(0.5, "Offer"), (1.5, "No offer")])
        up = Axis(0, 2, ticks=list(zip((0.5, 1.5), self.fields.classes, strict=True)))
        rows = count(totals.sum(), "new row")
        return Panel("Confusion matrix", across, up, [cells, *texts], note=rows)
