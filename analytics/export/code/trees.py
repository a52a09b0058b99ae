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
    all_of,
    any_of,
    call,
    case,
    total,
)
from analytics.methods.partitioning.conditions import Condition, conditions_of
from analytics.methods.partitioning.rule_list import RuleList
from analytics.methods.trees.model import TreeModel

FieldLookup = Callable[[Variable], Name]
MAX_NODES, MAX_DEPTH = 4_000, 100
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


def rule_branches(model: RuleList, field_of: FieldLookup) -> Branch:
    weights = model.totals_for(model.training).sum(axis=1)
    numbers = [*range(1, len(model.values)), 0]  # the default rule comes last
    tests = [all_of(*(_holds(part, field_of) for part in rule)) for rule in [*model.rules, ()]]
    children = [Branch(*row) for row in zip(numbers, model.values, weights, tests, strict=True)]
    return Branch(-1, model.values[-1], weights.sum(), children=children)


def tree_branches(model: TreeModel, field_of: FieldLookup) -> Branch:
    tree, numbers = model.tree, _node_numbers(model)

    def grow(node: int, test: Expression) -> Branch:
        branch = Branch(numbers[node], model.values[node], tree.weight[node], test)
        if tree.n_children[node]:
            children = tree.children(node)
            tests = dict(zip(children, _child_tests(model, node, field_of), strict=True))
            del tests[largest := tree.largest_child(node)]
            branch.children = [grow(*pair) for pair in (*tests.items(), (largest, True))]
        return branch

    return grow(0, True)


def leaf_number(root: Branch, program: Program) -> Expression:
    """The number of the leaf that a row reaches."""

    def number(branch: Branch) -> tuple[Expression, int]:
        if not branch.children:
            return float(branch.number), 0
        parts, depths = zip(*map(number, branch.children), strict=True)
        found = case(zip((child.test for child in branch.children), parts, strict=True))
        return _cap_depth(found, max(depths) + 1, f"leaf_under_{branch.number}", program)

    return number(root)[0]


def fractional_probabilities(
    model: TreeModel, field_of: FieldLookup, program: Program
) -> list[Expression]:
    """C5.0 shares a row that a split cannot place among the branches, in proportion to their size."""
    tree, numbers = model.tree, _node_numbers(model)

    def probability(node: int, k: int) -> tuple[Expression, int]:
        if not tree.n_children[node]:
            return float(model.values[node, k]), 0
        children = tree.children(node)
        parts, depths = zip(*(probability(child, k) for child in children), strict=True)
        tests, terms = _child_tests(model, node, field_of), []
        for child, test, part in zip(children, tests, parts, strict=True):
            size = float(tree.weight[child] / tree.weight[node])
            elsewhere = any_of(*(other for other in tests if other is not test))
            share = case([(test, 1.0), (elsewhere, 0.0)], size)
            terms += [] if part == 0.0 else [call("*", share, part)]
        return _cap_depth(total(terms), max(depths) + 1, f"p{k}_under_{numbers[node]}", program)

    return [probability(0, k)[0] for k in range(model.values.shape[1])]


def _cap_depth(
    value: Expression, depth: int, stem: str, program: Program
) -> tuple[Expression, int]:
    return (program.define(stem, value), 0) if depth == NESTING else (value, depth)


def _node_numbers(model: TreeModel) -> dict[int, int]:
    numbers = {}
    for number, visit in enumerate(model.walk()):
        if number >= MAX_NODES or len(visit.path) > MAX_DEPTH:
            raise Inexpressible(f"A tree of over {MAX_NODES:,} nodes or {MAX_DEPTH} levels")
        numbers[visit.node] = number
    return numbers


def _child_tests(model: TreeModel, node: int, field_of: FieldLookup) -> list[Expression]:
    """For each child: the primary split says so, or cannot say and the next surrogate does."""
    tree = model.tree
    tests: list[Expression] = [False] * tree.n_children[node]
    for split in reversed(tree.splits(node)):
        conditions = conditions_of(split, model.inputs[split.field])
        # A surrogate may lack a branch, for which `conditions_of` can only offer "is missing".
        own = [
            child < len(conditions)
            and (child == split.missing or child in split.branches)
            and _holds(conditions[child], field_of)
            for child in range(len(tests))
        ]
        undecided = _none_holds(conditions, split.missing >= 0, field_of)
        tests = [any_of(a, all_of(undecided, b)) for a, b in zip(own, tests, strict=True)]
    return tests


def _holds(condition: Condition, field_of: FieldLookup) -> Expression:
    variable, field = condition.variable, field_of(condition.variable)
    if not variable.is_category:
        inside = field.is_within(condition.low, condition.high)
        return any_of(inside, condition.missing and field.is_missing())
    inside_codes = [variable.categories[code] for code in sorted(condition.codes)]
    if not condition.missing:
        return field.is_in(inside_codes)
    others = [code for code in variable.categories if code not in inside_codes]
    return any_of(field.is_missing(), field.is_not_in(others))  # unseen ones too


def _none_holds(
    conditions: Sequence[Condition], routes_missing: bool, field_of: FieldLookup
) -> Expression:
    variable = conditions[0].variable
    field = field_of(variable)
    if variable.is_category:
        placed = (condition.codes for condition in conditions)
        rest = frozenset(range(len(variable.categories))).difference(*placed)
        return _holds(Condition(variable, codes=rest, missing=not routes_missing), field_of)
    spans = sorted((part.low, part.high) for part in conditions if not part.only_missing)
    ends = [-inf, *(end for span in spans for end in span), inf]
    gaps = (field.is_within(*gap) for gap in zip(ends[::2], ends[1::2], strict=True))
    return any_of(not routes_missing and field.is_missing(), *gaps)
