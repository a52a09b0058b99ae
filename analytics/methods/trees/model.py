"""A fitted tree, whichever algorithm grew it."""

import itertools
from collections import deque
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from analytics.arrays import Floats, Ints
from analytics.base.cases import Cases
from analytics.methods.partitioning.conditions import Condition, Rule, conditions_of
from analytics.methods.partitioning.costs import CostedModel
from analytics.methods.partitioning.nodes import roll_up
from analytics.methods.partitioning.routing import find_leaves, find_shared_leaves
from analytics.methods.trees.grower import Grower, Grown, Path
from analytics.words import count

MAX_CELLS = 8_000_000  # a row with missing values may reach every leaf, so rows go a few at a time


class Visit(NamedTuple):
    """A node, as a walk from the root meets it."""

    node: int
    number: int  # on screen
    parent: int | None  # the parent's number
    path: Path
    rule: Rule


class TreeModel(CostedModel):
    def __init__(self, grower: Grower, grown: Grown) -> None:
        super().__init__(grower.cases)
        self.tree, self.figures, self.pruning, self.unnamed = grown
        self.scale = grower.scale  # of a numeric target, in the tree's totals
        self.costs, self.fallback = grower.costs, grower.fallback
        self.fractional = grower.limits.fractional
        totals = self.tree.totals
        self.values = grower.probabilities(totals) if grower.classes else totals[:, 1] * self.scale
        self.priors = self.values[0] if grower.classes else None
        if len(empty := np.flatnonzero(self.tree.weight == 0)):  # only a split made by hand has any
            self.values[empty] = self.values[self.tree.parents()[empty]]

    @property
    def size(self) -> str:
        return count(self.tree.is_leaf.sum(), "leaf", "leaves")

    @property
    def split_fields(self) -> Ints:
        """The field of each node that is split."""
        return self.tree.field[self.tree.first_split[~self.tree.is_leaf]]

    def leaves_of(self, x: Floats) -> Ints:
        return find_leaves(self.tree, np.ascontiguousarray(x.T), np.arange(len(x), dtype=np.int64))

    def arrivals(self, x: Floats) -> Iterator[tuple[Ints, Ints, Floats]]:
        """Batches of rows, the leaves that they reach, and the share of the row that does."""
        rows = np.arange(len(x), dtype=np.int64)
        if not self.fractional:
            yield rows, self.leaves_of(x), np.ones(len(x))
            return
        by_field, batch = np.ascontiguousarray(x.T), max(64, MAX_CELLS // self.values.size)
        for start in range(0, len(x), batch):
            yield find_shared_leaves(self.tree, by_field, rows[start : start + batch])

    def estimate(self, x: Floats) -> Floats:
        if not self.fractional:
            return self.values[self.leaves_of(x)]
        estimates = np.zeros((len(x), self.values.shape[1]))
        for rows, leaves, shares in self.arrivals(x):
            np.add.at(estimates, rows, self.values[leaves] * shares[:, None])
        return estimates

    def totals_for(self, cases: Cases) -> Floats:
        """For each node, these rows' weight by class, or their weight and summed target."""
        ones = np.ones(len(cases))
        figures = np.eye(cases.classes)[cases.y] if cases.classes else np.c_[ones, cases.y]
        totals = np.zeros((len(self.tree.weight), figures.shape[1]))
        for rows, leaves, shares in self.arrivals(cases.x):
            np.add.at(totals, leaves, figures[rows] * (cases.weights[rows] * shares)[:, None])
        return roll_up(self.tree, totals)

    def walk(self) -> Iterator[Visit]:
        """The nodes level by level, which is how they are numbered on screen."""
        queue, numbers = deque([Visit(0, 0, None, (), ())]), itertools.count(1)
        while queue:
            yield (visit := queue.popleft())
            if children := self.tree.children(visit.node):
                for branch, condition in enumerate(self._branches(visit)):
                    path, rule = (*visit.path, branch), (*visit.rule, condition)
                    queue.append(Visit(children[branch], next(numbers), visit.number, path, rule))

    def _branches(self, visit: Visit) -> list[Condition]:
        """What is true of each branch's training rows, even those that the split does not place."""
        split, *surrogates = self.tree.splits(visit.node)
        conditions = conditions_of(split, self.inputs[split.field])
        for branch, condition in enumerate(conditions):
            if extra := self.unnamed.get((*visit.path, branch)):
                conditions[branch] = (
                    replace(condition, partly=extra)
                    if self.fractional or surrogates
                    else replace(condition, codes=condition.codes | extra)
                )
        return conditions
