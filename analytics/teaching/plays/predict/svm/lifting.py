"""A play that lifts the points into a third dimension, where a flat plane can part them."""

from functools import cached_property
from itertools import combinations, product
from typing import Any

import numpy as np

from analytics.arrays import Floats
from analytics.teaching.plays.predict.svm.machine import FlatBoundary, widest
from analytics.teaching.stage.clouds import EDGE
from analytics.teaching.stage.code import lines_of
from analytics.teaching.stage.layers import GRID, contour, direction, shading, track
from analytics.teaching.stage.marks import Area, Dots, Label, Mark, Polyline, Segments
from analytics.teaching.stage.pictures import Axis, Film, Panel, Picture
from analytics.teaching.stage.play import dragged
from analytics.teaching.stage.point_plays import Noise, TwoClassPlay
from analytics.teaching.stage.shapes import TWO_CLASSES, ring
from analytics.teaching.textbook.predict import smo
from analytics.words import percent

RISING, FALLING = 55, 35  # frames in which the points rise, and then the plane comes down
PRICE = 1.0
TOP = 5.0  # the height of the box, to which the furthest point rises
TILT = 14  # degrees by which the view looks down
TRACK, TRACK_HEIGHT = 3.6, -1.7  # of the knob, which makes half a turn from end to end
CORNERS = np.array(list(product((-EDGE, EDGE), (-EDGE, EDGE), (0, TOP))))
EDGES = np.array([pair for pair in combinations(CORNERS, 2) if (pair[0] != pair[1]).sum() == 1])


class LiftTheRows(TwoClassPlay):
    shapes = {"Ring": ring, **TWO_CLASSES}
    noise: Noise = 0.15
    turn: float = dragged(1, -TRACK, TRACK)

    def lifted(self, xy: Floats, share: float = 1) -> Floats:
        """A point's height grows with its squared distance from the centre."""
        furthest = (self.cloud.xy**2).sum(axis=1).max()
        return np.column_stack([xy, share * TOP * (xy**2).sum(axis=1) / furthest])

    @cached_property
    def view(self) -> Floats:
        """Columns that give a point's place across the screen, up it, and towards the viewer."""
        (cos, sin), (level, down) = direction(90 * self.turn / TRACK), direction(TILT)
        away = np.array([sin, cos])
        return np.array([[cos, -sin, 0], [*(down * away), level], [*(-level * away), down]]).T

    @cached_property
    def cut(self) -> FlatBoundary:
        return widest(self.lifted(self.cloud.xy), self.cloud.labels, PRICE)[0]

    @cached_property
    def flat(self) -> FlatBoundary:
        return widest(self.cloud.xy, self.cloud.labels, PRICE)[0]

    def show(self) -> Film:
        return Film(RISING + FALLING + 1, self.picture, 30)

    def picture(self, at: int) -> Picture:
        risen, fallen = min(at / RISING, 1), max(at - RISING, 0) / FALLING
        figures = {"Accuracy of a line": percent(1 - self.flat.wrong(self.cloud).mean())}
        caption = "The further a row is from the centre, the higher it rises."
        marks: list[Mark] = []
        if not at:
            caption = "The same rows are drawn twice: from above, and lying on the floor of a box."
        if fallen:
            caption = "A flat plane is lowered to where it has the widest margin."
        if fallen == 1:
            values = self.cut(self.lifted(GRID))
            marks = [shading(values), contour(values, 0)]
            is_right = (self.cut(self.lifted(self.cloud.xy)) > 0) == self.cloud.labels
            figures["Accuracy of the plane"] = percent(is_right.mean())
            caption = "The boundary runs through the places that would rise exactly to the plane."
        panels = [self.space(risen, fallen), self.plane("From above", *marks, self.dots())]
        return Picture(panels, caption, figures, code=lines_of(smo.decision_values))

    def space(self, risen: float, fallen: float) -> Panel:
        rows, labels = self.lifted(self.cloud.xy, risen), self.cloud.labels
        (x, y, _), floor = (rows @ self.view).T, (self.lifted(self.cloud.xy, 0) @ self.view)[:, 1]
        (x0, y0, _), (x1, y1, _) = (EDGES @ self.view).transpose(1, 2, 0)
        weights = self.cut.weights
        plane = FlatBoundary(weights, self.cut.bias - weights[2] * 0.7 * TOP * (1 - fallen))
        in_front = plane(rows) * (weights @ self.view[:, 2]) > 0
        marks: list[Mark] = [
            self.polygon(CORNERS[[0, 2, 6, 4]], colour="faint", opacity=0.4),
            Segments(x0, y0, x1, y1, colour="faint", width=1),
            Segments(x.round(2), floor.round(2), x.round(2), y.round(2), colour="faint", width=0.7),
            Dots(x[~in_front], y[~in_front], colour=labels[~in_front]),
            *(self.sheet(plane, fallen) if fallen else []),
            Dots(x[in_front], y[in_front], colour=labels[in_front]),
            *track("turn", "Turn the view", self.turn, -TRACK, TRACK, TRACK_HEIGHT),
            Label(0, TRACK_HEIGHT - 0.3, "Turn the view", side="below", colour="muted"),
        ]
        axes = Axis(-4.4, 4.4), Axis(TRACK_HEIGHT - 0.9, TOP + 1.1)
        return Panel("From the side", *axes, marks, square=True, bare=True)

    def sheet(self, plane: FlatBoundary, fallen: float) -> list[Mark]:
        """The part of the plane that is within the box, and at last the boundary on it."""
        first, second = plane(EDGES).T
        crossed = first * second < 0
        if not crossed.any():
            return []
        starts, ends = EDGES[crossed].transpose(1, 0, 2)
        shares = first[crossed] / (first - second)[crossed]
        corners = starts + shares[:, None] * (ends - starts)
        x, y, _ = ((corners - corners.mean(axis=0)) @ self.view).T
        in_order = corners[np.arctan2(y, x).argsort()]
        marks: list[Mark] = [self.polygon(in_order, colour="accent", opacity=0.3)]
        if fallen == 1:
            line = contour(plane(self.lifted(GRID)), 0)
            x, y, _ = (self.lifted(np.column_stack([line.x, line.y])) @ self.view).T
            marks.append(Polyline(x, y))
        return marks

    def polygon(self, corners: Floats, **style: Any) -> Area:
        x, y, _ = (corners @ self.view).T
        return Area(x, y, **style)

    def in_build(self) -> tuple[str, dict[str, Any]]:
        return "svm", {"kernel": "polynomial", "degree": 2, "c": PRICE}
