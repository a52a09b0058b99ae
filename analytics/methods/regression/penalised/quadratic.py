"""The least of a quadratic plus a penalty: the whole of a linear fit, and one step of a logistic."""

import numpy as np
import scipy

from analytics.arrays import Floats
from analytics.methods.regression.penalised.descent import descend

MAX_ROUNDS = 30
JITTER = 1e-12  # of the largest curvature, so that columns that determine one another still solve


def minimise(
    hessian: Floats, gradient: Floats, b: Floats, l1: Floats, l2: Floats, tolerance: float
) -> bool:
    """As `descend`, which finds the coefficients that are zero, but crawls where columns overlap.

    When it does, the others are solved for outright.
    """
    for _ in range(MAX_ROUNDS):
        if descend(hessian, gradient, b, l1, l2, tolerance):
            return True
        while not _solve_active(hessian, gradient, b, l1, l2):
            pass
    return False


def _solve_active(hessian: Floats, gradient: Floats, b: Floats, l1: Floats, l2: Floats) -> bool:
    """Newton's step for the coefficients in use. False if it had to stop where one reached zero."""
    active = np.flatnonzero((b != 0) | (l1 == 0))
    rows, old = hessian[active], b[active]
    block = rows.take(active, axis=1)
    block.flat[:: len(block) + 1] += l2[active] + JITTER * block.diagonal().max()
    slopes = gradient[active] + l1[active] * np.sign(old) + l2[active] * old
    _, step, failed = scipy.linalg.lapack.dposv(block.T, -slopes, lower=True, overwrite_a=True)
    if failed:
        return True
    crossing = np.flatnonzero((old * (old + step) < 0) & (l1[active] > 0))
    if len(crossing):
        lengths = -old[crossing] / step[crossing]
        first = crossing[lengths.argmin()]
        step *= lengths.min()
        step[first] = -old[first]
    b[active] += step
    gradient += step @ rows
    return not len(crossing)
