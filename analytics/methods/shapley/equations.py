"""Exact Shapley values of linear equations, in which unknown fields take training rows' values.

A term b x gives its field b (x - the mean of x). A product is a small game among its own fields.
"""

from collections import defaultdict
from math import prod

import numpy as np

from analytics.arrays import Floats, Ints
from analytics.base.cases import Cases
from analytics.methods.equations.model import EquationModel
from analytics.methods.shapley.game import Attribution, coalitions
from analytics.methods.terms.terms import CodedInput, TermColumn


class EquationSum:
    """`outputs` is equations by outputs: what each equation counts for in each."""

    def __init__(
        self, model: EquationModel, outputs: Floats, background: Cases, player_of: Ints
    ) -> None:
        self.model, self.outputs, self.player_of = model, outputs, player_of
        self.background = self._filled(background.x)
        self.weights = background.weights / background.weights.sum()
        self.means = self.weights @ model.terms.matrix(self.background)

    def __call__(self, x: Floats, mix: Floats) -> Attribution:
        terms, x = self.model.terms, self._filled(x)
        slopes = (self.outputs @ mix) @ self.model.estimates
        deviations = terms.matrix(x) - self.means
        values = np.zeros((len(x), self.player_of.max() + 1), order="F")
        for column, slope, deviation in zip(terms.columns, slopes, deviations.T, strict=True):
            factors = self._by_player(column)
            if len(factors) == 1:
                values[:, next(iter(factors))] += slope * deviation
            elif factors and slope:
                shared = self._share_product(list(factors.values()), x)
                values[:, list(factors)] += slope / column.scale * shared
        return Attribution(float(slopes @ self.means), values)

    def _filled(self, x: Floats) -> Floats:
        return self.model.terms.filled(self.model._recode(x))

    def _by_player(self, column: TermColumn) -> dict[int, TermColumn]:
        """The column as a product with one factor for each player."""
        parts: dict[int, list[CodedInput]] = defaultdict(list)
        for part in column.parts:
            parts[int(self.player_of[part.input])].append(part)
        return {player: TermColumn(tuple(own)) for player, own in parts.items()}

    def _share_product(self, factors: list[TermColumn], x: Floats) -> Floats:
        """Rows by factors. A set is worth its own factors times the mean product of the others."""
        own = np.array([factor.values(x) for factor in factors])
        theirs = np.array([factor.values(self.background) for factor in factors])
        values = np.zeros((len(x), len(factors)))
        for known, weights in zip(*coalitions(len(factors)), strict=True):
            rest = self.weights @ prod(theirs[~known], start=np.ones(len(self.weights)))
            values += np.outer(prod(own[known], start=np.full(len(x), rest)), weights)
        return values
