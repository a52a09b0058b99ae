"""Columns in the forms that other programs understand."""

import re
from collections.abc import Callable

import pandas as pd

from analytics.dataset.fields import Field, enters_as_number

PROBABILITY = re.compile(r"(^|_)(p_.+|confidence)$")
PLACES = 4


def rounded(column: pd.Series, cutoff: float | None = None) -> pd.Series:
    """A model's output, to four places if it is a probability, but never across the cut-off."""
    if column.dtype.kind != "f" or not PROBABILITY.search(str(column.name)):
        return column
    short = column.round(PLACES)
    return short if cutoff is None else short.where((short >= cutoff) == (column >= cutoff), column)


def has_whole_days(column: pd.Series) -> bool:
    return bool((column.dropna() == column.dropna().dt.normalize()).all())


def with_labels(column: pd.Series, field: Field, clean: Callable[[str], str] = str) -> pd.Series:
    """Categories as their labels; numbers and dates as they are."""
    column = with_plain_type(column)
    numeric = column.dtype.kind in "biufM"
    if numeric and (
        not field.value_labels or enters_as_number(field.level, True, column.nunique())
    ):
        return column
    indices, codes = pd.factorize(column)
    labels = [clean(label) for label in field.labels(codes.tolist())]
    return pd.Series(pd.array([*labels, None], "str").take(indices))


def with_plain_type(column: pd.Series) -> pd.Series:
    """Without the types that other programs lack: time zones, durations, numeric categories."""
    if column.dtype.kind == "M":
        return column.dt.tz_localize(None)
    if column.dtype.kind == "m":
        return column.dt.total_seconds()
    if isinstance(column.dtype, pd.CategoricalDtype):
        return column.astype(float) if _all_numbers(column.dtype.categories) else column
    return column


def _all_numbers(codes: pd.Index) -> bool:
    return codes.inferred_type in ("integer", "floating", "mixed-integer-float")
