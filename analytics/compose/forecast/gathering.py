"""From a table's rows to the history of each series, and its regressors."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from analytics.arrays import Floats
from analytics.base.variable import Variable, numbers_of
from analytics.compose.coding import weights_of
from analytics.compose.forecast.options import InputOptions, SeriesOptions
from analytics.compose.run import Run
from analytics.dataset.dataset import Dataset
from analytics.errors import InputError
from analytics.methods.forecasting.arima import Regressors
from analytics.methods.forecasting.axis import NOWHERE, Timeline, timeline
from analytics.methods.forecasting.history import (
    History,
    by_period,
    extended,
    input_columns,
    lagged,
)
from analytics.methods.forecasting.outliers import Event
from analytics.words import listed

CALENDAR = re.compile(r"(year|quarter|month|week|day|hour|minute|date|time|period)_?", re.I)
MOST_SERIES = 1_000
MOST_REGRESSORS = 60


def series_names(run: Run, method: SeriesOptions, data: Dataset) -> list[str]:
    """The target first, then any others."""
    names, others = [run.target] if run.target else [], (method.date, *(run.inputs or ()))
    if method.all_series:
        usable = [
            it for it in data.fields.values() if it.level == "continuous" and it.role != "weight"
        ]
        names += [it.name for it in usable if it.name not in others and not it.caveat]
        names = [name for name in names if not CALENDAR.fullmatch(name)]
    else:
        names += method.series
    names = [data.field(name).name for name in dict.fromkeys(names)]
    if not 0 < len(names) <= MOST_SERIES:
        raise InputError(
            f"Choose from 1 to {MOST_SERIES:,} series to forecast, not {len(names):,}."
        )
    if twice := [name for name in names if name in others]:
        raise InputError(f"{twice[0]} is to be forecast, so it cannot be the date or an input too.")
    return names


@dataclass(frozen=True)
class Rows:
    """Prepared rows, each placed in time."""

    data: Dataset
    method: SeriesOptions
    time: Timeline
    weights: Floats
    variables: tuple[Variable, ...]
    silent: np.ndarray  # the periods in which no transaction took place

    @classmethod
    def of(cls, run: Run, method: SeriesOptions, data: Dataset) -> Self:
        time, weights = (
            timeline(data, method.date, method.first_date, method.interval),
            weights_of(data),
        )
        time.places[weights == 0] = NOWHERE
        rows = np.bincount(time.places[time.places >= 0])
        silent = np.flatnonzero((rows == 0) & (rows.cumsum() > 0))
        if (rows > 1).any():
            noun = time.axis.noun
            time.remarks.append(
                f"Rows in the same {noun} were combined by their {method.aggregate}."
            )
        elif (weights[weights > 0] != 1).any():
            time.remarks.append("Each period has one row, so the size of its weight is not used.")
            weights = np.ones(len(data))
        # One repeated date does not make a file of transactions.
        summed = method.aggregate == "sum" and (rows > 1).sum() > 0.2 * (rows > 0).sum()
        names = sorted(set(run.inputs or ()) - {time.field})
        variables = tuple(Variable.learn(data.field(it), data.column(it)) for it in names)
        return cls(
            data,
            method,
            time,
            weights,
            variables,
            silent if summed and not method.fill else silent[:0],
        )

    def history(self, name: str) -> History:
        """The series within the estimation span."""
        method, axis, places = self.method, self.time.axis, self.time.places
        values = _finite(numbers_of(self.data.column(name), name), name)
        y = by_period(values, places, self.weights, method.aggregate)
        y[self.silent] = 0
        inputs = {
            column: by_period(_finite(values, it.name), places, self.weights, "mean")
            for it in self.variables
            for column, values in input_columns(it, it.encode(self.data.column(it.name))).items()
        }
        start = axis.place(method.start) if method.start else 0
        return History(name, axis, y, inputs).span(
            start, axis.place(method.end) + 1 if method.end else None
        )

    def typed_future(self) -> dict[str, Floats]:
        """The future values that the user gave, coded as the inputs are."""
        variables = {it.name: it for it in self.variables}
        columns: dict[str, Floats] = {}
        for name, typed in getattr(self.method, "future", {}).items():
            if name not in variables:
                raise InputError(f"Future values are given for {name}, which is not an input.")
            variable, values = variables[name], typed if isinstance(typed, tuple) else [typed]
            if variable.is_category:
                coded = np.array([variable.place(it) for it in values], np.float64)
            else:
                words = [word for it in values for word in re.split(r"[,;]?\s+|;", str(it).strip())]
                coded = pd.to_numeric(np.array(words), errors="coerce").astype(np.float64)
                if not np.isfinite(coded).all():
                    raise InputError(f"Write the future of {name} as numbers with spaces between.")
            columns |= input_columns(variable, coded)
        return columns


def regressors_of(
    method: InputOptions, history: History, future: Mapping[str, Floats]
) -> tuple[History, Regressors, list[str]]:
    """The lagged inputs and the events, with remarks. The history loses what the lags use up."""
    lags, known = sorted(set(method.lags)) or [0], len(history)
    if len(history.inputs) * len(lags) + len(method.pulses + method.steps) > MOST_REGRESSORS:
        raise InputError(
            f"The inputs, lags and events make over {MOST_REGRESSORS} terms. Use fewer."
        )
    inputs, guessed, remarks = {}, [], []
    for name, values in history.inputs.items():
        if np.isnan(values[:known]).all():
            raise InputError(f"{name} has no values while {history.name} does. Leave it out.")
        typed = future.get(name, np.empty(0))
        inputs[name] = extended(values, known, typed.tolist(), method.future_rule)
        if max(len(typed), np.isfinite(values[known:]).sum()) < method.horizon - lags[0]:
            guessed.append(name)
    if gappy := [name for name, it in history.inputs.items() if np.isnan(it[:known]).any()]:
        remarks.append(f"Gaps in {listed(gappy)} were filled by interpolation.")
    if guessed:
        remarks.append(
            f"Where the future of {listed(guessed)} is not given, the forecast assumes its "
            f"{method.future_rule} value. Type others under “Future inputs”."
        )
    regressors: Regressors = {}
    if inputs:
        history = history.span(lags[-1])
        skipped = known - len(history) - lags[-1]
        regressors = {name: it[skipped:] for name, it in lagged(inputs, lags).items()}
    for kind, dates in (("Pulse", method.pulses), ("Step", method.steps)):
        for event in (Event(kind, history.axis.place(date)) for date in dates):
            regressors[event.name(history.axis)] = event.shape(len(history))
    return history, regressors, remarks


def _finite(values: Floats, name: str) -> Floats:
    if np.isinf(values).any():
        raise InputError(f"There are infinite values in {name}. Correct them or make them missing.")
    return values
