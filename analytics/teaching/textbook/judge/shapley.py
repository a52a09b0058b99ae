"""Shapley values: a fair share of a prediction for each field.

Learn a row's fields one at a time. Each changes the prediction that you would expect, by an amount
that depends on which came before it. Its Shapley value is that change, averaged over every order.
The values add up to the prediction less the base, which is what you expect before learning any.
"""

from collections.abc import Callable
from functools import cache
from itertools import permutations

import numpy as np

from analytics.arrays import Floats

Worth = Callable[[frozenset[int]], float]  # the expected prediction, given which fields are known


def shapley_values(worth: Worth, fields: int) -> Floats:
    """Ten fields have 3,628,800 orders, which is why the fast version works another way."""
    worth, orders = cache(worth), list(permutations(range(fields)))
    values = np.zeros(fields)
    for order in orders:
        known: frozenset[int] = frozenset()
        for field in order:
            values[field] += worth(known | {field}) - worth(known)
            known |= {field}
    return values / len(orders)


def by_background(predict: Callable[[Floats], Floats], row: Floats, background: Floats) -> Worth:
    """For any model: the unknown fields take the values of each background row in turn."""

    def worth(known: frozenset[int]) -> float:
        mixed = background.copy()
        mixed[:, list(known)] = row[list(known)]
        return float(predict(mixed).mean())

    return worth


# A leaf's prediction; or a split's field, the branch that the row takes, and for each branch its
# share of the training rows and its subtree.
Subtree = float | tuple[int, int, list[tuple[float, "Subtree"]]]


def by_branches(tree: Subtree, known: frozenset[int]) -> float:
    """For a tree: at a split on an unknown field, go down every branch as the training rows did."""
    if not isinstance(tree, tuple):
        return tree
    field, taken, branches = tree
    if field in known:
        return by_branches(branches[taken][1], known)
    return sum(share * by_branches(subtree, known) for share, subtree in branches)
