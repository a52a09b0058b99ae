"""A model that is an ordered list of rules: the first that a row meets decides for it."""

from collections.abc import Sequence

import numpy as np

from analytics.arrays import Floats, Ints, Mask
from analytics.base.cases import Cases
from analytics.base.variable import Variable
from analytics.methods.partitioning.conditions import Rule
from analytics.methods.partitioning.costs import CostedModel
from analytics.words import count


def meets(rule: Rule, inputs: Sequence[Variable], x: Floats) -> Mask:
    met = np.ones(len(x), np.bool_)
    for condition in rule:
        met &= condition.holds(x[:, inputs.index(condition.variable)])
    return met


class RuleList(CostedModel):
    fallback = "the first rule that the row meets without that value"
    values: Floats  # class probabilities for each rule, and last for the rows that meet none

    def __init__(self, training: Cases, rules: Sequence[Rule]) -> None:
        super().__init__(training)
        self.rules, self.costs = tuple(rules), 1 - np.eye(training.classes)

    @property
    def size(self) -> str:
        return count(len(self.rules), "rule")

    def first_met(self, x: Floats) -> Ints:
        first = np.full(len(x), len(self.rules))
        for index in reversed(range(len(self.rules))):
            first[meets(self.rules[index], self.inputs, x)] = index
        return first

    def totals_for(self, cases: Cases) -> Floats:
        """By class, the weight that falls to each rule, and last to none."""
        totals = np.zeros((len(self.rules) + 1, cases.classes))
        np.add.at(totals, (self.first_met(cases.x), cases.y), cases.weights)
        return totals

    def estimate(self, x: Floats) -> Floats:
        return self.values[self.first_met(x)]
