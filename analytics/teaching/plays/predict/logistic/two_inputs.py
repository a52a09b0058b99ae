"""A play on logistic regression with two inputs, and the boundary that it draws."""

from typing import Any

import numpy as np
import scipy

from analytics.arrays import Floats
from analytics.base.options import option
from analytics.teaching.plays.predict.logistic.s_curve import (
    newton_lines,
    newton_steps,
    probability_axis,
    progress,
)
from analytics.teaching.stage.clouds import Cloud
from analytics.teaching.stage.layers import GRID, contour, shading
from analytics.teaching.stage.marks import Dots, Polyline, Segments
from analytics.teaching.stage.pictures import Axis, Film, Panel, Picture
from analytics.teaching.stage.point_plays import Noise, TwoClassPlay
from analytics.words import percent

REACH = 10.0  # log odds beyond this are drawn at it
SCORES = np.linspace(-REACH, REACH, 81)


class WeighTwoInputs(TwoClassPlay):
    noise: Noise = 0.7
    curved: bool = option(
        False, "Squares and product", "Add each input's square, and their product, as inputs."
    )

    def terms(self, xy: Floats) -> Floats:
        return np.column_stack([xy, xy**2, xy.prod(axis=1)]) if self.curved else xy

    def log_odds(self, b: Floats, xy: Floats) -> Floats:
        return np.asarray(b[0] + self.terms(xy) @ b[1:])

    def accuracy(self, b: Floats, rows: Cloud) -> str:
        return percent(np.mean((self.log_odds(b, rows.xy) > 0) == rows.labels))

    def lack(self) -> str:
        if lack := super().lack():
            return lack
        spreads = np.linalg.eigvalsh(np.cov(self.terms(self.cloud.xy).T))
        return "Spread the points out." if spreads.min() < 1e-6 else ""

    def show(self) -> Film:
        steps = newton_steps(self.terms(self.cloud.xy), self.cloud.labels)

        def frame(at: int) -> Picture:
            b = steps[at].b
            scores = self.log_odds(b, GRID)
            marks = shading(2 * scipy.special.expit(scores) - 1), contour(scores, 0), self.dots()
            figures = {
                "Steps": str(at),
                "Training accuracy": self.accuracy(b, self.cloud),
                "On new rows": self.accuracy(b, self.new),
            }
            panels = [self.plane("The rows", *marks), self.side_on(b)]
            return Picture(panels, progress(steps, at), figures, code=newton_lines(at))

        return Film(len(steps), frame, 1)

    def side_on(self, b: Floats) -> Panel:
        """The same rows by their log odds, where the model is one S-curve again."""
        x, labels = self.log_odds(b, self.cloud.xy).clip(-REACH, REACH), self.cloud.labels
        marks = [
            Segments(0, -1, 0, 2, colour="muted", dashed=True),
            Polyline(SCORES, scipy.special.expit(SCORES), width=2.5),
            Dots(x, labels, colour=labels, glide=True),
        ]
        across = Axis(-REACH - 0.5, REACH + 0.5, "Log odds, from both inputs")
        return Panel(
            "The same rows, by log odds", across, probability_axis(self.fields.classes[1]), marks
        )

    def in_build(self) -> tuple[str, dict[str, Any]]:
        return "logistic", {"expand": "polynomial" if self.curved else "none"}
