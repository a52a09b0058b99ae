"""Holt-Winters exponential smoothing: a running level, trend and season.

Each new value y moves all three part of the way towards what it suggests. With m periods in a
season, and phi below 1 to damp the trend:

    level   l[t] = alpha (y[t] - s[t-m]) + (1 - alpha) (l[t-1] + phi b[t-1])
    trend   b[t] = gamma (l[t] - l[t-1]) + (1 - gamma) phi b[t-1]
    season  s[t] = delta (y[t] - l[t])   + (1 - delta) s[t-m]

A multiplicative season divides y where an additive one is subtracted from it.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from analytics.arrays import Floats


class SmoothingWeights(NamedTuple):
    alpha: float
    gamma: float = 0.0
    delta: float = 0.0
    phi: float = 1.0


class HoltState(NamedTuple):
    level: float
    trend: float
    season: Floats  # the next m periods' seasonal terms, in order; [0] for no season


def smooth(
    y: Floats, start: HoltState, weights: SmoothingWeights, multiplicative: bool
) -> Iterator[HoltState]:
    """Yield the state after each value of the series."""
    alpha, gamma, delta, phi = weights
    remove = np.divide if multiplicative else np.subtract
    level, trend, season = start
    for value in y:
        previous = level
        level = alpha * remove(value, season[0]) + (1 - alpha) * (previous + phi * trend)
        trend = gamma * (level - previous) + (1 - gamma) * phi * trend
        updated = delta * remove(value, level) + (1 - delta) * season[0]
        season = np.append(season[1:], updated)  # it is next needed m periods from now
        yield HoltState(level, trend, season)


def forecast(state: HoltState, steps: int, phi: float, multiplicative: bool) -> Floats:
    """Carry the trend forward from the level, and put the season back."""
    h = np.arange(1, steps + 1)
    line = state.level + np.cumsum(phi**h) * state.trend
    season = np.resize(state.season, steps)
    return line * season if multiplicative else line + season
