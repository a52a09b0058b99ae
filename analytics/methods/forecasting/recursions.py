"""One pass through a series, for each family of models.

Hyndman, Koehler, Ord and Snyder (2008) give the smoothing equations. The ARMA filter is the fast
form of the Kalman filter (Morf, Sidhu and Kailath 1974), which Melard (1984) applied to ARMA.
"""

import numpy as np

from analytics.arrays import Floats, Ints
from analytics.kernels import kernel, kernel_simd

# The places in a smoothing model's vector: four weights, then the starting state.
ALPHA, GAMMA, DELTA, PHI, LEVEL, TREND, SEASON = range(7)


@kernel
def smooth(y: Floats, values: Floats, multiplies: bool, brown: bool, fitted: Floats) -> Floats:
    """Fill `fitted` with one-step forecasts. Returns `values` with the state after the last one."""
    state = values.copy()
    alpha, gamma, delta, phi = state[ALPHA], state[GAMMA], state[DELTA], state[PHI]
    if brown:  # Brown's method is Holt's with its two weights tied together
        alpha, gamma = alpha * (2 - alpha), alpha / (2 - alpha)
    level, trend, place = state[LEVEL], state[TREND], SEASON
    for t in range(len(y)):
        trend *= phi
        level += trend
        season = state[place]
        fitted[t] = level * season if multiplies else level + season
        error = y[t] - fitted[t]
        correction = error * (alpha / season if multiplies else alpha)
        level += correction
        trend += gamma * correction
        state[place] += delta * (1 - alpha) * (error / level if multiplies else error)
        place = place + 1 if place + 1 < len(state) else SEASON
    state[ALPHA], state[GAMMA], state[LEVEL], state[TREND] = alpha, gamma, level, trend
    return state


@kernel
def from_partials(partials: Floats) -> Floats:
    """Coefficients from partial autocorrelations. Any within ±1 give a stationary process."""
    terms = partials.copy()
    for k in range(len(terms)):
        for j in range((k + 1) // 2):
            near, far = terms[j], terms[k - 1 - j]
            terms[j], terms[k - 1 - j] = near - terms[k] * far, far - terms[k] * near
    return terms


@kernel
def polynomial(partials: Floats, order: int, period: int) -> Floats:
    """(1 - aB - ...)(1 - AB^period - ...) multiplied out. The first `order` partials give the a's."""
    short, seasonal = from_partials(partials[:order]), from_partials(partials[order:])
    product = np.zeros(1 + order + period * len(seasonal))
    for i in range(order + 1):
        term = -short[i - 1] if i else 1.0
        product[i] += term
        for j in range(len(seasonal)):
            product[i + period * (j + 1)] -= term * seasonal[j]
    return product


@kernel_simd
def autocovariances(ar: Floats, ma: Floats, lags: int) -> Floats:
    """Up to `lags`, for the process ar(B) w = ma(B) e with errors of variance 1."""
    p, q = len(ar) - 1, len(ma) - 1
    # Levinson's recursion run backwards gives the best predictor of each lower order.
    predictors, pure = np.zeros((p + 1, p + 1)), np.zeros(lags + q + 1)
    for j in range(1, p + 1):
        predictors[p, j] = -ar[j]
    pure[0] = 1.0
    for k in range(p, 0, -1):
        partial = predictors[k, k]
        growth = 1 / (1 - partial * partial)
        pure[0] *= growth
        for j in range(1, k):
            predictors[k - 1, j] = (predictors[k, j] + partial * predictors[k, k - j]) * growth
    for lag in range(1, len(pure)):
        k, total = min(lag, p), 0.0
        for j in range(1, k + 1):
            total += predictors[k, j] * pure[lag - j]
        pure[lag] = total
    mixed = np.zeros(lags + 1)
    for shift in range(-q, q + 1):
        overlap = 0.0
        for j in range(q + 1 - abs(shift)):
            overlap += ma[j] * ma[j + abs(shift)]
        if overlap != 0:
            for lag in range(lags + 1):
                mixed[lag] += overlap * pure[abs(lag + shift)]
    return mixed


@kernel_simd
def kalman(w: Floats, ar: Floats, ma: Floats, gains: Floats) -> tuple[Floats, Floats]:
    """The best forecast of each value from those before it, and that forecast's variance.

    It runs on for a step for each row of `gains`, and fills the row with the effect that an error
    at that step would have on the values after it.
    """
    p, size = len(ar) - 1, max(len(ar) - 1, len(ma))
    steps = len(w) + len(gains)
    covariances = autocovariances(ar, ma, size)
    variance, gain = covariances[0], covariances[1:]
    # The state is a window of forecasts, which slides along these arrays rather than being shifted.
    forecasts, change = np.zeros(steps + size), np.zeros(steps + size)
    variances, backwards = np.empty(steps), np.empty(p)
    for i in range(size):
        change[i] = gain[i]
    for j in range(p):
        backwards[j] = -ar[p - j]
    for t in range(steps):
        variances[t], end = variance, t + size
        next_forecast, next_change = 0.0, 0.0
        for j in range(p):
            place = np.uint64(end - p + j)  # unsigned, so that the loop can be vectorised
            next_forecast += backwards[j] * forecasts[place]
            next_change += backwards[j] * change[place]
        forecasts[end], change[end] = next_forecast, next_change
        surprise = (w[t] - forecasts[t]) / variance if t < len(w) else 0.0
        if t >= len(w):
            for i in range(size):
                gains[t - len(w), i] = gain[i] / variance
        shrink = change[t] / variance if abs(change[t]) > 1e-30 else 0.0
        for i in range(size):
            place = np.uint64(t + 1 + i)
            old_gain, old_change = gain[i], change[place]
            forecasts[place] += old_gain * surprise
            gain[i], change[place] = old_gain - shrink * old_change, old_change - shrink * old_gain
        variance *= 1 - shrink * shrink
    return forecasts[:steps], variances


@kernel
def arma_polynomials(values: Floats, shape: Ints) -> tuple[Floats, Floats]:
    """`shape` is p, P, q, Q and the period; `values` starts with their partials in that order."""
    middle = shape[0] + shape[1]
    ar = polynomial(values[:middle], shape[0], shape[4])
    return ar, polynomial(values[middle : middle + shape[2] + shape[3]], shape[2], shape[4])


@kernel
def undo(lag_polynomial: Floats, series: Floats, known: int) -> Floats:
    """Solve lag_polynomial(B) z = series for z, whose first `known` values are given as they are."""
    z = series.copy()
    for t in range(known, len(z)):
        for j in range(1, min(t + 1, len(lag_polynomial))):
            z[t] -= lag_polynomial[j] * z[t - j]
    return z
