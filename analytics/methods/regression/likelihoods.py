"""The likelihoods of logistic regression and of the generalised linear models."""

from typing import Literal

import numpy as np
from scipy import special

from analytics.arrays import Floats, Ints
from analytics.methods.regression.gram import Matrix, compact, cross_products
from analytics.methods.regression.newton import Likelihood, Point

Family = Literal["normal", "poisson", "gamma"]
Link = Literal["identity", "log", "inverse", "square_root"]
VARIANCE_POWERS: dict[Family, int] = {"normal": 0, "poisson": 1, "gamma": 2}
LINK_POWERS: dict[Link, float] = {"identity": 1, "log": 0, "inverse": -1, "square_root": 0.5}


class Multinomial(Likelihood):
    """Each equation is the log odds of one class against the base, which is class 0."""

    def __init__(self, y: Ints, classes: int, weights: Floats) -> None:
        self.weights = weights
        self.observed = (np.arange(1, classes)[:, None] == y) * 1.0
        self.totals = np.bincount(y, weights, classes)
        self.constants = np.log(self.totals[1:] / self.totals[0])

    def at(self, scores: Floats) -> Point:
        # Where an exponent could overflow, each row's largest is taken out of them all.
        top = scores.max(axis=0, initial=0) if scores.max() > 600 else None
        odds = np.exp(scores if top is None else scores - top)
        total = sum(odds, 1.0 if top is None else np.exp(-top))
        odds /= total
        misfit = np.log(total)
        if top is not None:
            misfit += top
        misfit -= np.einsum("kn,kn->n", self.observed, scores)
        return Point(scores, odds, float(2 * (self.weights @ misfit)))

    def slopes(self, point: Point) -> Floats:
        return (self.observed - point.means) * self.weights

    def pack(self, matrix: Matrix) -> Matrix:
        return compact(matrix)

    def information(self, matrix: Matrix, point: Point) -> Floats:
        p, size = point.means, matrix.shape[1]
        if len(p) == 1:
            return cross_products(matrix, self.weights * p[0] * (1 - p[0]))
        blocks = np.empty((len(p), size, len(p), size))
        for j in range(len(p)):
            blocks[j, :, j] = cross_products(matrix, self.weights * p[j] * (1 - p[j]))
            for k in range(j):
                blocks[j, :, k] = blocks[k, :, j] = -cross_products(
                    matrix, self.weights * p[j] * p[k]
                )
        return blocks.reshape(len(p) * size, -1)


def link_of(means: Floats, link: Link) -> Floats:
    return np.log(means) if link == "log" else np.asarray(means ** LINK_POWERS[link])


def means_of(scores: Floats, link: Link) -> Floats:
    return np.exp(scores) if link == "log" else np.asarray(scores ** (1 / LINK_POWERS[link]))


class ExponentialFamily(Likelihood):
    """The variance is a power of the mean, and so is the link (McCullagh and Nelder, 1989)."""

    tolerance = 1e-14  # scoring closes in slowly when the link is not the family's own

    def __init__(self, y: Floats, weights: Floats, family: Family, link: Link) -> None:
        self.y, self.weights, self.family, self.link = y, weights, family, link
        self.constants = link_of(np.array([np.average(y, weights=weights)]), link)
        self.positive_scores = link != "log" and (family, link) != ("normal", "identity")

    def at(self, scores: Floats) -> Point:
        with np.errstate(all="ignore"):
            means = means_of(scores, self.link)
            deviance = float(self.weights @ self.deviances(means[0]))
        possible = np.isfinite(deviance) and not (self.positive_scores and scores.min() <= 0)
        return Point(scores, means, max(deviance, 0) if possible else np.inf)

    def deviances(self, means: Floats) -> Floats:
        """Each row's misfit: for the normal family, its squared error."""
        if self.family == "normal":
            return (self.y - means) ** 2
        if self.family == "poisson":
            return np.asarray(2 * special.kl_div(self.y, means))
        return np.asarray(2 * (self.y / means - 1 - np.log(self.y / means)))

    def pearson(self, means: Floats) -> Floats:
        """Each row's error over its standard deviation, but for the scale."""
        return (self.y - means) / self._spread(means)

    def slopes(self, point: Point) -> Floats:
        return self.weights * self.pearson(point.means) * self._leverage(point.means)

    def pack(self, matrix: Matrix) -> Matrix:
        return compact(matrix)

    def information(self, matrix: Matrix, point: Point) -> Floats:
        return cross_products(matrix, self.weights * self._leverage(point.means[0]) ** 2)

    def _spread(self, means: Floats) -> Floats:
        return np.asarray(np.maximum(means, 1e-300) ** (VARIANCE_POWERS[self.family] / 2))

    def _leverage(self, means: Floats) -> Floats:
        """How fast the mean moves with the score, in standard deviations."""
        power = LINK_POWERS[self.link]
        return np.asarray(means ** (1 - power) / (power or 1) / self._spread(means))
