"""Checks on a discriminant analysis: equal covariances, and classification of rows left out."""

import numpy as np
import pandas as pd
from scipy import special

from analytics.arrays import Floats
from analytics.base.cases import Cases
from analytics.base.report import Block, Notice, Table
from analytics.methods.discriminant.scatter import Scatter
from analytics.methods.numerics.gram import compact, cross_products
from analytics.words import listed


def box_m(cases: Cases, matrix: Floats, scatter: Scatter, scales: Floats) -> list[Block]:
    """Box's (1949) test that every group has the same covariances, with his F approximation."""
    size, df, logs = matrix.shape[1], scatter.sizes - 1, np.full(cases.classes, np.nan)
    for group in np.flatnonzero(df >= size):
        rows = cases.y == group
        if np.ptp(matrix.T.compress(rows, axis=1), axis=1).all():
            own = cross_products(matrix[rows] - scatter.means[group], cases.weights[rows])
            if (values := np.linalg.eigvalsh(own / df[group]))[0] > 1e-12:
                logs[group] = np.log(values).sum()
    if np.isnan(logs).any():
        names = listed(f"“{it}”" for it in np.array(cases.target.labels)[np.isnan(logs)])
        text = (
            f"Box's M is undefined: within {names}, the rows are too few or an input never varies."
        )
        return [Notice(text=text)]

    pooled, others = np.linalg.slogdet(scatter.within / df.sum())[1], cases.classes - 1
    m = max(0, df.sum() * pooled - df @ logs)
    first = (
        ((1 / df).sum() - 1 / df.sum()) * (2 * size**2 + 3 * size - 1) / (6 * (size + 1) * others)
    )
    second = ((1 / df**2).sum() - 1 / df.sum() ** 2) * (size - 1) * (size + 2) / (6 * others)
    df1 = others * size * (size + 1) / 2
    df2 = (df1 + 2) / abs(second - first**2)
    if second > first**2:
        f = m * (1 - first - df1 / df2) / df1
    else:
        ceiling = df2 / (1 - first + 2 / df2)
        f = df2 * m / (df1 * (ceiling - m)) if m < ceiling else np.inf
    test = {"Box's M": m, "F": f, "df1": df1, "df2": df2, "p": special.fdtrc(df1, df2, f)}
    determinants = pd.DataFrame(
        {"Log determinant": np.append(logs, pooled) + 2 * np.log(scales).sum()},
        pd.Index([*cases.target.labels, "Pooled"], name="Class"),
    )
    note = "A small p means unequal covariances: see whether separate ones change the predictions."
    return [
        Table.of("Box's M", pd.DataFrame([test]), note=note),
        Table.of("Log determinants", determinants),
    ]


def leave_one_out(cases: Cases, matrix: Floats, scatter: Scatter, priors: Floats) -> Floats:
    """Each row's probabilities from a fit without it, with no refit (Lachenbruch and Mickey, 1968).

    Removing a row moves its own group's mean, and takes one outer product from the scatter matrix,
    whose new inverse the Sherman-Morrison formula gives.
    """
    from scipy.spatial.distance import cdist

    means, rows = scatter.means @ scatter.whiten, np.arange(len(cases))
    own = compact(matrix) @ scatter.whiten
    own -= means[cases.y]  # each row's gap from its own group's mean
    sizes, removed = scatter.sizes[cases.y], np.minimum(cases.weights, 1)
    alone = sizes - removed < 1e-9
    stretch = sizes / np.where(alone, 1, sizes - removed)

    # A row's gap from another mean is its own gap plus the gap between the two means.
    squared, towards = np.einsum("ij,ij->i", own, own), own @ means.T
    across = towards[rows, cases.y][:, None] - towards
    along = squared[:, None] + across  # each gap's product with the row's own
    distances = along + across + cdist(means, means, "sqeuclidean")[cases.y]
    along[rows, cases.y], distances[rows, cases.y] = stretch * squared, stretch**2 * squared
    spare = np.maximum(1 - removed * stretch * squared, 1e-12)
    distances += (removed * stretch / spare)[:, None] * along**2
    logs = np.log(priors) - distances * (scatter.df - removed)[:, None] / 2
    logs[alone, cases.y[alone]] = -np.inf
    return np.asarray(special.softmax(logs, axis=1))
