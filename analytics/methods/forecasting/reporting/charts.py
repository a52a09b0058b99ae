"""Pictures of a series and of its forecasts."""

from typing import Any

import numpy as np
import pandas as pd

from analytics.arrays import Floats
from analytics.base.report import Block, Chart, Notice, Series
from analytics.methods.forecasting.forecaster import Backtest, Forecaster
from analytics.methods.forecasting.history import fill_missing
from analytics.methods.forecasting.patterns import acf, decompose, pacf
from analytics.methods.forecasting.time_axis.axis import TimeAxis

MAX_POINTS = 1_500
LAGS = 24
ACTUAL, FORECAST, OUTLIER = 0, 1, 3  # colours


def line(axis: TimeAxis, values: Floats, last: int = MAX_POINTS, **style: Any) -> Series:
    positions = np.arange(len(values))[-last:]
    return Series(x=x_values(axis.times(positions)), y=values[positions], **style)


def time_plot(title: str, *lines: Series, **settings: Any) -> Chart:
    if any(len(series.x) == MAX_POINTS for series in lines):
        settings["note"] = f"{settings.get('note', '')} The last {MAX_POINTS:,} periods.".strip()
    return Chart(title=title, series=list(lines), **settings)


def x_values(times: pd.Index) -> list[Any]:
    return list(times.astype(str) if isinstance(times, pd.DatetimeIndex) else times)


def _band(table: pd.DataFrame, **style: Any) -> Series:
    limits = {"low": table["lower"], "high": table["upper"]}
    return Series(x=x_values(table.index), y=table["forecast"], colour=FORECAST, **limits, **style)


def fan_chart(model: Forecaster, steps: int, *, wide: bool = True) -> Chart:
    axis, y = model.history.axis, model.history.y
    levels = [level for level in (50, 80) if level < model.confidence and wide]
    layers = [line(axis, y, name="Actual" * wide, colour=ACTUAL)]
    if wide:
        layers.append(line(axis, model.fitted(), name="One step ahead", guide=True))
    layers += [_band(model.forecast(steps, level)) for level in levels]
    layers.append(_band(model.forecast(steps), name="Forecast" * wide))
    if at := [event.position for event in model.outliers]:
        x, kinds = x_values(axis.times(np.array(at))), [event.kind for event in model.outliers]
        layers.append(
            Series(kind="points", name="Outlier", x=x, y=y[at], text=kinds, colour=OUTLIER, size=11)
        )
    bands = ", ".join(f"{level:g}%" for level in (*levels, model.confidence))
    note = f"{model.title}. Shaded: {bands} interval{'s' * bool(levels)}."
    return time_plot(f"Forecast of {model.history.name}", *layers, note=note, wide=wide)


def period_chart(model: Forecaster, period: int) -> Chart:
    """The periods that lead up to one, and what the model made of it a step before."""
    axis, shown = model.history.axis, max(LAGS, 2 * model.period)
    actual, fitted = (values[: period + 1] for values in (model.history.y, model.fitted()))
    series = [
        line(axis, actual, shown, name="Actual", colour=ACTUAL),
        line(axis, fitted, shown, name="One step ahead", colour=FORECAST),
        line(axis, fitted, 1, kind="points", colour=FORECAST, size=12),
    ]
    note = "Its parameters were estimated from every period, this one too."
    return Chart(
        title=f"{model.history.name}, up to {axis.label(period)}", series=series, note=note
    )


def residual_plot(model: Forecaster, *, wide: bool = True) -> Chart:
    title = "Residuals" if wide else f"Residuals of {model.history.name}"
    return time_plot(title, line(model.history.axis, model.residuals()), wide=wide)


def close_up(model: Forecaster, steps: int, *, wide: bool = False) -> Chart:
    recent = line(model.history.axis, model.history.y, 2 * steps, name="Actual", guide=True)
    title = f"The next periods of {model.history.name}"
    forecast = _band(model.forecast(steps))
    return Chart(title=title, series=[recent, forecast], compare=True, wide=wide)


def holdout_chart(name: str, backtest: Backtest) -> Chart:
    x = x_values(backtest.table.index)
    layers = [
        Series(kind="points", name="Actual", x=x, y=backtest.table["actual"], guide=True),
        Series(name=backtest.naive_name, x=x, y=backtest.table["naive"], guide=True),
        _band(backtest.table),
    ]
    return Chart(title=f"Held-out periods of {name}", series=layers, compare=True, wide=True)


def correlograms(values: Floats, period: int, of: str = "", lags: int | None = None) -> list[Block]:
    values = values[np.flatnonzero(~np.isnan(values))[0] :]
    known = int((~np.isnan(values)).sum())
    n_lags = min(lags or max(LAGS, period + 2), len(values) - 2)
    correlations = acf(np.nan_to_num(values - np.nanmean(values)), max(n_lags, 1))
    at, limit = np.arange(1, len(correlations) + 1), 1.96 / np.sqrt(known)
    bounds = [Series(x=[0.5, len(at) + 0.5], y=[y, y], guide=True) for y in (-limit, limit)]
    return [
        Chart(
            title=f"{of} {title}".strip(),
            x_title="Lag",
            series=[Series(kind="bars", x=at, y=heights), *bounds],
            y_range=(-1, 1),
            note="Pure noise stays between the dashed lines at 19 lags in 20.",
        )
        for title, heights in (("ACF", correlations), ("PACF", pacf(correlations)))
    ]


def decomposition(axis: TimeAxis, y: Floats, period: int, multiplies: bool = False) -> list[Block]:
    if not 1 < period <= len(y) // 2:
        return [Notice(text="A decomposition needs a seasonal period, and two full seasons.")]
    if multiplies and np.nanmin(y) <= 0:
        return [Notice(text="A multiplicative decomposition needs values above zero.")]
    trend, season, remainder = decompose(fill_missing(y, "interpolate", period), period, multiplies)
    season = np.resize(season, len(y))
    adjusted = y / season if multiplies else y - season
    series = line(axis, y, name="Series", guide=True)
    return [
        time_plot("Trend", series, line(axis, trend, name="Trend", colour=0)),
        time_plot("Season", line(axis, season, colour=2)),
        time_plot("Irregular part", line(axis, remainder, colour=3)),
        time_plot("Seasonally adjusted", line(axis, adjusted)),
    ]
