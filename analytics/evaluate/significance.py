"""How far a figure could move on other rows, and whether two models really differ.

A row of weight w counts as w rows, even if w is a fraction, which neither SciPy's bootstrap nor
statsmodels' exact McNemar test allows. Neither library has DeLong's test or the test on folds.
Paired tests need both models' predictions for the same rows.
"""

from collections.abc import Sequence
from statistics import NormalDist
from typing import NamedTuple

import numpy as np
import scipy  # its modules load on first use, which spares the web server

from analytics.arrays import Floats
from analytics.evaluate.metrics import accuracy, auc, auc_classes, metrics_for
from analytics.evaluate.predictions import Predictions
from analytics.stats.folds import fold_error
from analytics.stats.intervals import wilson_interval

LEVEL = 0.05
Z = NormalDist().inv_cdf(1 - LEVEL / 2)
RESAMPLES = 1_000
MAX_ROWS = 5_000  # larger tables are resampled at this size, and the spread scaled to theirs


class Estimate(NamedTuple):
    value: float
    low: float
    high: float
    method: str
    p: float = np.nan  # for a difference: two-sided, against none


def p_text(p: float) -> str:
    return "p < 0.001" if p < 0.001 else f"p = {p:.3f}"


def interval(metric: str, rows: Predictions) -> Estimate:
    """A metric with its 95% confidence interval."""
    value = metrics_for(rows)[metric].measure(rows)
    if rows.is_out_of_fold:
        return _fold_interval(value, _by_fold(metric, rows), "the spread of the folds")
    if metric == "AUC":
        margin = Z * _delong_error(rows, _influence(rows))
        return Estimate(value, max(value - margin, 0), min(value + margin, 1), "DeLong's method")
    if metric == "Accuracy":
        n = rows.weights.sum()
        return Estimate(value, *wilson_interval(value * n, n, 95), "Wilson's method")
    shifts = _bootstrap(metric, [rows])[:, 0]
    return _percentile_interval(value, shifts, "the bootstrap")._replace(p=np.nan)


def difference(metric: str, first: Predictions, second: Predictions) -> Estimate:
    """The first model's figure less the second's, by the paired test that suits the metric."""
    if first.is_out_of_fold:  # the other tests would take the folds' models for one fixed model
        measure = metrics_for(first)[metric].measure
        gaps = _by_fold(metric, first) - _by_fold(metric, second.but(parts=first.parts))
        found = _fold_interval(measure(first) - measure(second), gaps, "a t test on the folds")
        return found._replace(p=fold_test(gaps, overlapping=True))
    if metric == "AUC":
        return delong(first, second)
    if metric == "Accuracy":
        return mcnemar(first, second)
    measure, drawn = metrics_for(first)[metric].measure, _bootstrap(metric, [first, second])
    gap = measure(first) - measure(second)
    return _percentile_interval(gap, drawn[:, 0] - drawn[:, 1], "a paired bootstrap")


def delong(first: Predictions, second: Predictions) -> Estimate:
    """DeLong, DeLong and Clarke-Pearson (1988), extended to the mean AUC of several classes."""
    gap = auc(first) - auc(second)
    error = _delong_error(first, _influence(first) - _influence(second))
    p = 2 * scipy.special.ndtr(-abs(gap) / error) if error else float(abs(gap) < 1e-12)
    return Estimate(gap, gap - Z * error, gap + Z * error, "DeLong's test", float(p))


def mcnemar(first: Predictions, second: Predictions) -> Estimate:
    """The exact test: were the two equally good, each row that only one gets right is a coin toss."""
    lead, n = second.errors - first.errors, first.weights.sum()
    fewer, more = sorted(first.weights @ (lead == sign) for sign in (1, -1))
    p = min(1.0, 2 * float(scipy.special.betainc(more, fewer + 1, 0.5))) if more else 1.0
    gap = accuracy(first) - accuracy(second)
    margin = Z * np.sqrt(max((fewer + more) / n - gap**2, 0) / n)
    return Estimate(gap, gap - margin, gap + margin, "McNemar's test", p)


def fold_test(gaps: Floats, overlapping: bool) -> float:
    """The p value of a paired t test on two models' differences, fold by fold."""
    gaps = gaps[np.isfinite(gaps)]
    if not (error := fold_error(gaps, overlapping)):
        return float(not gaps.any())
    if np.isnan(error):
        return 1.0
    return float(2 * scipy.special.stdtr(len(gaps) - 1, -abs(gaps.mean()) / error))


def _by_fold(metric: str, rows: Predictions) -> Floats:
    return np.array([metrics_for(fold)[metric].measure(fold) for fold in rows.folds()])


def _fold_interval(value: float, by_fold: Floats, method: str) -> Estimate:
    t = scipy.special.stdtrit(np.isfinite(by_fold).sum() - 1, 1 - LEVEL / 2)
    margin = float(t) * fold_error(by_fold, overlapping=True)
    return Estimate(value, value - margin, value + margin, method)


def _influence(rows: Predictions) -> Floats:
    """DeLong's placements: the share of the other class that a row beats, over its class's size."""
    by_class = []
    for k in auc_classes(rows):
        y = rows.actual == k
        if y.all() or not y.any():
            continue
        _, rank = np.unique(rows.probabilities[:, k], return_inverse=True)
        yes, no = (np.bincount(rank, rows.weights * side) for side in (y, ~y))
        below, above = no.cumsum() - no / 2, yes.sum() - yes.cumsum() + yes / 2
        by_class.append(np.where(y, below[rank], above[rank]) / (yes.sum() * no.sum()))
    return np.asarray(np.mean(by_class, axis=0)) if by_class else np.full(len(rows), np.nan)


def _delong_error(rows: Predictions, influence: Floats) -> float:
    """The standard error, from the variance of the rows' influence within each class."""
    y, weights = rows.actual, rows.weights
    sizes = np.bincount(y, weights)
    if (enough := sizes > 1).sum() < 2:
        return np.nan
    means = np.bincount(y, weights * influence)[y] / sizes[y]
    squares = np.bincount(y, weights * (influence - means) ** 2)
    return float(np.sqrt((squares * sizes)[enough] @ (1 / (sizes[enough] - 1))))


def _bootstrap(metric: str, models: Sequence[Predictions]) -> Floats:
    """Resamples by models: how far each figure falls from its value on the rows themselves."""
    measure, weights = metrics_for(models[0])[metric].measure, models[0].weights
    size = int(np.clip(round(weights.sum()), 1, MAX_ROWS))
    random, ends, ones = np.random.default_rng(0), weights.cumsum(), np.ones(size)
    figures = np.empty((RESAMPLES, len(models)))
    for drawn in figures:
        rows = np.searchsorted(ends, np.sort(random.random(size)) * ends[-1])
        drawn[:] = [measure(model.take(rows).but(weights=ones)) for model in models]
    return np.asarray((figures - list(map(measure, models))) * np.sqrt(size / weights.sum()))


def _percentile_interval(value: float, shifts: Floats, method: str) -> Estimate:
    drawn = value + shifts[np.isfinite(shifts)]
    if len(drawn) < RESAMPLES / 2 or np.isnan(value):
        return Estimate(value, np.nan, np.nan, method)
    low, high = np.quantile(drawn, [LEVEL / 2, 1 - LEVEL / 2])
    beyond = min((drawn <= 0).sum(), (drawn >= 0).sum())
    return Estimate(value, low, high, method, min(1.0, 2 * (beyond + 1) / (len(drawn) + 1)))
