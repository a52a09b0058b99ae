"""Plays on bending the line with powers of its input, and on taming it with a penalty."""

from typing import Any, Literal

import numpy as np

from analytics.arrays import Floats
from analytics.base.options import option
from analytics.methods.regression.penalised.path import PenalisedProblem
from analytics.teaching.plays.predict.regression.lines import FLATS
from analytics.teaching.stage.clouds import EDGE, trained
from analytics.teaching.stage.code import lines_of
from analytics.teaching.stage.layers import error_curves
from analytics.teaching.stage.marks import Boxes, Dots, Handle, Label, Mark, Polyline, Segments
from analytics.teaching.stage.pictures import Axis, Panel, Picture
from analytics.teaching.stage.play import dragged, slider
from analytics.teaching.stage.point_plays import CurvePlay, Size
from analytics.teaching.stage.shapes import CURVES
from analytics.teaching.textbook.predict import penalties
from analytics.teaching.textbook.predict.least_squares import least_squares
from analytics.words import count, number, with_minus

HIGHEST, HIGHEST_IN_BUILD = 9, 4
ALONG = np.linspace(-EDGE, EDGE, 151)
STRENGTHS = {"ridge": np.geomspace(1e-7, 100, 25), "lasso": np.geomspace(1e-5, 2, 25)}
WORST_SHOWN = 2.4  # the cursor of a larger error stays at this height
FAR = 20.0  # well outside any panel


class PolynomialPlay(CurvePlay):
    shapes = {"Bend": CURVES["Bend"], **CURVES}
    simulated = FLATS
    size: Size = 15
    degree: int = slider(1, "Degree", "The highest power of the input.", 1, HIGHEST)

    def powers(self, x: Floats, degree: int) -> Floats:
        """Rows by powers from 0, of the input measured from its mean."""
        return np.vander(x - self.cloud.x.mean(), degree + 1, increasing=True)

    def heights(self, b: Floats, x: Floats) -> Floats:
        return self.powers(x, len(b) - 1) @ b

    def errors(self, b: Floats) -> list[float]:
        """The root mean squared error on training rows, and on new rows."""
        misses = (rows.y - self.heights(b, rows.x) for rows in (self.cloud, self.new))
        return [float(np.sqrt(np.mean(miss**2))) for miss in misses]

    def figures(self, b: Floats) -> dict[str, str]:
        own, new = (number(round(error, 4) * self.fields.up.unit, 3) for error in self.errors(b))
        return {"Error on training rows": own, "Error on new rows": new}

    def curve_panel(self, b: Floats) -> Panel:
        x, y = self.cloud.xy.T
        misses = Segments(x, self.heights(b, x), x, y, colour=1, width=2)
        curve = Polyline(ALONG, self.heights(b, ALONG).clip(-FAR, FAR), width=2.5)
        return self.plane("The fit", misses, curve, self.dots())

    def error_panel(self, axis: Axis, x: Floats, curves: Any, *more: Mark) -> Panel:
        """The errors of the curves so far, of which the last is on show."""
        own, new = np.minimum([self.errors(b) for b in curves], FAR).T
        marks = list(more)
        if new[-1] > WORST_SHOWN:
            side: Any = "right" if x[-1] < (axis.low + axis.high) / 2 else "left"
            marks.append(
                Label(x[-1], WORST_SHOWN, " off the scale ", side=side, colour=2, backed=True)
            )
        up = Axis(0, WORST_SHOWN + 0.2, unit=self.fields.up.unit)
        return error_curves("Error", axis, up, x, (own, new), *marks)

    def in_build(self) -> tuple[str, dict[str, Any]]:
        curved = {"expand": "polynomial", "degree": min(self.degree, HIGHEST_IN_BUILD)}
        return "linear", curved if self.degree > 1 else {}


class RaiseTheDegree(PolynomialPlay):
    def lack(self) -> str:
        is_short = len(self.cloud) <= self.degree + 1
        return super().lack() or "Add more points, or lower the degree." * is_short

    def solve(self, degree: int) -> Floats:
        """The coefficients of the powers. The real method drops any that the points cannot tell apart."""
        inputs = self.powers(self.cloud.x, degree)[:, 1:]
        model = trained("linear", inputs, self.cloud.y, tolerance=1e-12)
        constant, *others = model.estimate(np.eye(degree + 1)[:, 1:])
        return np.array([constant, *np.subtract(others, constant)])

    def show(self) -> Picture:
        degrees = np.arange(1, self.degree + 1)
        curves = [self.solve(degree) for degree in degrees.tolist()]
        axis = Axis(0.5, HIGHEST + 0.5, "Degree", whole=True)
        panels = [
            self.curve_panel(curves[-1]),
            self.residual_panel(curves[-1]),
            self.error_panel(axis, 1.0 * degrees, curves),
        ]
        caption = (
            f"A curve of degree {self.degree} has {self.degree + 1} numbers to choose, "
            f"and {count(len(self.cloud), 'row')} to choose them from."
        )
        code = lines_of(least_squares, "X = np", "residuals = ")
        return Picture(panels, caption, self.figures(curves[-1]), code=code)

    def residual_panel(self, b: Floats) -> Panel:
        x, residuals = self.cloud.x, self.cloud.y - self.heights(b, self.cloud.x)
        reach = max(2.5, 1.1 * abs(residuals).max())
        marks = [
            Segments(-EDGE, 0, EDGE, 0),
            Segments(x, 0, x, residuals, colour=1, width=2),
            Dots(x, residuals, colour=0),
        ]
        up = Axis(-reach, reach, unit=self.fields.up.unit)
        return Panel("Residuals", self.fields.across.axis, up, marks)


class ShrinkTheCurve(PolynomialPlay):
    degree: int = slider(HIGHEST, "Degree", "The highest power of the input.", 1, HIGHEST)
    penalty: Literal["ridge", "lasso"] = option(
        "ridge",
        "Penalty",
        "Ridge charges for the coefficients' squares, the lasso for their sizes.",
    )
    strength: int = dragged(0, 0, 24, 1)  # a place among STRENGTHS

    def path(self) -> list[Floats]:
        """The coefficients at each strength up to this one.

        They come from the real solver: on powers, the textbook's lasso takes thousands of rounds.
        """
        design, rows = self.powers(self.cloud.x, self.degree).T.copy(), len(self.cloud)
        problem = PenalisedProblem(design, self.cloud.y, 0, np.ones(rows), self.penalty == "lasso")
        strengths = STRENGTHS[self.penalty]
        problem.path(strengths[::-1])  # which gives each exact solution a place to start from
        return [problem.solve(strength)[0] for strength in strengths[: self.strength + 1]]

    def show(self) -> Picture:
        *_, b = curves = self.path()
        knob = Handle(self.strength, 1.5, "Strength", sets_x="strength", colour="accent")
        rule = Segments(self.strength, -1, self.strength, 3, colour="muted", width=1, dashed=True)
        axis = Axis(-1.5, 25.5, "Strength of the penalty", ticks=[(1, "slight"), (23, "strong")])
        panels = [
            self.curve_panel(b),
            self.coefficient_panel(b),
            self.error_panel(axis, np.arange(len(curves), dtype=float), curves, rule, knob),
        ]
        kept = np.count_nonzero(b[1:])
        caption = (
            f"Each bar is the coefficient of a power of {self.fields.across.name}. "
            "Their scale is squeezed, so that huge ones fit."
        )
        figures = self.figures(b) | {"Powers kept": f"{kept} of {self.degree}"}
        return Picture(panels, caption, figures, code=lines_of(getattr(penalties, self.penalty)))

    def coefficient_panel(self, b: Floats) -> Panel:
        """Standardised, as the penalty sees them, on an axis that squeezes large values."""
        sizes = (b * self.powers(self.cloud.x, self.degree).std(axis=0))[1:] / self.cloud.y.std()
        powers = np.arange(1, self.degree + 1)
        bars = Boxes(powers - 0.35, 0, powers + 0.35, _squeezed(sizes), colour="accent", glide=True)
        zeros = [Label(power, 0, "0", side="above") for power in powers[sizes == 0].tolist()]
        ticks = [(float(_squeezed(size)), with_minus(str(size))) for size in (-100, -1, 0, 1, 100)]
        up = Axis(-_squeezed(400), _squeezed(400), ticks=ticks)
        across = Axis(0.4, HIGHEST + 0.6, "Power", ticks=[(k, str(k)) for k in powers.tolist()])
        marks = [Segments(0, 0, HIGHEST + 1, 0, colour="faint"), bars, *zeros]
        return Panel("Coefficients", across, up, marks)

    def in_build(self) -> tuple[str, dict[str, Any]]:
        method, options = super().in_build()
        return method, options | {"penalty": self.penalty}


def _squeezed(size: Any) -> Any:
    return np.arcsinh(50 * size)
