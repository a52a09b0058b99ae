"""The measures that summarise one field within each group of rows."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal, get_args

import numpy as np
import pandas as pd

from analytics.arrays import Floats, Ints
from analytics.dataset.fields import Field
from analytics.errors import InputError
from analytics.tables.keys import sorted_codes

Measure = Literal[
    "count", "sum", "mean", "median", "min", "max", "sd", "distinct", "first", "last", "commonest"
]
MEASURES: tuple[Measure, ...] = get_args(Measure)
ARITHMETIC = ("sum", "mean", "median", "sd")
PICKS_A_VALUE = ("min", "max", "first", "last", "commonest")  # these keep the field's labels


def suits(measure: Measure, field: Field, is_numeric: bool) -> bool:
    if measure in ARITHMETIC:
        return is_numeric
    return measure not in ("min", "max") or is_numeric or field.level in ("date", "ordinal")


def measured_field(field: Field, measure: Measure) -> Field:
    name = f"{field.name}_{measure}"
    label = field.label and f"{field.label} ({measure})"
    made = {"name": name, "label": label, "made_from": (*field.made_from, field.name)}
    if measure in PICKS_A_VALUE:
        return field.but(role="none" if field.caveat else "input", after="", **made)
    return Field.model_validate(made | {"level": "continuous", "until": field.until})


@dataclass(frozen=True)
class RowGroups:
    """Each row's group, numbered from 0, and its frequency weight if the table has one."""

    codes: Ints
    count: int
    weights: Floats | None = None

    @cached_property
    def _key(self) -> pd.Categorical:
        return pd.Categorical.from_codes(self.codes, pd.RangeIndex(self.count), validate=False)

    def sizes(self) -> Any:
        return np.bincount(self.codes, self.weights, self.count)

    def measure(self, measure: Measure, field: Field, column: pd.Series) -> pd.Series:
        """A value for each group. Missing values take no part."""
        if not suits(measure, field, column.dtype.kind in "biuf"):
            kind = "dates" if field.level == "date" else "text"
            raise InputError(f"{field.name} holds {kind}, so it has no {measure}.")
        if measure == "commonest":
            return self._commonest(column)
        if measure == "distinct":
            return self._distinct(column)
        if measure in ("min", "max") and column.dtype.name == "category":
            column = column.cat.as_ordered()
        if self.weights is not None and measure in ("count", *ARITHMETIC):
            return self._weighted(measure, column.notna() if measure == "count" else column)
        grouped = self._grouped(column)
        if measure == "sum":
            return grouped.sum(min_count=1)
        return grouped.agg("std" if measure == "sd" else measure)

    def _grouped(self, column: pd.Series) -> Any:
        return column.groupby(self._key, observed=False)

    def _distinct(self, column: pd.Series) -> pd.Series:
        """Sorting the pairs of group and value is twice as fast as pandas' `nunique`."""
        codes, size = sorted_codes(column)
        pairs = (self.codes * size + codes)[codes >= 0]
        if self.count * size <= 8 * len(pairs):  # few enough to tick off, which is quicker still
            is_seen = np.zeros((self.count, size), np.bool_)
            is_seen.ravel()[pairs] = True
            return pd.Series(is_seen.sum(axis=1))
        pairs.sort()
        is_new = np.diff(pairs, prepend=-1) > 0
        return pd.Series(np.bincount(pairs[is_new] // size, minlength=self.count))

    def _commonest(self, column: pd.Series) -> pd.Series:
        """Of values that are equally common, the lowest."""
        weights = pd.Series(1 if self.weights is None else self.weights, column.index)
        totals = weights.groupby([self.codes, column], observed=True).sum()
        pairs = totals.sort_values(ascending=False, kind="stable").index
        best = pairs[~pairs.get_level_values(0).duplicated()]
        found = pd.Series(best.get_level_values(1), best.get_level_values(0))
        return found.reindex(range(self.count))

    def _weighted(self, measure: Measure, column: pd.Series) -> pd.Series:
        """As if each row stood there as many times as its weight says."""
        x = column.astype(np.float64)
        weights = pd.Series(self.weights, x.index).where(x.notna())
        total = self._grouped(weights).sum().to_numpy()
        sums = self._grouped(weights * x).sum(min_count=1)
        if measure in ("count", "sum"):
            return sums
        if measure == "mean":
            return sums / total
        if measure == "sd":
            squares = weights * (x - (sums / total).to_numpy()[self.codes]) ** 2
            return np.sqrt(self._grouped(squares).sum() / np.where(total > 1, total - 1, np.nan))
        order = np.argsort(x.to_numpy(), kind="stable")
        below = weights.iloc[order].groupby(self.codes[order]).cumsum().reindex(x.index)
        half = total[self.codes] / 2
        low, high = (self._grouped(x.where(past)).min() for past in (below >= half, below > half))
        return (low + high) / 2
