"""Where the groups lie on the discriminant functions."""

from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from analytics.arrays import Floats
from analytics.base.report import Block, Chart, Series, View

if TYPE_CHECKING:
    from analytics.methods.discriminant.discriminant import DiscriminantModel

MOST_DOTS = 900
BINS = 30
ACROSS, DOWN = 280, 120  # cells in the territorial map


def pictures(model: "DiscriminantModel", functions: Floats) -> list[Block]:
    if functions.shape[1] == 1:
        return [_histograms(model, functions[:, 0])]
    return [
        _territories(model, functions),
        _scatter(model, functions),
        _histograms(model, functions[:, 0]),
    ]


def _histograms(model: "DiscriminantModel", scores: Floats) -> Chart:
    cases, edges = model.terms.cases, np.histogram_bin_edges(scores, BINS)
    series = []
    for group, label in enumerate(cases.target.labels):
        rows = cases.y == group
        shares = (
            np.histogram(scores[rows], edges, weights=cases.weights[rows])[0]
            / model.scatter.sizes[group]
        )
        series.append(Series(kind="step", name=label, x=[edges[0], *edges], y=[0, *shares, 0]))
    note = "The less the outlines overlap, the better the function separates the classes."
    if len(model.eigenvalues) == 1:
        grid = np.linspace(edges[0], edges[-1], 1000)
        changes = np.flatnonzero(np.diff(model.posteriors(grid[:, None]).argmax(axis=1)))
        top = max(max(it.y) for it in series)
        series += [
            Series(x=[grid[at : at + 2].mean()] * 2, y=[0, top], guide=True) for at in changes
        ]
        note += " The prediction changes at the dashed line." * bool(len(changes))
    return Chart(
        title="Scores by class",
        x_title="Function 1",
        y_title="Share of the class",
        series=series,
        percent="y",
        note=note,
    )


def _scatter(model: "DiscriminantModel", functions: Floats) -> Chart:
    cases, stride = model.terms.cases, -(-len(functions) // MOST_DOTS)
    dots, groups, labels = functions[::stride].round(3), cases.y[::stride], cases.target.labels
    series = [
        Series(kind="points", name=label, x=dots[groups == group, 0], y=dots[groups == group, 1])
        for group, label in enumerate(labels)
    ]
    across, up = model.centroids.T[:2]
    diamonds = partial(Series, kind="points", symbol="diamond")
    series.append(
        diamonds(x=across, y=up, guide=True, size=22)
    )  # a rim, to stand out from the dots
    series += [
        diamonds(x=[across[group]], y=[up[group]], text=[label], colour=group, size=13)
        for group, label in enumerate(labels)
    ]
    rows = "Each dot is a training row" if stride == 1 else f"One training row in {stride} is drawn"
    note = f"{rows}. Diamonds are the centroids."
    return Chart(
        title="Discriminant scores",
        x_title="Function 1",
        y_title="Function 2",
        series=series,
        note=note,
    )


def _territories(model: "DiscriminantModel", functions: Floats) -> View:
    """The predicted class over a grid, stored as runs of cells along each line."""
    low, high = np.quantile(functions[:, :2], [0.002, 0.998], axis=0)
    low = np.floor(np.minimum(low, model.centroids[:, :2].min(axis=0) - 1))
    high = np.ceil(np.maximum(high, model.centroids[:, :2].max(axis=0) + 1))
    grid = np.zeros((DOWN, ACROSS, functions.shape[1]))
    grid[..., 0] = np.linspace(low[0], high[0], ACROSS)
    grid[..., 1] = np.linspace(high[1], low[1], DOWN)[:, None]
    winners = model.posteriors(grid.reshape(DOWN * ACROSS, -1)).argmax(axis=1).reshape(DOWN, ACROSS)
    runs = []
    for line, classes in enumerate(winners):
        starts = np.flatnonzero(np.diff(classes, prepend=-1))
        runs += [
            [line, at, length, classes[at]]
            for at, length in zip(starts, np.diff(starts, append=ACROSS), strict=True)
        ]
    data = {
        "grid": [ACROSS, DOWN],
        "low": low,
        "high": high,
        "runs": np.array(runs),
        "labels": model.target.labels,
        "centroids": model.centroids[:, :2],
    }
    later = " Later functions are held at zero." * (functions.shape[1] > 2)
    note = (
        f"A row is given the class in whose territory it falls. Diamonds are the centroids.{later}"
    )
    return View(kind="territories", title="Territorial map", data=data, note=note)
