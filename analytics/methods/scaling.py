"""A target in standard units, and the distances that the SVM and nearest neighbours use."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from analytics.arrays import Floats
from analytics.base.cases import Cases
from analytics.base.design import InputScale, input_scales, mean_and_spread, standardise
from analytics.kernels import jit_inner, jit_simd

MAX_Z = 1000.0  # standard deviations; more would overflow single precision
MISMATCH = 2.0  # the squared distance between two categories, as between their dummy columns


@dataclass(frozen=True)
class Scale:
    """A numeric target in standard units. Classes are left as they are."""

    centre: float = 0.0
    spread: float = 1.0

    @classmethod
    def learn(cls, cases: Cases) -> Self:
        return cls() if cases.classes else cls(*mean_and_spread(cases.y, cases.weights))

    def standard(self, y: Floats) -> Floats:
        return (y - self.centre) / self.spread

    def original(self, z: Floats) -> Floats:
        return self.centre + self.spread * z


@dataclass(frozen=True)
class DistanceSpace:
    """Rows as points, as far apart as their standardised numbers and dummy columns are.

    To save columns, a categorical input stays one coordinate, whose squared difference is capped.
    """

    scales: list[InputScale]
    caps: Floats  # for each input: MISMATCH, or infinity for a number
    variance: float  # the mean squared distance from a training row to their centre

    @classmethod
    def learn(cls, cases: Cases) -> Self:
        scales, variance = input_scales(cases), 0.0
        for index, scale in enumerate(scales):
            if not scale.varies:
                scales[index] = scale._replace(spread=np.inf)  # so that it counts for nothing
            elif scale.counts.size:
                scales[index] = scale._replace(spread=1 / MISMATCH)
                shares = scale.counts / scale.weight
                variance += 1 - shares @ shares
            else:
                variance += 1
        caps = [MISMATCH if variable.is_category else np.inf for variable in cases.inputs]
        return cls(scales, np.array(caps, np.float32), float(variance) or 1.0)

    def points(self, x: Floats) -> Floats:
        """Inputs by rows, in single precision, so that loops over rows vectorise."""
        return np.ascontiguousarray(standardise(x, self.scales, MAX_Z).T, np.float32)


@jit_inner
def rounding_share(columns: int) -> float:
    """How far |x|² + |y|² - 2 x·y can be off in single precision, as a share of |x|² + |y|².

    A matrix product is the quickest way to many distances. Where this much could change an answer,
    they are measured directly.
    """
    return (columns + 4) * 2.0**-22


@jit_simd
def squared_distances(point: Floats, points: Floats, caps: Floats, out: Floats) -> None:
    """out[j] = sum over inputs i of min((points[i, j] - point[i])², caps[i])"""
    out[:] = 0
    unrolled = len(caps) - len(caps) % 4
    for i in range(0, unrolled, 4):  # four inputs a pass, which saves trips to memory
        a, b, c, d = point[i], point[i + 1], point[i + 2], point[i + 3]
        cap_a, cap_b, cap_c, cap_d = caps[i], caps[i + 1], caps[i + 2], caps[i + 3]
        for j in range(len(out)):
            out[j] += (
                capped_square(points[i, j] - a, cap_a)
                + capped_square(points[i + 1, j] - b, cap_b)
                + capped_square(points[i + 2, j] - c, cap_c)
                + capped_square(points[i + 3, j] - d, cap_d)
            )
    for i in range(unrolled, len(caps)):
        a, cap_a = point[i], caps[i]
        for j in range(len(out)):
            out[j] += capped_square(points[i, j] - a, cap_a)


@jit_inner
def capped_square(difference: float, cap: float) -> float:
    square = difference * difference
    return square if square < cap else cap
