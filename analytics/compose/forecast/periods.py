"""Gives each row of a table its period and its series."""

import re
from collections.abc import Mapping, Sequence
from functools import cached_property
from itertools import product
from typing import NamedTuple

import numpy as np
import pandas as pd

from analytics.arrays import Ints, Mask
from analytics.base.report import Notice
from analytics.base.variable import Variable
from analytics.base.weights import weights_of
from analytics.compose.forecast.aggregation import is_crowded
from analytics.compose.forecast.long_files import groups_of, joint_codes, keys_of
from analytics.compose.forecast.options import SeriesOptions
from analytics.compose.run import Run
from analytics.compose.split_models import MAX_SERIES
from analytics.dataset.dataset import Dataset
from analytics.errors import Choice, InputError
from analytics.methods.forecasting.time_axis import timeline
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


class SeriesId(NamedTuple):
    """A series: one field, within one group of the split field if there is one."""

    name: str
    field: str
    group: str | None = None

    def rows(self, groups: Mapping[str, Ints], n_rows: int) -> Ints:
        return np.arange(n_rows) if self.group is None else groups.get(self.group, np.arange(0))


class TimedRows:
    """Prepared rows, each with its position on the time axis and its group."""

    def __init__(self, run: Run, method: SeriesOptions, data: Dataset) -> None:
        self.data, self.method, self.weights = data, method, weights_of(data)
        self.splits = splits = list(dict.fromkeys(filter(None, [run.split, *method.split_with])))
        self.groups = groups_of(data, splits)
        self.group_codes = codes = np.full(len(data), -1 if splits else 0)  # -1 for no group
        for code, rows in enumerate(self.groups.values()):
            codes[rows] = code
        usable = (codes >= 0) & (self.weights > 0)

        named = [data.field(name).name for name in (run.target, *method.series) if name]
        taken = {*named, *splits, *data.with_role("weight"), *data.with_role("partition")}
        self.times = method.times_in(data, taken)
        self.keys: list[str] = []  # fields that tell series apart, but are not split by
        transactions = False
        if times := self.times:
            cells, summed = joint_codes(times.stamps, codes), method.aggregate == "sum"
            others = [name for name in data.fields if name not in {*taken, *times.fields}]
            self.keys, transactions = _why_shared(data, others, cells, usable & times.known, summed)
            # Months 1 to 12, over and over, do not say which year; nor do days within months.
            recurs = transactions or any(map(CALENDAR.fullmatch, self.keys))
            if not times.is_dated and not method.date and recurs:
                self.times, self.keys = None, []
        self.axis, self.positions, self.notices, self.finest = self._timeline(transactions)
        self.positions[~usable] = timeline.LEFT_OUT
        self.stamps = self.times.stamps if self.times else self.positions
        if without := int((codes < 0).sum()):
            text = f"{count(without, 'row')} with no {listed(splits, joiner='or')} left out."
            self.notices.append(Notice(text=text))

        placing = {*(self.times.fields if self.times else ()), *splits}
        self.fields = _targets(run, method, data, {*placing, *self.keys})
        if not 0 < (total := len(self.fields) * (len(self.groups) if splits else 1)) <= MAX_SERIES:
            raise InputError(f"Choose from 1 to {MAX_SERIES:,} series to forecast, not {total:,}.")
        inputs = sorted(set(run.inputs or ()) - placing)
        self.inputs = [Variable.learn(data.field(name), data.column(name)) for name in inputs]

    def _timeline(self, transactions: bool) -> timeline.Timeline:
        method = self.method
        if self.times:
            settings = method.interval, transactions, method.skip_closed, method.keep_partial
            return timeline.dated_timeline(self.data, self.times, *settings)
        backwards = method.row_order == "newest_first"
        positions = positions_in_order(len(self.data), self.groups, backwards)
        axis = timeline.counted_axis(method.first_date, method.interval)
        if method.first_date and backwards:
            axis = axis.after(-positions.max(initial=0))
        notices = [] if method.row_order or method.first_date else [UNDATED]
        return timeline.Timeline(axis, positions, notices)

    @property
    def series_ids(self) -> list[SeriesId]:
        """The target first, then any others."""
        if not self.splits:
            return [SeriesId(name, name) for name in self.fields]
        pairs = product(self.fields, self.groups)
        return [SeriesId(f"{name}, {group}", name, group) for name, group in pairs]

    @cached_property
    def members(self) -> Ints:
        """For each row, which value of the keys it has."""
        return joint_codes(np.zeros(len(self.data), np.int64), *map(self.data.column, self.keys))

    @cached_property
    def share_periods(self) -> bool:
        """Whether any period of any series has several rows."""
        placed = self.positions >= 0
        periods = self.positions[placed] * max(len(self.groups), 1) + self.group_codes[placed]
        return len(pd.unique(periods)) < len(periods)

    def member_name(self, row: int) -> str:
        """Such as “store B”."""
        return ", ".join(
            f"{key} {self.data.field(key).labels([self.data.column(key).iloc[row]])[0]}"
            for key in self.keys
        )


def positions_in_order(rows: int, groups: Mapping[str, Ints], backwards: bool) -> Ints:
    """Positions for rows without dates: each is the next period of its group, or the one before."""
    positions, step = np.arange(rows), -1 if backwards else 1
    for own in groups.values() or [positions.copy()]:
        positions[own[::step]] = np.arange(len(own))
    return positions


def _why_shared(
    data: Dataset, names: list[str], cells: Ints, used: Mask, summed: bool
) -> tuple[list[str], bool]:
    """Why rows share a time: the fields that tell series apart, and whether they are transactions."""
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


def _targets(run: Run, method: SeriesOptions, data: Dataset, taken: set[str]) -> list[str]:
    """The target first, then any others. The `taken` fields place the rows."""
    names: Sequence[str] = method.series
    others = {*taken, *(run.inputs or ())}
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
