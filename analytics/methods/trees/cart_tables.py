"""CART's search under any criterion, on a table with a row for each value or category of a field."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Literal

import numpy as np

from analytics.arrays import Floats, Ints, Mask
from analytics.methods.trees.cart_search import BETTER, MOST_SUBSET_CATEGORIES
from analytics.methods.trees.store import NOWHERE

# An ordered field is cut. With two classes or a number, so are categories, once sorted by their means.
Kind = Literal["cuts", "means", "subsets"]
Gain = Callable[[Floats, Floats], Floats]  # of the left and right sides of many divisions


def partition(
    table: Floats,
    sizes: Floats,
    kind: Kind,
    gain_of: Gain,
    least_size: float,
    least_gain: float,
    most: int,
) -> tuple[Ints, float]:
    """Each row's branch, and the gain: divide in two, then divide the branch that gains most."""
    table = np.ascontiguousarray(np.vstack([table.T, sizes]))

    def with_division(members: Ints) -> tuple[float, Ints, Ints]:
        # Stored by column, so that a sum over the classes adds a few long arrays.
        gain, left = _halve(table.take(members, axis=1).T, kind, gain_of, least_size)
        return gain, members[left], members[~left]

    groups, total = [with_division(np.flatnonzero(sizes))], 0.0
    while len(groups) < most:
        place = max(range(len(groups)), key=lambda at: groups[at][0])
        gain, left, right = groups[place]
        if gain <= (least_gain if len(groups) > 1 else 0):
            break
        total += gain
        last = len(groups) + 1 == most
        groups[place : place + 1] = [
            (0.0, side, side[:0]) if last else with_division(side) for side in (left, right)
        ]
    branches = np.full(len(sizes), NOWHERE)
    members = [np.append(left, right) for _, left, right in groups]
    for way, group in enumerate(sorted(members, key=lambda it: it.min(initial=len(sizes)))):
        branches[group] = way
    return branches, total


def _halve(table: Floats, kind: Kind, gain_of: Gain, least: float) -> tuple[float, Mask]:
    """The best gain from dividing these rows in two, and those that go left."""
    best, goes_left = 0.0, np.ones(len(table), np.bool_)
    for left, members in _divisions(table, kind) if len(table) > 1 else ():
        right = table.sum(axis=0) - left
        allowed = np.minimum(left[:, -1], right[:, -1]) >= least
        gains = np.where(allowed, gain_of(left[:, :-1], right[:, :-1]), 0)
        if gains.max(initial=0) > best * BETTER:
            first = np.argmax(gains * BETTER >= gains.max())
            best, goes_left = float(gains[first]), members(int(first))
    return best, goes_left


def _divisions(table: Floats, kind: Kind) -> Iterator[tuple[Floats, Callable[[int], Mask]]]:
    """Batches of divisions: the totals on the left of each, and a way to list its rows."""
    places = np.arange(len(table))
    if kind == "subsets" and len(table) <= MOST_SUBSET_CATEGORIES:
        subsets = np.arange(1, 2 ** (len(table) - 1))[:, None] >> places & 1 == 1
        yield subsets @ table, lambda at: subsets[at]
        return
    for k in range(table.shape[1] - 1) if kind == "subsets" else [1]:
        order = places if kind == "cuts" else np.argsort(table[:, k] / table[:, -1], kind="stable")
        yield table.T.take(order[:-1], axis=1).cumsum(axis=1).T, partial(_first, order)


def _first(order: Ints, last: int) -> Mask:
    taken = np.zeros(len(order), np.bool_)
    taken[order[: last + 1]] = True
    return taken
