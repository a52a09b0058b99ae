"""Reading the values of a field that a person types into a form."""

import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from datetime import datetime, timedelta

import numpy as np

from analytics.arrays import Floats
from analytics.base.variable import Variable
from analytics.errors import InputError
from analytics.numerals import AMOUNT, Quantity, read_number, read_numbers
from analytics.words import quoted

BETWEEN_DATES = re.compile(r"\s*[,;]\s*|\s+(?!\d+:)")  # not the space before a time


def quantity_of(seen: Floats | None) -> Quantity:
    """The likely range of a typed value, and what 25% would mean, from the field's own values."""
    known = np.empty(0) if seen is None else seen[np.isfinite(seen)]
    if not known.size:
        return AMOUNT
    low, high = float(known.min()), float(known.max())
    shares = low >= -1 and high <= 1  # a file's 25% is read as 25
    # A typed value may lie somewhat beyond those seen.
    low, high = min(low / 2, low * 2), max(high / 2, high * 2)
    return Quantity(low, high, percent="share" if shares else "points")


def read_value(variable: Variable, text: str, title: str, seen: Floats | None = None) -> float:
    """A category, a number or a date, coded as the variable's values are.

    `seen` holds values of the field, which settle a number that can be read in two ways.
    """
    if variable.is_category:
        return variable.index_of(text)
    if not variable.calendar:
        return read_number(text, title, quantity_of(seen))
    with suppress(ValueError):
        moment = datetime.fromisoformat(text.strip()).replace(tzinfo=None)
        return (moment - datetime(1970, 1, 1)) / timedelta(days=1)
    raise InputError(f"{title} must be a date such as 2024-12-31, not {quoted(text)}.")


def read_values(
    variable: Variable, text: str, title: str, seen: Floats | None = None
) -> list[float]:
    """Several values typed into one box, such as cut points."""
    if not (variable.is_category or variable.calendar):
        return read_numbers(text, title, quantity_of(seen))
    return [read_value(variable, item, title) for item in BETWEEN_DATES.split(text) if item]


def read_case(inputs: Sequence[Variable], typed: Mapping[str, str], seen: Floats) -> Floats:
    """One row of coded inputs, NaN where nothing was typed. `seen` has a column for each input."""
    row = np.full((1, len(inputs)), np.nan)
    for index, variable in enumerate(inputs):
        if text := typed.get(variable.name, "").strip():
            row[0, index] = read_value(variable, text, variable.name, seen[:, index])
    return row


def as_typed(variable: Variable, value: float) -> str:
    """A cut point as `read_value` reads it."""
    return variable.text(value) if variable.calendar else f"{value:.15g}"
