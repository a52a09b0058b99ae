"""Which arrows a network has. Each function gives every node's parents."""

from collections.abc import Sequence
from itertools import combinations

import numpy as np

from analytics.base.progress import report_progress
from analytics.methods.bayes.counting import Tally, conditional_chi_square, mutual_information
from analytics.methods.bayes.independence import IndependenceTests

Parents = dict[int, tuple[int, ...]]
# A node with more states shares much information with every other by chance alone.
MAX_JOINED_STATES = 250


def naive(tally: Tally, inputs: Sequence[int]) -> Parents:
    """Each input depends on the target alone."""
    return {tally.target: ()} | dict.fromkeys(inputs, (tally.target,))


def tree_augmented(tally: Tally, inputs: Sequence[int]) -> Parents:
    """Friedman, Geiger and Goldszmidt (1997): inputs are also joined by the most informative tree.

    Prim's algorithm grows it from the input that says most about the target.
    """
    target, too_large = tally.target, [n for n in inputs if tally.sizes[n] > MAX_JOINED_STATES]
    parents, inputs = naive(tally, too_large), [node for node in inputs if node not in too_large]
    if not inputs:
        return parents
    information = mutual_information(tally, np.array(inputs, np.int64)).round(12)
    tables = (tally.table([target, node])[None].copy() for node in inputs)
    relevance = [conditional_chi_square(table, True)[0] for table in tables]
    newest = int(np.round(relevance, 8).argmax())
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
    neighbours, separators = _hiton_pc(tests, target, inputs)

    # Two unrelated nodes that become related once a third is known are both its parents.
    spouses: dict[int, list[int]] = {}
    for done, child in enumerate(neighbours):
        text = "Looking for the other parents of the target's children"
        report_progress(done / len(neighbours), text)
        spouses[child] = [
            other
            for other in _hiton_pc(tests, child, [target, *inputs])[0]
            if other in separators and _is_collider(tests, other, child, target, separators[other])
        ]
    # A grandchild can pass for a neighbour until those other parents are known as well.
    for node in neighbours[::-1]:
        others = {n: 0 for child in neighbours if child != node for n in spouses[child]}
        candidates = [*neighbours, *others]
        if others and tests.separator(node, target, candidates) is not None:
            neighbours.remove(node)
    neighbours += [node for node in kept if node not in neighbours]
    all_spouses = dict.fromkeys(n for child in neighbours for n in spouses.get(child, ()))
    outer = [node for node in all_spouses if node not in neighbours]

    joined, causes, effects = [], set(), {node for node in neighbours if spouses.get(node)}
    for a, b in combinations(neighbours, 2):
        given = tests.separator(a, b, [target, *neighbours, *outer])
        if given is None:
            joined.append((a, b))
        elif not {a, b} & effects and _is_collider(tests, a, target, b, given):
            causes |= {a, b}

    # Arrows run forwards in this order, so there can be no cycle. None is added that would
    # spread the rows too thinly over a table; a parent with no room becomes a child instead.
    target_parents: list[int] = []
    for node in neighbours:
        if node in causes and tests.testable(target, node, *target_parents):
            target_parents.append(node)
    order = [*outer, *target_parents, target, *(n for n in neighbours if n not in target_parents)]
    parents: Parents = {}
    for node in order:  # `parents` so far holds the nodes that come earlier
        chosen = list(target_parents) if node == target else [target] * (target in parents)
        linked = [n for n in parents if (n, node) in joined or (node, n) in joined]
        for other in (*(n for n in spouses.get(node, ()) if n in parents), *linked):
            if other not in chosen and tests.testable(node, other, *chosen):
                chosen.append(other)
        parents[node] = tuple(chosen)
    unused = set(outer).difference(*parents.values())
    return {node: chosen for node, chosen in parents.items() if node not in unused}


def _hiton_pc(
    tests: IndependenceTests, node: int, others: Sequence[int]
) -> tuple[list[int], dict[int, tuple[int, ...]]]:
    """The nodes that nothing separates from `node`, and what separates the rest (Aliferis et al., 2003)."""
    neighbours: list[int] = []
    separators = {}
    for other in tests.ranked(node, others):
        if (given := tests.separator(other, node, neighbours)) is None:
            neighbours.append(other)
        else:
            separators[other] = given
    for other in neighbours[::-1]:
        if (given := tests.separator(other, node, neighbours)) is not None:
            neighbours.remove(other)
            separators[other] = given
    return neighbours, separators


def _is_collider(
    tests: IndependenceTests, a: int, middle: int, b: int, separator: tuple[int, ...]
) -> bool:
    """Whether the arrows are a -> middle <- b."""
    given = (*separator, middle)
    return middle not in separator and tests.testable(a, b, *given) and tests.dependent(a, b, given)
