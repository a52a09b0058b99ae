"""What a penalised regression minimises, before the penalty. The weights add up to 1.

Coefficients are arrays of equations by columns, and the design is columns by rows.
"""

from abc import ABC, abstractmethod
from typing import NamedTuple

import numpy as np

from analytics.arrays import Floats, Ints
from analytics.base.design import mean_and_spread
from analytics.methods.numerics.gram import BLOCK, cross_products
from analytics.methods.regression.likelihoods import Multinomial


class Evaluation(NamedTuple):
    loss: float
    gradient: Floats
    means: Floats  # each row's prediction, or its probability of each class but the base


class Loss(ABC):
    constants: Floats  # of the model with no inputs, one for each equation
    unit = 1.0  # of the strength
    is_quadratic = False

    @abstractmethod
    def at(self, design: Floats, b: Floats) -> Evaluation: ...

    @abstractmethod
    def hessian(self, design: Floats, means: Floats, chosen: Ints) -> Floats:
        """Among the `chosen` coefficients, which are rising indices into the flattened array."""

    def reported(self, b: Floats) -> Floats:
        """The equations as the model holds them. Any leading axes of `b` are kept."""
        return b


class SquaredLoss(Loss):
    """Half the mean squared error of the standardised target."""

    is_quadratic = True

    def __init__(self, y: Floats, weights: Floats) -> None:
        self.mean, self.unit = mean_and_spread(y, weights)
        self.y, self.weights, self.constants = (y - self.mean) / self.unit, weights, np.zeros(1)

    def at(self, design: Floats, b: Floats) -> Evaluation:
        means = b @ design
        errors = means - self.y
        weighted = errors * self.weights
        return Evaluation(float(weighted[0] @ errors[0]) / 2, weighted @ design.T, means)

    def hessian(self, design: Floats, means: Floats, chosen: Ints) -> Floats:
        return cross_products(_columns(design, chosen), self.weights)

    def reported(self, b: Floats) -> Floats:
        b = b * self.unit
        b[..., 0] += self.mean
        return b


class BinomialLoss(Loss):
    """The log loss of two classes, with one equation for the log odds of class 1."""

    def __init__(self, y: Ints, classes: int, weights: Floats) -> None:
        self.likelihood, self.weights = Multinomial(y, classes, weights), weights
        self.constants = self.likelihood.constants

    def at(self, design: Floats, b: Floats) -> Evaluation:
        point = self.likelihood.at(b @ design)
        return Evaluation(
            point.deviance / 2, -(self.likelihood.slopes(point) @ design.T), point.means
        )

    def hessian(self, design: Floats, means: Floats, chosen: Ints) -> Floats:
        return cross_products(_columns(design, chosen), self.weights * means[0] * (1 - means[0]))


class MultinomialLoss(BinomialLoss):
    """Every class has an equation, the base too, so that the penalty favours none of them."""

    def __init__(self, y: Ints, classes: int, weights: Floats) -> None:
        super().__init__(y, classes, weights)
        self.constants = np.append(0, self.constants)

    def at(self, design: Floats, b: Floats) -> Evaluation:
        loss, gradient, means = super().at(design, self.reported(b))
        return Evaluation(loss, np.vstack([-gradient.sum(axis=0), gradient]), means)

    def hessian(self, design: Floats, means: Floats, chosen: Ints) -> Floats:
        """Σ w x x' p (1 - p) within a class, and -Σ w x x' p q between two."""
        p = np.vstack([np.maximum(1 - means.sum(axis=0), 0), means])
        (classes, columns), roots = np.divmod(chosen, len(design)), np.sqrt(self.weights) * p
        total = np.zeros((len(chosen), len(chosen)))
        for start in range(0, design.shape[1], BLOCK):
            scaled = design[columns, start : start + BLOCK]
            scaled *= roots[classes, start : start + BLOCK]
            total -= scaled @ scaled.T
        for k, own in enumerate(p):
            block = slice(*np.searchsorted(classes, [k, k + 1]))
            weights = self.weights * own * (1 - own)
            total[block, block] = cross_products(_columns(design, columns[block]), weights)
        return total

    def reported(self, b: Floats) -> Floats:
        return b[..., 1:, :] - b[..., :1, :]


def loss_for(y: Floats | Ints, classes: int, weights: Floats) -> Loss:
    """`y` holds numbers, or else the indices of classes that all occur."""
    if not classes:
        return SquaredLoss(np.asarray(y, np.float64), weights)
    kind = BinomialLoss if classes == 2 else MultinomialLoss
    return kind(np.asarray(y, np.int64), classes, weights)


def _columns(design: Floats, chosen: Ints) -> Floats:
    """The chosen columns, as rows by columns."""
    return (design if len(chosen) == len(design) else design[chosen]).T
