"""The scree plot and the biplot."""

from typing import TYPE_CHECKING

import numpy as np

from analytics.arrays import Floats
from analytics.base.report import Block, Chart, Series
from analytics.words import listed

if TYPE_CHECKING:
    from analytics.methods.factors.pca import FactorModel

MOST_ARROWS = 15
MOST_DOTS = 600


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
    labels = _shared_labels(pattern[longest, :2], [model.names[place] for place in longest])
    chart = Chart(
        title="Biplot",
        x_title=model.titles[0],
        y_title=model.titles[1],
        series=[
            Series(kind="points", x=dots[:, 0], y=dots[:, 1], text=rows, colour=5, size=5),
            Series(x=spokes[:, 0], y=spokes[:, 1], colour=1),
            Series(
                kind="points", x=tips[:, 0], y=tips[:, 1], text=labels, show_text=True, colour=1
            ),
        ],
        note=f"Dots are rows' scores. Lines are fields' loadings, times {stretch}.",
    )
    return [chart]


def _shared_labels(tips: Floats, names: list[str]) -> list[str]:
    """Fields whose labels would overprint share the label of the first of them."""
    groups: dict[int, list[str]] = {}
    for place, name in enumerate(names):
        near = (it for it in groups if (np.abs(tips[it] - tips[place]) < (0.3, 0.09)).all())
        groups.setdefault(next(near, place), []).append(name)
    return [listed(groups.get(place, ()), 3) for place in range(len(names))]
