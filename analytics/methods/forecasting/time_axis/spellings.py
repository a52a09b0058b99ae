"""Reads a column of times, however they are spelt: 31/01/2024, 20240131, 2024M01, FY24 Q1."""

import re
from collections.abc import Mapping, Sequence
from typing import Literal, NamedTuple

import numpy as np
import pandas as pd

from analytics.arrays import Floats, Mask
from analytics.methods.forecasting.time_axis import written_dates
from analytics.methods.forecasting.time_axis.dates import NO_DATE, in_year, on_day
from analytics.methods.forecasting.time_axis.naming import COUNTED_FROM, PeriodNames, unit_named
from analytics.methods.forecasting.time_axis.written_dates import ORDERS, full_year

Spelling = Literal["dmy", "mdy", "ymd", "year_month", "year_week", "year_quarter", "numbers"]
SPELLINGS: dict[Spelling, str] = {
    "dmy": "Day first",
    "mdy": "Month first",
    "ymd": "Year first",
    "year_month": "Year and month",
    "year_week": "Year and week",
    "year_quarter": "Year and quarter",
    "numbers": "Numbered periods",
}
PER_YEAR: dict[Spelling, int] = {"year_quarter": 4, "year_month": 12, "year_week": 52}
MOSTLY = 0.8  # a few odd cells do not change what a column is
SAMPLE_SIZE = 40

MARKS = {"H": 2, "S": 2, "Q": 4, "QTR": 4, "QUARTER": 4, "M": 12, "MONTH": 12}
MARKS |= dict.fromkeys(("W", "WK", "WEEK", "CW", "KW"), 52)
MARK = rf"(?P<mark>{'|'.join(MARKS)})"
PART = rf"{MARK}\W*(?P<part>\d\d?)"
YEAR = r"(?P<word>FY|FISCAL(?: YEAR)?|YEAR|YR|Y)?\W*(?P<year>\d{4}|\d\d?)(?:[-/–](?P<next>\d\d|\d{4}))?"
PERIODS = [
    re.compile(pattern)
    for pattern in (
        rf"(?P<part>\d)(?:ST|ND|RD|TH)?\W*{MARK}\W*{YEAR}",
        rf"{YEAR}[\W_]*{PART}",
        rf"{PART}(?:[\W_]+|(?=[FY])|(?=\d{{4}})){YEAR}",
        rf"(?=[FY]|\d{{4}}\W){YEAR}",
    )
]
PAIR = re.compile(r"(\d{4})[-/_ ](\d\d?)|(\d\d?)[-/_ .](\d{4})")
# Marks for provisional, revised and estimated values, and remarks in brackets.
FOOTNOTE = re.compile(r"(?<=\d)\s*(\*+|[PRE]|[(\[].*[)\]])$")


class Times(NamedTuple):
    """When each value was: a date, or the number of a period. NaT or NaN where it does not say."""

    stamps: np.ndarray
    spelling: Spelling | Literal["year"] | None = None
    naming: PeriodNames = PeriodNames()
    alternatives: tuple[Spelling, ...] = ()  # other spellings that fit as well
    is_numeric: bool = False  # plain numbers, which might be amounts instead
    tick: int = 0  # the seconds that the times were rounded to
    fields: tuple[str, ...] = ()  # that the times came from

    def rounded(self, tick: int) -> "Times":
        if not tick:
            return self
        stamps = (self.stamps + np.timedelta64(tick // 2, "s")).astype(f"datetime64[{tick}s]")
        return self._replace(stamps=stamps.astype("datetime64[s]"), tick=tick)

    @property
    def known(self) -> Mask:
        return np.asarray(~np.isnan(self.stamps))

    @property
    def n_distinct(self) -> int:
        return len(pd.unique(self.stamps[self.known]))

    @property
    def is_dated(self) -> bool:
        return self.stamps.dtype.kind == "M"


def read_times(column: pd.Series, name: str = "", spelling: str | None = None) -> Times:
    """Read a column of times. What 202405 means is settled by `spelling`, `name` or the values."""
    if column.dtype.kind == "M":
        return Times(pd.DatetimeIndex(column).tz_localize(None).to_numpy("datetime64[s]"))
    codes, found = pd.factorize(column)
    if column.dtype.kind in "iuf":
        times = _from_numbers(np.asarray(found, np.float64), name, spelling)
    else:
        times = _from_texts([str(text).strip().upper() for text in found], name, spelling)
    nothing = NO_DATE if times.is_dated else np.nan
    return times._replace(stamps=np.append(times.stamps, nothing)[codes])


def sample_of(values: list[str]) -> list[str]:
    return values[:: max(1, len(values) // SAMPLE_SIZE)]


def _from_texts(texts: list[str], name: str, spelling: str | None) -> Times:
    texts = [FOOTNOTE.sub("", text) if len(text) < 24 else text for text in texts]
    sample = sample_of(texts)

    def mostly(matches: Sequence[object]) -> bool:
        return 2 * sum(map(bool, matches)) >= max(len(sample), 1)

    if mostly([_parse_period(text) for text in sample]):
        periods = [_parse_period(text) for text in texts]
        # 2011-12 is a fiscal year only among others like it.
        if mostly([not PAIR.fullmatch(text) for text in sample]) or (
            spelling not in PER_YEAR and np.mean([bool(found) for found in periods]) >= MOSTLY
        ):
            return _from_periods(periods)
    if mostly([PAIR.fullmatch(text) for text in sample]):
        pairs = [PAIR.fullmatch(text) for text in texts]
        years = np.array([int(pair[1] or pair[4]) if pair else np.nan for pair in pairs])
        parts = np.array([int(pair[2] or pair[3]) if pair else np.nan for pair in pairs])
        return _from_parts(years, parts, name, spelling)
    if mostly([written_dates.PATTERN.search(text) for text in sample]):
        orders = [order for order in ORDERS if order == spelling] or list(ORDERS)
        parsed = written_dates.read_dates(pd.Index(texts), orders)
        order, *alternatives = parsed
        return Times(parsed[order], order, alternatives=tuple(alternatives))
    numbers = pd.to_numeric(pd.Index(texts, dtype=object), errors="coerce")
    return _from_numbers(np.asarray(numbers, np.float64), name, spelling)


def _parse_period(text: str) -> Mapping[str, str] | None:
    """The pieces of 2024-W05, Q1 FY24 or 2023/24."""
    match = next(filter(None, (pattern.fullmatch(text) for pattern in PERIODS)), None)
    if not match or (match["next"] and (int(match["year"]) + 1) % 100 != int(match["next"]) % 100):
        return None
    return {"mark": "", "part": "1"} | match.groupdict("")


def _from_periods(periods: list[Mapping[str, str] | None]) -> Times:
    """Times from the commonest kind of period, so that a yearly total among quarters is left out."""
    sizes = [MARKS.get(period["mark"], 1) if period else 0 for period in periods]
    per_year = int(np.bincount(sizes)[1:].argmax()) + 1
    years, parts = np.full((2, len(periods)), np.nan)
    naming = PeriodNames(per_year=per_year)
    for index, period in enumerate(periods):
        if period and sizes[index] == per_year:
            years[index], parts[index] = int(period["year"]), int(period["part"])
            if period["next"] or period["word"].startswith("F"):
                naming = naming._replace(year="span" if period["next"] else "fiscal")
            elif period["word"] and len(period["year"]) < 4:
                naming = naming._replace(year="counted")
                years[index] = COUNTED_FROM + int(period["year"])
    starts = in_year(full_year(years), parts, per_year)
    return Times(starts, "year" if per_year == 1 else None, naming)


def _from_parts(years: Floats, parts: Floats, name: str, spelling: str | None) -> Times:
    """A year and a number, which may count its quarters, months or weeks."""
    named = f"year_{unit_named(name)}"
    plausible = parts[(parts >= 1) & (parts <= 53) & (years >= 1000) & (years < 3000)]
    fitting = [
        key
        for key, size in PER_YEAR.items()
        # Month 13 may be a slip, but a fifth of the rows cannot be.
        if size == 52 or (plausible > size).sum() <= min(0.1 * len(plausible), len(plausible) - 1)
    ]
    # The turn of the year shows how many parts it has.
    is_shown = len(np.unique(years[~np.isnan(parts)])) > 1 or plausible.max(initial=0) >= 12
    possible: list[Spelling] = (
        [key for key in PER_YEAR if key == spelling]
        or [key for key in fitting if key == named]
        or (fitting[:1] if is_shown else ["year_month", "year_week"])
    )
    chosen, *alternatives = possible
    naming = PeriodNames(per_year=PER_YEAR[chosen])
    return Times(in_year(years, parts, naming.per_year), chosen, naming, tuple(alternatives))


def _from_numbers(numbers: Floats, name: str, spelling: str | None) -> Times:
    numbers = np.where(np.abs(numbers) < 1e15, numbers, np.nan)
    present = numbers[~np.isnan(numbers)]
    whole = np.where(numbers == np.floor(numbers), numbers, np.nan)
    if len(present) and spelling != "numbers":
        typical = np.sort(present)[len(present) // 2]
        if 1000 <= typical < 2400 and (present != np.floor(present)).mean() > 1 - MOSTLY:
            times = _from_fractions(numbers, name, spelling)
        else:
            times = _from_whole_numbers(whole, typical, name, spelling)
        if times and times.known.sum() >= MOSTLY * len(present):
            return times._replace(is_numeric=True)
    return Times(whole, "numbers", is_numeric=True)


def _from_whole_numbers(
    numbers: Floats, typical: float, name: str, spelling: str | None
) -> Times | None:
    """Times from whole numbers, whose length tells 2024 from 20241, 202401 and 20240131."""
    unit = unit_named(name)
    if 1000 <= typical < 2400 and (unit == "year" or typical >= 1500 or spelling == "year"):
        return Times(in_year(numbers, 1, 1), "year")
    if 15_000 <= typical < 24_000 and np.isin(numbers % 10, (1, 2, 3, 4)).mean() >= MOSTLY:
        return _from_parts(numbers // 10, numbers % 10, name, "year_quarter")
    if 150_000 <= typical < 240_000:
        return _from_parts(numbers // 100, numbers % 100, name, spelling)
    if 15_000_000 <= typical < 24_000_000:
        return Times(on_day(in_year(numbers // 10_000, numbers // 100 % 100, 12), numbers % 100))
    if unit == "date" and 20_000 <= typical < 70_000:  # a spreadsheet's count of days
        days = np.where(np.abs(numbers) < 1e6, numbers, np.nan).astype("timedelta64[D]")
        return Times(np.datetime64("1899-12-30", "s") + days)
    if unit in ("date", "time") and 1e8 <= typical < 4e9:  # Unix time
        return Times(np.where(np.abs(numbers) < 1e10, numbers, np.nan).astype("datetime64[s]"))
    return None


def _from_fractions(numbers: Floats, name: str, spelling: str | None) -> Times | None:
    """2024.25 for April, as R writes it; or 2024.04, or 2024.2 for the second quarter."""
    years, fractions = np.divmod(numbers, 1)
    for scale, first, tolerance in ((12, 1, 0.045), (10, 0, 1e-6), (100, 0, 1e-6)):
        parts = np.round(fractions * scale)
        if np.nanmax(np.abs(fractions * scale - parts)) <= tolerance:
            return _from_parts(years, parts + first, name, "year_month" if first else spelling)
    return None
