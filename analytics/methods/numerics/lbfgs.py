"""Walking downhill by limited-memory BFGS (Nocedal, 1980), which needs no learning rate."""

from collections.abc import Callable, Iterator

import numpy as np

from analytics.arrays import Floats
from analytics.kernels import kernel_simd

MEMORY = 10
SHORTEST_STEP = 1e-4


def descend(
    objective: Callable[[Floats], tuple[float, Floats]], start: Floats
) -> Iterator[tuple[Floats, float]]:
    """Each new position and its height, until no step leads lower."""
    position, (height, slope) = start, objective(start)
    moves, bends = np.zeros((2, MEMORY, len(start)))
    remembered = 0
    while True:
        direction = _direction(slope, moves, bends, remembered)
        length, promise = 1.0, 1e-4 * (slope @ direction)
        while True:
            trial = position + length * direction
            new_height, new_slope = objective(trial)
            if new_height < height + length * promise:
                break
            length /= 3
            if length < SHORTEST_STEP:
                return
        move, bend = trial - position, new_slope - slope
        if move @ bend > 1e-12:
            moves[remembered % MEMORY], bends[remembered % MEMORY] = move, bend
            remembered += 1
        else:
            remembered = 0  # the ground curves the wrong way here, so start afresh
        position, height, slope = trial, new_height, new_slope
        yield position, height


@kernel_simd
def _direction(slope: Floats, moves: Floats, bends: Floats, remembered: int) -> Floats:
    """Straight downhill, corrected for how the slope bent along the last few moves."""
    direction, along = np.zeros(len(slope)), np.zeros(MEMORY)
    if not remembered:
        _add(direction, -1 / max(1.0, np.sqrt(_dot(slope, slope))), slope)
        return direction
    _add(direction, -1.0, slope)
    oldest, newest = max(0, remembered - MEMORY), (remembered - 1) % MEMORY
    for step in range(remembered - 1, oldest - 1, -1):
        i = step % MEMORY
        along[i] = _dot(moves[i], direction) / _dot(moves[i], bends[i])
        _add(direction, -along[i], bends[i])
    scale = _dot(moves[newest], bends[newest]) / _dot(bends[newest], bends[newest])
    for place in range(len(direction)):
        direction[place] *= scale
    for step in range(oldest, remembered):
        i = step % MEMORY
        _add(direction, along[i] - _dot(bends[i], direction) / _dot(moves[i], bends[i]), moves[i])
    return direction


@kernel_simd
def _dot(first: Floats, second: Floats) -> float:
    total = 0.0
    for place in range(len(first)):
        total += first[place] * second[place]
    return total


@kernel_simd
def _add(total: Floats, amount: float, other: Floats) -> None:
    for place in range(len(total)):
        total[place] += amount * other[place]
