"""Shapley values of any model, by sampling orders of the fields (Štrumbelj and Kononenko, 2014).

Start from a background row, and give it the explained row's values one field at a time. Each field
is credited with the change in output, so the credits add up to the whole difference. Every
background row has an order of its own, and every second order is the one before it reversed, which
cancels much of the chance. With few fields, every set of them is tried instead.

All explained rows get the same background and orders, so none depends on what is explained with it.
"""

from collections.abc import Callable

import numpy as np

from analytics.arrays import Floats, Ints, Mask
from analytics.methods.shapley.game import coalitions

MAX_FOR_EVERY_SET = 5  # players
BACKGROUND_ROWS = (64, 256)  # the fewest and the most
PREDICTIONS_A_ROW = 32_768  # with many fields, the background shrinks to stay near this
CELLS_AT_ONCE = 2_000_000

# Takes background rows' indices, and for each the players that have the explained row's value.
Mixer = Callable[[Ints, Mask], Floats]


def background_size(players: int) -> int:
    return int(np.clip(PREDICTIONS_A_ROW // max(players, 1), *BACKGROUND_ROWS)) // 2 * 2


class OrderSample:
    """The mixtures of a row with the background that the model is asked about."""

    def __init__(self, players: int, background: int, columns: int, seed: int) -> None:
        self.at_once = max(1, CELLS_AT_ONCE // columns)
        self.ranks: Ints | None = None
        if players <= MAX_FOR_EVERY_SET:
            members, self.weights = coalitions(players)
            self.starts = np.arange(background)
            known = np.tile(members[1:-1], (background, 1, 1))
        else:  # a small background is used several times over
            self.starts = np.tile(np.arange(background), background_size(players) // background)
            in_order = np.tile(np.arange(players), (len(self.starts), 1))
            self.ranks = np.random.default_rng(seed).permuted(in_order, axis=1)
            self.ranks[1::2] = players - 1 - self.ranks[:-1:2]
            known = self.ranks[:, None, :] < np.arange(1, players)[:, None]
        # Last comes the explained row itself.
        self.known = np.vstack([known.reshape(-1, players), np.ones(players, np.bool_)])
        self.rows = np.append(self.starts.repeat(known.shape[1]), 0)

    def values(self, outputs_of: Mixer, background: Floats) -> tuple[Floats, Floats]:
        """One row's values and their standard errors. `background` holds those rows' outputs."""
        steps = range(0, len(self.rows), self.at_once)
        batches = (slice(start, start + self.at_once) for start in steps)
        outputs = np.concatenate([outputs_of(self.rows[at], self.known[at]) for at in batches])
        size = len(self.starts)
        worths = np.column_stack(
            [background[self.starts], outputs[:-1].reshape(size, -1), np.full(size, outputs[-1])]
        )
        if self.ranks is None:
            credits = (worths - worths[:, :1]) @ self.weights
        else:
            credits = np.take_along_axis(np.diff(worths), self.ranks, axis=1)
        return credits.mean(axis=0), credits.std(axis=0) / np.sqrt(size)
