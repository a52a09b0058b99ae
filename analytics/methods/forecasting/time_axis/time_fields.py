"""Finds the field that says when each row was, or the fields: a year and a month, a day and an hour."""

import re
from collections.abc import Collection, Iterator

import numpy as np
import pandas as pd

from analytics.arrays import Floats, Ints, Mask
from analytics.dataset.dataset import Dataset
from analytics.dataset.inference import IDENTIFIER_NAME, as_floats
from analytics.errors import Ambiguous, Choice, InputError
from analytics.methods.forecasting.time_axis import spellings
from analytics.methods.forecasting.time_axis.date_parts import TimeJoiner
from analytics.methods.forecasting.time_axis.naming import unit_named
from analytics.methods.forecasting.time_axis.spellings import MOSTLY, SPELLINGS, Times, read_times
from analytics.methods.forecasting.time_axis.written_dates import unevenness
from analytics.words import listed

# Where a number under any name may be a time: 2024, 20241, 202401 or 20240131.
YEARS, SCALES = (1700, 2100), (1, 10, 100, 10_000)
LOGGER_STEPS = (60, 300, 600, 900, 1800, 3600)  # seconds between a logger's readings


def find_times(
    data: Dataset,
    others: Collection[str],
    date: str | None,
    part: str | None,
    spelling: str | None,
    first_month: int | None,
) -> Times | None:
    """Each row's time, or None if no field looks like one. The `others` have another use."""
    usable = [name for name in data.fields if name not in others]
    joiner = TimeJoiner(data, usable, part, first_month)
    names = [date] if date else [name for name in usable if _may_be_time(data, name)]
    candidates = [joiner.join(n, read_times(data.column(n), n, spelling)) for n in names]
    candidates = [times for times in candidates if date or _is_time(data, times)]
    if not candidates:
        if part:
            raise InputError(f"{part} needs a year. Choose that as the date field (date).")
        return None
    times = _choose_times(candidates)
    _check(data, times)
    return times.rounded(_logger_step(times))


def times_like(data: Dataset, trained: Times) -> Times:
    """The times of new rows, from the same fields, read in the same way."""
    name, *others = trained.fields
    alone = read_times(data.column(name), name, trained.spelling)
    if not alone.known.any():
        return alone
    part = others[0] if others and alone.naming.per_year < trained.naming.per_year else None
    joiner = TimeJoiner(data, others, part, trained.naming.first_month, trained.naming)
    times = joiner.join(name, alone)
    if times.is_dated != trained.is_dated:
        fields = listed(trained.fields)
        raise InputError(f"{fields} is not written as it was in training. Correct it.")
    return times.rounded(trained.tick)


def looks_like_time(name: str, values: pd.Series) -> bool:
    """Whether a few values of a field look like times, for choosing what a page opens on."""
    times = read_times(values, name)
    if times.known.sum() < MOSTLY * max(values.count(), 1):
        return False
    if not times.is_numeric:
        return True
    if not times.is_dated:
        return _counts_periods(name) and _is_regular(times, min_distinct=4)
    return bool(unit_named(name)) or _is_regular(times)


def _may_be_time(data: Dataset, name: str) -> bool:
    """A quick test, which spares reading every column of a wide table."""
    column = data.column(name)
    if column.dtype.kind in "bm":
        return False
    if column.dtype.kind == "M" or unit_named(name):
        return True
    if column.dtype.kind not in "iuf":
        texts = spellings.sample_of([str(value) for value in pd.unique(column.dropna())[:1000]])
        return 2 * sum(bool(re.search(r"\d", text)) for text in texts) >= len(texts) > 0
    numbers: Floats = as_floats(column)
    return not IDENTIFIER_NAME.search(name) and any(
        ((numbers >= YEARS[0] * scale) & (numbers < YEARS[1] * scale)).mean() >= 0.5
        for scale in SCALES
    )


def _counts_periods(name: str) -> bool:
    return bool(unit_named(name)) and len(re.findall(r"[^\W\d_]+", name)) <= 2


def _is_time(data: Dataset, times: Times) -> bool:
    name, known = times.fields[0], times.stamps[times.known]
    if 2 * len(known) < len(data) or len(known) < 2 or known.min() == known.max():
        return False
    if not times.is_dated:
        return _counts_periods(name) and _is_regular(times)
    if times.is_numeric and not unit_named(name):
        has_days = times.spelling is None and len(times.fields) == 1
        return has_days or _is_regular(times)
    return True


def _is_regular(times: Times, min_distinct: int = 5) -> bool:
    """Whether the times are evenly spaced, with about as many rows at each. Amounts are not."""
    distinct, rows = np.unique(times.stamps[times.known], return_counts=True)
    if len(distinct) < min_distinct:
        return False
    steps = np.diff(distinct).astype(np.float64)
    even = np.mean(steps < 1.2 * steps.min())
    # The series of a long file may begin at different times, so compare neighbours.
    return bool(even >= 0.7 and np.mean(np.diff(rows) == 0) >= 0.7)


def _logger_step(times: Times) -> int:
    """The step of a logger whose readings come a few seconds early or late, if this is one."""
    if not times.is_dated:
        return 0
    seconds: Ints = times.stamps[times.known].astype(np.int64)
    steps = np.diff(np.sort(seconds))
    steps = steps[steps > 0]
    if len(steps) < 10 or not np.ptp(np.mod(seconds, 60)):
        return 0
    usual = np.median(steps)
    tick = min(LOGGER_STEPS, key=lambda tick: abs(tick - usual))
    if abs(usual - tick) > tick / 10:
        return 0
    errors = (times.rounded(tick).stamps - times.stamps)[times.known].astype(np.int64)
    return tick if np.mean(abs(errors) <= tick / 10) >= 0.98 else 0


def _choose_times(candidates: list[Times]) -> Times:
    """The finest times, provided that the others agree with them on the order of the rows."""
    candidates = [times for times in candidates if times.is_dated] or candidates
    if len(candidates) == 1:
        return candidates[0]
    sizes = {times.fields: times.n_distinct for times in candidates}

    def score(times: Times) -> tuple[float, ...]:
        evenness = -round(unevenness(times.stamps)) if times.is_dated else 0
        return sizes[times.fields], evenness, not times.alternatives, not times.is_numeric

    best = max(candidates, key=score)
    # Beside a regular calendar, a field of far fewer dates is about something else, such as a shop.
    small = sizes[best.fields] / 2 if _is_regular(best) else 0
    names = [
        times.fields[0]
        for times in candidates
        if times is best or (sizes[times.fields] > small and not _same_order(best, times))
    ]
    if len(names) > 1:
        raise Ambiguous(
            f"{listed(names)} each look like time, and they put the rows in different orders. "
            f"Choose one as the date field, such as date={names[0]!r}.",
            [Choice(label=f"{name} is the time", options={"date": name}) for name in names[:6]],
        )
    return best


def _same_order(first: Times, second: Times) -> bool:
    both = first.known & second.known
    pairs = pd.DataFrame({"first": first.stamps[both], "second": second.stamps[both]})
    later = pairs.drop_duplicates().sort_values(["first", "second"])["second"].to_numpy()
    return bool((later[1:] < later[:-1]).sum() <= 0.03 * len(later))


def rows_written(data: Dataset, times: Times) -> Mask:
    """The rows that have something in every time field."""
    return np.all([~data.column(name).array.isna() for name in times.fields], axis=0)


def unread_values(data: Dataset, times: Times) -> Iterator[str]:
    """What is written in the rows that have something in every time field, yet no time."""
    rows = data.frame.loc[~times.known, list(times.fields)].dropna().drop_duplicates()
    for values in rows.astype(str).sort_values(list(times.fields)).itertuples(index=False):
        yield f"“{' '.join(value.removesuffix('.0') for value in values)}”"


def _check(data: Dataset, times: Times) -> None:
    name = listed(times.fields)
    if times.known.sum() < MOSTLY * rows_written(data, times).sum():
        raise InputError(
            f"{name} does not hold dates or whole numbers throughout: it has "
            f"{listed(unread_values(data, times), 3)}. Write them like 2024-01-31 or JAN 2024, "
            "or choose another date field."
        )
    if times.alternatives:
        keys = [key for key in SPELLINGS if key in (times.spelling, *times.alternatives)]
        example = data.column(times.fields[-1]).dropna().astype(str).max()
        meanings = listed((SPELLINGS[key].lower() for key in keys), joiner="or")
        raise Ambiguous(
            f"“{example}” in {name} may be {meanings}, and the other values do not settle it. "
            f"Choose how dates are written: date_format={listed(map(repr, keys), joiner='or')}.",
            [Choice(label=SPELLINGS[key], options={"date_format": key}) for key in keys],
        )
