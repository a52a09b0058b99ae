"""Rows as a method sees them: one matrix of numbers, a target and weights."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from analytics.arrays import Floats, Ints, Mask
from analytics.base.partition import stratified_order
from analytics.base.step import Recipe
from analytics.base.variable import Variable
from analytics.base.weights import weights_of
from analytics.dataset.dataset import Dataset
from analytics.dataset.grouping import ALWAYS_TRAINS, Grouping
from analytics.errors import InputError
from analytics.runtime.memory import FLOAT_BYTES, check_memory

NO_TARGET = Variable("")
NO_RECIPE = Recipe()


@dataclass(frozen=True, eq=False)
class Cases:
    x: Floats  # a column for each input, stored by column; NaN is missing
    y: NDArray[Any]  # places of classes (int64) or numbers; zeros where there is no target
    weights: Floats  # how many times each row counts; always above zero
    ids: Ints  # each row's place in the original table
    inputs: tuple[Variable, ...]
    target: Variable  # nameless where there is no target
    extra: dict[str, NDArray[Any]]  # the fields that options name, coded as in `extra_variables`
    extra_variables: dict[str, Variable]
    positive: int = 0  # the class of interest
    seed: int = 0
    validation: "Cases | None" = None
    recipe: Recipe = NO_RECIPE  # what prepared these rows, and will prepare any others
    grouping: Grouping | None = None  # of the whole table, under a partition by group or by date

    @classmethod
    def of(
        cls,
        data: Dataset,
        inputs: tuple[Variable, ...],
        target: Variable = NO_TARGET,
        extra: dict[str, Variable] | None = None,
    ) -> Self:
        """Code rows that all have a target and a weight above zero."""
        y = target.encode(data.column(target.name)) if target.name else np.zeros(len(data))
        extra = extra or {}
        return cls(
            x=encode(inputs, data),
            y=y.astype(np.int64 if target.is_category else np.float64),
            weights=weights_of(data),
            ids=np.asarray(data.frame.index),
            inputs=inputs,
            target=target,
            extra={name: variable.encode(data.column(name)) for name, variable in extra.items()},
            extra_variables=extra,
            grouping=data.grouping,
        )

    def __len__(self) -> int:
        return len(self.weights)

    @property
    def classes(self) -> int:
        """How many classes the target has; 0 for a number."""
        return len(self.target.categories)

    @property
    def names(self) -> list[str]:
        return [variable.name for variable in self.inputs]

    @cached_property
    def has_missing(self) -> list[bool]:
        """Whether each input has any missing value."""
        return list(np.asarray(np.isnan(self.x).any(axis=0)).tolist())

    def but(self, **changes: Any) -> Self:
        return replace(self, **changes)

    def take(self, rows: Ints | Mask) -> Self:
        places = np.flatnonzero(rows) if rows.dtype == np.bool_ else rows
        return self.but(
            x=self.x.T.take(places, axis=1).T,
            y=self.y[places],
            weights=self.weights[places],
            ids=self.ids[places],
            extra={name: values[places] for name, values in self.extra.items()},
        )

    def complete(self) -> Self:
        """The rows with no missing input."""
        return (
            self.take(~np.asarray(np.isnan(self.x).any(axis=1))) if any(self.has_missing) else self
        )

    @cached_property
    def groups(self) -> Grouping | None:
        """What folds must keep together. Rows of a single group or date are divided at random."""
        return self.grouping if self.grouping and self.grouping.divides(self.ids) else None

    @property
    def by_date(self) -> bool:
        return bool(self.groups and self.groups.by_date)

    @property
    def units(self) -> Ints:
        """A number for each row, shared by those that stay together: its group, or its copies."""
        return self.groups.codes[self.ids] if self.groups else self.ids

    def held_back(self, share: float) -> Mask:
        """About this share of rows that have `groups`: whole groups, or the latest dates."""
        if not (self.groups and share):
            return np.zeros(len(self), np.bool_)
        return np.asarray(
            self.groups.deal(self.ids, self._strata, [1 - share, share], self.seed) == 1
        )

    @property
    def _strata(self) -> Ints:
        return self.y if self.classes else np.zeros(len(self), np.int64)

    def learns_from(self, folds: Ints, fold: int) -> Mask:
        """The rows that train the model which `fold` judges: the others, or by date the earlier."""
        return self.groups.learns_from(folds, fold) if self.groups else np.asarray(folds != fold)

    def splits(self, folds: Ints) -> list[tuple[Mask, Mask]]:
        """For each fold that has rows: those to learn from, and those to judge on."""
        numbers = np.unique(folds[folds != ALWAYS_TRAINS])
        return [(self.learns_from(folds, fold), folds == fold) for fold in numbers]

    def folds(self, count: int) -> Ints:
        """A fold for each row, even across classes. Copies of a row share one, as a group does."""
        if self.groups:
            return self.groups.folds(self.ids, self._strata, count, self.seed)
        _, first, copy_of = np.unique(self.ids, return_index=True, return_inverse=True)
        folds = np.empty(len(first), np.int64)
        folds[stratified_order(self._strata[first], self.seed)] = np.arange(len(first)) % count
        return folds[copy_of]


def always_the_same(target: Variable, value: float) -> InputError:
    return InputError(
        f"{target.name} is always “{target.text(value)}” in the training rows, "
        "so there is nothing to predict. Choose another target."
    )


def encode(variables: Sequence[Variable], data: Dataset) -> Floats:
    subject = f"Coding {len(data):,} rows by {len(variables):,} inputs"
    check_memory(len(data) * len(variables) * FLOAT_BYTES, subject, "Use fewer rows or inputs.")
    x = np.empty((len(data), len(variables)), order="F")
    for place, variable in enumerate(variables):
        x[:, place] = variable.encode(data.column(variable.name))
    return x
