"""Which arrows a network has. Each function gives every node's parents."""

from collections.abc import Sequence
from itertools import combinations

import numpy as np

from analytics.base.progress import report_progress
from analytics.methods.bayes.counting import Tally, dependence, shared_information
from analytics.methods.bayes.independence import IndependenceTests

Parents = dict[int, tuple[int, ...]]
# A node with more states shares much information with every other by chance alone.
MOST_JOINED_STATES = 250


def naive(tally: Tally, inputs: Sequence[int]) -> Parents:
    """Each input depends on the target alone."""
    return {tally.target: ()} | dict.fromkeys(inputs, (tally.target,))


def tree_augmented(tally: Tally, inputs: Sequence[int]) -> Parents:
    """Friedman, Geiger and Goldszmidt (1997): inputs are also joined by the most informative tree.

    Prim's algorithm grows it from the input that says most about the target.
    """
    target, apart = tally.target, [it for it in inputs if tally.sizes[it] > MOST_JOINED_STATES]
    parents, inputs = naive(tally, apart), [node for node in inputs if node not in apart]
    if not inputs:
        return parents
    information = shared_information(tally, np.array(inputs, np.int64)).round(12)
    told = [dependence(tally.table([target, node])[None].copy(), True)[0] for node in inputs]
    newest = int(np.round(told, 8).argmax())
    parents[inputs[newest]] = (target,)
    best, source = np.full(len(inputs), -1.0), np.zeros(len(inputs), np.intp)
    outside = np.ones(len(inputs), np.bool_)
    for _ in range(len(inputs) - 1):
        outside[newest] = False
        closer = information[newest] > best
        best[closer], source[closer] = information[newest, closer], newest
        newest = int(np.where(outside, best, -np.inf).argmax())
        parents[inputs[newest]] = (target, inputs[source[newest]])
    return parents


def markov_blanket(tests: IndependenceTests, inputs: Sequence[int], kept: Sequence[int]) -> Parents:
    """The target's parents, its children and their other parents: all that bears on it."""
    target = tests.tally.target
    near, separators = _neighbours(tests, target, inputs)

    # Two unrelated nodes that become related once a third is known are both its parents.
    spouses: dict[int, list[int]] = {}
    for done, child in enumerate(near):
        report_progress(done / len(near), "Looking for the other parents of the target's children")
        spouses[child] = [
            other
            for other in _neighbours(tests, child, [target, *inputs])[0]
            if other in separators and _collide(tests, other, child, target, separators[other])
        ]
    # A grandchild can pass for a neighbour until those other parents are known as well.
    for node in near[::-1]:
        pool = [*near, *{it: 0 for child in near if child != node for it in spouses[child]}]
        if len(pool) > len(near) and tests.separator(node, target, pool) is not None:
            near.remove(node)
    near += [node for node in kept if node not in near]
    outer = list({it: 0 for child in near for it in spouses.get(child, ()) if it not in near})

    joined, causes, effects = [], set(), {node for node in near if spouses.get(node)}
    for a, b in combinations(near, 2):
        given = tests.separator(a, b, [target, *near, *outer])
        if given is None:
            joined.append((a, b))
        elif not {a, b} & effects and _collide(tests, a, target, b, given):
            causes |= {a, b}

    # Arrows run forwards in this order, so there can be no cycle. None is added that would
    # spread the rows too thinly over a table; a parent with no room becomes a child instead.
    above: list[int] = []
    for node in near:
        if node in causes and tests.testable(target, node, *above):
            above.append(node)
    order = [*outer, *above, target, *(node for node in near if node not in above)]
    parents: Parents = {}
    for place, node in enumerate(order):
        own = list(above) if node == target else [target] * (target in order[:place])
        linked = [it for it in order[:place] if (it, node) in joined or (node, it) in joined]
        for other in (*(it for it in spouses.get(node, ()) if it in order[:place]), *linked):
            if other not in own and tests.testable(node, other, *own):
                own.append(other)
        parents[node] = tuple(own)
    unused = set(outer).difference(*parents.values())
    return {node: own for node, own in parents.items() if node not in unused}


def _neighbours(
    tests: IndependenceTests, node: int, others: Sequence[int]
) -> tuple[list[int], dict[int, tuple[int, ...]]]:
    """HITON-PC (Aliferis and others, 2003): the nodes that nothing separates from `node`,

    and for each of the rest, what does.
    """
    near: list[int] = []
    separators = {}
    for other in tests.ranked(node, others):
        if (given := tests.separator(other, node, near)) is None:
            near.append(other)
        else:
            separators[other] = given
    for other in near[::-1]:
        if (given := tests.separator(other, node, near)) is not None:
            near.remove(other)
            separators[other] = given
    return near, separators


def _collide(
    tests: IndependenceTests, a: int, middle: int, b: int, separator: tuple[int, ...]
) -> bool:
    """Whether the arrows are a -> middle <- b."""
    given = (*separator, middle)
    return middle not in separator and tests.testable(a, b, *given) and tests.dependent(a, b, given)
