"""The stored rows in blocks, so that a search can pass over most of them unmeasured.

Each kind of block gives a quick *bound*: a squared distance from a point that none of its rows is
within. The bounds decide how long a search takes, and never what it finds.
"""

from abc import ABC, abstractmethod

import numpy as np

from analytics.arrays import Floats, Ints
from analytics.kernels import jit_simd
from analytics.methods.scaling import MISMATCH, capped_square, rounding_share

SPARE = -1  # in place of a row, to fill the last block
MOST_FOR_BOXES = 8  # inputs; with more, every box is near every point
ROWS_A_NEIGHBOUR = 150  # with fewer, so many blocks are measured that products save nothing
MAX_DUMMIES = 8  # of one input. Where categories share one, the bounds are only lower


class RowBlocks(ABC):
    """Made from points, as inputs by rows, and the `caps` of their DistanceSpace."""

    size: int  # rows in a block
    near_rows: int  # roughly how many of them are about as near as its bound

    def __init__(self, points: Floats, caps: Floats, order: Ints) -> None:
        filled = np.pad(order, (0, -len(order) % self.size), "edge").reshape(-1, self.size)
        self.points = points.take(filled, axis=1).swapaxes(0, 1).copy()  # blocks, inputs, rows
        self.caps, self.rows = caps, filled.astype(np.int32)
        self.rows.flat[len(order) :] = SPARE

    @abstractmethod
    def bounds(self, points: Floats) -> Floats:
        """Points by blocks, for `points` that are rows by inputs."""


def blocks_for(points: Floats, caps: Floats, neighbours: float) -> RowBlocks:
    """The kind in which about this many neighbours are found sooner."""
    inputs, rows = points.shape
    if inputs <= MOST_FOR_BOXES:
        return BoxBlocks(points, caps)
    return (ProductBlocks if rows > ROWS_A_NEIGHBOUR * neighbours else OneBlock)(points, caps)


class OneBlock(RowBlocks):
    """Brute force: every row is measured."""

    def __init__(self, points: Floats, caps: Floats) -> None:
        self.size = self.near_rows = points.shape[1]
        super().__init__(points, caps, np.arange(self.size))

    def bounds(self, points: Floats) -> Floats:
        return np.zeros((len(points), 1), np.float32)


class BoxBlocks(RowBlocks):
    """The leaves of a k-d tree (Bentley, 1975). A bound is the distance to a leaf's box."""

    size, near_rows = 128, 32

    def __init__(self, points: Floats, caps: Floats) -> None:
        super().__init__(points, caps, self._leaves(points, caps, np.arange(points.shape[1])))
        self.lows, self.highs = self.points.min(axis=2).T.copy(), self.points.max(axis=2).T.copy()

    def _leaves(self, points: Floats, caps: Floats, rows: Ints) -> Ints:
        """The rows leaf by leaf: they are halved across their widest input, again and again."""
        if len(rows) <= self.size:
            return rows
        own = points.take(rows, axis=1)
        widest = np.minimum((own.max(axis=1) - own.min(axis=1)) ** 2, caps).argmax()
        middle = -(-len(rows) // (2 * self.size)) * self.size
        rows = rows[own[widest].argpartition(middle)]
        halves = rows[:middle], rows[middle:]
        return np.concatenate([self._leaves(points, caps, half) for half in halves])

    def bounds(self, points: Floats) -> Floats:
        return _box_distances(points, self.lows, self.highs, self.caps)


@jit_simd
def _box_distances(points: Floats, lows: Floats, highs: Floats, caps: Floats) -> Floats:
    """Points by boxes. The boxes' corners are inputs by boxes."""
    squares = np.zeros((len(points), lows.shape[1]), np.float32)
    safe = np.float32(1 - rounding_share(len(caps)))
    for row in range(len(points)):
        for i in range(len(caps)):
            value, cap = points[row, i], caps[i]
            for box in range(lows.shape[1]):
                gap = value - min(max(value, lows[i, box]), highs[i, box])
                squares[row, box] += safe * capped_square(gap, cap)
    return squares


class ProductBlocks(RowBlocks):
    """A bound is the least |x|² + |y|² - 2 x·y of a block's rows y, less what rounding may add."""

    size, near_rows = 16, 1

    def __init__(self, points: Floats, caps: Floats) -> None:
        super().__init__(points, caps, np.arange(points.shape[1]))
        self.is_number = np.isinf(caps)
        codes = points[~self.is_number].max(axis=1) / MISMATCH
        self.dummies = np.minimum(codes.astype(np.int64) + 1, MAX_DUMMIES)
        y = self._coordinates(self.points.swapaxes(0, 1).reshape(len(caps), -1))
        factors = np.vstack([-2 * y, _norms(y)]).reshape(len(y) + 1, -1, self.size)
        self.factors = factors.transpose(2, 0, 1).copy()  # a matrix for each place in a block

    def _coordinates(self, points: Floats) -> Floats:
        """With dummies in place of the categories. Both are columns by rows."""
        codes = (points[~self.is_number] / MISMATCH).astype(np.int32) % self.dummies[:, None]
        dummies = (own == np.arange(n)[:, None] for own, n in zip(codes, self.dummies, strict=True))
        return np.vstack([points[self.is_number], *dummies])

    def bounds(self, points: Floats) -> Floats:
        x = self._coordinates(points.T)
        norms, x = _norms(x), np.vstack([x, np.ones_like(x[0])]).T
        least, products = x @ self.factors[0], None
        for factor in self.factors[1:]:
            products = np.matmul(x, factor, out=products)
            np.minimum(least, products, out=least)
        least += norms[:, None]
        return least


def _norms(columns: Floats) -> Floats:
    """The rows' squared lengths, less what rounding may add to a product and take from a distance."""
    return np.asarray(
        np.einsum("ij,ij->j", columns, columns) * (1 - 2 * rounding_share(len(columns)))
    )
