"""What can be seen in a series before any model: autocorrelation, season and trend.

statsmodels has these too. Its decomposition, STL and Ljung-Box test take over three times as long.
Its ACF, PACF and KPSS test are about as quick, but importing them takes longer than a whole search.
"""

from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from analytics.arrays import Floats

KPSS_LIMIT = 0.463  # the 5% point
MAX_DETECTED_PERIOD = 60
NEARBY_PERIODS = 5  # on each side, which makes the window of 11 that is usual for STL
SEASON_DECAY, SEASON_REACH = 0.7, 15  # a season counts 0.7 times as much as the one nearer by


class Decomposition(NamedTuple):
    trend: Floats  # NaN for half a period at each end
    season: Floats  # (period,)
    remainder: Floats


def root_mean_square(errors: Floats) -> float:
    return float(np.hypot.reduce(errors) / np.sqrt(len(errors)))  # safe at any magnitude


def acf(y: Floats, lags: int) -> Floats:
    """The autocorrelations at lags 1 to `lags`."""
    centred = y - y.mean()
    if not centred.any():
        return np.zeros(lags)
    centred = centred / np.abs(centred).max()
    products = np.correlate(np.append(centred, np.zeros(lags)), centred)
    return np.asarray(products[1:] / products[0])


def pacf(correlations: Floats) -> Floats:
    """Partial autocorrelations, by Durbin and Levinson's recursion."""
    terms, partials = np.empty(0), []
    for k, correlation in enumerate(correlations):
        earlier = correlations[:k]
        partials.append((correlation - terms @ earlier[::-1]) / (1 - terms @ earlier))
        terms = np.append(terms - partials[-1] * terms[::-1], partials[-1])
    return np.array(partials)


def ljung_box(errors: Floats, lags: int) -> float:
    """Q = n (n + 2) times the sum over k of acf[k]² / (n - k)."""
    n = len(errors)
    return float(n * (n + 2) * (acf(errors, lags) ** 2 / (n - 1 - np.arange(lags))).sum())


def differencing(d: int, seasonal_d: int, period: int) -> Floats:
    """(1 - B)^d (1 - B^period)^D, multiplied out."""
    product = np.ones(1)
    for lag in [1] * d + [period] * seasonal_d:
        product = np.convolve(product, [1, *[0] * (lag - 1), -1])
    return product


def difference(y: Floats, d: int, seasonal_d: int, period: int) -> Floats:
    for lag in [1] * d + [period] * seasonal_d:
        y = y[lag:] - y[:-lag]
    return y


def decompose(y: Floats, period: int, multiplies: bool = False) -> Decomposition:
    """Classical decomposition round a centred moving average. It needs two full periods."""
    window = np.ones(period) if period % 2 else np.convolve(np.ones(period), [0.5, 0.5])
    middle = np.arange(period // 2, len(y) - period // 2)
    trend = np.full(len(y), np.nan)
    trend[middle] = np.convolve(y, window / period, "valid")
    remove = np.divide if multiplies else np.subtract
    detrended, phases = remove(y, trend), middle % period
    means = np.bincount(phases, detrended[middle]) / np.bincount(phases)
    season = remove(means, means.mean())
    return Decomposition(trend, season, remove(detrended, np.resize(season, len(y))))


def moving_season(y: Floats, period: int, multiplies: bool) -> Floats:
    """Seasonal factors (n + period,) for each value and the season to come. It needs three periods.

    A factor is a weighted mean of the same phase in the other seasons, in which near ones count
    most. As no value has a say in its own factor, a regression of the values on the factors shows
    how much of the pattern really repeats. Only that share is kept, so noise leaves next to none.
    """
    remove, neutral = (np.divide, 1) if multiplies else (np.subtract, 0)
    n_seasons = -(-len(y) // period) + 1
    detrended = np.full(n_seasons * period, np.nan)
    detrended[: len(y)] = remove(y, decompose(y, period).trend)
    table = detrended.reshape(n_seasons, period)
    distances = np.abs(np.arange(-SEASON_REACH, SEASON_REACH + 1))
    weights = SEASON_DECAY**distances * (distances > 0)
    sums, totals = (
        sliding_window_view(np.pad(part, [(SEASON_REACH,) * 2, (0, 0)]), len(weights), 0) @ weights
        for part in (np.nan_to_num(table), ~np.isnan(table))
    )
    means = sums / totals
    pattern = remove(means, means.mean(axis=1, keepdims=True)).ravel() - neutral
    known = ~np.isnan(detrended)
    share = pattern[known] @ (detrended[known] - neutral) / (pattern[known] @ pattern[known] or 1)
    return np.asarray(neutral + np.clip(share, 0, 1) * pattern[: len(y) + period])


def has_season(y: Floats, period: int) -> bool:
    """Whether the autocorrelation one period apart is significant at 10%, by Bartlett's formula."""
    *nearer, seasonal = acf(y, period)
    return bool(abs(seasonal) > 1.645 * np.sqrt((1 + 2 * np.square(nearer).sum()) / len(y)))


def seasonal_strength(y: Floats, period: int, steady: bool = False) -> float:
    """The share of the variation round the trend that is seasonal (Wang, Smith and Hyndman 2006).

    Unless it is `steady`, the season may change slowly, as in STL: each value's is a weighted mean
    of the values at the same phase of nearby periods.
    """
    trend, _, remainder = decompose(y, period)
    detrended = (y - trend)[~np.isnan(trend)]
    if detrended.var() <= 1e-20 * (y @ y) / len(y):
        return 0.0
    if not steady:
        distances = np.arange(-NEARBY_PERIODS, NEARBY_PERIODS + 1)
        window = np.zeros(2 * NEARBY_PERIODS * period + 1)
        window[::period] = (1 - np.abs(distances / (NEARBY_PERIODS + 1)) ** 3) ** 3  # tricube
        sums, weights = (
            np.convolve(values, window)[NEARBY_PERIODS * period :][: len(detrended)]
            for values in (detrended, np.ones(len(detrended)))
        )
        remainder = detrended - sums / weights
    return float(1 - np.nanvar(remainder) / detrended.var())


def kpss_rejects(y: Floats) -> bool:
    """Whether the KPSS test (Kwiatkowski and others 1992) rejects a steady mean."""
    centred, lags = y - y.mean(), int(3 * np.sqrt(len(y)) / 13)
    if np.ptp(y) < 1e-12:
        return False
    taper = 1 - np.arange(1, lags + 1) / (lags + 1)
    long_run = centred @ centred * (1 + 2 * taper @ acf(y, lags))
    return bool((centred.cumsum() ** 2).sum() / (len(y) * long_run) > KPSS_LIMIT)


def detect_period(y: Floats) -> int:
    """The period whose seasonal means best explain the changes, by BIC; 1 if none does."""
    changes = np.diff(y / np.abs(y).max())
    n = len(changes)

    def bic(period: int) -> float:
        phases = np.arange(n) % period
        residuals = changes - (np.bincount(phases, changes) / np.bincount(phases))[phases]
        penalty = 10 * (period > 1)  # among so many periods, one may look good by chance
        return float(n * np.log(residuals @ residuals + 1e-20) + period * np.log(n) + penalty)

    return min(range(1, max(1, min(MAX_DETECTED_PERIOD, n // 3)) + 1), key=bic)
