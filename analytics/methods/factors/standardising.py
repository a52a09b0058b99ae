"""Inputs as standard scores, which is all that a factor analysis sees of them."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from analytics.arrays import Floats
from analytics.base.cases import Cases
from analytics.base.design import InputScale, check_size, standardise
from analytics.base.variable import Variable
from analytics.methods.terms.terms import FARTHEST, CodedInput


@dataclass(frozen=True)
class Standardiser:
    parts: list[CodedInput]
    scales: list[InputScale]  # with standard deviations on n - 1
    constant: list[str]  # left out, for never varying

    @classmethod
    def learn(cls, cases: Cases) -> Self:
        check_size(cases, sum(1 if v.ordered else len(v.labels) - 1 for v in cases.inputs))
        parts, scales, constant = [], [], []
        for index, variable in enumerate(cases.inputs):
            for part in _parts(index, variable):
                scale = InputScale.learn(_values(part, cases.x), cases.weights)
                if not scale.varies:
                    constant.append(part.name)
                    continue
                # Missing values are filled with the mean, so they add rows but no variation.
                spread = scale.spread * np.sqrt(scale.weight / (cases.weights.sum() - 1))
                parts.append(part)
                scales.append(scale._replace(spread=spread))
        return cls(parts, scales, constant)

    @property
    def names(self) -> list[str]:
        return [part.name for part in self.parts]

    @property
    def means(self) -> Floats:
        return np.array([scale.centre for scale in self.scales])

    @property
    def spreads(self) -> Floats:
        return np.array([scale.spread for scale in self.scales])

    def matrix(self, x: Floats) -> Floats:
        matrix = np.array([_values(part, x) for part in self.parts]).T
        return standardise(matrix, self.scales, FARTHEST, out=matrix)


def _parts(index: int, variable: Variable) -> list[CodedInput]:
    """A number is itself, and ratings are their codes or ranks. Other categories become dummies."""
    size = len(variable.categories)
    if size < 2:
        return [CodedInput(index, variable.name)]
    is_text = any(isinstance(code, str) for code in variable.categories)
    if variable.ordered or (size == 2 and not is_text):
        codes = np.arange(1, size + 1) if is_text else variable.categories
        return [CodedInput(index, variable.name, np.array(codes, float))]
    return [
        CodedInput(index, f"{variable.name} = {label}", (np.arange(size) == k) * 1.0)
        for k, label in enumerate(variable.labels[:-1])
    ]


def _values(part: CodedInput, x: Floats) -> Floats:
    column = x[:, part.input]
    if part.codes is None:
        return column
    return np.append(part.codes, np.nan).take(np.fmin(column, len(part.codes)).astype(np.intp))
