"""Permutation importance: how much worse a model gets when one field is shuffled.

Shuffling keeps the field's values but gives them to the wrong rows, so that they say nothing of
the target. The model is not fitted again.
"""

from collections.abc import Callable

import numpy as np

from analytics.arrays import Floats, Ints


def shuffled(x: Floats, field: int, seed: int = 0) -> Floats:
    mixed = x.copy()
    mixed[:, field] = np.random.default_rng(seed).permutation(x[:, field])
    return mixed


def accuracy_lost(classify: Callable[[Floats], Ints], x: Floats, y: Ints, field: int) -> float:
    """Use rows that the model has not seen, or a field that it has overfitted looks important."""
    before = np.mean(classify(x) == y)
    after = np.mean(classify(shuffled(x, field)) == y)
    return float(before - after)
