"""What the exact and the sampled ways of finding Shapley values share."""

from collections.abc import Callable
from math import comb
from typing import NamedTuple

import numpy as np

from analytics.arrays import Floats, Mask


class Attribution(NamedTuple):
    """For each row, the base and the values add up to the output."""

    base: float  # the average output
    values: Floats  # rows by players
    errors: Floats | None = None  # the values' standard errors, if they are sampled


# Takes coded rows, and a weight for each of the model's outputs. It explains their weighted sum.
Solver = Callable[[Floats, Floats], Attribution]


def coalitions(players: int) -> tuple[Mask, Floats]:
    """Every set of players, from none to all, and the matrix that turns their worths into values.

    Both are sets by players. A set counts for its members, and against the other players.
    """
    members = (np.arange(2**players)[:, None] >> np.arange(players)) & 1 == 1
    by_size = np.array([1 / (players * comb(players - 1, size)) for size in range(players)])
    weights = by_size[members.sum(axis=1, keepdims=True) - members]
    return members, np.where(members, weights, -weights)
