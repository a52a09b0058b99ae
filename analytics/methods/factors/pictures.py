"""The scree plot and the biplot."""

from typing import TYPE_CHECKING

import numpy as np

from analytics.arrays import Floats, Mask
from analytics.base.report import Block, Chart, Series

if TYPE_CHECKING:
    from analytics.methods.factors.pca import FactorModel

MOST_ARROWS = 15
MOST_DOTS = 600
MARGIN, LINE, LETTER = 0.2, 0.075, 0.026  # shares of the biplot's height and width
SHIFTS = (0, 0.5, 1, 1.5, 2, -1.5, -2, 3, -2.5, -3)  # lines by which a label may move


def scree_plot(model: "FactorModel") -> Chart:
    kept = len(model.titles)
    values = model.eigenvalues[: max(30, kept + 5)]
    places = np.arange(1, len(values) + 1)
    rule, bar = (
        "Threshold",
        np.full(len(values), model.method.min_eigenvalue * model.eigenvalues.mean()),
    )
    if model.chance is not None:
        rule, bar = "Random data", model.chance[: len(values)]
    return Chart(
        title="Scree plot",
        x_title=model.noun.capitalize(),
        y_title="Eigenvalue",
        series=[
            Series(x=places, y=values, colour=0),
            Series(kind="points", name="Kept", x=places[:kept], y=values[:kept], colour=0, size=11),
            Series(kind="points", name="Dropped", x=places[kept:], y=values[kept:], guide=True),
            Series(name=rule, x=places, y=bar, guide=True),
        ],
        note="Look for the elbow, after which each one adds little.",
    )


def biplot(model: "FactorModel", pattern: Floats) -> list[Block]:
    if len(model.titles) < 2:
        return []
    stride = -(-len(model.cases) // MOST_DOTS)
    dots = model.estimate(model.cases.x[::stride])[:, :2]
    longest = np.argsort(-(pattern[:, :2] ** 2).sum(axis=1))[:MOST_ARROWS]
    stretch = max(2, round(0.8 * np.abs(dots).max()))
    tips = pattern[longest, :2] * stretch
    spokes = np.stack([np.zeros_like(tips), tips], axis=1).reshape(-1, 2)
    rows = [f"Row {row + 1}" for row in model.cases.ids[::stride]]
    names = [model.names[place] for place in longest]
    low, high = np.min([*dots, *tips], axis=0), np.max([*dots, *tips], axis=0)
    low, size = low - (high - low) * MARGIN, (high - low) * (1 + 2 * MARGIN)
    labels = low + size * _label_spots((tips - low) / size, tips[:, 1] >= 0, names)
    chart = Chart(
        title="Biplot",
        x_title=model.titles[0],
        y_title=model.titles[1],
        series=[
            Series(kind="points", x=dots[:, 0], y=dots[:, 1], text=rows, colour=5, size=5),
            Series(x=spokes[:, 0], y=spokes[:, 1], colour=1),
            Series(kind="points", x=tips[:, 0], y=tips[:, 1], text=names, colour=1),
            Series(
                kind="points", x=labels[:, 0], y=labels[:, 1], text=names, show_text=True, size=0.01
            ),
        ],
        x_range=(low[0], low[0] + size[0]),
        y_range=(low[1], low[1] + size[1]),
        note=f"Dots are rows' scores. Lines are fields' loadings, times {stretch}.",
    )
    return [chart]


def _label_spots(tips: Floats, upward: Mask, names: list[str]) -> Floats:
    """Each label goes beyond its tip, or on the nearest free line. Places are shares of the plot."""
    halves = np.minimum([len(name) * LETTER / 2 for name in names], 0.5)
    spots = np.column_stack(
        [tips[:, 0].clip(halves, 1 - halves), tips[:, 1] + np.where(upward, 0.2, -1.2) * LINE]
    )
    for k in range(1, len(spots)):
        beside = spots[:k][np.abs(spots[:k, 0] - spots[k, 0]) < halves[:k] + halves[k], 1]
        lines = spots[k, 1] + np.array(SHIFTS) * LINE * (1 if upward[k] else -1)
        free = (np.abs(lines[:, None] - beside) > 0.9 * LINE).all(axis=1)
        spots[k, 1] = lines[(free & (lines > 0) & (lines < 1 - LINE)).argmax()]
    return spots
