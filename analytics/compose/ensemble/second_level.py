"""Models that learn from other models: stacking and error modelling.

Both learn from what the members said of rows that they had not seen. On its own training rows
an overfitted member looks perfect, and a second level would trust it most.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from analytics.arrays import Floats, Mask
from analytics.base.cases import Cases
from analytics.base.method import Method
from analytics.base.model import Model
from analytics.base.variable import Variable
from analytics.compose.ensemble.members import Opinions
from analytics.compose.ensemble.rules import Vote, log_odds
from analytics.methods.trees.cart import Cart

FINDER = Cart(max_depth=3, prune=False, min_parent=10, min_child=4, surrogates=0)
OUTCOME = Variable("First model", ("right", "wrong"), ("right", "wrong"))
FEWEST_HARD_ROWS = 20


@dataclass(frozen=True)
class Stack:
    """Stacked generalisation (Wolpert, 1992)."""

    second: Model
    classes: list[int]  # those whose log odds are inputs; the one left out follows from them

    @classmethod
    def learn(cls, method: Method, unseen: Opinions, cases: Cases, names: Sequence[str]) -> Self:
        labels = cases.target.labels
        classes = [cases.positive] if len(labels) == 2 else list(range(1, len(labels)))
        titles = [f"{name}: log odds of {labels[k]}" for name in names for k in classes]
        made = [
            Variable(it, ordered=True) for it in titles or (f"{it}: prediction" for it in names)
        ]
        stacked = cases.but(x=_columns(unseen, classes, cases.x), inputs=(*made, *cases.inputs))
        return cls(method.train(stacked), classes)

    def __call__(self, opinions: Opinions, x: Floats) -> Floats:
        return self.second.estimate(_columns(opinions, self.classes, x))


def _columns(opinions: Opinions, classes: list[int], x: Floats) -> Floats:
    said = log_odds(opinions.estimates[:, :, classes]) if classes else opinions.estimates
    return np.asfortranarray(np.column_stack([*said, x]))


@dataclass(frozen=True)
class Repair:
    """A tree finds where the first model fails, and a second model takes over those rows."""

    first: Vote
    finder: Model
    threshold: float  # a leaf with a higher error rate is handed over
    second: Model | None = None
    classes: tuple[int, ...] = ()  # those that the second model met

    @classmethod
    def learn(
        cls, method: Method, first: Vote, unseen: Opinions, cases: Cases, tolerance: float | None
    ) -> Self:
        estimates = first(unseen)
        if cases.classes:
            wrong = estimates.argmax(axis=1) != cases.y
        else:
            misses = np.abs(estimates - cases.y)
            wrong = misses > (np.quantile(misses, 0.75) if tolerance is None else tolerance)
        finder = FINDER.train(cases.but(y=wrong.astype(np.int64), target=OUTCOME, positive=1))
        rate = float(np.average(wrong, weights=cases.weights))
        found = cls(first, finder, min(1.5 * rate, (1 + rate) / 2))
        hard = cases.take(found.is_hard(cases.x))
        if len(hard) < FEWEST_HARD_ROWS or len(met := np.unique(hard.y)) < 2:
            return found
        if not cases.classes:
            return cls(first, finder, found.threshold, method.train(hard))
        name, codes, labels = cases.target.name, cases.target.categories, cases.target.labels
        hard = hard.but(
            y=np.searchsorted(met, hard.y),
            target=Variable(name, tuple(codes[k] for k in met), tuple(labels[k] for k in met)),
            positive=int((met == cases.positive).argmax()),
        )
        return cls(first, finder, found.threshold, method.train(hard), tuple(met))

    def is_hard(self, x: Floats) -> Mask:
        return np.asarray(self.finder.estimate(x)[:, 1] > self.threshold)

    def __call__(self, opinions: Opinions, x: Floats) -> Floats:
        estimates = self.first(opinions)
        if self.second and (hard := self.is_hard(x)).any():
            own = self.second.estimate(np.asfortranarray(x[hard]))
            estimates[hard] = (
                own @ np.eye(estimates.shape[1])[list(self.classes)] if self.classes else own
            )
        return estimates
