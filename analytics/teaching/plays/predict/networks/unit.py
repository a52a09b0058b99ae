"""A play on what one unit of a network does."""

import numpy as np

from analytics.teaching.plays.predict.networks.diagram import DROP, UNIT_GRID, network_panel
from analytics.teaching.stage.clouds import EDGE
from analytics.teaching.stage.code import lines_of
from analytics.teaching.stage.layers import regions
from analytics.teaching.stage.marks import Dots, Handle, Label, Mark, Polyline, Segments
from analytics.teaching.stage.pictures import Axis, Panel, Picture
from analytics.teaching.stage.play import dragged
from analytics.teaching.stage.point_plays import TwoClassPlay
from analytics.teaching.textbook.predict import backpropagation
from analytics.words import percent, with_minus

WIDEST_SUM = 6


class SetOneUnit(TwoClassPlay):
    """The weights are the tip of an arrow. The bias puts the unit's line through a second knob."""

    weight_x: float = dragged(-0.3, -EDGE, EDGE)
    weight_y: float = dragged(0.6, -EDGE, EDGE)
    through_x: float = dragged(1.6, -EDGE, EDGE)
    through_y: float = dragged(-0.8, -EDGE, EDGE)

    def show(self) -> Picture:
        weights = np.array([self.weight_x, self.weight_y])
        bias = -weights @ [self.through_x, self.through_y]
        values, sums = np.tanh(bias + UNIT_GRID @ weights), bias + self.cloud.xy @ weights
        signs = 2 * self.cloud.labels - 1
        chances = (1 + signs * np.tanh(sums)) / 2  # given to each row's own class
        plane = self.plane(
            "The unit's value",
            *regions((1 + values) / 2),
            self.dots(),
            Segments(0, 0, self.weight_x, self.weight_y, colour="accent", width=3),
            Label(self.weight_x, self.weight_y + 0.25, "Weights", side="above", backed=True),
            Label(self.through_x, self.through_y - 0.25, "Line", side="below", backed=True),
            Handle(
                self.weight_x,
                self.weight_y,
                "The weights",
                colour="accent",
                sets_x="weight_x",
                sets_y="weight_y",
            ),
            Handle(
                self.through_x,
                self.through_y,
                "The line's place",
                colour="accent",
                sets_x="through_x",
                sets_y="through_y",
            ),
        )
        labels = [
            Label(-0.6, -DROP / 2, with_minus(f"× {self.weight_x:.1f}"), side="left"),
            Label(0.6, -DROP / 2, with_minus(f"× {self.weight_y:.1f}"), side="right"),
        ]
        unit = network_panel("The unit", self.fields, [values[:, None]], [weights[None]], *labels)
        along = np.linspace(-WIDEST_SUM, WIDEST_SUM, 61)
        curve: list[Mark] = [
            Polyline(along, np.tanh(along), colour="muted"),
            Dots(sums.clip(-WIDEST_SUM, WIDEST_SUM), np.tanh(sums), colour=self.cloud.labels),
        ]
        axes = Axis(-WIDEST_SUM - 0.3, WIDEST_SUM + 0.3, "Weighted sum"), Axis(-1.2, 1.2, "Value")
        figures = {
            "Training accuracy": percent(np.mean((sums > 0) == self.cloud.labels)),
            "Loss": f"{-np.log(chances.clip(1e-9)).mean():.2f}",
        }
        no, yes = self.fields.classes
        return Picture(
            [plane, unit, Panel("The activation function", *axes, curve)],
            f"A value near 1 says “{yes}”, and one near −1 says “{no}”. Pale means unsure. "
            "Inputs are first rescaled to run from −3 to 3.",
            figures,
            layout="AB;AC",
            code=lines_of(backpropagation.forward, "np.tanh"),
        )
