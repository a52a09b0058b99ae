"""Bagging: fit one method to many resamples of the rows, and average the models' estimates.

A random forest is bagging of deep trees that are offered only some inputs at each split. Here x is
rows by inputs, and `learn` takes rows and their classes and returns a function that estimates.
"""

from collections.abc import Callable, Iterable, Iterator

import numpy as np

from analytics.arrays import Floats, Ints

Estimator = Callable[[Floats], Floats]


def bag(
    x: Floats, y: Ints, size: int, learn: Callable[[Floats, Ints], Estimator], seed: int = 0
) -> Iterator[tuple[Ints, Estimator]]:
    """Yield each member, after the rows that it learned from."""
    random = np.random.default_rng(seed)
    for _ in range(size):
        # A row may be drawn again, so about a third of the rows are never drawn.
        rows = random.integers(len(y), size=len(y))
        yield rows, learn(x[rows], y[rows])


def average(estimates: Iterable[Floats]) -> Iterator[Floats]:
    """Yield the ensemble's estimates, as each member's are added."""
    total = np.zeros(1)
    for size, own in enumerate(estimates, 1):
        total = total + own
        yield total / size
