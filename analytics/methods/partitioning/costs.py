"""Misclassification costs: a row for each actual class, and a column for each predicted class."""

import numpy as np

from analytics.arrays import Floats, Ints
from analytics.base.model import Model


def are_equal(costs: Floats) -> bool:
    """Whether every mistake has the usual cost of 1."""
    return bool((costs == 1 - np.eye(len(costs))).all())


class CostedModel(Model):
    costs: Floats

    def decide(self, probabilities: Floats) -> Ints:
        """The class with the lowest expected cost; with equal costs, the likeliest."""
        if are_equal(self.costs):
            return super().decide(probabilities)
        return (probabilities @ self.costs).argmin(axis=1)
