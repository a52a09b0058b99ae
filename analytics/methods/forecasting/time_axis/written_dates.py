"""Reads dates that are written out, such as 31/01/2024 or JAN 1999, in the order that fits best.

Unlike the file reader, it takes months without a day, forgives odd cells and ignores time zones.
"""

import re
from collections.abc import Sequence

import numpy as np
import pandas as pd

from analytics.arrays import Floats
from analytics.dataset.fields import DateOrder
from analytics.methods.forecasting.time_axis.dates import MONTH_NAMES, NO_DATE, Dates, ordinals
from analytics.reading.parsing.centuries import USUAL_LAST_YEAR, year_within

MONTH = "|".join(name[:3].upper() for name in MONTH_NAMES)
PATTERN = re.compile(
    rf"\b\d{{1,4}}([-/. ])\d\d?\1 ?\d{{1,4}}(?!\d)|\d\W*({MONTH})|(?<![A-Z])({MONTH})[A-Z]*\W*\d"
)
ZONE = r"(:\d\d)(\.\d+)? ?(Z|UTC|[+-]\d\d:?\d\d)$"  # dropped: the local clock sets the day
CLOCK = r"(\d\d?):(\d\d)(?::(\d\d))?(?:\.\d+)? ?([AP]M)?$"
PREFIX = r"^(W/?[EC]|WEEK (ENDING|COMMENCING|OF))\b|^(MON|TUE|WED|THU|FRI|SAT|SUN)[A-Z]*"
FORMATS = ("%b %Y", "%d %b %Y", "%b %d %Y", "%Y %m %d", "%Y %b", "%Y %b %d", "%Y %m", "%m %Y")
SHORT_FORMATS = ("%b %y", "%d %b %y", "%b %d %y", "%y %b")
ORDERS: dict[DateOrder, tuple[str, ...]] = {
    "dmy": ("%d %m %Y", "%d %m %y"),
    "mdy": ("%m %d %Y", "%m %d %y"),
    "ymd": ("%y %m %d",),
}


def full_year(years: Floats) -> Floats:
    return np.where(years >= 100, years, year_within(years))


def read_dates(texts: pd.Index, orders: Sequence[DateOrder]) -> dict[DateOrder, Dates]:
    """Texts in capitals as dates, by each order of day, month and year that suits them best.

    The best order reads the most texts and gives the most even steps. Several may tie.
    """
    texts = texts.str.replace(ZONE, r"\1", regex=True)
    standard = texts.where(texts.str.match(r"\d{4}-\d\d-\d\d"))
    dates = _parse(standard, "ISO8601")
    if not (unread := np.isnat(dates)).any():
        return {orders[0]: dates}

    days, clocks = _plain_days(texts[unread]), clock_times(texts[unread])
    clocks = np.where(np.isnat(clocks), np.timedelta64(0, "s"), clocks)
    clear = _first_fit(days, FORMATS + SHORT_FORMATS * (not _lack_years(days, texts[unread])))
    if not np.isnat(clear).any():
        orders = orders[:1]
    elif texts.str.match(r"\d\d?\.\d").mean() > 0.5 and "dmy" in orders:
        orders = ["dmy"]  # wherever dates are written with full stops, the day comes first
    parsed: dict[DateOrder, Dates] = {}
    for order in orders:
        candidate = dates.copy()
        candidate[unread] = _first_fit(days, ORDERS[order], clear) + clocks
        if not any(np.array_equal(candidate, other, equal_nan=True) for other in parsed.values()):
            parsed[order] = candidate
    for fault, allowance in ((_n_unread, 1), (unevenness, 1.5)):
        faults = {order: fault(candidate) for order, candidate in parsed.items()}
        best = min(faults.values())
        parsed = {key: parsed[key] for key in faults if faults[key] <= best * allowance}
    if len(parsed) > 1:
        parsed.pop("ymd", None)  # 24/01/31 is so rare a spelling that it must fit better
    return parsed


def clock_times(texts: pd.Index) -> np.ndarray:
    """The time of day that ends each text, or NaT."""
    if not texts.str.contains(":").any():
        return np.full(len(texts), np.timedelta64("NaT", "s"))
    pieces = texts.str.extract(CLOCK)
    hours, minutes, seconds = (pieces[group].astype(float) for group in range(3))
    hours = hours.where(pieces[3].isna(), hours % 12 + 12 * (pieces[3] == "PM"))
    return np.asarray(3600 * hours + 60 * minutes + seconds.fillna(0)).astype("timedelta64[s]")


def unevenness(dates: Dates) -> float:
    """The longest step between the dates, as a multiple of the usual one."""
    steps = np.diff(np.unique(dates[~np.isnat(dates)])).astype(np.float64)
    return float(steps.max() / np.median(steps)) if len(steps) else 1.0


def _n_unread(dates: Dates) -> float:
    return float(np.isnat(dates).sum())


def _plain_days(texts: pd.Index) -> pd.Index:
    """“MONDAY, JANUARY 1ST, 2024 09:30” as “JAN 1 2024”."""
    for written, plain in (
        (rf"T?{CLOCK}|{PREFIX}", ""),
        (r"(\d)(ST|ND|RD|TH)\b", r"\1"),
        (rf"({MONTH})[A-Z]*", r" \1 "),
        (r"[-/.,'_\s]+", " "),
    ):
        texts = texts.str.replace(written, plain, regex=True)
    return texts.str.strip()


def _lack_years(days: pd.Index, written: pd.Index) -> bool:
    """Whether the 24 of JAN 24 is a day, since the numbers run on to the month's end and stop."""
    words = {word for text in days for word in text.split()}
    numbers = {int(word) for word in words if word.isdecimal()}
    if any(text.count(" ") != 1 for text in days) or not numbers <= set(range(1, 32)):
        return False
    # Within one month, only MAR-15 and MAR '15 are the usual ways to write years.
    yearly = len(words) == len(numbers) + 1 and written.str.match(r"[A-Z]+ ?[-']\d\d").all()
    each_once = len(numbers) == len(days) >= 5 and not yearly
    return each_once or len(numbers) >= 30


def _first_fit(days: pd.Index, formats: Sequence[str], read: Dates | None = None) -> Dates:
    """Each day that is not yet `read`, by the first of the formats that fits it."""
    dates = np.full(len(days), NO_DATE) if read is None else read.copy()
    for format in formats:
        if not (unread := np.isnat(dates)).any():
            break
        found = _parse(days[unread], format)
        if "%y" in format:
            late = ordinals(found, "year") + 1970 > USUAL_LAST_YEAR
            found[late] = pd.DatetimeIndex(found[late]) - pd.DateOffset(years=100)
        dates[unread] = found
    return dates


def _parse(texts: pd.Index, format: str) -> Dates:
    dates = pd.to_datetime(texts, format=format, errors="coerce", utc=True)
    return np.array(dates.tz_localize(None), "datetime64[s]")
