"""Design matrices: coded inputs as columns of plain numbers, with no gaps."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from analytics.arrays import Floats
from analytics.base.cases import Cases
from analytics.errors import InputError

MOST_COLUMNS = 3_000
MOST_CELLS = 250_000_000


class Column(NamedTuple):
    input: int
    category: int | None  # None for a number
    name: str


@dataclass(frozen=True)
class Design:
    """Columns are centred and scaled, which keeps sums of squares accurate at any magnitude."""

    columns: tuple[Column, ...]
    fills: Floats  # for each input
    centres: Floats  # for each column
    scales: Floats
    references: Mapping[int, int]  # input -> the category that has no column

    @classmethod
    def learn(cls, cases: Cases, references: Mapping[str, str] | None = None) -> Self:
        """With `references`, one category of each input (by default the last) has no column.

        Without, every category has one. Numbers are standardised; dummies stay 0 or 1.
        """
        columns: list[Column] = []
        omitted: dict[int, int] = {}
        fills, spreads = np.zeros(len(cases.inputs)), np.ones(len(cases.inputs))
        for place, variable in enumerate(cases.inputs):
            values, weights = cases.x[:, place], cases.weights
            if (gaps := np.isnan(values)).any():
                values, weights = values[~gaps], weights[~gaps]
            if not variable.is_category:
                fills[place], spreads[place] = mean_and_spread(values, weights)
                columns.append(Column(place, None, variable.name))
                continue
            counts = np.bincount(values.astype(np.intp), weights, len(variable.labels))
            fills[place] = counts.argmax()
            kept, against = np.flatnonzero(counts).tolist(), ""
            if references is not None and kept:
                chosen = references.get(variable.name)
                reference = kept[-1] if chosen is None else variable.place(chosen)
                if reference not in kept:
                    raise InputError(
                        f"No usable row has {variable.name} = {chosen}. Choose another reference."
                    )
                kept.remove(reference)
                omitted[place] = reference
                against = f" (vs {variable.labels[reference]})"
            columns += [
                Column(place, int(code), f"{variable.name} = {variable.labels[code]}{against}")
                for code in kept
            ]
        check_size(cases, len(columns))
        owners = np.array([column.input for column in columns], np.intp)
        is_number = np.array([column.category is None for column in columns], np.bool_)
        centres = np.where(is_number, fills[owners], 0)
        return cls(tuple(columns), fills, centres, spreads[owners], omitted)

    def matrix(self, x: Floats) -> Floats:
        matrix = np.empty((len(x), len(self.columns)), order="F")
        gaps = np.isnan(x)
        if gaps.any():
            x = np.where(gaps, self.fills, x)
        for place, column in enumerate(self.columns):
            values, out = x[:, column.input], matrix[:, place]
            if column.category is None:
                np.subtract(values, self.centres[place], out=out)
                out /= self.scales[place]
            else:
                np.equal(values, column.category, out=out)
        return matrix


def mean_and_spread(values: Floats, weights: Floats) -> tuple[float, float]:
    if not len(values):
        return 0.0, 1.0
    low, high = values.min(), values.max()
    if low == high:
        return float(low), 1.0
    size = max(abs(low), abs(high))  # dividing first keeps the squares from overflowing
    unit, total = values / size, weights.sum()
    mean = weights @ unit / total
    unit -= mean
    unit *= unit
    return float(mean * size), float(np.sqrt(weights @ unit / total) * size)


def check_size(cases: Cases, columns: int) -> None:
    if columns > MOST_COLUMNS or columns * len(cases) > MOST_CELLS:
        widest = max(cases.inputs, key=lambda variable: len(variable.categories))
        advice = f"{widest.name} has {len(widest.categories):,} categories: merge them or drop it"
        raise InputError(
            f"The inputs make {columns:,} columns by {len(cases):,} rows, past the limit of "
            f"{MOST_COLUMNS:,} columns or {MOST_CELLS:,} cells. "
            f"{advice if widest.is_category else 'Use fewer inputs'}."
        )
