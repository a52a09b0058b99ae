"""Linear regression by least squares.

The prediction is y_hat = b0 + b1 x1 + ... + bp xp. The sum of squared residuals is smallest where
its gradient is zero, which gives the normal equations:

    X'X b = X'y,  where X is the inputs with a column of ones in front.
"""

from typing import NamedTuple

import numpy as np

from analytics.arrays import Floats


class LeastSquaresSolution(NamedTuple):
    b: Floats  # the constant, then a slope for each input
    residuals: Floats
    r_squared: float
    standard_errors: Floats  # of b
    cooks_distances: Floats  # how hard each row pulls on b


def least_squares(x: Floats, y: Floats) -> LeastSquaresSolution:
    """Fit y, a number for each of n rows, to x, which is n rows by p inputs."""
    n, p = x.shape
    X = np.column_stack([np.ones(n), x])

    # Solve the normal equations.
    b = np.linalg.solve(X.T @ X, X.T @ y)
    y_hat = X @ b
    residuals = y - y_hat

    # R-squared is what is gained over guessing the mean.
    sse = np.sum(residuals**2)
    sst = np.sum((y - y.mean()) ** 2)
    r_squared = 1 - sse / sst

    # The covariance of b is the variance of the errors times the inverse of X'X.
    variance = sse / (n - p - 1)
    inverse = np.linalg.inv(X.T @ X)
    standard_errors = np.sqrt(variance * np.diag(inverse))

    # A row pulls hard when its residual is large and its inputs are unusual (high leverage).
    leverage = np.sum((X @ inverse) * X, axis=1)
    cooks_distances = residuals**2 / ((p + 1) * variance) * leverage / (1 - leverage) ** 2

    return LeastSquaresSolution(b, residuals, r_squared, standard_errors, cooks_distances)
