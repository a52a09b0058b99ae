"""Places each row of a table on a time axis, and says what was left out on the way."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from analytics.arrays import Ints
from analytics.base.report import Notice
from analytics.dataset.dataset import Dataset
from analytics.errors import InputError
from analytics.methods.forecasting.time_axis.axis import MOST_PERIODS, TimeAxis
from analytics.methods.forecasting.time_axis.date_parts import RowTimes
from analytics.methods.forecasting.time_axis.dates import Interval, ordinals
from analytics.methods.forecasting.time_axis.spacing import (
    axis_by,
    closed_times,
    regular_axis,
    rolled_up_axis,
)
from analytics.methods.forecasting.time_axis.spellings import read_times
from analytics.methods.forecasting.time_axis.time_fields import rows_written, unread_values
from analytics.words import count, listed

NOWHERE = -1


class Timeline(NamedTuple):
    axis: TimeAxis
    places: Ints  # for each row; NOWHERE for one that is left out
    notices: list[Notice]
    finest: TimeAxis | None = None  # the axis that the dates themselves step along, if any


def dated_timeline(
    data: Dataset,
    found: RowTimes,
    interval: Interval | None = None,
    *,
    transactions: bool = False,
    closed: bool = True,
    partial: bool = False,
) -> Timeline:
    """`closed` skips days that never occur, and `partial` keeps partly covered periods."""
    name, times = listed(found.fields), found.times
    moments, known = times.moments, times.known
    distinct = np.sort(pd.unique(moments[known]))
    if len(distinct) < 2:
        raise InputError(f"{name} holds fewer than two dates. Choose another date field.")
    notices = _unplaced(data, found)
    distinct, strays = _without_strays(distinct)
    if len(strays):
        known = known & ~np.isin(moments, strays)
        written = data.frame.loc[times.known & ~known, found.fields[0]].astype(str)
        text = f"{listed(sorted(set(written)), 3)} in {name} is far from every other date"
        notices.append(Notice(text=f"{text}, so it is left out. Check it.", warning=True))

    finest: TimeAxis | None
    if times.is_dated:
        finest = regular_axis(distinct, not transactions, closed)
        chosen = axis_by(interval, distinct, closed) if interval else finest
        axis = replace(chosen or rolled_up_axis(distinct, closed), naming=times.naming)
    else:
        numbers = distinct.astype(np.int64)
        axis = finest = TimeAxis(None, int(numbers[0]), int(np.gcd.reduce(np.diff(numbers))))
    places = np.nan_to_num(axis.open_places(moments), nan=NOWHERE).astype(np.int64)
    places[~known] = NOWHERE
    if places.max() >= MOST_PERIODS:
        raise InputError(
            f"{name} spans {places.max() + 1:,} periods, past the limit of {MOST_PERIODS:,}. "
            "Choose a longer interval."
        )

    subject = f"fields {name} place" if len(found.fields) > 1 else f"field {name} places"
    remarks = [f"The {subject} each row in its {axis.noun}."]
    if axis.timetable:
        remark = f"{closed_times(axis)} are skipped, "
        if rare := int((places[known] == NOWHERE).sum()):
            remarks.append(f"{remark}and the {count(rare, 'row')} dated then left out.")
        else:
            remarks.append(f"{remark}since they never occur. They get no forecast.")
    for place in [] if partial else _partial_ends(axis, distinct[axis.is_open(distinct)]):
        places[places == place] = NOWHERE
        remarks.append(f"{axis.label(place)} is left out, since the dates cover only part of it.")
    return Timeline(axis, places, notices + [Notice(text=text) for text in remarks], finest)


def counted_axis(start: str | None, interval: Interval | None) -> TimeAxis:
    """For rows that are taken in order, from the first one's date if that is given."""
    if not start and not interval:
        return TimeAxis()
    if not start or not interval:
        raise InputError("Without a date field, give both the first row's date and the interval.")
    times = read_times(pd.Series([start]), interval)
    if not times.is_dated or not times.known.all():
        raise InputError(f"“{start}” is not a date. Write it like 2024-01-31 or JAN 2024.")
    if interval == "weekday":
        return TimeAxis(interval, int(ordinals(times.moments, interval)[0]))
    return replace(axis_by(interval, times.moments, closed=False), naming=times.naming)


def _unplaced(data: Dataset, found: RowTimes) -> list[Notice]:
    name, notices = listed(found.fields, joiner="or"), []
    unknown = ~found.times.known
    blank = int((unknown & ~rows_written(data, found)).sum())
    if odd := int(unknown.sum()) - blank:
        values = listed(unread_values(data, found), 3)
        text = f"{count(odd, 'row')} left out, with no usable date in {name}: {values}."
        notices.append(Notice(text=f"{text} Correct the file to use every row.", warning=True))
    if blank:
        notices.append(Notice(text=f"{count(blank, 'row')} with no {name} left out."))
    return notices


def _without_strays(moments: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """A slip such as 2203 for 2023 lies further from the rest than they span, twice over."""
    first, last = 0, len(moments) - 1
    for _ in range(min(3, len(moments) // 8)):
        if moments[last] - moments[last - 1] > 2 * (moments[last - 1] - moments[first + 1]):
            last -= 1
        elif moments[first + 1] - moments[first] > 2 * (moments[last - 1] - moments[first + 1]):
            first += 1
    return moments[first : last + 1], np.append(moments[:first], moments[last + 1 :])


def _partial_ends(axis: TimeAxis, dates: np.ndarray) -> list[int]:
    """A first or last period that the dates only partly cover would look like a slump."""
    places = axis.places(dates)
    if np.diff(places).all():
        return []
    gaps, period = np.sort(np.diff(dates)), (dates[-1] - dates[0]) / (places[-1] + 1)
    slack = max(gaps[int(0.99 * (len(gaps) - 1))], period / 20)  # so long a silence is ordinary
    beyond = axis.places(np.array([dates[0] - slack, dates[-1] + slack]))
    return [int(end) for end, near in zip(places[[0, -1]], beyond, strict=True) if end == near]
