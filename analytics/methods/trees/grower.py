"""What the four algorithms share: each ranks the fields at a node, and shows its arithmetic."""

from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import NamedTuple

import numpy as np

from analytics.arrays import Floats, Ints
from analytics.base.cases import Cases
from analytics.base.report import Block
from analytics.methods.partitioning.bins import tally
from analytics.methods.partitioning.conditions import conditions_of
from analytics.methods.partitioning.growth import Limits, grow_tree
from analytics.methods.partitioning.nodes import NO_GAIN, NO_SPLIT, NONE, Split, Tree
from analytics.methods.partitioning.sample import Inputs, NodeRows, root_sample, totals_of
from analytics.methods.trees.pruning import PruningPath
from analytics.stats.impurity import shares_of

Path = tuple[int, ...]  # the branches that lead from the root to a node


class FieldSplit(NamedTuple):
    """A field's best split of a node."""

    split: Split
    figures: dict[str, float]
    worthwhile: bool = True  # whether the algorithm would make it unprompted


class Grown(NamedTuple):
    tree: Tree
    figures: dict[str, Floats]  # the algorithm's own statistics, by split
    pruning: PruningPath | None = None
    # By node, the categories of its training rows to which its parent's split gave no branch.
    unnamed: Mapping[Path, frozenset[int]] = {}


class Grower(ABC):
    """One algorithm, set up on one set of training rows."""

    fallback = "surrogate splits, or else the largest branch"
    prunes = False
    sorts = True  # whether it needs the rows kept in order
    stop_reason = NO_GAIN  # when no candidate is worthwhile

    def __init__(self, cases: Cases, limits: Limits, costs: Floats) -> None:
        self.cases, self.classes, self.limits, self.costs = cases, cases.classes, limits, costs
        self.inputs, root = root_sample(cases, self.sorts)
        # A power of two rescales exactly, and keeps a huge or tiny target's squares in range.
        self.scale = 1.0 if self.classes else float(2.0 ** (np.frexp(np.abs(root.y).max())[1] - 1))
        self.root = root._replace(y=root.y / self.scale)
        self.surrogates = [0] * len(cases.inputs)  # how many a split on each field gets

    @abstractmethod
    def candidates(self, sample: NodeRows) -> Iterator[FieldSplit]:
        """Best first."""

    @abstractmethod
    def working(self, sample: NodeRows, split: Split) -> list[Block]:
        """The arithmetic behind a split, written out."""

    def grow(self, sample: NodeRows, depth: int) -> Grown:
        figures: dict[str, dict[int, float]] = defaultdict(dict)

        def choose(_: Inputs, rows: NodeRows, __: None, node: int) -> tuple[Split, int]:
            for split, own_figures, worthwhile in self.candidates(rows):
                if worthwhile:
                    for name, figure in own_figures.items():
                        figures[name][node] = figure
                    return split, self.surrogates[split.field]
            return NO_SPLIT, 0

        tree = grow_tree(choose, None, self.inputs, sample, self.limits._replace(max_depth=depth))
        tree.stop[tree.stop == NO_GAIN] = self.stop_reason
        columns = {name: np.full(len(tree.field), np.nan) for name in figures}
        for name, by_node in figures.items():
            columns[name][tree.first_split[list(by_node)]] = list(by_node.values())
        return Grown(tree, columns)

    def prune(self, grown: Grown, sample: NodeRows, depth: int) -> Grown:
        return grown

    def probabilities(self, totals: Floats) -> Floats:
        return shares_of(totals)

    def values(self, sample: NodeRows, field: int) -> Floats:
        return self.inputs.x[field].take(sample.rows)

    def codes(self, sample: NodeRows, field: int) -> Ints:
        """Of a category field, with NONE for missing."""
        return np.fmax(self.values(sample, field), NONE).astype(np.intp)

    def branches(self, sample: NodeRows, split: Split) -> Ints:
        """Each row's branch, or NONE."""
        values = self.values(sample, split.field)
        slots = sum(values > cut for cut in split.cuts) if len(split.cuts) else np.fmax(values, 0)
        return np.where(np.isnan(values), split.missing, split.branches[np.asarray(slots, np.intp)])

    def branch_table(self, sample: NodeRows, split: Split) -> tuple[list[str], Floats]:
        """The branches' names, and a row of `tally` for each."""
        names = list(map(str, conditions_of(split, self.cases.inputs[split.field])))
        slots = self.branches(sample, split).astype(np.int32)[None] + 1  # slot 0 is for NONE
        rows = np.arange(len(sample.y), dtype=np.int64)
        y = self.centred(sample)
        return names, tally(slots, len(names) + 1, rows, y, sample.weights, self.classes)[1:]

    def centred(self, sample: NodeRows) -> Floats:
        """The target, less the node's mean if it is a number."""
        return sample.y if self.classes else sample.y - totals_of(sample, 0)[1]
