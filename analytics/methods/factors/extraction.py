"""From a correlation or covariance matrix to unrotated loadings."""

from functools import partial
from typing import NamedTuple

import numpy as np

from analytics.arrays import Floats, Mask
from analytics.base.progress import report_progress

MIN_UNIQUENESS = 0.001
TOLERANCE = 0.001  # SPSS's limit on the change in communalities, so that the digits agree
RANDOM_TABLES = 100


class Extraction(NamedTuple):
    loadings: Floats  # fields by factors
    heywood: Mask  # the fields that the factors claim to explain completely, or more
    iterations: int = 0
    unconverged: int | None = None  # if it did not converge, the field that was moving most
    discrepancy: float = np.nan  # what maximum likelihood minimises


def eigen(matrix: Floats) -> tuple[Floats, Floats]:
    """Eigenvalues from the largest down, and their vectors as columns."""
    values, vectors = np.linalg.eigh(matrix)
    return values[::-1], vectors[:, ::-1]


def squared_multiple_correlations(correlations: Floats) -> Floats:
    """The share of each field that the others explain."""
    return np.asarray(1 - 1 / np.linalg.inv(correlations).diagonal())


def principal_components(matrix: Floats, n_factors: int) -> Extraction:
    values, vectors = eigen(matrix)
    loadings = vectors[:, :n_factors] * np.sqrt(np.maximum(values[:n_factors], 0))
    return Extraction(loadings, np.zeros(len(matrix), np.bool_))


def principal_axes(matrix: Floats, n_factors: int, max_iter: int) -> Extraction:
    """Components of the matrix with communalities on its diagonal, repeated until those converge.

    statsmodels' `Factor` cannot stop by SPSS's rule, and lets a communality pass 1.
    """
    variances, reduced = matrix.diagonal(), matrix.copy()
    communalities = squared_multiple_correlations(matrix / np.sqrt(np.outer(variances, variances)))
    iterations, change = 0, np.ones(len(matrix))
    while change.max() >= TOLERANCE and iterations < max_iter:
        np.fill_diagonal(reduced, communalities * variances)
        loadings = principal_components(reduced, n_factors).loadings
        updated = (loadings**2).sum(axis=1) / variances
        change = np.abs(np.minimum(updated, 1) - communalities)
        communalities, iterations = np.minimum(updated, 1), iterations + 1
    loadings /= np.sqrt(np.maximum(updated, 1))[:, None]
    unconverged = int(change.argmax()) if change.max() >= TOLERANCE else None
    return Extraction(loadings, updated > 1 - MIN_UNIQUENESS, iterations, unconverged)


def maximum_likelihood(correlations: Floats, n_factors: int, max_iter: int) -> Extraction:
    """Maximum-likelihood factors, by a search over the logs of the uniquenesses (Jöreskog, 1967).

    The best loadings follow from those. This is three times as fast as statsmodels' `Factor`.
    """
    from scipy.optimize import minimize

    def decompose(logs: Floats) -> tuple[Floats, Floats, Floats]:
        roots = np.exp(logs / 2)
        values, vectors = eigen(correlations / np.outer(roots, roots))
        explained = np.where(np.arange(len(values)) < n_factors, np.maximum(values - 1, 0), 0)
        loadings = roots[:, None] * vectors[:, :n_factors] * np.sqrt(explained[:n_factors])
        return loadings, np.where(explained > 0, 1, values), vectors

    def discrepancy(logs: Floats) -> tuple[float, Floats]:
        _, unexplained, vectors = decompose(logs)
        return float((unexplained - np.log(unexplained) - 1).sum()), vectors**2 @ (1 - unexplained)

    size, floor = len(correlations), np.log(MIN_UNIQUENESS)
    unshared = 1 - squared_multiple_correlations(correlations)
    # The discrepancy can have several minima, so the search starts from more than one place.
    starts = ((1 - n_factors / 2 / size) * unshared, np.full(size, 0.5), np.sqrt(unshared))
    settings = {"maxiter": max_iter, "ftol": 1e-15, "gtol": 1e-8}
    search = partial(minimize, discrepancy, jac=True, bounds=[(floor, 0)] * size, options=settings)
    results = (search(np.log(start).clip(floor)) for start in starts)
    best = min(results, key=lambda result: round(result.fun, 8))
    moving = np.abs(np.clip(best.x - best.jac, floor, 0) - best.x)
    unconverged = int(moving.argmax()) if moving.max() > 1e-4 else None
    return Extraction(decompose(best.x)[0], best.x < floor + 0.1, best.nit, unconverged, best.fun)


def random_eigenvalues(rows: float, sds: Floats, seed: int) -> Floats:
    """Parallel analysis (Horn, 1965): the 95th percentiles for unrelated fields of these spreads.

    Bartlett's decomposition gives each random matrix directly, whatever the number of rows.
    """
    random, size, df = np.random.default_rng(seed), len(sds), max(1, round(rows) - 1)
    rank, draws = min(size, df), []
    for done in range(RANDOM_TABLES):
        report_progress(done / RANDOM_TABLES, "Parallel analysis")
        root = np.tril(random.normal(size=(size, rank)), -1)
        np.fill_diagonal(root, np.sqrt(random.chisquare(float(df) - np.arange(rank))))
        root *= (np.sort(sds) / np.linalg.norm(root, axis=1))[:, None]
        draws.append(np.linalg.eigvalsh(root @ root.T)[::-1])
    return np.asarray(np.quantile(draws, 0.95, axis=0))
