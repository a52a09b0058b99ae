"""The Theta method (Assimakopoulos and Nikolopoulos 2000), in Hyndman and Billah's (2003) form.

The season is taken out, and what is left is forecast by simple smoothing plus a share of the slope
of a straight line through it. The season is then put back. After n values, h periods on:

    level + (1 - 1 / theta) slope (h - 1 + (1 - (1 - alpha)^n) / alpha)
"""

from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np

from analytics.arrays import Floats, Ints
from analytics.errors import InputError
from analytics.methods.forecasting.patterns import (
    decompose,
    has_season,
    moving_season,
    root_mean_square,
)
from analytics.methods.forecasting.recursions import ALPHA, LEVEL
from analytics.methods.forecasting.smoothing import SmoothingFit, smoothing_fits

SeasonKind = Literal["moving", "fixed", "absent"]
MIN_SEASONS = {"moving": 3, "fixed": 2}


@dataclass(frozen=True)
class ThetaFit:
    theta: float
    level: SmoothingFit  # simple smoothing of the series without its season
    slope: float  # of the least-squares line through the same
    season: SeasonKind
    multiplies: bool
    factors: Floats  # (n + period,): each value's, then those of the coming season
    period: int

    n_params, n_arma = 2, 1  # alpha and the slope, as in ARIMA(0,1,1) with a constant

    @property
    def title(self) -> str:
        kind = "multiplicative" if self.multiplies else "additive"
        return "Theta" + f" with a {self.season} {kind} season" * (self.season != "absent")

    @property
    def form(self) -> dict[str, Any]:
        return {"season": self.season, "theta": self.theta}

    @property
    def n_estimated(self) -> int:
        """A moving season adds none, since no value has a say in its own factor."""
        return self.level.n_estimated + 1 + (self.period - 1) * (self.season == "fixed")

    @property
    def differences(self) -> tuple[int, int]:
        return 1, int(self.season != "absent")

    @property
    def alpha(self) -> float:
        return float(self.level.params[ALPHA])

    @property
    def drift(self) -> float:
        """How much the forecasts rise each period."""
        return (1 - 1 / self.theta) * self.slope

    def __len__(self) -> int:
        return len(self.factors) - self.period

    def parameters(self) -> dict[str, tuple[float, float]]:
        """The slope has no standard error: the usual one takes the values to be independent."""
        trend = {"Slope of the line": self.slope, "Drift": self.drift}
        return self.level.parameters() | {name: (value, np.nan) for name, value in trend.items()}

    def _catch_up(self, known: Ints | int) -> Floats:
        """How many periods' drift the smoothed level lags by, after `known` values."""
        return np.asarray((1 - (1 - self.alpha) ** known) / self.alpha)

    def adjusted(self) -> Floats:
        """The series without its season."""
        return self.level.problem.y * self.level.scale

    def adjusted_fitted(self) -> Floats:
        return self.level.fitted() + self.drift * self._catch_up(np.arange(len(self)))

    def adjusted_forecast(self, origin: int, steps: int) -> Floats:
        rise = self.drift * (np.arange(steps) + self._catch_up(origin))
        return self.level.forecast_from(origin, steps) + rise

    def _factors_from(self, origin: int, steps: int) -> Floats:
        coming = np.resize(self.factors[len(self) :], steps)
        return np.append(self.factors[origin : len(self)], coming)[:steps]

    def _with_season(self, adjusted: Floats, factors: Floats) -> Floats:
        return adjusted * factors if self.multiplies else adjusted + factors

    def fitted(self) -> Floats:
        return self._with_season(self.adjusted_fitted(), self.factors[: len(self)])

    def _sizes(self, factors: Floats) -> Floats:
        """The usual size of a one-step error, in periods with these factors."""
        rmse = root_mean_square(self.adjusted() - self.adjusted_fitted())
        return rmse * (factors if self.multiplies else np.ones(len(factors)))

    def error_sizes(self) -> Floats:
        return self._sizes(self.factors[: len(self)])

    def forecast_from(self, origin: int, steps: int) -> Floats:
        """What these estimates forecast from the first `origin` values."""
        factors = self._factors_from(origin, steps)
        return self._with_season(self.adjusted_forecast(origin, steps), factors)

    def forecast(self, steps: int) -> tuple[Floats, Floats]:
        """Forecasts, and the standard errors of simple smoothing with a drift."""
        n = len(self)
        growth = (1 + np.arange(steps) * self.alpha**2) * n / max(n - self.n_estimated, 1)
        sizes = self._sizes(self._factors_from(n, steps))
        return self.forecast_from(n, steps), sizes * np.sqrt(growth)


def fit_theta(
    y: Floats,
    period: int = 1,
    season: SeasonKind | None = None,
    theta: float = 2,
    alpha: float | None = None,
) -> ThetaFit:
    """The season multiplies if every value is above zero. Its kind is found unless it is given."""
    if season in MIN_SEASONS and (period < 2 or len(y) < MIN_SEASONS[season] * period):
        raise InputError(
            f"A {season} season needs a seasonal period of 2 or more, and {MIN_SEASONS[season]} "
            f"full seasons. The period is {period}, with {len(y)} values. Choose another season."
        )
    kind, multiplies = season or _choose_season(y, period), bool(y.min() > 0)
    factors = _factors(y, period, kind, multiplies)
    if kind == "absent" or not (season or np.ptp(factors)):  # none of the pattern repeats
        kind, multiplies, factors = "absent", False, np.zeros(len(factors))
    adjusted = (np.divide if multiplies else np.subtract)(y, factors[: len(y)])
    level = next(smoothing_fits(adjusted, key="simple", given={ALPHA: alpha} if alpha else {}))
    times = np.arange(len(y)) - (len(y) - 1) / 2
    slope = float(times @ level.problem.y / (times @ times) * level.scale)
    return _with_best_start(ThetaFit(theta, level, slope, kind, multiplies, factors, period))


def _with_best_start(fit: ThetaFit) -> ThetaFit:
    """Estimate the starting level again, by least squares, now that there is a drift.

    With alpha near zero it was the series' mean, and a drift from there would overshoot.
    """
    errors = (fit.adjusted() - fit.adjusted_fitted()) / fit.level.scale
    lasting, params = (1 - fit.alpha) ** np.arange(len(fit)), fit.level.params.copy()
    params[LEVEL] += errors @ lasting / (lasting @ lasting)
    return replace(fit, level=replace(fit.level, params=params))


def _choose_season(y: Floats, period: int) -> SeasonKind:
    if period < 2 or len(y) < MIN_SEASONS["fixed"] * period:
        return "absent"
    if len(y) < MIN_SEASONS["moving"] * period:
        return "fixed" if has_season(y, period) else "absent"
    return "moving"


def _factors(y: Floats, period: int, season: SeasonKind, multiplies: bool) -> Floats:
    scale = float(np.abs(y).max()) or 1.0
    if season == "moving":
        factors = moving_season(y / scale, period, multiplies)
    else:
        pattern = decompose(y / scale, period, multiplies).season if season == "fixed" else 0.0
        factors = np.resize(pattern, len(y) + period)
    return factors if multiplies else factors * scale
