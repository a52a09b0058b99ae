"""What a branch says about a field, and how the conditions along a path combine into a rule."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np

from analytics.arrays import Floats, Mask
from analytics.base.variable import Variable
from analytics.methods.partitioning.nodes import Split, count_branches
from analytics.words import listed

MAX_IN_SENTENCE = 8  # categories


@dataclass(frozen=True)
class Condition:
    variable: Variable
    low: float = -np.inf  # a number lies above `low`, up to and including `high`
    high: float = np.inf
    codes: frozenset[int] = frozenset()  # a category is one of these
    missing: bool = False  # whether a missing or unseen value meets it too
    partly: frozenset[int] = frozenset()  # categories that have only some of their rows here

    @classmethod
    def is_missing(cls, variable: Variable) -> "Condition":
        return cls(variable, np.inf, -np.inf, missing=True)

    @property
    def only_missing(self) -> bool:
        return not self.codes if self.variable.is_category else self.low >= self.high

    def holds(self, values: Floats) -> Mask:
        if self.variable.is_category:
            met = np.isin(values, list(self.codes))
        else:
            met = (values > self.low) & (values <= self.high)
        return met | np.isnan(values) if self.missing else met

    def __and__(self, other: "Condition") -> "Condition":
        low, high = max(self.low, other.low), min(self.high, other.high)
        codes, missing = self.codes & other.codes, self.missing and other.missing
        partly = ((self.codes | self.partly) & (other.codes | other.partly)) - codes
        return Condition(self.variable, low, high, codes, missing, partly)

    def __str__(self) -> str:
        """In full, however many categories it has."""
        name = self.variable.name
        if self.partly:
            some = f"some rows of {self._named(self.partly, 'and')}"
            if not self.codes and not self.missing:
                return f"{name}: {some}"
            return f"{replace(self, partly=frozenset())} (and {some})"
        if self.only_missing:
            return f"{name} is {'missing' if self.missing else 'in no group'}"
        if self.variable.is_category:
            return f"{name} is {self._named(self.codes, 'or', self.missing)}"
        low, high = self._cut(self.low), self._cut(self.high)
        if self.low == -np.inf:
            text = f"{name} is known" if self.high == np.inf else f"{name} ≤ {high}"
        else:
            text = f"{name} > {low}" if self.high == np.inf else f"{low} < {name} ≤ {high}"
        return text + " or missing" * self.missing

    def brief(self, see: str) -> str:
        """For a sentence: many categories are counted, and `see` says where they are named."""
        if len(self.codes) <= MAX_IN_SENTENCE:
            return str(self)
        among = f"one of {len(self.codes):,} categories" + " or missing" * self.missing
        return (
            f"{self.variable.name} is {among}{', or in part another' * bool(self.partly)} ({see})"
        )

    def _named(self, codes: frozenset[int], joiner: str, missing: bool = False) -> str:
        labels = [self.variable.labels[code] for code in sorted(codes)] + ["missing"] * missing
        return listed(labels, len(labels), joiner)

    def _cut(self, value: float) -> str:
        """With a decimal at least, or a cut between two large whole numbers would round to one."""
        return self.variable.text(value, max(6, len(f"{min(abs(value), 1e14):.0f}") + 1))


Rule = tuple[Condition, ...]  # all of them must hold


def conditions_of(split: Split, variable: Variable) -> list[Condition]:
    """One for each branch."""
    codes = np.arange(len(variable.categories))
    branches = split.branches[np.searchsorted(split.cuts, codes) if len(split.cuts) else codes]
    edges, conditions = [-np.inf, *split.cuts.tolist(), np.inf], []
    for branch in range(count_branches(split)):
        missing = bool(split.missing == branch)
        if variable.is_category:
            members = frozenset(codes[branches == branch].tolist())
            conditions.append(Condition(variable, codes=members, missing=missing))
        elif len(slots := np.flatnonzero(split.branches == branch)):
            low, high = edges[slots[0]], edges[slots[-1] + 1]
            conditions.append(Condition(variable, low, high, missing=missing))
        else:
            conditions.append(Condition.is_missing(variable))
    return conditions


def merged(conditions: Iterable[Condition]) -> Rule:
    """The same rule, with one condition for each field."""
    by_field: dict[str, Condition] = {}
    for condition in conditions:
        name = condition.variable.name
        by_field[name] = by_field[name] & condition if name in by_field else condition
    return tuple(by_field.values())


def rule_of(conditions: Iterable[Condition]) -> str:
    return " and ".join(map(str, merged(conditions))) or "every row"
