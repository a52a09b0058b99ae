"""ARIMA by statsmodels' SARIMAX."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from analytics.methods.forecasting.arima import MAX_PARTIAL, ArimaFit
from analytics.methods.forecasting.counterpart.numbers import rounded
from analytics.methods.forecasting.recursions import from_partials
from analytics.pycode import NoCounterpart, Script, call

MAX_ARIMA_PERIOD = 60  # statsmodels keeps a matrix of twice this size for every period
MIN_VARIANCE = 1e-8


def write_arima(code: Script, fits: Sequence[ArimaFit], in_parts: bool) -> None:
    """Defines `arima`, which gives a table of forecasts or, `in_parts`, what makes one."""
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
        """
    )
    if not in_parts:
        code.write_inside("return with_interval(ahead.predicted_mean, ahead.se_mean)")
        return
    code.write_inside(
        """
        fitted = result.fittedvalues.copy()
        fitted.iloc[: model.k_diff + model.k_seasonal_diff * model.seasonal_periods] = np.nan
        sizes = rms(y - fitted) * np.ones(len(y))
        return Fit(ahead.predicted_mean, ahead.se_mean, fitted, sizes)
        """
    )


def _is_at_limit(fit: ArimaFit) -> bool:
    return bool((np.abs(fit.params[: fit.n_arma]) > MAX_PARTIAL - 1e-3).any())


def arima_settings(fit: ArimaFit) -> dict[str, Any]:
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
    return settings | {"start": rounded(start)}
