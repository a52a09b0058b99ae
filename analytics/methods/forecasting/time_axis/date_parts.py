"""Joins a time that is spread over several fields: year, month and day, or date and hour."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd

from analytics.arrays import Floats
from analytics.dataset.dataset import Dataset
from analytics.errors import Ambiguous, Choice, InputError
from analytics.methods.forecasting.time_axis.dates import MONTH_NAMES, in_year, on_day, ordinals
from analytics.methods.forecasting.time_axis.naming import COUNTED_FROM, PeriodNames, unit_named
from analytics.methods.forecasting.time_axis.spellings import MARKS, MOSTLY, PART, Times
from analytics.methods.forecasting.time_axis.written_dates import clock_times, full_year
from analytics.words import words_of

PER_YEAR = {"half": 2, "quarter": 4, "month": 12, "week": 52}
MAX_VALUES = 400  # a field with more is no part of a year
IN_ORDER = 0.8  # of the steps from row to row are of one week, in a file that runs in order


class YearPart(NamedTuple):
    """A field that numbers the halves, quarters, months or weeks of a year."""

    name: str
    numbers: Floats
    per_year: int
    in_words: bool  # January, not 1


@dataclass(frozen=True)
class TimeJoiner:
    """Combines one field's times with the other fields that refine them."""

    data: Dataset
    names: Sequence[str]  # the fields that may hold parts
    part: str | None  # the one that was chosen to go with the year
    first_month: int | None  # of a fiscal year
    trained: PeriodNames | None = None  # for new rows, which may be too few to show what they are

    def join(self, name: str, times: Times) -> Times:
        """The `times` of one field, made finer by whichever other fields go with it."""
        numbers_periods = times.spelling == "year" or times.naming.per_year
        is_fiscal = {"fy", "fiscal", "financial"} & set(words_of(name))
        if is_fiscal and times.naming.year == "calendar" and numbers_periods:
            times = times._replace(naming=times.naming._replace(year="fiscal"))
        starts = [times._replace(fields=(name,))]
        is_short_year = not times.is_dated and unit_named(name) == "year"
        if times.spelling == "year" or (is_short_year and not (times.stamps >= 100).any()):
            names = [self.part] if self.part else [other for other in self.names if other != name]
            parts = list(filter(None, map(self._year_part, names)))
            parts.sort(key=lambda part: not part.in_words)
            if self.part and not parts:
                raise InputError(f"{self.part} holds no months, quarters or weeks. Choose another.")
            starts = [self._within_year(name, times, part) for part in parts] or starts
        finished = [self._with_clock(self._with_day(start)) for start in starts]
        if len(finished) == 1:
            return finished[0]
        # Months, where weeks tell no more rows apart.
        finished.sort(key=lambda joined: joined.naming.per_year)
        return max(finished, key=lambda joined: (joined.n_distinct, len(joined.fields)))

    def _year_part(self, name: str) -> YearPart | None:
        """The field as a part of the year, if it has words such as Jan or Q1, or a suitable name."""
        column, unit = self.data.column(name), unit_named(name)
        is_named = name == self.part or unit in (*PER_YEAR, "time")
        if column.dtype.kind in "bmM" or (column.dtype.kind in "iuf" and not is_named):
            return None
        codes, values = pd.factorize(column)
        if not 0 < len(values) <= MAX_VALUES:
            return None
        numbers, sizes = np.array([*map(_parse_part, map(str, values)), (np.nan, 0)])[codes].T
        if np.mean(sizes[codes >= 0] > 0) >= MOSTLY:
            per_year = int(np.median(sizes[sizes > 0]))
            in_words = per_year == 12 and any(str(value)[:3].isalpha() for value in values)
            # M1 to M3 may be machines, and H1 and H2 hospitals.
            if is_named or in_words or per_year == 4 or len(values) >= max(per_year / 2, 12):
                numbers[sizes != per_year] = np.nan
                return YearPart(name, numbers, per_year, in_words)
        if not is_named or (unit == "week" and len(values) <= 6 and name != self.part):
            return None  # weeks 1 to 5 are those of a month
        known = self.trained.per_year if self.trained else PER_YEAR.get(unit)
        for size in [known] if known else PER_YEAR.values():
            if np.isin(numbers[codes >= 0], range(1, size + 1 + (size == 52))).mean() >= 0.9:
                return YearPart(name, numbers, size, False)
        return None

    def _within_year(self, name: str, times: Times, part: YearPart) -> Times:
        naming, numbers = times.naming._replace(per_year=part.per_year), part.numbers
        # Years 1, 2, 3 are counted; 98, 99, 0 are of the calendar.
        is_counted = not times.is_dated and not (times.stamps >= 40).any()
        if self.trained:
            is_counted = self.trained.year == "counted"
        if times.is_dated:
            years = np.where(times.known, ordinals(times.stamps, "year") + 1970, np.nan)
        elif is_counted:
            years, naming = times.stamps + COUNTED_FROM, naming._replace(year="counted")
        else:
            years = full_year(times.stamps)
        years = _fill_down(years, numbers)
        if part.per_year == 52 and naming.year == "calendar":
            years = _iso_years(years, numbers)
        of_calendar = part.in_words or words_of(part.name)[:1] == ["month"]
        if naming.year in ("fiscal", "span") and part.per_year == 12 and of_calendar:
            if not self.first_month:
                raise _fiscal_question(name, part.name)
            numbers = np.where(numbers <= 12, (numbers - self.first_month) % 12 + 1, np.nan)
            naming = naming._replace(first_month=self.first_month)
        stamps = in_year(years, numbers, part.per_year)
        return times._replace(stamps=stamps, naming=naming, fields=(name, part.name))

    def _named(self, times: Times, *units: str) -> list[str]:
        """The unused fields that are named after one of these units, if `times` can take them."""
        if not times.is_dated or times.naming.year != "calendar":
            return []
        return [
            name
            for name in self.names
            if unit_named(name) in units and name not in times.fields
            if "week" not in words_of(name) and self.data.column(name).dtype.kind not in "bmM"
        ]

    def _numbers(self, name: str) -> Floats:
        column = self.data.column(name).astype(object)
        return np.asarray(pd.to_numeric(column, errors="coerce"), np.float64)

    def _with_day(self, times: Times) -> Times:
        """Months with the day of the month, or years with the day of the year."""
        in_months = times.naming.per_year == 12
        in_years = times.spelling == "year" and len(times.fields) == 1
        for name in self._named(times, "day") if in_months or in_years else ():
            days = self._numbers(name)
            dates = on_day(times.stamps, days, "month" if in_months else "year")
            mostly_exist = np.isnat(dates).mean() < 1 - MOSTLY
            is_clear = mostly_exist and (days > (7 if in_months else 31)).any()
            if self.trained or is_clear:
                return times._replace(stamps=dates, fields=(*times.fields, name))
        return times

    def _with_clock(self, times: Times) -> Times:
        """Days that have several rows, with the hour or the time of day."""
        for name in self._named(times, "hour", "time"):
            days = times.stamps[times.known]
            if (days != days.astype("datetime64[D]")).any():
                break
            texts = pd.Index(self.data.column(name).astype(str)).str.upper()
            clocks = clock_times(texts.str.replace(r"^(\d+)\.(\d\d)\.", r"\1:\2:", regex=True))
            if np.isnat(clocks).all() and unit_named(name) == "hour":
                hours = self._numbers(name)
                clocks = np.where(np.isin(hours, range(25)), 3600 * hours, np.nan).astype("m8[s]")
            is_clear = 2 * times.n_distinct <= len(days) and np.isnat(clocks).mean() < 1 - MOSTLY
            if self.trained or is_clear:
                return times._replace(stamps=times.stamps + clocks, fields=(*times.fields, name))
        return times


def _fill_down(years: Floats, parts: Floats) -> Floats:
    """Fill in the years where, as in printed tables, each stands only beside its first part."""
    named = years[~np.isnan(years)]
    if np.isnan(years[0]) or 2 * len(named) > len(years) or len(np.unique(named)) < len(named):
        return years
    filled = pd.Series(years).ffill().to_numpy()
    clashes = pd.DataFrame({"year": filled, "part": parts}).dropna().duplicated()
    return years if clashes.any() else filled


def _iso_years(years: Floats, weeks: Floats) -> Floats:
    """Correct the years of ISO weeks: 31 December 2018 is in week 1 of 2019, not of 2018.

    Such a row lies beside the far end of its year, not beside the weeks that are near its own.
    """
    keys = 100 * years + weeks
    starts = np.append(True, keys[1:] != keys[:-1])
    runs = keys[starts]
    step = np.select([weeks == 1, weeks >= 52], [1, -1])
    inwards, far_end = keys + step, 100 * years + np.where(weeks == 1, 52, 1)
    moved = np.zeros(len(keys), np.bool_)

    if np.isin(np.diff(runs), (1, -1)).sum() >= IN_ORDER * (len(runs) - 1):
        padded, run = np.pad(runs, 1), starts.cumsum()
        beside = np.array([padded[run - 1], padded[run + 1]])
        near = (beside == inwards).any(axis=0)
        far = ((beside == far_end) | ((beside == far_end + 1) & (weeks == 1))).any(axis=0)
        moved = far & ~near & np.isin(far_end - step, keys)

    # In any order, it is alone at its end of the year, and missing from the other year.
    alone = ~np.any([np.isin(keys + step * away, keys) for away in range(1, 6)], axis=0)
    lacking = ~np.isin(keys + 100 * step, keys[~moved])
    adjoins = np.isin(far_end - step, keys) | np.isin(inwards + 100 * step, keys)
    return np.asarray(years + step * (moved | (alone & lacking & adjoins)))


def _parse_part(text: str) -> tuple[float, float]:
    """“March” is 3 of 12, “Q1” is 1 of 4, and a bare 5 is 5 of an unknown number, given as 0."""
    text = text.strip().upper().removesuffix(".0").rstrip(".")
    for number, month in enumerate(MONTH_NAMES, 1):
        if len(text) >= 3 and month.upper().startswith(text):
            return number, 12
    if marked := re.fullmatch(PART, text):
        return int(marked["part"]), MARKS[marked["mark"]]
    return (int(text), 0) if text.isdecimal() and len(text) < 4 else (np.nan, 0)


def _fiscal_question(year: str, month: str) -> Ambiguous:
    return Ambiguous(
        f"{year} holds fiscal years, so the order of {month} depends on when they begin. "
        "Give the fiscal year's first month, such as fiscal_start=4 for April.",
        [
            Choice(label=f"From {MONTH_NAMES[first - 1]}", options={"fiscal_start": first})
            for first in (1, 4, 7, 10)
        ],
    )
