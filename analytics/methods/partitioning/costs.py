"""Misclassification costs: a row for each actual class, and a column for each predicted class."""

import numpy as np

from analytics.arrays import Floats


def are_equal(costs: Floats) -> bool:
    """Whether every mistake has the usual cost of 1."""
    return bool((costs == 1 - np.eye(len(costs))).all())
