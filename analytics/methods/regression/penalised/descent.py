"""Cyclic coordinate descent for the elastic net (Friedman, Hastie and Tibshirani, 2010)."""

from analytics.arrays import Floats
from analytics.kernels import jit_simd

MAX_SWEEPS = 60  # about as dear as solving the equations outright
TIE = 1 + 1e-10  # rounding must not let in a coefficient that lies exactly at the threshold


@jit_simd
def descend(
    hessian: Floats, gradient: Floats, b: Floats, l1: Floats, l2: Floats, tolerance: float
) -> bool:
    """Lower a quadratic plus Σ l1 |b| + Σ l2 b² / 2, one coefficient at a time. True if it settles.

    `gradient` is the quadratic's at `b`, and both are changed in place. `solver` says why this is
    not left to scikit-learn.
    """
    for _ in range(MAX_SWEEPS):
        largest = 0.0
        for j in range(len(b)):
            curvature, pull = hessian[j, j] + l2[j], hessian[j, j] * b[j] - gradient[j]
            new = 0.0
            if abs(pull) > l1[j] * TIE and curvature > 0:  # soft thresholding
                new = (pull - l1[j] if pull > 0 else pull + l1[j]) / curvature
            if new != b[j]:
                change, b[j] = new - b[j], new
                largest = max(largest, curvature * change**2)
                for k in range(len(b)):
                    gradient[k] += change * hessian[j, k]
        if largest <= tolerance:
            return True
    return False
