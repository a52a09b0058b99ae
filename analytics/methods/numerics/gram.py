"""Arithmetic on Gram matrices: the sums of squares and cross-products of a design's columns."""

from collections.abc import Sequence
from itertools import chain
from typing import Any, NamedTuple

import numpy as np
from scipy import linalg, sparse

from analytics.arrays import Floats, Ints
from analytics.kernels import kernel_simd

Columns = list[int]
Matrix = Any  # an array, or the sparse array that `compact` makes of it
BLOCK = 2_048  # rows at a time, so that the weighted copy stays in the processor's cache
SMALL = 100  # columns; below this a call to LAPACK costs more than it saves
WIDE = 200  # columns; from here on it pays to look for the zeros that dummies leave
ROUNDING = 1e-14
NONE = np.zeros(0)
SPARSE = 0.06  # the share of cells in use below which it is quicker to skip the rest


def compact(matrix: Matrix) -> Matrix:
    """A design that is nearly all zeros, as with a field of many categories, without them."""
    if matrix.shape[1] < WIDE or sparse.issparse(matrix):
        return matrix
    used = matrix != 0
    if np.count_nonzero(used) > SPARSE * used.size:
        return matrix
    columns, rows = np.divmod(np.flatnonzero(used.T), len(matrix))
    return sparse.csr_array((matrix[rows, columns], (rows, columns)), matrix.shape)


def cross_products(matrix: Matrix, weights: Floats) -> Floats:
    """X'WX, for weights of zero or more."""
    if not isinstance(matrix, np.ndarray):
        return np.asarray((matrix.T @ (sparse.diags_array(weights) @ matrix)).toarray().T)
    if weights.min() == weights.max():
        return np.asarray(matrix.T @ matrix * weights[0])
    roots, total = np.sqrt(weights), np.zeros((matrix.shape[1],) * 2)
    for start in range(0, len(matrix), BLOCK):
        scaled = matrix[start : start + BLOCK].T * roots[start : start + BLOCK]
        total += scaled @ scaled.T
    return total


def square(gram: Floats, columns: Columns | Ints) -> Floats:
    return gram.take(columns, axis=0).take(columns, axis=1)


def inverse_of(gram: Floats) -> Floats:
    """One field's dummies share no rows, so their block is diagonal and costs nothing to invert."""
    apart = _unrelated(gram) if len(gram) >= WIDE else []
    if len(apart) <= len(gram) / 2:
        return _solved(gram, np.eye(len(gram)))
    rest, diagonal = np.delete(np.arange(len(gram)), apart), gram.diagonal()[apart]
    residuals = np.zeros((len(gram), len(rest)))  # the other columns, with the dummies taken out
    residuals[rest], residuals[apart] = np.eye(len(rest)), -gram[:, rest][apart]
    residuals[apart] /= diagonal[:, None]
    inverse = residuals @ _solved(gram[rest] @ residuals, residuals.T)
    inverse[apart, apart] += 1 / diagonal
    return np.asarray(inverse)


def _solved(matrix: Floats, right: Floats) -> Floats:
    """As `np.linalg.solve`, whose checks take longer than the small systems of a selection do."""
    if not len(matrix):
        return right
    *_, solution, singular = linalg.lapack.dgesv(matrix, right)
    if singular:
        raise np.linalg.LinAlgError("Singular matrix")
    return np.asarray(solution)


def _unrelated(gram: Floats) -> Columns:
    """Many columns whose products with one another are all zero."""
    related, taken, found = gram != 0, np.zeros(len(gram), np.bool_), []
    for column in np.argsort(related.sum(axis=1, dtype=np.int32), kind="stable").tolist():
        if not taken[column]:
            found.append(column)
            taken |= related[column]
    return found


def sweep(gram: Floats, columns: Columns | Ints) -> Floats:
    """Regress every other column on `columns` (Goodnight, 1979).

    Afterwards the block of the other columns holds their residual cross-products, the block of
    `columns` holds minus its inverse, and the blocks between hold the coefficients.
    """
    columns = np.asarray(columns, np.int64)
    if len(gram) < SMALL:
        return _sweep_in_turn(gram.copy(), columns)
    rows = gram.take(columns, axis=0)
    inverse = inverse_of(rows.take(columns, axis=1))
    coefficients = inverse @ rows
    swept = gram - rows.T @ coefficients
    coefficients[:, columns] = -inverse
    swept[:, columns], swept[columns] = coefficients.T, coefficients
    return np.asarray(swept)


@kernel_simd
def _sweep_in_turn(gram: Floats, columns: Ints) -> Floats:
    """A column at a time, which is quicker than matrix algebra while the matrix is small."""
    row = np.empty(len(gram))
    for k in columns:
        pivot = gram[k, k]
        for i in range(len(gram)):
            row[i] = gram[k, i]
        for i in range(len(gram)):
            slope = row[i] / pivot
            for j in range(len(gram)):
                gram[i, j] -= slope * row[j]
        for i in range(len(gram)):
            gram[k, i] = gram[i, k] = row[i] / pivot
        gram[k, k] = -1 / pivot
    return gram


class Pivots(NamedTuple):
    """What comes of taking each column of a group out of those after it."""

    left: Floats  # the variation that each column has left; 0 for a redundant one
    forms: Floats  # for each group: v' inverse(M) v, of a vector that was eliminated alongside


def pivots(
    gram: Floats,
    groups: Sequence[Columns],
    floors: Floats = NONE,
    vector: Floats = NONE,
) -> Pivots:
    """A column with no more than its floor left, by default a rounding error, is redundant."""
    sizes = np.array(list(map(len, groups)), np.int64)
    columns = np.array(list(chain.from_iterable(groups)), np.int64)
    eliminate = _eliminate if len(columns) < WIDE else _eliminate_wide
    arrays = map(np.ascontiguousarray, (gram, floors, vector))
    return Pivots(*eliminate(columns, sizes, *arrays))


@kernel_simd
def _eliminate(
    columns: Ints, sizes: Ints, gram: Floats, floors: Floats, vector: Floats
) -> tuple[Floats, Floats]:
    """A Cholesky factorisation of each group's block, which skips the empty pivots."""
    left, forms, start = np.zeros(len(columns)), np.zeros(len(sizes)), 0
    for group, size in enumerate(sizes):
        factor, reduced = np.zeros((size, size)), np.zeros(size)
        for k in range(size):
            column, rest = columns[start + k], 0.0
            entry = vector[column] if len(vector) else 0.0
            for j in range(k + 1):
                rest = gram[column, columns[start + j]]
                for i in range(j):
                    rest -= factor[k, i] * factor[j, i]
                if j < k and factor[j, j] > 0:
                    factor[k, j] = rest / factor[j, j]
                    entry -= factor[k, j] * reduced[j]
            if rest > (floors[column] if len(floors) else ROUNDING * abs(gram[column, column])):
                left[start + k], factor[k, k] = rest, np.sqrt(rest)
                reduced[k] = entry / factor[k, k]
                forms[group] += reduced[k] ** 2
        start += size
    return left, forms


def _eliminate_wide(
    columns: Ints, sizes: Ints, gram: Floats, floors: Floats, vector: Floats
) -> tuple[Floats, Floats]:
    """LAPACK is far quicker on the widest group, but it cannot skip a redundant column."""
    widest = np.arange(len(sizes)) == sizes.argmax()
    own = widest.repeat(sizes)
    block = square(gram, columns[own])
    limits = floors[columns[own]] if len(floors) else ROUNDING * np.abs(block.diagonal())
    factor, failed = linalg.lapack.dpotrf(block.T, lower=True, overwrite_a=True)
    if failed or not (factor.diagonal() ** 2 > limits).all():
        return _eliminate(columns, sizes, gram, floors, vector)
    left, forms = np.zeros(len(columns)), np.zeros(len(sizes))
    left[~own], forms[~widest] = _eliminate(columns[~own], sizes[~widest], gram, floors, vector)
    left[own] = factor.diagonal() ** 2
    if len(vector):
        reduced = linalg.solve_triangular(
            factor, vector[columns[own]], lower=True, check_finite=False
        )
        forms[widest] = reduced @ reduced
    return left, forms


def independent(gram: Floats, groups: Sequence[Columns], floors: Floats) -> list[Columns]:
    """Each group without its redundant columns."""
    left = pivots(gram, groups, floors).left
    if left.all():
        return list(groups)
    kept = iter(left.tolist())
    return [[column for column in group if next(kept)] for group in groups]


def quadratic_forms(vector: Floats, matrix: Floats, groups: Sequence[Columns]) -> Floats:
    """v' inverse(M) v within each group of columns: the shape of every score and Wald test."""
    return pivots(matrix, groups, vector=vector).forms


def log_determinants(gram: Floats, groups: Sequence[Columns]) -> Floats:
    logs = np.log(np.maximum(pivots(gram, groups).left, 1e-300))
    owners = np.arange(len(groups)).repeat(list(map(len, groups)))
    return np.bincount(owners, logs, len(groups)).astype(float)


def steadied(information: Floats) -> Floats:
    """A trace more on the diagonal, so that a matrix made singular by separation still inverts."""
    diagonal, steady = np.abs(information.diagonal()), information.copy()
    steady.flat[:: len(steady) + 1] += 1e-14 * diagonal + 1e-30 * diagonal.max(initial=0) + 1e-300
    return steady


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
