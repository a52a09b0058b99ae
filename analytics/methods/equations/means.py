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

MAX_INPUTS = 8
MAX_CATEGORIES = 30
POINTS = 21
Means = list[list[float]]  # of each part of each column


def estimated_means(
    terms: Terms,
    estimates: Floats,
    covariance: Floats,
    critical: float,
    inverse_link: Callable[[Floats], Floats] = np.asarray,
) -> list[Block]:
    """A chart for each of the strongest inputs, and one table."""
    cases, covariance = terms.cases, np.nan_to_num(covariance)
    x, shares = terms.filled(cases.x), cases.weights / cases.weights.sum()
    typical = [[shares @ part.values(x) for part in term.parts] for term in terms.columns]
    charts: list[Block] = []
    rows = []
    for index in _strongest_inputs(terms, estimates, covariance):
        variable, values = cases.inputs[index], x[:, index]
        grid = np.linspace(values.min(), values.max(), POINTS)
        if variable.is_category:
            sizes = np.bincount(values.astype(np.intp), shares)
            n_categories = np.count_nonzero(sizes)
            grid = np.sort(np.argsort(-sizes, kind="stable")[: min(MAX_CATEGORIES, n_categories)])
        matrix = _matrix_along(terms, x, index, grid, typical)
        score = matrix @ estimates
        spread = np.sqrt(np.maximum(((matrix @ covariance) * matrix).sum(axis=1), 0))
        mean = inverse_link(score)
        low, high = np.sort(inverse_link(score + np.outer([-critical, critical], spread)), axis=0)
        # The slope of the link turns the score's error into the mean's.
        error = (
            np.abs(inverse_link(score + 1e-4 * spread) - inverse_link(score - 1e-4 * spread)) / 2e-4
        )

        name, target = variable.name, cases.target.name
        at = [variable.labels[k] for k in grid] if variable.is_category else grid.tolist()
        listing = [(name, *row) for row in zip(at, mean, error, low, high, strict=True)]
        if variable.is_category:
            dots = Series(kind="points", x=mean, y=at, low=low, high=high)
            note = f"The {len(at)} commonest categories." if len(at) < n_categories else ""
            chart = Chart(title=name, x_title=target, series=[dots], note=note, horizontal=True)
            charts.append(chart)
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
        if len(names := [cases.names[index] for index in terms.inputs if index in group]) > 1:
            note += (
                f" Some combinations of {listed(names)} never occur, so for a category of one of "
                "them, the rest are held as they are in its own rows."
            )
    return [*charts, Table.of("Estimated means", frame, note=note)]


def _strongest_inputs(terms: Terms, estimates: Floats, covariance: Floats) -> list[int]:
    """The indices of the inputs to draw: all, or those with the largest Wald statistics."""
    used = terms.inputs
    if len(used) <= MAX_INPUTS:
        return used
    groups = [[k for k, term in enumerate(terms.columns) if i in term.effect] for i in used]
    strengths = quadratic_forms(estimates, covariance, groups)
    return [used[k] for k in sorted(np.argsort(-strengths, kind="stable")[:MAX_INPUTS])]


def _matrix_along(terms: Terms, x: Floats, index: int, grid: Floats, typical: Means) -> Floats:
    """The design matrix as one input runs along `grid`, and the others stay `typical`.

    Inputs that are tied to a categorical one take their means within each of its categories.
    """
    cases, tied = terms.cases, set[int]()
    along = np.broadcast_to(grid[:, None], (len(grid), len(cases.inputs)))
    if cases.inputs[index].is_category:
        tied = next((group for group in terms.tied if index in group), tied)
        codes, shown = x[:, index].astype(np.intp), grid.astype(np.intp)
        sizes = np.bincount(codes, cases.weights)[shown]

    def value(part: CodedInput, mean: float) -> Floats | float:
        if part.input == index:
            return part.values(along)
        if part.input in tied:
            return np.bincount(codes, cases.weights * part.values(x))[shown] / sizes
        return mean

    matrix = np.ones((len(grid), len(terms.columns)))
    for k, column in enumerate(terms.columns):
        matrix[:, k] = prod(map(value, column.parts, typical[k]))
    return (matrix - terms.centres) / terms.scales
