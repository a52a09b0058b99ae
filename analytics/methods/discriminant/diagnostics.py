"""Checks on a discriminant analysis: equal covariances, and classification of rows left out."""

import numpy as np
import pandas as pd
import scipy

from analytics.arrays import Floats
from analytics.base.cases import Cases
from analytics.base.report import Block, Notice, Table
from analytics.methods.discriminant.scatter import Scatter
from analytics.methods.numerics.gram import compact, cross_products
from analytics.words import listed


def box_m(cases: Cases, matrix: Floats, scatter: Scatter, scales: Floats) -> list[Block]:
    """Box's (1949) test that every group has the same covariances, with his F approximation.

    M = sum(df) log|pooled S| - sum(df log|S|). statsmodels' p value is poor for a single input.
    """
    p, df, log_dets = matrix.shape[1], scatter.sizes - 1, np.full(cases.classes, np.nan)
    for group in np.flatnonzero(df >= p):
        rows = cases.y == group
        if np.ptp(matrix.T.compress(rows, axis=1), axis=1).all():
            squares = cross_products(matrix[rows] - scatter.means[group], cases.weights[rows])
            if (values := np.linalg.eigvalsh(squares / df[group]))[0] > 1e-12:
                log_dets[group] = np.log(values).sum()
    if np.isnan(log_dets).any():
        names = listed(f"“{name}”" for name in np.array(cases.target.labels)[np.isnan(log_dets)])
        reason = f"within {names}, the rows are too few or an input never varies"
        return [Notice(text=f"Box's M is undefined: {reason}.")]

    pooled, k = np.linalg.slogdet(scatter.within / df.sum())[1], cases.classes
    m = max(0, df.sum() * pooled - df @ log_dets)
    c1 = ((1 / df).sum() - 1 / df.sum()) * (2 * p**2 + 3 * p - 1) / (6 * (p + 1) * (k - 1))
    c2 = ((1 / df**2).sum() - 1 / df.sum() ** 2) * (p - 1) * (p + 2) / (6 * (k - 1))
    df1 = (k - 1) * p * (p + 1) / 2
    df2 = (df1 + 2) / abs(c2 - c1**2)
    if c2 > c1**2:
        f = m * (1 - c1 - df1 / df2) / df1
    else:
        ceiling = df2 / (1 - c1 + 2 / df2)
        f = df2 * m / (df1 * (ceiling - m)) if m < ceiling else np.inf
    test = {"Box's M": m, "F": f, "df1": df1, "df2": df2, "p": scipy.special.fdtrc(df1, df2, f)}
    log_dets = np.append(log_dets, pooled) + 2 * np.log(scales).sum()  # in the inputs' own units
    index = pd.Index([*cases.target.labels, "Pooled"], name="Class")
    note = "A small p means unequal covariances: see whether separate ones change the predictions."
    return [
        Table.of("Box's M", pd.DataFrame([test]), note=note),
        Table.of("Log determinants", pd.DataFrame({"Log determinant": log_dets}, index)),
    ]


def leave_one_out(cases: Cases, matrix: Floats, scatter: Scatter, priors: Floats) -> Floats:
    """Each row's probabilities from a fit without it, with no refit (Lachenbruch and Mickey, 1968).

    Removing a row moves its own group's mean, and takes one outer product from the scatter matrix.
    With r and d its whitened differences from its own mean and from any other, and c = n / (n - 1),
    the Sherman-Morrison formula turns d.d into d.d + c (d.r)² / (1 - c r.r).
    """
    from scipy.spatial.distance import cdist

    means, own = scatter.means @ scatter.whitening, (np.arange(len(cases)), cases.y)
    r = compact(matrix) @ scatter.whitening
    r -= means[cases.y]
    sizes, removed = scatter.sizes[cases.y], np.minimum(cases.weights, 1)
    alone = sizes - removed < 1e-9
    c = sizes / np.where(alone, 1, sizes - removed)

    # d is r plus the difference between the two means, so no rows by groups by columns are needed.
    r_r, r_means = np.einsum("ij,ij->i", r, r), r @ means.T
    r_between = r_means[own][:, None] - r_means
    d_r = r_r[:, None] + r_between
    distances = d_r + r_between + cdist(means, means, "sqeuclidean")[cases.y]
    d_r[own], distances[own] = c * r_r, c**2 * r_r
    distances += (removed * c / np.maximum(1 - removed * c * r_r, 1e-12))[:, None] * d_r**2
    log_posteriors = np.log(priors) - distances * (scatter.df - removed)[:, None] / 2
    log_posteriors[alone, cases.y[alone]] = -np.inf
    return np.asarray(scipy.special.softmax(log_posteriors, axis=1))
