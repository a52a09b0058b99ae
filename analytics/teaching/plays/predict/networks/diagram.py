"""Draws a network from the top down, with each unit as a small picture of its values."""

from collections.abc import Sequence

import numpy as np

from analytics.arrays import Floats
from analytics.teaching.stage.clouds import EDGE, Fields
from analytics.teaching.stage.layers import grid
from analytics.teaching.stage.marks import Boxes, Hotspot, Label, Mark, Segments, Shading
from analytics.teaching.stage.pictures import Axis, Panel

PIXELS, SKIP = 12, 3  # along a unit's picture, which takes every third value of the grid
UNIT_GRID = grid(SKIP * (PIXELS - 1) + 1)
DROP = 1.8  # from one layer to the next, where a unit's picture is 1 high


def network_panel(
    title: str,
    fields: Fields,
    values: Sequence[Floats],
    weights: Sequence[Floats],
    *extra: Mark,
    chosen: int = 0,
) -> Panel:
    """For each layer after the inputs: its units' values on UNIT_GRID, and its units by inputs.

    Hidden units can be clicked. They are numbered from 1, and `chosen` is outlined.
    """
    values = [UNIT_GRID / EDGE, *values]
    across = [_places(layer.shape[1]) for layer in values]
    x = np.concatenate(across)
    y = -DROP * np.repeat(np.arange(len(across)), list(map(len, across)))
    half = max(x.max() + 0.6, 3.6)
    marks: list[Mark] = [
        *(_links(own, across[at], across[at + 1], -DROP * at) for at, own in enumerate(weights)),
        *(_pictures(own, across[at], -DROP * at) for at, own in enumerate(values)),
        Boxes(x - 0.5, y - 0.5, x + 0.5, y + 0.5, opacity=0, outline="muted"),
        Label(-1.5, 0, fields.across.name, side="left", room=half - 1.6),
        Label(1.5, 0, fields.up.name, side="right", room=half - 1.6),
        Label(0.5, y[-1], "Output", side="right"),
        *extra,
    ]
    for unit, (a, b) in enumerate(zip(x[2:-1], y[2:-1], strict=True), 1):
        corners = a - 0.5, b - 0.5, a + 0.5, b + 0.5
        marks.append(Hotspot(*corners, f"Unit {unit}", {"unit": unit * (unit != chosen)}))
        if unit == chosen:
            marks.append(Boxes(a - 0.56, b - 0.56, a + 0.56, b + 0.56, opacity=0, outline="ink"))
    axes = Axis(-half, half), Axis(y[-1] - 0.6, 0.6)
    legend = {"Positive weight": 1, "Negative": 0}
    return Panel(title, *axes, marks, legend=legend, square=True, bare=True)


def _places(units: int) -> Floats:
    """The centres of a layer's units. Each gap is a whole number of pixels."""
    pitch = 2 if units <= 3 else 1.5 if units <= 5 else 1.25
    return pitch * (np.arange(units) - (units - 1) / 2)


def _links(weights: Floats, above: Floats, below: Floats, top: float) -> Segments:
    starts, ends = (places.ravel() for places in np.meshgrid(above, below))
    widths = (0.2 + 6 * np.tanh(abs(weights.ravel()) / 4)).round(1)
    colours = 1 * (weights.ravel() > 0)
    bottom = round(top - DROP + 0.5, 2)
    return Segments(starts, top - 0.5, ends, bottom, width=widths, colour=colours, opacity=0.8)


def _pictures(values: Floats, across: Floats, y: float) -> Shading:
    """A layer's pictures as one strip with clear gaps, which is far quicker to draw than many."""
    side = round(len(values) ** 0.5)
    starts = np.rint(PIXELS * (across - across[0])).astype(int)
    strip = np.zeros((PIXELS, starts[-1] + PIXELS))
    for start, unit in zip(starts, values.T, strict=True):
        strip[:, start : start + PIXELS] = unit.reshape(side, side)[::SKIP, ::SKIP]
    return Shading(strip, across[0] - 0.5, y - 0.5, across[-1] + 0.5, y + 0.5, opacity=0.9)


def unit_lines(layer: Floats) -> Segments:
    """Where each unit of a first layer is 0. A row of `layer` is two weights and a bias."""
    lengths = np.hypot(layer[:, 0], layer[:, 1]).clip(1e-3)
    normals = layer[:, :2].T / lengths
    centres, along = -normals * layer[:, 2] / lengths, 2 * EDGE * normals[::-1] * [[-1], [1]]
    (x0, y0), (x1, y1) = (centres - along).round(2), (centres + along).round(2)
    return Segments(x0, y0, x1, y1, colour="muted", width=1, dashed=True)
