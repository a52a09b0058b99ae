"""Gives each row of a table its period and its series."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np
import pandas as pd

from analytics.arrays import Floats, Ints, Mask
from analytics.base.report import Notice
from analytics.base.variable import Variable
from analytics.base.weights import weights_of
from analytics.compose.forecast.aggregation import is_crowded
from analytics.compose.forecast.long_files import groups_of, joint_codes, keys_of
from analytics.compose.forecast.options import SeriesOptions
from analytics.compose.run import Run
from analytics.compose.split_models import MOST_SERIES
from analytics.dataset.dataset import Dataset
from analytics.errors import Choice, InputError
from analytics.methods.forecasting.time_axis.date_parts import RowTimes
from analytics.methods.forecasting.time_axis.timeline import (
    NOWHERE,
    Timeline,
    counted_axis,
    dated_timeline,
)
from analytics.words import count, listed

CALENDAR = re.compile(r"(year|quarter|month|week|day|hour|minute|date|time|period)_?", re.I)
UNDATED = Notice(
    text="No field dates the rows, so they were taken in file order, the first as the oldest. "
    "If that is wrong, so is the forecast. Choose the date field, or the order of the rows. "
    "Days and months count as dates only with their year.",
    warning=True,
    choices=[
        Choice(label="The oldest row is first", options={"row_order": "oldest_first"}),
        Choice(label="The newest row is first", options={"row_order": "newest_first"}),
    ],
)


class Wanted(NamedTuple):
    """A series: one field, within one group of the split field if there is one."""

    name: str
    field: str
    group: str | None = None


@dataclass(frozen=True)
class TimedRows:
    """Prepared rows, each placed in time."""

    data: Dataset
    method: SeriesOptions
    fields: list[str]  # to forecast
    variables: tuple[Variable, ...]  # the inputs
    found: RowTimes | None  # where the times came from
    time: Timeline
    weights: Floats
    splits: list[str]
    groups: dict[str, Ints]
    group_codes: Ints  # for each row; -1 for one in no group
    keys: list[str]  # fields that tell series apart, but that the run does not split by

    @classmethod
    def of(cls, run: Run, method: SeriesOptions, data: Dataset) -> Self:
        splits = splits_of(run, method)
        groups, weights = groups_of(data, splits), weights_of(data)
        group_codes = np.full(len(data), -1 if splits else 0)
        for code, own in enumerate(groups.values()):
            group_codes[own] = code
        named = [data.field(name).name for name in (run.target, *method.series) if name]
        taken = {*named, *splits, *data.with_role("weight"), *data.with_role("partition")}
        found, keys, transactions = method.times_in(data, taken), list[str](), False
        if found:
            used = found.times.known & (group_codes >= 0) & (weights > 0)
            cells = joint_codes(found.times.moments, group_codes)
            others = [name for name in data.fields if name not in {*taken, *found.fields}]
            keys, transactions = _why_shared(data, others, cells, used, method.aggregate == "sum")
            # Months 1 to 12, over and over, do not say which year; nor do days within months.
            recurs = transactions or any(map(CALENDAR.fullmatch, keys))
            if not found.times.is_dated and not method.date and recurs:
                found, keys = None, []
        time = _timeline(data, method, found, groups, transactions)
        time.places[(weights == 0) | (group_codes < 0)] = NOWHERE
        if without := int((group_codes < 0).sum()):
            text = f"{count(without, 'row')} with no {listed(splits, joiner='or')} left out."
            time.notices.append(Notice(text=text))

        dating = found.fields if found else ()
        fields = _fields(run, method, data, {*dating, *splits, *keys})
        if not 0 < (total := len(fields) * (len(groups) if splits else 1)) <= MOST_SERIES:
            raise InputError(f"Choose from 1 to {MOST_SERIES:,} series to forecast, not {total:,}.")
        inputs = sorted(set(run.inputs or ()) - {*dating, *splits})
        variables = tuple(Variable.learn(data.field(name), data.column(name)) for name in inputs)
        return cls(
            data, method, fields, variables, found, time, weights, splits, groups, group_codes, keys
        )

    @property
    def wanted(self) -> list[Wanted]:
        """The target first, then any others."""
        if not self.splits:
            return [Wanted(name, name) for name in self.fields]
        return [Wanted(f"{name}, {key}", name, key) for name in self.fields for key in self.groups]

    @property
    def moments(self) -> np.ndarray:
        return self.found.times.moments if self.found else self.time.places

    @cached_property
    def members(self) -> Ints:
        """For each row, which value of the keys it has."""
        return joint_codes(np.zeros(len(self.data), np.int64), *map(self.data.column, self.keys))

    @cached_property
    def share_periods(self) -> bool:
        """Whether any period of any series has several rows."""
        placed = self.time.places >= 0
        periods = self.time.places[placed] * max(len(self.groups), 1) + self.group_codes[placed]
        return len(pd.unique(periods)) < len(periods)

    def member_name(self, row: int) -> str:
        """Such as “store B”."""
        return ", ".join(
            f"{key} {self.data.field(key).labels([self.data.column(key).iloc[row]])[0]}"
            for key in self.keys
        )


def splits_of(run: Run, method: SeriesOptions) -> list[str]:
    return list(dict.fromkeys(filter(None, [run.split, *method.split_with])))


def places_in_order(rows: int, groups: Mapping[str, Ints], backwards: bool) -> Ints:
    """Without dates, each row is the next period of its own group, or the one before."""
    places, step = np.arange(rows), -1 if backwards else 1
    for own in groups.values() or [places.copy()]:
        places[own[::step]] = np.arange(len(own))
    return places


def _why_shared(
    data: Dataset, names: list[str], cells: Ints, used: Mask, summed: bool
) -> tuple[list[str], bool]:
    """Rows share a time when some of these fields tell series apart, or as transactions."""
    shared = used & (np.bincount(cells, used)[cells] > 1)
    if not shared.any():
        return [], False
    copies = _copies(data, cells, shared)  # which say nothing about the other rows
    used = used & ~copies
    keys = keys_of(data, names, cells, used)
    cells = (joint_codes(cells, *map(data.column, keys)) if keys else cells)[used]
    return keys, is_crowded(cells) or (summed and not keys and np.bincount(cells).max() > 1)


def _copies(data: Dataset, cells: Ints, among: Mask) -> Mask:
    """Those of these rows that repeat an earlier one in every field."""
    numbers = data.frame.select_dtypes("number").set_axis(cells)
    hashes = pd.util.hash_pandas_object(numbers).to_numpy()
    # Few rows share their time and all their numbers, and only those need comparing in full.
    ordered = np.sort(hashes[among])
    alike = among & pd.Index(hashes).isin(ordered[1:][ordered[1:] == ordered[:-1]])
    copies = np.zeros(len(data), np.bool_)
    copies[alike] = data.frame[alike].duplicated()
    return copies


def _timeline(
    data: Dataset,
    method: SeriesOptions,
    found: RowTimes | None,
    groups: Mapping[str, Ints],
    transactions: bool,
) -> Timeline:
    if found:
        return dated_timeline(
            data,
            found,
            method.interval,
            transactions=transactions,
            closed=method.skip_closed,
            partial=method.keep_partial,
        )
    backwards = method.row_order == "newest_first"
    places = places_in_order(len(data), groups, backwards)
    axis = counted_axis(method.first_date, method.interval)
    if method.first_date and backwards:
        axis = axis.after(-places.max(initial=0))
    return Timeline(axis, places, [] if method.row_order or method.first_date else [UNDATED])


def _fields(run: Run, method: SeriesOptions, data: Dataset, calendar: set[str]) -> list[str]:
    """The target first, then any others. `calendar` are the fields that place the rows."""
    names: Sequence[str] = method.series
    others = {*calendar, *(run.inputs or ())}
    if method.all_series:
        names = [
            name
            for name, field in data.fields.items()
            if field.level == "continuous" and field.role != "weight" and not field.caveat
            if name not in others
        ]
    names = list(dict.fromkeys([run.target, *names] if run.target else names))
    if method.all_series:
        names = [name for name in names if not CALENDAR.fullmatch(name)]
    if twice := [name for name in names if name in others]:
        raise InputError(
            f"{twice[0]} is to be forecast, so it cannot also be the date, the split or an input."
        )
    return list(names)
