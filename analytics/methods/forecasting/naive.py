"""Keeps an automatic choice from falling far behind the seasonal naive forecast.

A search judges one-step errors, which can flatter a model that has missed the season altogether.
"""

from collections.abc import Iterable
from typing import TypeVar

import numpy as np

from analytics.arrays import Floats
from analytics.methods.forecasting.arima import ArimaFit
from analytics.methods.forecasting.smoothing import SmoothingFit
from analytics.methods.forecasting.theta import ThetaFit

MAX_ERROR_RATIO = 1.5  # times the naive forecast's mean error
MIN_SEASONS, MIN_VALUES = 3, 12  # to judge by, where the series is long enough

AnyFit = TypeVar("AnyFit", bound=SmoothingFit | ArimaFit)


def is_far_behind(fit: SmoothingFit | ArimaFit | ThetaFit, y: Floats, period: int) -> bool:
    """Whether `fit` forecasts the last few seasons far worse than repeating the one before."""
    seasons = min(max(MIN_SEASONS, MIN_VALUES // period), (len(y) - 4) // period - 1)
    if period < 2 or seasons < 1:
        return False
    first = len(y) - seasons * period
    forecasts = [fit.forecast_from(origin, period) for origin in range(first, len(y), period)]
    actual, scale = y[first:], np.abs(y).max() or 1.0
    ours = np.abs((actual - np.concatenate(forecasts)) / scale).mean()
    naive = np.abs((actual - y[first - period : -period]) / scale).mean()
    return not ours <= MAX_ERROR_RATIO * naive + 1e-6  # allows for rounding


def first_adequate(fits: Iterable[AnyFit], y: Floats, period: int) -> AnyFit:
    """The first of `fits` that is not far behind, or else the last, which should be the naive one."""
    for fit in fits:
        if not is_far_behind(fit, y, period):
            break
    return fit
