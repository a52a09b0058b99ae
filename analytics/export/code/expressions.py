"""Arithmetic on a row, in a form that both SQL and PMML can be written from.

Arithmetic on a missing value gives a missing value. A test of one fails, and since there is no
"not", a failed test can never turn into a passed one.
"""

from collections.abc import Iterable
from dataclasses import dataclass, field
from math import inf, isfinite, isnan
from typing import Literal, NamedTuple

import pandas as pd

from analytics.dataset.fields import Code, code_text
from analytics.errors import InputError

Operation = Literal[
    "+", "-", "*", "/", "abs", "floor", "ceil", "exp", "ln", "log10", "sqrt",
    "length", "lower", "trim", "substr", "replace",
    "<", "<=", ">", ">=", "=", "!=", "and", "or", "case", "in", "not in", "is null", "is not null",
]  # fmt: skip
BOOLEANS: dict[Code, Code] = {"True": 1, "False": 0}  # as a recipe spells a Boolean field's codes


@dataclass(frozen=True)
class Call:
    operation: Operation
    operands: tuple["Expression", ...]


class Name(NamedTuple):
    """A field of the table, or a value defined earlier."""

    name: str
    is_text: bool = False

    def as_number(self) -> "Name":
        if self.is_text:
            raise Inexpressible(f"{self.name}, which holds text but is used as a number,")
        return self

    def literals(self, codes: Iterable[Code]) -> list[str | float]:
        """Codes as the field holds them. Words can match nothing in a field of numbers."""
        if self.is_text:
            return [code_text(code) for code in codes]
        codes = (BOOLEANS.get(code, code) for code in codes)
        numbers = (pd.to_numeric(c, "coerce") if isinstance(c, str) else c for c in codes)
        return [float(number) for number in numbers if not isnan(number)]

    def is_missing(self) -> Call:
        return call("is null", self)

    def is_in(self, codes: Iterable[Code]) -> "Expression":
        values = self.literals(codes)
        return call("in", self, *values) if values else False

    def is_not_in(self, codes: Iterable[Code]) -> Call:
        values = self.literals(codes)
        return call("not in", self, *values) if values else call("is not null", self)

    def is_within(self, low: float, high: float) -> "Expression":
        """Above `low`, up to and including `high`."""
        if low >= high:
            return False
        if (low, high) == (-inf, inf):
            return call("is not null", self)
        above = low == -inf or call(">", self, float(low))
        return all_of(above, high == inf or call("<=", self, float(high)))

    def clipped(self, low: float, high: float) -> "Expression":
        below = isfinite(low) and call("<", self, float(low))
        above = isfinite(high) and call(">", self, float(high))
        return case([(below, float(low)), (above, float(high))], self)


Expression = Name | Call | float | str | bool | None  # only a position in a text is an int
When = tuple[Expression, Expression]  # a test, and the value if it passes


class Inexpressible(InputError):
    """Raised with the thing that cannot be written, which becomes the subject of the message."""

    def __str__(self) -> str:
        advice = "Use the Python script, or score a file."
        return f"{self.args[0]} cannot be written as SQL or PMML. {advice}"


@dataclass
class Program:
    """The fields that are read, and the values worked out from them, in order."""

    taken: set[str]  # in lower case, so that no two differ in case alone
    inputs: dict[str, Name] = field(default_factory=dict)
    definitions: dict[Name, Expression] = field(default_factory=dict)

    def new_name(self, stem: str) -> str:
        name, copy = stem, 1
        while name.lower() in self.taken:
            name = f"{stem}_{(copy := copy + 1)}"
        self.taken.add(name.lower())
        return name

    def define(self, stem: str, value: Expression, is_text: bool = False) -> Name:
        name = Name(self.new_name(stem[:50]), is_text)
        self.definitions[name] = value
        return name

    def name_of(self, stem: str, value: Expression, is_text: bool = False) -> Name:
        """`define`, unless the value is a name already."""
        return value if isinstance(value, Name) else self.define(stem, value, is_text)


def call(operation: Operation, *operands: Expression) -> Call:
    return Call(operation, operands)


def case(choices: Iterable[When], default: Expression = None) -> Expression:
    """The value beside the first test that passes."""
    parts: list[Expression] = []
    for test, value in choices:
        if test is True:
            default = value
            break
        if test is not False:
            parts += [test, value]
    return call("case", *parts, default) if parts else default


def all_of(*tests: Expression) -> Expression:
    return _join("and", tests, neutral=True)


def any_of(*tests: Expression) -> Expression:
    return _join("or", tests, neutral=False)


def _join(operation: Operation, tests: Iterable[Expression], *, neutral: bool) -> Expression:
    left = [test for test in tests if test is not neutral]
    if any(isinstance(test, bool) for test in left):
        return not neutral
    return call(operation, *left) if len(left) > 1 else left[0] if left else neutral


def total(terms: Iterable[Expression]) -> Expression:
    parts = list(terms)
    if len(parts) > 100:  # databases limit how long a chain may be
        return total(total(parts[start : start + 100]) for start in range(0, len(parts), 100))
    return call("+", *parts) if len(parts) > 1 else parts[0] if parts else 0.0


def dot(weights: Iterable[float], names: Iterable[Name]) -> Expression:
    return total(call("*", *pair) for pair in zip(weights, names, strict=True))


def names_in(expression: Expression) -> set[Name]:
    if isinstance(expression, Call):
        return set().union(*map(names_in, expression.operands))
    return {expression} if isinstance(expression, Name) else set()
