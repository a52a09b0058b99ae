"""Exponential smoothing by statsmodels' ETSModel."""

from typing import Any

import numpy as np

from analytics.methods.forecasting.counterpart.numbers import rounded
from analytics.methods.forecasting.recursions import ALPHA, DELTA, GAMMA, LEVEL, PHI, SEASON, TREND
from analytics.methods.forecasting.smoothing import FORMS, SmoothingFit
from analytics.pycode import Script

NAMES = {
    ALPHA: "smoothing_level",
    GAMMA: "smoothing_trend",
    DELTA: "smoothing_seasonal",
    PHI: "damping_trend",
}
EDGE = 1e-9  # statsmodels divides by alpha, and by 1 - alpha


def write_smoothing(code: Script, in_parts: bool) -> None:
    """Defines `smoothing`, which gives a table of forecasts or, `in_parts`, what makes one."""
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
        '''
    )
    if not in_parts:
        code.write_inside("return with_interval(mean, season * np.sqrt(variance * sums))")
        return
    code.write_inside(
        """
        fitted = result.fittedvalues
        sizes = rms(result.resid) * (fitted if model.error == "mul" else np.ones(len(y)))
        return Fit(mean, season * np.sqrt(variance * sums), fitted, sizes)
        """
    )


def smoothing_settings(fit: SmoothingFit) -> dict[str, Any]:
    form, params = FORMS[fit.key], fit.params
    alpha, gamma = params[ALPHA], params[GAMMA]
    if form.trend == "brown":  # Holt's, with its two weights tied together
        alpha, gamma = alpha * (2 - alpha), alpha / (2 - alpha)
    (alpha,) = rounded([alpha])
    alpha = min(max(alpha, EDGE), 1 - EDGE)
    weights, settings = {ALPHA: alpha}, dict[str, Any](error="mul") if fit.relative else {}
    state = {"initial_level": rounded([params[LEVEL] * fit.scale])[0]}
    if form.trend:
        weights[GAMMA], settings["trend"] = rounded([gamma * alpha])[0], "add"
        state["initial_trend"] = rounded([params[TREND] * fit.scale])[0]
    if form.season:
        weights[DELTA] = rounded([params[DELTA] * (1 - alpha)])[0]
        settings |= {"seasonal": form.season[:3], "seasonal_periods": fit.period}
        unit = fit.scale if form.season == "additive" else 1
        settings["initial_seasonal"] = rounded(params[SEASON:] * unit)
    if form.trend == "damped":
        weights[PHI], settings["damped_trend"] = rounded([params[PHI]])[0], True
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
