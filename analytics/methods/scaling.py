"""What the methods that measure distances or follow gradients share: standard units."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from analytics.arrays import Floats
from analytics.base.cases import Cases
from analytics.base.design import mean_and_spread
from analytics.kernels import kernel_simd

FARTHEST = 1000.0  # standard deviations; anything wilder would overflow single precision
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
class Space:
    """Rows as points. Distances are those of standardised numbers and a dummy for each category,

    but a categorical input stays one coordinate, whose squared difference is capped.
    """

    fills: Floats
    centres: Floats
    spreads: Floats
    caps: Floats
    variance: float  # the mean squared distance from a training row to their centre

    @classmethod
    def learn(cls, cases: Cases) -> Self:
        size, variance = len(cases.inputs), 0.0
        fills, centres, spreads = np.zeros(size), np.zeros(size), np.ones(size)
        for place, variable in enumerate(cases.inputs):
            known = ~np.isnan(cases.x[:, place])
            values, weights = cases.x[known, place], cases.weights[known]
            if not len(values) or values.min() == values.max():
                spreads[place] = np.inf  # it cannot tell rows apart, so it counts for nothing
            elif variable.is_category:
                shares = np.bincount(values.astype(np.intp), weights) / weights.sum()
                fills[place], spreads[place] = shares.argmax(), 1 / MISMATCH
                variance += 1 - shares @ shares
            else:
                centres[place], spreads[place] = mean_and_spread(values, weights)
                fills[place] = centres[place]
                variance += 1
        caps = [MISMATCH if variable.is_category else np.inf for variable in cases.inputs]
        return cls(fills, centres, spreads, np.array(caps, np.float32), float(variance) or 1.0)

    def points(self, x: Floats) -> Floats:
        """A column for each row, in single precision, so that loops over rows vectorise."""
        with np.errstate(over="ignore"):
            standard = (np.where(np.isnan(x), self.fills, x) - self.centres) / self.spreads
        limits = np.where(np.isinf(self.caps), FARTHEST, np.inf)
        return np.ascontiguousarray(standard.clip(-limits, limits).T, np.float32)

    def squared_lengths(self, points: Floats) -> Floats:
        """As if categories were dummy columns, each of which adds 1."""
        numbers = np.isinf(self.caps)
        return np.asarray((points[numbers] ** 2).sum(axis=0) + int((~numbers).sum()), np.float32)


@kernel_simd
def squared_distances(point: Floats, points: Floats, caps: Floats, out: Floats) -> None:
    out[:] = 0
    whole = len(caps) - len(caps) % 4
    for i in range(0, whole, 4):  # four inputs a pass, which saves trips to memory
        a, b, c, d = point[i], point[i + 1], point[i + 2], point[i + 3]
        cap_a, cap_b, cap_c, cap_d = caps[i], caps[i + 1], caps[i + 2], caps[i + 3]
        for j in range(len(out)):
            out[j] += (
                _capped_square(points[i, j] - a, cap_a)
                + _capped_square(points[i + 1, j] - b, cap_b)
                + _capped_square(points[i + 2, j] - c, cap_c)
                + _capped_square(points[i + 3, j] - d, cap_d)
            )
    for i in range(whole, len(caps)):
        a, cap_a = point[i], caps[i]
        for j in range(len(out)):
            out[j] += _capped_square(points[i, j] - a, cap_a)


@kernel_simd
def _capped_square(difference: float, cap: float) -> float:
    square = difference * difference
    return square if square < cap else cap
