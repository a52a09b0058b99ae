"""The time axis: equally spaced periods, and the period that each row falls in."""

from dataclasses import dataclass, replace
from typing import NamedTuple, Self, get_args

import numpy as np
import pandas as pd

from analytics.arrays import Ints
from analytics.dataset.dataset import Dataset
from analytics.errors import InputError
from analytics.methods.forecasting.dates import Dates, Interval, beginnings, ordinals, read_dates
from analytics.words import count

MOST_PERIODS = 100_000
NOWHERE = -1
CYCLES = {"quarter": 4, "month": 12, "week": 52, "weekday": 5, "day": 7, "hour": 24}
ROLL_UPS: tuple[Interval, ...] = ("day", "week", "month", "quarter", "year")
LABELS = {
    "year": "%Y",
    "month": "%b %Y",
    "hour": "%Y-%m-%d %H:%M",
    "minute": "%Y-%m-%d %H:%M",
    "second": "%Y-%m-%d %H:%M:%S",
}


@dataclass(frozen=True)
class TimeAxis:
    interval: Interval | None = None  # None where periods are only numbered
    first: int = 1
    stride: int = 1  # 15 for quarters of an hour

    @property
    def period(self) -> int | None:
        """The season that the calendar suggests, if it suggests one."""
        cycle = CYCLES.get(self.interval or "", 0)
        if self.interval == "year":
            return 1
        return cycle // self.stride if cycle and cycle % self.stride == 0 else None

    @property
    def noun(self) -> str:
        return self.interval if self.interval and self.stride == 1 else "period"

    def after(self, skipped: int) -> Self:
        return replace(self, first=self.first + skipped * self.stride)

    def since(self, other: "TimeAxis") -> int:
        """How many periods after `other` this one starts."""
        return (self.first - other.first) // self.stride

    def times(self, places: Ints) -> pd.Index:
        counts = self.first + self.stride * places
        return pd.Index(beginnings(counts, self.interval) if self.interval else counts)

    def labels(self, places: Ints) -> list[str]:
        times = self.times(places)
        if self.interval == "quarter":
            return [f"{time.year} Q{time.quarter}" for time in times]
        texts = times.strftime(LABELS.get(self.interval, "%Y-%m-%d")) if self.interval else times
        return [str(text) for text in texts]

    def label(self, place: int) -> str:
        return self.labels(np.array([place]))[0]

    def places(self, moments: np.ndarray) -> Ints:
        counts = ordinals(moments, self.interval) if self.interval else moments.astype(np.int64)
        return (counts - self.first) // self.stride

    def place(self, text: str) -> int:
        """Of a date, or a period's number, that the user typed."""
        if not self.interval and text.strip().isdecimal() and len(text) < 18:
            return int(self.places(np.array([int(text)]))[0])
        if self.interval and (dates := read_dates(pd.Index([text]))) is not None:
            return int(self.places(dates)[0])
        raise InputError(f"“{text}” is not a time on this axis. Write it like {self.label(0)}.")


class Timeline(NamedTuple):
    axis: TimeAxis
    places: Ints  # for each row; NOWHERE for one that is left out
    field: str | None  # where the dates came from
    remarks: list[str]


def timeline(
    data: Dataset, field: str | None, start: str | None, interval: Interval | None
) -> Timeline:
    """From `field`, or counted from `start`. With neither, from the first field that holds dates."""
    if not field and not start:
        field = next((name for name in data.fields if _holds_dates(data, name)), None)
    if not field:
        return Timeline(_counted(start, interval), np.arange(len(data)), None, [])

    known, moments = moments_of(data, field)
    distinct = np.unique(moments)
    if len(distinct) < 2:
        raise InputError(f"{field} holds fewer than two dates. Choose another date field.")
    if moments.dtype.kind != "M":
        axis = TimeAxis(None, int(distinct[0]), int(np.gcd.reduce(np.diff(distinct))))
    elif interval:
        axis = TimeAxis(interval, int(ordinals(distinct, interval)[0]))
    else:
        axis = _detect(distinct)
    places = np.full(len(data), NOWHERE)
    places[known] = axis.places(moments)
    if places.max() >= MOST_PERIODS:
        raise InputError(
            f"{field} spans {places.max() + 1:,} periods, past the limit of {MOST_PERIODS:,}. "
            "Choose a longer interval."
        )
    remarks = [f"The field {field} places each row in its {axis.noun}."]
    if not known.all():
        remarks.append(f"{count((~known).sum(), 'row')} with no {field} left out.")
    for place in _partial_ends(axis, distinct):
        places[places == place] = NOWHERE
        remarks.append(f"{axis.label(place)} is left out, since the dates cover only part of it.")
    return Timeline(axis, places, field, remarks)


def moments_of(data: Dataset, field: str) -> tuple[np.ndarray, np.ndarray]:
    """Which rows have a time, and those times: dates, or whole numbers that count periods."""
    codes, found = pd.factorize(data.column(field))
    found = pd.Index(np.asarray(found))
    if isinstance(found, pd.DatetimeIndex):
        moments = found.tz_localize(None).to_numpy("datetime64[s]")
    elif found.dtype.kind in "iuf":
        numbers = found.to_numpy(np.float64)
        if (numbers != np.round(numbers)).any() or (np.abs(numbers) > 1e15).any():
            raise InputError(
                f"{field} must hold dates or whole numbers. Choose another date field."
            )
        whole = numbers.astype(np.int64)
        dated = len(whole) and whole.min() >= 1000 and whole.max() < 30_000_000
        texts = pd.Index(whole.astype(str)).str.replace(r"^(\d{4})(\d\d)$", r"\1-\2", regex=True)
        moments = dates if dated and (dates := read_dates(texts)) is not None else whole
    elif (dates := read_dates(found)) is not None:
        moments = dates
    else:
        raise InputError(
            f"{field} does not hold dates in one format throughout. "
            "Write them like 2024-01-31 or JAN 2024, or give a start and an interval instead."
        )
    return codes >= 0, moments[codes[codes >= 0]]


def _holds_dates(data: Dataset, name: str) -> bool:
    column = data.column(name)
    if column.dtype.kind in "biufm":
        return name.lower() == "year" and bool(column.is_unique)
    if column.dtype.kind == "M":
        return bool(column.nunique() > 1)
    # A few values settle it, so that one mistyped date is reported rather than passed over.
    first = pd.Index(column.dropna().drop_duplicates().head(3).astype(str))
    return len(first) > 1 and read_dates(first) is not None


def _counted(start: str | None, interval: Interval | None) -> TimeAxis:
    if not start and not interval:
        return TimeAxis()
    if not start or not interval:
        raise InputError("Without a date field, give both the first row's date and the interval.")
    if (dates := read_dates(pd.Index([start]))) is None:
        raise InputError(f"“{start}” is not a date. Write it like 2024-01-31 or JAN 2024.")
    return TimeAxis(interval, int(ordinals(dates, interval)[0]))


def _detect(dates: Dates) -> TimeAxis:
    """The interval that the dates step by. For irregular dates, the shortest that few gaps spoil."""
    for interval in get_args(Interval):
        counts = ordinals(dates, interval)
        steps = np.diff(counts)
        if steps.min() == 0 or (
            interval == "weekday" and not np.is_busday(dates.astype("M8[D]")).all()
        ):
            continue
        stride = int(np.gcd.reduce(steps))
        if np.mean(steps == stride) >= 0.6:
            return TimeAxis(interval, int(counts[0]), stride)
    for interval in ROLL_UPS:
        counts = np.unique(ordinals(dates, interval))
        if len(counts) >= 0.9 * (counts[-1] - counts[0] + 1):
            break
    return TimeAxis(interval, int(counts[0]))


def _partial_ends(axis: TimeAxis, dates: np.ndarray) -> list[int]:
    """A first or last period that the dates only partly cover would look like a slump."""
    places = axis.places(dates)
    if len(np.unique(places)) == len(dates):
        return []
    gaps, period = np.sort(np.diff(dates)), (dates[-1] - dates[0]) / (places[-1] + 1)
    slack = max(gaps[int(0.99 * (len(gaps) - 1))], period / 20)  # so long a silence is ordinary
    beyond = axis.places(np.array([dates[0] - slack, dates[-1] + slack]))
    return [int(end) for end, near in zip(places[[0, -1]], beyond, strict=True) if end == near]
