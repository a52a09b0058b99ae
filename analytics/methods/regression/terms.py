"""What the regressions share: complete rows, dummy coding, and dropping redundant columns."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from analytics.arrays import Floats
from analytics.base.cases import Cases
from analytics.base.design import Design
from analytics.base.method import Method
from analytics.base.options import option
from analytics.base.report import Notice
from analytics.errors import InputError
from analytics.words import count, listed

TOLERANCE = 1e-9


class Regression(Method):
    sorts_inputs = False

    references: dict[str, str] = option(
        {},
        "Reference categories",
        "The category that the others are compared with. By default it is the last.",
        widget="references",
        expert=True,
    )
    impute: bool = option(
        False,
        "Fill in missing inputs",
        "Train on every row, using the mean or commonest category, instead of on complete rows.",
        expert=True,
    )


@dataclass(frozen=True)
class Terms:
    """The columns of a regression. The first is the constant."""

    cases: Cases  # the rows that train
    design: Design
    notices: list[Notice]

    @classmethod
    def learn(cls, cases: Cases, method: Regression) -> tuple[Self, Floats]:
        """The terms, and their matrix for the training rows."""
        for name in method.references:
            if name not in cases.names:
                raise InputError(f"A reference category is set for {name}, which is not an input.")
        used, notices = cases if method.impute else cases.complete(), []
        if len(used) < len(cases):
            gappy = listed(np.array(cases.names)[np.isnan(cases.x).any(axis=0)], joiner="or")
            if len(used) < 2:
                raise InputError(
                    f"Too few rows are complete. Leave out {gappy}, or fill in the gaps."
                )
            text = (
                f"{count(len(cases) - len(used), 'training row')} of {len(cases):,} left out for a "
                f"missing {gappy}. “Fill in missing inputs” keeps them."
            )
            notices.append(Notice(text=text, warning=len(used) < 0.9 * len(cases)))

        design = Design.learn(used, method.references)
        matrix = design.matrix(used.x)
        kept = _independent(matrix, used.weights, [column.name for column in design.columns])
        if dropped := [it.name for it, keep in zip(design.columns, kept, strict=True) if not keep]:
            text = f"Dropped as constant, or as determined by other inputs: {listed(dropped)}."
            notices.append(Notice(text=text))
            design = replace(
                design,
                columns=tuple(it for it, keep in zip(design.columns, kept, strict=True) if keep),
                centres=design.centres[kept],
                scales=design.scales[kept],
            )
            matrix = matrix[:, kept]
        return cls(used, design, notices), _with_constant(matrix)

    @property
    def names(self) -> list[str]:
        return ["Constant", *(column.name for column in self.design.columns)]

    def matrix(self, x: Floats) -> Floats:
        return _with_constant(self.design.matrix(x))

    def columns_of(self, place: int) -> list[int]:
        return [1 + i for i, column in enumerate(self.design.columns) if column.input == place]

    def in_own_units(self, estimates: Floats, covariance: Floats) -> tuple[Floats, Floats]:
        """Coefficients and standard errors, with the centring and scaling undone."""
        scales = np.append(1, self.design.scales)
        constant = np.append(1, -self.design.centres / self.design.scales)
        coefficients, errors = estimates / scales, np.sqrt(covariance.diagonal()) / scales
        coefficients[0], errors[0] = constant @ estimates, np.sqrt(constant @ covariance @ constant)
        return coefficients, errors


def _with_constant(matrix: Floats) -> Floats:
    return np.vstack([np.ones(len(matrix)), matrix.T]).T


def _independent(matrix: Floats, weights: Floats, names: list[str]) -> np.ndarray:
    """Which columns add something to the constant and to those before them in name order."""
    shares = weights / weights.sum()
    centred = (matrix - shares @ matrix) * np.sqrt(shares)[:, None]
    order = np.argsort(names)
    left = (centred.T @ centred)[np.ix_(order, order)]
    factor, kept = np.zeros_like(left), np.zeros(len(order), np.bool_)
    for k in range(len(order)):  # a Cholesky factorisation that skips empty pivots
        rest = left[k:, k] - factor[k:, :k] @ factor[k, :k]
        if rest[0] > max(TOLERANCE * left[k, k], 1e-20):
            factor[k:, k], kept[order[k]] = rest / np.sqrt(rest[0]), True
    return kept
