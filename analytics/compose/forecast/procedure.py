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
from analytics.compose.forecast.model import ForecastModel
from analytics.compose.forecast.options import InputOptions, SeriesOptions
from analytics.compose.forecast.periods import TimedRows, Wanted
from analytics.compose.forecast.regressors import regressors_of, typed_future
from analytics.compose.forecast.series import Gathering
from analytics.compose.preparation.coding import training_cases
from analytics.compose.preparation.prepared_run import PreparedRun
from analytics.compose.run import Run
from analytics.dataset.dataset import Dataset
from analytics.errors import InputError
from analytics.methods.forecasting.arima import ArimaFit, Regressors
from analytics.methods.forecasting.forecaster import Backtest, Fit, Forecaster, transformed
from analytics.methods.forecasting.history import History, filled
from analytics.methods.forecasting.outliers import Intervention
from analytics.methods.forecasting.time_axis.axis import TimeAxis
from analytics.words import count, listed

MOST_TASKS = 16  # series share tasks, since each worker reads the dates anew
PATCHY = 0.25  # with more of a series filled in, its smoothness is partly our doing
FILLED_WITH = {
    "interpolate": "by interpolation",
    "previous": "with the value before",
    "mean": "with the mean",
    "zero": "with zero",
}
# A fit's tasks all place the rows alike, so each table remembers its latest placing.
_PLACED: WeakKeyDictionary[Dataset, tuple[Run, Gathering]] = WeakKeyDictionary()


class TrainingSeries(NamedTuple):
    """What a model is chosen from: a series without gaps, and whatever may explain it."""

    y: Floats
    period: int
    regressors: Regressors
    axis: TimeAxis


class Forecasting(SeriesOptions, Composite):
    example = {"target": "sales", "inputs": []}

    @abstractmethod
    def choose(self, evidence: TrainingSeries) -> tuple[Fit, list[Intervention]]:
        """The model, and the outliers that it allows for."""

    @abstractmethod
    def with_form(self, form: Mapping[str, Any]) -> "Forecasting":
        """The method that estimates a saved form."""

    def tasks(self, prepared: PreparedRun) -> Sequence[Task]:
        run = prepared.run
        # Any question about the dates is asked here, before the fits.
        wanted = self._gathering(run, prepared.raw, prepared).rows.wanted
        return [partial(self._fit_some, run, part) for part in _shared_out(wanted)]

    def combine(self, prepared: PreparedRun, results: Sequence[Any]) -> ForecastModel:
        run = prepared.run
        rows = self._gathering(run, prepared.raw, prepared).rows
        wanted = rows.wanted
        outcomes: dict[Wanted, Forecaster | Failure] = {}
        for part, result in zip(_shared_out(wanted), results, strict=True):
            outcomes |= dict.fromkeys(part, result) if isinstance(result, Failure) else result
        fitted = {key: it for key, it in outcomes.items() if isinstance(it, Forecaster)}
        failed = {key.name: it.reason for key, it in outcomes.items() if isinstance(it, Failure)}
        if not fitted:
            raise InputError(failed[wanted[0].name])

        first = next(iter(fitted)).field
        # Every row, since balancing or dropping rows would repeat or remove periods.
        train = prepared.rows.data.edit(first, level="continuous")
        cases, _ = training_cases(run.but(target=first), self, replace(prepared.rows, train=train))
        return ForecastModel(cases, run, rows, fitted, failed)

    def _gathering(self, run: Run, data: Dataset, prepared: PreparedRun | None = None) -> Gathering:
        placed = _PLACED.get(data)
        if not placed or placed[0] != run:
            rows = (prepared or PreparedRun.of(run, data)).rows.data
            rows = replace(rows)  # a copy, so that `data` can be freed
            placed = _PLACED[data] = run, Gathering.of(TimedRows.of(run, self, rows))
        return placed[1]

    def _fit_some(self, run: Run, wanted: list[Wanted], data: Dataset) -> dict[Wanted, Any]:
        series = self._gathering(run, data)
        outcomes: dict[Wanted, Forecaster | Failure] = {}
        for one in wanted:
            saved = self.forms.get(one.name, {})
            method = self.with_form(saved) if saved else self
            try:
                outcomes[one] = method._fit_one(run, data, series, one, saved.get("until"))
            except InputError as error:  # one failing series does not stop the others
                outcomes[one] = Failure(f"{one.name}: " * (one.name not in str(error)) + str(error))
        return outcomes

    def _fit_one(
        self, run: Run, data: Dataset, series: Gathering, wanted: Wanted, seen: str | None
    ) -> Forecaster:
        """`seen` is the last period that had a say in a saved form."""
        history, notices = series.history(wanted)
        model = self._learn(history, typed_future(self, series.rows.variables, history))
        model.notices[:0] = notices
        held = min(self.horizon, len(history) // 5) if self.holdout is None else self.holdout
        if seen:
            held = max(0, min(held, len(history) - 1 - history.axis.place(str(seen))))
        try:
            model.trial = self._try(run, data, series.rows, wanted, history, held) if held else None
        except InputError as error:
            if self.holdout:
                raise InputError(f"With {count(held, 'period')} held out: {error}") from None
            text = f"No periods could be held out. Without the last {held}: {error}"
            model.notices.append(Notice(text=text))
        return model

    def _try(
        self, run: Run, data: Dataset, rows: TimedRows, wanted: Wanted, history: History, held: int
    ) -> Backtest:
        """Everything is done again without the last periods: recipe, filling, search and fit."""
        earlier = history.span(0, len(history) - held)
        if run.source.steps:
            cut = history.axis.after(len(earlier)).since(rows.time.axis)
            parts = np.full(len(data), TRAIN, np.int8)
            parts[rows.data.frame.index[rows.time.places >= cut]] = TEST
            unseen = TimedRows.of(run, self, PreparedRun.of(run, data, parts).rows.data)
            again, _ = Gathering.of(unseen).history(wanted)
            earlier = again.span(0, len(earlier) + history.axis.since(again.axis))
        start = earlier.axis.since(history.axis) + len(earlier)
        return self._learn(earlier, {}).tried_on(history.y[start:])

    def _learn(self, history: History, future: Mapping[str, Floats]) -> Forecaster:
        regressors: Regressors = {}
        remarks: list[str] = []
        if isinstance(self, InputOptions):
            history, regressors, remarks = regressors_of(self, history, future)
        elif history.inputs:
            remarks.append("Smoothing uses only the series' own past. ARIMA can use the inputs.")
        period, found = self.period_of(history)
        remarks += found
        how = self.fill or "interpolate"
        if gaps := int(np.isnan(history.y).sum()):
            remarks.append(f"{count(gaps, 'gap')} filled {FILLED_WITH[how]}.")
        if how == "interpolate":  # on the modelled scale, where it cannot leave the allowed range
            y = filled(transformed(history.y, self.transform), how, period)
        else:
            y = transformed(filled(history.y, how), self.transform)
        fit, outliers = self.choose(TrainingSeries(y, period, regressors, history.axis))
        if isinstance(self, InputOptions) and self.outliers and not outliers:
            remarks.append("Outliers were looked for, and none stood out.")
        if isinstance(fit, ArimaFit) and (
            idle := sorted(set(regressors) - set(fit.data.regressors))
        ):
            remarks.append(
                f"Dropped as unchanging, or as determined by the others: {listed(idle)}."
            )
        notices = [Notice(text=remark) for remark in remarks]
        if gaps > PATCHY * len(history):
            text = "Over a quarter of the periods were filled in, so the intervals run too narrow."
            notices.append(Notice(text=text, warning=True))
        return Forecaster(history, fit, period, self.transform, self.confidence, outliers, notices)


def _shared_out(wanted: list[Wanted]) -> list[list[Wanted]]:
    size = max(4, -(-len(wanted) // MOST_TASKS))
    return [wanted[start : start + size] for start in range(0, len(wanted), size)]
