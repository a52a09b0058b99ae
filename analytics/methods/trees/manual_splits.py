"""Splits made by hand, and their form. They name a path, a field and values, so they suit any rows."""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from pydantic import model_validator

from analytics.base.options import Options
from analytics.base.variable import Variable
from analytics.dataset.fields import code_text
from analytics.errors import InputError
from analytics.methods.interactive import Action
from analytics.methods.partitioning.by_hand import field_index, obstacle
from analytics.methods.partitioning.conditions import conditions_of
from analytics.methods.partitioning.growth import grow_tree
from analytics.methods.partitioning.nodes import (
    BY_HAND,
    NO_SPLIT,
    NONE,
    PURE,
    Split,
    Tree,
    count_branches,
)
from analytics.methods.partitioning.sample import Inputs, NodeRows
from analytics.methods.trees.grower import Grower, Grown, Path
from analytics.methods.typed_values import as_typed, read_values
from analytics.numerals import WHOLE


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
        if width < 2 and self.missing != 1:
            raise ValueError(f"A split on {self.field} needs at least two branches.")
        return self

    @classmethod
    def of(cls, path: Path, split: Split, variable: Variable) -> Self:
        missing = None if split.missing == NONE else int(split.missing)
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
        branches = {*split.branches.tolist(), split.missing} - {NONE}
        return f"the training rows lack its categories of {self.field}" * (len(branches) < 2)

    def coded(self, inputs: Sequence[Variable]) -> Split:
        field = field_index(self.field, inputs)
        variable, missing = inputs[field], NONE if self.missing is None else self.missing
        if variable.is_category != bool(self.groups):
            needs = "groups of categories" if variable.is_category else "cut points"
            raise InputError(f"A split on {self.field} needs {needs}. Make it again.")
        if not variable.is_category:
            return Split.by_cuts(field, np.array(self.cuts), missing)
        branch_of = {
            category: branch for branch, group in enumerate(self.groups) for category in group
        }
        branches = [branch_of.get(code_text(code), NONE) for code in variable.categories]
        return Split.by_groups(field, np.array(branches), missing)


def grow_by_hand(grower: Grower, splits: Sequence[HandSplit]) -> Grown:
    by_path = {split.path: split.coded(grower.cases.inputs) for split in splits}
    paths: list[Path] = [()]  # by node
    unnamed: dict[Path, frozenset[int]] = {}

    def choose(_: Inputs, sample: NodeRows, __: None, node: int) -> tuple[Split, int]:
        path = paths[node]
        if path and (codes := _unnamed_categories(grower, sample, by_path[path[:-1]])):
            unnamed[path] = codes
        split = by_path.get(path)
        # In other rows than those it was made on, a split may find nothing to divide.
        if not split or (grower.branches(sample, split) == NONE).all():
            return NO_SPLIT, 0
        paths.extend((*path, branch) for branch in range(count_branches(split)))
        return split, grower.surrogates[split.field]

    limits = grower.limits._replace(max_depth=len(splits) + 1, by_hand=True)
    tree = grow_tree(choose, None, grower.inputs, grower.root, limits)
    tree.stop[tree.is_leaf & ((tree.stop != PURE) | (tree.weight == 0))] = BY_HAND
    return Grown(tree, {}, unnamed=unnamed)


def _unnamed_categories(grower: Grower, sample: NodeRows, split: Split) -> frozenset[int]:
    """Those among these rows to which the split gives no branch."""
    if not grower.cases.inputs[split.field].is_category:
        return frozenset()
    unplaced = grower.codes(sample, split.field)[grower.branches(sample, split) == NONE]
    return frozenset(np.unique(unplaced).tolist()) - {NONE}


def hand_splits(tree: Tree, inputs: Sequence[Variable], start: Path = ()) -> list[HandSplit]:
    """A grown tree's splits, as they would be if it hung from `start`."""
    paths, splits = {0: start}, []
    for node in np.flatnonzero(tree.n_children).tolist():
        split = tree.splits(node)[0]
        splits.append(HandSplit.of(paths[node], split, inputs[split.field]))
        paths |= {child: (*paths[node], i) for i, child in enumerate(tree.children(node))}
    return splits


def form_of(grower: Grower, sample: NodeRows, field: int, split: Split | None) -> dict[str, Any]:
    """On the form, branches count from 1."""
    variable, values = grower.cases.inputs[field], grower.values(sample, field)
    known = values[~np.isnan(values)]
    form: dict[str, Any] = {"field": field, "name": variable.name}
    form["missing"] = int(split.missing) + 1 or None if split else None
    if not variable.is_category:
        ends = (known.min(), known.max()) if len(known) else ()
        span = "from " + " to ".join(map(variable.text, ends)) if ends else "none"
        cuts = filter(np.isfinite, split.cuts if split else ())
        return form | {"cuts": " ".join(as_typed(variable, cut) for cut in cuts), "span": span}
    conditions = conditions_of(split, variable) if split else []
    branches = {
        code: branch for branch, condition in enumerate(conditions, 1) for code in condition.codes
    }
    codes = sorted({*np.unique(known).astype(int).tolist(), *branches})
    return form | {"groups": [(code, variable.labels[code], branches.get(code)) for code in codes]}


def typed_split(event: Action, grower: Grower, sample: NodeRows, path: Path) -> HandSplit:
    """Categories left blank share a last branch, so that each row here has one of its own."""
    inputs = grower.cases.inputs
    variable = inputs[field := event.place_in(inputs)]
    cuts: list[float] = []
    groups: dict[float, list[str]] = {}
    if variable.is_category:
        present = set(np.unique(grower.codes(sample, field)).tolist()) - {NONE}
        for code, label in enumerate(variable.labels):
            branch = event.number(f"group{code}", f"The branch for {label}", WHOLE)
            if branch is not None or code in present:
                category = code_text(variable.categories[code])
                groups.setdefault(np.inf if branch is None else branch, []).append(category)
    else:
        seen = grower.values(grower.root, field)
        cuts = sorted(set(read_values(variable, event.value("cuts"), "Each cut point", seen)))
    missing = event.number("missing", "The branch for missing values", WHOLE)
    branches = sorted(groups) or list(range(1, len(cuts) + 2))
    split = HandSplit.parse(
        {
            "path": path,
            "field": variable.name,
            "cuts": cuts,
            "groups": [groups[branch] for branch in sorted(groups)],
            "missing": None if missing is None else [*branches, missing].index(missing),
        }
    )
    names, table = grower.branch_table(sample, split.coded(inputs))
    if not (filled := table.any(axis=1)).all():
        raise InputError(f"No training row here has {names[filled.argmin()]}. Change the split.")
    return split
