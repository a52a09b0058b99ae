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
    ordinals,
    starts_of,
)
from analytics.methods.forecasting.time_axis.naming import PeriodNames
from analytics.methods.forecasting.time_axis.spellings import read_times

MAX_PERIODS = 100_000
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
            last_days = starts_of(months + 1, "month") - DAY
            dates = np.minimum(starts_of(months, "month") + self.days * DAY, last_days)
        if self.roll:
            dates = np.busday_offset(dates.astype("datetime64[D]"), 0, self.roll)
        return np.asarray(dates + np.timedelta64(self.seconds, "s"))


class Timetable(NamedTuple):
    """Which intervals of each week or year occur at all, such as every day but Sunday."""

    length: int  # 7 for days, 168 for hours, 12 for months
    open: tuple[int, ...]  # ordinals, modulo the length
    season: int  # open periods in one week, day or year

    def ranks(self, counts: Ints) -> Ints:
        """Renumber ordinals to count only open intervals. A closed one gets the next open one's."""
        cycles, slots = np.divmod(counts, self.length)
        return np.asarray(cycles * len(self.open) + np.searchsorted(self.open, slots))

    def counts(self, ranks: Ints) -> Ints:
        cycles, slots = np.divmod(ranks, len(self.open))
        return np.asarray(cycles * self.length + np.take(self.open, slots))


@dataclass(frozen=True)
class TimeAxis:
    interval: Interval | None = None  # None where periods are only numbered
    first: int = 1  # the ordinal of position 0
    stride: int = 1  # 15 for quarters of an hour
    anchor: Anchor = field(default_factory=Anchor)
    timetable: Timetable | None = None
    naming: PeriodNames = field(default_factory=PeriodNames)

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
            return int(other.positions(self.starts(np.zeros(1, np.int64)))[0])
        return (self.first - other.first) // self.stride

    def starts(self, positions: Ints) -> Dates:
        """The moment at which each of these periods begins."""
        assert self.interval
        counts = self.first + self.stride * positions
        counts = self.timetable.counts(counts) if self.timetable else counts
        return starts_of(counts, self.interval)

    def dates(self, positions: Ints) -> Dates:
        """The date that a row of each period would bear."""
        assert self.interval
        return self.anchor.dates(self.starts(positions), self.interval)

    def times(self, positions: Ints) -> pd.Index:
        """Dates; or numbers or names, where the file does not tie its periods to the calendar."""
        if not self.interval:
            return pd.Index(self.first + self.stride * positions)
        is_calendar = self.naming.year == "calendar"
        return pd.Index(self.dates(positions) if is_calendar else self.labels(positions))

    def labels(self, positions: Ints) -> list[str]:
        if not self.interval:
            return [str(number) for number in self.times(positions)]
        by_day = self.interval in MONTHS_IN and (self.anchor.days or self.anchor.months)
        dates = pd.DatetimeIndex(self.dates(positions))
        return self.naming.labels(dates, "day" if by_day else self.interval)

    def label(self, position: int) -> str:
        return self.labels(np.array([position]))[0]

    def positions(self, stamps: np.ndarray) -> Ints:
        counts = self._ordinals(stamps)
        counts = self.timetable.ranks(counts) if self.timetable else counts
        return (counts - self.first) // self.stride

    def is_open(self, stamps: np.ndarray) -> Mask:
        if not self.timetable:
            return np.ones(len(stamps), np.bool_)
        return np.isin(self._ordinals(stamps) % self.timetable.length, self.timetable.open)

    def open_positions(self, stamps: np.ndarray) -> Floats:
        """Positions, with NaN for a time that is unknown, or at which the series is closed."""
        positions, known = np.full(len(stamps), np.nan), ~np.isnan(stamps)
        if known.any():
            own = stamps[known]
            positions[known] = np.where(self.is_open(own), self.positions(own), np.nan)
        return positions

    def position_of(self, text: str) -> int:
        """The position of a date, or of a period's number, that the user typed."""
        spelling: str | None = "year_week" if self.naming.per_year == 52 else "year_month"
        if not self.interval or self.naming.year == "span":
            spelling = None if self.interval else "numbers"
        times = read_times(pd.Series([text]), spelling=spelling)
        if times.known.all() and times.is_dated == bool(self.interval):
            return int(self.positions(times.stamps)[0])
        raise InputError(f"“{text}” is not a time on this axis. Write it like {self.label(0)}.")

    def _ordinals(self, stamps: np.ndarray) -> Ints:
        return ordinals(stamps, self.interval) if self.interval else stamps.astype(np.int64)
