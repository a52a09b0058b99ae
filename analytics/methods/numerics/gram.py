"""Arithmetic on Gram matrices, X'X: the sums of squares and cross-products of the columns of X."""

from collections.abc import Sequence
from itertools import chain
from typing import Any

import numpy as np
import scipy

from analytics.arrays import Floats, Ints
from analytics.kernels import jit_simd

Columns = list[int]
Matrix = Any  # an array, or the sparse array that `compact` makes of it
BLOCK = 2_048  # rows
SMALL = 100  # columns; below this a call to LAPACK costs more than it saves
WIDE = 200  # columns; from here on it pays to look for the zeros that dummies leave
ROUNDING = 1e-14
EMPTY = np.zeros(0)
SPARSE = 0.06  # the share of cells in use below which it is quicker to skip the rest


def compact(matrix: Matrix) -> Matrix:
    """The matrix as a sparse array if it is nearly all zeros, as with many dummies."""
    if matrix.shape[1] < WIDE or scipy.sparse.issparse(matrix):
        return matrix
    used = matrix != 0
    if np.count_nonzero(used) > SPARSE * used.size:
        return matrix
    columns, rows = np.divmod(np.flatnonzero(used.T), len(matrix))
    return scipy.sparse.csr_array((matrix[rows, columns], (rows, columns)), matrix.shape)


def cross_products(matrix: Matrix, weights: Floats) -> Floats:
    """X'WX, for weights of zero or more. Weighting in blocks saves a copy of the whole of X."""
    if not isinstance(matrix, np.ndarray):
        return (matrix.T @ (scipy.sparse.diags_array(weights) @ matrix)).toarray().T
    if weights.min() == weights.max():
        return matrix.T @ matrix * weights[0]
    roots, total = np.sqrt(weights), np.zeros((matrix.shape[1],) * 2)
    for start in range(0, len(matrix), BLOCK):
        scaled = matrix[start : start + BLOCK].T * roots[start : start + BLOCK]
        total += scaled @ scaled.T
    return total


def square(gram: Floats, columns: Columns | Ints) -> Floats:
    """The Gram matrix of just these columns."""
    return gram.take(columns, axis=0).take(columns, axis=1)


def inverse_of(gram: Floats) -> Floats:
    """Invert a Gram matrix.

    One field's dummies share no rows, so their block is diagonal. Where they are most of the
    columns, inverting only the rest (the Schur complement) is many times as fast as NumPy.
    """
    dummies = _orthogonal_columns(gram) if len(gram) >= WIDE else []
    if len(dummies) <= len(gram) / 2:
        return np.asfortranarray(np.linalg.inv(gram))
    rest, diagonal = np.delete(np.arange(len(gram)), dummies), gram.diagonal()[dummies]
    residuals = np.zeros((len(gram), len(rest)))  # the other columns, with the dummies taken out
    residuals[rest] = np.eye(len(rest))
    residuals[dummies] = -gram[:, rest][dummies] / diagonal[:, None]
    inverse = residuals @ np.linalg.solve(gram[rest] @ residuals, residuals.T)
    inverse[dummies, dummies] += 1 / diagonal
    return inverse


def _orthogonal_columns(gram: Floats) -> Columns:
    """A large set of columns whose products with one another are all zero, found greedily."""
    overlaps, blocked, found = gram != 0, np.zeros(len(gram), np.bool_), []
    for column in np.argsort(overlaps.sum(axis=1, dtype=np.int32), kind="stable").tolist():
        if not blocked[column]:
            found.append(column)
            blocked |= overlaps[column]
    return found


def sweep(gram: Floats, columns: Columns | Ints) -> Floats:
    """The sweep operator (Goodnight, 1979), which NumPy lacks: regress the rest on `columns`.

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
    return swept


@jit_simd
def _sweep_in_turn(gram: Floats, columns: Ints) -> Floats:
    """For each column k, G[i, j] -= G[i, k] G[k, j] / G[k, k], in place.

    At a few dozen columns this is five times as fast as the matrix algebra in `sweep`.
    """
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


def _factorise(
    gram: Floats, groups: Sequence[Columns], floors: Floats = EMPTY, vector: Floats = EMPTY
) -> tuple[Floats, Floats]:
    """Factorise each group's block M as L L', to give the pivots and v' inverse(M) v.

    A column's pivot, L[k, k]², is the variation that the earlier ones of its group leave in it.
    If that is no more than its floor, by default a rounding error, it is redundant and gets 0.
    """
    sizes = np.array(list(map(len, groups)), np.int64)
    columns = np.array(list(chain.from_iterable(groups)), np.int64)
    cholesky = _cholesky if len(columns) < WIDE else _cholesky_wide
    return cholesky(columns, sizes, *map(np.ascontiguousarray, (gram, floors, vector)))


@jit_simd
def _cholesky(
    columns: Ints, sizes: Ints, gram: Floats, floors: Floats, vector: Floats
) -> tuple[Floats, Floats]:
    """Gives a pivot for each of `columns`, which holds the groups end to end, and a form a group.

    LAPACK cannot skip a redundant column, and a call for each group takes 30 times as long.
    """
    pivots, forms, start = np.zeros(len(columns)), np.zeros(len(sizes)), 0
    for group, size in enumerate(sizes):
        factor, solved = np.zeros((size, size)), np.zeros(size)  # L, and inverse(L) v
        for k in range(size):
            column, rest = columns[start + k], 0.0
            entry = vector[column] if len(vector) else 0.0
            for j in range(k + 1):
                rest = gram[column, columns[start + j]]
                for i in range(j):
                    rest -= factor[k, i] * factor[j, i]
                if j < k and factor[j, j] > 0:
                    factor[k, j] = rest / factor[j, j]
                    entry -= factor[k, j] * solved[j]
            if rest > (floors[column] if len(floors) else ROUNDING * abs(gram[column, column])):
                pivots[start + k], factor[k, k] = rest, np.sqrt(rest)
                solved[k] = entry / factor[k, k]
                forms[group] += solved[k] ** 2
        start += size
    return pivots, forms


def _cholesky_wide(
    columns: Ints, sizes: Ints, gram: Floats, floors: Floats, vector: Floats
) -> tuple[Floats, Floats]:
    """As `_cholesky`, but LAPACK takes the widest group, unless it has a redundant column."""
    widest = np.arange(len(sizes)) == sizes.argmax()
    inside = widest.repeat(sizes)
    wide, block = columns[inside], square(gram, columns[inside])
    limits = floors[wide] if len(floors) else ROUNDING * np.abs(block.diagonal())
    factor, failed = scipy.linalg.lapack.dpotrf(block.T, lower=True, overwrite_a=True)
    if failed or not (factor.diagonal() ** 2 > limits).all():
        return _cholesky(columns, sizes, gram, floors, vector)
    pivots, forms = np.zeros(len(columns)), np.zeros(len(sizes))
    others = _cholesky(columns[~inside], sizes[~widest], gram, floors, vector)
    pivots[~inside], forms[~widest] = others
    pivots[inside] = factor.diagonal() ** 2
    if len(vector):
        solved = scipy.linalg.solve_triangular(factor, vector[wide], lower=True, check_finite=False)
        forms[widest] = solved @ solved
    return pivots, forms


def independent_columns(gram: Floats, groups: Sequence[Columns], floors: Floats) -> list[Columns]:
    """Each group without its redundant columns."""
    pivots, _ = _factorise(gram, groups, floors)
    if pivots.all():
        return list(groups)
    kept = iter(pivots.tolist())
    return [[column for column in group if next(kept)] for group in groups]


def quadratic_forms(vector: Floats, matrix: Floats, groups: Sequence[Columns]) -> Floats:
    """v' inverse(M) v within each group of columns: the shape of every score and Wald test."""
    return _factorise(matrix, groups, vector=vector)[1]


def log_determinants(gram: Floats, groups: Sequence[Columns]) -> Floats:
    logs = np.log(np.maximum(_factorise(gram, groups)[0], 1e-300))
    owners = np.arange(len(groups)).repeat(list(map(len, groups)))
    return np.bincount(owners, logs, len(groups)).astype(float)


def regularise(information: Floats) -> Floats:
    """Add a trace to the diagonal, so that a matrix made singular by separation still inverts."""
    diagonal, padded = np.abs(information.diagonal()), information.copy()
    padded.flat[:: len(padded) + 1] += 1e-14 * diagonal + 1e-30 * diagonal.max(initial=0) + 1e-300
    return padded


def score_statistics(
    score: Floats, information: Floats, inside: Columns, groups: Sequence[Columns]
) -> Floats:
    """Rao's test for adding each group to a fitted model, given the derivatives for all columns."""
    return quadratic_forms(score, sweep(regularise(information), inside), groups)
