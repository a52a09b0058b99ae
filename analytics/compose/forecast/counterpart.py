"""Forecasts for "Show the code": each series, its trial on the held-out periods, and its future."""

from collections.abc import Iterator
from itertools import product
from typing import Any

import numpy as np
import pandas as pd

from analytics.arrays import Floats
from analytics.compose.forecast.model import ForecastModel
from analytics.compose.forecast.options import InputOptions, SeriesOptions
from analytics.compose.forecast.periods import SeriesId
from analytics.dataset.fields import code_text
from analytics.methods.forecasting.arima import ArimaFit
from analytics.methods.forecasting.counterpart.script import FitWriter
from analytics.methods.forecasting.forecaster import Forecaster
from analytics.methods.forecasting.time_axis.axis import TimeAxis
from analytics.pycode import DATA, RawCode, Script, call, literal

MAX_WRITTEN = 10  # series
FREQUENCIES = {"year": "Y", "quarter": "Q", "month": "M", "day": "D", "hour": "h"}


def write_forecasts(code: Script, method: SeriesOptions, model: ForecastModel) -> None:
    ids = model.series_ids[:MAX_WRITTEN]
    if len(ids) < len(model.series_ids):
        code.differs(
            f"Each series has a model of its own, so only the first {len(ids)} of "
            f"{len(model.series_ids):,} are written here. The page's averages cover them all."
        )
    writers = [SeriesWriter(code, method, model, own) for own in ids]
    fits = FitWriter(
        code, [fit for own in writers for fit in own.fits], method.fill or "interpolate"
    )
    fits.write_functions()
    if model.is_many:
        code.blank()
        code.write("every_forecast, every_error = {}, {}")
    for place, writer in enumerate(writers, 1):
        writer.write(fits, f"series_{place}.parquet" if model.is_many else "series.parquet")
    if model.is_many:
        code.begin("All the series")
        code.write("print(pd.DataFrame(every_error).T.to_string())")
        code.write("print(pd.concat(every_forecast).to_string())")


class SeriesWriter:
    def __init__(
        self, code: Script, method: SeriesOptions, model: ForecastModel, series_id: SeriesId
    ) -> None:
        self.code, self.method, self.model, self.id = code, method, model, series_id
        self.final = model.series[series_id.name]
        self.history, self.backtest = self.final.history, self.final.backtest
        self.trial = self.backtest.model if self.backtest else None
        self.fits = [own for own in (self.trial, self.final) if own]
        self.length = len(self.history) + method.horizon
        lags = (sorted(set(method.lags)) or [0]) if isinstance(method, InputOptions) else []
        self.lagged = {f"{n}, lag {lag}": (n, lag) for n, lag in product(self.history.inputs, lags)}
        self.regressors = {
            name: values[: self.length] for own in self.fits for name, values in _regressors(own)
        }

    def write(self, fits: FitWriter, file: str) -> None:
        code, of = self.code, f": {self.id.name}" * self.model.is_many
        code.begin(f"Make the series{of}")
        self._write_periods()
        self._write_values(file)
        if self.trial:
            code.begin(f"Try it on the last periods{of}")
            self._write_trial(fits, self.trial)
        code.begin(f"Forecast from every period{of}")
        self._write_fit(fits, "forecasts", self.final, "y", self.method.horizon)
        if self.model.is_many:
            code.write("every_forecast[$name] = forecasts", name=self.id.name)
        else:
            code.write("print(forecasts.to_string())")

    def _write_periods(self) -> None:
        axis, size = self.history.axis, self.length
        if frequency := _frequency(axis):
            first = str(pd.Period(axis.starts(np.zeros(1, np.int64))[0], frequency))
            periods = call("pd.period_range", first, periods=size, freq=frequency)
        else:
            self.code.comment(
                f"The periods are numbered from 0, which the page calls {axis.label(0)}."
            )
            periods = call("pd.RangeIndex", size)
        self.code.write("periods = $periods  # with those to be forecast", periods=periods)

    def _write_values(self, file: str) -> None:
        """Defines `y`, and `x` if anything helps to explain it."""
        code, known = self.code, len(self.history)
        inputs = {name: own for name, own in self.regressors.items() if name in self.lagged}
        columns = self._from_data(inputs)
        if columns is None:
            y = np.append(self.history.y, np.full(self.method.horizon, np.nan))
            code.tables[file] = pd.DataFrame({"y": y} | inputs)
            code.comment(
                "The page put the rows in order, and made one value for each period. This file "
                f"holds those{', and the inputs at their lags, on into the future' * bool(inputs)}."
            )
            code.write("series = pd.read_parquet($file).set_axis(periods)", file=file)
            code.write('y = series["y"].iloc[:$known]', known=known)
            columns = {name: RawCode(f"series[{literal(name)}]") for name in inputs}
        if events := [name for name in self.regressors if name not in inputs]:
            code.comment(
                "An event has a column that is 0 until it happens. Outliers count as events."
            )
            code.write("t = np.arange(len(periods))")
            columns |= {name: _event(self.regressors[name]) for name in events}
        if columns:
            code.write(
                "x = $x",
                x=call("pd.DataFrame", columns, RawCode("periods"), dtype=RawCode("float")),
            )

    def _from_data(self, inputs: dict[str, Floats]) -> dict[str, Any] | None:
        """If each row is the next period, define `y` from them and give the inputs' code."""
        code, first = self.code, self.history.axis.since(self.model.axis)
        known, field = len(self.history), self.id.field
        for text, rows in self._orderings():
            if not _equal(_numbers(rows, field)[first : first + known], self.history.y):
                continue
            columns = {}
            for title, values in inputs.items():
                name, lag = self.lagged[title]
                ahead = pd.Series(_numbers(rows, name)).reindex(range(first + self.length)).ffill()
                if not _equal(ahead.shift(lag).to_numpy()[first:], values):
                    return None
                shift, cut = f".shift({lag})" * bool(lag), f"[{first}:]" * bool(first)
                columns[title] = RawCode(f"ahead[{literal(name)}]{shift}.to_numpy(){cut}")
            span = f".iloc[{first}:{first + known}]" * (known < len(rows))
            code.write(
                f"y = $rows[$name]{span}.astype(float).set_axis(periods[:{known}])",
                rows=RawCode(text),
                name=field,
            )
            if columns:
                code.comment("Once an input's values run out, it keeps its last.")
                code.write(
                    "ahead = $rows.reset_index(drop=True).reindex(range($size)).ffill()",
                    rows=RawCode(text),
                    size=first + self.length,
                )
            return columns
        return None

    def _orderings(self) -> Iterator[tuple[str, pd.DataFrame]]:
        """Simple ways in which the script's `data` may hold the series: the code, and the rows."""
        model, data = self.model, self.code.tables[DATA]
        if model.run.source.steps:  # the file is then as it was before the recipe
            return
        groups = [("data", data)]
        if len(model.splits) == 1:
            column, split = data[model.splits[0]], literal(model.splits[0])
            values = column.dropna().unique().tolist()
            chosen = [own for own in values if code_text(own) == self.id.group]
            groups = [(f"data[data[{split}] == {literal(v)}]", data[column == v]) for v in chosen]
        for text, rows in groups:
            yield text, rows
            yield f"{text}.iloc[::-1]", rows.iloc[::-1]
            if model.trained_times:
                fields = list(model.trained_times.fields)
                yield f"{text}.sort_values({literal(fields)})", rows.sort_values(fields)

    def _write_trial(self, fits: FitWriter, trial: Forecaster) -> None:
        assert self.backtest
        code, held = self.code, len(self.backtest.table)
        known = len(self.history) - held
        is_same = _equal(trial.history.y, self.history.y[:known]) and all(
            _equal(values[: known + held], self.regressors[name][: known + held])
            for name, values in _regressors(trial)
        )
        if not is_same:
            code.differs(
                "For its trial the page prepared the rows again, without the held-out periods. "
                "Here they are prepared once, so the trial's figures differ."
            )
        code.write("earlier, actual = y.iloc[:-$held], y.iloc[-$held:]", held=held)
        self._write_fit(fits, "trial", trial, "earlier", held)
        code.write('errors = (actual - trial["Forecast"]).abs()')
        figures = {"RMSE": "np.sqrt((errors**2).mean())", "MAE": "errors.mean()"}
        if not np.isnan(self.backtest.scores["MAPE"]):
            figures["MAPE"] = "(errors / actual.abs()).mean()"
        code.write("figures = $figures", figures={k: RawCode(v) for k, v in figures.items()})
        if self.model.is_many:
            code.write("every_error[$name] = figures", name=self.id.name)
        else:
            code.write("print(pd.Series(figures).to_string())")

    def _write_fit(
        self, fits: FitWriter, name: str, model: Forecaster, series: str, steps: int
    ) -> None:
        how = (
            "The model is"
            if self.method.is_named
            else "From these periods, the page's search chose"
        )
        if self.id.name in self.method.forms:
            how = "The form saved from an earlier fit is"
        self.code.comment(f"{how} {model.title}.")
        fits.write_fit(name, model, series, steps)


def _regressors(model: Forecaster) -> list[tuple[str, Floats]]:
    return list(model.fit.data.regressors.items()) if isinstance(model.fit, ArimaFit) else []


def _frequency(axis: TimeAxis) -> str | None:
    """pandas' name for the periods, where they are plain ones of the calendar."""
    is_plain = axis.stride == 1 and not axis.timetable and axis.naming.year == "calendar"
    return FREQUENCIES.get(axis.interval or "") if is_plain else None


def _event(values: Floats) -> RawCode:
    position = int(values.argmax())
    decay = float(values[position + 1])
    if decay in (0, 1):
        return RawCode(f"t {'>=' if decay else '=='} {position}")
    return RawCode(f"(t >= {position}) * {decay} ** np.abs(t - {position})")


def _numbers(rows: pd.DataFrame, name: str) -> Floats:
    """Empty, unless the rows have such a column of numbers."""
    is_number = name in rows and rows[name].dtype.kind in "biuf"
    return rows[name].to_numpy(np.float64) if is_number else np.empty(0)


def _equal(one: Floats, other: Floats) -> bool:
    return one.shape == other.shape and np.allclose(one, other, 1e-12, 0, equal_nan=True)
