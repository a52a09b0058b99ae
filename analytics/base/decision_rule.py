"""How a classifier's probabilities become a decision, where that is not left to the method."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from analytics.arrays import Floats, Ints
from analytics.words import percent

ROUNDING = 1e-12  # eight votes of 0.1 come to just under 0.8, and must still reach that cut-off


@dataclass(frozen=True, eq=False)
class DecisionRule:
    """A cut-off or a payoff matrix, and the correction of probabilities after balancing.

    By Bayes' rule, P(k | x) is proportional to the balanced P(k | x) times true_shares[k] / priors[k].
    """

    positive: int = 0
    cutoff: float | None = None
    payoffs: Floats | None = None  # actual classes by predicted classes
    true_shares: Floats | None = None  # of the classes before balancing; None for no correction
    priors: Floats | None = None  # the shares that the model takes the classes to have

    @property
    def decides(self) -> bool:
        return self.cutoff is not None or self.payoffs is not None

    @property
    def is_active(self) -> bool:
        return self.decides or self.true_shares is not None

    @property
    def factors(self) -> Floats | None:
        """What each class's probability is multiplied by, before they are scaled to sum to 1."""
        if self.true_shares is None or self.priors is None:
            return None
        return np.asarray(self.true_shares / self.priors)

    def corrected(self, probabilities: Floats) -> Floats:
        if (factors := self.factors) is not None:
            probabilities = _reweighted(probabilities, factors)
        if self.cutoff is not None:
            probabilities = np.array(probabilities, np.float64)
            chance = probabilities[..., self.positive]
            chance[(chance < self.cutoff) & (chance >= self.cutoff - ROUNDING)] = self.cutoff
        return probabilities

    def uncorrected(self, probabilities: Floats) -> Floats:
        """True probabilities as a model of the balanced rows would give them."""
        factors = self.factors
        return probabilities if factors is None else _reweighted(probabilities, 1 / factors)

    def decide(self, probabilities: Floats) -> Ints:
        """Each row's class, from corrected probabilities.

        Under the cut-off, a row gets the likeliest of the other classes.
        """
        if self.payoffs is not None:
            return np.asarray((probabilities @ self.payoffs).argmax(axis=1))
        if self.cutoff is None:
            return np.asarray(self.uncorrected(probabilities).argmax(axis=1))
        ranks = probabilities.copy()
        ranks[:, self.positive] = np.where(ranks[:, self.positive] >= self.cutoff, 2, -1)
        return np.asarray(ranks.argmax(axis=1))

    def readings(self, labels: Sequence[str]) -> list[str]:
        """How the model decides, for its report. `labels` are the classes'."""
        readings = []
        if self.cutoff is not None:
            readings.append(
                f"It predicts “{labels[self.positive]}” wherever the probability of that class "
                f"is at least {self.cutoff:.12g}."
            )
        elif self.payoffs is not None:
            readings.append("It predicts the class with the best expected payoff.")
        if self.true_shares is not None:
            readings.append(
                "Its own tables and pictures are of the balanced training rows, but the probabilities "
                "that it predicts are corrected to the true shares, in which "
                f"{percent(self.true_shares[self.positive])} are “{labels[self.positive]}”."
            )
        return readings


def _reweighted(probabilities: Floats, factors: Floats) -> Floats:
    weighted = probabilities * factors
    return np.asarray(weighted / weighted.sum(axis=-1, keepdims=True))
