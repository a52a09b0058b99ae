"""A play in which a network learns, with its units, its boundary and its losses on show."""

from functools import cached_property
from typing import Any, Literal

import numpy as np

from analytics.arrays import Floats
from analytics.base.options import option
from analytics.methods.neural.backpropagation import split_layers
from analytics.methods.neural.training import forward
from analytics.teaching.plays.predict.networks.diagram import UNIT_GRID, network_panel, unit_lines
from analytics.teaching.plays.predict.networks.history import (
    DECAY,
    Snapshots,
    TrainingPlan,
    snapshots,
)
from analytics.teaching.stage.clouds import Cloud
from analytics.teaching.stage.code import lines_of
from analytics.teaching.stage.layers import contour, error_curves, shading
from analytics.teaching.stage.marks import Dots, Mark, Polyline
from analytics.teaching.stage.pictures import Axis, Film, Panel, Picture
from analytics.teaching.stage.play import dragged, slider
from analytics.teaching.stage.point_plays import Noise, TwoClassPlay
from analytics.teaching.stage.shapes import TWO_CLASSES, ring
from analytics.teaching.textbook.predict import backpropagation as textbook
from analytics.words import percent

MOST_UNITS = 8
HIGHEST_LOSS = 5  # that the axis will stretch to
FRAMES = (80, 60)  # for one hidden layer, and for two, whose pictures are larger


class WatchItTrain(TwoClassPlay):
    shapes = {"Ring": ring, **TWO_CLASSES}
    noise: Noise = 0.2

    units: int = slider(3, "Hidden units", "Each one draws a soft straight line.", 1, MOST_UNITS)
    second_layer: int = slider(
        0, "Second layer", "Units that combine those of the first layer.", 0, MOST_UNITS
    )
    steps: Literal["fixed", "automatic"] = option(
        "fixed",
        "Step size",
        "Gradient descent at a learning rate, or L-BFGS, which Build uses.",
        labels={"fixed": "Fixed", "automatic": "Automatic"},
    )
    rate: float = option(
        1,
        "Learning rate",
        "How far the weights move in each epoch.",
        ge=0.05,
        le=10,
        step=0.05,
        widget="slider",
        when={"steps": "fixed"},
    )
    epochs: int = slider(200, "Epochs", "How long the network trains.", 20, 300, 20)
    start: int = slider(1, "Random start", "Each number gives other starting weights.", 1, 10)
    unit: int = dragged(0, 0, 2 * MOST_UNITS, 1)  # the hidden unit that is shown large, from 1

    @cached_property
    def plan(self) -> TrainingPlan:
        hidden = tuple(filter(None, (self.units, self.second_layer)))
        rate = self.rate if self.steps == "fixed" else None
        return TrainingPlan(hidden, rate, self.epochs, self.start)

    @cached_property
    def history(self) -> Snapshots:
        points, new = tuple(self.cloud.points()), tuple(self.new.points())
        return snapshots(self.plan, points, new, FRAMES[len(self.plan.hidden) - 1])

    def layers(self, at: int) -> list[Floats]:
        return split_layers(self.history.weights[at], self.plan.sizes)

    def show(self) -> Film:
        return Film(len(self.history.epochs), self.picture, 30)

    def picture(self, at: int) -> Picture:
        layers = self.layers(at)
        *hidden, chances = forward(layers, UNIT_GRID)
        output = 2 * chances[:, 1:] - 1
        chosen = self.unit if self.unit <= sum(self.plan.hidden) else 0
        # Only the difference between the two classes' outputs matters, so they are drawn as one.
        weights = [layer[:, :-1] for layer in (*layers[:-1], np.diff(layers[-1], axis=0))]
        panels = [
            self.large(np.hstack([output, *hidden])[:, chosen], layers[0], chosen),
            network_panel("The network", self.fields, [*hidden, output], weights, chosen=chosen),
            self.loss_panel(at),
        ]
        figures = {
            "Epoch": str(self.history.epochs[at]),
            "Training loss": f"{self.history.losses[at, 0]:.2f}",
            "Training accuracy": percent(_accuracy(layers, self.cloud)),
            "On new rows": percent(_accuracy(layers, self.new)),
        }
        code = lines_of(textbook.forward)
        if at and self.plan.rate:
            code = lines_of(textbook.train, "for _ in range", "yield")
        elif at:
            code = lines_of(textbook.backpropagate, "delta = shares", "delta = (delta")
        caption = self.caption(at, chosen)
        return Picture(panels, caption, figures, layout="AB;AB;AB;AC;AC", code=code)

    def large(self, values: Floats, first_layer: Floats, chosen: int) -> Panel:
        """The values of the output, or of the chosen unit, behind the points."""
        line = contour(np.arctanh(values.clip(-0.999, 0.999)), 0)  # unsquashed, it is smoother
        marks: list[Mark] = [shading(values), Polyline(*np.array([line.x, line.y]).round(2))]
        if not chosen and not self.second_layer:
            marks.insert(1, unit_lines(first_layer))
        return self.plane(f"Unit {chosen}" if chosen else "The output", *marks, self.dots())

    def loss_panel(self, at: int) -> Panel:
        epochs = self.history.epochs[: at + 1]
        top, best = min(self.history.losses.max(), HIGHEST_LOSS), self.history.best(at)
        training, new = self.history.losses[: at + 1].clip(max=top).round(3).T
        lowest = Dots(epochs[best], new[best], size=2.4, hollow=True, symbol="circle")
        axes = Axis(-0.04 * self.epochs, 1.04 * self.epochs, "Epoch"), Axis(-0.1 * top, 1.1 * top)
        return error_curves("Loss", *axes, epochs, (training, new), lowest)

    def caption(self, at: int, chosen: int) -> str:
        if chosen:
            source = "the two inputs" if chosen <= self.units else "the first layer's pictures"
            return f"Unit {chosen} weights and adds {source}. Click it again to see the output."
        if at:
            best = self.history.epochs[self.history.best(at)]
            text = f"The loss on new rows is lowest at epoch {best} (ringed)."
        else:
            text = "The weights start as small random numbers."
        return text + " Dashed lines are hidden units." * (not self.second_layer)

    def in_build(self) -> tuple[str, dict[str, Any]]:
        sizes = {"units": self.units, "second_layer": self.second_layer}
        training = {"max_cycles": self.epochs, "decay": round(DECAY * len(self.cloud), 3)}
        return "mlp", {**sizes, **training, "early_stopping": False}


def _accuracy(layers: list[Floats], cloud: Cloud) -> float:
    return float(np.mean((forward(layers, cloud.xy)[-1][:, 1] > 0.5) == cloud.labels))
