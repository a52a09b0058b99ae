"""Maximum likelihood for smoothing and ARIMA, by the Levenberg-Marquardt method within bounds.

Errors are rescaled so that the least sum of squares is also the greatest likelihood (Ansley 1979).
Compiled, it is about 30 times as fast as SciPy's least_squares on a monthly series.
"""

from typing import NamedTuple

import numpy as np

from analytics.arrays import Floats, Ints
from analytics.kernels import jit, jit_simd
from analytics.methods.forecasting.recursions import arma_polynomials, kalman, smooth

FINITE_STEP = 1e-7
MAX_ITER = 200
MIN_SSE = 1e-24  # a perfect fit still needs a logarithm


class FitProblem(NamedTuple):
    is_arima: bool
    y: Floats  # (n,)
    x: Floats  # (regressors, n); their coefficients come last in the parameters
    spec: Ints  # for ARIMA p, P, q, Q, period; for smoothing is_multiplicative, is_brown, relative


@jit
def geometric_mean(values: Floats) -> float:
    logs, product = 0.0, 1.0
    for value in values:
        if not value > 0:
            return np.nan
        product *= value
        if not 1e-100 < product < 1e100:  # a logarithm for each value would double the run time
            logs, product = logs + np.log(product), 1.0
    return float(np.exp((logs + np.log(product)) / len(values)))


@jit_simd
def scaled_errors(problem: FitProblem, params: Floats, errors: Floats) -> float:
    """Fill `errors` (n,) with the rescaled one-step errors, and return their sum of squares.

    Each is divided by its own relative standard deviation, and multiplied by their geometric mean.
    """
    y, x, spec = problem.y, problem.x, problem.spec
    if problem.is_arima:
        w = y.copy()
        for k in range(len(x)):
            for t in range(len(y)):
                w[t] -= params[len(params) - len(x) + k] * x[k, t]
        ar, ma = arma_polynomials(params, spec)
        forecasts, variances = kalman(w, ar, ma, np.empty((0, 0)))
        scale = geometric_mean(variances)
        for t in range(len(y)):
            errors[t] = (w[t] - forecasts[t]) * np.sqrt(scale / variances[t])
    else:
        smooth(y, params, spec[0] > 0, spec[1] > 0, errors)
        scale = geometric_mean(errors) if spec[2] else 1.0
        for t in range(len(y)):
            errors[t] = (y[t] - errors[t]) * (scale / errors[t] if spec[2] else 1.0)
    sse = MIN_SSE
    for t in range(len(y)):
        sse += errors[t] * errors[t]
    return sse if sse < np.inf else np.inf


@jit_simd
def normal_equations(problem: FitProblem, params: Floats, errors: Floats, free: Ints) -> Floats:
    """[J'J, J'e], of shape (k, k + 1). J is the errors' Jacobian in the k `free` parameters."""
    jacobian, moved = np.empty((len(free) + 1, len(errors))), params.copy()
    for i in range(len(free)):
        h = -FINITE_STEP if params[free[i]] > 0.5 else FINITE_STEP
        moved[free[i]] += h
        scaled_errors(problem, moved, jacobian[i])
        moved[free[i]] = params[free[i]]
        for t in range(len(errors)):
            jacobian[i, t] = (jacobian[i, t] - errors[t]) / h
    for t in range(len(errors)):
        jacobian[len(free), t] = errors[t]
    products = np.empty((len(free), len(free) + 1))
    for i in range(len(free)):
        for j in range(len(free) + 1):
            total = 0.0
            for t in range(len(errors)):
                total += jacobian[i, t] * jacobian[j, t]
            products[i, j] = total
    return products


@jit
def damped_step(equations: Floats, damping: float) -> Floats:
    """Solve (J'J + damping diag(J'J)) step = -J'e, by Gauss-Jordan elimination."""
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


@jit
def minimise(problem: FitProblem, params: Floats, bounds: Floats, free: Ints, tol: float) -> float:
    """Move `params` in place to the least sum of squares, and return that sum.

    `bounds` has a row (low, high) for each parameter. It stops at a relative gain under `tol`.
    """
    errors, trial = np.empty(len(problem.y)), params.copy()
    sse, damping = scaled_errors(problem, params, errors), 0.01
    for _ in range(MAX_ITER if len(free) and sse < np.inf else 0):
        equations = normal_equations(problem, params, errors, free)
        for i in range(len(free)):  # a value that is pressed against its bound stays there
            end = 0 if equations[i, len(free)] > 0 else 1
            if params[free[i]] == bounds[free[i], end]:
                equations[i, i] = 1e30
        for _ in range(12):
            step = damped_step(equations, damping)
            expected = 0.0
            for i in range(len(free)):
                k = free[i]
                trial[k] = min(max(params[k] + step[i], bounds[k, 0]), bounds[k, 1])
                expected -= (trial[k] - params[k]) * equations[i, len(free)]
            gain = sse - scaled_errors(problem, trial, errors)
            if gain > 0:
                break
            damping = max(8 * damping, 0.01)
        else:
            break
        for k in free:
            params[k] = trial[k]
        sse = max(sse - gain, MIN_SSE)
        overshot = gain < 0.3 * expected
        damping = max(3 * damping, 0.01) if overshot else damping / 4
        if max(gain, expected) < tol * sse:
            break
    return scaled_errors(problem, params, errors)


def covariance(problem: FitProblem, params: Floats, free: Ints) -> Floats:
    """The covariance of the free parameters, s² (J'J)⁻¹, as in any non-linear regression."""
    errors = np.empty(len(problem.y))
    sse = scaled_errors(problem, params, errors)
    products = np.nan_to_num(normal_equations(problem, params, errors, free)[:, :-1])
    norms = np.sqrt(products.diagonal())
    norms[norms < 1e-6 * np.sqrt(sse)] = np.nan  # a value that changes nothing has no error
    scales = np.outer(norms, norms)
    inverse = np.linalg.inv(np.nan_to_num(products / scales) + 1e-12 * np.eye(len(free))) / scales
    return np.asarray(inverse * sse / max(len(errors) - len(free), 1))


def aicc(sse: float, n: int, n_params: int) -> float:
    """Akaike's criterion, corrected for short series. The variance is one more parameter."""
    df = n - n_params - 2
    penalty = 2 * (n_params + 1) * n / df if df > 0 else np.inf
    return float(n * np.log(sse / n) + penalty)
