"""Missing values: marking where they are, and filling them in."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, Literal, Self

import numpy as np
import pandas as pd

from analytics.arrays import Floats
from analytics.base.cases import Cases
from analytics.base.model import Model
from analytics.base.options import option
from analytics.base.progress import report_progress
from analytics.base.report import Notice
from analytics.base.step import INTO_TARGET, Learned, Step, StepRows
from analytics.base.variable import Variable, numbers_of
from analytics.base.weights import weights_of
from analytics.dataset.dataset import Dataset
from analytics.dataset.fields import Code, Field, code_text
from analytics.dataset.profile import MAX_CLASSES
from analytics.errors import InputError
from analytics.methods.typed_values import quantity_of
from analytics.numerals import number_in
from analytics.prepare.columns import (
    cases_of,
    chosen_fields,
    encode_finite,
    fields_option,
    is_too_incomplete,
    unused_name,
    without_target,
)
from analytics.prepare.counterparts.statistics import (
    sizes_code,
    statistic_code,
    weights_code,
)
from analytics.prepare.counterparts.values import (
    column_code,
    has_long_integers,
    make_numbers,
    short,
    stored_as,
)
from analytics.prepare.learned import ColumnChange, ColumnChanges, step_report, table, warning
from analytics.prepare.statistics import WeightedValues
from analytics.pycode import NoCounterpart, RawCode, Script
from analytics.words import count, listed, number

MIN_TREE_ROWS, MAX_TREE_ROWS, MAX_TREES = 10, 20_000, 200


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
        return _flag_source(name, self.fields) if self.indicators else ()

    def learn(self, train: Dataset, seed: int) -> Learned:
        names = chosen_fields(train, self.fields, train.with_role("input"))
        names, notices = without_target(train, names)
        n_missing = {name: int(train.column(name).isna().sum()) for name in names}
        empty = [name for name in names if n_missing[name] == len(train)]
        if empty and self.method != "constant":
            names = [name for name in names if name not in empty]
            text = f"No training row has a value of {listed(empty)}. Use a constant, or drop it."
            notices.append(warning(text))
        incomplete = [name for name in names if n_missing[name]]
        predictable = [name for name in incomplete if train.field(name).level != "date"]
        trees = TreeImputer.learn(train, predictable if self.method == "tree" else [], seed)
        fills = [self._fill(train, name, name in trees.trees) for name in names]
        rows = [(fill.source, n_missing[fill.source], fill.describe()) for fill in fills]
        notices += _skipped_notice(train, self.fields)
        if incomplete:
            total = sum(n_missing[name] for name in incomplete)
            reading = f"Filled {count(total, 'gap')} in the training rows, in {listed(incomplete)}."
        else:
            reading = (
                "The chosen fields have no gaps in training, but any in other rows will be filled."
            )
        columns = ("Field", "Gaps", "Filled with")
        details = table("Imputed values", columns, sorted(rows, key=lambda row: -row[1]))
        flags = _flags(train, _incomplete_fields(train, self.fields) if self.indicators else [])
        report = step_report(reading, details, notices=notices)
        return Imputed(report, [*flags, *fills], imputer=trees)

    def _fill(self, train: Dataset, name: str, by_tree: bool) -> "Fill":
        field, column = train.field(name), train.column(name)
        is_number = field.level == "continuous"
        if is_too_incomplete(field):
            field = field.but(role="input", caveat="")
        value: Any
        if self.method == "constant":
            value = _constant(field, column, self.value)
        elif is_number and self.method != "mode":
            numbers = WeightedValues.learn(train, name)
            value = numbers.median if self.method == "median" else numbers.moments.mean
        else:
            totals = pd.Series(weights_of(train)).groupby(column.values).sum()
            value = totals.index.tolist()[totals.argmax()]
        return Fill(name, field, value, by_tree)

    def counterpart(
        self, code: Script, learned: "Imputed", before: StepRows, after: StepRows
    ) -> None:
        rows, fills = before.data, [own for own in learned.changes if isinstance(own, Fill)]
        _write_flags(code, learned.changes)
        for fill in fills:
            column = rows.column(fill.source)
            if fill.field.level == "continuous" and column.dtype.kind != "M":
                make_numbers(code, rows, fill.source)
        fills = [fill for fill in fills if rows.column(fill.source).hasnans]
        if not fills:
            code.comment("The chosen fields have no gaps.")
            return
        if self.method != "constant":
            code.training_rows()
        values = {fill.source: self._fill_code(code, fill, before.train) for fill in fills}
        code.write("fills = $values\ndata = data.fillna(fills)", values=values)

    def _fill_code(self, code: Script, fill: "Fill", train: Dataset) -> Any:
        name, column = fill.source, train.column(fill.source)
        values, is_number = column_code(name, "train"), fill.field.level == "continuous"
        if fill.by_tree:
            raise NoCounterpart("scikit-learn's trees would fill the gaps with other values")
        stored = "number" if is_number and column.dtype.kind != "M" else stored_as(column)
        if stored != stored_as(pd.Series([fill.value])) or has_long_integers(column):
            raise NoCounterpart(f"The gaps in {name} are filled with another type of value")
        if self.method == "constant":
            return short(fill.value)
        if is_number and self.method != "mode":
            statistic = "median" if self.method == "median" else "mean"
            return statistic_code(
                code, statistic, values, train, numbers_of(column, name), fill.value
            )
        sizes = pd.Series(weights_of(train)).groupby(column.astype(object).to_numpy()).sum()
        if sizes.idxmax() != fill.value:  # a tie, among categories that have an order of their own
            return fill.value
        if weights_code(train) is None:
            return RawCode(f"{values}.mode()[0]")
        return RawCode(f"{sizes_code(values, train)}.idxmax()")


@dataclass(frozen=True)
class Fill(ColumnChange):
    value: Any  # one for all the missing values, or one for each
    by_tree: bool  # whether a tree's predictions replace `value`

    def apply(self, column: pd.Series) -> pd.Series:
        if self.field.level == "continuous" and column.dtype.kind != "M":
            column = pd.Series(numbers_of(column, self.source), column.index)
        missing = column.isna().to_numpy()
        if not missing.any():
            return column
        if isinstance(column.dtype, pd.CategoricalDtype):  # which keeps the categories' order
            new = pd.Index(np.unique(self.value)).difference(column.cat.categories)
            filled = column.cat.add_categories(new)
            filled[missing] = self.value
            return filled
        is_float = column.dtype == np.float64 and np.asarray(self.value).dtype.kind in "iuf"
        values = column.to_numpy(np.float64 if is_float else object, copy=True)
        values[missing] = self.value
        return pd.Series(values, column.index)

    def describe(self) -> str:
        if self.by_tree:
            return "a tree's prediction"
        is_number = self.field.level == "continuous" and isinstance(self.value, float)
        return number(self.value, 6) if is_number else self.field.labels([self.value])[0]


@dataclass(frozen=True)
class TreeImputer:
    """A CART for each field, which predicts its missing values from the other inputs."""

    variables: tuple[Variable, ...]
    trees: dict[str, Model]
    ranks: dict[str, Floats]  # of ordinal fields taken as numbers

    @classmethod
    def learn(cls, train: Dataset, names: list[str], seed: int) -> Self:
        if len(names) > MAX_TREES:
            raise InputError(
                f"That needs {len(names):,} trees, past the limit of {MAX_TREES}. "
                "Choose fewer fields."
            )
        if not names or len(train) < MIN_TREE_ROWS:
            return cls((), {}, {})
        inputs = set(train.with_role("input"))
        cases, trees, ranks = cases_of(train, inputs.union(names), None, seed), {}, {}
        for done, name in enumerate(names):
            report_progress(done / len(names), f"A tree for {name}")
            if tree := _fit_tree(cases, name, inputs - {name}):
                trees[name] = tree
                if train.field(name).level == "ordinal" and not tree.target.is_category:
                    ranks[name] = np.unique(tree.training.y)
        return cls(cases.inputs, trees, ranks)

    def predict(self, data: Dataset) -> dict[str, Any]:
        """A value for each missing one, by field. Surrogates stand in for any field that `data` lacks."""
        names = [name for name in self.trees if name in data.fields and data.column(name).hasnans]
        if not names:
            return {}
        index_of = {variable.name: index for index, variable in enumerate(self.variables)}
        present = [variable for variable in self.variables if variable.name in data.fields]
        by_field = np.full((len(index_of), len(data)), np.nan)
        by_field[[index_of[variable.name] for variable in present]] = encode_finite(present, data).T
        predicted = {}
        for name in names:
            tree, missing = self.trees[name], np.flatnonzero(data.column(name).isna())
            columns = np.array([index_of[variable.name] for variable in tree.inputs])
            values = tree.estimate(by_field[columns[:, None], missing].T)
            if tree.target.is_category:
                values = pd.Index(tree.target.categories).take(tree.decide(values)).to_numpy()
            elif (ranks := self.ranks.get(name)) is not None:  # a mean may fall between two ranks
                values = ranks[np.searchsorted(ranks[:-1] / 2 + ranks[1:] / 2, values)]
            predicted[name] = values
        return predicted


def _fit_tree(cases: Cases, name: str, inputs: set[str]) -> Model | None:
    from analytics.methods.trees.algorithms.cart import Cart

    index = cases.names.index(name)
    target, known = cases.inputs[index], np.flatnonzero(~np.isnan(cases.x[:, index]))
    if not inputs or len(known) < MIN_TREE_ROWS or len(target.labels) > MAX_CLASSES:
        return None
    if len(known) > MAX_TREE_ROWS:
        known = np.random.default_rng(cases.seed).choice(known, MAX_TREE_ROWS, replace=False)
    rows, others = cases.take(known), [j for j, other in enumerate(cases.names) if other in inputs]
    return Cart(prune_by="misclassification").fit(  # only the predicted class is used
        rows.but(
            x=rows.x.T[others].T,
            y=rows.x[:, index].astype(np.int64 if target.is_category else np.float64),
            inputs=tuple(cases.inputs[j] for j in others),
            target=target,
        )
    )


@dataclass(frozen=True, kw_only=True)
class Imputed(ColumnChanges):
    imputer: TreeImputer

    def transform(self, data: Dataset) -> Dataset:
        predicted = self.imputer.predict(data)
        changes = [
            replace(change, value=predicted.get(change.source, change.value))
            if isinstance(change, Fill)
            else change
            for change in self.changes
        ]
        return ColumnChanges(self.report, changes).transform(data)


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
        return _flag_source(name, self.fields)

    def learn(self, train: Dataset, seed: int) -> Learned:
        flags = _flags(train, chosen_fields(train, self.fields, _incomplete_fields(train, ())))
        made = listed(flag.field.name for flag in flags)
        reading = f"Added {made}." if flags else "No input has any gaps."
        notices = _skipped_notice(train, self.fields)
        return ColumnChanges(step_report(reading, notices=notices), flags)

    def counterpart(
        self, code: Script, learned: ColumnChanges, before: StepRows, after: StepRows
    ) -> None:
        _write_flags(code, learned.changes)
        if not learned.changes:
            code.comment("No input has any gaps.")


def _skipped_notice(train: Dataset, fields: tuple[str, ...]) -> list[Notice]:
    names = (
        [] if fields else [name for name, field in train.fields.items() if is_too_incomplete(field)]
    )
    text = (
        f"Left alone, as too incomplete to be inputs: {listed(names)}. Choose them to include them."
    )
    return [warning(text)] if names else []


def _flag_source(name: str, fields: tuple[str, ...]) -> tuple[str, ...]:
    source = name.removesuffix("_missing")
    return (source,) if source != name and source in (fields or [source]) else ()


def _incomplete_fields(train: Dataset, fields: tuple[str, ...]) -> list[str]:
    """The fields to mark. The target's sources count, as the target may be one of the flags."""
    default = (
        f.name for f in train.fields.values() if f.role == "input" or f.caveat == INTO_TARGET
    )
    return [name for name in chosen_fields(train, fields, default) if train.column(name).hasnans]


def _flags(train: Dataset, names: list[str]) -> list[ColumnChange]:
    labels: dict[Code, str] = {0: "present", 1: "missing"}
    flag = partial(Field, level="flag", value_labels=labels)
    return [MissingFlag(name, flag(name=unused_name(train, f"{name}_missing"))) for name in names]


class MissingFlag(ColumnChange):
    def apply(self, column: pd.Series) -> Any:
        return column.isna().to_numpy(np.int8)


def _write_flags(code: Script, changes: Sequence[ColumnChange]) -> None:
    if names := [change.source for change in changes if isinstance(change, MissingFlag)]:
        code.write(
            """
            for name in $names:
                data[f"{name}_missing"] = data[name].isna().astype(int)
            """,
            names=names,
        )


STEPS = (Impute, MarkMissing)
