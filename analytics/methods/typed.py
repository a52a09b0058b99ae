"""Values that a person types into a form."""

from contextlib import suppress
from datetime import datetime, timedelta
from math import isfinite

from analytics.base.variable import Variable
from analytics.errors import InputError


def read_number(text: str, title: str) -> float:
    with suppress(ValueError):
        if isfinite(value := float(text)):
            return value
    raise InputError(f"{title} must be a number such as 12.5, not “{text}”.")


def read_value(variable: Variable, text: str, title: str) -> float:
    """A category, a number or a date, coded as the variable's values are."""
    if variable.is_category:
        return variable.place(text)
    if not variable.calendar:
        return read_number(text, title)
    with suppress(ValueError):
        moment = datetime.fromisoformat(text.strip()).replace(tzinfo=None)
        return (moment - datetime(1970, 1, 1)) / timedelta(days=1)
    raise InputError(f"{title} must be a date such as 2024-12-31, not “{text}”.")


def as_typed(variable: Variable, value: float) -> str:
    """A cut point as `read_value` reads it."""
    return variable.text(value) if variable.calendar else f"{value:.15g}"
