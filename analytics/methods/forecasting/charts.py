"""Pictures of a series and of its forecasts."""

from typing import Any

import numpy as np
import pandas as pd

from analytics.arrays import Floats
from analytics.base.report import Block, Chart, Notice, Series
from analytics.methods.forecasting.forecaster import Backtest, Forecaster
from analytics.methods.forecasting.history import filled
from analytics.methods.forecasting.patterns import acf, decompose, pacf
from analytics.methods.forecasting.time_axis.axis import TimeAxis

MOST_DRAWN = 1_500
LAGS = 24
ACTUAL, FORECAST, OUTLIER = 0, 1, 3  # colours


def line(axis: TimeAxis, values: Floats, last: int = MOST_DRAWN, **style: Any) -> Series:
    places = np.arange(len(values))[-last:]
    return Series(x=_along(axis.times(places)), y=values[places], **style)


def time_plot(title: str, *lines: Series, **settings: Any) -> Chart:
    if any(len(it.x) == MOST_DRAWN for it in lines):
        settings["note"] = f"{settings.get('note', '')} The last {MOST_DRAWN:,} periods.".strip()
    return Chart(title=title, series=list(lines), **settings)


def _along(times: pd.Index) -> list[Any]:
    return list(times.astype(str) if isinstance(times, pd.DatetimeIndex) else times)


def _band(table: pd.DataFrame, **style: Any) -> Series:
    limits = {"low": table["lower"], "high": table["upper"]}
    return Series(x=_along(table.index), y=table["forecast"], colour=FORECAST, **limits, **style)


def fan_chart(model: Forecaster, steps: int, *, wide: bool = True) -> Chart:
    axis, y = model.history.axis, model.history.y
    levels = [it for it in (50, 80) if it < model.confidence and wide]
    layers = [line(axis, y, name="Actual" * wide, colour=ACTUAL)]
    if wide:
        layers.append(line(axis, model.fitted(), name="One step ahead", guide=True))
    layers += [_band(model.forecast(steps, it)) for it in levels]
    layers.append(_band(model.forecast(steps), name="Forecast" * wide))
    if places := [event.place for event in model.outliers]:
        where, kinds = _along(axis.times(np.array(places))), [it.kind for it in model.outliers]
        layers.append(
            Series(
                kind="points",
                name="Outlier",
                x=where,
                y=y[places],
                text=kinds,
                colour=OUTLIER,
                size=11,
            )
        )
    bands = ", ".join(f"{it:g}%" for it in (*levels, model.confidence))
    note = f"{model.title}. Shaded: {bands} interval{'s' * bool(levels)}."
    return time_plot(f"Forecast of {model.history.name}", *layers, note=note, wide=wide)


def residual_plot(model: Forecaster, *, wide: bool = True) -> Chart:
    title = "Residuals" if wide else f"Residuals of {model.history.name}"
    return time_plot(title, line(model.history.axis, model.residuals()), wide=wide)


def close_up(model: Forecaster, steps: int) -> Chart:
    recent = line(model.history.axis, model.history.y, 2 * steps, name="Actual", guide=True)
    title = f"The next periods of {model.history.name}"
    return Chart(title=title, series=[recent, _band(model.forecast(steps))], compare=True)


def holdout_chart(name: str, trial: Backtest) -> Chart:
    x = _along(trial.table.index)
    layers = [
        Series(kind="points", name="Actual", x=x, y=trial.table["actual"], guide=True),
        Series(name=trial.naive_name, x=x, y=trial.table["naive"], guide=True),
        _band(trial.table),
    ]
    return Chart(title=f"Held-out periods of {name}", series=layers, compare=True)


def correlograms(values: Floats, period: int, of: str = "", lags: int | None = None) -> list[Block]:
    values = values[np.flatnonzero(~np.isnan(values))[0] :]
    known = int((~np.isnan(values)).sum())
    most = min(lags or max(LAGS, period + 2), len(values) - 2)
    correlations = acf(np.nan_to_num(values - np.nanmean(values)), max(most, 1))
    at, limit = np.arange(1, len(correlations) + 1), 1.96 / np.sqrt(known)
    bounds = [Series(x=[0.5, len(at) + 0.5], y=[it, it], guide=True) for it in (-limit, limit)]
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
    whole = filled(y, "interpolate", period)
    trend, season, remainder = decompose(whole, period, multiplies)
    season = np.resize(season, len(y))
    adjusted = y / season if multiplies else y - season
    return [
        time_plot(
            "Trend",
            line(axis, y, name="Series", guide=True),
            line(axis, trend, name="Trend", colour=0),
        ),
        time_plot("Season", line(axis, season, colour=2)),
        time_plot("Irregular part", line(axis, remainder, colour=3)),
        time_plot("Seasonally adjusted", line(axis, adjusted)),
    ]
