"""The real method's solver, on points as they are drawn.

Build first standardises each input, which would skew a margin on the screen.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from analytics.arrays import Floats, Ints, Mask
from analytics.methods.svm.kernel_functions import (
    KERNELS,
    Kernel,
    KernelRowCache,
    KernelSum,
    Points,
)
from analytics.methods.svm.linear import solve_linear
from analytics.methods.svm.smo import Dual, solve_smo
from analytics.teaching.stage.clouds import EDGE, Cloud
from analytics.teaching.stage.marks import Area, Colour, Dots, Mark, Segments

TOLERANCE = 1e-3
DEGREE = 2  # of the polynomial kernel
STRICT = 1000.0  # a price so high that no row enters the margin if that can be avoided


@dataclass(frozen=True)
class FlatBoundary:
    """A line, or in three dimensions a plane, where x @ weights + bias is 0."""

    weights: Floats
    bias: float

    def __call__(self, x: Floats) -> Floats:
        return x @ self.weights + self.bias

    @property
    def steepness(self) -> float:
        return max(float(np.linalg.norm(self.weights)), 1e-6)

    def clearance(self, cloud: Cloud) -> float:
        """How far the nearest row is from the line, or 0 if a row is on the wrong side."""
        return max(float((signs_of(cloud.labels) * self(cloud.xy)).min()) / self.steepness, 0)

    def wrong(self, cloud: Cloud) -> Mask:
        return (self(cloud.xy) > 0) != cloud.labels

    def ends(self, offset: float = 0) -> Floats:
        """Two points beyond the picture, on a line that is `offset` away from this one."""
        normal = self.weights / self.steepness
        centre = normal * np.clip(offset - self.bias / self.steepness, -9 * EDGE, 9 * EDGE)
        return centre + np.outer([-2 * EDGE, 2 * EDGE], [-normal[1], normal[0]])

    def line(self, colour: Colour = "ink", *, dashed: bool = False) -> Segments:
        (x0, y0), (x1, y1) = self.ends()
        return Segments(x0, y0, x1, y1, colour=colour, width=2, dashed=dashed)

    def band(self, reach: float) -> list[Mark]:
        """The line, with a margin that extends `reach` to each side."""
        corners = np.vstack([self.ends(reach), self.ends(-reach)[::-1]])
        return [Area(corners[:, 0], corners[:, 1], colour="accent", opacity=0.18), self.line()]


def signs_of(labels: Ints) -> Floats:
    return 2.0 * labels - 1


def widest(x: Floats, labels: Ints, c: float = STRICT) -> tuple[FlatBoundary, Floats]:
    """The linear machine's boundary, and each row's weight in it."""
    dual, columns = _dual(labels, c), np.column_stack([x, np.ones(len(x))])
    weights, _ = solve_linear(dual, signs_of(labels), columns, TOLERANCE)
    return FlatBoundary(weights[:-1], weights[-1]), abs(dual.coefficients)


@dataclass(frozen=True)
class PlaneMachine:
    """A machine with any kernel. Its decision value is 0 on the boundary and ±1 on the margin."""

    decision: KernelSum
    support: Mask

    @classmethod
    def fitted(cls, cloud: Cloud, kind: str, c: float, gamma: float) -> Self:
        kernel = Kernel(KERNELS.index(kind), gamma, 1.0, DEGREE, np.full(2, np.inf, np.float32))
        dual, points = _dual(cloud.labels, c), _points(cloud.xy)
        intercept, _ = solve_smo(dual, kernel, points, KernelRowCache.empty(len(cloud)), TOLERANCE)
        rows = np.flatnonzero(dual.coefficients)
        decision = KernelSum(kernel, points.take(rows), dual.coefficients[rows], intercept)
        return cls(decision, dual.coefficients != 0)

    def __call__(self, xy: Floats) -> Floats:
        return self.decision(_points(xy))

    def error(self, cloud: Cloud) -> float:
        return float(np.mean((self(cloud.xy) > 0) != cloud.labels))


def _dual(labels: Ints, c: float) -> Dual:
    return Dual(
        c * (labels - 1.0), c * (labels + 0.0), 0.0, np.zeros(len(labels)), signs_of(labels)
    )


def _points(xy: Floats) -> Points:
    coordinates = np.ascontiguousarray(xy.T, np.float32)
    return Points(coordinates, (coordinates**2).sum(axis=0))


def rings(cloud: Cloud, colour: Colour = "ink") -> Dots:
    return Dots(cloud.x, cloud.y, colour=colour, size=1.9, hollow=True, symbol="circle")
