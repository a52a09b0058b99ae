"""The fitted models of one series or of many."""

from collections import defaultdict
from typing import Any

import numpy as np
import pandas as pd

from analytics.arrays import Floats
from analytics.base.cases import Cases
from analytics.base.model import Model
from analytics.base.report import Report
from analytics.compose.fitting import fit_run
from analytics.compose.forecast.gathering import Wanted, groups_of, places_in_order
from analytics.compose.forecast.options import SeriesOptions
from analytics.compose.run import Run
from analytics.dataset.dataset import Dataset, as_dataset
from analytics.errors import InputError
from analytics.methods.forecasting.axis import Timeline, moments_of
from analytics.methods.forecasting.describing import describe_many, describe_one, forecast_table
from analytics.methods.forecasting.forecaster import Forecaster
from analytics.methods.forecasting.history import MOST_STEPS
from analytics.words import listed


class ForecastModel(Model):
    def __init__(
        self,
        training: Cases,
        run: Run,
        method: SeriesOptions,
        fitted: dict[Wanted, Forecaster],
        failures: dict[str, str],
        time: Timeline,
    ) -> None:
        super().__init__(training)
        series = {wanted.name: model for wanted, model in fitted.items()}
        self.run, self.series, self.failures, self.wanted = run, series, failures, list(fitted)
        self.horizon, self.axis, self.date = method.horizon, time.axis, time.field
        self.is_many = len(series) + len(failures) > 1
        if failures:
            reasons = " ".join(list(dict.fromkeys(failures.values()))[:3])
            self.note(f"No forecast for {listed(failures)}. {reasons}", warning=True)
        if method.forms:
            self.note(
                "The forms come from an earlier model, and their parameters were estimated anew. "
                "Only periods that it had not seen are held out."
            )
        for remark in time.remarks:
            self.note(remark)
        concerned = defaultdict(list)
        for name, model in series.items():
            for remark in model.remarks:
                concerned[remark].append(name)
        for remark, names in concerned.items():
            self.note(remark if len(names) == len(series) else f"{listed(names)}: {remark}")

    def one(self, name: str | None = None) -> Forecaster:
        """The model of one series; by default the first."""
        if name and name not in self.series:
            other = f"{name} was not forecast. Choose from {listed(self.series)}."
            raise InputError(self.failures.get(name, other))
        return self.series[name or self.wanted[0].name]

    def forecast(self, steps: int | None = None) -> pd.DataFrame:
        """Columns forecast, lower and upper, by period; for several series, by series and period."""
        steps = self.horizon if steps is None else steps
        tables = {name: model.forecast(steps) for name, model in self.series.items()}
        return pd.concat(tables, names=["series"]) if self.is_many else tables[self.wanted[0].name]

    def whole_table(self) -> pd.DataFrame:
        """Every series' values and one-step forecasts, followed by its forecasts."""
        tables = {}
        for name, model in self.series.items():
            labels = pd.Index(
                model.history.axis.labels(np.arange(len(model.history))), name="Period"
            )
            past = pd.DataFrame({"Actual": model.history.y, "Forecast": model.fitted()}, labels)
            tables[name] = pd.concat([past, forecast_table(model, self.horizon)])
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
        return fit_run(self.run.but(options=self.options_to_update()), as_dataset(data))

    def estimate(self, x: Floats) -> Floats:
        raise InputError("A forecast depends on the date, not on a row's inputs. Use forecast().")

    def tabulate(self, data: Dataset) -> pd.DataFrame:
        """For each row's period: the one-step forecast in the past, the forecast in the future."""
        data = self.recipe.transform(data)
        groups = groups_of(data, self.run.split) if self.run.split else {}
        places = places_in_order(len(data), groups).astype(np.float64)
        if self.date:
            places[:] = np.nan
        if self.date and data.column(self.date).notna().any():
            known, moments = moments_of(data, self.date)
            if (moments.dtype.kind == "M") != bool(self.axis.interval):
                raise InputError(f"{self.date} is not written as it was in training. Correct it.")
            places[known] = self.axis.places(moments)
        columns = {it.field: np.full(len(data), np.nan) for it in self.wanted}
        for name, field, group in self.wanted:
            model, every = self.series[name], np.arange(len(data))
            rows = every if group is None else groups.get(group, every[:0])
            own = places[rows] - model.history.axis.since(self.axis)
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
            return describe_many(self.series, self.horizon)
        return describe_one(self.one(), self.horizon)
