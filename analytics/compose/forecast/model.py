"""The fitted models of one series or of many."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from analytics.arrays import Floats
from analytics.base.cases import Cases
from analytics.base.model import Model
from analytics.base.report import Notice, Report
from analytics.compose.fitting import fit_run
from analytics.compose.forecast.long_files import groups_of
from analytics.compose.forecast.periods import SeriesId, TimedRows, positions_in_order
from analytics.compose.run import Run
from analytics.dataset.dataset import Dataset, as_dataset
from analytics.errors import InputError
from analytics.methods.forecasting.forecaster import Forecaster
from analytics.methods.forecasting.history import MAX_STEPS
from analytics.methods.forecasting.reporting import report
from analytics.methods.forecasting.reporting.report import name_in_list
from analytics.methods.forecasting.time_axis.time_fields import times_like
from analytics.words import count, listed

MAX_NOTICES = 30


class ForecastModel(Model):
    def __init__(
        self,
        training: Cases,
        run: Run,
        rows: TimedRows,
        fitted: dict[SeriesId, Forecaster],
        failures: dict[str, str],
    ) -> None:
        super().__init__(training)
        series = {key.name: model for key, model in fitted.items()}
        self.run, self.series, self.failures, self.series_ids = run, series, failures, list(fitted)
        method, self.axis, self.splits = rows.method, rows.axis, rows.splits
        self.horizon, self.backwards = method.horizon, method.row_order == "newest_first"
        # Without its stamps, this is all that is needed to read another file's times alike.
        self.trained_times = rows.times and rows.times._replace(stamps=rows.stamps[:0].copy())
        self.notices += rows.notices
        self.is_many = len(series) + len(failures) > 1
        if failures:
            reasons = " ".join(list(dict.fromkeys(failures.values()))[:3])
            names = listed(map(name_in_list, failures))
            self.note(f"No forecast for {names}. {reasons}", warning=True)
        if method.forms:
            self.note(
                "The forms come from an earlier model, and their parameters were estimated anew. "
                "Only periods that it had not seen are held out."
            )
        self.notices += _merge_notices(series)
        self.notices.sort(key=lambda notice: not notice.warning)

    @property
    def size(self) -> str:
        if self.is_many:
            return count(len(self.series), "series", "series")
        return count(len(self.one().fit.parameters()), "parameter")

    def one(self, name: str | None = None) -> Forecaster:
        """The model of one series; by default the first."""
        if name and name not in self.series:
            other = f"{name} was not forecast. Choose from {listed(self.series)}."
            raise InputError(self.failures.get(name, other))
        return self.series[name or self.series_ids[0].name]

    def report_on(self, name: str) -> Report:
        """Everything about one of the series."""
        model = self.one(name)
        return Report(notices=model.notices) + report.describe_one(model, self.horizon)

    def forecast(self, steps: int | None = None) -> pd.DataFrame:
        """Columns forecast, lower and upper, by period; for several series, by series and period."""
        steps = self.horizon if steps is None else steps
        tables = {name: model.forecast(steps) for name, model in self.series.items()}
        return pd.concat(tables, names=["series"]) if self.is_many else next(iter(tables.values()))

    def residuals(self) -> pd.Series:
        """The one-step errors on the modelled scale, by period; for several, by series and period."""
        errors = {}
        for name, model in self.series.items():
            times = model.history.axis.times(np.arange(len(model.history))).rename("period")
            errors[name] = pd.Series(model.residuals(), times, name="residual")
        return pd.concat(errors, names=["series"]) if self.is_many else next(iter(errors.values()))

    def whole_table(self) -> pd.DataFrame:
        """Every series' values, one-step forecasts and residuals, followed by its forecasts."""
        tables = {}
        for name, model in self.series.items():
            labels = model.history.axis.labels(np.arange(len(model.history)))
            past = pd.DataFrame({"Actual": model.history.y, "Forecast": model.fitted()}, labels)
            tables[name] = pd.concat([past, report.forecast_table(model, self.horizon)])
            tables[name]["Residual"] = np.append(model.residuals(), np.full(self.horizon, np.nan))
        return pd.concat(tables, names=["Series", "Period"]).reset_index()

    def options_to_update(self) -> dict[str, Any]:
        """The options that fit the same forms to a longer file, whose end and future will differ."""
        forms = {}
        for name, model in self.series.items():
            last = model.history.axis.label(len(model.history) - 1)
            shared = {"period": model.period, "intervals": model.intervals, "until": last}
            forms[name] = model.fit.form | shared
        kept = {key: v for key, v in self.run.options.items() if key not in ("end", "future")}
        return kept | {"forms": forms}

    def update(self, data: Dataset | pd.DataFrame) -> Model:
        """Keep each series' form, and estimate its parameters again from `data`."""
        return fit_run(self.run.but(options=self.options_to_update()), as_dataset(data)).model

    def estimate(self, x: Floats) -> Floats:
        raise InputError("A forecast depends on the date, not on a row's inputs. Use forecast().")

    def periods_of(self, data: Dataset) -> Iterator[tuple[SeriesId, Any, Floats]]:
        """Each series, its rows in `data`, and how far into its history each of those lies."""
        data = self.recipe.transform(data)
        groups = groups_of(data, self.splits)
        in_order = positions_in_order(len(data), groups, self.backwards)
        stamps = times_like(data, self.trained_times).stamps if self.trained_times else None
        for series_id in self.series_ids:
            axis, rows = self.series[series_id.name].history.axis, series_id.rows(groups, len(data))
            if stamps is None:
                yield series_id, rows, in_order[rows] - float(axis.since(self.axis))
            else:
                yield series_id, rows, axis.open_positions(stamps[rows])

    def tabulate(self, data: Dataset) -> pd.DataFrame:
        """For each row's period: the one-step forecast in the past, the forecast in the future."""
        columns = {field: np.full(len(data), np.nan) for _, field, _ in self.series_ids}
        for series_id, rows, at in self.periods_of(data):
            model = self.series[series_id.name]
            steps = int(np.clip(np.nanmax(at, initial=0) + 1 - len(model.history), 1, MAX_STEPS))
            values = pd.Series(np.append(model.fitted(), model.forecast(steps)["forecast"]))
            columns[series_id.field][rows] = values.reindex(at)
        table = pd.DataFrame(columns)
        if len(columns) > 1:
            return table.add_prefix("prediction_")
        return table.set_axis(["prediction"], axis=1)

    def describe(self) -> Report:
        if self.is_many:
            return report.describe_many(self.series, self.horizon)
        return report.describe_one(self.one(), self.horizon)


def _merge_notices(series: dict[str, Forecaster]) -> list[Notice]:
    """Each notice once, with the names of the series that it concerns unless that is all."""
    concerned, first = defaultdict(list), dict[str, Notice]()
    for name, model in series.items():
        for notice in model.notices:
            concerned[notice.text].append(name)
            first.setdefault(notice.text, notice)
    notices = [
        first[text].model_copy(update={"text": f"{listed(map(name_in_list, names))}: {text}"})
        if len(names) < len(series)
        else first[text]
        for text, names in concerned.items()
    ]
    if (more := len(notices) - MAX_NOTICES) > 0:
        notices.sort(key=lambda notice: not notice.warning)
        text = f"Single series have {count(more, 'more note')}, shown with each one's details."
        notices[MAX_NOTICES:] = [Notice(text=text)]
    return notices
