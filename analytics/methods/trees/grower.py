"""What the four algorithms share: rank the fields at a node, split it, and go on to its branches."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping
from typing import NamedTuple

import numpy as np

from analytics.arrays import Floats, Ints
from analytics.base.cases import Cases
from analytics.base.report import Block
from analytics.methods.partitioning.conditions import conditions_of
from analytics.methods.partitioning.growth import divide
from analytics.methods.partitioning.limits import Limits, leaf
from analytics.methods.partitioning.nodes import (
    NO_GAIN,
    NOWHERE,
    SPLIT,
    Node,
    Split,
    Tree,
    pack,
    ways_of,
)
from analytics.methods.partitioning.sample import NodeRows, root_sample
from analytics.methods.trees.pruning import Sequence
from analytics.stats.impurity import shares_of

Path = tuple[int, ...]  # the branches that lead from the root to a node


class Candidate(NamedTuple):
    """A field's best split of a node."""

    split: Split
    figures: dict[str, float]
    worthwhile: bool = True  # whether the algorithm would make it unprompted


class Grown(NamedTuple):
    tree: Tree
    figures: dict[str, Floats]  # the algorithm's own statistics, by split
    sequence: Sequence | None = None
    # By node, the categories of its training rows to which its parent's split gave no branch.
    unnamed: Mapping[Path, frozenset[int]] = {}


class Grower(ABC):
    """One algorithm, set up on one set of training rows."""

    fallback = "surrogate splits, or else the largest branch"
    prunes = False
    sorts = True  # whether it needs the rows kept in order
    unsplit = NO_GAIN  # why it stops when no candidate is worthwhile

    def __init__(self, cases: Cases, limits: Limits, costs: Floats) -> None:
        self.cases, self.limits, self.costs = cases, limits, costs
        self.classes = cases.classes
        self.inputs, root = root_sample(cases, sort=self.sorts)
        # A power of two rescales exactly, and keeps a huge or tiny target's squares in range.
        self.scale = 1.0 if self.classes else float(2.0 ** (np.frexp(np.abs(root.y).max())[1] - 1))
        self.may_lack = np.ones(len(cases.inputs), np.bool_)  # the fields that need surrogates
        self.root = root._replace(y=root.y / self.scale)

    @abstractmethod
    def candidates(self, sample: NodeRows) -> Iterator[Candidate]:
        """Best first."""

    @abstractmethod
    def working(self, sample: NodeRows, split: Split) -> list[Block]:
        """The arithmetic behind a split, written out."""

    def grow(self, sample: NodeRows, depth: int) -> Grown:
        def choose(node: Node, sample: NodeRows, _: Path) -> Candidate | int:
            if node.stop != NO_GAIN:
                return node.stop
            return next((it for it in self.candidates(sample) if it.worthwhile), self.unsplit)

        return self.build(sample, depth, choose)

    def prune(self, grown: Grown, sample: NodeRows, depth: int) -> Grown:
        return grown

    def probabilities(self, totals: Floats) -> Floats:
        return shares_of(totals)

    def build(
        self, root: NodeRows, depth: int, choose: Callable[[Node, NodeRows, Path], Candidate | int]
    ) -> Grown:
        """`growth.grow_by` for a choice made in Python, which gives a split or a reason to stop."""
        limits = self.limits._replace(depth=depth)
        nodes = [leaf(root, self.classes, 0, limits)]
        splits: list[Split] = []
        figures: dict[int, dict[str, float]] = {}
        waiting: list[tuple[int, Path, NodeRows]] = [(0, (), root)]
        while waiting:
            index, path, sample = waiting.pop()
            choice = choose(nodes[index], sample, path)
            if not isinstance(choice, Candidate):
                nodes[index] = nodes[index]._replace(stop=choice)
                continue
            stored, children = self.divide(sample, choice.split)
            figures[len(splits)] = choice.figures
            links = len(nodes), len(children), len(splits), len(stored), SPLIT
            nodes[index] = Node(*links, nodes[index].weight, nodes[index].totals)
            splits += stored
            for way, child in enumerate(children):
                waiting.append((len(nodes), (*path, way), child))
                nodes.append(leaf(child, self.classes, len(path) + 1, limits))
        columns = {
            name: np.array([figures.get(at, {}).get(name, np.nan) for at in range(len(splits))])
            for name in figures.get(0, ())
        }
        return Grown(pack(nodes, splits), columns)

    def divide(self, sample: NodeRows, split: Split) -> tuple[list[Split], list[NodeRows]]:
        """The split with its surrogates, and the rows of each branch."""
        limits = self.limits if self.may_lack[split.field] else self.limits._replace(surrogates=0)
        return divide(self.inputs, sample, split, limits, True)

    def values(self, sample: NodeRows, field: int) -> Floats:
        return np.asarray(self.inputs.x[field].take(sample.rows))

    def codes(self, sample: NodeRows, field: int) -> Ints:
        """Of a category field, with NOWHERE for missing."""
        return np.asarray(np.fmax(self.values(sample, field), NOWHERE), np.intp)

    def ways(self, sample: NodeRows, split: Split) -> Ints:
        return ways_of(split, self.values(sample, split.field))

    def table(self, sample: NodeRows, groups: Ints, count: int) -> Floats:
        """A row for each group, leaving out rows whose group is NOWHERE.

        Columns are the classes' weights; for a number, the weight, sum and sum of squares
        of its deviations from the node's mean.
        """
        slots, weights = groups.astype(np.intp) + 1, sample.weights
        if self.classes:
            cells = slots * self.classes + sample.y.astype(np.intp)
            flat = np.bincount(cells, weights, (count + 1) * self.classes)
            return np.asarray(flat.reshape(count + 1, -1)[1:], np.float64)
        gaps = sample.y - np.average(sample.y, weights=weights)
        sums = [np.bincount(slots, weights * gaps**power, count + 1) for power in range(3)]
        return np.asarray(np.column_stack(sums)[1:], np.float64)

    def category_table(self, sample: NodeRows, field: int) -> Floats:
        return self.table(sample, self.codes(sample, field), self.inputs.categories[field])

    def branch_table(self, sample: NodeRows, split: Split) -> tuple[list[str], Floats]:
        conditions = conditions_of(split, self.cases.inputs[split.field])
        table = self.table(sample, self.ways(sample, split), len(conditions))
        return list(map(str, conditions)), table


def split_by_cuts(field: int, cuts: Floats, missing: int = NOWHERE) -> Split:
    """With no cuts, every known value takes the first branch."""
    branches = np.arange(len(cuts) + 1, dtype=np.int32)
    if not len(cuts):
        cuts, branches = np.array([np.inf]), np.array([0, NOWHERE], np.int32)
    return Split(int(field), np.array(cuts, np.float64), branches, missing, 0.0)


def split_by_groups(field: int, groups: Ints, missing: int = NOWHERE) -> Split:
    """`groups` has each category's branch."""
    return Split(int(field), np.empty(0), groups.astype(np.int32), missing, 0.0)
