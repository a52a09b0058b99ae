"""Marks that many plays share: a classifier's regions, contours, bars and a cursor on a curve."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from contourpy import contour_generator
from numpy.typing import ArrayLike

from analytics.arrays import Floats
from analytics.teaching.stage.clouds import EDGE
from analytics.teaching.stage.marks import (
    Boxes,
    Colour,
    Dots,
    Handle,
    Label,
    Mark,
    Polyline,
    Segments,
    Shading,
)
from analytics.teaching.stage.pictures import Axis, Panel


def grid(side: int = 50) -> Floats:
    """Positions all over the plane, as rows for a model to score."""
    ticks = np.linspace(-EDGE, EDGE, side)
    return np.array([np.tile(ticks, side), ticks.repeat(side)]).T


GRID = grid()


def as_square(values: Floats) -> Floats:
    return values.reshape(-1, round(len(values) ** 0.5))


def contour(values: Floats, level: float, **style: Any) -> Polyline:
    """Where `values`, one for each row of a grid, cross the level."""
    square = as_square(values)
    ticks = np.linspace(-EDGE, EDGE, len(square))
    [path], *_ = contour_generator(ticks, ticks, square, line_type="ChunkCombinedNan").lines(level)
    x, y = np.empty((2, 0)) if path is None else np.transpose(path)
    return Polyline(x, y, **style)


def shading(values: Floats, **style: Any) -> Shading:
    """The whole plane, coloured by a value for each row of a grid."""
    return Shading(as_square(values), -EDGE, -EDGE, EDGE, EDGE, **style)


def regions(probabilities: Floats) -> list[Mark]:
    """A classifier's confidence and its boundary, from class 1's probability on a grid."""
    return [shading(2 * probabilities - 1), contour(probabilities, 0.5, width=1.5)]


def cursor(x: float, y: float, colour: Colour = "ink") -> Dots:
    """Marks the present setting on a curve of all settings."""
    return Dots(x, y, colour=colour, size=1.6, symbol="circle", glide=True)


def error_curves(title: str, x: Axis, y: Axis, tried: Any, errors: Any, *more: Mark) -> Panel:
    """The errors on training rows and on new rows, for the settings tried up to the present one."""
    legend: dict[str, Colour] = {"Training": "muted", "New rows": 2}
    marks: list[Mark] = []
    for own, colour in zip(errors, legend.values(), strict=True):
        now = cursor(tried[-1], min(own[-1], y.high), colour)
        marks += [Polyline(tried, own, colour=colour, width=2.5), now]
    return Panel(title, x, y, [*marks, *more], legend=legend)


def share_axis(high: float) -> Axis:
    """For bars of up to 100%, with room beyond for their labels."""
    return Axis(0, high, ticks=[(0, "0%"), (0.5, "50%"), (1, "100%")])


def track(sets: str, name: str, value: float, low: float, high: float, y: float) -> list[Mark]:
    """A knob that slides along a line. The triangle stands in for it in a still picture."""
    return [
        Segments(low, y, high, y, colour="faint", width=4),
        Dots(value, y, size=1.3, symbol="triangle"),
        Handle(value, y, name, colour="accent", sets_x=sets),
    ]


def bar_chart(
    title: str,
    names: Sequence[str],
    values: ArrayLike,
    axis: Axis,
    texts: Sequence[str] = (),
    colour: Colour | ArrayLike = "accent",
) -> Panel:
    """Horizontal bars from zero, the first on top, with any `texts` at their ends."""
    lengths, rows = np.asarray(values), -np.arange(len(names))
    bars = Boxes(0, rows - 0.33, lengths, rows + 0.33, colour=colour, opacity=0.85, glide=True)
    ends = [
        Label(max(length, 0), row, text, side="right", glide=True)
        for length, row, text in zip(lengths, rows.tolist(), texts, strict=False)
    ]
    down = Axis(0.4 - len(names), 0.6, ticks=list(zip(rows.tolist(), names, strict=True)))
    return Panel(title, axis, down, [bars, *ends])


def direction(degrees: float) -> Floats:
    return np.array([np.cos(np.radians(degrees)), np.sin(np.radians(degrees))])
