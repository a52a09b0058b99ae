"""Text given for an option, read as the numbers that the option holds."""

from collections.abc import Mapping
from math import inf
from typing import Any

from analytics.numerals import Percent, Quantity, list_items, number_in, whole_in
from analytics.validation import Expected


def number_within(expected: Expected | None) -> Expected | None:
    """The type of the numbers that an option holds, singly or in lists and mappings, if it does."""
    if expected is None or expected.kind in (int, float):
        return expected
    return number_within(expected.item())


def quantity_for(number: Expected, percent: Percent | None) -> Quantity:
    """Unless `percent` says otherwise, only a number that cannot pass 1 is a share."""
    low = number.bounds.get("ge", number.bounds.get("gt", -inf))
    high = number.bounds.get("le", number.bounds.get("lt", inf))
    return Quantity(low, high, number.kind is int, percent or ("share" if high <= 1 else "refused"))


def with_numbers(value: Any, expected: Expected | None, quantity: Quantity) -> Any:
    """`value` with its text read. What cannot be read stays, for validation to report."""
    if expected is None:
        return value
    if expected.kind is tuple and isinstance(value, str):
        value = list_items(value, quantity)
    if isinstance(value, str):
        digits = value.strip().removesuffix("%") if quantity.percent == "points" else value
        read = whole_in(digits) if quantity.whole else number_in(value, quantity)
        return value if read is None else read
    if expected.kind is dict and isinstance(value, Mapping):
        return {key: with_numbers(item, expected.item(), quantity) for key, item in value.items()}
    if expected.kind is tuple and isinstance(value, list | tuple):
        item_type = expected.item()
        return [with_numbers(item, item_type, quantity) for item in value]
    return value
