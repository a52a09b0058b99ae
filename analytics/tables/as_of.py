"""The as-of date: the day on which a prediction is imagined to be made, and what was known by then."""

from collections.abc import Sequence
from datetime import datetime
from typing import Annotated, Any

import pandas as pd
from pydantic import BeforeValidator

from analytics.base.step import TOO_LATE
from analytics.dataset.dataset import Dataset
from analytics.errors import Ambiguous, InputError
from analytics.reading.matching import as_dates
from analytics.words import count, listed, quoted

DAY = pd.Timedelta(days=1)


def _iso_date(given: Any) -> str | None:
    if given is None or not str(given).strip():
        return None
    try:
        moment = datetime.fromisoformat(str(given).strip()).replace(tzinfo=None)
    except ValueError:
        raise ValueError(f"type a date such as 2024-12-31, not {quoted(str(given))}") from None
    return str(moment).removesuffix(" 00:00:00")


IsoDate = Annotated[str | None, BeforeValidator(_iso_date)]


def end_of(as_of: str) -> pd.Timestamp:
    """The first moment that is too late. A day with no time is taken whole."""
    return pd.Timestamp(as_of) + (DAY if len(as_of) == 10 else pd.Timedelta(microseconds=1))


def _date_fields(data: Dataset) -> list[str]:
    return [name for name in data.fields if data.column(name).dtype.kind == "M"]


def only_date(data: Dataset) -> str:
    if len(names := _date_fields(data)) == 1:
        return names[0]
    if not names:
        raise InputError("That needs a field of dates (date), and the table has none.")
    raise Ambiguous(f"Choose which of {listed(names)} says when each row happened (date).")


def latest_date(data: Dataset) -> str:
    """With no as-of date, a summary may hold anything up to this day."""
    return max((day_of(as_dates(data, name).max()) for name in _date_fields(data)), default="")


def day_of(moment: pd.Timestamp) -> str:
    return str(moment)[:10] if pd.notna(moment) else ""


def without_hindsight(data: Dataset, events: Sequence[set[str]]) -> Dataset:
    """Keep out of the inputs whatever was not known on the as-of date of a summary's target.

    `events` names the fields of each side that has several rows for a key.
    """
    target = next((field for field in data.fields.values() if field.after), None)
    if target is None:
        return data
    late = {name for name, field in data.fields.items() if field.until > target.after}
    end, is_labelled = end_of(target.after), data.column(target.name).notna()
    notes = []
    if n_unlabelled := (~is_labelled).sum():
        notes.append(
            f"{target.name} is missing in {count(n_unlabelled, 'row')} with no history up to "
            f"{target.after}. No model learns from those, so trust its scores for such rows less."
        )
    for name in _date_fields(data):
        if name in late:
            continue
        if n_late := ((as_dates(data, name) >= end) & is_labelled).sum():
            late = late.union({name}, *(side for side in events if name in side))
            notes.append(f"{name} is after {target.after} in {count(n_late, 'row')}.")
    late |= {name for name, field in data.fields.items() if late & {*field.made_from}}
    fields = [data.field(name) for name in data.fields if name in late and name != target.name]
    if fields:
        notes.append(
            f"Not inputs, since they hold what happened after {target.after}, which {target.name} is "
            f"about: {listed(field.name for field in fields)}. Summarise them as of that date."
        )
    marked = data.described(*(field.but(role="none", caveat=TOO_LATE) for field in fields))
    return Dataset(marked.frame, marked.fields, (*data.notes, *notes))
