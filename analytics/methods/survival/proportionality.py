"""Do the hazard ratios stay the same over time? Grambsch and Therneau's (1994) test and plot."""

import numpy as np
import pandas as pd
import scipy

from analytics.arrays import Floats
from analytics.base.report import Chart, Series
from analytics.methods.numerics.gram import score_statistics
from analytics.methods.survival.curves import evenly_spaced
from analytics.methods.survival.model import SurvivalModel
from analytics.methods.survival.risk_sets import RiskSets
from analytics.words import listed

OVERALL = "All together"
MAX_DOTS, SEGMENTS = 400, 8


def schoenfeld_test(model: SurvivalModel) -> pd.DataFrame:
    """The score test for adding each effect's product with g(t), one minus the Kaplan-Meier curve.

    lifelines has only an approximation, for one column at a time.
    """
    likelihood, scores, matrix = model.likelihood, model.fitted_scores, model.matrix()[:, 1:]
    size, g = matrix.shape[1], _time_scale(model)
    v, gv, ggv = (likelihood.covariance_sum(matrix, scores, g**power) for power in range(3))
    score = np.append(np.zeros(size), likelihood.time_score(matrix, scores, g))
    groups = [[size + column - 1 for column in own] for own in model.terms.effects.values()]
    groups.append(list(range(size, 2 * size)))
    information = np.block([[v, gv], [gv, ggv + 1e-12 * np.diag(v.diagonal())]])
    statistics = score_statistics(score, information, list(range(size)), groups)
    df = [len(group) for group in groups]
    names = [*map(model.terms.effect_name, model.terms.effects), OVERALL]
    columns = {"Chi-square": statistics, "df": df, "p": scipy.special.chdtrc(df, statistics)}
    return pd.DataFrame(columns, pd.Index(names, name="Effect"))


def _time_scale(model: SurvivalModel) -> Floats:
    """For each slot, the share of all rows that had the event before it."""
    lifetimes = model.likelihood.lifetimes
    pooled = RiskSets.of(lifetimes.pooled())
    hazard = pooled.events / pooled.at_risk(lifetimes.weights)
    # With late entry all those at risk may go early on, and that must not stop the scale.
    survival = np.cumprod(np.where(hazard < 1 - 1e-9, 1 - hazard, np.exp(-1)))
    return np.asarray(1 - np.append(1, survival)[np.searchsorted(pooled.times, model.sets.times)])


def schoenfeld_reading(model: SurvivalModel, test: pd.DataFrame) -> str:
    """The test in a sentence. Of many p values one is small by chance, so it uses Bonferroni's limit."""
    if model.runaway.any() or np.ptp(model.sets.times[model.likelihood.event_slots]) == 0:
        return (
            "Proportionality cannot be judged without finite coefficients and several event times."
        )
    each = test["p"].iloc[:-1].sort_values()
    if len(failing := each.index[each < 0.05 / len(each)]):
        return (
            f"Hazards are not proportional for {listed(failing, 4)}: the hazard ratio changes with "
            "time, so the one shown is only an average. A categorical field can be the strata instead."
        )
    if test["p"].iloc[-1] < 0.05:
        return f"Hazards may not be proportional overall; look first at {each.index[0]}."
    return "The Schoenfeld test finds no clear sign that any hazard ratio changes with time."


def schoenfeld_plots(model: SurvivalModel, columns: list[int]) -> list[Chart]:
    """Scaled residuals scatter round the coefficient's value at each time."""
    likelihood, matrix = model.likelihood, model.matrix()
    lifetimes = likelihood.lifetimes
    rows = np.flatnonzero(lifetimes.event)
    rows = rows[np.argsort(lifetimes.time[rows], kind="stable")]
    means = likelihood.risk_set_means(matrix, model.fitted_scores)
    residuals = matrix[rows] - means[np.searchsorted(likelihood.event_slots, model.sets.slot[rows])]
    times, weights, dots = (
        lifetimes.time[rows],
        lifetimes.weights[rows],
        evenly_spaced(len(rows), MAX_DOTS),
    )
    segment = np.searchsorted(times, times) * SEGMENTS // len(rows)
    segment = np.unique(segment, return_inverse=True)[1]  # ties may leave some empty
    sizes = np.bincount(segment, weights)
    charts = []
    for column in columns:
        scale, b = model.terms.scales[column], model.coefficients[0, column]
        scaled = b + weights.sum() * (residuals @ model.covariance[column]) / scale
        x, y = (np.bincount(segment, weights * values) / sizes for values in (times, scaled))
        variances = abs(model.covariance[column, column]) * weights.sum() / sizes
        margin = 1.96 * np.sqrt(variances) / scale
        series = [
            Series(kind="points", x=times[dots], y=scaled[dots], colour=0),
            Series(x=x, y=y, low=y - margin, high=y + margin, colour=1),
            Series(x=times[[0, -1]], y=[b, b], guide=True),
        ]
        note = "The band follows B through time. If hazards are proportional, it stays on the dashed line."
        title = f"Schoenfeld residuals: {model.terms.names[column]}"
        charts.append(Chart(title=title, x_title=model.time, y_title="B", series=series, note=note))
    return charts
