"""The likelihoods of logistic regression and of the generalised linear models."""

from typing import Any, Literal, NamedTuple

import numpy as np
import scipy

from analytics.arrays import Floats, Ints
from analytics.methods.numerics.gram import Matrix, cross_products
from analytics.methods.numerics.newton import Likelihood, Point

Family = Literal["normal", "poisson", "gamma"]
Link = Literal["identity", "log", "inverse", "square_root"]


class Multinomial(Likelihood):
    """Each equation is the log odds of one class against the base, which is class 0."""

    accepts_sparse = True

    def __init__(self, y: Ints, classes: int, weights: Floats) -> None:
        self.weights = weights
        self.observed = (np.arange(1, classes)[:, None] == y) * 1.0
        totals = np.bincount(y, weights, classes)
        self.constants = np.log(totals[1:] / totals[0])

    def at(self, scores: Floats) -> Point:
        # Where an exponent could overflow, each row's largest is taken out of them all.
        top = scores.max(axis=0, initial=0) if scores.max() > 600 else None
        odds = np.exp(scores if top is None else scores - top)
        total = sum(odds, 1.0 if top is None else np.exp(-top))
        odds /= total
        loss = np.log(total)
        if top is not None:
            loss += top
        loss -= np.einsum("kn,kn->n", self.observed, scores)
        return Point(scores, odds, float(2 * (self.weights @ loss)))

    def slopes(self, point: Point) -> Floats:
        return (self.observed - point.means) * self.weights

    def information(self, matrix: Matrix, point: Point) -> Floats:
        p, size = point.means, matrix.shape[1]
        if len(p) == 1:
            return cross_products(matrix, self.weights * p[0] * (1 - p[0]))
        blocks = np.empty((len(p), size, len(p), size))
        for j in range(len(p)):
            blocks[j, :, j] = cross_products(matrix, self.weights * p[j] * (1 - p[j]))
            for k in range(j):
                block = cross_products(matrix, self.weights * p[j] * p[k])
                blocks[j, :, k] = blocks[k, :, j] = -block
        return blocks.reshape(len(p) * size, -1)


def probabilities(order: Ints, log_odds: Floats) -> Floats:
    """The probabilities, as classes by rows. `order` lists the base, then each equation's class."""
    every = np.zeros((len(order), log_odds.shape[1]))
    every[order[1:]] = log_odds
    return scipy.special.softmax(every, axis=0)


def _link_function(name: Link) -> Any:
    from statsmodels.genmod.families import links

    kinds = {
        "identity": links.Identity,
        "log": links.Log,
        "inverse": links.InversePower,
        "square_root": links.Sqrt,
    }
    return kinds[name]()


class ExponentialFamily(Likelihood):
    """A distribution and a link from statsmodels (McCullagh and Nelder, 1989)."""

    accepts_sparse = True
    tolerance = 1e-14  # Fisher scoring converges slowly when the link is not the family's own

    def __init__(self, y: Floats, weights: Floats, family: Family, link: Link) -> None:
        from statsmodels.genmod import families

        kinds = {"normal": families.Gaussian, "poisson": families.Poisson, "gamma": families.Gamma}
        self.y, self.weights, self.name, self.link = y, weights, family, link
        self.family = kinds[family](_link_function(link), check_link=False)
        mean = np.array([np.average(y, weights=weights)])
        # statsmodels' log link would raise a mean in very small units to 2e-16.
        self.constants = np.log(mean) if link == "log" else self.family.link(mean)
        self.positive_scores = link != "log" and (family, link) != ("normal", "identity")

    def at(self, scores: Floats) -> Point:
        with np.errstate(all="ignore"):
            means = self.family.fitted(scores) + 1e-300  # a count's mean must not underflow to zero
            deviance = float(self.family.deviance(self.y, means[0], self.weights))
        possible = np.isfinite(deviance) and not (self.positive_scores and scores.min() <= 0)
        return Point(scores, means, max(deviance, 0) if possible else np.inf)

    def pearson_residuals(self, means: Floats) -> Floats:
        return (self.y - means) / np.sqrt(self.family.variance(means))

    def slopes(self, point: Point) -> Floats:
        return self.weights * self.pearson_residuals(point.means) * self._mean_derivative(point)

    def information(self, matrix: Matrix, point: Point) -> Floats:
        return cross_products(matrix, self.weights * self._mean_derivative(point)[0] ** 2)

    def _mean_derivative(self, point: Point) -> Floats:
        """How fast the mean moves with the score, in standard deviations."""
        derivative = self.family.link.inverse_deriv(point.scores)
        return derivative / np.sqrt(self.family.variance(point.means))


class Response(NamedTuple):
    """The inverse of a link, from score to mean. Scores are first cut to where a mean exists."""

    link: Link
    low: float = -np.inf
    high: float = np.inf

    @classmethod
    def of(cls, likelihood: ExponentialFamily, scores: Floats) -> "Response":
        if likelihood.link == "log":
            return cls("log", high=300)
        if likelihood.link == "inverse":  # the mean has a pole at zero
            return cls("inverse", low=scores[scores > 0].min(initial=likelihood.constants[0]) / 10)
        return cls(likelihood.link, low=0 if likelihood.positive_scores else -np.inf)

    def means(self, scores: Floats) -> Floats:
        return _link_function(self.link).inverse(np.clip(scores, self.low, self.high))
