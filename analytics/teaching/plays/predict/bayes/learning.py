"""A network that learns its tables from points on the plane."""

from typing import Any, Literal, cast

import numpy as np

from analytics.arrays import Floats
from analytics.base.options import option
from analytics.methods.bayes.model import NetworkModel
from analytics.teaching.stage.clouds import EDGE
from analytics.teaching.stage.code import lines_of
from analytics.teaching.stage.marks import Boxes, Handle, Segments
from analytics.teaching.stage.pictures import Axis, Panel, Picture
from analytics.teaching.stage.play import dragged, slider
from analytics.teaching.stage.point_plays import TwoClassPlay
from analytics.teaching.textbook.predict import naive_bayes


class LearnTheTables(TwoClassPlay):
    structure: Literal["naive", "tan"] = option(
        "naive",
        "Structure",
        "TAN adds an arrow between the two inputs.",
        labels={"naive": "Naive Bayes", "tan": "TAN"},
        widget="buttons",
    )
    bins: int = slider(4, "Bins", "How many ranges each field is cut into.", 2, 12)
    smoothing: float = slider(
        1, "Smoothing", "Imaginary rows for each cell, so that none is empty.", 0, 10, 0.5
    )
    x: float = dragged(1.9, -EDGE, EDGE)
    y: float = dragged(-0.4, -EDGE, EDGE)

    def in_build(self) -> tuple[str, dict[str, Any]]:
        return "bayes_net", self.model_dump(include={"structure", "bins", "smoothing"})

    def show(self) -> Picture:
        method, options = self.in_build()
        model = cast(NetworkModel, self.fit(method, **options))
        edges = [np.array([-EDGE, *node.cuts, EDGE]) for node in model.nodes[:2]]
        knob = Handle(self.x, self.y, "A new row", sets_x="x", sets_y="y", colour="accent")
        across, up, _, (_, positive) = self.fields
        panels = [
            self.plane("The predictions", _cells(model, *edges), self.dots(), knob),
            self.table(model, 0, edges[0]),
            self.table(model, 1, edges[1]),
        ]
        known = np.array([[np.nan, np.nan], [self.x, np.nan], [self.x, self.y]])
        prior, first, both = model.estimate(known)[:, 1]
        caption = (
            f"For the knob's row, the chance of “{positive}” starts at {prior:.0%}. "
            f"Its {across.name} makes that {first:.0%}, and then its {up.name} makes it {both:.0%}."
        )
        code = lines_of(naive_bayes.likelihoods)
        return Picture(panels, caption, self.accuracies(model), code=code)

    def table(self, model: NetworkModel, node: int, edges: Floats) -> Panel:
        """The share of each class that falls in each bin, with the knob's bin picked out."""
        scales, knob = (self.fields.across, self.fields.up), (self.x, self.y)
        own, other = (np.digitize(knob[n], model.nodes[n].cuts) for n in (node, 1 - node))
        shares = model.probabilities[(*model.parents[node], node)]
        title = "Share of each class in each bin"
        if shares.ndim == 3:  # in TAN, one input has a table for each bin of the other
            shares, title = shares[:, other], f"Shares, at the knob's {scales[1 - node].name}"
        width = np.diff(edges)
        middle, bar = edges[:-1] + width / 2, np.minimum(0.42 * width, 0.3)
        marks = [
            Boxes(edges[own], 0, edges[own + 1], 1, colour="accent", opacity=0.15),
            Segments(edges, 0, edges, 1, colour="muted", width=0.7),
            Boxes(middle - bar, 0, middle, shares[0], colour=0, glide=True),
            Boxes(middle, 0, middle + bar, shares[1], colour=1, glide=True),
        ]
        return Panel(title, scales[node].axis, Axis(0, 1, percent=True), marks)


def _cells(model: NetworkModel, across: Floats, up: Floats) -> Boxes:
    """A box for each pair of bins, in the colour of its likelier class."""
    x0, y0 = np.reshape(np.meshgrid(across[:-1], up[:-1]), (2, -1))
    x1, y1 = np.reshape(np.meshgrid(across[1:], up[1:]), (2, -1))
    chances = model.estimate(np.column_stack([x0, y0]))[:, 1]
    opacity = (0.8 * abs(chances - 0.5)).round(2)
    return Boxes(x0, y0, x1, y1, colour=1 * (chances > 0.5), opacity=opacity, outline="faint")
