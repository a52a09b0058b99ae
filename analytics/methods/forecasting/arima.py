"""Seasonal ARIMA (Box and Jenkins 1970) by exact likelihood, as the errors of a regression.

    ar(B) (w - slopes . x) = ma(B) e,   where w = (1 - B)^d (1 - B^period)^D y

B is the lag operator, and x holds the regressors, differenced alike. ar(B) is the product of an
ordinary polynomial of order p and a seasonal one of order P; ma(B) likewise, with q and Q.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, Self

import numpy as np

from analytics.arrays import Floats
from analytics.errors import InputError
from analytics.methods.forecasting.marquardt import FitProblem, aicc, covariance, minimise
from analytics.methods.forecasting.patterns import difference, differencing, root_mean_square
from analytics.methods.forecasting.recursions import (
    arma_polynomials,
    from_partials,
    kalman,
    unfilter,
)

MAX_PARTIAL = 0.9999
SEARCH_TOL, FINAL_TOL = 1e-5, 1e-12
PARTS = ("AR", "Seasonal AR", "MA", "Seasonal MA")

Regressors = dict[str, Floats]  # each runs from the start of the series, and on past its end


class Orders(NamedTuple):
    p: int = 0
    d: int = 0
    q: int = 0
    P: int = 0
    D: int = 0
    Q: int = 0
    constant: bool = False  # the mean of the differenced series

    @property
    def terms(self) -> tuple[int, int, int, int]:
        return self.p, self.P, self.q, self.Q


class Differenced:
    """A series and its regressors, differenced and scaled: what models of any p and q share."""

    def __init__(self, y: Floats, regressors: Regressors, d: int, D: int, period: int) -> None:
        if len(y) < d + D * period + 3:
            raise InputError(f"{len(y)} values are too few to difference so often. Lower d or D.")
        w = difference(y, d, D, period)
        self.y, self.period, self.scale = y, period, float(np.abs(w).max()) or 1.0
        self.w = w / self.scale
        self.regressors: Regressors = {}  # without any that the others determine
        rows: list[Floats] = [np.ones(len(w))]
        scales = [1.0]
        for name, values in regressors.items():
            row = difference(values[: len(y)], d, D, period)
            scale = float(np.abs(row).max())
            if scale and np.linalg.matrix_rank(np.array([*rows, row / scale]), 1e-7) > len(rows):
                self.regressors[name] = values
                rows.insert(-1, row / scale)
                scales.insert(-1, scale)
        self.x, self.x_scales = np.array(rows), np.array(scales)  # the last row is the constant's


@dataclass(frozen=True)
class ArimaFit:
    orders: Orders
    data: Differenced
    problem: FitProblem
    params: Floats  # partial autocorrelations for each of the PARTS, then the scaled slopes
    sse: float

    @classmethod
    def estimate(cls, data: Differenced, orders: Orders, start: Sequence[Floats] = ()) -> Self:
        """A quick fit, starting from no autocorrelation or from a similar model's partials."""
        x = data.x[: len(data.regressors) + orders.constant]
        problem = FitProblem(True, data.w, x, np.array([*orders.terms, data.period], np.int64))
        parts = [np.zeros(size) for size in orders.terms]
        for part, known in zip(parts, start, strict=False):
            part[: len(known)] = known[: len(part)].clip(-0.9, 0.9)
        slopes = np.linalg.lstsq(x.T, data.w)[0] if len(x) else np.empty(0)
        params = np.concatenate([*parts, slopes])
        return cls(orders, data, problem, params, np.inf).optimise(SEARCH_TOL)

    def optimise(self, tol: float = FINAL_TOL) -> Self:
        params = self.params.copy()
        bounds = np.full((len(params), 2), (-np.inf, np.inf))
        bounds[: self.n_arma] = -MAX_PARTIAL, MAX_PARTIAL
        sse = minimise(self.problem, params, bounds, np.arange(len(params)), tol)
        return replace(self, params=params, sse=sse)

    @property
    def n_params(self) -> int:
        return len(self.params)

    n_estimated = n_params

    @property
    def n_arma(self) -> int:
        return sum(self.orders.terms)

    @property
    def partials(self) -> list[Floats]:
        ends = np.cumsum(self.orders.terms).tolist()
        return [self.params[start:end] for start, end in zip([0, *ends], ends, strict=False)]

    @property
    def aicc(self) -> float:
        return aicc(self.sse, len(self.data.w), self.n_params)

    @property
    def differences(self) -> tuple[int, int]:
        return self.orders.d, self.orders.D

    @property
    def title(self) -> str:
        p, d, q, *seasonal, constant = self.orders
        season = "({},{},{})".format(*seasonal) if any(seasonal) else ""
        return f"ARIMA({p},{d},{q}){season}" + " with constant" * constant

    @property
    def form(self) -> dict[str, Any]:
        """The options that fit this same model to other data."""
        orders = {"order": list(self.orders[:3]), "seasonal_order": list(self.orders[3:6])}
        return orders | {"constant": "yes" if self.orders.constant else "no"}

    def polynomials(self) -> tuple[Floats, Floats, Floats]:
        """The lag polynomials for AR, MA and differencing."""
        ar, ma = arma_polynomials(self.params, self.problem.spec)
        return ar, ma, differencing(*self.differences, self.data.period)

    def _filter(self, steps: int, known: int | None = None) -> tuple[Floats, ...]:
        """The errors of w[:known]; then forecasts, variances and gains, to `steps` further."""
        ar, ma = arma_polynomials(self.params, self.problem.spec)
        w = (self.data.w - self.params[self.n_arma :] @ self.problem.x)[:known]
        gains = np.empty((steps, max(len(ar) - 1, len(ma))))
        forecasts, variances = kalman(w, ar, ma, gains)
        return w - forecasts[: len(w)], forecasts, variances, gains

    def fitted(self) -> Floats:
        """One-step forecasts, with NaN for the first values, which differencing uses up."""
        errors, y = self._filter(0)[0], self.data.y
        return y - np.append(np.full(len(y) - len(errors), np.nan), errors * self.data.scale)

    def error_sizes(self) -> Floats:
        """The usual size of each one-step error, which is the same throughout."""
        return np.full(len(self.data.y), root_mean_square(self._filter(0)[0]) * self.data.scale)

    def noise_variance(self) -> float:
        """The variance of e, by maximum likelihood."""
        errors, _, variances, _ = self._filter(0)
        return float(np.mean(errors**2 / variances) * self.data.scale**2)

    def parameters(self) -> dict[str, tuple[float, float]]:
        """Estimates and standard errors. MA terms have Box and Jenkins's sign, as in SPSS."""
        data, n_slopes = self.data, self.n_params - self.n_arma
        parts = zip(PARTS, self.orders.terms, strict=True)
        names = [f"{part} {lag + 1}" for part, order in parts for lag in range(order)]
        names += [*data.regressors, "Constant"][:n_slopes]
        if not names:
            return {}

        def coefficients(params: Floats) -> Floats:
            parts = map(from_partials, replace(self, params=params).partials)
            return np.concatenate([*parts, params[self.n_arma :]])

        # The delta method. Coefficients are linear in each partial, so unit steps are exact.
        estimates, steps = coefficients(self.params), np.eye(self.n_params)
        jacobian = np.array([coefficients(self.params + step) - estimates for step in steps]).T
        cov = np.nan_to_num(covariance(self.problem, self.params, np.arange(self.n_params)))
        errors = np.sqrt(np.abs((jacobian @ cov @ jacobian.T).diagonal()))
        units = np.append(np.ones(self.n_arma), data.scale / data.x_scales[:n_slopes])
        errors = np.where(errors > 0, errors, np.nan)
        return dict(zip(names, zip(estimates * units, errors * units, strict=True), strict=True))

    def forecast_from(self, origin: int, steps: int) -> Floats:
        """What these estimates forecast from the first `origin` values."""
        data = self.data
        known = origin - (len(data.y) - len(data.w))
        x = [
            difference(values[: origin + steps], *self.differences, data.period)[known:] / scale
            for values, scale in zip(data.regressors.values(), data.x_scales, strict=False)
        ]
        slopes, forecasts = self.params[self.n_arma :], self._filter(steps, known)[1]
        w = forecasts[known:] + slopes @ np.array([*x, np.ones(steps)])[: len(slopes)]
        differences = differencing(*self.differences, data.period)
        return unfilter(differences, np.append(data.y[:origin], w * data.scale), origin)[origin:]

    def forecast(self, steps: int) -> tuple[Floats, Floats]:
        """Forecasts and their standard errors, exact for a series of any length."""
        data, (ar, _, differences) = self.data, self.polynomials()
        errors, _, variances, gains = self._filter(steps)
        known, mean = len(errors), self.forecast_from(len(data.y), steps)

        total = np.zeros(steps)
        for step, gain in enumerate(gains):  # add up what each future error does to later values
            effect = np.concatenate([[1], gain, np.zeros(steps)])[: steps - step]
            effect = unfilter(differences, unfilter(ar, effect, len(gain) + 1), 0)
            total[step:] += variances[known + step] * effect**2
        return mean, np.sqrt(total * np.mean(errors**2 / variances[:known])) * data.scale
