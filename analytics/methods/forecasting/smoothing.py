"""Exponential smoothing: a level, a trend and a season, each nudged by every new error.

The forms are Gardner's (1985); choosing among them by AICc follows Hyndman and others (2002).
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

import numpy as np

from analytics.arrays import Floats, Ints
from analytics.errors import InputError
from analytics.methods.forecasting.marquardt import Problem, aicc, covariance, minimise
from analytics.methods.forecasting.patterns import decompose
from analytics.methods.forecasting.recursions import (
    ALPHA,
    DELTA,
    GAMMA,
    LEVEL,
    PHI,
    SEASON,
    TREND,
    smooth,
)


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
WEIGHTS = {
    ALPHA: "Alpha (level)",
    GAMMA: "Gamma (trend)",
    DELTA: "Delta (season)",
    PHI: "Phi (damping)",
}
STARTS = ((0.2, 0.05), (0.8, 0.3))  # alpha and gamma: the squared error often has two valleys
OPEN = (-np.inf, np.inf)
ROUGH, FINE = 1e-5, 1e-10


@dataclass(frozen=True)
class SmoothingFit:
    key: str
    period: int
    problem: Problem
    values: Floats  # the weights and the starting state, for the series divided by `unit`
    bounds: Floats
    free: Ints
    unit: float
    criterion: float

    @property
    def relative(self) -> bool:
        return bool(self.problem.shape[2])

    @property
    def title(self) -> str:
        return FORMS[self.key].title + " (relative errors)" * self.relative

    @property
    def form(self) -> dict[str, Any]:
        errors = "relative" if self.relative else "constant"
        return {"form": self.key, "errors": errors, "least_weight": float(self.bounds[DELTA, 0])}

    @property
    def size(self) -> int:
        """How many weights were estimated."""
        return int((self.free < LEVEL).sum())

    dynamics = size

    @property
    def differences(self) -> tuple[int, int]:
        """Those of the ARIMA model that makes the same forecasts."""
        form = FORMS[self.key]
        return (1, 1) if form.season else (2 if form.trend in ("linear", "brown") else 1, 0)

    def _run(self, length: int | None = None) -> tuple[Floats, Floats]:
        y, shape = self.problem.y[:length], self.problem.shape
        fitted = np.empty(len(y))
        return fitted, smooth(y, self.values, bool(shape[0]), bool(shape[1]), fitted)

    def fitted(self) -> Floats:
        return self._run()[0] * self.unit

    def parameters(self) -> dict[str, tuple[float, float]]:
        """Each weight and its standard error, which a weight that was given lacks."""
        spreads = np.sqrt(np.abs(covariance(self.problem, self.values, self.free).diagonal()))
        spreads[spreads > 1] = np.nan  # wider than a weight's whole range: the data cannot say
        errors = dict(zip(self.free.tolist(), spreads.tolist(), strict=True))
        return {
            WEIGHTS[place]: (float(self.values[place]), errors.get(place, np.nan))
            for place in weights_of(FORMS[self.key])
        }

    def _extend(self, state: Floats, origin: int, steps: int) -> tuple[Floats, Floats, Floats]:
        """Scaled forecasts from a state, with the multiples of the trend and the seasonal factors."""
        lags = np.arange(steps)
        reach = (state[PHI] ** (lags + 1)).cumsum()
        season = state[SEASON:][(origin + lags) % len(state[SEASON:])]
        line = state[LEVEL] + reach * state[TREND]
        return line * season if self.problem.shape[0] else line + season, reach, season

    def forecast_from(self, origin: int, steps: int) -> Floats:
        """What these estimates forecast from the first `origin` values."""
        return self._extend(self._run(origin)[1], origin, steps)[0] * self.unit

    def ahead(self, steps: int) -> tuple[Floats, Floats]:
        """Forecasts and their standard errors; to first order where anything multiplies."""
        y, multiplies, (fitted, state) = self.problem.y, self.problem.shape[0], self._run()
        lags = np.arange(1, steps + 1)
        mean, reach, season = self._extend(state, len(y), steps)

        errors = y / fitted - 1 if self.relative else y - fitted
        variance = errors @ errors / max(len(y) - _count(self.free, self.values), 1)
        shocks = variance * (mean**2 if self.relative else np.ones(steps))
        # An error is carried into later forecasts by the level, the trend and the season.
        carried = state[ALPHA] * (1 + state[GAMMA] * reach)
        carried += state[DELTA] * (1 - state[ALPHA]) * (lags % self.period == 0)
        swing = season**2 if multiplies else 1
        variances = swing * np.convolve(shocks / swing, np.append(1, carried) ** 2)[:steps]
        return mean * self.unit, np.sqrt(variances) * self.unit


def weights_of(form: Form) -> list[int]:
    used = (True, form.trend in ("linear", "damped"), form.season, form.trend == "damped")
    return [place for place in WEIGHTS if used[place]]


def smoothing_fits(
    y: Floats,
    period: int = 1,
    key: str | None = None,
    relative: bool | None = None,
    given: Mapping[int, float] | None = None,
    least: float | None = None,
) -> Iterator[SmoothingFit]:
    """The form `key`, or every form from the best by AICc down.

    `given` fixes weights, by their places. Errors are `relative` when they grow with the level.
    A named form is fitted by plain least squares unless told otherwise; a search tries both, and
    keeps alpha and delta above `least`.
    """
    positive = y.min() > 0
    if key and (reason := _obstacle(FORMS[key], y, period)):
        raise InputError(f"{FORMS[key].title} smoothing {reason}. Choose another form.")
    if relative and not positive:
        raise InputError("Relative errors need values above zero. Choose constant errors.")
    # A search has no need of Brown's method, which is a special case of Holt's.
    keys = (
        [key]
        if key
        else [it for it in FORMS if it != "brown" and not _obstacle(FORMS[it], y, period)]
    )
    kinds = [False, True] if relative is None and positive and not key else [bool(relative)]

    if least is None:
        least = 0.0 if key else least_weight(len(y))
    bounds = np.array([(max(least, 1e-3), 1), (0, 1), (least, 1), (0.8, 0.98), OPEN, OPEN])

    unit = float(np.abs(y).max()) or 1.0
    y = y / unit
    states = {it: _starting_state(y, period, it) for it in {FORMS[key].season for key in keys}}
    fits = [
        _estimate(y, unit, period, it, kind, states[FORMS[it].season], bounds, given or {})
        for it in keys
        for kind in kinds
        if kind == kinds[-1] or FORMS[it].season != "multiplicative"  # its errors scale with it
    ]
    for rank, fit in enumerate(sorted(fits, key=lambda fit: fit.criterion)):
        if np.isfinite(minimise(fit.problem, fit.values, fit.bounds, fit.free, FINE)):
            yield fit
        elif rank == 0:
            raise InputError(f"{fit.title} smoothing breaks down here. Choose another form.")


def least_weight(length: int) -> float:
    """The starting state is taken from the whole series, so weights of zero flatter a model.

    They freeze its level and season, which then forecast badly. A long series needs less help.
    """
    return min(0.1, 30 / length)


def _obstacle(form: Form, y: Floats, period: int) -> str:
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


def _count(free: Ints, values: Floats) -> int:
    """The seasonal factors come from the data too, and all but one are free."""
    return len(free) + len(values) - SEASON - 1


def _estimate(
    y: Floats,
    unit: float,
    period: int,
    key: str,
    relative: bool,
    state: Floats,
    bounds: Floats,
    given: Mapping[int, float],
) -> SmoothingFit:
    form = FORMS[key]
    shape = np.array([form.season == "multiplicative", form.trend == "brown", relative], np.int64)
    problem = Problem(False, y, np.empty((0, len(y))), shape)
    weights = weights_of(form)
    free = np.array(
        [it for it in weights if it not in given] + [LEVEL] + [TREND] * bool(form.trend)
    )
    tries: list[tuple[float, Floats]] = []
    for alpha, gamma in STARTS:
        values, start = state.copy(), {ALPHA: alpha, GAMMA: gamma, DELTA: 0.05, PHI: 0.95}
        for place in weights:
            values[place] = given.get(place, max(start[place], bounds[place, 0]))
        if not form.trend or tries:  # the second start is from the first value, which is safer
            values[LEVEL], values[TREND] = y[0], values[TREND] * bool(form.trend)
        tries.append((minimise(problem, values, bounds, free, ROUGH), values))
    squares, values = min(tries, key=lambda it: it[0])
    # Phi's range is too narrow for it to fit noise, so it is not charged for.
    criterion = aicc(squares, len(y), _count(free[free != PHI], values))
    return SmoothingFit(key, period, problem, values, bounds, free, unit, criterion)
