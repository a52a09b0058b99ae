"""Models that learn from other models: stacking and error modelling.

Both learn from what the members said of rows that they had not seen. On its own training rows
an overfitted member looks perfect, and a second level would trust it most.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from analytics.arrays import Floats, Mask
from analytics.base.cases import Cases
from analytics.base.method import Method
from analytics.base.model import Model
from analytics.base.variable import Variable
from analytics.compose.ensemble.members import MemberOutputs
from analytics.compose.ensemble.rules import Vote, log_odds
from analytics.methods.trees.algorithms.cart import Cart

ERROR_TREE = Cart(max_depth=3, prune=False, min_parent=10, min_child=4, surrogates=0)
OUTCOME = Variable("the first model's answers", ("right", "wrong"), ("right", "wrong"))
MIN_HARD_ROWS = 20


@dataclass(frozen=True)
class Stack:
    """Stacked generalisation (Wolpert, 1992)."""

    second: Model
    classes: list[int]  # those whose log odds are inputs; the one left out follows from them

    @classmethod
    def learn(
        cls, method: Method, out_of_fold: MemberOutputs, cases: Cases, names: Sequence[str]
    ) -> Self:
        labels = cases.target.labels
        classes = [cases.positive] if len(labels) == 2 else list(range(1, len(labels)))
        titles = [f"{name}: log odds of {labels[k]}" for name in names for k in classes]
        made = [
            Variable(title, ordered=True)
            for title in titles or (f"{title}: prediction" for title in names)
        ]
        stacked = cases.but(
            x=_columns(out_of_fold, classes, cases.x), inputs=(*made, *cases.inputs)
        )
        return cls(method.train(stacked), classes)

    def __call__(self, outputs: MemberOutputs, x: Floats) -> Floats:
        return self.second.estimate(_columns(outputs, self.classes, x))


def _columns(outputs: MemberOutputs, classes: list[int], x: Floats) -> Floats:
    predicted = log_odds(outputs.estimates[:, :, classes]) if classes else outputs.estimates
    return np.asfortranarray(np.column_stack([*predicted, x]))


@dataclass(frozen=True)
class ErrorModel:
    """A tree finds where the first model fails, and a second model takes over those rows."""

    first: Vote
    error_tree: Model
    threshold: float  # a leaf with a higher error rate is handed over
    second: Model | None = None
    classes: tuple[int, ...] = ()  # those that the second model met

    @classmethod
    def find(
        cls, first: Vote, out_of_fold: MemberOutputs, cases: Cases, tolerance: float | None
    ) -> Self:
        errors = _errors(first(out_of_fold), cases)
        if tolerance is None or cases.classes:
            tolerance = 0 if cases.classes else float(np.quantile(errors, 0.75))
        wrong = (errors > tolerance).astype(np.int64)
        error_tree = ERROR_TREE.train(cases.but(y=wrong, target=OUTCOME, positive=1))
        rate = float(np.average(wrong, weights=cases.weights))
        return cls(first, error_tree, min(1.5 * rate, (1 + rate) / 2))

    def with_second(
        self, method: Method, out_of_fold: MemberOutputs, cases: Cases, *, only_if_better: bool
    ) -> Self:
        is_hard = self.is_hard(cases.x)
        hard = cases.take(is_hard)
        if len(hard) < MIN_HARD_ROWS or len(seen := np.unique(hard.y)) < 2:
            return self
        before = _errors(self.first(out_of_fold)[is_hard], hard)
        if cases.classes:
            name, codes, labels = cases.target.name, cases.target.categories, cases.target.labels
            hard = hard.but(
                y=np.searchsorted(seen, hard.y),
                target=Variable(
                    name, tuple(codes[k] for k in seen), tuple(labels[k] for k in seen)
                ),
                positive=int((seen == cases.positive).argmax()),
            )
        if only_if_better and not _improves(method, hard, before):
            return self
        return replace(
            self, second=method.train(hard), classes=tuple(seen) if cases.classes else ()
        )

    def is_hard(self, x: Floats) -> Mask:
        return np.asarray(self.error_tree.estimate(x)[:, 1] > self.threshold)

    def __call__(self, outputs: MemberOutputs, x: Floats) -> Floats:
        estimates = self.first(outputs)
        if self.second and (hard := self.is_hard(x)).any():
            own = self.second.estimate(np.asfortranarray(x[hard]))
            estimates[hard] = (
                own @ np.eye(estimates.shape[1])[list(self.classes)] if self.classes else own
            )
        return estimates


def _errors(estimates: Floats, cases: Cases) -> Floats:
    if cases.classes:
        return np.asarray(estimates.argmax(axis=1) != cases.y, np.float64)
    return np.asarray(np.abs(estimates - cases.y))


def _improves(method: Method, hard: Cases, before: Floats) -> bool:
    """The rows were picked for the first model's bad luck too, so the gain must be a clear one."""
    gains, judged = before.copy(), np.zeros(len(hard), np.bool_)
    for training, rows in hard.splits(hard.folds(5)):
        held, model = hard.take(rows), method.train(hard.take(training))
        gains[rows] -= _errors(model.estimate(held.x), held)
        judged |= rows
    gains, weights = gains[judged], hard.weights[judged]
    gains /= np.abs(gains).max() or 1
    return bool(np.average(gains, weights=weights) > 2 * gains.std() / np.sqrt(len(gains)))
