"""What a branch says about a field, and how the conditions along a path combine into a rule."""

from dataclasses import dataclass

import numpy as np

from analytics.base.variable import Variable
from analytics.methods.trees.store import Split
from analytics.words import listed, number


@dataclass(frozen=True)
class Condition:
    variable: Variable
    low: float = -np.inf  # a number lies above `low`, up to and including `high`
    high: float = np.inf
    codes: frozenset[int] = frozenset()  # a category is one of these

    def __and__(self, other: "Condition") -> "Condition":
        low, high = max(self.low, other.low), min(self.high, other.high)
        return Condition(self.variable, low, high, self.codes & other.codes)

    def __str__(self) -> str:
        name = self.variable.name
        if self.variable.is_category:
            labels = [self.variable.labels[code] for code in sorted(self.codes)]
            return f"{name} is {listed(labels, most=12, joiner='or')}"
        low, high = number(self.low, 6), number(self.high, 6)
        if self.low == -np.inf:
            return f"{name} ≤ {high}"
        return f"{name} > {low}" if self.high == np.inf else f"{low} < {name} ≤ {high}"


def condition_of(split: Split, way: int, variable: Variable) -> Condition:
    if variable.is_category:
        codes = np.arange(len(variable.categories))
        slots = np.searchsorted(split.cuts, codes) if len(split.cuts) else codes
        return Condition(variable, codes=frozenset(codes[split.branches[slots] == way].tolist()))
    edges = [-np.inf, *split.cuts, np.inf]
    slots = np.flatnonzero(split.branches == way)
    return Condition(variable, edges[slots[0]], edges[slots[-1] + 1])


def rule_of(path: tuple[Condition, ...]) -> str:
    merged: dict[str, Condition] = {}
    for condition in path:
        name = condition.variable.name
        merged[name] = merged[name] & condition if name in merged else condition
    return " and ".join(map(str, merged.values())) or "every row"
