"""From a correlation or covariance matrix to unrotated loadings."""

from typing import NamedTuple

import numpy as np

from analytics.arrays import Floats, Mask
from analytics.base.progress import report_progress

LEAST_UNIQUENESS = 0.001
SETTLED = 0.001  # SPSS's limit on the change in communalities, so that the digits agree
RANDOM_TABLES = 100


class Extraction(NamedTuple):
    loadings: Floats  # fields by factors
    heywood: Mask  # the fields that the factors claim to explain completely, or more
    iterations: int = 0
    unsettled: int | None = None  # if it did not converge, the field that was moving most
    misfit: float = np.nan  # what maximum likelihood minimises


def eigen(matrix: Floats) -> tuple[Floats, Floats]:
    """Eigenvalues from the largest down, and their vectors as columns."""
    values, vectors = np.linalg.eigh(matrix)
    return values[::-1], vectors[:, ::-1]


def squared_multiple_correlations(correlations: Floats) -> Floats:
    """The share of each field that the others explain."""
    return np.asarray(1 - 1 / np.linalg.inv(correlations).diagonal())


def principal_components(matrix: Floats, count: int) -> Extraction:
    values, vectors = eigen(matrix)
    loadings = vectors[:, :count] * np.sqrt(np.maximum(values[:count], 0))
    return Extraction(loadings, np.zeros(len(matrix), np.bool_))


def principal_axes(matrix: Floats, count: int, most_iterations: int) -> Extraction:
    """Components of the matrix with communalities on its diagonal, repeated until those settle."""
    variances, reduced = matrix.diagonal(), matrix.copy()
    communalities = squared_multiple_correlations(matrix / np.sqrt(np.outer(variances, variances)))
    iterations, change = 0, np.ones(len(matrix))
    while change.max() >= SETTLED and iterations < most_iterations:
        np.fill_diagonal(reduced, communalities * variances)
        loadings = principal_components(reduced, count).loadings
        found = (loadings**2).sum(axis=1) / variances
        change = np.abs(np.minimum(found, 1) - communalities)
        communalities, iterations = np.minimum(found, 1), iterations + 1
    loadings /= np.sqrt(np.maximum(found, 1))[:, None]
    unsettled = int(change.argmax()) if change.max() >= SETTLED else None
    return Extraction(loadings, found > 1 - LEAST_UNIQUENESS, iterations, unsettled)


def maximum_likelihood(correlations: Floats, count: int, most_iterations: int) -> Extraction:
    """Given the uniquenesses the best loadings are known, so search those alone (Jöreskog, 1967)."""
    from scipy.optimize import minimize

    def decompose(logs: Floats) -> tuple[Floats, Floats, Floats]:
        roots = np.exp(logs / 2)
        values, vectors = eigen(correlations / np.outer(roots, roots))
        explained = np.where(np.arange(len(values)) < count, np.maximum(values - 1, 0), 0)
        loadings = roots[:, None] * vectors[:, :count] * np.sqrt(explained[:count])
        return loadings, np.where(explained > 0, 1, values), vectors

    def misfit(logs: Floats) -> tuple[float, Floats]:
        _, left, vectors = decompose(logs)
        return float((left - np.log(left) - 1).sum()), vectors**2 @ (1 - left)

    size, floor = len(correlations), np.log(LEAST_UNIQUENESS)
    unshared = 1 - squared_multiple_correlations(correlations)
    # The misfit can have several minima, so the search starts from more than one place.
    starts = ((1 - count / 2 / size) * unshared, np.full(size, 0.5), np.sqrt(unshared))
    settings = {"maxiter": most_iterations, "ftol": 1e-15, "gtol": 1e-8}
    tries = (
        minimize(
            misfit, np.log(it).clip(floor), jac=True, bounds=[(floor, 0)] * size, options=settings
        )
        for it in starts
    )
    best = min(tries, key=lambda it: round(it.fun, 8))
    moving = np.abs(np.clip(best.x - best.jac, floor, 0) - best.x)
    unsettled = int(moving.argmax()) if moving.max() > 1e-4 else None
    return Extraction(decompose(best.x)[0], best.x < floor + 0.1, best.nit, unsettled, best.fun)


def chance_eigenvalues(rows: float, spreads: Floats, seed: int) -> Floats:
    """Parallel analysis (Horn, 1965): the 95th percentiles for unrelated fields of these spreads.

    Bartlett's decomposition gives each random matrix directly, whatever the number of rows.
    """
    random, size, df = np.random.default_rng(seed), len(spreads), max(1, round(rows) - 1)
    rank, draws = min(size, df), []
    for done in range(RANDOM_TABLES):
        report_progress(done / RANDOM_TABLES, "Parallel analysis")
        root = np.tril(random.normal(size=(size, rank)), -1)
        np.fill_diagonal(root, np.sqrt(random.chisquare(float(df) - np.arange(rank))))
        root *= (np.sort(spreads) / np.linalg.norm(root, axis=1))[:, None]
        draws.append(np.linalg.eigvalsh(root @ root.T)[::-1])
    return np.asarray(np.quantile(draws, 0.95, axis=0))
