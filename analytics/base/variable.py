"""How one field turns into numbers: learned from training rows, applied to any."""

from dataclasses import dataclass
from itertools import compress
from typing import Literal, Self

import numpy as np
import pandas as pd

from analytics.arrays import Floats
from analytics.dataset.fields import Code, Field, abridged, code_text, enters_as_number
from analytics.dataset.inference import as_floats
from analytics.errors import InputError
from analytics.words import listed, number

SECONDS_A_DAY = 86_400
MAX_DAYS = 1e7  # a coded value past this is no date


@dataclass(frozen=True)
class Variable:
    """A number stays a number; a category becomes its index in `categories`."""

    name: str
    categories: tuple[Code, ...] = ()
    labels: tuple[str, ...] = ()
    ordered: bool = False
    calendar: Literal["", "D", "s"] = ""  # for a date: whole days, or with times to the second

    @classmethod
    def learn(cls, field: Field, column: pd.Series) -> Self:
        if field.level in ("continuous", "date"):
            if column.dtype.kind != "M":
                return cls(field.name, ordered=True)
            has_times = (numbers_of(column, field.name) % 1 > 0).any()
            return cls(field.name, ordered=True, calendar="s" if has_times else "D")
        if isinstance(column.dtype, pd.CategoricalDtype):
            known = column.dtype.categories.tolist()
            counts = np.bincount(np.add(column.values.codes, 1, dtype=np.intp))[1:]
            codes = list(compress(known, counts.tolist()))
        else:
            codes = sorted(code for code in column.unique().tolist() if not pd.isna(code))
        if enters_as_number(field.level, column.dtype.kind in "iuf", len(codes)):
            return cls(field.name, ordered=True)
        return cls(field.name, tuple(codes), field.short_labels(codes), field.level == "ordinal")

    @property
    def is_category(self) -> bool:
        return bool(self.categories)

    @property
    def value_labels(self) -> dict[Code, str]:
        """The labels of those codes that are not their own label, whole or abridged."""
        pairs = zip(self.categories, self.labels, strict=True)
        return {code: label for code, label in pairs if label != abridged(code_text(code))}

    def encode(self, column: pd.Series) -> Floats:
        """The column as numbers, with NaN for missing values and unseen categories."""
        if not self.is_category:
            return numbers_of(column, self.name)
        if isinstance(column.dtype, pd.CategoricalDtype):
            codes, found = column.array.codes, column.dtype.categories
        else:
            codes, found = column.array.factorize()
        # Matching as text lets the code 1 meet 1.0 and "1" in another file.
        place = {code_text(code): index for index, code in enumerate(self.categories)}
        places = [place.get(code_text(code), np.nan) for code in found.tolist()]
        encoded: Floats = np.array([*places, np.nan]).take(codes)
        return encoded

    def text(self, value: float, digits: int = 4) -> str:
        """A coded value as a person would write it. A date is rounded down to its day or second."""
        if np.isnan(value):
            return "missing"
        if self.is_category:
            return self.labels[int(value)]
        if not self.calendar or abs(value) > MAX_DAYS:
            return number(value, digits)
        moment = np.datetime64(int(np.floor(value * SECONDS_A_DAY + 1e-3)), "s")
        return str(moment.astype(f"M8[{self.calendar}]")).replace("T", " ")

    def index_of(self, category: Code) -> int:
        """The index of a category given by its code or by its label."""
        for names in ([code_text(code) for code in self.categories], list(self.labels)):
            if code_text(category) in names:
                return names.index(code_text(category))
        known = f"Choose from {listed(self.labels)}." if self.labels else "It is a number."
        raise InputError(f"{self.name} has no category “{category}” in the training rows. {known}")


def as_times(column: pd.Series, name: str) -> pd.Series:
    """A field that puts rows in order, as dates or as numbers. Text must spell one or the other."""
    if column.dtype.kind in "biufmM":
        return column
    codes, found = pd.factorize(column)
    texts = pd.Series(found, dtype=object).astype(str)
    times = pd.to_numeric(texts, errors="coerce")
    if times.isna().any():
        times = pd.to_datetime(texts, errors="coerce", format="ISO8601", utc=True)
    if times.isna().any():
        raise InputError(
            f"{name} holds “{texts[times.isna()].iloc[0][:40]}”, which is neither a number nor a date "
            "such as 2024-12-31, so it cannot put the rows in order. Choose another field."
        )
    return pd.Series(times.array.take(codes, allow_fill=True), column.index)


def numbers_of(column: pd.Series, name: str) -> Floats:
    """Dates count days from 1970, and text must spell numbers."""
    if column.dtype.kind in "biuf":
        return as_floats(column)
    if column.dtype.kind == "M":
        # In the column's own unit: nanoseconds reach only the years 1677 to 2262.
        column = column - pd.Timestamp(0, tz=column.dt.tz).as_unit(column.dt.unit)
    if column.dtype.kind == "m":
        column = column / np.timedelta64(1, "D")
    if column.dtype.kind not in "biuf":
        numbers = pd.to_numeric(column.astype(object), errors="coerce")
        wrong = column[numbers.isna() & column.notna()]
        if len(wrong):
            raise InputError(
                f"{name} is used as a number, but it holds “{wrong.iloc[0]}”. "
                "Correct that value, or make the field nominal."
            )
        column = numbers
    return as_floats(column)
