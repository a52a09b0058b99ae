"""Keeps an automatic choice from falling far behind the seasonal naive forecast.

Searches judge one-step errors, which can flatter a model that has missed the season altogether.
"""

from collections.abc import Iterable
from typing import TypeVar

import numpy as np

from analytics.arrays import Floats
from analytics.methods.forecasting.arima import ArimaFit
from analytics.methods.forecasting.smoothing import SmoothingFit

FAR_BEHIND = 1.5  # times the naive forecast's mean error
SEASONS, VALUES = 3, 12  # how many are judged, at least, where the series is long enough

Fit = TypeVar("Fit", bound=ArimaFit | SmoothingFit)


def is_far_behind(fit: ArimaFit | SmoothingFit, y: Floats, period: int) -> bool:
    """Each of the last few seasons is forecast from its start, and by repeating the one before."""
    seasons = min(max(SEASONS, VALUES // period), (len(y) - 4) // period - 1)
    if period < 2 or seasons < 1:
        return False
    first = len(y) - seasons * period
    forecasts = [fit.forecast_from(origin, period) for origin in range(first, len(y), period)]
    actual, unit = y[first:], np.abs(y).max() or 1.0
    ours = np.abs((actual - np.concatenate(forecasts)) / unit).mean()
    naive = np.abs((actual - y[first - period : -period]) / unit).mean()
    return not ours <= FAR_BEHIND * naive + 1e-6  # the margin forgives rounding in an exact season


def first_to_keep_up(fits: Iterable[Fit], y: Floats, period: int) -> Fit:
    """The first of `fits` that is not far behind, or else the last, which should be the naive one."""
    for fit in fits:
        if not is_far_behind(fit, y, period):
            break
    return fit
