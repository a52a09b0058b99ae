"""Arithmetic on a row, in a form that both SQL and PMML can be written from.

Operations carry PMML's names. Arithmetic on a missing value gives a missing value. A test of one
fails, and since there is no "not", a failed test can never turn into a passed one.
"""

from collections.abc import Iterable
from dataclasses import dataclass, field
from math import inf, isfinite, isnan
from typing import NamedTuple

import pandas as pd

from analytics.dataset.fields import Code, code_text
from analytics.errors import InputError


class Name(NamedTuple):
    """A field of the table, or a value defined earlier."""

    name: str
    is_text: bool = False


@dataclass(frozen=True)
class Call:
    operation: str
    operands: tuple["Expression", ...]


Expression = Name | Call | float | str | bool | None


class Inexpressible(InputError):
    def __init__(self, what: str) -> None:
        super().__init__(what)
        self.what = what

    def __str__(self) -> str:
        return (
            f"{self.what} cannot be written as SQL or PMML. Use the Python script, or score a file."
        )


@dataclass
class Program:
    """The fields that are read, and the values worked out from them, in order."""

    taken: set[str]  # in lower case, since SQL ignores the case of names
    inputs: dict[str, Name] = field(default_factory=dict)
    definitions: dict[Name, Expression] = field(default_factory=dict)

    def unused(self, stem: str) -> str:
        name, copy = stem, 1
        while name.lower() in self.taken:
            name = f"{stem}_{(copy := copy + 1)}"
        self.taken.add(name.lower())
        return name

    def define(self, stem: str, value: Expression, *, is_text: bool = False) -> Name:
        name = Name(self.unused(stem[:50]), is_text)
        self.definitions[name] = value
        return name


def call(operation: str, *operands: Expression) -> Call:
    return Call(operation, operands)


def case(choices: Iterable[tuple[Expression, Expression]], otherwise: Expression) -> Expression:
    """The value beside the first test that passes."""
    parts: list[Expression] = []
    for test, value in choices:
        if test is True:
            otherwise = value
            break
        if test is not False:
            parts += [test, value]
    return call("case", *parts, otherwise) if parts else otherwise


def every(*tests: Expression) -> Expression:
    return _joined("and", tests, neutral=True)


def either(*tests: Expression) -> Expression:
    return _joined("or", tests, neutral=False)


def _joined(operation: str, tests: Iterable[Expression], *, neutral: bool) -> Expression:
    left = [test for test in tests if test is not neutral]
    if any(isinstance(test, bool) for test in left):
        return not neutral
    return call(operation, *left) if len(left) > 1 else left[0] if left else neutral


def total(terms: Iterable[Expression]) -> Expression:
    parts = list(terms)
    if len(parts) > 100:  # databases limit how long a chain may be
        return total(total(parts[start : start + 100]) for start in range(0, len(parts), 100))
    return call("+", *parts) if len(parts) > 1 else parts[0] if parts else 0.0


def literals(field: Name, codes: Iterable[Code]) -> list[Expression]:
    """Codes as the field holds them. Words can match nothing in a field of numbers."""
    if field.is_text:
        return [code_text(code) for code in codes]
    numbers = (pd.to_numeric(it, errors="coerce") if isinstance(it, str) else it for it in codes)
    return [float(it) for it in numbers if not isnan(it)]


def is_missing(value: Name) -> Expression:
    return call("isMissing", value)


def is_in(value: Name, codes: Iterable[Expression]) -> Expression:
    return call("isIn", value, *listed) if (listed := list(codes)) else False


def is_not_in(value: Name, codes: Iterable[Expression]) -> Expression:
    listed = list(codes)
    return call("isNotIn", value, *listed) if listed else call("isNotMissing", value)


def within(value: Name, low: float, high: float) -> Expression:
    """Above `low`, up to and including `high`."""
    if low >= high:
        return False
    if (low, high) == (-inf, inf):
        return call("isNotMissing", value)
    return every(
        low == -inf or call("greaterThan", value, float(low)),
        high == inf or call("lessOrEqual", value, float(high)),
    )


def clipped(value: Name, low: float, high: float) -> Expression:
    below = isfinite(low) and call("lessThan", value, float(low))
    above = isfinite(high) and call("greaterThan", value, float(high))
    return case([(below, float(low)), (above, float(high))], value)


def names_in(expression: Expression) -> set[Name]:
    if isinstance(expression, Call):
        return set().union(*map(names_in, expression.operands))
    return {expression} if isinstance(expression, Name) else set()
