"""The compiled passes through a series, for smoothing and for ARMA.

B is the lag operator, and a polynomial in B is the array of its coefficients. With `marquardt.py`,
these fit a model many times faster than statsmodels' ETSModel and ARIMA.
"""

import numpy as np

from analytics.arrays import Floats, Ints
from analytics.kernels import jit, jit_simd

# Indices into a smoothing model's parameters: four weights, then the starting state.
ALPHA, GAMMA, DELTA, PHI, LEVEL, TREND, SEASON = range(7)


@jit
def smooth(y: Floats, params: Floats, multiplies: bool, brown: bool, fitted: Floats) -> Floats:
    """Fill `fitted` (n,) with one-step forecasts, and return `params` with the final state.

    This is the error-correction form (Hyndman and others 2008). With an additive season:

        error   = y[t] - (level + phi trend + season)
        level  += phi trend + alpha error
        trend   = phi trend + gamma alpha error
        season += delta (1 - alpha) error
    """
    state = params.copy()
    alpha, gamma, delta, phi = state[ALPHA], state[GAMMA], state[DELTA], state[PHI]
    if brown:  # Brown's method is Holt's with its two weights tied together
        alpha, gamma = alpha * (2 - alpha), alpha / (2 - alpha)
    level, trend, slot = state[LEVEL], state[TREND], SEASON
    for t in range(len(y)):
        trend *= phi
        level += trend
        season = state[slot]
        fitted[t] = level * season if multiplies else level + season
        error = y[t] - fitted[t]
        correction = error * (alpha / season if multiplies else alpha)
        level += correction
        trend += gamma * correction
        state[slot] += delta * (1 - alpha) * (error / level if multiplies else error)
        slot = slot + 1 if slot + 1 < len(state) else SEASON
    state[ALPHA], state[GAMMA], state[LEVEL], state[TREND] = alpha, gamma, level, trend
    return state


@jit
def from_partials(partials: Floats) -> Floats:
    """AR coefficients from partial autocorrelations, by Durbin and Levinson's recursion.

    Any partials within ±1 give a stationary process, so they are what the optimiser moves.
    """
    terms = partials.copy()
    for k in range(len(terms)):
        for j in range((k + 1) // 2):
            near, far = terms[j], terms[k - 1 - j]
            terms[j], terms[k - 1 - j] = near - terms[k] * far, far - terms[k] * near
    return terms


@jit
def expand_polynomial(partials: Floats, order: int, period: int) -> Floats:
    """(1 - aB - ...)(1 - AB^period - ...) multiplied out. The first `order` partials give the a's."""
    short, seasonal = from_partials(partials[:order]), from_partials(partials[order:])
    product = np.zeros(1 + order + period * len(seasonal))
    for i in range(order + 1):
        term = -short[i - 1] if i else 1.0
        product[i] += term
        for j in range(len(seasonal)):
            product[i + period * (j + 1)] -= term * seasonal[j]
    return product


@jit_simd
def autocovariances(ar: Floats, ma: Floats, lags: int) -> Floats:
    """The autocovariances (lags + 1,) of ar(B) w = ma(B) e, where e has variance 1."""
    p, q = len(ar) - 1, len(ma) - 1
    # Levinson's recursion run backwards gives the best predictor of each lower order.
    predictors, ar_only = np.zeros((p + 1, p + 1)), np.zeros(lags + q + 1)
    for j in range(1, p + 1):
        predictors[p, j] = -ar[j]
    ar_only[0] = 1.0
    for k in range(p, 0, -1):
        partial = predictors[k, k]
        growth = 1 / (1 - partial * partial)
        ar_only[0] *= growth
        for j in range(1, k):
            predictors[k - 1, j] = (predictors[k, j] + partial * predictors[k, k - j]) * growth
    for lag in range(1, len(ar_only)):
        k, total = min(lag, p), 0.0
        for j in range(1, k + 1):
            total += predictors[k, j] * ar_only[lag - j]
        ar_only[lag] = total
    mixed = np.zeros(lags + 1)
    for shift in range(-q, q + 1):
        overlap = 0.0
        for j in range(q + 1 - abs(shift)):
            overlap += ma[j] * ma[j + abs(shift)]
        if overlap != 0:
            for lag in range(lags + 1):
                mixed[lag] += overlap * ar_only[abs(lag + shift)]
    return mixed


@jit_simd
def kalman(w: Floats, ar: Floats, ma: Floats, gains: Floats) -> tuple[Floats, Floats]:
    """One-step forecasts of ar(B) w = ma(B) e, and their variances relative to e's: each (n + h,).

    This is the fast Kalman filter (Morf, Sidhu and Kailath 1974; Melard 1984), which updates a
    rank-one `change` in the state's covariance instead of the whole matrix. It runs h steps past
    the end of `w` (n,), and fills `gains` (h, size) with the effect of each step's error on the next
    `size` = max(p, q + 1) values.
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
            k = np.uint64(end - p + j)  # unsigned, so that the loop can be vectorised
            next_forecast += backwards[j] * forecasts[k]
            next_change += backwards[j] * change[k]
        forecasts[end], change[end] = next_forecast, next_change
        innovation = (w[t] - forecasts[t]) / variance if t < len(w) else 0.0
        if t >= len(w):
            for i in range(size):
                gains[t - len(w), i] = gain[i] / variance
        reflection = change[t] / variance if abs(change[t]) > 1e-30 else 0.0
        for i in range(size):
            k = np.uint64(t + 1 + i)
            old_gain, old_change = gain[i], change[k]
            forecasts[k] += old_gain * innovation
            gain[i], change[k] = (
                old_gain - reflection * old_change,
                old_change - reflection * old_gain,
            )
        variance *= 1 - reflection * reflection
    return forecasts[:steps], variances


@jit
def arma_polynomials(params: Floats, spec: Ints) -> tuple[Floats, Floats]:
    """ar(B) and ma(B). `spec` is p, P, q, Q and the period, and orders the partials in `params`."""
    middle = spec[0] + spec[1]
    ar = expand_polynomial(params[:middle], spec[0], spec[4])
    return ar, expand_polynomial(params[middle : middle + spec[2] + spec[3]], spec[2], spec[4])


@jit
def unfilter(lag_polynomial: Floats, series: Floats, known: int) -> Floats:
    """Solve lag_polynomial(B) z = series for z. Unlike SciPy's lfilter, it takes z[:known] as given."""
    z = series.copy()
    for t in range(known, len(z)):
        for j in range(1, min(t + 1, len(lag_polynomial))):
            z[t] -= lag_polynomial[j] * z[t - j]
    return z
