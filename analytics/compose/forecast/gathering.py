"""From a table's rows to the history of each series, and its regressors."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
import pandas as pd

from analytics.arrays import Floats, Ints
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
from analytics.words import count, listed

CALENDAR = re.compile(r"(year|quarter|month|week|day|hour|minute|date|time|period)_?", re.I)
MOST_SERIES = 1_000
MOST_REGRESSORS = 60


class Wanted(NamedTuple):
    """A series: one field, within one group of the split field if there is one."""

    name: str
    field: str
    group: str | None = None


def groups_of(data: Dataset, split: str) -> dict[str, Ints]:
    """The rows that have each value of the split field."""
    variable = Variable.learn(data.field(split).but(level="nominal"), data.column(split))
    codes = pd.Series(variable.encode(data.column(split)))
    return {variable.labels[int(code)]: rows for code, rows in codes.groupby(codes).indices.items()}


def places_in_order(rows: int, groups: Mapping[str, Ints]) -> Ints:
    """Without dates, each row is the next period of its own group."""
    places = np.arange(rows)
    for own in groups.values():
        places[own] = np.arange(len(own))
    return places


def wanted_series(run: Run, method: SeriesOptions, data: Dataset) -> list[Wanted]:
    """The target first, then any others."""
    names, others = (
        [run.target] if run.target else [],
        (method.date, run.split, *(run.inputs or ())),
    )
    if method.all_series:
        usable = [
            it for it in data.fields.values() if it.level == "continuous" and it.role != "weight"
        ]
        names += [it.name for it in usable if it.name not in others and not it.caveat]
        names = [name for name in names if not CALENDAR.fullmatch(name)]
    else:
        names += method.series
    names = [data.field(name).name for name in dict.fromkeys(names)]
    if twice := [name for name in names if name in others]:
        raise InputError(
            f"{twice[0]} is to be forecast, so it cannot also be the date, the split or an input."
        )
    groups = groups_of(data, run.split) if run.split else {}
    if not 0 < (total := len(names) * (len(groups) if run.split else 1)) <= MOST_SERIES:
        raise InputError(f"Choose from 1 to {MOST_SERIES:,} series to forecast, not {total:,}.")
    if not run.split:
        return [Wanted(name, name) for name in names]
    return [Wanted(f"{name}, {group}", name, group) for name in names for group in groups]


@dataclass(frozen=True)
class Rows:
    """Prepared rows, each placed in time."""

    data: Dataset
    method: SeriesOptions
    time: Timeline
    weights: Floats
    variables: tuple[Variable, ...]
    groups: dict[str, Ints]

    @classmethod
    def of(cls, run: Run, method: SeriesOptions, data: Dataset) -> Self:
        time = timeline(data, method.date, method.first_date, method.interval)
        weights, groups = weights_of(data), groups_of(data, run.split) if run.split else {}
        time.places[:] = time.places if time.field else places_in_order(len(data), groups)
        time.places[weights == 0] = NOWHERE
        if run.split and (without := len(data) - sum(map(len, groups.values()))):
            time.remarks.append(f"{count(without, 'row')} with no {run.split} left out.")
        names = sorted(set(run.inputs or ()) - {time.field})
        variables = tuple(Variable.learn(data.field(it), data.column(it)) for it in names)
        return cls(data, method, time, weights, variables, groups)

    def history(self, wanted: Wanted) -> tuple[History, list[str]]:
        """The series within the estimation span, and remarks on how it was made."""
        method, axis, remarks = self.method, self.time.axis, []
        data, places, weights = self.data, self.time.places, self.weights
        if wanted.group is not None:
            own = self.groups.get(wanted.group, places[:0])
            data, places, weights = data.take(own), places[own], weights[own]
        rows = np.bincount(places[places >= 0])
        if (rows > 1).any():
            remarks.append(
                f"Rows in the same {axis.noun} were combined by their {method.aggregate}."
            )
        elif (weights[weights > 0] != 1).any():
            remarks.append("Each period has one row, so the size of its weight is not used.")
            weights = np.ones(len(data))

        values = _finite(numbers_of(data.column(wanted.field), wanted.field), wanted.field)
        y = by_period(values, places, weights, method.aggregate)
        # A period with no transactions sums to zero, but one repeated date does not make such a file.
        if (
            method.aggregate == "sum"
            and not method.fill
            and (rows > 1).sum() > 0.2 * (rows > 0).sum()
        ):
            y[(rows == 0) & (rows.cumsum() > 0)] = 0
        inputs = {
            column: by_period(_finite(values, it.name), places, weights, "mean")
            for it in self.variables
            for column, values in input_columns(it, it.encode(data.column(it.name))).items()
        }
        start = axis.place(method.start) if method.start else 0
        stop = axis.place(method.end) + 1 if method.end else None
        return History(wanted.name, axis, y, inputs).span(start, stop), remarks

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
            name = event.name(history.axis)
            if 0 <= event.place < len(history):
                regressors[name] = event.shape(len(history))
            else:
                remarks.append(f"“{name}” is outside the periods modelled, so it is left out.")
    return history, regressors, remarks


def _finite(values: Floats, name: str) -> Floats:
    if np.isinf(values).any():
        raise InputError(f"There are infinite values in {name}. Correct them or make them missing.")
    return values
