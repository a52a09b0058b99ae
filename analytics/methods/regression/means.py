"""Estimated means: the prediction across one input's range, with the others held at their means."""

from collections.abc import Callable
from math import prod

import numpy as np
import pandas as pd

from analytics.arrays import Floats
from analytics.base.report import Block, Chart, Series, Table
from analytics.methods.numerics.gram import quadratic_forms
from analytics.methods.terms.terms import CodedInput, Terms
from analytics.words import listed

MOST_INPUTS = 8
MOST_CATEGORIES = 30
POINTS = 21
Means = list[list[float | Floats]]  # of each part of each column


def estimated_means(
    terms: Terms,
    estimates: Floats,
    covariance: Floats,
    critical: float,
    to_mean: Callable[[Floats], Floats] = np.asarray,
) -> list[Block]:
    """A chart for each of the strongest inputs, and one table. `to_mean` undoes a link."""
    cases, covariance = terms.cases, np.nan_to_num(covariance)
    x, shares = terms.filled(cases.x), cases.weights / cases.weights.sum()
    typical: Means = [
        [shares @ part.values(x) for part in column.parts] for column in terms.columns
    ]
    charts: list[Block] = []
    rows = []
    for place in _strongest(terms, estimates, covariance):
        variable, values = cases.inputs[place], x[:, place]
        grid = np.linspace(values.min(), values.max(), POINTS)
        if variable.is_category:
            sizes = np.bincount(values.astype(np.intp), shares)
            commonest = np.argsort(-sizes, kind="stable")[
                : min(MOST_CATEGORIES, np.count_nonzero(sizes))
            ]
            grid = np.sort(commonest) * 1.0
        held = _held(terms, x, place, grid, typical) if variable.is_category else typical
        matrix = _moving(terms, place, grid, held)
        score = matrix @ estimates
        spread = np.sqrt(np.maximum(((matrix @ covariance) * matrix).sum(axis=1), 0))
        mean = to_mean(score)
        low, high = np.sort(to_mean(score + np.outer([-critical, critical], spread)), axis=0)
        # The slope of the link turns the score's error into the mean's.
        error = np.abs(to_mean(score + 1e-4 * spread) - to_mean(score - 1e-4 * spread)) / 2e-4

        name, target = variable.name, cases.target.name
        at = [variable.labels[int(it)] for it in grid] if variable.is_category else grid.tolist()
        listing = [(name, *it) for it in zip(at, mean, error, low, high, strict=True)]
        if variable.is_category:
            dots = Series(kind="points", x=mean, y=at, low=low, high=high)
            cut = (
                f"The {len(at)} commonest categories." if len(at) < np.count_nonzero(sizes) else ""
            )
            charts.append(
                Chart(title=name, x_title=target, series=[dots], note=cut, horizontal=True)
            )
            rows += listing
        else:
            line = Series(x=at, y=mean, low=low, high=high)
            charts.append(Chart(title=name, x_title=name, y_title=target, series=[line]))
            rows += listing[:: POINTS // 4]

    if not rows:
        return []
    columns = ["Field", "At", "Mean", "Std. error", "Lower 95%", "Upper 95%"]
    frame = pd.DataFrame(rows, columns=columns).set_index(["Field", "At"])
    note = (
        "Other numbers are held at their means, and other categories at their shares of the rows."
    )
    for group in terms.tied:
        if len(names := [cases.names[place] for place in terms.inputs if place in group]) > 1:
            note += (
                f" Some combinations of {listed(names)} never occur, so for a category of one of "
                "them, the rest are held as they are in its own rows."
            )
    return [*charts, Table.of("Estimated means", frame, note=note)]


def _strongest(terms: Terms, estimates: Floats, covariance: Floats) -> list[int]:
    """The places of the inputs to draw: all, or those with the largest Wald statistics."""
    used = terms.inputs
    if len(used) <= MOST_INPUTS:
        return used
    groups = [
        [k for it, own in terms.effects.items() if place in it for k in own] for place in used
    ]
    strengths = quadratic_forms(estimates, covariance, groups)
    return [used[k] for k in sorted(np.argsort(-strengths, kind="stable")[:MOST_INPUTS])]


def _held(terms: Terms, x: Floats, place: int, grid: Floats, typical: Means) -> Means:
    """Inputs that are tied to this one take their means within each of its categories."""
    tied = next((group for group in terms.tied if place in group), set()) - {place}
    if not tied:
        return typical
    categories, shown, weights = (
        x[:, place].astype(np.intp),
        grid.astype(np.intp),
        terms.cases.weights,
    )
    sizes = np.bincount(categories, weights)[shown]

    def within(part: CodedInput) -> Floats:
        return np.asarray(np.bincount(categories, weights * part.values(x))[shown] / sizes)

    return [
        [
            within(part) if part.input in tied else mean
            for part, mean in zip(column.parts, means, strict=True)
        ]
        for column, means in zip(terms.columns, typical, strict=True)
    ]


def _moving(terms: Terms, place: int, grid: Floats, typical: Means) -> Floats:
    """The terms' matrix as one input runs along `grid`, and every other part stays `typical`."""
    moved = np.broadcast_to(grid[:, None], (len(grid), len(terms.cases.inputs)))
    matrix = np.ones((len(grid), len(terms.columns)))
    for k, (column, means) in enumerate(zip(terms.columns, typical, strict=True)):
        pairs = zip(column.parts, means, strict=True)
        matrix[:, k] = prod(it.values(moved) if it.input == place else mean for it, mean in pairs)
    return (matrix - terms.centres) / terms.scales
