"""Charts of where the groups lie on the discriminant functions."""

from functools import partial

import numpy as np

from analytics.arrays import Floats
from analytics.base.report import Block, Chart, Series, View
from analytics.methods.discriminant.model import CanonicalModel

MAX_DOTS = 900
BINS = 30
MAP_WIDTH, MAP_HEIGHT = 280, 120  # cells in the territorial map


def score_charts(model: CanonicalModel, functions: Floats) -> list[Block]:
    histograms = _histograms(model, functions[:, 0])
    if functions.shape[1] == 1:
        return [histograms]
    return [_territorial_map(model, functions), _scatter_plot(model, functions), histograms]


def _histograms(model: CanonicalModel, scores: Floats) -> Chart:
    cases, edges = model.terms.cases, np.histogram_bin_edges(scores, BINS)
    series = []
    for group, label in enumerate(cases.target.labels):
        rows = cases.y == group
        counts = np.histogram(scores[rows], edges, weights=cases.weights[rows])[0]
        shares = counts / model.scatter.sizes[group]
        series.append(
            Series(kind="step", name=label, colour=group, x=[edges[0], *edges], y=[0, *shares, 0])
        )
    note = "The less the outlines overlap, the better the function separates the classes."
    if len(model.eigenvalues) == 1:
        grid = np.linspace(edges[0], edges[-1], 1000)
        changes = np.flatnonzero(np.diff(model.posteriors(grid[:, None]).argmax(axis=1)))
        top = max(max(outline.y) for outline in series)
        series += [Series(x=[grid[i : i + 2].mean()] * 2, y=[0, top], guide=True) for i in changes]
        note += " The prediction changes at the dashed line." * bool(len(changes))
    return Chart(
        title="Scores by class",
        x_title="Function 1",
        y_title="Share of the class",
        series=series,
        percent="y",
        note=note,
    )


def _scatter_plot(model: CanonicalModel, functions: Floats) -> Chart:
    cases, stride = model.terms.cases, -(-len(functions) // MAX_DOTS)
    dots, groups, labels = functions[::stride].round(3), cases.y[::stride], cases.target.labels
    series = [
        Series(
            kind="points",
            name=label,
            colour=group,
            x=dots[groups == group, 0],
            y=dots[groups == group, 1],
        )
        for group, label in enumerate(labels)
    ]
    x, y = model.centroids.T[:2]
    diamonds = partial(Series, kind="points", symbol="diamond")
    series.append(diamonds(x=x, y=y, guide=True, size=22))  # a rim, to stand out from the dots
    for group, label in enumerate(labels):
        series.append(diamonds(x=[x[group]], y=[y[group]], text=[label], colour=group, size=13))
    rows = "Each dot is a training row" if stride == 1 else f"One training row in {stride} is drawn"
    return Chart(
        title="Discriminant scores",
        x_title="Function 1",
        y_title="Function 2",
        series=series,
        note=f"{rows}. Diamonds are the centroids.",
    )


def _territorial_map(model: CanonicalModel, functions: Floats) -> View:
    """The predicted class over a grid, stored as runs of cells along each line."""
    low, high = np.quantile(functions[:, :2], [0.002, 0.998], axis=0)
    low = np.floor(np.minimum(low, model.centroids[:, :2].min(axis=0) - 1))
    high = np.ceil(np.maximum(high, model.centroids[:, :2].max(axis=0) + 1))
    grid = np.zeros((MAP_HEIGHT, MAP_WIDTH, functions.shape[1]))
    grid[..., 0] = np.linspace(low[0], high[0], MAP_WIDTH)
    grid[..., 1] = np.linspace(high[1], low[1], MAP_HEIGHT)[:, None]
    predicted = model.posteriors(grid.reshape(-1, functions.shape[1])).argmax(axis=1)
    runs = []
    for line, classes in enumerate(predicted.reshape(MAP_HEIGHT, MAP_WIDTH)):
        starts = np.flatnonzero(np.diff(classes, prepend=-1))
        for start, length in zip(starts, np.diff(starts, append=MAP_WIDTH), strict=True):
            runs.append([line, start, length, classes[start]])
    data = {
        "grid": [MAP_WIDTH, MAP_HEIGHT],
        "low": low,
        "high": high,
        "runs": np.array(runs),
        "labels": model.target.labels,
        "centroids": model.centroids[:, :2],
    }
    note = "A row is given the class in whose territory it falls. Diamonds are the centroids."
    note += " Later functions are held at zero." * (functions.shape[1] > 2)
    return View(kind="territories", title="Territorial map", data=data, note=note)
