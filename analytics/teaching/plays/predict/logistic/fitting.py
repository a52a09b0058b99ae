"""Plays on why the curve is an S, and on finding the one of greatest likelihood."""

from typing import Any

import numpy as np

from analytics.base.options import option
from analytics.teaching.plays.predict.logistic.s_curve import (
    SCurve,
    SCurvePlay,
    newton_lines,
    probability_axis,
    progress,
)
from analytics.teaching.plays.predict.regression.lines import StraightLine
from analytics.teaching.stage.clouds import EDGE
from analytics.teaching.stage.code import lines_of
from analytics.teaching.stage.layers import contour, cursor, grid, shading
from analytics.teaching.stage.marks import Boxes, Dots, Handle, Label, Mark, Polyline, Segments
from analytics.teaching.stage.pictures import Axis, Film, Panel, Picture
from analytics.teaching.stage.play import dragged
from analytics.teaching.textbook.predict.least_squares import least_squares
from analytics.teaching.textbook.predict.logistic import logistic_regression
from analytics.words import percent, with_minus

SHARE = Axis(-0.03, 1.03, percent=True)
# The map of all curves. Across it runs the slope, from -1.5 to 4.5, and up it the constant.
MAP, MIDDLE_SLOPE = grid(36), 1.5


class ExtendTheLine(SCurvePlay):
    x: float = dragged(0.8, -EDGE, EDGE)
    curve: bool = option(False, "S-curve", "Show the curve that logistic regression fits.")

    def show(self) -> Picture:
        line, (across, _, _, classes) = StraightLine.fitted(self.cloud), self.fields
        ends, says = np.array([-self.x, self.x]), line.at(self.x)
        marks: list[Mark] = [
            Boxes(-EDGE, [-1, 1], EDGE, [0, 2], colour="muted", opacity=0.1),
            Segments(self.x, -1, self.x, says, colour="accent", dashed=True),
            Polyline(ends, line.at(ends), colour="accent", width=2.5),
            self.dots(),
            Handle(self.x, says, across.name, sets_x="x", colour="accent"),
        ]
        figures = {
            across.name: across.text(self.x),
            "The line says": with_minus(f"{says:z.0%}"),
        }
        if self.curve:
            marks[1:1] = [self.fitted.mark(), cursor(self.x, self.fitted.at(self.x))]
            figures["The S-curve says"] = percent(self.fitted.at(self.x))
        caption = f"The line's height is read as the probability of “{classes[1]}”."
        if not 0 <= says <= 1:
            caption = f"No probability can be {'below 0%' if says < 0 else 'above 100%'}."
        panel = self.plane("The rows", *marks, y=probability_axis(classes[1], 0.3))
        return Picture(
            [panel], caption, figures, code=lines_of(least_squares, "b = np.linalg", "y_hat = ")
        )


class DragTheCurve(SCurvePlay):
    """The knobs say where the curve passes 10% and 90%."""

    low: float = dragged(-2.6, -EDGE, EDGE)
    high: float = dragged(0.2, -EDGE, EDGE)

    def show(self) -> Picture:
        gap, cloud = self.high - self.low, self.cloud
        slope = 2 * np.log(9) / np.copysign(max(abs(gap), 0.02), gap)
        curve = SCurve(-slope * (self.low + self.high) / 2, slope)
        marks = [
            curve.misses(cloud),
            curve.mark(),
            self.dots(),
            Handle(self.low, 0.1, "Where it is 10%", sets_x="low", colour="accent"),
            Handle(self.high, 0.9, "Where it is 90%", sets_x="high", colour="accent"),
        ]
        given, likelihood = curve.given(cloud), curve.likelihood(cloud)
        side: Any = "below" if likelihood > 0.2 else "above"
        stems = [
            Segments(cloud.x, 0, cloud.x, given, colour=cloud.labels, opacity=0.45),
            Segments(-EDGE, likelihood, EDGE, likelihood, dashed=True),
            Dots(cloud.x, given, colour=cloud.labels),
            Label(EDGE, likelihood, "Likelihood per row", side=side, backed=True),
        ]
        panels = [
            self.plane("Your curve", *marks),
            Panel("Probability given to what happened", self.fields.across.axis, SHARE, stems),
        ]
        worst = given.argmin()
        caption = (
            f"The biggest surprise is a row that is “{self.fields.classes[cloud.labels[worst]]}”. "
            f"Your curve gave that a probability of {percent(given[worst])}."
        )
        figures = {
            "Likelihood per row": percent(likelihood),
            "The best possible": percent(self.fitted.likelihood(cloud)),
        }
        code = lines_of(logistic_regression, "log_odds = ", "height = ")
        return Picture(panels, caption, figures, code=code)


class ClimbTheLikelihood(SCurvePlay):
    def show(self) -> Film:
        cloud, curves = self.cloud, [SCurve(*step.b) for step in self.steps]
        y, x = (np.array(curves) - [0, MIDDLE_SLOPE]).clip(-EDGE, EDGE).T
        hill = self.hill()

        def frame(at: int) -> Picture:
            curve = curves[at]
            former = [one.mark(colour="muted", width=1, opacity=0.6) for one in curves[:at]]
            marks = [*former, curve.misses(cloud, glide=True), curve.mark(glide=True), self.dots()]
            trail = [Polyline(x[: at + 1], y[: at + 1]), Dots(x[:at], y[:at]), cursor(x[at], y[at])]
            across = Axis(-EDGE, EDGE, "Slope", ticks=[(-MIDDLE_SLOPE, "flat"), (2.2, "steep")])
            up = Axis(-EDGE, EDGE, "Height in the middle", ticks=[(-2.5, "low"), (2.5, "high")])
            panels = [
                self.plane("The curve", *marks),
                Panel(
                    "Every curve's likelihood", across, up, hill + trail, note="orange is higher"
                ),
            ]
            figures = {"Steps": str(at), "Likelihood per row": percent(curve.likelihood(cloud))}
            return Picture(panels, progress(self.steps, at), figures, code=newton_lines(at))

        return Film(len(curves), frame, 1)

    def hill(self) -> list[Mark]:
        """The likelihood of the curve at each place on the map, as a share of the best."""
        curves = SCurve(MAP[:, 1:], MAP[:, :1] + MIDDLE_SLOPE)
        shares = curves.likelihood(self.cloud) / self.fitted.likelihood(self.cloud)
        levels = (0.5, 0.7, 0.85, 0.95, 0.99)
        rings = [contour(shares, level, colour="muted", width=1) for level in levels]
        return [shading(shares**4, opacity=0.6), *rings]
