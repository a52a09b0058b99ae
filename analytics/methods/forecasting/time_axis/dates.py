"""Counts dates in months, weeks and other intervals."""

from typing import Literal

import numpy as np
from numpy.typing import NDArray

from analytics.arrays import Floats, Ints

Interval = Literal["year", "quarter", "month", "week", "weekday", "day", "hour", "minute", "second"]
Dates = NDArray[np.datetime64]

UNITS = {"year": "Y", "month": "M", "day": "D", "hour": "h", "minute": "m", "second": "s"}
MONTHS_IN = {"year": 12, "quarter": 3, "month": 1}
MONDAY = np.datetime64("1970-01-05")
DAY = np.timedelta64(1, "D")
NO_DATE = np.datetime64("NaT", "s")
MONTH_NAMES = (
    "January", "February", "March", "April", "May", "June",
    "July", "August", "September", "October", "November", "December",
)  # fmt: skip
DAY_NAMES = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")


def ordinals(dates: Dates, interval: Interval) -> Ints:
    """How many whole intervals each date lies after the start of 1970."""
    if interval == "quarter":
        return ordinals(dates, "month") // 3
    if interval == "week":
        return (dates.astype("datetime64[D]") - MONDAY).astype(np.int64) // 7
    if interval == "weekday":  # a weekend counts towards the Monday after it
        days = np.busday_offset(dates.astype("datetime64[D]"), 0, "forward")
        return np.busday_count(MONDAY, days)
    return dates.astype(f"datetime64[{UNITS[interval]}]").astype(np.int64)


def starts_of(counts: Ints, interval: Interval) -> Dates:
    """The moment at which each of these ordinals begins."""
    if interval == "quarter":
        return starts_of(3 * counts, "month")
    if interval == "week":
        return starts_of(5 * counts, "weekday")
    if interval == "weekday":
        return np.asarray(np.busday_offset(MONDAY, counts)).astype("datetime64[s]")
    return counts.astype(f"datetime64[{UNITS[interval]}]").astype("datetime64[s]")


def weekdays(dates: Dates) -> Ints:
    """From 0 for Monday to 6 for Sunday."""
    return (dates.astype("datetime64[D]") - MONDAY).astype(np.int64) % 7


def in_year(years: Floats, parts: Floats | int, per_year: int) -> Dates:
    """The start of each year's numbered half, quarter, month or ISO week, if there is one.

    `per_year` is 1, 2, 4, 12 or 52.
    """
    years, parts = np.broadcast_arrays(years, parts)
    last = 53 if per_year == 52 else per_year
    exists = (years >= 1000) & (years < 3000) & (parts >= 1) & (parts <= last)
    exists &= (years == np.floor(years)) & (parts == np.floor(parts))
    year = np.where(exists, years - 1970, 0).astype(np.int64)
    part = np.where(exists, parts - 1, 0).astype(np.int64)
    if per_year == 52:  # week 1 holds 4 January, and a week is in the year of its Thursday
        dates = starts_of(ordinals(starts_of(year, "year") + 3 * DAY, "week") + part, "week")
        exists &= ordinals(dates + 3 * DAY, "year") == year
    else:
        dates = starts_of(12 * year + part * (12 // per_year), "month")
    return np.where(exists, dates, NO_DATE)


def on_day(starts: Dates, days: Floats, interval: Interval = "month") -> Dates:
    """The numbered day of each month or year, if there is one."""
    exists = (days >= 1) & (days <= 366) & (days == np.floor(days))
    dates = starts + np.where(exists, days - 1, 0).astype(np.int64) * DAY
    exists &= ordinals(dates, interval) == ordinals(starts, interval)
    return np.where(exists, dates, NO_DATE)
