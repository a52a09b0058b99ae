"""Ridge and the lasso: least squares, with a charge for large coefficients.

Each finds the b that makes half the mean squared residual, plus a penalty, as small as it can be:

    ridge:  strength * (b1² + ... + bp²) / 2        lasso:  strength * (|b1| + ... + |bp|)

Here x is rows by inputs. Each input has mean 0 and standard deviation 1, so that all are charged
alike. y has mean 0, so there is no constant.
"""

import numpy as np

from analytics.arrays import Floats


def ridge(x: Floats, y: Floats, strength: float) -> Floats:
    """The normal equations of least squares, with the strength added along the diagonal."""
    n, p = x.shape
    return np.linalg.solve(x.T @ x / n + strength * np.eye(p), x.T @ y / n)


def lasso(x: Floats, y: Floats, strength: float, tolerance: float = 1e-10) -> Floats:
    """Coordinate descent: improve one coefficient at a time, until none of them moves."""
    n, p = x.shape
    b = np.zeros(p)
    while True:
        before = b.copy()
        for j in range(p):
            # The slope that this input would get from what the others leave unexplained.
            unexplained = y - x @ b + x[:, j] * b[j]
            slope = x[:, j] @ unexplained / n

            # Take the strength off its size. A smaller slope than that becomes exactly zero.
            b[j] = np.sign(slope) * max(abs(slope) - strength, 0)
        if np.abs(b - before).max() < tolerance:
            return b
