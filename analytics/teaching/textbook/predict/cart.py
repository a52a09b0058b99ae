"""Growing a CART tree: try every field and every cut, take the best, and repeat on each side.

With class shares p, a node's impurity is Gini = 1 - sum(p^2). A split's gain is the parent's
impurity less the weighted mean of its children's. Here x is rows by numeric inputs.
"""

from collections.abc import Callable, Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from analytics.arrays import Floats, Ints, Mask

Impurity = Callable[[Floats], float]  # `gini` for classes, and `np.var` for a number


class CartStep(NamedTuple):
    rows: Ints  # those at the node
    gain: float
    field: int
    cut: float  # values up to this go left


def gini(y: Floats) -> float:
    p = np.unique(y, return_counts=True)[1] / len(y)
    return 1 - np.sum(p**2)


def gain(y: Floats, left: Mask, impurity: Impurity) -> float:
    share = left.mean()
    return impurity(y) - share * impurity(y[left]) - (1 - share) * impurity(y[~left])


def grow(
    x: Floats, y: Floats, max_depth: int, min_child: int = 1, impurity: Impurity = gini
) -> Iterator[CartStep]:
    """Yield each split as it is made, level by level. A node that is never split is a leaf."""
    level = [np.arange(len(y))]
    for _ in range(max_depth):
        children = []
        for rows in level:
            best = CartStep(rows, 0.0, -1, np.nan)
            for field, values in enumerate(x[rows].T):
                # A cut lies halfway between two neighbouring values.
                for low, high in pairwise(np.unique(values)):
                    left = values <= low
                    if min(left.sum(), (~left).sum()) < min_child:
                        continue
                    found = gain(y[rows], left, impurity)
                    if found > best.gain + 1e-12:  # on a tie, the first is kept
                        best = CartStep(rows, found, field, (low + high) / 2)
            if best.gain > 0:
                yield best
                left = x[rows, best.field] <= best.cut
                children += [rows[left], rows[~left]]
        level = children
