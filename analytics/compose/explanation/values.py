"""A row's own values: as an explanation shows them, and as a person edits them."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from analytics.base.variable import Variable, numbers_of
from analytics.dataset.dataset import Dataset
from analytics.dataset.fields import Code, Field, code_text, enters_as_number
from analytics.dataset.profile import MAX_CLASSES
from analytics.methods.typed_values import read_value
from analytics.words import number

LONGEST_VALUE = 40  # characters


class EditableValue(NamedTuple):
    name: str
    text: str  # empty if it is missing
    choices: dict[str, str]  # labels by code; none if it is typed


def shown_value(field: Field, value: Any) -> str:
    """On one line, and short."""
    if pd.isna(value):
        return "missing"
    if field.level != "continuous" and value in field.value_labels:
        text = field.value_labels[value]
    elif isinstance(value, float) and not value.is_integer():
        text = number(value) if field.level == "continuous" else code_text(value)
    else:
        text = _as_typed(value)
    text = " ".join(text.split())
    return text if len(text) <= LONGEST_VALUE else f"{text[: LONGEST_VALUE - 1]}…"


def is_number(field: Field, column: pd.Series) -> bool:
    """Whether its values are better typed, or shaded, than listed."""
    if column.dtype.kind not in "iufM":
        return False
    return field.level == "continuous" or enters_as_number(field.level, True, column.nunique())


def editable(seen: Dataset, row: Dataset, name: str) -> EditableValue:
    """`seen` holds the rows whose categories are offered, and `row` is one of them."""
    (value,), codes = row.column(name).tolist(), _codes(seen, name)
    choices = dict(zip(map(code_text, codes), seen.field(name).labels(codes), strict=True))
    text = "" if pd.isna(value) else code_text(value) if codes else _as_typed(value)
    return EditableValue(name, text, choices)


def edited(seen: Dataset, row: Dataset, typed: Mapping[str, str]) -> Dataset:
    """The row with these fields' values replaced. An empty text makes one missing."""
    return row.assign_all([(seen.field(name), _read(seen, name, typed[name])) for name in typed])


def _codes(seen: Dataset, name: str) -> list[Code]:
    field, column = seen.field(name), seen.column(name)
    if field.level == "text" or is_number(field, column):
        return []
    found = column.dropna().drop_duplicates()
    return found.sort_values().tolist() if len(found) <= MAX_CLASSES else []


def _as_typed(value: Any) -> str:
    if isinstance(value, pd.Timestamp):
        return str(value.tz_localize(None)).removesuffix(" 00:00:00")
    if isinstance(value, float) and not value.is_integer():
        return f"{value:.{max(7, len(f'{abs(value):.0f}') + 2)}g}"
    return code_text(value)


def _read(seen: Dataset, name: str, text: str) -> Any:
    column = seen.column(name)
    if not text.strip():
        return column.array.take([-1], allow_fill=True)
    if codes := _codes(seen, name):
        variable = Variable(name, tuple(codes), seen.field(name).labels(codes))
        return [codes[variable.index_of(text)]]
    if column.dtype.kind == "M":
        days = read_value(Variable(name, calendar="s"), text, name)
        moment = np.datetime64(round(days * 86_400), "s")
        return pd.DatetimeIndex([moment]).tz_localize(column.dt.tz, True, "shift_forward")
    if column.dtype.kind in "iuf":
        return [read_value(Variable(name), text, name, numbers_of(column, name))]
    return [text]
