"""The time axis: equally spaced periods, what each is called, and which one a date falls in."""

from dataclasses import dataclass, field, replace
from typing import Literal, NamedTuple, Self

import numpy as np
import pandas as pd

from analytics.arrays import Floats, Ints, Mask
from analytics.errors import InputError
from analytics.methods.forecasting.time_axis.dates import (
    DAY,
    MONTHS_IN,
    Dates,
    Interval,
    beginnings,
    ordinals,
)
from analytics.methods.forecasting.time_axis.naming import Naming
from analytics.methods.forecasting.time_axis.spellings import read_times

MOST_PERIODS = 100_000
CYCLES = {"quarter": 4, "month": 12, "week": 52, "weekday": 5, "day": 7, "hour": 24}


class Anchor(NamedTuple):
    """Where in its period each row is dated, such as on the Sunday or on the month's last day."""

    months: int = 0
    days: int = 0  # 30 is the last day of any month
    seconds: int = 0
    roll: Literal["forward", "backward"] | None = None  # off a weekend

    def dates(self, starts: Dates, interval: Interval) -> Dates:
        dates = starts + self.days * DAY
        if interval in MONTHS_IN:
            months = ordinals(starts, "month") + self.months
            last_days = beginnings(months + 1, "month") - DAY
            dates = np.minimum(beginnings(months, "month") + self.days * DAY, last_days)
        if self.roll:
            dates = np.busday_offset(dates.astype("datetime64[D]"), 0, self.roll)
        return np.asarray(dates + np.timedelta64(self.seconds, "s"))


class Timetable(NamedTuple):
    """Which intervals of each week or year occur at all, such as every day but Sunday."""

    length: int  # 7 for days, 168 for hours, 12 for months
    open: tuple[int, ...]  # ordinals, modulo the length
    season: int  # open periods in one week, day or year

    def ranks(self, counts: Ints) -> Ints:
        """Counts only what is open. A closed interval takes the rank of the next open one."""
        cycles, slots = np.divmod(counts, self.length)
        return np.asarray(cycles * len(self.open) + np.searchsorted(self.open, slots))

    def counts(self, ranks: Ints) -> Ints:
        cycles, slots = np.divmod(ranks, len(self.open))
        return np.asarray(cycles * self.length + np.take(self.open, slots))


@dataclass(frozen=True)
class TimeAxis:
    interval: Interval | None = None  # None where periods are only numbered
    first: int = 1
    stride: int = 1  # 15 for quarters of an hour
    anchor: Anchor = field(default_factory=Anchor)
    timetable: Timetable | None = None
    naming: Naming = field(default_factory=Naming)

    @property
    def period(self) -> int | None:
        """The season that the calendar suggests, if it suggests one."""
        cycle = CYCLES.get(self.interval or "", 0)
        if self.timetable:
            return self.timetable.season
        if self.interval == "year":
            return 1
        return cycle // self.stride if cycle and cycle % self.stride == 0 else None

    @property
    def noun(self) -> str:
        single = self.stride == 1 and not (self.timetable and self.interval == "minute")
        return self.interval if self.interval and single else "period"

    def after(self, skipped: int) -> Self:
        return replace(self, first=self.first + skipped * self.stride)

    def since(self, other: "TimeAxis") -> int:
        """How many periods after `other` this one starts."""
        if self.timetable != other.timetable:
            return int(other.places(self.starts(np.zeros(1, np.int64)))[0])
        return (self.first - other.first) // self.stride

    def starts(self, places: Ints) -> Dates:
        """The moment at which each of these periods begins."""
        assert self.interval
        counts = self.first + self.stride * places
        counts = self.timetable.counts(counts) if self.timetable else counts
        return beginnings(counts, self.interval)

    def dates(self, places: Ints) -> Dates:
        """The date that a row of each period would bear."""
        assert self.interval
        return self.anchor.dates(self.starts(places), self.interval)

    def times(self, places: Ints) -> pd.Index:
        """Dates; or numbers or names, where the file does not tie its periods to the calendar."""
        if not self.interval:
            return pd.Index(self.first + self.stride * places)
        return pd.Index(
            self.dates(places) if self.naming.year == "calendar" else self.labels(places)
        )

    def labels(self, places: Ints) -> list[str]:
        if not self.interval:
            return [str(number) for number in self.times(places)]
        by_day = self.interval in MONTHS_IN and (self.anchor.days or self.anchor.months)
        dates = pd.DatetimeIndex(self.dates(places))
        return self.naming.labels(dates, "day" if by_day else self.interval)

    def label(self, place: int) -> str:
        return self.labels(np.array([place]))[0]

    def places(self, moments: np.ndarray) -> Ints:
        counts = self._counts(moments)
        counts = self.timetable.ranks(counts) if self.timetable else counts
        return (counts - self.first) // self.stride

    def is_open(self, moments: np.ndarray) -> Mask:
        if not self.timetable:
            return np.ones(len(moments), np.bool_)
        return np.isin(self._counts(moments) % self.timetable.length, self.timetable.open)

    def open_places(self, moments: np.ndarray) -> Floats:
        """With NaN for a moment that is unknown, or at which the series is closed."""
        places, known = np.full(len(moments), np.nan), ~np.isnan(moments)
        if known.any():
            own = moments[known]
            places[known] = np.where(self.is_open(own), self.places(own), np.nan)
        return places

    def place(self, text: str) -> int:
        """Of a date, or a period's number, that the user typed."""
        spelling: str | None = "year_week" if self.naming.per_year == 52 else "year_month"
        if not self.interval or self.naming.year == "span":
            spelling = None if self.interval else "numbers"
        times = read_times(pd.Series([text]), spelling=spelling)
        if times.known.all() and times.is_dated == bool(self.interval):
            return int(self.places(times.moments)[0])
        raise InputError(f"“{text}” is not a time on this axis. Write it like {self.label(0)}.")

    def _counts(self, moments: np.ndarray) -> Ints:
        if not self.interval:
            return moments.astype(np.int64)
        return ordinals(moments, self.interval)
