"""Tidying: dropping and renaming fields; removing repeated rows, "unknown" codes and outliers."""

import math
from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np
import pandas as pd
import pydantic

from analytics.arrays import Floats, Ints, Mask
from analytics.base.options import BETWEEN_ITEMS, option
from analytics.base.report import Notice
from analytics.base.step import Learned, Lineage, Step, StepRows
from analytics.base.variable import numbers_of
from analytics.dataset.dataset import Dataset
from analytics.dataset.fields import code_text
from analytics.dataset.inference import as_floats
from analytics.errors import InputError
from analytics.numerals import codes_in
from analytics.prepare.columns import (
    NUMBERS,
    chosen_fields,
    fields_option,
    unused_name,
    with_codes,
    without_target,
)
from analytics.prepare.counterparts.statistics import (
    formula_for,
    is_at,
    quartiles_code,
)
from analytics.prepare.counterparts.values import (
    as_numbers,
    column_code,
    expression,
    has_long_integers,
    make_numbers,
    numbers_code,
    short,
    values_in,
)
from analytics.prepare.learned import ColumnChange, ColumnChanges, LearnedStep, step_report, table
from analytics.prepare.statistics import WeightedValues
from analytics.pycode import NoCounterpart, RawCode, Script, call
from analytics.reading.parsing.numbers import typed_number
from analytics.stats.cuts import are_whole
from analytics.words import count, listed

DEFAULT_REACH = {"sd": 3.0, "iqr": 1.5}


class DropFields(Step):
    """Removes fields, such as those that would not be known when a prediction is needed."""

    key = "drop_fields"
    title = "Drop fields"
    group = "Clean"
    example = {"fields": ["visits"]}

    fields: tuple[str, ...] = fields_option("The fields to remove.")

    def learns(self) -> bool:
        return False

    def learn(self, train: Dataset, seed: int) -> Learned:
        names = chosen_fields(train, self.fields)
        for name in names:
            if train.field(name).role == "target":
                raise InputError(f"{name} is the target. Keep it, or choose another target.")
        if len(names) == len(train.fields):
            raise InputError("That is every field. Keep at least one.")
        return DroppedFields(step_report(f"Dropped {listed(names)}."), names)

    def counterpart(
        self, code: Script, learned: "DroppedFields", before: StepRows, after: StepRows
    ) -> None:
        code.write("data = data.drop(columns=$names)", names=learned.names)


@dataclass(frozen=True)
class DroppedFields(LearnedStep):
    names: list[str]

    def transform(self, data: Dataset) -> Dataset:
        return data.select(name for name in data.fields if name not in self.names)


class Rename(Step):
    """Gives fields new names. Each keeps its values, labels, level and role."""

    key = "rename"
    title = "Rename fields"
    group = "Clean"
    example = {"names": {"visits": "calls"}}

    names: dict[str, str] = option({}, "New names", "Empty keeps the name.", widget="per_field")

    @pydantic.field_validator("names")
    @classmethod
    def _only_changes(cls, names: dict[str, str]) -> dict[str, str]:
        return {old: new.strip() for old, new in names.items() if new.strip() not in ("", old)}

    def unset_option(self) -> str:
        return "" if self.names else "Give a field a new name."

    def learns(self) -> bool:
        return False

    def made_from(self) -> Lineage:
        return {new: (old,) for old, new in self.names.items()}

    def learn(self, train: Dataset, seed: int) -> Learned:
        if lacking := self.unset_option():
            raise InputError(lacking)
        taken: set[str] = set()
        for old in chosen_fields(train, self.names):
            taken.add(unused_name(train, self.names[old], taken))
        changes = listed(f"{old} is now {new}" for old, new in self.names.items())
        return RenamedFields(step_report(f"{changes}."), self.names)

    def counterpart(
        self, code: Script, learned: Learned, before: StepRows, after: StepRows
    ) -> None:
        code.write("data = data.rename(columns=$names)", names=self.names)


@dataclass(frozen=True)
class RenamedFields(LearnedStep):
    names: dict[str, str]  # by the old name

    def transform(self, data: Dataset) -> Dataset:
        # Rows to be scored may happen to have a field of a new name already.
        replaced = {new for old, new in self.names.items() if old in data.fields}
        names = {old: self.names.get(old, old) for old in data.fields if old not in replaced}
        return replace(
            data,
            frame=data.frame[list(names)].set_axis(list(names.values()), axis=1),
            fields={new: data.fields[old].but(name=new) for old, new in names.items()},
            missing_text={
                names[old]: text for old, text in data.missing_text.items() if old in names
            },
        )


class RemoveDuplicates(Step):
    """Keeps the first of each set of identical rows, so that no row both trains and tests."""

    key = "remove_duplicates"
    title = "Remove duplicates"
    group = "Clean"

    fields: tuple[str, ...] = fields_option(
        "Rows that agree on all of these are duplicates.", "every field"
    )

    def learns(self) -> bool:
        return False

    def learn(self, train: Dataset, seed: int) -> Learned:
        names = chosen_fields(train, self.fields, compared_fields(train))
        report = step_report(f"Of the rows that agree on {listed(names)}, the first is kept.")
        return DistinctRows(report, names)

    def counterpart(
        self, code: Script, learned: "DistinctRows", before: StepRows, after: StepRows
    ) -> None:
        kept = before.data.frame.index[learned.keeps(before.data)]
        if not kept.equals(after.data.frame.index):
            raise NoCounterpart(
                "Duplicates are sought among all rows, before any is sealed or resampled"
            )
        is_all = set(learned.names) == before.data.fields.keys()
        others = expression("data.columns.drop($part)", part=code.part_field)
        names = others if is_all and code.part_field else None if is_all else learned.names
        code.write("data = $kept", kept=call("data.drop_duplicates", *[names] * bool(names)))


def compared_fields(data: Dataset) -> list[str]:
    return [name for name, field in data.fields.items() if field.role != "partition"]


SUMMED_FIELDS = 16  # enough to tell nearly all rows apart


def is_duplicate(frame: pd.DataFrame) -> Mask:
    """Which rows repeat an earlier one. Ruling most out first beats pandas tenfold on a large table."""
    # Equal rows have equal weighted sums, and other rows seldom do.
    sums = np.zeros(len(frame))
    with np.errstate(over="ignore", invalid="ignore"):
        for _, column in frame.iloc[:, :SUMMED_FIELDS].items():
            if isinstance(column.dtype, pd.CategoricalDtype):
                sums = sums * math.e + column.array.codes
            elif column.dtype.kind in "biuf":
                values = as_floats(column)
                sums = sums * math.e + np.where(np.isnan(values), np.pi, values)
    candidates = np.flatnonzero(pd.Series(sums).duplicated(keep=False))
    found = np.zeros(len(frame), np.bool_)
    found[candidates] = frame.iloc[candidates].duplicated()
    return found


@dataclass(frozen=True)
class DistinctRows(LearnedStep):
    names: list[str]

    def keeps(self, data: Dataset) -> Mask:
        return ~is_duplicate(data.frame[self.names])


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

    def learns(self) -> bool:
        return False

    def learn(self, train: Dataset, seed: int) -> Learned:
        names = chosen_fields(train, self.fields)
        if not self.values and self.below is None and self.above is None:
            raise InputError("Give some values, or a limit.")

        def occurs(text: str) -> bool:
            trials = (ToMissing(name, train.field(name), (text,)) for name in names)
            return any(trial.matches(train.column(trial.source)).any() for trial in trials)

        values = tuple(code for text in self.values for code in codes_in(text, occurs))
        changes, counts = [], {}
        for name in names:
            changes.append(ToMissing(name, train.field(name), values, self.below, self.above))
            counts[name] = int(changes[-1].matches(train.column(name)).sum())
        reading = f"{count(sum(counts.values()), 'value')} in the training rows became missing."
        details = table("Values made missing", ("Field", "Training rows"), counts.items())
        return ColumnChanges(step_report(reading, details), changes)

    def counterpart(
        self, code: Script, learned: ColumnChanges, before: StepRows, after: StepRows
    ) -> None:
        for change in learned.changes:
            assert isinstance(change, ToMissing)
            name, column = change.source, before.data.column(change.source)
            values, tests = column_code(name), []
            if codes := change.codes(column):
                tests.append(expression("$values.isin($codes)", values=values, codes=codes))
            for sign, limit in (("<", self.below), (">", self.above)):
                if limit is not None:
                    numbers = as_numbers(code, column, values)
                    tests.append(
                        expression(f"($numbers {sign} $limit)", numbers=numbers, limit=short(limit))
                    )
            if not tests:
                code.comment(f"No row has such a value of {name}.")
                continue
            if has_long_integers(column):
                raise NoCounterpart(f"A gap would round the long numbers in {name}")
            code.write("is_unknown = $test", test=RawCode(" | ".join(tests)))
            code.write("$values = $values.mask(is_unknown)", values=values)


@dataclass(frozen=True)
class ToMissing(ColumnChange):
    """Makes these values missing, and any beyond the limits."""

    values: tuple[str, ...] = ()  # codes or labels
    below: float | None = None
    above: float | None = None

    def apply(self, column: pd.Series) -> pd.Series:
        return column.mask(self.matches(column))

    def codes(self, column: pd.Series) -> list[Any]:
        """What the typed values stand for in this column."""
        texts = with_codes(self.field, self.values)
        if column.dtype.kind in "iuf":
            numbers = pd.Series(map(typed_number, texts), dtype=float).dropna()
            return [short(number) for number in numbers]
        found = values_in(column)
        return [code for code in found if code_text(code).removesuffix(" 00:00:00") in texts]

    def matches(self, column: pd.Series) -> Mask:
        codes = self.codes(column)
        matches = column.isin(
            pd.Series(codes, dtype=float) if column.dtype.kind in "iuf" else codes
        )
        if self.below is not None:
            matches |= numbers_of(column, self.source) < self.below
        if self.above is not None:
            matches |= numbers_of(column, self.source) > self.above
        return np.asarray(matches, np.bool_)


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
        inputs = train.with_role("input")
        continuous = (name for name in inputs if train.field(name).level == "continuous")
        names = chosen_fields(train, self.fields, continuous)
        names, notices = (names, []) if self.action == "drop" else without_target(train, names)
        bounds, rows = [], []
        for name in names:
            low, high = self._limits(WeightedValues.learn(train, name))
            if low == high:
                notices.append(Notice(text=f"{name} left unchanged: its values hardly vary."))
                continue
            bounds.append(OutlierBounds(name, train.field(name), low, high, self.action == "bound"))
            values = numbers_of(train.column(name), name)
            rows.append((name, low, high, int((values < low).sum()), int((values > high).sum())))
        outside = sum(row[3] + row[4] for row in rows)
        report = step_report(
            f"Found {count(outside, 'value')} beyond the limits in the training rows.",
            table("Outlier limits", ("Field", "Lower", "Upper", "Too low", "Too high"), rows),
            notices=notices,
        )
        return (TrimmedRows if self.action == "drop" else ColumnChanges)(report, bounds)

    def _limits(self, numbers: WeightedValues) -> tuple[float, float]:
        reach = self.reach or DEFAULT_REACH[self.rule]
        if self.rule == "sd":
            mean, sd, _ = numbers.moments
            return mean - reach * sd, mean + reach * sd
        low, high = numbers.distribution.quantiles([0.25, 0.75]).tolist()
        return low - reach * (high - low), high + reach * (high - low)

    def counterpart(
        self, code: Script, learned: Learned, before: StepRows, after: StepRows
    ) -> None:
        assert isinstance(learned, TrimmedRows | ColumnChanges)
        changes = learned.bounds if isinstance(learned, TrimmedRows) else learned.changes
        limits = {
            own.source: (own.low, own.high) for own in changes if isinstance(own, OutlierBounds)
        }
        if not limits:
            code.comment("There is no field that varies enough to have outliers.")
            return
        for name in limits:
            if self.action == "drop" and numbers_code(code, before.data, name) != column_code(name):
                raise NoCounterpart(f"{name} is not stored as numbers")
            make_numbers(code, before.data, name)
        code.training_rows()
        if self.action == "drop":
            code.write("outliers = pd.Series(False, train.index)")
        if not code.is_literal and all(
            self._can_learn(before, name, own) for name, own in limits.items()
        ):
            self._write_limits(code, list(limits), before.train)
        else:
            code.comment("The limits that the training rows give, to the last digit.")
            code.write("limits = $limits\nfor name, (low, high) in limits.items():", limits=limits)
        if self.action == "drop":
            code.write(
                """
                    outliers |= (train[name] < low) | (train[name] > high)
                data = data.drop(train.index[outliers])  # the held-out rows all stay
                """
            )
        else:
            change = {"bound": "clip(low, high)", "missing": "where(data[name].between(low, high))"}
            code.write("$line", line=RawCode(f"    data[name] = data[name].{change[self.action]}"))

    def _can_learn(self, rows: StepRows, name: str, limits: tuple[float, float]) -> bool:
        """Whether the script's own limits, which may differ in the last digit, will do as ours."""
        numbers = numbers_of(rows.data.column(name), name)
        if self.rule == "iqr" and are_whole(numbers):
            return True
        return (
            not is_at(numbers, limits) and WeightedValues.learn(rows.train, name).weights.sum() > 1
        )

    def _write_limits(self, code: Script, names: list[str], train: Dataset) -> None:
        reach = short(self.reach or DEFAULT_REACH[self.rule])
        if self.rule == "sd":
            mean, sd = (formula_for(code, own, "train[name]", train) for own in ("mean", "std"))
            template = """
                for name in $names:
                    mean = $mean
                    sd = $sd
                    low, high = mean - $reach * sd, mean + $reach * sd
                """
            code.write(template, names=names, mean=mean, sd=sd, reach=reach)
        else:
            template = """
                for name in $names:
                    q1, q3 = $quartiles
                    low, high = q1 - $reach * (q3 - q1), q3 + $reach * (q3 - q1)
                """
            quartiles = quartiles_code(code, "train[name]", train)
            code.write(template, names=names, quartiles=quartiles, reach=reach)


@dataclass(frozen=True)
class OutlierBounds(ColumnChange):
    low: float
    high: float
    clip: bool  # or else outliers become missing

    def apply(self, column: pd.Series) -> Floats:
        values = numbers_of(column, self.source)
        clipped = values.clip(self.low, self.high)
        return clipped if self.clip else np.where(clipped == values, values, np.nan)


@dataclass(frozen=True)
class TrimmedRows(LearnedStep):
    bounds: list[OutlierBounds]

    def resample(self, train: Dataset) -> Ints:
        outside = np.zeros(len(train), np.bool_)
        for bounds in self.bounds:
            values = numbers_of(train.column(bounds.source), bounds.source)
            outside |= (values < bounds.low) | (values > bounds.high)
        return np.flatnonzero(~outside)


STEPS = (DropFields, Rename, RemoveDuplicates, MakeMissing, Outliers)
