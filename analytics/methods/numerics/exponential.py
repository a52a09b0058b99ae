"""Single-precision exp and tanh for kernels. They vectorise, and are over twice as fast as NumPy's."""

from typing import Any

import numpy as np

from analytics.arrays import Floats
from analytics.kernels import jit_simd

ONE, TWO, LIMIT = np.float32(1), np.float32(2), np.float32(60)
LN_2, LOG2_E, HALF = np.float32(np.log(2)), np.float32(1 / np.log(2)), np.float32(0.5)
T3, T4, T5, T6 = (np.float32(1 / factorial) for factorial in (6, 24, 120, 720))


def logistic(log_odds: Floats) -> Floats:
    return np.asarray(1 / (1 + np.exp(-log_odds.clip(-30, 30))))


def softmax(sums: Floats) -> Floats:
    powers: Floats = sums - sums.max(axis=1, keepdims=True)
    np.exp(powers, out=powers)
    powers /= powers.sum(axis=1, keepdims=True)
    return powers


@jit_simd
def exp(x: Any) -> Any:
    """e^x = 2^n e^r, where r is small enough for a short Taylor series."""
    x = x if x > -LIMIT else -LIMIT
    x = x if x < LIMIT else LIMIT
    n = np.floor(x * LOG2_E + HALF)
    r = x - n * LN_2
    series = ONE + r * (ONE + r * (HALF + r * (T3 + r * (T4 + r * (T5 + r * T6)))))
    return series * np.int32((np.int32(n) + 127) << 23).view(np.float32)  # the bits of 2^n


@jit_simd
def tanh(x: Any) -> Any:
    return ONE - TWO / (exp(TWO * x) + ONE)
