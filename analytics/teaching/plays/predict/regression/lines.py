"""Plays on a straight line: its squared errors, R-squared, and an outlier's pull."""

from typing import Any, NamedTuple, Self

import numpy as np

from analytics.arrays import Floats
from analytics.teaching.stage.clouds import EDGE, Cloud, Fields, FieldScale, Position, trained
from analytics.teaching.stage.code import lines_of
from analytics.teaching.stage.layers import bar_chart, cursor
from analytics.teaching.stage.marks import Boxes, Dots, Handle, Label, Mark, Polyline, Segments
from analytics.teaching.stage.pictures import Axis, Film, Panel, Picture
from analytics.teaching.stage.play import dragged
from analytics.teaching.stage.point_plays import CurvePlay, Size
from analytics.teaching.stage.shapes import CURVES, Shaped
from analytics.teaching.textbook.predict.least_squares import least_squares
from analytics.words import number, with_minus

KNOB = 2.75  # how far from the middle a line's knobs are
ENDS = np.array([-EDGE, EDGE])
FLATS = Fields(FieldScale("Floor area", 80, 18), FieldScale("Rent", 1000, 200))


class StraightLine(NamedTuple):
    constant: float
    slope: float

    @classmethod
    def fitted(cls, cloud: Cloud) -> Self:
        model = trained("linear", cloud.xy[:, :1], cloud.y)
        at_zero, at_one = model.estimate(np.array([[0.0], [1.0]]))
        return cls(at_zero, at_one - at_zero)

    def at(self, x: Any) -> Any:
        return self.constant + self.slope * x

    def residuals(self, cloud: Cloud) -> Floats:
        return np.asarray(cloud.y - self.at(cloud.x))

    def squared_error(self, cloud: Cloud) -> float:
        return float(np.sum(self.residuals(cloud) ** 2))

    def mark(self, **style: Any) -> Polyline:
        return Polyline(ENDS, self.at(ENDS), **style)

    def squares(self, cloud: Cloud, colour: Any = 1) -> list[Mark]:
        """A square on each residual, on the side where the line does not run through it."""
        fitted = self.at(cloud.x)
        far = cloud.x - np.copysign(1, self.slope) * self.residuals(cloud)
        return [
            Boxes(cloud.x, fitted, far, cloud.y, colour=colour, opacity=0.18, outline=colour),
            Segments(cloud.x, fitted, cloud.x, cloud.y, colour=colour, width=2),
        ]


FIRST_LINE = StraightLine(0.5, 0.1)


class StraightLinePlay(CurvePlay):
    simulated = FLATS
    size: Size = 20

    @property
    def holds_out(self) -> bool:
        return False

    def slope_text(self, line: StraightLine) -> str:
        slope = round(line.slope, 6) * self.fields.up.unit / self.fields.across.unit
        return with_minus(number(slope + 0.0, 3))

    def error_text(self, line: StraightLine) -> str:
        return number(round(line.squared_error(self.cloud), 6) * self.fields.up.unit**2, 3)

    def in_build(self) -> tuple[str, dict[str, Any]]:
        return "linear", {}


class DragALine(StraightLinePlay):
    """The first frame is the student's line. The rest move it to that of least squares."""

    left: float = dragged(FIRST_LINE.at(-KNOB), -EDGE, EDGE)
    right: float = dragged(FIRST_LINE.at(KNOB), -EDGE, EDGE)

    def show(self) -> Film:
        own = StraightLine((self.left + self.right) / 2, (self.right - self.left) / (2 * KNOB))
        best, shares = StraightLine.fitted(self.cloud), np.linspace(0, 1, 61)

        def frame(at: int) -> Picture:
            line = StraightLine(*np.add(own, shares[at] * np.subtract(best, own)))
            marks = [*line.squares(self.cloud), line.mark(width=2.5), self.dots()]
            figures = {"Your squared error": self.error_text(own)}
            across, up = self.fields.across.name, self.fields.up.name
            caption = f"This line adds {self.slope_text(line)} to {up} for each unit of {across}."
            code = lines_of(least_squares, "sse = ")
            if at:
                marks.insert(0, own.mark(colour="muted", dashed=True))
                figures["Least squares" if shares[at] == 1 else "Now"] = self.error_text(line)
                code = lines_of(least_squares, "b = np.linalg", "residuals = ")
            else:
                marks += [
                    Handle(-KNOB, self.left, "The left end", sets_y="left", colour="accent"),
                    Handle(KNOB, self.right, "The right end", sets_y="right", colour="accent"),
                ]
            if shares[at] == 1:
                caption += " No other line has a smaller squared error."
            panels = [self.plane("The rows", *marks), self.total(line, own if at else None)]
            return Picture(panels, caption, figures, code=code)

        return Film(len(shares), frame, 30)

    def total(self, line: StraightLine, former: StraightLine | None) -> Panel:
        """One square with the area of them all. The first line's always fits in the panel."""
        whole = max(FIRST_LINE.squared_error(self.cloud), self.cloud.y.var() * len(self.cloud))
        side = np.sqrt(line.squared_error(self.cloud) / whole)
        marks: list[Mark] = [Boxes(-side, -side, side, side, colour=1, opacity=0.3, outline=1)]
        if former:
            corners = np.array([[-1, 1, 1, -1, -1], [-1, -1, 1, 1, -1]])
            x, y = corners * np.sqrt(former.squared_error(self.cloud) / whole)
            marks.append(Polyline(x, y, colour="muted", dashed=True))
        marks.append(Label(0, 0, self.error_text(line), bold=True))
        axis = Axis(-1.3, 1.3)
        return Panel("All the squares added up", axis, axis, marks, square=True, bare=True)


class BeatTheMean(StraightLinePlay):
    """The line turns about the middle of the points, where the best one also passes."""

    height: Position | None = None  # of the knob; at first, the mean

    def show(self) -> Picture:
        cloud, (x, y) = self.cloud, self.cloud.xy.mean(axis=0)
        knob = KNOB if x < 1 else -KNOB, y if self.height is None else self.height
        slope = (knob[1] - y) / (knob[0] - x)
        mean, line = StraightLine(y, 0), StraightLine(y - slope * x, slope)
        left = line.squared_error(cloud) / mean.squared_error(cloud)
        marks = [
            mean.mark(colour="muted", dashed=True),
            *line.squares(cloud),
            line.mark(width=2.5),
            self.dots(),
            Handle(*knob, "The tilt", sets_y="height", colour="accent"),
        ]
        flat = [*mean.squares(cloud, "muted"), mean.mark(colour="muted", dashed=True), self.dots()]
        share, colours = Axis(0, 1.5, percent=True), np.array(["muted", 1], object)
        texts = ["100%", f"{left:.0%}"]
        panels = [
            self.plane("Your line", *marks),
            self.plane("Always guessing the mean", *flat, editable=False),
            bar_chart("Squared error", ["Mean", "Line"], [1, left], share, texts, colours),
        ]
        caption = f"Your line has {left:.0%} of the squared error that the mean has."
        figures = {
            "R-squared": with_minus(f"{1 - left:z.2f}"),
            "Slope": self.slope_text(line),
        }
        code = lines_of(least_squares, "sse = ", "r_squared = ")
        return Picture(panels, caption, figures, layout="AAAABBB;AAAABBB;AAAACCC", code=code)


def small_flats(random: np.random.Generator, n: int, noise: float) -> Shaped:
    """A line's points, shrunk towards its lower end, which leaves room for a far-out row."""
    x, y, labels = CURVES["Line"](random, n, noise)
    return 0.55 * x - 1.2, 0.55 * y - 0.72, labels


class MoveAnOutlier(StraightLinePlay):
    shapes = {"Small flats": small_flats, **CURVES}
    x: float = dragged(-1.2, -EDGE, EDGE)
    y: float = dragged(0.2, -EDGE, EDGE)

    def show(self) -> Picture:
        rows = Cloud.of([*self.cloud.points(), (self.x, self.y, 0)])
        without = StraightLine.fitted(self.cloud)
        with np.errstate(all="ignore"):  # points exactly on a line have no Cook's distances
            fit = least_squares(rows.xy[:, :1], rows.y)
        line, cooks = StraightLine(*fit.b), np.nan_to_num(fit.cooks_distances, posinf=0)
        marks = [
            without.mark(colour="muted", dashed=True),
            Segments(self.x, line.at(self.x), self.x, self.y, colour=1, width=2),
            line.mark(colour="accent", width=2.5),
            self.dots(),
            Handle(self.x, self.y, "The outlier", sets_x="x", sets_y="y", colour="accent"),
        ]
        residuals = Axis(-4, 4, unit=self.fields.up.unit)
        panels = [
            self.plane("The line", *marks, legend={"With it": "accent", "Without": "muted"}),
            self.stems("Residuals", rows.x, fit.residuals, residuals),
            self.stems("Cook's distances", rows.x, cooks, Axis(-0.3, 5)),
        ]
        figures = {
            "Slope without it": self.slope_text(without),
            "Slope with it": self.slope_text(line),
            "Its Cook's distance": f"{cooks[-1]:.2f}",
        }
        caption = "Cook's distance says how far one row moves the line. Over 1 is large."
        code = lines_of(least_squares, "leverage = ", "cooks_distances = ")
        return Picture(panels, caption, figures, code=code)

    def stems(self, title: str, x: Floats, heights: Floats, axis: Axis) -> Panel:
        """A value for each row, with the outlier's last. One that is off the scale stays in view."""
        heights = heights.clip(0.95 * axis.low, 0.95 * axis.high)
        marks = [
            Segments(x, 0, x, heights, colour="muted"),
            Dots(x[:-1], heights[:-1], colour=0),
            cursor(x[-1], heights[-1], "accent"),
        ]
        return Panel(title, self.fields.across.axis, axis, marks)
