"""Missing values: marking where they are, and filling them in."""

from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
import pandas as pd

from analytics.base.options import option
from analytics.base.report import Notice, Report
from analytics.base.step import INTO_TARGET, Learned, Step
from analytics.base.variable import numbers_of
from analytics.base.weights import weights_of
from analytics.dataset.dataset import Dataset
from analytics.dataset.fields import Code, Field, code_text
from analytics.errors import InputError
from analytics.methods.typed import quantity_of
from analytics.numerals import number_in
from analytics.prepare.columns import (
    Change,
    Changes,
    Numbers,
    chosen,
    fields_option,
    is_gappy,
    spare_target,
    table,
    told,
    unused_name,
)
from analytics.prepare.gap_trees import GapTrees
from analytics.words import count, listed, number


class Impute(Step):
    """Fills in missing values with ones learned from the training rows."""

    key = "impute"
    title = "Impute missing values"
    group = "Clean"

    fields: tuple[str, ...] = fields_option("The fields to fill in.", "every input")
    method: Literal["mean", "median", "mode", "constant", "tree"] = option(
        "mean",
        "Fill with",
        "Categories have no mean or median, so they get the mode. "
        "A tree predicts each gap from the other inputs, never from the target.",
        labels={"tree": "A tree's prediction", "constant": "A constant"},
    )
    value: str = option("0", "Constant", "A number, or a category.", when={"method": "constant"})
    indicators: bool = option(
        False, "Mark the gaps", "Add a flag for each field that had gaps, as a gap may be telling."
    )

    def sources_of(self, name: str) -> tuple[str, ...]:
        return _marked(name, self.fields) if self.indicators else ()

    def learn(self, train: Dataset, seed: int) -> Learned:
        names, notices = spare_target(train, chosen(train, self.fields, train.with_role("input")))
        gaps = {name: int(train.column(name).isna().sum()) for name in names}
        empty = [name for name in names if gaps[name] == len(train)]
        if empty and self.method != "constant":
            names = [name for name in names if name not in empty]
            text = f"No training row has a value of {listed(empty)}. Use a constant, or drop it."
            notices.append(Notice(text=text, warning=True))
        gappy = [name for name in names if gaps[name]]
        predictable = [name for name in gappy if train.field(name).level != "date"]
        trees = GapTrees.learn(train, predictable if self.method == "tree" else [], seed)
        fills = [self._fill(train, name, name in trees.trees) for name in names]
        rows = [(it.field.name, gaps[it.field.name], it.words()) for it in fills]
        notices += _passed_over(train, self.fields)
        reading = (
            "The chosen fields have no gaps in training, but any in other rows will be filled."
        )
        if gappy:
            total = sum(gaps[name] for name in gappy)
            reading = f"Filled {count(total, 'gap')} in the training rows, in {listed(gappy)}."
        columns = ("Field", "Gaps", "Filled with")
        shown = table("Imputed values", columns, sorted(rows, key=lambda row: -row[1]))
        marks = _marks(train, _with_gaps(train, self.fields) if self.indicators else [])
        return Imputed(fills, trees, Changes(marks), told(reading, shown, notices=notices))

    def _fill(self, train: Dataset, name: str, by_tree: bool) -> "Fill":
        field, column = train.field(name), train.column(name)
        is_number = field.level == "continuous"
        if is_gappy(field):
            field = field.but(role="input", caveat="")
        value: Any
        if self.method == "constant":
            value = _constant(field, column, self.value)
        elif is_number and self.method != "mode":
            numbers = Numbers.learn(train, name)
            value = numbers.median if self.method == "median" else numbers.mean
        else:
            totals = pd.Series(weights_of(train)).groupby(column.values).sum()
            value = totals.index.tolist()[totals.argmax()]
        return Fill(field, value, by_tree)


@dataclass(frozen=True)
class Fill:
    field: Field
    value: Any
    tree: bool  # whether a tree predicts its gaps instead

    def apply(self, data: Dataset, fills: Any) -> pd.Series:
        column = data.column(self.field.name)
        if self.field.level == "continuous" and column.dtype.kind != "M":
            column = pd.Series(numbers_of(column, self.field.name), column.index)
        gaps = column.isna().to_numpy()
        if not gaps.any():
            return column
        if isinstance(column.dtype, pd.CategoricalDtype):  # which keeps the categories' order
            new = pd.Index(np.unique(fills)).difference(column.cat.categories)
            filled = column.cat.add_categories(new)
            filled[gaps] = fills
            return filled
        plain = column.dtype == np.float64 and np.asarray(fills).dtype.kind in "iuf"
        values = column.to_numpy(np.float64 if plain else object, copy=True)
        values[gaps] = fills
        return pd.Series(values, column.index)

    def words(self) -> str:
        if self.tree:
            return "a tree's prediction"
        is_number = self.field.level == "continuous" and isinstance(self.value, float)
        return number(self.value, 6) if is_number else self.field.labels([self.value])[0]


@dataclass(frozen=True)
class Imputed(Learned):
    fills: list[Fill]
    trees: GapTrees
    marks: Changes
    report: Report

    def transform(self, data: Dataset) -> Dataset:
        predicted = self.trees.predict(data)
        filled = [
            (it.field, it.apply(data, predicted.get(it.field.name, it.value)))
            for it in self.fills
            if it.field.name in data.fields
        ]
        return self.marks.transform(data).assign_all(filled)

    def describe(self) -> Report:
        return self.report


def _constant(field: Field, column: pd.Series, text: str) -> Code | pd.Timestamp:
    if not text.strip():
        raise InputError("Type the constant to fill in.")
    code = next((code for code, label in field.value_labels.items() if label == text), text)
    if field.level == "date":
        value = pd.to_datetime(text, format="%Y-%m-%d", errors="coerce")
        if pd.isna(value):
            raise InputError(f"{field.name} holds dates, so write the constant as 2024-01-31.")
        return value
    if field.level == "continuous" or column.dtype.kind in "biuf":
        if (value := number_in(str(code), quantity_of(numbers_of(column, field.name)))) is None:
            raise InputError(f"{field.name} holds numbers, so “{text}” cannot fill it.")
        return value
    return code_text(code)


class MarkMissing(Step):
    """Adds a flag that says where a field is missing, since a gap may itself predict the target."""

    key = "mark_missing"
    title = "Missing indicators"
    group = "Clean"

    fields: tuple[str, ...] = fields_option("The fields to mark.", "every input with gaps")

    def sources_of(self, name: str) -> tuple[str, ...]:
        return _marked(name, self.fields)

    def learn(self, train: Dataset, seed: int) -> Learned:
        marks = _marks(train, chosen(train, self.fields, _with_gaps(train, ())))
        made = listed(mark.field.name for mark in marks)
        reading = f"Added {made}." if marks else "No input has any gaps."
        return Changes(marks, told(reading, notices=_passed_over(train, self.fields)))


def _passed_over(train: Dataset, fields: tuple[str, ...]) -> list[Notice]:
    names = [] if fields else [it.name for it in train.fields.values() if is_gappy(it)]
    text = f"Left alone, as too gappy to be inputs: {listed(names)}. Choose them to include them."
    return [Notice(text=text, warning=True)] if names else []


def _marked(name: str, fields: tuple[str, ...]) -> tuple[str, ...]:
    source = name.removesuffix("_missing")
    return (source,) if source != name and source in (fields or [source]) else ()


def _with_gaps(train: Dataset, fields: tuple[str, ...]) -> list[str]:
    """The target's sources count too, since the target may be one of these flags."""
    usual = (
        it.name for it in train.fields.values() if it.role == "input" or it.caveat == INTO_TARGET
    )
    return [name for name in chosen(train, fields, usual) if train.column(name).hasnans]


def _marks(train: Dataset, names: list[str]) -> list[Change]:
    labels: dict[Code, str] = {0: "present", 1: "missing"}
    return [
        Change(
            name,
            Field(name=unused_name(train, f"{name}_missing"), level="flag", value_labels=labels),
            _is_missing,
        )
        for name in names
    ]


def _is_missing(column: pd.Series) -> Any:
    return column.isna().to_numpy(np.int8)


STEPS = (Impute, MarkMissing)
