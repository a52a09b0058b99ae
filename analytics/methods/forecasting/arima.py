"""Seasonal ARIMA (Box and Jenkins 1970) by exact likelihood, as the errors of a regression."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, Self

import numpy as np

from analytics.arrays import Floats, Ints
from analytics.errors import InputError
from analytics.methods.forecasting.marquardt import Problem, aicc, covariance, minimise
from analytics.methods.forecasting.patterns import difference, differencing
from analytics.methods.forecasting.recursions import arma_polynomials, from_partials, kalman, undo

EDGE = 0.9999  # how near a partial autocorrelation may come to ±1
ROUGH, FINE = 1e-5, 1e-12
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


@dataclass(frozen=True)
class Differenced:
    """A series and its regressors, differenced and scaled: what models of any p and q share."""

    y: Floats
    period: int
    unit: float
    w: Floats
    regressors: Regressors  # those that can be told apart
    x: Floats  # a row for each of those, then a row of ones for the constant
    scales: Floats

    @classmethod
    def of(cls, y: Floats, regressors: Regressors, d: int, seasonal_d: int, period: int) -> Self:
        if len(y) < d + seasonal_d * period + 3:
            raise InputError(f"{len(y)} values are too few to difference so often. Lower d or D.")
        w = difference(y, d, seasonal_d, period)
        unit = float(np.abs(w).max()) or 1.0
        kept: Regressors = {}
        rows: list[Floats] = [np.ones(len(w))]
        scales = [1.0]
        for name, values in regressors.items():
            row = difference(values[: len(y)], d, seasonal_d, period)
            scale = float(np.abs(row).max())
            if scale and np.linalg.matrix_rank(np.array([*rows, row / scale]), 1e-7) > len(rows):
                kept[name] = values
                rows.insert(-1, row / scale)
                scales.insert(-1, scale)
        return cls(y, period, unit, w / unit, kept, np.array(rows), np.array(scales))

    def slopes(self, constant: bool) -> Floats:
        x = self.x[: len(self.regressors) + constant]
        return np.linalg.lstsq(x.T, self.w)[0] if len(x) else np.empty(0)


@dataclass(frozen=True)
class ArimaFit:
    orders: Orders
    data: Differenced
    problem: Problem
    values: Floats  # partial autocorrelations for each part, then the scaled slopes
    squares: float

    @classmethod
    def estimate(cls, data: Differenced, orders: Orders, near: Sequence[Floats] = ()) -> Self:
        """A quick fit, starting from no autocorrelation or from a similar model's partials."""
        x = data.x[: len(data.regressors) + orders.constant]
        problem = Problem(True, data.w, x, np.array([*orders.terms, data.period], np.int64))
        parts = [np.zeros(size) for size in orders.terms]
        for part, known in zip(parts, near, strict=False):
            part[: len(known)] = known[: len(part)].clip(-0.9, 0.9)
        values = np.concatenate([*parts, data.slopes(orders.constant)])
        return cls(orders, data, problem, values, np.inf).improved(ROUGH)

    def improved(self, enough: float = FINE) -> Self:
        values = self.values.copy()
        bounds = np.tile([-np.inf, np.inf], (len(values), 1))
        bounds[: self.dynamics] = -EDGE, EDGE
        squares = minimise(self.problem, values, bounds, self._free, enough)
        return replace(self, values=values, squares=squares)

    @property
    def _free(self) -> Ints:
        return np.arange(len(self.values))

    @property
    def size(self) -> int:
        return len(self.values)

    @property
    def dynamics(self) -> int:
        """How many AR and MA terms there are."""
        return sum(self.orders.terms)

    @property
    def partials(self) -> list[Floats]:
        ends = np.cumsum(self.orders.terms).tolist()
        return [self.values[start:end] for start, end in zip([0, *ends], ends, strict=False)]

    @property
    def criterion(self) -> float:
        return aicc(self.squares, len(self.data.w), self.size)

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
        constant = "yes" if self.orders.constant else "no"
        orders = {"order": list(self.orders[:3]), "seasonal_order": list(self.orders[3:6])}
        return orders | {"constant": constant}

    def polynomials(self) -> tuple[Floats, Floats, Floats]:
        """The lag polynomials for AR, MA and differencing."""
        ar, ma = arma_polynomials(self.values, self.problem.shape)
        return ar, ma, differencing(*self.differences, self.data.period)

    def _filter(
        self, steps: int, known: int | None = None
    ) -> tuple[Floats, Floats, Floats, Floats]:
        """The errors of the `known` changes; then forecasts, variances and gains, `steps` further."""
        ar, ma = arma_polynomials(self.values, self.problem.shape)
        w = (self.data.w - self.values[self.dynamics :] @ self.problem.x)[:known]
        gains = np.empty((steps, max(len(ar) - 1, len(ma))))
        forecasts, variances = kalman(w, ar, ma, gains)
        return w - forecasts[: len(w)], forecasts, variances, gains

    def fitted(self) -> Floats:
        """One-step forecasts, with NaN for the first values, which differencing uses up."""
        errors, y = self._filter(0)[0], self.data.y
        return y - np.append(np.full(len(y) - len(errors), np.nan), errors * self.data.unit)

    def parameters(self) -> dict[str, tuple[float, float]]:
        """Estimates and standard errors. MA terms have Box and Jenkins's sign, as in SPSS."""
        data, slopes = self.data, self.size - self.dynamics
        names = [
            f"{part} {lag + 1}"
            for part, order in zip(PARTS, self.orders.terms, strict=True)
            for lag in range(order)
        ]
        names += [*data.regressors, "Constant"][:slopes]
        if not names:
            return {}

        def natural(values: Floats) -> Floats:
            parts = map(from_partials, replace(self, values=values).partials)
            return np.concatenate([*parts, values[self.dynamics :]])

        estimates = natural(self.values)
        change = np.array([natural(self.values + it) - estimates for it in np.eye(self.size)]).T
        spread = np.nan_to_num(covariance(self.problem, self.values, self._free))
        errors = np.sqrt(np.abs((change @ spread @ change.T).diagonal()))
        units = np.append(np.ones(self.dynamics), data.unit / data.scales[:slopes])
        errors = np.where(errors > 0, errors, np.nan)
        return dict(zip(names, zip(estimates * units, errors * units, strict=True), strict=True))

    def forecast_from(self, origin: int, steps: int) -> Floats:
        """What these estimates forecast from the first `origin` values."""
        data = self.data
        known = origin - (len(data.y) - len(data.w))
        x = [
            difference(values[: origin + steps], *self.differences, data.period)[known:] / scale
            for values, scale in zip(data.regressors.values(), data.scales, strict=False)
        ]
        slopes, forecasts = self.values[self.dynamics :], self._filter(steps, known)[1]
        w = forecasts[known:] + slopes @ np.array([*x, np.ones(steps)])[: len(slopes)]
        differences = differencing(*self.differences, data.period)
        return undo(differences, np.append(data.y[:origin], w * data.unit), origin)[origin:]

    def ahead(self, steps: int) -> tuple[Floats, Floats]:
        """Forecasts and their standard errors, exact for a series of any length."""
        data, (ar, _, differences) = self.data, self.polynomials()
        errors, _, variances, gains = self._filter(steps)
        known, mean = len(errors), self.forecast_from(len(data.y), steps)

        total = np.zeros(steps)
        for step, gain in enumerate(gains):  # add up what each future error does to later values
            effect = np.concatenate([[1], gain, np.zeros(steps)])[: steps - step]
            effect = undo(differences, undo(ar, effect, len(gain) + 1), 0)
            total[step:] += variances[known + step] * effect**2
        return mean, np.sqrt(total * np.mean(errors**2 / variances[:known])) * data.unit
