"""A fitted model of one series, in the series' own units, and how well it does."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np
import pandas as pd

from analytics.arrays import Floats
from analytics.base.report import Notice
from analytics.errors import InputError
from analytics.methods.forecasting.combination import Fit
from analytics.methods.forecasting.history import MAX_STEPS, History
from analytics.methods.forecasting.intervals import ForecastSpread, IntervalKind, calibrated
from analytics.methods.forecasting.outliers import Intervention
from analytics.methods.forecasting.patterns import difference, ljung_box, root_mean_square

Transform = Literal["none", "log", "sqrt"]
LJUNG_BOX_LAGS = 18


def apply_transform(y: Floats, transform: Transform) -> Floats:
    if transform == "none":
        return y
    if np.nanmin(y) < 0 or (transform == "log" and np.nanmin(y) == 0):
        raise InputError(f"The {transform} transformation needs values above zero. Turn it off.")
    return np.log(y) if transform == "log" else np.sqrt(y)


def untransform(z: Floats, transform: Transform) -> Floats:
    if transform == "none":
        return z
    return np.exp(np.minimum(z, 709)) if transform == "log" else np.maximum(z, 0) ** 2


def normalised_bic(errors: Floats, n_params: int) -> float:
    n = len(errors)
    rmse = root_mean_square(errors) * np.sqrt(n / max(n - n_params, 1))
    return float(2 * np.log(max(rmse, 1e-320)) + n_params * np.log(n) / n)


def accuracy(actual: Floats, predicted: Floats, naive_mae: float) -> dict[str, float]:
    """Error measures over the periods that have both. MASE is the MAE over `naive_mae`."""
    known = ~np.isnan(actual - predicted)
    errors, sizes = np.abs(actual - predicted)[known], np.abs(actual[known])
    with np.errstate(over="ignore"):
        shares = errors / sizes if sizes.all() else np.full(1, np.nan)
    return {
        "RMSE": root_mean_square(errors),
        "MAE": float(errors.mean()),
        "MAPE": float(shares.mean()),
        "MaxAE": float(errors.max()),
        "MaxAPE": float(shares.max()),
        "MASE": float(errors.mean() / naive_mae) if naive_mae else np.nan,
    }


class Backtest(NamedTuple):
    """What the whole procedure forecast for the last periods, when it had not seen them."""

    title: str
    table: pd.DataFrame  # actual, forecast, lower, upper and naive
    scores: dict[str, float]
    naive_scores: dict[str, float]
    naive_name: str
    model: "Forecaster | None" = None  # of the earlier periods


@dataclass
class Forecaster:
    history: History
    fit: Fit
    period: int
    transform: Transform
    confidence: float
    outliers: list[Intervention]
    notices: list[Notice]
    backtest: Backtest | None = None
    intervals: IntervalKind = "formula"

    @property
    def title(self) -> str:
        scale = {"none": "", "log": " on logs", "sqrt": " on square roots"}[self.transform]
        return self.fit.title + scale

    def forecast(self, steps: int, confidence: float | None = None) -> pd.DataFrame:
        if not isinstance(steps, int | np.integer) or not 1 <= steps <= MAX_STEPS:
            raise InputError(f"Forecast from 1 to {MAX_STEPS:,} steps, not {steps!r}.")
        if self.intervals == "formula":
            spread = ForecastSpread(*self.fit.forecast(steps))
        else:
            spread = calibrated(self.fit, self.residuals(), steps)
        mean, margin = spread.mean, spread.margin(confidence or self.confidence)
        columns = {"forecast": mean, "lower": mean - margin, "upper": mean + margin}
        times = self.history.axis.times(len(self.history) + np.arange(steps)).rename("period")
        columns = {name: untransform(z, self.transform) for name, z in columns.items()}
        return pd.DataFrame(columns, times)

    def fitted(self) -> Floats:
        return untransform(self.fit.fitted(), self.transform)

    def residuals(self) -> Floats:
        """On the scale that was modelled; NaN where a value was filled in or has no forecast."""
        return apply_transform(self.history.y, self.transform) - self.fit.fitted()

    @property
    def naive_lag(self) -> int:
        return self.period if self.period < len(self.history) else 1

    def naive_mae(self) -> float:
        """The mean error, within the series, of repeating the last season."""
        changes = np.abs(difference(self.history.y, 0, 1, self.naive_lag))
        return float(np.nanmean(changes)) if np.isfinite(changes).any() else 0.0

    def judge_on(self, actual: Floats) -> Backtest:
        """Judge the forecasts, and the naive ones, against the values that followed."""
        table = self.forecast(len(actual))
        last_season = pd.Series(self.history.y).interpolate().to_numpy()[-self.naive_lag :]
        table.insert(0, "actual", actual)
        table["naive"] = np.resize(last_season, len(actual))
        scale = self.naive_mae()
        ours, naive = (accuracy(actual, table[c].to_numpy(), scale) for c in ("forecast", "naive"))
        seen = table.dropna()
        ours["Coverage"] = float(seen["actual"].between(seen["lower"], seen["upper"]).mean())
        naive_name = "Seasonal naive" if self.naive_lag > 1 else "Naive"
        return Backtest(self.title, table, ours, naive, naive_name, self)

    def statistics(self) -> dict[str, float]:
        """Fit statistics of the one-step errors. As in SPSS, RMSE allows for the parameters."""
        from scipy.special import chdtrc

        y, fitted, n_params = self.history.y, self.fitted(), self.fit.n_params
        errors, residuals = (e[~np.isnan(e)] for e in (y - fitted, self.residuals()))
        measures = accuracy(y, fitted, self.naive_mae())
        measures["RMSE"] *= np.sqrt(len(errors) / max(len(errors) - n_params, 1))
        changes = difference(apply_transform(y, self.transform), *self.fit.differences, self.period)
        changes = np.append(np.full(len(y) - len(changes), np.nan), changes)
        lags = min(LJUNG_BOX_LAGS, len(errors) // 2)
        q, df = ljung_box(residuals, lags), lags - self.fit.n_arma
        return {
            "Stationary R-squared": _r_squared(self.residuals(), changes),
            "R-squared": _r_squared(y - fitted, y),
            **measures,
            "Normalised BIC": normalised_bic(errors, n_params),
            "Ljung-Box Q": q,
            "df": max(df, 0),
            "Ljung-Box p": float(chdtrc(df, q)) if df > 0 else np.nan,
        }


def _r_squared(errors: Floats, values: Floats) -> float:
    """R-squared, over the periods that have both an error and a value."""
    known = ~(np.isnan(errors) | np.isnan(values))
    errors, values = errors[known], values[known]
    spread = root_mean_square(values - values.mean()) if len(values) else 0
    return round(1 - (root_mean_square(errors) / spread) ** 2, 12) + 0.0 if spread else np.nan
