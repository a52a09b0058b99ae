"""Design matrices: inputs filled in, standardised and dummy-coded."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from analytics.arrays import Floats
from analytics.base.cases import Cases
from analytics.errors import InputError
from analytics.kernels import jit_simd
from analytics.runtime.memory import FLOAT_BYTES, check_memory

MAX_COLUMNS = 3_000
MAX_CELLS = 250_000_000


class TooManyColumns(InputError):
    """More columns than a method, or its rows, can support."""


class InputScale(NamedTuple):
    """How to standardise one input. A category keeps its code: its centre is 0 and its spread 1."""

    fill: float  # the mean or commonest category, for a missing value
    centre: float
    spread: float
    counts: Floats  # the weight in each category; empty for a number
    weight: float  # of the rows that have a value
    varies: bool

    @classmethod
    def learn(cls, values: Floats, weights: Floats, n_categories: int = 0) -> Self:
        if (missing := np.isnan(values)).any():
            values, weights = values[~missing], weights[~missing]
        varies = len(values) > 0 and values.min() < values.max()
        if n_categories:
            counts = np.bincount(values.astype(np.intp), weights, n_categories).astype(float)
            return cls(float(counts.argmax()), 0, 1, counts, weights.sum(), varies)
        mean, spread = mean_and_spread(values, weights)
        return cls(mean, mean, spread, np.empty(0), weights.sum(), varies)


def input_scales(cases: Cases) -> list[InputScale]:
    return [
        InputScale.learn(values, cases.weights, len(variable.categories))
        for variable, values in zip(cases.inputs, cases.x.T, strict=True)
    ]


def standardise(
    x: Floats, scales: Sequence[InputScale], limit: float, out: Floats | None = None
) -> Floats:
    """(x - centre) / spread, with missing values filled in and numbers clipped to ±`limit`."""
    fills, centres, spreads = np.reshape([scale[:3] for scale in scales], (-1, 3)).T
    with np.errstate(over="ignore", invalid="ignore"):
        z: Floats = np.subtract(x, centres, out=out)
        z /= spreads
    if not -limit < z.min(initial=0) <= z.max(initial=0) < limit:  # NaN fails this too
        np.copyto(z, (fills - centres) / spreads, where=np.isnan(z))
        limits = np.array([np.inf if scale.counts.size else limit for scale in scales])
        z.clip(-limits, limits, out=z)
    return z


class Column(NamedTuple):
    input: int
    category: int | None  # None for a number
    name: str


@dataclass(frozen=True)
class Design:
    """A standardised column for each number, and a column of 0 and 1 for each category."""

    columns: list[Column]
    scales: list[InputScale]

    @classmethod
    def learn(cls, cases: Cases) -> Self:
        columns, scales = [], input_scales(cases)
        for index, variable in enumerate(cases.inputs):
            columns += [
                Column(index, int(code), f"{variable.name} = {variable.labels[code]}")
                for code in np.flatnonzero(scales[index].counts)
            ]
            if not variable.is_category:
                columns.append(Column(index, None, variable.name))
        check_size(cases, len(columns))
        check_matrix(cases, len(columns))
        return cls(columns, scales)

    def matrix(self, x: Floats, limit: float = np.inf) -> Floats:
        z, matrix = standardise(x, self.scales, limit), np.empty((len(self.columns), len(x)))
        for out, (index, category, _) in zip(matrix, self.columns, strict=True):
            out[:] = z[:, index] if category is None else z[:, index] == category
        return matrix.T


def mean_and_spread(values: Floats, weights: Floats) -> tuple[float, float]:
    """The weighted mean and standard deviation. A constant's is 1, so that it can be divided by."""
    if not len(values):
        return 0.0, 1.0
    return _moments(np.ascontiguousarray(values, float), np.ascontiguousarray(weights, float))


@jit_simd
def _moments(values: Floats, weights: Floats) -> tuple[float, float]:
    """Twice as fast as NumPy's. Dividing by the largest size keeps the squares from overflowing."""
    size, varies = 1e-300, 0
    for row in range(len(values)):
        size = max(size, abs(values[row]))
        varies += values[row] != values[0]
    if not varies:
        return values[0], 1.0
    total = summed = squares = 0.0
    for row in range(len(values)):
        total += weights[row]
        summed += weights[row] * (values[row] / size)
    for row in range(len(values)):
        squares += weights[row] * (values[row] / size - summed / total) ** 2
    return summed / total * size, np.sqrt(squares / total) * size


def check_size(cases: Cases, columns: int, limit: int = MAX_COLUMNS) -> None:
    if columns > limit or columns * len(cases) > MAX_CELLS:
        is_only_too_wide = columns * len(cases) <= MAX_CELLS
        raise (TooManyColumns if is_only_too_wide else InputError)(
            f"The inputs make {columns:,} columns by {len(cases):,} rows, past the limit of "
            f"{limit:,} columns or {MAX_CELLS:,} cells. {_narrowing(cases)}"
        )


def check_matrix(cases: Cases, columns: int) -> None:
    """Refuse a design matrix that will not fit in memory beside the rows that it is made from."""
    check_memory(
        cases.x.nbytes + len(cases) * columns * FLOAT_BYTES,
        f"A design matrix of {columns:,} columns by {len(cases):,} rows",
        f"{_narrowing(cases)} Or use fewer rows.",
    )


def _narrowing(cases: Cases) -> str:
    widest = max(cases.inputs, key=lambda variable: len(variable.categories), default=None)
    if not (widest and widest.is_category):
        return "Use fewer inputs."
    return f"{widest.name} has {len(widest.categories):,} categories: merge them or drop it."
