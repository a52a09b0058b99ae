"""What the plays on two fields share: pupils' marks, their components, and axes through them."""

from functools import cached_property
from typing import Any

import numpy as np
from numpy.random import Generator

from analytics.arrays import Floats
from analytics.teaching.stage.clouds import EDGE, Fields, FieldScale
from analytics.teaching.stage.layers import direction
from analytics.teaching.stage.marks import Boxes, Colour, Handle, Label, Mark, Segments
from analytics.teaching.stage.pictures import Axis, Panel
from analytics.teaching.stage.point_plays import PointPlay, Size
from analytics.teaching.stage.shapes import Shaped, blobs, ring, spiral
from analytics.teaching.textbook.discover import pca

PUPIL, FIRST, SECOND = 0, 2, 3  # colours
LOST: Colour = 1


def oval(random: Generator, n: int, noise: float) -> Shaped:
    along, across = random.normal(0, [[1.7], [0.25 + noise]], (2, n))
    x, y = np.outer(direction(35), along) + np.outer(direction(125), across)
    return x, y, np.zeros(n, np.int64)


def horseshoe(random: Generator, n: int, noise: float) -> Shaped:
    angle = np.radians(random.uniform(-55, 235, n))
    x, y = random.normal([2.2 * np.cos(angle), 2.2 * np.sin(angle) - 0.2], 0.3 * noise)
    return x, y, np.zeros(n, np.int64)


def upright(weights: Floats) -> Floats:
    """A component may point either way. Turn each so that its largest weight is positive."""
    return np.asarray(weights * np.sign(weights[abs(weights).argmax(axis=0), range(len(weights))]))


class ComponentPlay(PointPlay):
    shapes = {"Oval": oval, "Horseshoe": horseshoe, "Blobs": blobs, "Ring": ring, "Spiral": spiral}
    simulated = Fields(FieldScale("Maths mark", 55, 15), FieldScale("Physics mark", 55, 15))
    size: Size = 60

    @cached_property
    def centre(self) -> Floats:
        return np.asarray(self.cloud.xy.mean(axis=0))

    @cached_property
    def centred(self) -> Floats:
        return self.cloud.xy - self.centre

    @cached_property
    def components(self) -> Floats:
        """A row for each, of length 1."""
        return upright(pca.components(self.centred)[1]).T

    def share(self, way: Floats) -> float:
        """Of the variance, along a direction."""
        return float(((self.centred @ way) ** 2).sum() / (self.centred**2).sum())

    def projected(self, way: Floats) -> Floats:
        return self.centre + np.outer(self.centred @ way, way)

    def line(
        self, way: Floats, colour: Colour, width: float = 2.5, dashed: bool = False
    ) -> Segments:
        (x0, y0), (x1, y1) = self.centre + np.outer([-3 * EDGE, 3 * EDGE], way)
        return Segments(x0, y0, x1, y1, colour=colour, width=width, dashed=dashed)

    def errors(self, ends: Floats) -> Segments:
        """A line from each point to where it has been moved."""
        return Segments(self.cloud.x, self.cloud.y, ends[:, 0], ends[:, 1], colour=LOST, width=1)

    def towards(self, x: float, y: float) -> float:
        """The angle in degrees from the centre to a position."""
        return float(np.degrees(np.arctan2(y - self.centre[1], x - self.centre[0])))

    def knob(self, way: Floats, colour: Colour) -> Handle:
        x, y = self.centre + 2.5 * way
        return Handle(x, y, "The end of your axis", sets_x="tip_x", sets_y="tip_y", colour=colour)

    def in_build(self) -> tuple[str, dict[str, Any]]:
        # Fields that are drawn to different scales have been standardised.
        same_scale = self.fields.across.unit == self.fields.up.unit
        return "pca", {"components": 1, "matrix": "covariance" if same_scale else "correlation"}


def variance_bar(kept: float) -> Panel:
    """All the variance, divided into what is kept and what is lost."""
    marks: list[Mark] = [Boxes([0, kept], 0.1, [kept, 1], 0.6, colour=[FIRST, LOST], opacity=0.85)]
    marks += [
        Label(0, 0.6, f"Kept {kept:.0%}", side="above", colour=FIRST, bold=True),
        Label(1, 0.6, f"Lost {abs(1 - kept):.0%}", side="above", colour=LOST, bold=True),
    ]
    return Panel("All the variance", Axis(0, 1), Axis(0, 1), marks, bare=True)
