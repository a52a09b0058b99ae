"""Maximum likelihood for both families, by Marquardt's (1963) method within bounds.

Errors are rescaled so that the least sum of squares is also the greatest likelihood (Ansley 1979).
"""

from typing import NamedTuple

import numpy as np

from analytics.arrays import Floats, Ints
from analytics.kernels import kernel, kernel_simd
from analytics.methods.forecasting.recursions import arma_polynomials, kalman, smooth

NUDGE = 1e-7
MOST_ITERATIONS = 200
LEAST_SQUARES = 1e-24  # a perfect fit still needs a logarithm


class Problem(NamedTuple):
    is_arima: bool
    y: Floats
    x: Floats  # a row for each regressor, whose coefficients end the vector of values
    shape: Ints  # p, P, q, Q, period; for smoothing, whether: multiplicative, Brown, relative


@kernel
def geometric_mean(values: Floats) -> float:
    logs, product = 0.0, 1.0
    for value in values:
        if not value > 0:
            return np.nan
        product *= value
        if not 1e-100 < product < 1e100:  # a logarithm for each value would double the run time
            logs, product = logs + np.log(product), 1.0
    return float(np.exp((logs + np.log(product)) / len(values)))


@kernel_simd
def errors_of(problem: Problem, values: Floats, errors: Floats) -> float:
    """Fill in the rescaled one-step errors, and return their sum of squares."""
    y, x, shape = problem.y, problem.x, problem.shape
    if problem.is_arima:
        w = y.copy()
        for k in range(len(x)):
            for t in range(len(y)):
                w[t] -= values[len(values) - len(x) + k] * x[k, t]
        ar, ma = arma_polynomials(values, shape)
        forecasts, variances = kalman(w, ar, ma, np.empty((0, 0)))
        typical = geometric_mean(variances)
        for t in range(len(y)):
            errors[t] = (w[t] - forecasts[t]) * np.sqrt(typical / variances[t])
    else:
        smooth(y, values, shape[0] > 0, shape[1] > 0, errors)
        typical = geometric_mean(errors) if shape[2] else 1.0
        for t in range(len(y)):
            errors[t] = (y[t] - errors[t]) * (typical / errors[t] if shape[2] else 1.0)
    squares = LEAST_SQUARES
    for t in range(len(y)):
        squares += errors[t] * errors[t]
    return squares if squares < np.inf else np.inf


@kernel_simd
def normal_equations(problem: Problem, values: Floats, errors: Floats, free: Ints) -> Floats:
    """J'J for the errors' slopes J in the free values, with J'e as a last column."""
    slopes, moved = np.empty((len(free) + 1, len(errors))), values.copy()
    for i in range(len(free)):
        nudge = -NUDGE if values[free[i]] > 0.5 else NUDGE
        moved[free[i]] += nudge
        errors_of(problem, moved, slopes[i])
        moved[free[i]] = values[free[i]]
        for t in range(len(errors)):
            slopes[i, t] = (slopes[i, t] - errors[t]) / nudge
    for t in range(len(errors)):
        slopes[len(free), t] = errors[t]
    products = np.empty((len(free), len(free) + 1))
    for i in range(len(free)):
        for j in range(len(free) + 1):
            total = 0.0
            for t in range(len(errors)):
                total += slopes[i, t] * slopes[j, t]
            products[i, j] = total
    return products


@kernel
def damped_step(equations: Floats, damping: float) -> Floats:
    """Gauss-Jordan elimination. More damping gives a shorter step, more nearly straight downhill."""
    rows, size = equations.copy(), len(equations)
    for i in range(size):
        rows[i, i] += damping * rows[i, i] + 1e-14
    for i in range(size):
        for j in range(size):
            if j != i:
                ratio = rows[j, i] / rows[i, i]
                for k in range(i, size + 1):
                    rows[j, k] -= ratio * rows[i, k]
    step = np.empty(size)
    for i in range(size):
        step[i] = -rows[i, size] / rows[i, i]
    return step


@kernel
def minimise(problem: Problem, values: Floats, bounds: Floats, free: Ints, enough: float) -> float:
    """Move `values` to the least sum of squares, stopping at a relative gain under `enough`."""
    errors, trial = np.empty(len(problem.y)), values.copy()
    squares, damping = errors_of(problem, values, errors), 0.01
    for _ in range(MOST_ITERATIONS if len(free) and squares < np.inf else 0):
        equations = normal_equations(problem, values, errors, free)
        for i in range(len(free)):  # a value that is pressed against its bound stays there
            end = 0 if equations[i, len(free)] > 0 else 1
            if values[free[i]] == bounds[free[i], end]:
                equations[i, i] = 1e30
        for _ in range(12):
            step = damped_step(equations, damping)
            promised = 0.0
            for i in range(len(free)):
                k = free[i]
                trial[k] = min(max(values[k] + step[i], bounds[k, 0]), bounds[k, 1])
                promised -= (trial[k] - values[k]) * equations[i, len(free)]
            gain = squares - errors_of(problem, trial, errors)
            if gain > 0:
                break
            damping = max(8 * damping, 0.01)
        else:
            break
        for k in free:
            values[k] = trial[k]
        squares = max(squares - gain, LEAST_SQUARES)
        overshot = gain < 0.3 * promised
        damping = max(3 * damping, 0.01) if overshot else damping / 4
        if max(gain, promised) < enough * squares:
            break
    return errors_of(problem, values, errors)


def covariance(problem: Problem, values: Floats, free: Ints) -> Floats:
    """Of the free values, from the slopes of the errors, as in any non-linear regression."""
    errors = np.empty(len(problem.y))
    squares = errors_of(problem, values, errors)
    products = np.nan_to_num(normal_equations(problem, values, errors, free)[:, :-1])
    sizes = np.sqrt(products.diagonal())
    sizes[sizes < 1e-6 * np.sqrt(squares)] = np.nan  # a value that changes nothing has no error
    scales = np.outer(sizes, sizes)
    inverse = np.linalg.inv(np.nan_to_num(products / scales) + 1e-12 * np.eye(len(free))) / scales
    return np.asarray(inverse * squares / max(len(errors) - len(free), 1))


def aicc(squares: float, size: int, parameters: int) -> float:
    """Akaike's criterion, corrected for short series. The variance is one more parameter."""
    spare = size - parameters - 2
    penalty = 2 * (parameters + 1) * size / spare if spare > 0 else np.inf
    return float(size * np.log(squares / size) + penalty)
