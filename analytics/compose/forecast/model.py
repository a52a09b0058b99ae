"""The fitted models of one series or of many."""

from collections import defaultdict
from typing import Any

import numpy as np
import pandas as pd

from analytics.arrays import Floats
from analytics.base.cases import Cases
from analytics.base.model import Model
from analytics.base.report import Notice, Report
from analytics.compose.fitting import fit_whole
from analytics.compose.forecast.long_files import groups_of
from analytics.compose.forecast.periods import UNDATED, TimedRows, Wanted, places_in_order
from analytics.compose.run import Run
from analytics.dataset.dataset import Dataset, as_dataset
from analytics.errors import InputError
from analytics.methods.forecasting.forecaster import Forecaster
from analytics.methods.forecasting.history import MOST_STEPS
from analytics.methods.forecasting.report import (
    describe_many,
    describe_one,
    forecast_table,
    name_in_list,
)
from analytics.methods.forecasting.time_axis.time_fields import times_like
from analytics.words import count, listed

MOST_NOTICES = 30


class ForecastModel(Model):
    def __init__(
        self,
        training: Cases,
        run: Run,
        rows: TimedRows,
        fitted: dict[Wanted, Forecaster],
        failures: dict[str, str],
    ) -> None:
        super().__init__(training)
        series = {wanted.name: model for wanted, model in fitted.items()}
        self.run, self.series, self.failures, self.wanted = run, series, failures, list(fitted)
        method, self.axis, self.splits = rows.method, rows.time.axis, rows.splits
        self.horizon, self.backwards = method.horizon, method.row_order == "newest_first"
        self.dating = rows.found.without_rows() if rows.found else None
        self.notices += rows.time.notices
        self.is_many = len(series) + len(failures) > 1
        if failures:
            reasons = " ".join(list(dict.fromkeys(failures.values()))[:3])
            self.note(
                f"No forecast for {listed(map(name_in_list, failures))}. {reasons}", warning=True
            )
        if method.forms:
            self.note(
                "The forms come from an earlier model, and their parameters were estimated anew. "
                "Only periods that it had not seen are held out."
            )
        self.notices += _merged_notices(series)
        self.notices.sort(key=lambda notice: not notice.warning)

    def one(self, name: str | None = None) -> Forecaster:
        """The model of one series; by default the first."""
        if name and name not in self.series:
            other = f"{name} was not forecast. Choose from {listed(self.series)}."
            raise InputError(self.failures.get(name, other))
        return self.series[name or self.wanted[0].name]

    def report_on(self, name: str) -> Report:
        """Everything about one of the series."""
        model = self.one(name)
        return Report(notices=model.notices) + describe_one(model, self.horizon)

    def forecast(self, steps: int | None = None) -> pd.DataFrame:
        """Columns forecast, lower and upper, by period; for several series, by series and period."""
        steps = self.horizon if steps is None else steps
        tables = {name: model.forecast(steps) for name, model in self.series.items()}
        return pd.concat(tables, names=["series"]) if self.is_many else tables[self.wanted[0].name]

    def residuals(self) -> pd.Series:
        """The one-step errors on the modelled scale, by period; for several, by series and period."""
        errors = {}
        for name, model in self.series.items():
            times = model.history.axis.times(np.arange(len(model.history))).rename("period")
            errors[name] = pd.Series(model.residuals(), times, name="residual")
        return pd.concat(errors, names=["series"]) if self.is_many else errors[self.wanted[0].name]

    def whole_table(self) -> pd.DataFrame:
        """Every series' values, one-step forecasts and residuals, followed by its forecasts."""
        tables = {}
        for name, model in self.series.items():
            labels = pd.Index(
                model.history.axis.labels(np.arange(len(model.history))), name="Period"
            )
            past = pd.DataFrame({"Actual": model.history.y, "Forecast": model.fitted()}, labels)
            tables[name] = pd.concat([past, forecast_table(model, self.horizon)])
            tables[name]["Residual"] = np.append(model.residuals(), np.full(self.horizon, np.nan))
        return pd.concat(tables, names=["Series"]).reset_index()

    def options_to_update(self) -> dict[str, Any]:
        """The options that fit the same forms to a longer file, whose end and future will differ."""
        forms = {
            name: it.fit.form
            | {"period": it.period, "until": it.history.axis.label(len(it.history) - 1)}
            for name, it in self.series.items()
        }
        kept = {name: it for name, it in self.run.options.items() if name not in ("end", "future")}
        return kept | {"forms": forms}

    def update(self, data: Dataset | pd.DataFrame) -> Model:
        """Keep each series' form, and estimate its parameters again from `data`."""
        return fit_whole(self.run.but(options=self.options_to_update()), as_dataset(data)).model

    def estimate(self, x: Floats) -> Floats:
        raise InputError("A forecast depends on the date, not on a row's inputs. Use forecast().")

    def tabulate(self, data: Dataset) -> pd.DataFrame:
        """For each row's period: the one-step forecast in the past, the forecast in the future."""
        data = self.recipe.transform(data)
        groups = groups_of(data, self.splits)
        in_order = places_in_order(len(data), groups, self.backwards)
        moments = times_like(data, self.dating).moments if self.dating else None
        columns = {it.field: np.full(len(data), np.nan) for it in self.wanted}
        for name, field, group in self.wanted:
            model, every = self.series[name], np.arange(len(data))
            rows = every if group is None else groups.get(group, every[:0])
            if moments is None:
                own = in_order[rows] - float(model.history.axis.since(self.axis))
            else:
                own = model.history.axis.open_places(moments[rows])
            steps = int(np.clip(np.nanmax(own, initial=0) + 1 - len(model.history), 1, MOST_STEPS))
            values = pd.Series(np.append(model.fitted(), model.forecast(steps)["forecast"]))
            columns[field][rows] = values.reindex(own)
        table = pd.DataFrame(columns)
        return (
            table.add_prefix("prediction_")
            if len(columns) > 1
            else table.set_axis(["prediction"], axis=1)
        )

    def describe(self) -> Report:
        if self.is_many:
            report = describe_many(self.series, self.horizon)
        else:
            report = describe_one(self.one(), self.horizon)
        lead = ["The rows were taken in file order."] if UNDATED in self.notices else []
        return Report(readings=lead) + report


def _merged_notices(series: dict[str, Forecaster]) -> list[Notice]:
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
    if (more := len(notices) - MOST_NOTICES) > 0:
        notices.sort(key=lambda notice: not notice.warning)
        text = f"Single series have {count(more, 'more note')}, shown with each one's details."
        notices[MOST_NOTICES:] = [Notice(text=text)]
    return notices
