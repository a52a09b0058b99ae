"""Exact Shapley values of a list of rules, as those of the tree that asks its questions in order."""

from collections import deque
from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np

from analytics.arrays import Floats, Ints
from analytics.base.cases import Cases
from analytics.methods.partitioning.conditions import Condition
from analytics.methods.partitioning.rule_list import RuleList
from analytics.methods.shapley.quadrature import PlayedTree
from analytics.methods.shapley.trees import Routing, TreeSum, played_tree, tree_term

MAX_NODES = 20_000  # rules on unrelated fields multiply the size of the tree
Possible = dict[int, int]  # for each input, the kinds of value that a row may still have, as bits
Test = tuple[int, int, int]  # a condition's index, its input, and the kinds of value that meet it


def of_rules(model: RuleList, values: Floats, background: Cases, player_of: Ints) -> TreeSum | None:
    """`values` has a row for each rule and one for none. None if the tree would be too large."""
    conditions = list(dict.fromkeys(part for rule in model.rules for part in rule))
    inputs = np.array([model.inputs.index(part.variable) for part in conditions], np.int64)
    tests = {
        part: (index, int(inputs[index]), _kinds_meeting(part, conditions))
        for index, part in enumerate(conditions)
    }
    rules = [[tests[part] for part in rule] for rule in model.rules]

    def failures(x: Floats) -> Ints:
        """Conditions by rows: the branch taken, which is the first if the condition holds."""
        fails = [~part.holds(x[:, own]) for part, own in zip(conditions, inputs, strict=True)]
        return np.array(fails, np.int8).reshape(len(conditions), len(x))

    fails = failures(background.x)
    nodes: list[tuple[int, int, int, float]] = []  # first child, condition, rule and weight
    queue = deque([(0, dict.fromkeys(inputs.tolist(), -1), np.arange(len(background)))])
    while queue:
        rule, possible, rows = queue.popleft()
        rule, test = _next_question(rules, rule, possible)
        first_child, weight = len(nodes) + 1 + len(queue), background.weights[rows].sum()
        nodes.append((first_child, -1 if test is None else test[0], rule, weight))
        if first_child > MAX_NODES:
            return None
        if test is not None:
            index, own, kinds = test
            for branch, left in enumerate((possible[own] & kinds, possible[own] & ~kinds)):
                queue.append((rule, possible | {own: left}, rows[fails[index, rows] == branch]))

    first_children, asked, outcomes, weights = map(np.array, zip(*nodes, strict=True))
    players = np.append(player_of[inputs], 0)[asked]
    tree = played_tree(first_children, 2 * (asked >= 0), players, weights)
    term = tree_term(tree, values[outcomes], weights, partial(_route, tree, asked[asked >= 0]))
    return TreeSum([term], np.zeros(values.shape[1]), int(player_of.max()) + 1, failures)


def _kinds_meeting(condition: Condition, conditions: Sequence[Condition]) -> int:
    """A bit for each category, or each interval between the rules' thresholds, and for missing."""
    variable = condition.variable
    ends = {end for own in conditions if own.variable == variable for end in (own.low, own.high)}
    examples = range(len(variable.categories)) if variable.is_category else sorted(ends)
    holds = condition.holds(np.array([*examples, np.inf, np.nan]))
    return sum(1 << kind for kind in np.flatnonzero(holds).tolist())


def _next_question(
    rules: list[list[Test]], first: int, possible: Possible
) -> tuple[int, Test | None]:
    """The first rule that a row may still meet, and a condition of it that is not yet settled."""
    for index in range(first, len(rules)):
        if all(possible[own] & kinds for _, own, kinds in rules[index]):
            return index, next(
                (test for test in rules[index] if possible[test[1]] & ~test[2]), None
            )
    return len(rules), None


def _route(tree: PlayedTree, asked: Ints, failures: Ints) -> Iterator[Routing]:
    yield Routing(slice(None), tree, failures[asked].astype(np.int64))
