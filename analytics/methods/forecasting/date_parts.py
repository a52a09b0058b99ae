"""Joins a time that is spread over several fields: year, month and day, or date and hour."""

import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from analytics.arrays import Floats
from analytics.dataset.dataset import Dataset
from analytics.errors import Ambiguous, Choice, InputError
from analytics.methods.forecasting.dates import MONTH_NAMES, in_year, on_day, ordinals
from analytics.methods.forecasting.naming import COUNTED_FROM, is_fiscal, unit_named, words_of
from analytics.methods.forecasting.spellings import MARKS, MOSTLY, PART, Times
from analytics.methods.forecasting.written_dates import clock_times

PER_YEAR = {"quarter": 4, "month": 12, "week": 52}
MOST_VALUES = 400  # a field with more is no part of a year


class Part(NamedTuple):
    """A field that numbers the quarters, months or weeks of a year."""

    name: str
    numbers: Floats
    per_year: int
    in_words: bool


def completed(
    data: Dataset,
    name: str,
    times: Times,
    usable: Sequence[str],
    part: str | None,
    first_month: int | None,
    per_year: int = 0,
    sure: bool = False,
) -> tuple[tuple[str, ...], Times]:
    """The `times` of one field, made finer by whichever other fields go with it.

    For new rows, which may be too few to show it, `per_year` is known and the fields are `sure`.
    """
    part = usable[0] if sure and usable and per_year > 1 and times.naming.per_year < 2 else part
    fields, others = [name], [other for other in usable if other != name]
    if is_fiscal(name) and times.naming.year == "calendar" and times.spelling in ("year", None):
        if times.spelling or times.naming.per_year:
            times = times._replace(naming=times.naming._replace(year="fiscal"))
    counted = not times.is_dated and unit_named(name) == "year" and times.known.any()
    if times.spelling == "year" or (counted and np.nanmax(times.moments) < 100):
        parts = [
            found
            for other in ([part] if part else others)
            if (found := _part(data, other, bool(part), per_year))
        ]
        if parts:
            finest = max(parts, key=lambda found: (found.per_year, found.in_words))
            fields.append(finest.name)
            times = _within_year(name, times, finest, first_month)
        elif part:
            raise InputError(f"{part} does not hold months, quarters or weeks. Choose another.")
    if times.is_dated and times.naming.year == "calendar":
        for finer in (_with_day, _with_clock):
            if joined := finer(
                data, times, [other for other in others if other not in fields], sure
            ):
                fields.append(joined[0])
                times = times._replace(moments=joined[1])
    return tuple(fields), times


def _part(data: Dataset, name: str, chosen: bool, per_year: int) -> Part | None:
    """Words such as Jan or Q1 speak for themselves. Numbers need a telling name."""
    column, unit = data.column(name), unit_named(name)
    numbers_will_do = chosen or unit in (*PER_YEAR, "time")
    if column.dtype.kind in "bmM" or (column.dtype.kind in "iuf" and not numbers_will_do):
        return None
    codes, found = pd.factorize(column)
    if not 0 < len(found) <= MOST_VALUES:
        return None
    read = np.array([_numbered(str(value)) for value in found] + [(np.nan, np.nan)])[codes]
    numbers, sizes = read[:, 0], read[codes >= 0, 1]
    if np.mean(sizes > 0) >= MOSTLY:
        per_year = int(np.median(sizes[sizes > 0]))
        in_words = per_year == 12 and any(str(value)[:3].isalpha() for value in found)
        return Part(name, np.where(read[:, 1] == per_year, numbers, np.nan), per_year, in_words)
    if not numbers_will_do:
        return None
    per_year = per_year or PER_YEAR.get(unit, 0)
    fitting = [
        size
        for size in ([per_year] if per_year else PER_YEAR.values())
        if np.isin(numbers[codes >= 0], np.arange(1, size + 1 + (size == 52))).mean() >= 0.9
    ]
    in_month = (
        unit == "week" and not chosen and len(found) <= 6 and len(data) > 12
    )  # week 1 to 5 of each month
    return Part(name, numbers, fitting[0], False) if fitting and not in_month else None


def _numbered(text: str) -> tuple[float, float]:
    """“March” is 3 of 12, “Q1” is 1 of 4, and a bare 5 is 5 of nobody knows how many."""
    text = text.strip().upper().removesuffix(".0").rstrip(".")
    for number, month in enumerate(MONTH_NAMES, 1):
        if len(text) >= 3 and month.upper().startswith(text):
            return number, 12
    if marked := re.fullmatch(PART, text):
        # S1 and H2 are as likely to be shops as halves of a year.
        return int(marked["part"]), MARKS[marked["mark"]] * (marked["mark"] != "S")
    return (int(text), 0) if text.isdecimal() and len(text) < 4 else (np.nan, np.nan)


def _within_year(name: str, times: Times, part: Part, first_month: int | None) -> Times:
    naming, numbers = times.naming._replace(per_year=part.per_year), part.numbers
    if times.is_dated:
        years = np.where(times.known, ordinals(times.moments, "year") + 1970, np.nan)
    else:
        years, naming = times.moments + COUNTED_FROM, naming._replace(year="counted")
    numbers_fiscal_months = not part.in_words and "month" not in words_of(part.name)[:1]
    if naming.year in ("fiscal", "span") and part.per_year == 12 and not numbers_fiscal_months:
        if not first_month:
            raise Ambiguous(
                f"{name} holds fiscal years, so the order of {part.name} depends on when they "
                "begin. Give the fiscal year's first month, such as fiscal_start=4 for April.",
                [
                    Choice(label=f"From {MONTH_NAMES[month - 1]}", options={"fiscal_start": month})
                    for month in (1, 4, 7, 10)
                ],
            )
        numbers = np.where(numbers <= 12, (numbers - first_month) % 12 + 1, np.nan)
        naming = naming._replace(first_month=first_month)
    moments = in_year(years, numbers, part.per_year)
    return Times(moments, times.spelling, naming, in_figures=times.in_figures)


def _numbers_named(data: Dataset, names: Sequence[str], unit: str) -> dict[str, Floats]:
    return {
        name: np.asarray(pd.to_numeric(data.column(name).astype(object), errors="coerce"), float)
        for name in names
        if unit_named(name) == unit and "week" not in words_of(name)
    }


def _with_day(
    data: Dataset, times: Times, names: Sequence[str], sure: bool
) -> tuple[str, np.ndarray] | None:
    """Months with the day of the month, or years with the day of the year."""
    if times.naming.per_year != 12 and (times.spelling != "year" or times.naming.per_year > 1):
        return None
    for name, days in _numbers_named(data, names, "day").items():
        in_months = times.naming.per_year == 12
        dates = on_day(times.moments, days, "month" if in_months else "year")
        if sure or (
            (days > (7 if in_months else 31)).any() and np.mean(~np.isnat(dates)) >= MOSTLY
        ):
            return name, dates
    return None


def _with_clock(
    data: Dataset, times: Times, names: Sequence[str], sure: bool
) -> tuple[str, np.ndarray] | None:
    """Days that have several rows, with the hour or the time of day."""
    names = [name for name in names if unit_named(name) in ("hour", "time")]
    days = times.moments[times.known]
    if not names or (days != days.astype("M8[D]")).any():
        return None
    if not sure and 2 * len(np.unique(days)) > len(days):
        return None
    clocks = {
        name: (3600 * np.where(np.isin(hours, range(25)), hours, np.nan)).astype("m8[s]")
        for name, hours in _numbers_named(data, names, "hour").items()
    }
    for name in names:
        if data.column(name).dtype.kind not in "biufmM":
            written = clock_times(pd.Index(data.column(name).astype(str)).str.upper())
            clocks[name] = clocks.get(name, written) if np.isnat(written).all() else written
    for name, clock in clocks.items():
        if np.mean(~np.isnat(clock)) >= MOSTLY:
            return name, times.moments + clock
    return None
