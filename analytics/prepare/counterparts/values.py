"""Code for a field's values, as numbers or as text."""

from string import Template
from typing import Any, Literal

import numpy as np
import pandas as pd

from analytics.base.variable import numbers_of
from analytics.dataset.dataset import Dataset
from analytics.dataset.fields import code_text
from analytics.prepare.counterparts.functions import function
from analytics.pycode import NoCounterpart, RawCode, Script, literal

Stored = Literal["text", "number", "flag", "date", "duration"]
BY_KIND: dict[str, Stored] = {"O": "text", "b": "flag", "M": "date", "m": "duration"}
LARGEST = 1e150  # the square of a greater number overflows


class LastDigit(NoCounterpart):
    """A step's result hangs on the last digit of a number that pandas may round differently."""


def expression(template: str, /, **values: Any) -> RawCode:
    """Our own code, in which each `$name` stands for the literal of that value."""
    return RawCode(Template(template).substitute({k: literal(own) for k, own in values.items()}))


def column_code(name: str, table: str = "data") -> RawCode:
    return expression("$table[$name]", table=RawCode(table), name=name)


def stored_as(column: pd.Series) -> Stored:
    """What the script's column holds, since it has no categories."""
    if isinstance(column.dtype, pd.CategoricalDtype):
        categories = pd.Index(column.dtype.categories.tolist())
        return BY_KIND.get(categories.dtype.kind, "number")
    return BY_KIND.get(column.dtype.kind, "number")


def values_in(column: pd.Series) -> list[Any]:
    """Those of these rows alone: a column's categories may include those of sealed rows."""
    return list(column.dropna().unique().tolist())


def numbers_code(code: Script, rows: Dataset, name: str, table: str = "data") -> RawCode:
    """As `numbers_of`, for arithmetic. Each step has its own rule for infinity, and pandas another."""
    if (np.abs(numbers_of(rows.column(name), name)) > LARGEST).any():
        raise NoCounterpart(f"{name} holds infinite or huge values")
    return as_numbers(code, rows.column(name), column_code(name, table))


def as_numbers(code: Script, column: pd.Series, values: str) -> RawCode:
    match stored_as(column):
        case "number":
            return RawCode(values)
        case "text":
            return RawCode(f"pd.to_numeric({values})")
        case "flag":
            return RawCode(f"{values}.astype(float)")
        case "date" if column.dtype.kind == "M":
            in_utc = ".dt.tz_convert(None)" if column.dt.tz else ""
            return RawCode(f"{function(code, 'days')}({values}{in_utc})")
    raise NoCounterpart(f"{column.name} holds neither numbers nor dates")


def make_numbers(code: Script, rows: Dataset, name: str) -> None:
    """Replace a field by its numbers, unless it holds them already."""
    if (numbers := numbers_code(code, rows, name)) != column_code(name):
        code.write("data[$name] = $numbers", name=name, numbers=numbers)


def as_text(code: Script, column: pd.Series, values: str) -> RawCode:
    """As `code_text` writes each value."""
    match stored_as(column):
        case "text":
            return RawCode(values)
        case "flag":
            return RawCode(f'{values}.astype("boolean").astype("str")')
        case "number" if has_long_integers(column):
            return RawCode(f'{values}.astype("str")')
        case "number":
            check_matchable(code, column)
            return RawCode(f"{function(code, 'as_text')}({values})")
    raise NoCounterpart(f"{column.name} holds dates or times, which are taken as text here")


def texts_code(code: Script, rows: Dataset, name: str, table: str = "data") -> RawCode:
    """As `texts_of`, with labels in place of codes."""
    column, labels = rows.column(name), rows.field(name).value_labels
    if column.dtype.kind == "M" and not column.dt.tz and column.equals(column.dt.normalize()):
        return RawCode(f'{column_code(name, table)}.dt.strftime("%Y-%m-%d")')
    texts = as_text(code, column, column_code(name, table))
    if not labels:
        return texts
    shown = {code_text(own): labels.get(own) or code_text(own) for own in values_in(column)}
    if len(set(shown.values())) < len(shown):
        raise NoCounterpart(f"Some codes of {name} share a label")
    changes = {old: new for old, new in sorted(shown.items()) if old != new}
    return expression("$texts.replace($changes)", texts=texts, changes=changes)


def check_matchable(code: Script, column: pd.Series) -> None:
    """Refuse to take as categories such numbers as a mean, whose last digit may differ in pandas."""
    if not code.is_literal and has_long_fractions(column):
        raise LastDigit(f"{column.name} has fractions too long to be matched as categories")


def check_zeros(code: Script, column: pd.Series) -> None:
    """Refuse to compare a 0 that may be rounding error, as is the standard score of a mean."""
    if code.is_literal or column.dtype.kind != "f":
        return
    if (column.abs() < 1e-12).any() and (column < -1e-12).any() and has_long_fractions(column):
        raise LastDigit(f"Rounding error decides which values of {column.name} are above 0")


def has_long_fractions(column: pd.Series) -> bool:
    if column.dtype.kind != "f":
        return False
    return any(own % 1 and float(f"{own:.13g}") != own for own in values_in(column))


def has_long_integers(column: pd.Series) -> bool:
    """Whether it holds whole numbers that a float would round."""
    return column.dtype.kind in "iu" and bool((column.abs() > 2**53).any())


def short(value: Any) -> Any:
    """3.0 as 3."""
    is_whole = isinstance(value, float) and value.is_integer() and abs(value) < 1e15
    return int(value) if is_whole else value
