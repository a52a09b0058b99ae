"""Inputs as standard scores, which is all that a factor analysis sees of them."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from analytics.arrays import Floats
from analytics.base.cases import Cases
from analytics.base.design import check_size, mean_and_spread
from analytics.base.variable import Variable
from analytics.methods.terms.terms import FARTHEST, CodedInput


@dataclass(frozen=True)
class Standardiser:
    parts: tuple[CodedInput, ...]
    means: Floats
    spreads: Floats  # standard deviations, on n - 1
    constant: tuple[str, ...]  # left out, for never varying

    @classmethod
    def learn(cls, cases: Cases) -> Self:
        check_size(cases, sum(1 if it.ordered else len(it.labels) - 1 for it in cases.inputs))
        kept, moments, constant = [], [], []
        for place, variable in enumerate(cases.inputs):
            for part in _parts(place, variable):
                values, weights = _values(part, cases.x), cases.weights
                if (gaps := np.isnan(values)).any():
                    values, weights = values[~gaps], weights[~gaps]
                if not len(values) or values.min() == values.max():
                    constant.append(part.name)
                    continue
                mean, spread = mean_and_spread(values, weights)
                kept.append(part)
                # Gaps are filled with the mean, so they add rows but no variation.
                moments.append((mean, spread * np.sqrt(weights.sum() / (cases.weights.sum() - 1))))
        means, spreads = np.reshape(moments, (-1, 2)).T
        return cls(tuple(kept), means, spreads, tuple(constant))

    @property
    def names(self) -> list[str]:
        return [part.name for part in self.parts]

    def matrix(self, x: Floats) -> Floats:
        matrix = np.empty((len(x), len(self.parts)), order="F")
        for part, mean, spread, out in zip(
            self.parts, self.means, self.spreads, matrix.T, strict=True
        ):
            with np.errstate(over="ignore"):
                np.subtract(_values(part, x), mean, out=out)
                out /= spread
            if not -FARTHEST < out.min(initial=0) <= out.max(initial=0) < FARTHEST:
                np.nan_to_num(out, copy=False).clip(-FARTHEST, FARTHEST, out=out)
        return matrix


def _parts(place: int, variable: Variable) -> list[CodedInput]:
    """A number is itself, and ratings are their codes or ranks. Other categories become dummies."""
    size = len(variable.categories)
    if size < 2:
        return [CodedInput(place, variable.name)]
    is_text = any(isinstance(code, str) for code in variable.categories)
    if variable.ordered or (size == 2 and not is_text):
        codes = np.arange(1, size + 1) if is_text else variable.categories
        return [CodedInput(place, variable.name, np.array(codes, float))]
    return [
        CodedInput(place, f"{variable.name} = {label}", (np.arange(size) == k) * 1.0)
        for k, label in enumerate(variable.labels[:-1])
    ]


def _values(part: CodedInput, x: Floats) -> Floats:
    column = x[:, part.input]
    if part.codes is None:
        return column
    return np.append(part.codes, np.nan).take(np.fmin(column, len(part.codes)).astype(np.intp))
