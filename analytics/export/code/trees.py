"""Trees and rule lists as branches with tests, missing values and surrogate splits included."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from math import inf

from analytics.arrays import Floats
from analytics.base.variable import Variable
from analytics.export.code.expressions import (
    Expression,
    Inexpressible,
    Name,
    Program,
    call,
    case,
    either,
    every,
    is_in,
    is_missing,
    is_not_in,
    literals,
    total,
    within,
)
from analytics.methods.partitioning.conditions import Condition, conditions_of
from analytics.methods.partitioning.nodes import children_of, split_at
from analytics.methods.partitioning.routing import largest_child
from analytics.methods.partitioning.rule_list import RuleList
from analytics.methods.trees.model import TreeModel

Fields = Callable[[Variable], Name]
MOST_NODES, MOST_LEVELS = 4_000, 100
NESTING = 5  # levels in one expression; databases and scorers limit the depth


@dataclass
class Branch:
    """A row takes the first child whose test it passes. The last child's test always passes."""

    number: int  # as on screen
    value: Floats  # the class probabilities, or the mean
    weight: float
    test: Expression = True
    children: list["Branch"] = field(default_factory=list)

    def leaves(self) -> Iterator["Branch"]:
        if not self.children:
            yield self
        for child in self.children:
            yield from child.leaves()


def rule_branches(model: RuleList, fields: Fields) -> Branch:
    weights = model.totals_for(model.training).sum(axis=1)
    children = [
        Branch(number, value, weight, every(*(_holds(it, fields) for it in rule)))
        for number, rule, value, weight in zip(
            [*range(1, len(model.values)), 0],
            [*model.rules, ()],
            model.values,
            weights,
            strict=True,
        )
    ]
    return Branch(-1, model.values[-1], weights.sum(), children=children)


def tree_branches(model: TreeModel, fields: Fields) -> Branch:
    tree, numbers = model.tree, _numbers(model)

    def grow(node: int, test: Expression) -> Branch:
        branch = Branch(numbers[node], model.values[node], tree.weight[node], test)
        if tree.children[node]:
            tests = dict(zip(children_of(tree, node), _tests(model, node, fields), strict=True))
            del tests[largest := largest_child(tree, node)]
            branch.children = [grow(*it) for it in (*tests.items(), (largest, True))]
        return branch

    return grow(0, True)


def leaf_number(root: Branch, program: Program) -> Expression:
    def number(branch: Branch) -> tuple[Expression, int]:
        if not branch.children:
            return float(branch.number), 0
        parts, depths = zip(*map(number, branch.children), strict=True)
        found = case(zip((it.test for it in branch.children), parts, strict=True), None)
        return _shallow(found, max(depths) + 1, f"leaf_under_{branch.number}", program)

    return number(root)[0]


def shared_probabilities(model: TreeModel, fields: Fields, program: Program) -> list[Expression]:
    """C5.0 shares a row that a split cannot place among the branches, in proportion to their size."""
    tree, numbers = model.tree, _numbers(model)

    def probability(node: int, place: int) -> tuple[Expression, int]:
        if not tree.children[node]:
            return float(model.values[node, place]), 0
        children = children_of(tree, node)
        parts, depths = zip(*(probability(child, place) for child in children), strict=True)
        tests, terms = _tests(model, node, fields), []
        for child, test, part in zip(children, tests, parts, strict=True):
            size = float(tree.weight[child] / tree.weight[node])
            share = case(
                [(test, 1.0), (either(*(it for it in tests if it is not test)), 0.0)], size
            )
            terms += [] if part == 0.0 else [call("*", share, part)]
        return _shallow(total(terms), max(depths) + 1, f"p{place}_under_{numbers[node]}", program)

    return [probability(0, place)[0] for place in range(model.values.shape[1])]


def _shallow(value: Expression, depth: int, stem: str, program: Program) -> tuple[Expression, int]:
    return (program.define(stem, value), 0) if depth == NESTING else (value, depth)


def _numbers(model: TreeModel) -> dict[int, int]:
    numbers = {}
    for number, place in enumerate(model.walk()):
        if number >= MOST_NODES or len(place.path) > MOST_LEVELS:
            raise Inexpressible(f"A tree of over {MOST_NODES:,} nodes or {MOST_LEVELS} levels")
        numbers[place.node] = number
    return numbers


def _tests(model: TreeModel, node: int, fields: Fields) -> list[Expression]:
    """For each child: the primary split says so, or cannot say and the next surrogate does."""
    tree = model.tree
    tests: list[Expression] = [False] * tree.children[node]
    for index in reversed(
        range(tree.first_split[node], tree.first_split[node] + tree.splits[node])
    ):
        split = split_at(tree, index)
        conditions = conditions_of(split, model.inputs[split.field])
        # A surrogate may lack a branch, for which `conditions_of` can only offer "is missing".
        own = [
            way < len(conditions)
            and (way == split.missing or way in split.branches)
            and _holds(conditions[way], fields)
            for way in range(len(tests))
        ]
        silent = _none_holds(conditions, split.missing >= 0, fields)
        tests = [either(it, every(silent, later)) for it, later in zip(own, tests, strict=True)]
    return tests


def _holds(condition: Condition, fields: Fields) -> Expression:
    variable, field = condition.variable, fields(condition.variable)
    if not variable.is_category:
        inside = within(field, condition.low, condition.high)
        return either(inside, condition.missing and is_missing(field))
    inside_codes = [variable.categories[place] for place in sorted(condition.codes)]
    if not condition.missing:
        return is_in(field, literals(field, inside_codes))
    others = [code for code in variable.categories if code not in inside_codes]
    return either(is_missing(field), is_not_in(field, literals(field, others)))  # unseen ones too


def _none_holds(
    conditions: Sequence[Condition], places_missing: bool, fields: Fields
) -> Expression:
    variable = conditions[0].variable
    if variable.is_category:
        rest = frozenset(range(len(variable.categories))).difference(
            *(it.codes for it in conditions)
        )
        return _holds(Condition(variable, codes=rest, missing=not places_missing), fields)
    spans = sorted((it.low, it.high) for it in conditions if not it.only_missing)
    ends = [-inf, *(end for span in spans for end in span), inf]
    gaps = (within(fields(variable), *gap) for gap in zip(ends[::2], ends[1::2], strict=True))
    return either(not places_missing and is_missing(fields(variable)), *gaps)
