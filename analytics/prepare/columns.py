"""What the steps share: choosing fields, weighted statistics, and changing one column at a time."""

from collections.abc import Callable, Container, Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd

from analytics.arrays import Floats
from analytics.base.cases import NO_TARGET, Cases, encode
from analytics.base.model import Model
from analytics.base.options import option
from analytics.base.report import Block, Notice, Report, Table
from analytics.base.step import INTO_TARGET, Learned
from analytics.base.variable import Variable, numbers_of
from analytics.base.weights import weights_of
from analytics.dataset.dataset import Dataset
from analytics.dataset.fields import Field, Role
from analytics.errors import InputError
from analytics.stats.quantiles import Distribution
from analytics.words import listed

NUMBERS = ("continuous", "ordinal")
CATEGORIES = ("flag", "nominal", "ordinal")


def fields_option(help: str, blank: str = "choose fields", **settings: Any) -> Any:
    return option((), "Fields", help, widget="fields", blank=blank, **settings)


def chosen(
    data: Dataset, names: Iterable[str], otherwise: Iterable[str] | None = None
) -> list[str]:
    """The named fields, checked. With none named, `otherwise` stands in, if there is one."""
    found = [data.field(name).name for name in dict.fromkeys(names)]
    if not found and otherwise is None:
        raise InputError("Choose at least one field.")
    return found or list(otherwise or ())


def unused_name(data: Dataset, name: str, taken: Container[str] = ()) -> str:
    if name in data.fields or name in taken:
        raise InputError(f"There is already a field called “{name}”. Drop or rename it first.")
    return name


def is_gappy(field: Field) -> bool:
    """Whether only its gaps keep it from being an input."""
    return field.role == "none" and field.caveat.endswith("% missing")


def variable_of(data: Dataset, name: str) -> Variable:
    return Variable.learn(data.field(name), data.column(name))


def target_of(train: Dataset) -> str:
    if not (names := train.with_role("target")):
        raise InputError("It needs a target. Choose one, or put this step after the one making it.")
    return names[0]


def spare_target(train: Dataset, names: Sequence[str]) -> tuple[list[str], list[Notice]]:
    """Made-up target values would make test scores false, so the target is never repaired."""
    spared = [
        name
        for name in names
        if train.field(name).role == "target" or train.field(name).caveat == INTO_TARGET
    ]
    text = f"{listed(spared)} left unchanged: a model must be judged on the target's true values."
    return [name for name in names if name not in spared], [Notice(text=text)] if spared else []


def cases_of(train: Dataset, names: Iterable[str], target: str | None, seed: int) -> Cases:
    """Training rows as a method sees them. Infinite values count as missing."""
    outcome = variable_of(train, target) if target else NO_TARGET
    usable = weights_of(train) > 0
    if target:
        usable &= np.isfinite(outcome.encode(train.column(target)))
    if usable.sum() < 2:
        having = f" with a value of {target}" if target else ""
        raise InputError(f"It needs at least two training rows{having}.")
    train = train.take(usable)
    cases = Cases.of(train, tuple(variable_of(train, name) for name in sorted(names)), outcome)
    cases.x[np.isinf(cases.x)] = np.nan
    return cases.but(seed=seed)


def can_score(model: Model, data: Dataset) -> bool:
    return all(variable.name in data.fields for variable in model.inputs)


def coded(inputs: Sequence[Variable], data: Dataset) -> Floats:
    x = encode(inputs, data)
    x[np.isinf(x)] = np.nan
    return x


@dataclass(frozen=True)
class Numbers:
    """A field's finite values, with their frequency weights."""

    values: Floats
    weights: Floats

    @classmethod
    def of(cls, values: Floats, weights: Floats) -> Self:
        usable = np.isfinite(values) & (weights > 0)
        return cls(values, weights) if usable.all() else cls(values[usable], weights[usable])

    @classmethod
    def learn(cls, train: Dataset, name: str) -> Self:
        found = cls.of(numbers_of(train.column(name), name), weights_of(train))
        if not len(found.values):
            raise InputError(f"{name} has no values in the training rows. Leave it out.")
        return found

    @cached_property
    def moments(self) -> tuple[float, float, float]:
        """The mean, and the standard deviation and skewness with SPSS's small-sample terms."""
        low, high, n = self.values.min(), self.values.max(), float(self.weights.sum())
        if low == high:
            return float(low), 0.0, 0.0
        size = max(abs(low), abs(high))  # dividing first keeps the powers from overflowing
        unit, shares = self.values / size, self.weights / n
        mean = shares @ unit
        unit -= mean
        squares = unit * unit
        variance = shares @ squares
        skewness = shares @ (squares * unit) / variance**1.5
        if n > 2:
            skewness *= np.sqrt(n * (n - 1)) / (n - 2)
        spread = np.sqrt(variance * n / (n - 1) if n > 1 else variance)
        return float(mean * size), float(spread * size), float(skewness)

    @property
    def mean(self) -> float:
        return self.moments[0]

    @property
    def sd(self) -> float:
        return self.moments[1]

    @property
    def skewness(self) -> float:
        return self.moments[2]

    @property
    def median(self) -> float:
        return float(self.distribution.quantiles([0.5])[0])

    @cached_property
    def distribution(self) -> Distribution:
        return Distribution.of(self.values, self.weights)


@dataclass(frozen=True)
class Change:
    """How one column is made from `source`. `field` describes the result, and names it."""

    source: str
    field: Field
    make: Callable[[pd.Series], Any]  # picklable, such as a `partial` of a module's function


@dataclass(frozen=True)
class Changes(Learned):
    """Changes made column by column, passing over any column that rows to be scored lack."""

    changes: Sequence[Change]
    report: Report = field(default_factory=Report)
    retired: Sequence[str] = ()  # inputs that the new fields take over from

    def transform(self, data: Dataset) -> Dataset:
        made = [
            (change.field, change.make(data.column(change.source)))
            for change in self.changes
            if change.source in data.fields
        ]
        return retire(data.assign_all(made), self.retired, "has a prepared version")

    def describe(self) -> Report:
        return self.report


def retire(data: Dataset, names: Iterable[str], why: str) -> Dataset:
    """These fields stay in the table, but are no longer inputs unless chosen."""
    idle = {
        name: data.fields[name].but(role="none", caveat=why)
        for name in names
        if name in data.fields and data.fields[name].role == "input"
    }
    return data.described(*idle.values())


def open_ends(column: pd.Series) -> pd.Series:
    """The dates in the year 9999, which databases use for an end that has not come yet."""
    return column[column.dt.year == 9999] if column.dtype.kind == "M" else column.iloc[:0]


def successor(source: Field, name: str, **changes: Any) -> Field:
    """A new field made from `source`, and an input if that is."""
    role: Role = "input" if source.role == "input" else "none"
    return Field(name=name, role=role, caveat=source.caveat, **changes)


def table(title: str, columns: Sequence[str], rows: Sequence[Any], **settings: Any) -> Table:
    return Table(title=title, columns=list(columns), rows=list(rows), headers=1, **settings)


def told(reading: str, *blocks: Block, notices: Sequence[Notice] = ()) -> Report:
    """A step's report: a sentence, and what it learned."""
    return Report(readings=[reading], notices=list(notices), sections={"Details": list(blocks)})
