"""One fitted series for "Show the code": a function for each family, and the call that repeats a fit."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from analytics.methods.forecasting.arima import MAX_PARTIAL, ArimaFit
from analytics.methods.forecasting.forecaster import Forecaster
from analytics.methods.forecasting.recursions import (
    ALPHA,
    DELTA,
    GAMMA,
    LEVEL,
    PHI,
    SEASON,
    TREND,
    from_partials,
)
from analytics.methods.forecasting.smoothing import FORMS, SmoothingFit
from analytics.pycode import CallCode, NoCounterpart, RawCode, Script, call

MAX_ARIMA_PERIOD = 60  # statsmodels keeps a matrix of twice this size for every period
MIN_VARIANCE = 1e-8
NAMES = {
    ALPHA: "smoothing_level",
    GAMMA: "smoothing_trend",
    DELTA: "smoothing_seasonal",
    PHI: "damping_trend",
}
EDGE = 1e-9  # statsmodels divides by alpha, and by 1 - alpha
TRANSFORMS = {"none": "{}", "log": "np.log({})", "sqrt": "np.sqrt({})"}
INVERSES = {"none": "{}", "log": "np.exp({})", "sqrt": "{}.clip(lower=0) ** 2"}
FILLS = {"previous": "{0}.ffill()", "mean": "{0}.fillna({0}.mean())", "zero": "{0}.fillna(0)"}


def write_functions(code: Script, models: Sequence[Forecaster], fill: str) -> None:
    """Defines `arima` and `smoothing`, as far as the `models` need them."""
    first = models[0]
    code.use("scipy.stats", "norm")
    code.write(
        f'''
        def with_interval(mean, error):
            """Forecasts and their {first.confidence:g}% interval, in the series' own units."""
            margin = norm.ppf($share) * error
            columns = {{"Forecast": mean, "Lower": mean - margin, "Upper": mean + margin}}
            return {INVERSES[first.transform].format("pd.DataFrame(columns)")}
        ''',
        share=round(0.5 + first.confidence / 200, 12),
    )
    if any(_fills_by_season(model, fill) for model in models):
        code.use("statsmodels.tsa.seasonal", "seasonal_decompose")
        code.blank()
        code.write(
            '''
            def interpolated(y, period):
                """Fill the gaps with straight lines, plus the season."""
                season = 0
                for _ in range(4):
                    whole = season + (y - season).interpolate()
                    season = seasonal_decompose(whole, period=period).seasonal
                return whole
            '''
        )
    if arimas := [model.fit for model in models if isinstance(model.fit, ArimaFit)]:
        code.blank()
        _write_arima(code, arimas)
    if len(arimas) < len(models):
        code.blank()
        _write_smoothing(code)


def fit_call(model: Forecaster, series: str, steps: int, fill: str) -> CallCode:
    """The call that forecasts as `model` does. `series` is the code for its values, with any gaps."""
    has_gaps = np.isnan(model.history.y).any()
    if has_gaps and fill != "interpolate":
        series = FILLS[fill].format(series)
    series = TRANSFORMS[model.transform].format(series)
    if _fills_by_season(model, fill):
        series = f"interpolated({series}, {model.period})"
    elif has_gaps and fill == "interpolate":
        series += ".interpolate()"
    if isinstance(model.fit, ArimaFit):
        return call("arima", RawCode(series), steps, **_arima_settings(model.fit))
    return call("smoothing", RawCode(series), steps, **_smoothing_settings(model.fit))


def _fills_by_season(model: Forecaster, fill: str) -> bool:
    y = model.history.y
    return fill == "interpolate" and 1 < model.period <= len(y) // 2 and bool(np.isnan(y).any())


def _write_arima(code: Script, fits: Sequence[ArimaFit]) -> None:
    code.use("statsmodels.tsa.statespace.sarimax", "SARIMAX")
    has_x = any(fit.data.regressors for fit in fits)
    has_limit = any(map(_is_at_limit, fits))
    code.write(
        f'''
        def arima(y, steps, start, {"x=None, " * has_x}{"at_limit=False, " * has_limit}**orders):
            """Fit by exact likelihood, and forecast.

            The likelihood can have several peaks, so the search begins at `start`, where the
            page's ended. MA terms have the opposite sign to the page's, and the intercept is
            its constant times 1 minus the sum of the AR terms. result.summary() would add
            standard errors, which statsmodels estimates in another way than the page does.
            """
        '''
    )
    past, future = "", ""
    if has_x:
        code.write_inside(
            "past, future = (None, None) if x is None else (x[: len(y)], x[len(y) :][:steps])"
        )
        past, future = "past, ", ", exog=future"
    code.write_inside(f"model = SARIMAX(y, {past}use_exact_diffuse=True, tolerance=0, **orders)")
    if has_limit:
        code.write_inside(
            """
            # With a root all but at 1, there is no peak to find, so the page's estimates stay.
            result = model.filter(start) if at_limit else model.fit(start, disp=False)
            """
        )
    else:
        code.write_inside("result = model.fit(start, disp=False)")
    code.write_inside(
        f"""
        print(result.params.to_string())
        ahead = result.get_forecast(steps{future})
        return with_interval(ahead.predicted_mean, ahead.se_mean)
        """
    )


def _is_at_limit(fit: ArimaFit) -> bool:
    return bool((np.abs(fit.params[: fit.n_arma]) > MAX_PARTIAL - 1e-3).any())


def _arima_settings(fit: ArimaFit) -> dict[str, Any]:
    orders, period = fit.orders, fit.data.period
    settings: dict[str, Any] = {"order": tuple(orders[:3])}
    if any(orders[3:6]):
        if period > MAX_ARIMA_PERIOD:
            raise NoCounterpart(f"statsmodels is too slow with a season of {period} periods.")
        if period < 2 or (orders.P and orders.p >= period) or (orders.Q and orders.q >= period):
            raise NoCounterpart("statsmodels allows no lag to be both seasonal and ordinary.")
        settings["seasonal_order"] = (*orders[3:6], period)
    ar, seasonal_ar, ma, seasonal_ma = map(from_partials, fit.partials)
    slopes = fit.params[fit.n_arma :] * fit.data.scale / fit.data.x_scales[: len(fit.problem.x)]
    if orders.constant:
        settings["trend"] = "c"
        slopes = np.append(slopes[-1] * (1 - ar.sum()) * (1 - seasonal_ar.sum()), slopes[:-1])
    if fit.data.regressors:
        settings["x"] = call("x.filter", list(fit.data.regressors))
    if _is_at_limit(fit):
        settings["at_limit"] = True
    if (variance := fit.noise_variance()) < MIN_VARIANCE:
        raise NoCounterpart("The errors are so small that statsmodels would take them for zero.")
    start = [*slopes, *ar, *-ma, *seasonal_ar, *-seasonal_ma, variance]
    return settings | {"start": _rounded(start)}


def _write_smoothing(code: Script) -> None:
    code.use("statsmodels.tsa.exponential_smoothing.ets", "ETSModel")
    code.write(
        '''
        def smoothing(y, steps, weights, estimated, **form):
            """Smooth from the page's starting state, and forecast.

            The error can have several minima, so the search begins at the page's `weights`.
            statsmodels' weight for the trend is the page's gamma times alpha, and that for the
            season is its delta times 1 - alpha. `estimated` counts the model's parameters.
            """
            model = ETSModel(y, initialization_method="known", **form)
            is_fixed = len(model.bounds) == len(weights)
            result = model.smooth(weights) if is_fixed else model.fit(weights, disp=False)
            found = pd.Series(list(result.params), model.param_names)
            print(found.to_string())
            mean = result.forecast(steps)
            # Each error is carried into later forecasts by the level, the trend and the season.
            lags, period = np.arange(1, steps), model.seasonal_periods
            damping = np.cumsum(found.get("damping_trend", 1) ** lags)
            carried = found["smoothing_level"] + found.get("smoothing_trend", 0) * damping
            carried += found.get("smoothing_seasonal", 0) * (lags % period == 0)
            size = mean if model.error == "mul" else np.ones(steps)
            season = np.resize(result.season[-period:], steps) if model.seasonal == "mul" else 1
            sums = np.convolve((size / season) ** 2, np.append(1, carried) ** 2)[:steps]
            variance = (result.resid**2).sum() / max(len(y) - estimated, 1)
            return with_interval(mean, season * np.sqrt(variance * sums))
        '''
    )


def _smoothing_settings(fit: SmoothingFit) -> dict[str, Any]:
    form, params = FORMS[fit.key], fit.params
    alpha, gamma = params[ALPHA], params[GAMMA]
    if form.trend == "brown":  # Holt's, with its two weights tied together
        alpha, gamma = alpha * (2 - alpha), alpha / (2 - alpha)
    (alpha,) = _rounded([alpha])
    alpha = min(max(alpha, EDGE), 1 - EDGE)
    weights, settings = {ALPHA: alpha}, dict[str, Any](error="mul") if fit.relative else {}
    state = {"initial_level": _rounded([params[LEVEL] * fit.scale])[0]}
    if form.trend:
        weights[GAMMA], settings["trend"] = _rounded([gamma * alpha])[0], "add"
        state["initial_trend"] = _rounded([params[TREND] * fit.scale])[0]
    if form.season:
        weights[DELTA] = _rounded([params[DELTA] * (1 - alpha)])[0]
        settings |= {"seasonal": form.season[:3], "seasonal_periods": fit.period}
        unit = fit.scale if form.season == "additive" else 1
        settings["initial_seasonal"] = _rounded(params[SEASON:] * unit)
    if form.trend == "damped":
        weights[PHI], settings["damped_trend"] = _rounded([params[PHI]])[0], True
    if fixed := _fixed_weights(fit, list(weights)):
        settings["bounds"] = {NAMES[index]: (weights[index],) * 2 for index in fixed}
    return settings | state | {"weights": list(weights.values()), "estimated": fit.n_estimated}


def _fixed_weights(fit: SmoothingFit, weights: list[int]) -> list[int]:
    """Those that were given or lie at a limit, which statsmodels would set elsewhere."""
    margins = np.minimum(
        fit.params[:LEVEL] - fit.bounds[:LEVEL, 0], fit.bounds[:LEVEL, 1] - fit.params[:LEVEL]
    )
    fixed = [index for index in weights if index not in fit.free or margins[index] < 1e-3]
    # statsmodels can fix the others only as multiples of alpha, so alpha must then stay too.
    is_tied = any(index in (GAMMA, DELTA) and fit.params[index] for index in fixed)
    is_brown = FORMS[fit.key].trend == "brown"
    return [
        index for index in weights if index in fixed or (index == ALPHA and (is_tied or is_brown))
    ]


def _rounded(values: Any) -> list[float]:
    return [float(f"{value:.8g}") + 0.0 for value in values]
