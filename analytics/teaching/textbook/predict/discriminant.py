"""Discriminant analysis: the lines that best part the groups, and Bayes' rule along them.

The first discriminant function is the line with the largest ratio

    lambda = variation between groups / variation within groups

A row at distance d[k] from the centroid of group k has P(k | x) proportional to
prior[k] exp(-d[k]² / 2). Here x is rows by inputs, and y holds each row's group: 0, 1, 2...
"""

import numpy as np

from analytics.arrays import Floats, Ints


def group_means(x: Floats, y: Ints) -> Floats:
    return np.array([x[y == k].mean(axis=0) for k in range(y.max() + 1)])


def variation(x: Floats, y: Ints) -> tuple[Floats, Floats]:
    """The sums of squares and cross-products between the groups, and within them."""
    own_mean = group_means(x, y)[y]
    between, within = own_mean - x.mean(axis=0), x - own_mean
    return between.T @ between, within.T @ within


def discriminant_functions(x: Floats, y: Ints) -> tuple[Floats, Floats]:
    """Each function's ratio lambda, largest first, and its coefficients, as a column."""
    (n, p), groups = x.shape, y.max() + 1
    between, within = variation(x, y)
    ratios, lines = np.linalg.eig(np.linalg.inv(within) @ between)
    best = np.argsort(-ratios.real)[: min(p, groups - 1)]
    ratios, lines = ratios[best].real, lines[:, best].real
    variances = np.diag(lines.T @ within @ lines) / (n - groups)
    return ratios, lines / np.sqrt(variances)  # so that each has variance 1 within groups


def wilks_lambda(ratios: Floats) -> float:
    """The share of the variation that the functions leave unexplained."""
    return float(np.prod(1 / (1 + ratios)))


def posteriors(scores: Floats, centroids: Floats, priors: Floats) -> Floats:
    """P(k | x) as rows by groups, from scores = x @ coefficients and their `group_means`."""
    squared_distances = ((scores[:, None, :] - centroids) ** 2).sum(axis=2)
    products = priors * np.exp(-squared_distances / 2)
    return np.asarray(products / products.sum(axis=1, keepdims=True))
