"""What every forecasting method does with each series, whichever family it chooses from."""

from abc import abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from analytics.arrays import Floats
from analytics.base.partition import TEST, TRAIN
from analytics.base.report import Notice
from analytics.compose.composite import Composite, Failure, Task
from analytics.compose.forecast.counterpart import write_forecasts
from analytics.compose.forecast.model import ForecastModel
from analytics.compose.forecast.options import InputOptions, SeriesOptions
from analytics.compose.forecast.periods import SeriesId
from analytics.compose.forecast.regressors import regressors_of, typed_future
from analytics.compose.forecast.series import SeriesBuilder
from analytics.compose.preparation.coding import training_cases
from analytics.compose.preparation.prepared_run import PreparedRun
from analytics.compose.run import Run
from analytics.dataset.dataset import Dataset
from analytics.errors import InputError
from analytics.methods.forecasting.arima import ArimaFit, Regressors
from analytics.methods.forecasting.combination import Fit
from analytics.methods.forecasting.forecaster import Forecaster, apply_transform
from analytics.methods.forecasting.history import History, fill_missing
from analytics.methods.forecasting.outliers import Intervention
from analytics.methods.forecasting.time_axis.axis import TimeAxis
from analytics.pycode import Script
from analytics.words import count, listed

MAX_TASKS = 16  # series share tasks, since each worker reads the dates anew
MAX_FILLED = 0.25  # with more of a series filled in, its smoothness is partly our doing
FILLED_WITH = {
    "interpolate": "by interpolation",
    "previous": "with the value before",
    "mean": "with the mean",
    "zero": "with zero",
}
# A fit's tasks all place the rows alike, so each table keeps its latest builder.
_BUILDERS: WeakKeyDictionary[Dataset, tuple[Run, SeriesBuilder]] = WeakKeyDictionary()


class TrainingSeries(NamedTuple):
    """What a model is chosen from: a series without gaps, and whatever may explain it."""

    y: Floats
    period: int
    regressors: Regressors
    axis: TimeAxis


class Forecasting(SeriesOptions, Composite):
    example = {"target": "sales", "inputs": []}

    @abstractmethod
    def choose(self, series: TrainingSeries) -> tuple[Fit, list[Intervention]]:
        """The model, and the outliers that it allows for."""

    @abstractmethod
    def with_form(self, form: Mapping[str, Any]) -> "Forecasting":
        """The method that estimates a saved form."""

    def remarks_on(self, fit: Fit) -> list[str]:
        """Why `choose` gave this model, where the user would expect another."""
        return []

    def tasks(self, prepared: PreparedRun) -> Sequence[Task]:
        run = prepared.run
        # Any question about the dates is asked here, before the fits.
        ids = self.builder(run, prepared.raw, prepared).rows.series_ids
        return [partial(self._fit_batch, run, batch) for batch in _batches(ids)]

    def combine(self, prepared: PreparedRun, results: Sequence[Any]) -> ForecastModel:
        run = prepared.run
        rows = self.builder(run, prepared.raw, prepared).rows
        outcomes: dict[SeriesId, Forecaster | Failure] = {}
        for part, result in zip(_batches(rows.series_ids), results, strict=True):
            outcomes |= dict.fromkeys(part, result) if isinstance(result, Failure) else result
        fitted = {key: model for key, model in outcomes.items() if isinstance(model, Forecaster)}
        failed = {key.name: f.reason for key, f in outcomes.items() if isinstance(f, Failure)}
        if not fitted:
            raise InputError(failed[rows.series_ids[0].name])

        first = next(iter(fitted)).field
        # Every row, since balancing or dropping rows would repeat or remove periods.
        train = prepared.rows.data.edit(first, level="continuous")
        cases, _ = training_cases(run.but(target=first), self, replace(prepared.rows, train=train))
        return ForecastModel(cases, run, rows, fitted, failed)

    def counterpart(self, code: Script, model: ForecastModel) -> None:
        write_forecasts(code, self, model)

    def builder(
        self, run: Run, data: Dataset, prepared: PreparedRun | None = None
    ) -> SeriesBuilder:
        cached = _BUILDERS.get(data)
        if not cached or cached[0] != run:
            rows = (prepared or PreparedRun.of(run, data)).rows.data
            # A copy of the rows, so that `data` can be freed.
            cached = _BUILDERS[data] = run, SeriesBuilder(run, self, replace(rows))
        return cached[1]

    def for_series(self, series_id: SeriesId) -> "Forecasting":
        return self.with_form(saved) if (saved := self.forms.get(series_id.name)) else self

    def periods_held_out(self, history: History) -> int:
        return min(self.horizon, len(history) // 5) if self.holdout is None else self.holdout

    def fit_until(
        self,
        run: Run,
        data: Dataset,
        builder: SeriesBuilder,
        series_id: SeriesId,
        history: History,
        periods: int,
    ) -> tuple[Forecaster, Floats]:
        """A model of the first periods alone, and the values that followed them.

        Everything is done again without the later ones: recipe, filling, search and fit.
        """
        earlier = history.span(0, periods)
        if run.source.steps:
            rows, parts = builder.rows, np.full(len(data), TRAIN, np.int8)
            cut = history.axis.after(len(earlier)).since(rows.axis)
            parts[rows.data.frame.index[rows.positions >= cut]] = TEST
            unseen = PreparedRun.of(run, data, parts).rows.data
            again, _ = SeriesBuilder(run, self, unseen).history(series_id)
            earlier = again.span(0, len(earlier) + history.axis.since(again.axis))
        start = earlier.axis.since(history.axis) + len(earlier)
        return self._fit_history(earlier, {}), history.y[start:]

    def _fit_batch(self, run: Run, ids: list[SeriesId], data: Dataset) -> dict[SeriesId, Any]:
        builder = self.builder(run, data)
        outcomes: dict[SeriesId, Forecaster | Failure] = {}
        for one in ids:
            method, seen = self.for_series(one), self.forms.get(one.name, {}).get("until")
            try:
                outcomes[one] = method._fit_one(run, data, builder, one, seen)
            except InputError as error:  # one failing series does not stop the others
                outcomes[one] = Failure(f"{one.name}: " * (one.name not in str(error)) + str(error))
        return outcomes

    def _fit_one(
        self, run: Run, data: Dataset, builder: SeriesBuilder, series_id: SeriesId, seen: str | None
    ) -> Forecaster:
        """Fit and backtest one series. `seen` is the last period that had a say in a saved form."""
        history, notices = builder.history(series_id)
        model = self._fit_history(history, typed_future(self, builder.rows.inputs, history))
        model.notices[:0] = notices
        held = self.periods_held_out(history)
        if seen:
            held = max(0, min(held, len(history) - 1 - history.axis.position_of(str(seen))))
        if not held:
            return model
        try:
            earlier, actual = self.fit_until(
                run, data, builder, series_id, history, len(history) - held
            )
            model.backtest = earlier.judge_on(actual)
        except InputError as error:
            if self.holdout:
                raise InputError(f"With {count(held, 'period')} held out: {error}") from None
            text = f"No periods could be held out. Without the last {held}: {error}"
            model.notices.append(Notice(text=text))
        return model

    def _fit_history(self, history: History, future: Mapping[str, Floats]) -> Forecaster:
        regressors: Regressors = {}
        remarks: list[str] = []
        if isinstance(self, InputOptions):
            history, regressors, remarks = regressors_of(self, history, future)
        elif history.inputs:
            remarks.append(
                f"{self.title} uses only the series' own past. ARIMA can use the inputs."
            )
        period, period_remarks = self.period_of(history)
        remarks += period_remarks
        how = self.fill or "interpolate"
        if n_missing := int(np.isnan(history.y).sum()):
            remarks.append(f"{count(n_missing, 'gap')} filled {FILLED_WITH[how]}.")
        if how == "interpolate":  # on the modelled scale, where it cannot leave the allowed range
            y = fill_missing(apply_transform(history.y, self.transform), how, period)
        else:
            y = apply_transform(fill_missing(history.y, how), self.transform)
        fit, outliers = self.choose(TrainingSeries(y, period, regressors, history.axis))
        remarks += self.remarks_on(fit)
        if isinstance(self, InputOptions) and self.outliers and not outliers:
            remarks.append("Outliers were looked for, and none stood out.")
        dropped = set(regressors) - set(fit.data.regressors) if isinstance(fit, ArimaFit) else ()
        if names := listed(sorted(dropped)):
            remarks.append(f"Dropped as unchanging, or as determined by the others: {names}.")
        notices = [Notice(text=remark) for remark in remarks]
        if n_missing > MAX_FILLED * len(history):
            text = "Over a quarter of the periods were filled in, so the intervals run too narrow."
            notices.append(Notice(text=text, warning=True))
        model = Forecaster(history, fit, period, self.transform, self.confidence, outliers, notices)
        model.intervals = self.intervals or ("formula" if self.is_named else "calibrated")
        return model


def _batches(ids: list[SeriesId]) -> list[list[SeriesId]]:
    size = max(4, -(-len(ids) // MAX_TASKS))
    return [ids[start : start + size] for start in range(0, len(ids), size)]
