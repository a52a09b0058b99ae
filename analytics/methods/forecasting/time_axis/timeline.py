"""Places each row of a table on a time axis, and says what was left out on the way."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from analytics.arrays import Ints
from analytics.base.report import Notice
from analytics.dataset.dataset import Dataset
from analytics.errors import InputError
from analytics.methods.forecasting.time_axis import spacing
from analytics.methods.forecasting.time_axis.axis import MAX_PERIODS, TimeAxis
from analytics.methods.forecasting.time_axis.dates import Interval, ordinals
from analytics.methods.forecasting.time_axis.spellings import Times, read_times
from analytics.methods.forecasting.time_axis.time_fields import rows_written, unread_values
from analytics.words import count, listed

LEFT_OUT = -1


class Timeline(NamedTuple):
    axis: TimeAxis
    positions: Ints  # for each row; LEFT_OUT for one that is left out
    notices: list[Notice]
    finest: TimeAxis | None = None  # the axis that the dates themselves step along, if any


def dated_timeline(
    data: Dataset,
    times: Times,
    interval: Interval | None,
    transactions: bool,
    closed: bool,
    partial: bool,
) -> Timeline:
    """Lay rows out by time. `closed` skips days that never occur; `partial` keeps part periods."""
    name, stamps, known = listed(times.fields), times.stamps, times.known
    distinct = np.sort(pd.unique(stamps[known]))
    if len(distinct) < 2:
        raise InputError(f"{name} holds fewer than two dates. Choose another date field.")
    notices = _undated_notices(data, times)
    distinct, strays = _split_strays(distinct)
    if len(strays):
        known = known & ~np.isin(stamps, strays)
        written = data.frame.loc[times.known & ~known, times.fields[0]].astype(str)
        text = f"{listed(sorted(set(written)), 3)} in {name} is far from every other date"
        notices.append(Notice(text=f"{text}, so it is left out. Check it.", warning=True))

    finest: TimeAxis | None
    if times.is_dated:
        finest = spacing.regular_axis(distinct, not transactions, closed)
        chosen = spacing.axis_by(interval, distinct, closed) if interval else finest
        axis = replace(chosen or spacing.rolled_up_axis(distinct, closed), naming=times.naming)
    else:
        numbers = distinct.astype(np.int64)
        axis = finest = TimeAxis(None, int(numbers[0]), int(np.gcd.reduce(np.diff(numbers))))
    positions = np.nan_to_num(axis.open_positions(stamps), nan=LEFT_OUT).astype(np.int64)
    positions[~known] = LEFT_OUT
    if positions.max() >= MAX_PERIODS:
        raise InputError(
            f"{name} spans {positions.max() + 1:,} periods, past the limit of {MAX_PERIODS:,}. "
            "Choose a longer interval."
        )

    subject = f"fields {name} place" if len(times.fields) > 1 else f"field {name} places"
    remarks = [f"The {subject} each row in its {axis.noun}."]
    if axis.timetable:
        remark = f"{spacing.closed_times(axis)} are skipped, "
        if rare := int((positions[known] == LEFT_OUT).sum()):
            remarks.append(f"{remark}and the {count(rare, 'row')} dated then left out.")
        else:
            remarks.append(f"{remark}since they never occur. They get no forecast.")
    for end in [] if partial else _partial_ends(axis, distinct[axis.is_open(distinct)]):
        positions[positions == end] = LEFT_OUT
        remarks.append(f"{axis.label(end)} is left out, since the dates cover only part of it.")
    return Timeline(axis, positions, notices + [Notice(text=text) for text in remarks], finest)


def counted_axis(start: str | None, interval: Interval | None) -> TimeAxis:
    """The axis for rows that are taken in order, from the first one's date if that is given."""
    if not start and not interval:
        return TimeAxis()
    if not start or not interval:
        raise InputError("Without a date field, give both the first row's date and the interval.")
    times = read_times(pd.Series([start]), interval)
    if not times.is_dated or not times.known.all():
        raise InputError(f"“{start}” is not a date. Write it like 2024-01-31 or JAN 2024.")
    if interval == "weekday":
        return TimeAxis(interval, int(ordinals(times.stamps, interval)[0]))
    return replace(spacing.axis_by(interval, times.stamps, closed=False), naming=times.naming)


def _undated_notices(data: Dataset, times: Times) -> list[Notice]:
    name, notices = listed(times.fields, joiner="or"), []
    unknown = ~times.known
    blank = int((unknown & ~rows_written(data, times)).sum())
    if odd := int(unknown.sum()) - blank:
        values = listed(unread_values(data, times), 3)
        text = f"{count(odd, 'row')} left out, with no usable date in {name}: {values}."
        notices.append(Notice(text=f"{text} Correct the file to use every row.", warning=True))
    if blank:
        notices.append(Notice(text=f"{count(blank, 'row')} with no {name} left out."))
    return notices


def _split_strays(stamps: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Split off slips such as 2203 for 2023: further from the rest than twice their span."""
    first, last = 0, len(stamps) - 1
    for _ in range(min(3, len(stamps) // 8)):
        if stamps[last] - stamps[last - 1] > 2 * (stamps[last - 1] - stamps[first + 1]):
            last -= 1
        elif stamps[first + 1] - stamps[first] > 2 * (stamps[last - 1] - stamps[first + 1]):
            first += 1
    return stamps[first : last + 1], np.append(stamps[:first], stamps[last + 1 :])


def _partial_ends(axis: TimeAxis, dates: np.ndarray) -> list[int]:
    """The first or last period, if the dates cover only part of it. It would look like a slump."""
    positions = axis.positions(dates)
    if np.diff(positions).all():
        return []
    steps, period = np.sort(np.diff(dates)), (dates[-1] - dates[0]) / (positions[-1] + 1)
    slack = max(steps[int(0.99 * (len(steps) - 1))], period / 20)  # an ordinary wait
    beyond = axis.positions(np.array([dates[0] - slack, dates[-1] + slack]))
    return [int(end) for end, near in zip(positions[[0, -1]], beyond, strict=True) if end == near]
