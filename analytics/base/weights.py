"""Frequency weights."""

import numpy as np

from analytics.arrays import Floats
from analytics.base.variable import numbers_of
from analytics.dataset.dataset import Dataset
from analytics.errors import InputError
from analytics.words import listed


def weights_of(data: Dataset) -> Floats:
    """Each row's frequency weight; a missing one counts as zero."""
    names = data.with_role("weight")
    if not names:
        return np.ones(len(data))
    if len(names) > 1:
        raise InputError(f"Only one field can be the weight, but {listed(names)} all are.")
    weights = numbers_of(data.column(names[0]), names[0])
    if (weights < 0).any() or np.isinf(weights).any():
        raise InputError(f"The weight {names[0]} has negative or infinite values. Correct them.")
    return np.nan_to_num(weights)
