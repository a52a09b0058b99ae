"""Design matrices: coded inputs as columns of plain numbers, with no gaps."""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from analytics.arrays import Floats
from analytics.base.cases import Cases
from analytics.errors import InputError
from analytics.kernels import kernel_simd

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

    @classmethod
    def learn(cls, cases: Cases) -> Self:
        """Every category has a column of 0 and 1, and numbers are standardised."""
        columns: list[Column] = []
        fills, spreads = np.zeros(len(cases.inputs)), np.ones(len(cases.inputs))
        for place, variable in enumerate(cases.inputs):
            values, weights = cases.x[:, place], cases.weights
            if cases.gappy[place]:
                values, weights = values[~np.isnan(values)], weights[~np.isnan(values)]
            if not variable.is_category:
                fills[place], spreads[place] = mean_and_spread(values, weights)
                columns.append(Column(place, None, variable.name))
                continue
            counts = np.bincount(values.astype(np.intp), weights, len(variable.labels))
            fills[place] = counts.argmax()
            columns += [
                Column(place, int(code), f"{variable.name} = {variable.labels[code]}")
                for code in np.flatnonzero(counts)
            ]
        check_size(cases, len(columns))
        owners = np.array([column.input for column in columns], np.intp)
        is_number = np.array([column.category is None for column in columns], np.bool_)
        centres = np.where(is_number, fills[owners], 0)
        return cls(tuple(columns), fills, centres, spreads[owners])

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
    """The spread of a constant is taken as 1, so that it can be divided by."""
    if not len(values):
        return 0.0, 1.0
    return _moments(np.ascontiguousarray(values, float), np.ascontiguousarray(weights, float))


@kernel_simd
def _moments(values: Floats, weights: Floats) -> tuple[float, float]:
    size, others = 1e-300, 0  # dividing by the size keeps the squares from overflowing
    for row in range(len(values)):
        size = max(size, abs(values[row]))
        others += values[row] != values[0]
    if not others:
        return values[0], 1.0
    total = summed = squares = 0.0
    for row in range(len(values)):
        total += weights[row]
        summed += weights[row] * (values[row] / size)
    for row in range(len(values)):
        squares += weights[row] * (values[row] / size - summed / total) ** 2
    return summed / total * size, np.sqrt(squares / total) * size


def check_size(cases: Cases, columns: int) -> None:
    if columns > MOST_COLUMNS or columns * len(cases) > MOST_CELLS:
        widest = max(cases.inputs, key=lambda variable: len(variable.categories))
        advice = f"{widest.name} has {len(widest.categories):,} categories: merge them or drop it"
        raise InputError(
            f"The inputs make {columns:,} columns by {len(cases):,} rows, past the limit of "
            f"{MOST_COLUMNS:,} columns or {MOST_CELLS:,} cells. "
            f"{advice if widest.is_category else 'Use fewer inputs'}."
        )
