"""Sets as bits, 64 to a word, so that one AND intersects 64 of their members, such as baskets."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from analytics.arrays import Floats
from analytics.kernels import intrinsic, jit_inline

Bits = NDArray[np.uint64]
ONE = np.uint64(1)


@intrinsic
def popcount(context: Any, word: Any) -> Any:
    """How many bits of a word are set: one instruction of the processor."""
    from numba import types

    return types.int64(types.uint64), lambda _, builder, __, values: builder.ctpop(values[0])


@jit_inline
def lowest_bit(word: np.uint64) -> int:
    """The place of the first bit that is set."""
    return popcount(~word & (word - ONE))


@jit_inline
def add(bits: Bits, item: int, basket: int) -> None:
    bits[item, np.uint64(basket >> 6)] |= ONE << np.uint64(basket & 63)


@jit_inline
def size(bits: Bits, weights: Floats) -> float:
    """How many baskets a set holds. `weights` is empty where each counts once."""
    if len(weights) == 0:
        count = 0
        for place in range(len(bits)):
            count += popcount(bits[place])
        return float(count)
    total = 0.0
    for place in range(len(bits)):
        word = bits[place]
        while word:
            total += weights[64 * place + lowest_bit(word)]
            word &= word - ONE
    return total


@jit_inline
def intersect(first: Bits, second: Bits, both: Bits) -> None:
    for place in range(len(both)):
        both[place] = first[place] & second[place]
