"""Reads dates, and counts them in months, weeks and other intervals."""

import re
from typing import Literal

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from analytics.arrays import Ints

Interval = Literal["year", "quarter", "month", "week", "weekday", "day", "hour", "minute", "second"]
Dates = NDArray[np.datetime64]

UNITS = {"year": "Y", "month": "M", "day": "D", "hour": "h", "minute": "m", "second": "s"}
MONDAY = np.datetime64("1970-01-05")
LOOKS_DATED = re.compile(r"\d{4}|\d\W\d+\W\d|^[a-z]{3}\W\d\d$", re.I)
ZONE = re.compile(r"(?<=:\d\d)(\.\d+)?(Z|[+-]\d\d:?\d\d)$")  # dropped: the local clock sets the day
DAYS = [
    f"{order} {year}"
    for order in ("%d %m", "%m %d", "%d %b", "%b %d", "%d %B", "%B %d")
    for year in ("%Y", "%y")
]
FORMATS = ["%b %Y", "%B %Y", "%b %y", "%m %Y", "%Y %m", "%Y %b", "%Y %m %d", *DAYS]
CLOCKS = ("", " %H:%M", " %H:%M:%S")


def read_dates(texts: pd.Index) -> Dates | None:
    """Distinct texts as dates, all in one format; None if no format fits them all.

    Where 01/02/2020 could be read either way, the reading with the most even steps is taken,
    and of equals the one that spans longer.
    """
    if not len(texts) or not LOOKS_DATED.search(str(texts[0])):
        return None
    plain = texts.astype(str).str.strip().str.replace(ZONE, "", regex=True)
    quarters = plain.str.upper().str.replace(r"^Q([1-4])\W*(\d{4})$", r"\2Q\1", regex=True)
    if quarters.str.fullmatch(r"[12]\d{3}\W?Q[1-4]").all():
        plain = quarters.map(lambda it: f"{it[:4]}-{3 * int(it[-1]) - 2:02}")
    spaced = plain.str.replace(r"[-/.,\s]+", " ", regex=True)
    clock = CLOCKS[min(spaced[0].count(":"), 2)]
    readings = []
    for values, format in [(plain, "ISO8601"), *((spaced, it + clock) for it in FORMATS)]:
        if pd.to_datetime(values[:1], format=format, errors="coerce", utc=True).notna().all():
            dates = pd.to_datetime(values, format=format, errors="coerce", utc=True)
            if dates.notna().all():
                readings.append(dates.tz_localize(None).to_numpy("datetime64[s]"))
    return min(readings, key=_unevenness, default=None)


def _unevenness(dates: Dates) -> tuple[float, float]:
    steps = np.diff(np.unique(dates)).astype(np.float64)
    return (steps.max() / np.median(steps), -steps.sum()) if len(steps) else (0, 0)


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


def beginnings(counts: Ints, interval: Interval) -> Dates:
    """The moment at which each of these ordinals begins."""
    if interval == "quarter":
        return beginnings(3 * counts, "month")
    if interval == "week":
        return beginnings(5 * counts, "weekday")
    if interval == "weekday":
        return np.asarray(np.busday_offset(MONDAY, counts)).astype("datetime64[s]")
    return counts.astype(f"datetime64[{UNITS[interval]}]").astype("datetime64[s]")
