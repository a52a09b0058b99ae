"""How far a figure could move on other rows, and whether two models really differ.

A row of weight w counts as w rows. Paired tests need both models' predictions for the same rows.
"""

from collections.abc import Sequence
from statistics import NormalDist
from typing import NamedTuple

import numpy as np
import scipy  # its modules load on first use, which spares the web server

from analytics.arrays import Floats
from analytics.evaluate.metrics import accuracy, auc, metrics_for
from analytics.evaluate.predictions import Predictions
from analytics.stats.intervals import wilson_interval

LEVEL = 0.05
Z = NormalDist().inv_cdf(1 - LEVEL / 2)
RESAMPLES = 1_000
MOST_DRAWN = 5_000  # larger tables are resampled at this size, and the spread scaled to theirs


class Estimate(NamedTuple):
    value: float
    low: float
    high: float
    method: str
    p: float = np.nan  # for a difference: two-sided, against none


def interval(metric: str, p: Predictions) -> Estimate:
    value = metrics_for(p)[metric].measure(p)
    if metric == "AUC":
        margin = Z * _delong_error(p, _influence(p))
        return Estimate(value, max(value - margin, 0), min(value + margin, 1), "DeLong's method")
    if metric == "Accuracy":
        rows = p.weights.sum()
        low, high = wilson_interval(value * rows, rows, 95)
        return Estimate(value, low, high, "Wilson's method")
    return _from_resamples(value, _resampled(metric, [p])[:, 0], "the bootstrap")._replace(p=np.nan)


def difference(metric: str, first: Predictions, second: Predictions) -> Estimate:
    """The first model's figure less the second's, by the paired test that suits the metric."""
    if metric == "AUC":
        return delong(first, second)
    if metric == "Accuracy":
        return mcnemar(first, second)
    measure, drawn = metrics_for(first)[metric].measure, _resampled(metric, [first, second])
    gap = measure(first) - measure(second)
    return _from_resamples(gap, drawn[:, 0] - drawn[:, 1], "a paired bootstrap")


def delong(first: Predictions, second: Predictions) -> Estimate:
    """DeLong, DeLong and Clarke-Pearson (1988), extended to the mean AUC of several classes."""
    gap = auc(first) - auc(second)
    error = _delong_error(first, _influence(first) - _influence(second))
    p = 2 * scipy.special.ndtr(-abs(gap) / error) if error else float(abs(gap) < 1e-12)
    return Estimate(gap, gap - Z * error, gap + Z * error, "DeLong's test", float(p))


def mcnemar(first: Predictions, second: Predictions) -> Estimate:
    """The exact test: were the two equally good, each row that only one gets right is a coin toss."""
    lead, rows = second.errors - first.errors, first.weights.sum()
    fewer, more = sorted(first.weights @ (lead == sign) for sign in (1, -1))
    p = min(1.0, 2 * float(scipy.special.betainc(more, fewer + 1, 0.5))) if more else 1.0
    gap = accuracy(first) - accuracy(second)
    margin = Z * np.sqrt(max((fewer + more) / rows - gap**2, 0) / rows)
    return Estimate(gap, gap - margin, gap + margin, "McNemar's test", p)


def fold_error(scores: Floats, overlapping: bool) -> float:
    """The standard error of the folds' mean.

    Folds whose models share training rows get Nadeau and Bengio's (2003) correction.
    """
    scores = scores[np.isfinite(scores)]
    if (count := len(scores)) < 2:
        return np.nan
    size = np.abs(scores).max() or 1
    return float(
        size * np.std(scores / size, ddof=1) * np.sqrt(1 / count + overlapping / (count - 1))
    )


def fold_test(gaps: Floats, overlapping: bool) -> float:
    """The p value of a paired t test on two models' differences, fold by fold."""
    gaps = gaps[np.isfinite(gaps)]
    if not (error := fold_error(gaps, overlapping)):
        return float(not gaps.any())
    if np.isnan(error):
        return 1.0
    return float(2 * scipy.special.stdtr(len(gaps) - 1, -abs(gaps.mean()) / error))


def _influence(p: Predictions) -> Floats:
    """Each row's pull on the AUC: the share of the other side that it beats, over its side's size."""
    pulls = []
    for place in [p.positive] if len(p.classes) == 2 else range(len(p.classes)):
        is_hit = p.actual == place
        if is_hit.all() or not is_hit.any():
            continue
        _, rank = np.unique(p.probabilities[:, place], return_inverse=True)
        hits, misses = (np.bincount(rank, p.weights * side) for side in (is_hit, ~is_hit))
        below, above = misses.cumsum() - misses / 2, hits.sum() - hits.cumsum() + hits / 2
        pulls.append(np.where(is_hit, below[rank], above[rank]) / (hits.sum() * misses.sum()))
    return np.asarray(np.mean(pulls, axis=0)) if pulls else np.full(len(p), np.nan)


def _delong_error(p: Predictions, pulls: Floats) -> float:
    sizes = np.bincount(p.actual, p.weights)
    if (enough := sizes > 1).sum() < 2:
        return np.nan
    means = np.bincount(p.actual, p.weights * pulls)[p.actual] / sizes[p.actual]
    squares = np.bincount(p.actual, p.weights * (pulls - means) ** 2)
    return float(np.sqrt((squares * sizes)[enough] @ (1 / (sizes[enough] - 1))))


def _resampled(metric: str, models: Sequence[Predictions]) -> Floats:
    """Resamples by models: how far each figure falls from its value on the rows themselves."""
    measure, weights = metrics_for(models[0])[metric].measure, models[0].weights
    size = int(np.clip(round(weights.sum()), 1, MOST_DRAWN))
    random, ends, ones = np.random.default_rng(0), weights.cumsum(), np.ones(size)
    figures = np.empty((RESAMPLES, len(models)))
    for drawn in figures:
        rows = np.searchsorted(ends, np.sort(random.random(size)) * ends[-1])
        drawn[:] = [measure(p.take(rows).but(weights=ones)) for p in models]
    return np.asarray((figures - [measure(p) for p in models]) * np.sqrt(size / weights.sum()))


def _from_resamples(value: float, shifts: Floats, method: str) -> Estimate:
    drawn = value + shifts[np.isfinite(shifts)]
    if len(drawn) < RESAMPLES / 2 or np.isnan(value):
        return Estimate(value, np.nan, np.nan, method)
    low, high = np.quantile(drawn, [LEVEL / 2, 1 - LEVEL / 2])
    beyond = min((drawn <= 0).sum(), (drawn >= 0).sum())
    return Estimate(value, low, high, method, min(1.0, 2 * (beyond + 1) / (len(drawn) + 1)))
