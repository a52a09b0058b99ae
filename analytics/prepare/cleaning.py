"""Removing what should not be there: fields, repeated rows, codes for "unknown", and outliers."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Literal

import numpy as np
import pandas as pd

from analytics.arrays import Floats, Ints, Mask
from analytics.base.options import BETWEEN_ITEMS, option
from analytics.base.report import Notice, Report
from analytics.base.step import Learned, Step
from analytics.base.variable import numbers_of
from analytics.dataset.dataset import Dataset
from analytics.dataset.fields import Field, code_text
from analytics.errors import InputError
from analytics.numerals import codes_in
from analytics.prepare.columns import (
    NUMBERS,
    Change,
    Changes,
    Numbers,
    chosen,
    fields_option,
    spare_target,
    table,
    told,
)
from analytics.reading.parsing.numbers import typed_number
from analytics.words import count, listed

DEFAULT_REACH = {"sd": 3.0, "iqr": 1.5}


class DropFields(Step):
    """Removes fields, such as those that would not be known when a prediction is needed."""

    key = "drop_fields"
    title = "Drop fields"
    group = "Clean"
    example = {"fields": ["visits"]}

    fields: tuple[str, ...] = fields_option("The fields to remove.")

    def learn(self, train: Dataset, seed: int) -> Learned:
        names = chosen(train, self.fields)
        for name in names:
            if train.field(name).role == "target":
                raise InputError(f"{name} is the target. Keep it, or choose another target.")
        if len(names) == len(train.fields):
            raise InputError("That is every field. Keep at least one.")
        return Dropped(names)


@dataclass(frozen=True)
class Dropped(Learned):
    names: list[str]

    def transform(self, data: Dataset) -> Dataset:
        return data.select(name for name in data.fields if name not in self.names)

    def describe(self) -> Report:
        return told(f"Dropped {listed(self.names)}.")


class RemoveDuplicates(Step):
    """Keeps the first of each set of identical rows, so that no row both trains and tests."""

    key = "remove_duplicates"
    title = "Remove duplicates"
    group = "Clean"

    fields: tuple[str, ...] = fields_option(
        "Rows that agree on all of these are duplicates.", "every field"
    )

    def learn(self, train: Dataset, seed: int) -> Learned:
        return Distinct(chosen(train, self.fields, compared_fields(train)))


def compared_fields(data: Dataset) -> list[str]:
    return [name for name, field in data.fields.items() if field.role != "partition"]


def repeats(frame: pd.DataFrame) -> Mask:
    """Which rows repeat an earlier one. A column or two usually shows most rows to be unique."""
    suspects = np.arange(len(frame))
    for _, column in frame.select_dtypes("number").iloc[:, :3].items():
        suspects = suspects[column.iloc[suspects].duplicated(keep=False)]
    found = np.zeros(len(frame), np.bool_)
    found[suspects] = frame.iloc[suspects].duplicated()
    return found


@dataclass(frozen=True)
class Distinct(Learned):
    names: list[str]

    def keeps(self, data: Dataset) -> Mask:
        return ~repeats(data.frame[self.names])

    def describe(self) -> Report:
        return told(f"Of the rows that agree on {listed(self.names)}, the first is kept.")


class MakeMissing(Step):
    """Turns values that really mean unknown, such as an income of 0 or an age of 999, into gaps."""

    key = "make_missing"
    title = "Make values missing"
    group = "Clean"
    example = {"fields": ["visits", "region"], "values": ["0", "west"]}

    fields: tuple[str, ...] = fields_option("The fields to correct.")
    values: tuple[str, ...] = option(
        (),
        "Values",
        "Numbers, categories or dates such as 9999-12-31, with commas between.",
        separator=BETWEEN_ITEMS,
    )
    below: float | None = option(None, "Anything below", "The least true value.", blank="no limit")
    above: float | None = option(None, "Anything above", "The most true value.", blank="no limit")

    def learn(self, train: Dataset, seed: int) -> Learned:
        names = chosen(train, self.fields)
        if not self.values and self.below is None and self.above is None:
            raise InputError("Give some values, or a limit.")
        step = self.but(values=self._separate_values(train, names))
        changes = [
            Change(it, train.field(it), partial(step._blank, train.field(it))) for it in names
        ]
        hits = {it: int(step._matches(train.field(it), train.column(it)).sum()) for it in names}
        reading = f"{count(sum(hits.values()), 'value')} in the training rows became missing."
        shown = table("Values made missing", ("Field", "Training rows"), list(hits.items()))
        return Changes(changes, told(reading, shown))

    def _separate_values(self, train: Dataset, names: Sequence[str]) -> tuple[str, ...]:
        def occurs(text: str) -> bool:
            step = MakeMissing(values=(text,))
            return any(step._matches(train.field(name), train.column(name)).any() for name in names)

        return tuple(item for text in self.values for item in codes_in(text, occurs))

    def _matches(self, field: Field, column: pd.Series) -> Mask:
        codes = [code for code, label in field.value_labels.items() if label in self.values]
        texts = [*self.values, *map(code_text, codes)]
        if column.dtype.kind in "iuf":
            matches = column.isin(pd.Series(map(typed_number, texts), dtype=float).dropna())
        else:
            found = column.dropna().unique().tolist()
            matches = column.isin(
                [code for code in found if code_text(code).removesuffix(" 00:00:00") in texts]
            )
        if self.below is not None:
            matches |= numbers_of(column, field.name) < self.below
        if self.above is not None:
            matches |= numbers_of(column, field.name) > self.above
        return np.asarray(matches, np.bool_)

    def _blank(self, field: Field, column: pd.Series) -> pd.Series:
        return column.mask(self._matches(field, column))


class Outliers(Step):
    """Reins in values far from the rest, which would otherwise pull a model towards them."""

    key = "outliers"
    title = "Bound or drop outliers"
    group = "Clean"

    fields: tuple[str, ...] = fields_option(
        "The fields to check.", "every continuous input", levels=NUMBERS
    )
    action: Literal["bound", "drop", "missing"] = option(
        "bound",
        "Outliers are",
        "Dropping touches training rows only: a model is still tested on the awkward cases.",
        labels={"bound": "Set to the limit", "drop": "Dropped", "missing": "Made missing"},
    )
    rule: Literal["sd", "iqr"] = option(
        "sd",
        "Measured in",
        "Standard deviations from the mean, or interquartile ranges beyond the quartiles.",
        labels={"sd": "SDs", "iqr": "IQRs"},
    )
    reach: float | None = option(
        None, "Limit", "How many of those units away.", gt=0, blank="3 SDs or 1.5 IQRs"
    )

    def learn(self, train: Dataset, seed: int) -> Learned:
        inputs = (it for it in train.with_role("input") if train.field(it).level == "continuous")
        names = chosen(train, self.fields, inputs)
        names, notices = (names, []) if self.action == "drop" else spare_target(train, names)
        limits, rows = {}, []
        for name in names:
            low, high = self._limits(Numbers.learn(train, name))
            if low == high:
                notices.append(Notice(text=f"{name} left unchanged: its values hardly vary."))
                continue
            limits[name], values = (low, high), numbers_of(train.column(name), name)
            rows.append((name, low, high, int((values < low).sum()), int((values > high).sum())))
        outside = sum(row[3] + row[4] for row in rows)
        report = told(
            f"Found {count(outside, 'value')} beyond the limits in the training rows.",
            table("Outlier limits", ("Field", "Lower", "Upper", "Too low", "Too high"), rows),
            notices=notices,
        )
        if self.action == "drop":
            return Trimmed(limits, report)
        changes = [Change(it, train.field(it), partial(self._mend, *limits[it])) for it in limits]
        return Changes(changes, report)

    def _limits(self, numbers: Numbers) -> tuple[float, float]:
        reach = self.reach or DEFAULT_REACH[self.rule]
        if self.rule == "sd":
            return numbers.mean - reach * numbers.sd, numbers.mean + reach * numbers.sd
        low, high = numbers.distribution.quantiles([0.25, 0.75]).tolist()
        return low - reach * (high - low), high + reach * (high - low)

    def _mend(self, low: float, high: float, column: pd.Series) -> Floats:
        values = numbers_of(column, str(column.name))
        bounded = values.clip(low, high)
        return bounded if self.action == "bound" else np.where(bounded == values, values, np.nan)


@dataclass(frozen=True)
class Trimmed(Learned):
    limits: dict[str, tuple[float, float]]
    report: Report

    def resample(self, train: Dataset) -> Ints:
        outside = np.zeros(len(train), np.bool_)
        for name, (low, high) in self.limits.items():
            values = numbers_of(train.column(name), name)
            outside |= (values < low) | (values > high)
        return np.flatnonzero(~outside)

    def describe(self) -> Report:
        return self.report


STEPS = (DropFields, RemoveDuplicates, MakeMissing, Outliers)
