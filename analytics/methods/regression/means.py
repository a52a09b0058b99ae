"""Estimated means: the prediction across one input's range, with the others held at their means."""

from collections.abc import Callable
from math import prod

import numpy as np
import pandas as pd

from analytics.arrays import Floats
from analytics.base.report import Block, Chart, Series, Table
from analytics.methods.regression.gram import quadratic_forms
from analytics.methods.regression.terms import Terms

MOST_INPUTS = 8
POINTS = 21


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
    typical = [[shares @ part.values(x) for part in column.parts] for column in terms.columns]
    used = terms.inputs
    if len(used) > MOST_INPUTS:
        groups = [[k for k, it in enumerate(terms.columns) if place in it.effect] for place in used]
        strengths = (
            quadratic_forms(estimates, covariance, groups)
            if covariance.any()
            else np.zeros(len(used))
        )
        used = [used[k] for k in sorted(np.argsort(-strengths)[:MOST_INPUTS])]

    charts: list[Block] = []
    rows = []
    for place in used:
        variable, values = cases.inputs[place], x[:, place]
        grid = (
            np.unique(values)
            if variable.is_category
            else np.linspace(values.min(), values.max(), POINTS)
        )
        moved = np.broadcast_to(grid[:, None], (len(grid), len(cases.inputs)))
        matrix = np.ones((len(grid), len(terms.columns)))
        for k, (column, means) in enumerate(zip(terms.columns, typical, strict=True)):
            pairs = zip(column.parts, means, strict=True)
            matrix[:, k] = prod(
                it.values(moved) if it.input == place else mean for it, mean in pairs
            )
        matrix = (matrix - terms.centres) / terms.scales
        score = matrix @ estimates
        margin = critical * np.sqrt(np.maximum(((matrix @ covariance) * matrix).sum(axis=1), 0))
        mean, (low, high) = (
            to_mean(score),
            np.sort([to_mean(score - margin), to_mean(score + margin)], axis=0),
        )

        nudge = (
            1e-4 * margin / critical
        )  # the slope of the link turns the score's error into the mean's
        error = np.abs(to_mean(score + nudge) - to_mean(score - nudge)) / 2e-4

        at = [variable.labels[int(it)] for it in grid] if variable.is_category else grid.tolist()
        if variable.is_category:
            dots = Series(kind="points", x=mean, y=at, low=low, high=high)
            charts.append(
                Chart(
                    title=variable.name, x_title=cases.target.name, series=[dots], horizontal=True
                )
            )
        else:
            line = Series(x=at, y=mean, low=low, high=high)
            charts.append(
                Chart(
                    title=variable.name,
                    x_title=variable.name,
                    y_title=cases.target.name,
                    series=[line],
                )
            )
        stride = 1 if variable.is_category else POINTS // 4
        rows += [(variable.name, *it) for it in zip(at, mean, error, low, high, strict=True)][
            ::stride
        ]

    frame = pd.DataFrame(
        rows, columns=["Field", "At", "Mean", "Std. error", "Lower 95%", "Upper 95%"]
    )
    note = (
        "Other numbers are held at their means, and other categories at their shares of the rows."
    )
    return (
        [*charts, Table.of("Estimated means", frame.set_index(["Field", "At"]), note=note)]
        if rows
        else []
    )
