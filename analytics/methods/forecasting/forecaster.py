"""A fitted model of one series, in the series' own units, and how well it does."""

from dataclasses import dataclass, field
from statistics import NormalDist
from typing import Literal, NamedTuple

import numpy as np
import pandas as pd

from analytics.arrays import Floats
from analytics.base.report import Notice
from analytics.errors import InputError
from analytics.methods.forecasting.arima import ArimaFit
from analytics.methods.forecasting.history import MOST_STEPS, History
from analytics.methods.forecasting.outliers import Intervention
from analytics.methods.forecasting.patterns import difference, ljung_box
from analytics.methods.forecasting.smoothing import SmoothingFit

Fit = SmoothingFit | ArimaFit
Transform = Literal["none", "log", "sqrt"]
LJUNG_BOX_LAGS = 18


def transformed(y: Floats, transform: Transform) -> Floats:
    if transform == "none":
        return y
    if np.nanmin(y) < 0 or (transform == "log" and np.nanmin(y) == 0):
        raise InputError(f"The {transform} transformation needs values above zero. Turn it off.")
    return np.log(y) if transform == "log" else np.sqrt(y)


def restored(z: Floats, transform: Transform) -> Floats:
    if transform == "none":
        return z
    return np.exp(np.minimum(z, 709)) if transform == "log" else np.maximum(z, 0) ** 2


def root_mean_square(errors: Floats) -> float:
    return float(np.hypot.reduce(errors) / np.sqrt(len(errors)))  # safe at any magnitude


def normalised_bic(errors: Floats, parameters: int) -> float:
    size = len(errors)
    rmse = root_mean_square(errors) * np.sqrt(size / max(size - parameters, 1))
    return float(2 * np.log(max(rmse, 1e-320)) + parameters * np.log(size) / size)


def accuracy(actual: Floats, predicted: Floats, yardstick: float) -> dict[str, float]:
    """Over the periods that have both. Percentages are undefined where a value is zero."""
    known = ~np.isnan(actual - predicted)
    misses, sizes = np.abs(actual - predicted)[known], np.abs(actual[known])
    with np.errstate(over="ignore"):
        shares = misses / sizes if sizes.all() else np.full(1, np.nan)
    return {
        "RMSE": root_mean_square(misses),
        "MAE": float(misses.mean()),
        "MAPE": float(shares.mean()),
        "MaxAE": float(misses.max()),
        "MaxAPE": float(shares.max()),
        "MASE": float(misses.mean() / yardstick) if yardstick else np.nan,
    }


class Backtest(NamedTuple):
    """What the whole procedure forecast for the last periods, when it had not seen them."""

    title: str
    table: pd.DataFrame  # actual, forecast, lower, upper and naive
    scores: dict[str, float]
    naive_scores: dict[str, float]
    naive_name: str


@dataclass
class Forecaster:
    history: History
    fit: Fit
    period: int
    transform: Transform = "none"
    confidence: float = 95
    outliers: list[Intervention] = field(default_factory=list)
    notices: list[Notice] = field(default_factory=list)
    trial: Backtest | None = None

    @property
    def title(self) -> str:
        scale = {"none": "", "log": " on logs", "sqrt": " on square roots"}[self.transform]
        return self.fit.title + scale

    def forecast(self, steps: int, confidence: float | None = None) -> pd.DataFrame:
        if not isinstance(steps, int | np.integer) or not 1 <= steps <= MOST_STEPS:
            raise InputError(f"Forecast from 1 to {MOST_STEPS:,} steps, not {steps!r}.")
        mean, error = self.fit.ahead(steps)
        margin = NormalDist().inv_cdf(0.5 + (confidence or self.confidence) / 200) * error
        columns = {"forecast": mean, "lower": mean - margin, "upper": mean + margin}
        times = self.history.axis.times(len(self.history) + np.arange(steps)).rename("period")
        return pd.DataFrame(
            {name: restored(it, self.transform) for name, it in columns.items()}, times
        )

    def fitted(self) -> Floats:
        return restored(self.fit.fitted(), self.transform)

    def residuals(self) -> Floats:
        """On the scale that was modelled; NaN where a value was filled in or has no forecast."""
        return transformed(self.history.y, self.transform) - self.fit.fitted()

    @property
    def naive_lag(self) -> int:
        return self.period if self.period < len(self.history) else 1

    def yardstick(self) -> float:
        """The mean error, within the series, of repeating the last season."""
        changes = np.abs(difference(self.history.y, 0, 1, self.naive_lag))
        return float(np.nanmean(changes)) if np.isfinite(changes).any() else 0.0

    def tried_on(self, actual: Floats) -> Backtest:
        table = self.forecast(len(actual))
        last_season = pd.Series(self.history.y).interpolate().to_numpy()[-self.naive_lag :]
        table.insert(0, "actual", actual)
        table["naive"] = np.resize(last_season, len(actual))
        ours, naive = (
            accuracy(actual, table[it].to_numpy(), self.yardstick()) for it in ("forecast", "naive")
        )
        seen = table.dropna()
        ours["Coverage"] = float(seen["actual"].between(seen["lower"], seen["upper"]).mean())
        return Backtest(
            self.title, table, ours, naive, "Seasonal naive" if self.naive_lag > 1 else "Naive"
        )

    def statistics(self) -> dict[str, float]:
        """From the one-step errors. As in SPSS, RMSE allows for the parameters estimated."""
        from scipy.special import chdtrc

        y, fitted, size = self.history.y, self.fitted(), self.fit.size
        errors, residuals = (it[~np.isnan(it)] for it in (y - fitted, self.residuals()))
        measures = accuracy(y, fitted, self.yardstick())
        measures["RMSE"] *= np.sqrt(len(errors) / max(len(errors) - size, 1))
        changes = difference(transformed(y, self.transform), *self.fit.differences, self.period)
        changes = np.append(np.full(len(y) - len(changes), np.nan), changes)
        lags = min(LJUNG_BOX_LAGS, len(errors) // 2)
        q, df = ljung_box(residuals, lags), lags - self.fit.dynamics
        return {
            "Stationary R-squared": _explained(self.residuals(), changes),
            "R-squared": _explained(y - fitted, y),
            **measures,
            "Normalised BIC": normalised_bic(errors, size),
            "Ljung-Box Q": q,
            "df": max(df, 0),
            "Ljung-Box p": float(chdtrc(df, q)) if df > 0 else np.nan,
        }


def _explained(errors: Floats, values: Floats) -> float:
    """Over the periods that have both."""
    known = ~(np.isnan(errors) | np.isnan(values))
    errors, values = errors[known], values[known]
    spread = root_mean_square(values - values.mean()) if len(values) else 0
    return round(1 - (root_mean_square(errors) / spread) ** 2, 12) + 0.0 if spread else np.nan
