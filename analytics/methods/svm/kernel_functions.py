"""Kernel functions, K(a, b), which measure how alike two rows are, and a bounded cache of their values."""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from analytics.arrays import Floats, Ints
from analytics.kernels import jit_inner, jit_simd
from analytics.methods.numerics.exponential import HALF, exp, tanh
from analytics.methods.scaling import DistanceSpace, squared_distances

KERNELS = ("linear", "polynomial", "rbf", "sigmoid")
LINEAR, POLYNOMIAL, RBF, SIGMOID = range(4)
CACHE_BYTES = 200_000_000
MAX_VALUE = np.float32(1e18)  # keeps a high power of an outlier finite


class Kernel(NamedTuple):
    kind: int
    gamma: float
    bias: float
    degree: int
    caps: Floats  # of the DistanceSpace


class Points(NamedTuple):
    coordinates: Floats  # inputs by rows
    norms: Floats  # squared; a categorical input adds 1, as its dummy columns would

    @classmethod
    def of(cls, space: DistanceSpace, x: Floats) -> Self:
        points, numbers = space.points(x), np.isinf(space.caps)
        return cls(points, (points[numbers] ** 2).sum(axis=0) + int((~numbers).sum()))

    def take(self, rows: Ints) -> "Points":
        return Points(self.coordinates.take(rows, axis=1), self.norms[rows])


@dataclass(frozen=True)
class KernelSum:
    """The decision function f(x) = sum of coefficients[i] K(vectors[i], x), plus the intercept."""

    kernel: Kernel
    vectors: Points
    coefficients: Floats
    intercept: float

    def __call__(self, rows: Points) -> Floats:
        return weighted_sums(self.kernel, self.vectors, self.coefficients, rows) + self.intercept


class KernelRowCache(NamedTuple):
    """Rows of the kernel matrix. When it is full, the least recently used is dropped."""

    values: Floats  # slot, row
    slots: Ints  # for each row; -1 when absent
    rows: Ints  # for each slot
    last_used: Ints  # for each slot

    @classmethod
    def empty(cls, n_rows: int) -> Self:
        size = int(np.clip(CACHE_BYTES // (4 * n_rows), 1, n_rows))
        slots, rows, last_used = (np.full(count, -1) for count in (n_rows, size, size))
        return cls(np.empty((size, n_rows), np.float32), slots, rows, last_used)


@jit_inner
def kernel_row(kernel: Kernel, source: Points, row: int, points: Points, out: Floats) -> None:
    """K(a, b) for one row a of `source` and every b of `points`."""
    squared_distances(source.coordinates[:, row], points.coordinates, kernel.caps, out)
    gamma, bias = np.float32(kernel.gamma), np.float32(kernel.bias)
    if kernel.kind == RBF:
        for j in range(len(out)):
            out[j] = exp(-gamma * out[j])
        return
    norm, norms = source.norms[row], points.norms
    for j in range(len(out)):
        out[j] = HALF * (norm + norms[j] - out[j])  # a.b, by the cosine rule
    if kernel.kind == SIGMOID:
        for j in range(len(out)):
            out[j] = tanh(gamma * out[j] + bias)
    elif kernel.kind == POLYNOMIAL:
        bases = out.copy()
        out[:] = 1
        for _ in range(kernel.degree):
            for j in range(len(out)):
                out[j] = max(-MAX_VALUE, min(MAX_VALUE, out[j] * (gamma * bases[j] + bias)))


@jit_simd
def kernel_matrix(kernel: Kernel, points: Points) -> Floats:
    matrix = np.empty((len(points.norms), len(points.norms)), np.float32)
    for row in range(len(matrix)):
        kernel_row(kernel, points, row, points, matrix[row])
    return matrix


@jit_simd
def subtract_rows(
    kernel: Kernel,
    points: Points,
    cache: KernelRowCache,
    rows: Ints,
    amounts: Floats,
    totals: Floats,
) -> None:
    """totals -= amounts @ K[rows]"""
    now = cache.last_used.max() + 1
    for i in range(len(rows)):
        row, amount = rows[i], amounts[i]
        slot = cache.slots[row]
        if slot < 0:
            slot = cache.last_used.argmin()
            if cache.rows[slot] >= 0:
                cache.slots[cache.rows[slot]] = -1
            cache.slots[row], cache.rows[slot] = slot, row
            kernel_row(kernel, points, row, points, cache.values[slot])
        cache.last_used[slot] = now
        values = cache.values[slot]
        for j in range(len(totals)):
            totals[j] -= amount * values[j]


@jit_simd
def weighted_sums(kernel: Kernel, vectors: Points, coefficients: Floats, rows: Points) -> Floats:
    """K(rows, vectors) @ coefficients"""
    sums, values = np.empty(len(rows.norms)), np.empty(len(coefficients), np.float32)
    for row in range(len(sums)):
        kernel_row(kernel, rows, row, vectors, values)
        total = 0.0
        for j in range(len(values)):
            total += coefficients[j] * values[j]
        sums[row] = total
    return sums
