"""Looking at series before any model: time plots, correlations and a decomposition."""

from typing import Literal

import numpy as np

from analytics.arrays import Floats
from analytics.base.options import Options, option
from analytics.base.report import Block, Notice, Text
from analytics.compose.forecast.options import SeriesOptions
from analytics.compose.forecast.series import SeriesBuilder
from analytics.compose.preparation.prepared_run import PreparedRun
from analytics.compose.run import Run
from analytics.dataset.dataset import Dataset
from analytics.errors import Ambiguous, InputError
from analytics.methods.forecasting.forecaster import apply_transform
from analytics.methods.forecasting.history import History, fill_missing
from analytics.methods.forecasting.patterns import difference, kpss_rejects
from analytics.methods.forecasting.reporting import charts

MAX_LINES = 10


class SeriesPicture(Options):
    series: tuple[str, ...] = option(
        (),
        "Series",
        "The time plot draws them all, and the other pictures the first.",
        widget="fields",
        levels=("continuous",),
        blank="the one chosen under Build",
    )
    picture: Literal["plot", "correlations", "decomposition"] = option(
        "plot",
        "Picture",
        "Take logs and differences until the series looks steady, then read its ACF and PACF.",
        labels={"plot": "Time plot", "correlations": "ACF and PACF"},
    )
    indexed: bool = option(
        False,
        "Mean as 100",
        "Lets series of different sizes be compared.",
        when={"picture": "plot"},
    )
    log: bool = option(False, "Take logs", "Evens out swings that grow with the level.")
    d: Literal[0, 1, 2] = option(
        0, "Differences", "Each removes a trend.", when={"picture": "correlations"}
    )
    seasonal_d: Literal[0, 1, 2] = option(
        0, "Seasonal differences", "Each removes a season.", when={"picture": "correlations"}
    )
    lags: int | None = option(
        None, "Lags", "How many to draw.", ge=1, le=400, when={"picture": "correlations"}
    )
    season: Literal["additive", "multiplicative"] = option(
        "additive",
        "Season",
        "Whether the season adds to the trend or scales it.",
        when={"picture": "decomposition"},
    )

    def draw(self, histories: list[History], period: int) -> list[Block]:
        if self.picture == "plot":
            return self._plot(histories)
        history = histories[0]
        if self.picture == "correlations":
            return self._correlations(history, period)
        multiplies = self.season == "multiplicative"
        return [
            Text(text=f"{self._name(history)}, with a seasonal period of {period}."),
            *charts.decomposition(history.axis, self._values(history), period, multiplies),
        ]

    def _values(self, history: History) -> Floats:
        try:
            return apply_transform(history.y, "log" if self.log else "none")
        except InputError as error:
            raise InputError(f"{history.name}: {error}") from None

    def _name(self, history: History) -> str:
        return f"Log of {history.name}" if self.log else history.name

    def _plot(self, histories: list[History]) -> list[Block]:
        lines = []
        for history in histories:
            y = self._values(history)
            unit = np.nanmean(np.abs(y)) / 100 if self.indexed else 1
            lines.append(charts.line(history.axis, y / unit, name=self._name(history)))
        title = self._name(histories[0]) if len(lines) == 1 else "Time plot"
        return [charts.time_plot(title, *lines, wide=True)]

    def _correlations(self, history: History, period: int) -> list[Block]:
        if self.seasonal_d and period < 2:
            raise InputError("Seasonal differences need a seasonal period. Set it under Build.")
        y = fill_missing(self._values(history), "interpolate", period)
        w = difference(y, self.d, self.seasonal_d, period)
        if len(w) < 4:
            raise InputError(f"{history.name} is too short to difference so often.")
        verdict = "wanders" if kpss_rejects(w / (np.abs(w).max() or 1)) else "looks steady"
        title = self._name(history) + ", differenced" * (len(w) < len(y))
        drawn = charts.line(history.axis.after(len(y) - len(w)), w)
        note = f"By the KPSS test, the mean {verdict}."
        plot = charts.time_plot(title, drawn, wide=True, note=note)
        return [plot, *charts.correlograms(w, period, lags=self.lags)]


def explore_series(data: Dataset, run: Run, asked: SeriesPicture) -> list[Block]:
    """Draw the picture asked for, with the rows placed in time just as a fit of `run` would."""
    method = run.build()
    assert isinstance(method, SeriesOptions)
    method = method.but(series=asked.series, all_series=False)
    prepared = PreparedRun.of(run, data).rows.data
    run = run.but(target=None if asked.series else run.target, inputs=())
    try:
        builder = SeriesBuilder(run, method, prepared)
    except Ambiguous as question:
        each = question.choices[0]
        if not each.split or "aggregate" in each.options:
            raise InputError(f"{question} Press Fit model under Build to choose.") from None
        # A long file's series can be looked at side by side before any choice is made.
        builder = SeriesBuilder(run.but(split=each.split), method.but(**each.options), prepared)
    series_ids = builder.rows.series_ids
    drawn = MAX_LINES if asked.picture == "plot" else 1
    histories, own_notices = zip(*map(builder.history, series_ids[:drawn]), strict=True)
    period, remarks = method.period_of(histories[0])
    if len(series_ids) > drawn > 1:
        remarks.append(f"These are the first {drawn} of {len(series_ids):,} series.")
    notices = [*builder.rows.notices, *own_notices[0], *(Notice(text=text) for text in remarks)]
    return [
        *(notice.model_copy(update={"choices": []}) for notice in notices if notice.warning),
        *asked.draw(list(histories), period),
        *(notice for notice in notices if not notice.warning),
    ]
