"""Exact inference by variable elimination (Zhang and Poole, 1994), for many cases at once.

P(query | known) is proportional to the product of all the tables, summed over the unknown nodes.
Each of those is summed out in turn, from just the tables that hold it. scikit-learn has no networks,
and its `CategoricalNB` takes no missing values.
"""

from collections.abc import Mapping
from math import prod
from typing import Any, NamedTuple

import numpy as np

from analytics.arrays import Floats, Ints
from analytics.errors import InputError

MAX_CELLS = 4_000_000  # held at once


class Factor(NamedTuple):
    nodes: tuple[int, ...]
    values: Floats  # an axis for each node, then one for the cases


Tables = Mapping[tuple[int, ...], Floats]  # (parents..., node) -> probabilities


def posterior(tables: Tables, sizes: Ints, states: Ints, query: int) -> Floats:
    """P(query | each case's known states), a row for each case. Unknown nodes are summed out.

    The row is all zeros where the tables make the case impossible.
    """
    answers = np.empty((states.shape[1], sizes[query]))
    others = sorted({node for family in tables for node in family} - {query})
    unknown = states[others] == sizes[others, None]
    incomplete = unknown.any(axis=0)
    groups = [np.flatnonzero(~incomplete), np.flatnonzero(incomplete)]
    if incomplete.any():  # cases that lack the same nodes go side by side
        groups[1] = groups[1][np.lexsort(unknown[:, groups[1]])]
    while groups:
        cases = groups.pop()
        if not len(cases):
            continue
        hidden = {others[index] for index in np.flatnonzero(unknown[:, cases].any(axis=1))}
        order, cells = _elimination_order(tables, sizes, hidden, query)
        if cells * len(cases) <= MAX_CELLS:
            answers[cases] = _eliminate(tables, sizes, states.take(cases, axis=1), order, query)
        elif len(cases) > 1:
            groups += np.array_split(cases, 2)
        else:
            raise InputError("Too many linked inputs are missing to sum out. Use fewer inputs.")
    return answers


def _elimination_order(
    tables: Tables, sizes: Ints, hidden: set[int], query: int
) -> tuple[list[int], int]:
    """An order for summing out, the smallest table first, and the cells that a case needs."""
    linked = {node: {node} for node in (*hidden, query)}
    for family in tables:
        for node in (scope := linked.keys() & family):
            linked[node] |= scope
    size, order = sizes.tolist(), []
    cells = size[query] * len(tables)
    del linked[query]
    costs = {node: prod(size[member] for member in scope) for node, scope in linked.items()}
    while costs:
        order.append(node := min(costs, key=costs.__getitem__))
        cells += costs.pop(node)
        for other in linked[node] & costs.keys():
            linked[other] = (linked[other] | linked[node]) - {node}
            costs[other] = prod(size[member] for member in linked[other])
    return order, cells


def _eliminate(tables: Tables, sizes: Ints, states: Ints, order: list[int], query: int) -> Floats:
    free = {*order, query}
    factors = [_restrict(family, table, states, free) for family, table in tables.items()]
    for node in order:
        # Where the node is known after all, only that state may count.
        possible = (states[node] == np.arange(sizes[node])[:, None]) | (states[node] == sizes[node])
        touching = [factor for factor in factors if node in factor.nodes]
        factors = [factor for factor in factors if node not in factor.nodes]
        nodes, values = _product([Factor((node,), possible * 1.0), *touching])
        factors.append(Factor(nodes[1:], values.sum(axis=0)))
    start = Factor((query,), np.ones((sizes[query], states.shape[1])))
    values = _product([start, *factors]).values
    return np.asarray((values / values.sum(axis=0).clip(1e-300)).T)


def _restrict(family: tuple[int, ...], table: Floats, states: Ints, free: set[int]) -> Factor:
    """The table, cut down for each case to the states that are known."""
    known = [axis for axis, node in enumerate(family) if node not in free]
    cells = np.zeros(states.shape[1] if known else 1, np.intp)
    for axis in known:
        cells = cells * table.shape[axis] + states[family[axis]]
    moved = np.moveaxis(table, known, range(-len(known), 0))
    values = moved.reshape(*moved.shape[: table.ndim - len(known)], -1).take(cells, axis=-1)
    return Factor(tuple(node for node in family if node in free), values)


def _product(factors: list[Factor]) -> Factor:
    """Rescaled case by case as it goes, so that hundreds of small numbers never round to zero."""
    nodes, values = factors[0]
    for other in factors[1:]:
        both = tuple(dict.fromkeys(nodes + other.nodes))
        a, b, result = ([*map(both.index, axes), ...] for axes in (nodes, other.nodes, both))
        operands: list[Any] = [values, a, other.values, b, result]
        nodes, values = both, np.einsum(*operands)
        values /= values.reshape(-1, values.shape[-1]).max(axis=0).clip(1e-300)
    return Factor(nodes, values)
