"""The scree plot and the biplot."""

from typing import TYPE_CHECKING

import numpy as np

from analytics.arrays import Floats, Mask
from analytics.base.report import Block, Chart, Series

if TYPE_CHECKING:
    from analytics.methods.factors.pca import FactorModel

MOST_ARROWS = 15
MOST_DOTS = 600
MARGIN, LINE, LETTER = 0.05, 0.065, 0.024  # shares of the biplot's height and width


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
    widths, rightward = np.array([min(len(it) * LETTER, 0.3) for it in names]), tips[:, 0] >= 0
    # The frame holds every dot, and leaves room for the labels beyond the tips.
    room = np.array([widths[side].max(initial=0) for side in (~rightward, rightward)]) + MARGIN
    low, high = np.min([*dots, *tips], axis=0), np.max([*dots, *tips], axis=0)
    left, right = room * (high - low)[0] / (1 - room.sum())
    low, high = low - (high - low) * MARGIN, high + (high - low) * MARGIN
    low[0], high[0] = min(low[0], tips[:, 0].min() - left), max(high[0], tips[:, 0].max() + right)
    labels = low + (high - low) * _label_spots((tips - low) / (high - low), widths, rightward)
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
        x_range=(low[0], high[0]),
        y_range=(low[1], high[1]),
        note=f"Dots are rows' scores. Lines are fields' loadings, times {stretch}.",
    )
    return [chart]


def _label_spots(tips: Floats, widths: Floats, rightward: Mask) -> Floats:
    """Beside the tips, in their order but at least a line apart. Places are shares of the plot."""
    from scipy.optimize import isotonic_regression

    spots = tips - (0, LINE / 2)  # text is written above its point
    spots[:, 0] += np.where(rightward, 1, -1) * (widths / 2 + LETTER)
    for side in (rightward, ~rightward):
        if side.any():
            order = np.flatnonzero(side)[np.argsort(tips[side, 1])]
            gaps = LINE * np.arange(len(order))
            nearest = isotonic_regression(spots[order, 1] - gaps).x
            spots[order, 1] = nearest.clip(0, 1 - LINE * len(order)) + gaps
    return spots
