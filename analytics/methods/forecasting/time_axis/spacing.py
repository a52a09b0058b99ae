"""Finds the axis that a set of dates lies on: its interval, its closed days and its usual day."""

from collections.abc import Iterator
from dataclasses import replace
from typing import get_args

import numpy as np
import pandas as pd

from analytics.arrays import Ints
from analytics.methods.forecasting.time_axis.axis import Anchor, TimeAxis, Timetable
from analytics.methods.forecasting.time_axis.dates import (
    DAY,
    DAY_NAMES,
    MONTH_NAMES,
    MONTHS_IN,
    Dates,
    Interval,
    ordinals,
    starts_of,
    weekdays,
)
from analytics.words import listed

MIN_COVERAGE = 1 / 3  # of a series' periods must have a value
USUAL = 0.6  # the share of dates that must follow a pattern
RARE = 0.1  # a shop that opens on one Sunday in ten or fewer is closed on Sundays
ROLL_UPS: tuple[Interval, ...] = ("day", "week", "month", "quarter", "year")
PER_DAY = {"day": 1, "hour": 24, "minute": 24 * 60}


def regular_axis(dates: Dates, sparse: bool, closed: bool) -> TimeAxis | None:
    """The axis with at most one of these sorted dates in each period, and the fewest gaps.

    `sparse` allows it many empty periods, and `closed` lets it skip days that never occur.
    """
    best, best_score = None, (0.0, False)
    for axis in _candidates(dates, closed):
        kept = dates[axis.is_open(dates)]
        steps = np.diff(axis.positions(kept))
        covered = len(kept) / (steps.sum() + 1)
        # Dates that fall anywhere in their periods must at least come in most of them.
        is_daily = axis.interval in ("weekday", "day") and axis.stride == 1
        exact = is_daily or np.mean(axis.dates(axis.positions(kept)) == kept) >= 0.9
        suits = np.mean(steps == 1) >= USUAL or (sparse and exact and covered >= MIN_COVERAGE)
        if suits and (covered, exact) > best_score:
            best, best_score = axis, (covered, exact)
        if best_score == (1, True):
            break
    return best


def rolled_up_axis(dates: Dates, closed: bool) -> TimeAxis:
    """For irregular dates, the shortest interval that few gaps spoil."""
    for interval in ROLL_UPS:
        axis = axis_by(interval, dates, closed)
        positions = axis.positions(dates)
        if len(pd.unique(positions)) >= 0.9 * (positions[-1] + 1):
            break
    return axis


def axis_by(interval: Interval, dates: Dates, closed: bool) -> TimeAxis:
    """The axis of a given interval that holds all these sorted dates."""
    counts = pd.unique(ordinals(dates, interval))
    anchor = _anchor(dates, interval) if len(counts) == len(dates) else Anchor()
    axis = TimeAxis(interval, int(counts[0]), anchor=anchor)
    return (_with_timetable(axis, counts, rare=0) if closed else None) or axis


def narrow_axis(axis: TimeAxis, positions: Ints) -> TimeAxis | None:
    """The axis of a series that has values only at these positions, if it is closed more often."""
    if not axis.interval:
        return None
    interval = "day" if axis.interval == "weekday" else axis.interval
    counts = ordinals(axis.starts(positions), interval)
    narrow = _with_timetable(replace(axis, interval=interval), counts, rare=0)
    is_shorter = narrow and narrow.positions(axis.starts(positions))[-1] < np.ptp(positions)
    return narrow if is_shorter else None


def closed_times(axis: TimeAxis) -> str:
    """What the axis skips, in words."""
    assert axis.interval
    dates = axis.dates(np.arange(len(axis.timetable.open) if axis.timetable else 5))
    if axis.interval == "month":
        occurring = set(ordinals(dates, "month") % 12)
        return listed((MONTH_NAMES[month] for month in range(12) if month not in occurring), 12)
    occurring = set(weekdays(dates))
    names = [f"{DAY_NAMES[day]}s" for day in range(7) if day not in occurring]
    clocks = np.unique(dates - dates.astype("datetime64[D]")).astype(np.int64)
    if len(clocks) > 1 and len(set(np.diff(clocks, append=clocks[0] + 86_400))) > 1:
        names.append("some hours of the day" if names else "Some hours of the day")
    return listed(names, 7)


def _candidates(dates: Dates, closed: bool) -> Iterator[TimeAxis]:
    """The axes that might suit the dates, from the longest interval to the shortest."""
    for interval in get_args(Interval):
        counts = ordinals(dates, interval)
        steps = np.diff(counts)
        if steps.min() == 0:
            continue
        if interval == "weekday" and not (closed and (weekdays(dates) < 5).all()):
            continue
        stride = int(np.gcd.reduce(steps))
        if len(steps) * stride < RARE * steps.sum() and np.median(steps) > stride:
            continue  # far too sparse, as the seconds of transactions are
        axis = TimeAxis(interval, int(counts[0]), stride, _anchor(dates, interval))
        yield axis
        if closed and (skipping := _with_timetable(axis, counts, RARE)):
            yield skipping


def _mode(values: Ints) -> int:
    distinct, uses = np.unique(values, return_counts=True)
    return int(distinct[uses.argmax()])


def _anchor(dates: Dates, interval: Interval) -> Anchor:
    """The point in their periods that most of the dates share; failing one, the start."""
    starts, days = starts_of(ordinals(dates, interval), interval), dates.astype("datetime64[D]")
    if interval in MONTHS_IN:
        months = _mode(ordinals(dates, "month") - ordinals(starts, "month"))
        day = _mode((days - dates.astype("datetime64[M]")) // DAY)
        clock = _mode((dates - days).astype(np.int64))
        anchors = [Anchor(months, 30, clock), Anchor(months, day, clock)]
        anchors += [Anchor(months, 30, clock, "backward"), Anchor(months, 0, clock, "forward")]
    else:
        day = _mode((dates - starts) // DAY)
        clock = _mode((dates - starts).astype(np.int64) % 86_400)
        anchors = [Anchor(0, day, clock)]
    shares = [np.mean(anchor.dates(starts, interval) == dates) for anchor in anchors]
    if max(shares) >= USUAL:
        return anchors[int(np.argmax(shares))]
    if interval in (*MONTHS_IN, "week") and (days != dates).any():  # the clock alone may vary
        return _anchor(days.astype(dates.dtype), interval)
    return Anchor()


def _with_timetable(axis: TimeAxis, counts: Ints, rare: float) -> TimeAxis | None:
    """The axis without the days, hours or months that do not occur, unless that may be chance."""
    per_day = PER_DAY.get(axis.interval or "", 0)
    length = 12 if axis.interval == "month" else 7 * per_day
    if not length or length % axis.stride or (per_day > 1 and per_day % axis.stride):
        return None

    def usual(values: Ints, size: int) -> np.ndarray:
        uses = np.bincount(values % size, minlength=size)
        return np.asarray(uses > rare * np.median(uses[uses > 0].clip(min=uses.max() / 2)))

    if per_day > 1:  # the usual hours of the usual days
        hours = usual(counts, per_day)
        days = np.unique(counts // per_day)
        week = usual(days, 7) if days[-1] - days[0] >= 13 else np.ones(7, np.bool_)
        slots, season = np.outer(week, hours).ravel(), int(hours.sum())
    else:
        slots = usual(counts, length)
        season = int(slots.sum())
    if slots.sum() in (1, length // axis.stride):
        return None
    timetable = Timetable(length, tuple(np.flatnonzero(slots).tolist()), season)
    ranks = timetable.ranks(counts[slots[counts % length]])
    cycles = (ranks[-1] - ranks[0] + 1) / season
    missing = 1 - len(ranks) / (ranks[-1] - ranks[0] + 1)
    if cycles < 2 or missing**cycles > 0.002:
        return None
    return replace(axis, first=int(ranks[0]), stride=1, timetable=timetable)
