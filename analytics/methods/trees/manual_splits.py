"""Splits made by hand. They name a path, a field and values, so they can be replayed on any rows."""

from collections.abc import Iterator, Sequence
from typing import Self

import numpy as np
from pydantic import model_validator

from analytics.base.options import Options
from analytics.base.variable import Variable
from analytics.dataset.fields import code_text
from analytics.errors import InputError
from analytics.methods.partitioning.by_hand import field_place, obstacle
from analytics.methods.partitioning.conditions import conditions_of
from analytics.methods.partitioning.nodes import (
    BY_HAND,
    NOWHERE,
    PURE,
    Node,
    Split,
    Tree,
    children_of,
    split_at,
)
from analytics.methods.partitioning.sample import NodeRows
from analytics.methods.trees.grower import (
    Candidate,
    Grower,
    Grown,
    Path,
    split_by_cuts,
    split_by_groups,
)


class HandSplit(Options):
    path: Path = ()
    field: str
    cuts: tuple[float, ...] = ()  # of a number: each branch but the last goes up to one
    groups: tuple[tuple[str, ...], ...] = ()  # of a category field: each branch's categories
    missing: int | None = None  # the branch for missing values; None leaves them to the method

    @model_validator(mode="after")
    def _is_a_split(self) -> Self:
        width = len(self.groups) or len(self.cuts) + 1
        named = [category for group in self.groups for category in group]
        if list(self.cuts) != sorted(set(self.cuts)):
            raise ValueError(f"The cut points of {self.field} must rise.")
        if len(named) > len(set(named)) or not all(self.groups):
            raise ValueError(
                f"Each category of {self.field} can be in one group, and none be empty."
            )
        if self.missing is not None and not 0 <= self.missing <= width:
            raise ValueError(f"The split on {self.field} has no such branch for missing values.")
        if self.width < 2:
            raise ValueError(f"A split on {self.field} needs at least two branches.")
        return self

    @property
    def width(self) -> int:
        return max(len(self.groups) or len(self.cuts) + 1, (self.missing or 0) + 1)

    @classmethod
    def of(cls, path: Path, split: Split, variable: Variable) -> Self:
        missing = None if split.missing == NOWHERE else int(split.missing)
        if not variable.is_category:
            cuts = tuple(split.cuts[np.isfinite(split.cuts)].tolist())
            return cls(path=path, field=variable.name, cuts=cuts, missing=missing)
        groups = tuple(
            tuple(code_text(variable.categories[code]) for code in sorted(condition.codes))
            for condition in conditions_of(split, variable)
            if condition.codes
        )
        return cls(path=path, field=variable.name, groups=groups, missing=missing)

    def obstacle(self, inputs: Sequence[Variable]) -> str:
        """Why it cannot be made with these inputs; "" if it can."""
        if reason := obstacle(self.field, bool(self.groups), inputs):
            return reason
        split = self.coded(inputs)
        branches = {*split.branches.tolist(), split.missing} - {NOWHERE}
        return f"the training rows lack its categories of {self.field}" * (len(branches) < 2)

    def coded(self, inputs: Sequence[Variable]) -> Split:
        field = field_place(self.field, inputs)
        variable, missing = inputs[field], NOWHERE if self.missing is None else self.missing
        if variable.is_category != bool(self.groups):
            needs = "groups of categories" if variable.is_category else "cut points"
            raise InputError(f"A split on {self.field} needs {needs}. Make it again.")
        if not variable.is_category:
            return split_by_cuts(field, np.array(self.cuts), missing)
        way_of = {category: way for way, group in enumerate(self.groups) for category in group}
        ways = [way_of.get(code_text(code), NOWHERE) for code in variable.categories]
        return split_by_groups(field, np.array(ways), missing)


def grow_by_hand(grower: Grower, splits: Sequence[HandSplit]) -> Grown:
    by_path = {it.path: it.coded(grower.cases.inputs) for it in splits}
    unnamed: dict[Path, frozenset[int]] = {}

    def choose(node: Node, sample: NodeRows, path: Path) -> Candidate | int:
        if path and (codes := unnamed_categories(grower, sample, by_path[path[:-1]])):
            unnamed[path] = codes
        split = by_path.get(path)
        # In other rows than those it was made on, a split may find nothing to divide.
        if split and (grower.ways(sample, split) != NOWHERE).any():
            return Candidate(split, {})
        return PURE if node.stop == PURE and node.weight else BY_HAND

    return grower.build(grower.root, len(splits) + 1, choose)._replace(unnamed=unnamed)


def unnamed_categories(grower: Grower, sample: NodeRows, split: Split) -> frozenset[int]:
    """Those among these rows to which the split gives no branch."""
    if not grower.cases.inputs[split.field].is_category:
        return frozenset()
    unplaced = grower.codes(sample, split.field)[grower.ways(sample, split) == NOWHERE]
    return frozenset(np.unique(unplaced).tolist()) - {NOWHERE}


def hand_splits(tree: Tree, inputs: Sequence[Variable], start: Path = ()) -> Iterator[HandSplit]:
    """A grown tree's splits, as they would be if it hung from `start`."""
    waiting = [(0, start)]
    while waiting:
        node, path = waiting.pop()
        if tree.children[node]:
            split = split_at(tree, tree.first_split[node])
            yield HandSplit.of(path, split, inputs[split.field])
            waiting += [(child, (*path, way)) for way, child in enumerate(children_of(tree, node))]
