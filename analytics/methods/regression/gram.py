"""Arithmetic on Gram matrices: the sums of squares and cross-products of a design's columns."""

from collections.abc import Iterator, Sequence

import numpy as np

from analytics.arrays import Floats, Ints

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
    inverse, rows = np.linalg.inv(square(gram, columns)), gram.take(columns, axis=0)
    coefficients = inverse @ rows
    swept = gram - rows.T @ coefficients
    coefficients[:, columns] = -inverse
    swept[:, columns], swept[columns] = coefficients.T, coefficients
    return np.asarray(swept)


def independent(gram: Floats, columns: Columns, floors: Floats) -> Columns:
    """The columns that keep more than their floor of variation, given those before them."""
    if len(columns) == 1:
        return columns if gram[columns[0], columns[0]] > floors[columns[0]] else []
    left = square(gram, columns)
    try:
        if (np.linalg.cholesky(left).diagonal() ** 2 > floors[columns]).all():
            return columns
    except np.linalg.LinAlgError:
        pass
    factor, kept = np.zeros_like(left), []
    for k, column in enumerate(columns):  # the same factorisation, skipping the empty pivots
        rest = left[k:, k] - factor[k:, :k] @ factor[k, :k]
        if rest[0] > floors[column]:
            factor[k:, k] = rest / np.sqrt(rest[0])
            kept.append(column)
    return kept


def stacked(gram: Floats, groups: Sequence[Columns]) -> Iterator[tuple[Columns, Ints, Floats]]:
    """The groups' diagonal blocks, stacked by size: their places, their columns and the blocks."""
    by_size: dict[int, Columns] = {}
    for place, group in enumerate(groups):
        by_size.setdefault(len(group), []).append(place)
    for places in by_size.values():
        columns = np.array([groups[place] for place in places])
        yield places, columns, gram[columns[:, :, None], columns[:, None, :]]


def quadratic_forms(vector: Floats, matrix: Floats, groups: Sequence[Columns]) -> Floats:
    """v' inverse(M) v within each group of columns: the shape of every score and Wald test."""
    forms = np.empty(len(groups))
    for places, columns, blocks in stacked(steadied(matrix), groups):
        parts = vector[columns]
        forms[places] = (parts * np.linalg.solve(blocks, parts[..., None])[..., 0]).sum(axis=1)
    return np.maximum(forms, 0)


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
