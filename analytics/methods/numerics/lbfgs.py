"""Minimising by limited-memory BFGS (Nocedal, 1980), which needs no learning rate.

SciPy's is as fast, but takes other steps. A network keeps the weights of a step on the way, so
saved networks could not be refitted with it.
"""

from collections.abc import Callable, Iterator

import numpy as np

from analytics.arrays import Floats
from analytics.kernels import jit_inner, jit_simd

MEMORY = 10  # past steps
MIN_STEP = 1e-4


def lbfgs_steps(
    objective: Callable[[Floats], tuple[float, Floats]], x: Floats
) -> Iterator[tuple[Floats, float]]:
    """Yield x and its loss, at the start and after each step. `objective` gives loss and gradient."""
    loss, gradient = objective(x)
    s, y = np.zeros((2, MEMORY, len(x)))  # past changes in x, and in the gradient
    stored = 0
    while True:
        yield x, loss
        direction = _direction(gradient, s, y, stored)
        length, armijo = 1.0, 1e-4 * (gradient @ direction)
        while True:  # backtracking line search
            new_x = x + length * direction
            new_loss, new_gradient = objective(new_x)
            if new_loss < loss + length * armijo:
                break
            length /= 3
            if length < MIN_STEP:
                return
        step, change = new_x - x, new_gradient - gradient
        if step @ change > 1e-12:
            s[stored % MEMORY], y[stored % MEMORY] = step, change
            stored += 1
        else:
            stored = 0  # the curvature is not positive, so start afresh
        x, loss, gradient = new_x, new_loss, new_gradient


@jit_simd
def _direction(gradient: Floats, s: Floats, y: Floats, stored: int) -> Floats:
    """-H gradient, by the two-loop recursion. H is the inverse Hessian that s and y imply."""
    direction, alpha = np.zeros(len(gradient)), np.zeros(MEMORY)
    if not stored:
        _add(direction, -1 / max(1.0, np.sqrt(_dot(gradient, gradient))), gradient)
        return direction
    _add(direction, -1.0, gradient)
    oldest, newest = max(0, stored - MEMORY), (stored - 1) % MEMORY
    for step in range(stored - 1, oldest - 1, -1):
        i = step % MEMORY
        alpha[i] = _dot(s[i], direction) / _dot(s[i], y[i])
        _add(direction, -alpha[i], y[i])
    scale = _dot(s[newest], y[newest]) / _dot(y[newest], y[newest])
    for i in range(len(direction)):
        direction[i] *= scale
    for step in range(oldest, stored):
        i = step % MEMORY
        _add(direction, alpha[i] - _dot(y[i], direction) / _dot(s[i], y[i]), s[i])
    return direction


@jit_inner
def _dot(first: Floats, second: Floats) -> float:
    total = 0.0
    for i in range(len(first)):
        total += first[i] * second[i]
    return total


@jit_inner
def _add(total: Floats, amount: float, other: Floats) -> None:
    for i in range(len(total)):
        total[i] += amount * other[i]
