"""Finds the field that says when each row was, or the fields: a year and a month, a day and an hour."""

import re
from collections.abc import Collection, Iterator

import numpy as np
import pandas as pd

from analytics.arrays import Floats, Ints, Mask
from analytics.dataset.dataset import Dataset
from analytics.dataset.inference import IDENTIFIER_NAME, as_floats
from analytics.errors import Ambiguous, Choice, InputError
from analytics.methods.forecasting.time_axis.date_parts import Joiner, RowTimes
from analytics.methods.forecasting.time_axis.naming import unit_named
from analytics.methods.forecasting.time_axis.spellings import (
    MOSTLY,
    SPELLINGS,
    Times,
    read_times,
    sample_of,
)
from analytics.methods.forecasting.time_axis.written_dates import unevenness
from analytics.words import listed

# Where a number under any name may be a time: 2024, 20241, 202401 or 20240131.
YEARS, SCALES = (1700, 2100), (1, 10, 100, 10_000)
TICKS = (60, 300, 600, 900, 1800, 3600)  # seconds between a logger's readings


def find_times(
    data: Dataset,
    others: Collection[str],
    date: str | None = None,
    part: str | None = None,
    spelling: str | None = None,
    first_month: int | None = None,
) -> RowTimes | None:
    """None when nothing looks like time. `others` have another use, and the rest is as chosen."""
    usable = [name for name in data.fields if name not in others]
    joiner = Joiner(data, usable, part, first_month)
    candidates = [
        joiner.joined(name, read_times(data.column(name), name, spelling))
        for name in ([date] if date else [name for name in usable if _may_be_time(data, name)])
    ]
    candidates = [found for found in candidates if date or _is_time(data, found)]
    if not candidates:
        if part:
            raise InputError(f"{part} needs a year. Choose that as the date field (date).")
        return None
    found = _best(candidates)
    _check(data, found)
    return found._replace(times=found.times.rounded(_tick(found.times)))


def times_like(data: Dataset, trained: RowTimes) -> Times:
    """The times of new rows, from the same fields, read in the same way."""
    (name, *others), earlier = trained.fields, trained.times
    alone = read_times(data.column(name), name, earlier.spelling)
    if not alone.known.any():
        return alone
    part = others[0] if others and alone.naming.per_year < earlier.naming.per_year else None
    joiner = Joiner(data, others, part, earlier.naming.first_month, earlier.naming)
    times = joiner.joined(name, alone).times
    if times.is_dated != earlier.is_dated:
        raise InputError(
            f"{listed(trained.fields)} is not written as it was in training. Correct it."
        )
    return times.rounded(earlier.tick)


def looks_like_time(name: str, values: pd.Series) -> bool:
    """From a few values of one field, for choosing what a page opens on."""
    times = read_times(values, name)
    if times.known.sum() < MOSTLY * max(values.count(), 1):
        return False
    if not times.in_figures:
        return True
    if not times.is_dated:
        return _counts_periods(name) and _is_regular(times, fewest=4)
    return bool(unit_named(name)) or _is_regular(times, fewest=5)


def _may_be_time(data: Dataset, name: str) -> bool:
    """A glance, which spares reading every column of a wide table."""
    column = data.column(name)
    if column.dtype.kind in "bm":
        return False
    if column.dtype.kind == "M" or unit_named(name):
        return True
    if column.dtype.kind not in "iuf":
        texts = sample_of([str(value) for value in pd.unique(column.dropna())[:1000]])
        return 2 * sum(bool(re.search(r"\d", text)) for text in texts) >= len(texts) > 0
    numbers: Floats = as_floats(column)
    return not IDENTIFIER_NAME.search(name) and any(
        ((numbers >= YEARS[0] * scale) & (numbers < YEARS[1] * scale)).mean() >= 0.5
        for scale in SCALES
    )


def _counts_periods(name: str) -> bool:
    return bool(unit_named(name)) and len(re.findall(r"[^\W\d_]+", name)) <= 2


def _is_time(data: Dataset, found: RowTimes) -> bool:
    times, name = found.times, found.fields[0]
    known = times.moments[times.known]
    if 2 * len(known) < len(data) or len(known) < 2 or known.min() == known.max():
        return False
    if not times.is_dated:
        return _counts_periods(name) and _is_regular(times, fewest=5)
    if times.in_figures and not unit_named(name):
        has_days = times.spelling is None and len(found.fields) == 1
        return has_days or _is_regular(times, fewest=5)
    return True


def _is_regular(times: Times, fewest: int) -> bool:
    """Evenly spaced, and with about as many rows at each time. Amounts are neither."""
    distinct, rows = np.unique(times.moments[times.known], return_counts=True)
    if len(distinct) < fewest:
        return False
    steps = np.diff(distinct).astype(np.float64)
    even = np.mean(steps < 1.2 * steps.min())
    # The series of a long file may begin at different times, so compare neighbours.
    return bool(even >= 0.7 and np.mean(np.diff(rows) == 0) >= 0.7)


def _tick(times: Times) -> int:
    """The step of a logger whose readings come a few seconds early or late, if this is one."""
    if not times.is_dated:
        return 0
    seconds: Ints = times.moments[times.known].astype(np.int64)
    steps = np.diff(np.sort(seconds))
    steps = steps[steps > 0]
    if len(steps) < 10 or not np.ptp(np.mod(seconds, 60)):
        return 0
    usual = np.median(steps)
    tick = min(TICKS, key=lambda tick: abs(tick - usual))
    if abs(usual - tick) > tick / 10:
        return 0
    errors = (times.rounded(tick).moments - times.moments)[times.known].astype(np.int64)
    return tick if np.mean(abs(errors) <= tick / 10) >= 0.98 else 0


def _best(candidates: list[RowTimes]) -> RowTimes:
    """The finest, provided that the others agree with it on the order of the rows."""
    dated = [found for found in candidates if found.times.is_dated]
    candidates = dated or candidates
    if len(candidates) == 1:
        return candidates[0]
    sizes = {found.fields: found.distinct for found in candidates}

    def merit(found: RowTimes) -> tuple[float, ...]:
        times = found.times
        evenness = -round(unevenness(times.moments)) if times.is_dated else 0
        return sizes[found.fields], evenness, not times.rivals, not times.in_figures

    best = max(candidates, key=merit)
    # Beside a regular calendar, a field of far fewer dates is about something else, such as a shop.
    fewest = sizes[best.fields] / 2 if _is_regular(best.times, fewest=5) else 0
    rivals = [
        found
        for found in candidates
        if sizes[found.fields] > fewest and not _same_order(best.times, found.times)
    ]
    if rivals:
        names = [found.fields[0] for found in (best, *rivals)]
        names = [name for found in candidates if (name := found.fields[0]) in names]
        raise Ambiguous(
            f"{listed(names)} each look like time, and they put the rows in different orders. "
            f"Choose one as the date field, such as date={names[0]!r}.",
            [Choice(label=f"{name} is the time", options={"date": name}) for name in names[:6]],
        )
    return best


def _same_order(first: Times, second: Times) -> bool:
    both = first.known & second.known
    pairs = pd.DataFrame({"first": first.moments[both], "second": second.moments[both]})
    later = pairs.drop_duplicates().sort_values(["first", "second"])["second"].to_numpy()
    return bool((later[1:] < later[:-1]).sum() <= 0.03 * len(later))


def rows_written(data: Dataset, found: RowTimes) -> Mask:
    """The rows that have something in every time field."""
    return np.all([~data.column(name).array.isna() for name in found.fields], axis=0)


def unread_values(data: Dataset, found: RowTimes) -> Iterator[str]:
    """What is written in the rows that have something in every time field, yet no time."""
    rows = data.frame.loc[~found.times.known, list(found.fields)].dropna().drop_duplicates()
    for values in rows.astype(str).sort_values(list(found.fields)).itertuples(index=False):
        yield f"“{' '.join(value.removesuffix('.0') for value in values)}”"


def _check(data: Dataset, found: RowTimes) -> None:
    times, name = found.times, listed(found.fields)
    if times.known.sum() < MOSTLY * rows_written(data, found).sum():
        raise InputError(
            f"{name} does not hold dates or whole numbers throughout: it has "
            f"{listed(unread_values(data, found), 3)}. Write them like 2024-01-31 or JAN 2024, "
            "or choose another date field."
        )
    if times.rivals:
        spellings = [key for key in SPELLINGS if key in (times.spelling, *times.rivals)]
        example = data.column(found.fields[-1]).dropna().astype(str).max()
        meanings = listed((SPELLINGS[key].lower() for key in spellings), joiner="or")
        raise Ambiguous(
            f"“{example}” in {name} may be {meanings}, and the other values do not settle it. "
            f"Choose how dates are written: date_format={listed(map(repr, spellings), joiner='or')}.",
            [Choice(label=SPELLINGS[key], options={"date_format": key}) for key in spellings],
        )
