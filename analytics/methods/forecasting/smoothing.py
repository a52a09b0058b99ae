"""Exponential smoothing: a level, a trend and a season, each corrected by every new error.

The forecast h periods on is level + (phi + ... + phi^h) trend, plus or times the season. The forms
are Gardner's (1985); choosing among them by AICc follows Hyndman and others (2002).
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import product
from typing import Any, Literal, NamedTuple

import numpy as np

from analytics.arrays import Floats, Ints
from analytics.errors import InputError
from analytics.methods.forecasting import recursions
from analytics.methods.forecasting.marquardt import FitProblem, aicc, covariance, minimise
from analytics.methods.forecasting.patterns import decompose, root_mean_square
from analytics.methods.forecasting.recursions import ALPHA, DELTA, GAMMA, LEVEL, PHI, SEASON, TREND


class Form(NamedTuple):
    title: str
    trend: Literal["", "linear", "brown", "damped"] = ""
    season: Literal["", "additive", "multiplicative"] = ""


FORMS = {
    "simple": Form("Simple"),
    "holt": Form("Holt's linear trend", "linear"),
    "brown": Form("Brown's linear trend", "brown"),
    "damped": Form("Damped trend", "damped"),
    "seasonal": Form("Simple seasonal", "", "additive"),
    "winters_additive": Form("Winters' additive", "linear", "additive"),
    "winters_multiplicative": Form("Winters' multiplicative", "linear", "multiplicative"),
    "seasonal_multiplicative": Form("Multiplicative seasonal", "", "multiplicative"),
    "damped_additive": Form("Damped additive seasonal", "damped", "additive"),
    "damped_multiplicative": Form("Damped multiplicative seasonal", "damped", "multiplicative"),
}
WEIGHTS = ("Alpha (level)", "Gamma (trend)", "Delta (season)", "Phi (damping)")
STARTS = ((0.2, 0.05, 0.05, 0.95), (0.8, 0.3, 0.05, 0.95))  # the error often has two minima
# It may have more, such as one with a small alpha and a large gamma. A grid finds the lowest.
GRID = tuple(product((0.05, 0.3, 0.6, 0.95), (0.02, 0.3, 0.95), (0.05, 0.7), (0.9,)))
OPEN = (-np.inf, np.inf)
SEARCH_TOL, FINAL_TOL = 1e-5, 1e-10


@dataclass(frozen=True)
class SmoothingFit:
    key: str
    period: int
    problem: FitProblem
    params: Floats  # the weights and the starting state, for the series divided by `scale`
    bounds: Floats
    free: Ints
    scale: float
    aicc: float

    @property
    def relative(self) -> bool:
        return bool(self.problem.spec[2])

    @property
    def title(self) -> str:
        return FORMS[self.key].title + " (relative errors)" * self.relative

    @property
    def form(self) -> dict[str, Any]:
        errors = "relative" if self.relative else "constant"
        return {"form": self.key, "errors": errors, "least_weight": float(self.bounds[DELTA, 0])}

    @property
    def n_params(self) -> int:
        """How many weights were estimated."""
        return int((self.free < LEVEL).sum())

    n_arma = n_params  # the ARIMA model that makes the same forecasts has as many terms

    @property
    def n_estimated(self) -> int:
        """How many parameters come from the data, the starting state included."""
        return _n_estimated(self.free, self.params)

    @property
    def differences(self) -> tuple[int, int]:
        """d and D of the ARIMA model that makes the same forecasts."""
        form = FORMS[self.key]
        return (1, 1) if form.season else (2 if form.trend in ("linear", "brown") else 1, 0)

    def _smooth(self, length: int | None = None) -> tuple[Floats, Floats]:
        """The one-step forecasts of the first `length` values, and the state after them."""
        y, spec = self.problem.y[:length], self.problem.spec
        fitted = np.empty(len(y))
        return fitted, recursions.smooth(y, self.params, bool(spec[0]), bool(spec[1]), fitted)

    def fitted(self) -> Floats:
        return self._smooth()[0] * self.scale

    def error_sizes(self) -> Floats:
        """The usual size of each one-step error."""
        y, fitted = self.problem.y, self._smooth()[0]
        sizes = fitted if self.relative else np.ones(len(y))
        return sizes * root_mean_square((y - fitted) / sizes) * self.scale

    def parameters(self) -> dict[str, tuple[float, float]]:
        """Each weight and its standard error, which a weight that was given lacks."""
        std_errors = np.sqrt(np.abs(covariance(self.problem, self.params, self.free).diagonal()))
        std_errors[std_errors > 1] = (
            np.nan
        )  # wider than a weight's whole range: the data cannot say
        errors = dict(zip(self.free.tolist(), std_errors.tolist(), strict=True))
        return {
            WEIGHTS[index]: (float(self.params[index]), errors.get(index, np.nan))
            for index in smoothing_weights(FORMS[self.key])
        }

    def _extend(self, state: Floats, origin: int, steps: int) -> tuple[Floats, Floats, Floats]:
        """Scaled forecasts from a state, with the multiples of the trend and the seasonal factors."""
        lags = np.arange(steps)
        trend_sums = (state[PHI] ** (lags + 1)).cumsum()
        season = state[SEASON:][(origin + lags) % len(state[SEASON:])]
        line = state[LEVEL] + trend_sums * state[TREND]
        return line * season if self.problem.spec[0] else line + season, trend_sums, season

    def forecast_from(self, origin: int, steps: int) -> Floats:
        """What these estimates forecast from the first `origin` values."""
        return self._extend(self._smooth(origin)[1], origin, steps)[0] * self.scale

    def forecast(self, steps: int) -> tuple[Floats, Floats]:
        """Forecasts and their standard errors; to first order where anything multiplies."""
        y, multiplies, (fitted, state) = self.problem.y, self.problem.spec[0], self._smooth()
        lags = np.arange(1, steps + 1)
        mean, trend_sums, season = self._extend(state, len(y), steps)

        errors = y / fitted - 1 if self.relative else y - fitted
        variance = errors @ errors / max(len(y) - self.n_estimated, 1)
        shocks = variance * (mean**2 if self.relative else np.ones(steps))
        # An error is carried into later forecasts by the level, the trend and the season.
        psi = state[ALPHA] * (1 + state[GAMMA] * trend_sums)
        psi += state[DELTA] * (1 - state[ALPHA]) * (lags % self.period == 0)
        factor = season**2 if multiplies else 1
        variances = factor * np.convolve(shocks / factor, np.append(1, psi) ** 2)[:steps]
        return mean * self.scale, np.sqrt(variances) * self.scale


def smoothing_weights(form: Form) -> list[int]:
    used = (True, form.trend in ("linear", "damped"), form.season, form.trend == "damped")
    return [index for index in (ALPHA, GAMMA, DELTA, PHI) if used[index]]


def smoothing_fits(
    y: Floats,
    period: int = 1,
    key: str | None = None,
    relative: bool | None = None,
    given: Mapping[int, float] | None = None,
    min_weight: float | None = None,
    grid: bool = False,
) -> Iterator[SmoothingFit]:
    """Fit the form `key`, or yield every form from the best by AICc down.

    `given` fixes weights, by their indices. Errors are `relative` when they grow with the level. A
    named form is fitted by plain least squares unless told otherwise; a search tries both kinds of
    error, and keeps alpha and delta above `min_weight`. With `grid`, many more starts are tried.
    """
    positive = y.min() > 0
    if key and (reason := _why_unsuited(FORMS[key], y, period)):
        raise InputError(f"{FORMS[key].title} smoothing {reason}. Choose another form.")
    if relative and not positive:
        raise InputError("Relative errors need values above zero. Choose constant errors.")
    # A search has no need of Brown's method, which is a special case of Holt's.
    suited = (name for name in FORMS if not _why_unsuited(FORMS[name], y, period))
    keys = [key] if key else [name for name in suited if name != "brown"]
    kinds = [False, True] if relative is None and positive and not key else [bool(relative)]

    if min_weight is None:
        # The starting state is taken from the whole series, so weights of zero flatter a model:
        # they freeze its level and season, which then forecast badly. A long series needs less help.
        min_weight = 0.0 if key else min(0.1, 30 / len(y))
    min_alpha = max(min_weight, 1e-3)
    bounds = np.array([(min_alpha, 1), (0, 1), (min_weight, 1), (0.8, 0.98), OPEN, OPEN])
    scale, fixed = float(np.abs(y).max()) or 1.0, given or {}
    y = y / scale
    seasons = {FORMS[key].season for key in keys}
    states = {season: _starting_state(y, period, season) for season in seasons}

    def estimate(key: str, relative: bool) -> SmoothingFit:
        form, weights = FORMS[key], smoothing_weights(FORMS[key])
        spec = [form.season == "multiplicative", form.trend == "brown", relative]
        problem = FitProblem(False, y, np.empty((0, len(y))), np.array(spec, np.int64))
        state = [LEVEL, TREND] if form.trend else [LEVEL]
        free = np.array([index for index in weights if index not in fixed] + state)
        tries: list[tuple[float, Floats]] = []
        starts = (
            tuple(fixed.get(index, max(start[index], bounds[index, 0])) for index in weights)
            for start in (*STARTS, *GRID * grid)
        )
        first, *others = starts
        for start in (first, *dict.fromkeys(others)):
            params = states[form.season].copy()
            params[weights] = start
            if not form.trend or tries:  # later starts are from the first value, which is safer
                params[LEVEL], params[TREND] = y[0], params[TREND] * bool(form.trend)
            tries.append((minimise(problem, params, bounds, free, SEARCH_TOL), params))
        sse, params = min(tries, key=lambda pair: pair[0])
        # Phi's range is too narrow for it to fit noise, so it is not charged for.
        score = aicc(sse, len(y), _n_estimated(free[free != PHI], params))
        return SmoothingFit(key, period, problem, params, bounds, free, scale, score)

    fits = [
        estimate(key, kind)
        for key in keys
        for kind in kinds
        if kind == kinds[-1] or FORMS[key].season != "multiplicative"  # its errors scale with it
    ]
    for rank, fit in enumerate(sorted(fits, key=lambda fit: fit.aicc)):
        if np.isfinite(minimise(fit.problem, fit.params, fit.bounds, fit.free, FINAL_TOL)):
            yield fit
        elif rank == 0:
            raise InputError(f"{fit.title} smoothing breaks down here. Choose another form.")


def _why_unsuited(form: Form, y: Floats, period: int) -> str:
    if form.season and period < 2:
        return "needs a seasonal period of 2 or more"
    if form.season and len(y) < 2 * period:
        return f"needs two full seasons ({2 * period} values), and there are {len(y)}"
    if form.season == "multiplicative" and y.min() <= 0:
        return "needs values above zero"
    return ""


def _starting_state(y: Floats, period: int, season: str) -> Floats:
    """Seasonal factors from a decomposition, and a line through the first adjusted values."""
    multiplies = season == "multiplicative"
    factors = decompose(y, period, multiplies).season if season else np.zeros(1)
    first = y[: max(10, 2 * len(factors))]
    first = (np.divide if multiplies else np.subtract)(first, np.resize(factors, len(first)))
    middle = (len(first) + 1) / 2
    times = np.arange(1, len(first) + 1) - middle
    slope = times @ first / (times @ times)
    return np.array([0, 0, 0, 1, first.mean() - slope * middle, slope, *factors])


def _n_estimated(free: Ints, params: Floats) -> int:
    """How many parameters come from the data, counting all but one of the seasonal factors."""
    return len(free) + len(params) - SEASON - 1
