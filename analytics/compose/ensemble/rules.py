"""Fixed rules for combining outputs, and the adjustment of propensities."""

from dataclasses import dataclass
from typing import Literal, Self

import numpy as np
import scipy

from analytics.arrays import Floats, Ints
from analytics.base.cases import Cases
from analytics.compose.ensemble.members import MemberOutputs
from analytics.stats.calibration import platt_scaling

CombiningRule = Literal[
    "voting", "confidence", "highest", "propensity", "average", "mean", "median"
]
Ties = Literal["confidence", "propensity", "random"]
NUMBER_RULES = ("mean", "median")
MAX_PROBABILITY = 0.995  # a tree's pure leaf would otherwise have infinite log odds


def log_odds(probabilities: Floats) -> Floats:
    return np.asarray(scipy.special.logit(probabilities.clip(1 - MAX_PROBABILITY, MAX_PROBABILITY)))


@dataclass(frozen=True)
class PlattScaling:
    """Platt scaling (1999): a logistic curve from raw propensity to what happened on unseen rows."""

    lines: Floats  # members by classes by (slope, intercept)

    @classmethod
    def learn(cls, out_of_fold: MemberOutputs, cases: Cases) -> Self:
        lines = [
            [
                platt_scaling(scores, cases.y == k, cases.weights)
                for k, scores in enumerate(member.T)
            ]
            for member in log_odds(out_of_fold.estimates)
        ]
        return cls(np.array(lines))

    def __call__(self, estimates: Floats) -> Floats:
        odds = self.lines[:, None, :, 0] * log_odds(estimates) + self.lines[:, None, :, 1]
        return np.asarray(scipy.special.softmax(-np.logaddexp(0, -odds), axis=2))


@dataclass(frozen=True)
class Vote:
    rule: CombiningRule
    ties: Ties = "confidence"
    seed: int = 0
    weights: tuple[float, ...] = ()  # of the members, for a mean
    adjustment: PlattScaling | None = None

    def __call__(self, outputs: MemberOutputs, _: Floats | None = None) -> Floats:
        raw, votes = outputs
        if self.rule == "median":
            return np.asarray(np.median(raw, axis=0))
        propensities = self.adjustment(raw) if self.adjustment else raw
        if self.weights:
            return np.asarray(np.average(propensities, axis=0, weights=self.weights))
        if self.rule in ("mean", "average"):
            return np.asarray(propensities.mean(axis=0))

        ballots = np.eye(raw.shape[2])[votes]
        confidences = ballots * raw
        if self.rule == "highest":
            tally = confidences.max(axis=0)
        else:
            weighted = {
                "voting": ballots,
                "confidence": confidences,
                "propensity": ballots * propensities,
            }
            tally = weighted[self.rule].sum(axis=0)
        mean = propensities.mean(axis=0)
        if self.ties == "random":
            # Drawn from the row's own outputs, so that it is scored alike in any file.
            angles = 1e3 * mean.round(6) + np.arange(mean.shape[1]) + self.seed
            preference = 1e6 * np.sin(angles) % 1
        else:
            preference = confidences.max(axis=0) if self.ties == "confidence" else mean
        tied = tally >= tally.max(axis=1, keepdims=True) - 1e-12
        return _with_winner_ahead(np.where(tied, preference, -np.inf).argmax(axis=1), mean)


def _with_winner_ahead(winners: Ints, mean: Floats) -> Floats:
    """The mean probabilities, levelled where the vote overrules them, with the winner just ahead.

    Shares of the vote would make poor probabilities: three members give only four values.
    """
    is_winner = np.eye(mean.shape[1], dtype=np.bool_)[winners]
    ahead = mean >= mean[is_winner][:, None]
    size = ahead.sum(axis=1, keepdims=True)
    # Rounded so that levelled rows tie, or their last bits would order them on the ROC curve.
    level = ((mean * ahead).sum(axis=1, keepdims=True) / size).round(12)
    return np.where(ahead & (size > 1), level * (1 + 1e-6 * (size * is_winner - 1)), mean)
