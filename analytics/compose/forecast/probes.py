"""Questions to put to a forecast."""

from typing import Any, Literal

import numpy as np

from analytics.base.method import Method, Probe
from analytics.base.options import option
from analytics.base.report import Block, Text
from analytics.compose.forecast.model import ForecastModel
from analytics.dataset.dataset import Dataset
from analytics.dataset.fields import TargetKind
from analytics.errors import InputError
from analytics.methods.forecasting import charts
from analytics.methods.forecasting.describing import describe_one
from analytics.methods.forecasting.forecaster import transformed
from analytics.methods.forecasting.history import filled
from analytics.methods.forecasting.patterns import difference, wanders


def _which() -> Any:
    return option(
        None,
        "Series",
        "One of those forecast.",
        widget="field",
        levels=("continuous",),
        blank="the first",
    )


class ForMany(Probe):
    any_field = True

    @classmethod
    def applies(cls, method: Method, kind: TargetKind | None) -> bool:
        return bool(getattr(method, "series", ()) or getattr(method, "all_series", False))


class OneSeries(ForMany):
    """Everything about one of the series."""

    title = "One series in detail"

    series: str | None = _which()
    show: Literal["Forecast", "Holdout", "Model", "Residuals", "Patterns"] = option(
        "Forecast", "Show", "Which part of its report."
    )

    def answer(self, model: ForecastModel, data: Dataset) -> list[Block]:
        report = describe_one(model.one(self.series), model.horizon)
        if self.show not in report.sections:
            raise InputError("No periods were held out. Set “Periods held out” and fit again.")
        return [Text(text=" ".join(report.readings)), *report.sections[self.show]]


class Together(ForMany):
    """Several series on one time plot."""

    title = "Time plot"

    series: tuple[str, ...] = option(
        (),
        "Series",
        "Some of those forecast.",
        widget="fields",
        levels=("continuous",),
        blank="the first ten",
    )
    indexed: bool = option(False, "Mean as 100", "Lets series of different sizes be compared.")

    def answer(self, model: ForecastModel, data: Dataset) -> list[Block]:
        lines = []
        for name in self.series or list(model.series)[:10]:
            history = model.one(name).history
            unit = np.nanmean(np.abs(history.y)) / 100 if self.indexed else 1
            lines.append(charts.line(history.axis, history.y / unit, name=name))
        return [charts.time_plot("Time plot", *lines, wide=True)]


class Transformed(Probe):
    """Take logs and differences until the series looks steady, then read its ACF and PACF."""

    title = "Logs, differences and correlations"
    any_field = True

    series: str | None = _which()
    log: bool = option(False, "Take logs", "Evens out swings that grow with the level.")
    d: Literal[0, 1, 2] = option(0, "Differences", "Each removes a trend.")
    seasonal_d: Literal[0, 1, 2] = option(0, "Seasonal differences", "Each removes a season.")
    lags: int | None = option(None, "Lags", "How many correlations to draw.", ge=1, le=400)

    def answer(self, model: ForecastModel, data: Dataset) -> list[Block]:
        one = model.one(self.series)
        history = one.history
        y = filled(transformed(history.y, "log" if self.log else "none"), "interpolate", one.period)
        w = difference(y, self.d, self.seasonal_d, one.period)
        if len(w) < 4:
            raise InputError(f"{history.name} is too short to difference so often.")
        verdict = "wanders" if wanders(w / (np.abs(w).max() or 1)) else "looks steady"
        drawn = charts.line(history.axis.after(len(y) - len(w)), w)
        return [
            charts.time_plot(
                history.name, drawn, wide=True, note=f"By the KPSS test, the mean {verdict}."
            ),
            *charts.correlograms(w, one.period, lags=self.lags),
        ]


class Decomposed(Probe):
    """Split a series into its trend, its season and what is left."""

    title = "Decomposition"
    any_field = True

    series: str | None = _which()
    kind: Literal["additive", "multiplicative"] = option(
        "multiplicative", "Season", "Whether the season adds to the trend or scales it."
    )

    def answer(self, model: ForecastModel, data: Dataset) -> list[Block]:
        one, multiplies = model.one(self.series), self.kind == "multiplicative"
        return charts.decomposition(one.history.axis, one.history.y, one.period, multiplies)
