"""Arithmetic on Gram matrices: the sums of squares and cross-products of a design's columns."""

from collections.abc import Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np

from analytics.arrays import Floats, Ints
from analytics.kernels import kernel_simd

Columns = list[int]
BLOCK = 2_048  # rows at a time, so that the weighted copy stays in the processor's cache


def cross_products(matrix: Floats, weights: Floats) -> Floats:
    """X'WX, for weights of zero or more."""
    if weights.min() == weights.max():
        return np.asarray(matrix.T @ matrix * weights[0])
    roots, total = np.sqrt(weights), np.zeros((matrix.shape[1],) * 2)
    for start in range(0, len(matrix), BLOCK):
        scaled = matrix[start : start + BLOCK].T * roots[start : start + BLOCK]
        total += scaled @ scaled.T
    return total


def square(gram: Floats, columns: Columns | Ints) -> Floats:
    return gram.take(columns, axis=0).take(columns, axis=1)


def sweep(gram: Floats, columns: Columns | Ints) -> Floats:
    """Regress every other column on `columns` (Goodnight, 1979).

    Afterwards the block of the other columns holds their residual cross-products, the block of
    `columns` holds minus its inverse, and the blocks between hold the coefficients.
    """
    columns = np.asarray(columns, np.intp)
    rows = gram.take(columns, axis=0)
    inverse = np.linalg.inv(rows.take(columns, axis=1))
    coefficients = inverse @ rows
    swept = gram - rows.T @ coefficients
    coefficients[:, columns] = -inverse
    swept[:, columns], swept[columns] = coefficients.T, coefficients
    return np.asarray(swept)


class Pivots(NamedTuple):
    """Each column of some groups, once the columns before it in its group are taken out."""

    owners: Ints  # the place of the column's group
    left: Floats  # the variation that it has left; 0 for a redundant column
    reduced: Floats  # its entry in a vector that was eliminated along with it


def pivots(
    gram: Floats,
    groups: Sequence[Columns],
    floors: Floats | None = None,
    vector: Floats | None = None,
) -> Pivots:
    """A column with no more than its floor left is redundant."""
    sizes = np.array([len(group) for group in groups], np.int64)
    columns = np.fromiter(chain.from_iterable(groups), np.int64)
    limits = 1e-14 * np.abs(gram.diagonal()[columns]) if floors is None else floors[columns]
    reduced = np.zeros(len(columns)) if vector is None else vector[columns]
    left = _eliminate(np.ascontiguousarray(gram), columns, sizes, limits, reduced)
    return Pivots(np.arange(len(groups)).repeat(sizes), left, reduced)


@kernel_simd
def _eliminate(gram: Floats, columns: Ints, sizes: Ints, floors: Floats, reduced: Floats) -> Floats:
    """A Cholesky factorisation of each group's block, which skips the empty pivots."""
    left, start = np.zeros(len(columns)), 0
    for size in sizes:
        factor = np.zeros((size, size))
        for k in range(size):
            rest = 0.0
            for j in range(k + 1):
                rest = gram[columns[start + k], columns[start + j]]
                for i in range(j):
                    rest -= factor[k, i] * factor[j, i]
                if j < k and factor[j, j] > 0:
                    factor[k, j] = rest / factor[j, j]
                    reduced[start + k] -= factor[k, j] * reduced[start + j]
            if rest > floors[start + k]:
                left[start + k], factor[k, k] = rest, np.sqrt(rest)
            reduced[start + k] = reduced[start + k] / factor[k, k] if factor[k, k] > 0 else 0.0
        start += size
    return left


def independent(gram: Floats, groups: Sequence[Columns], floors: Floats) -> list[Columns]:
    """Each group without its redundant columns."""
    left = iter(pivots(gram, groups, floors).left.tolist())
    return [[column for column in group if next(left)] for group in groups]


def quadratic_forms(vector: Floats, matrix: Floats, groups: Sequence[Columns]) -> Floats:
    """v' inverse(M) v within each group of columns: the shape of every score and Wald test."""
    found = pivots(matrix, groups, vector=vector)
    return np.bincount(found.owners, found.reduced**2, len(groups)).astype(float)


def log_determinants(gram: Floats, groups: Sequence[Columns]) -> Floats:
    found = pivots(gram, groups)
    return np.bincount(found.owners, np.log(np.maximum(found.left, 1e-300)), len(groups)).astype(
        float
    )


def steadied(information: Floats) -> Floats:
    """A trace more on the diagonal, so that a matrix made singular by separation still inverts."""
    diagonal = np.abs(information.diagonal())
    return information + np.diag(1e-14 * diagonal + 1e-30 * diagonal.max(initial=0) + 1e-300)


def score_statistics(
    score: Floats, information: Floats, inside: Columns, groups: Sequence[Columns]
) -> Floats:
    """Rao's test for adding each group to a fitted model, given the derivatives for all columns."""
    return quadratic_forms(score, sweep(steadied(information), inside), groups)


def wald_statistics(
    estimates: Floats, information: Floats, inside: Columns, groups: Sequence[Columns]
) -> Floats:
    """Wald's test for removing each group. `estimates` has a place for every column."""
    return quadratic_forms(estimates, -sweep(steadied(information), inside), groups)
