"""The scree plot and the biplot."""

import numpy as np

from analytics.arrays import Floats, Mask
from analytics.base.report import Block, Chart, Series
from analytics.methods.factors.model import FactorSolution

MAX_ARROWS = 15
MAX_DOTS = 600
MARGIN, LINE_HEIGHT, LETTER_WIDTH = 0.05, 0.065, 0.024  # shares of the biplot's height and width


def scree_plot(model: FactorSolution) -> Chart:
    kept = len(model.titles)
    values = model.eigenvalues[: max(30, kept + 5)]
    x = np.arange(1, len(values) + 1)
    rule = "Random data" if model.method.rule == "parallel" else "Threshold"
    return Chart(
        title="Scree plot",
        x_title=model.noun.capitalize(),
        y_title="Eigenvalue",
        series=[
            Series(x=x, y=values, colour=0),
            Series(kind="points", name="Kept", x=x[:kept], y=values[:kept], colour=0, size=11),
            Series(kind="points", name="Dropped", x=x[kept:], y=values[kept:], guide=True),
            Series(name=rule, x=x, y=model.thresholds[: len(x)], guide=True),
        ],
        note="Look for the elbow, after which each one adds little.",
    )


def biplot(model: FactorSolution, pattern: Floats) -> list[Block]:
    if len(model.titles) < 2:
        return []
    stride = -(-len(model.cases) // MAX_DOTS)
    dots = model.estimate(model.cases.x[::stride])[:, :2]
    longest = np.argsort(-(pattern[:, :2] ** 2).sum(axis=1))[:MAX_ARROWS]
    stretch = max(2, round(0.8 * np.abs(dots).max()))
    tips = pattern[longest, :2] * stretch
    spokes = np.stack([np.zeros_like(tips), tips], axis=1).reshape(-1, 2)
    rows = [f"Row {row + 1}" for row in model.cases.ids[::stride]]
    names = [model.names[field] for field in longest]
    widths = np.array([min(len(name) * LETTER_WIDTH, 0.3) for name in names])
    rightward = tips[:, 0] >= 0
    # The frame holds every dot, and leaves room for the labels beyond the tips.
    room = np.array([widths[side].max(initial=0) for side in (~rightward, rightward)]) + MARGIN
    low, high = np.min([*dots, *tips], axis=0), np.max([*dots, *tips], axis=0)
    left, right = room * (high - low)[0] / (1 - room.sum())
    low, high = low - (high - low) * MARGIN, high + (high - low) * MARGIN
    low[0], high[0] = min(low[0], tips[:, 0].min() - left), max(high[0], tips[:, 0].max() + right)
    x, y = (low + (high - low) * _label_positions((tips - low) / (high - low), widths, rightward)).T
    chart = Chart(
        title="Biplot",
        x_title=model.titles[0],
        y_title=model.titles[1],
        series=[
            Series(kind="points", x=dots[:, 0], y=dots[:, 1], text=rows, colour=5, size=5),
            Series(x=spokes[:, 0], y=spokes[:, 1], colour=1),
            Series(kind="points", x=tips[:, 0], y=tips[:, 1], text=names, colour=1),
            Series(kind="points", x=x, y=y, text=names, show_text=True, size=0.01),
        ],
        x_range=(low[0], high[0]),
        y_range=(low[1], high[1]),
        note=f"Dots are rows' scores. Lines are fields' loadings, times {stretch}.",
    )
    return [chart]


def _label_positions(tips: Floats, widths: Floats, rightward: Mask) -> Floats:
    """Put labels beside the tips, in order and a line apart. Positions are shares of the plot."""
    from scipy.optimize import isotonic_regression

    positions = tips - (0, LINE_HEIGHT / 2)  # text is written above its point
    positions[:, 0] += np.where(rightward, 1, -1) * (widths / 2 + LETTER_WIDTH)
    for side in (rightward, ~rightward):
        if side.any():
            order = np.flatnonzero(side)[np.argsort(tips[side, 1])]
            offsets = LINE_HEIGHT * np.arange(len(order))
            nearest = isotonic_regression(positions[order, 1] - offsets).x
            positions[order, 1] = nearest.clip(0, 1 - LINE_HEIGHT * len(order)) + offsets
    return positions
