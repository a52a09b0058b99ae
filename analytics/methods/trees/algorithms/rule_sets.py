"""A tree's leaves, simplified into a rule set (after Quinlan, 1993, chapter 5)."""

from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import compress
from typing import NamedTuple

import numpy as np
import pandas as pd

from analytics.arrays import Floats, Ints, Mask
from analytics.base.cases import Cases
from analytics.base.progress import report_progress
from analytics.base.report import Chart, Report, Series, Table
from analytics.kernels import jit
from analytics.methods.numerics.bitsets import lowest_bit
from analytics.methods.partitioning.conditions import Condition, Rule, merged, rule_of
from analytics.methods.partitioning.nodes import NONE
from analytics.methods.partitioning.rule_list import RuleList, meets
from analytics.methods.sampling import at_most
from analytics.methods.trees.algorithms.c50_pruning import ConfidenceFactor, upper_error_rate
from analytics.methods.trees.model import TreeModel, Visit
from analytics.stats.impurity import shares_of
from analytics.words import count, percent

MIN_SAVING = 0.3  # errors for each condition, for a rule to be worth reading
MAX_JUDGED = 100_000  # rows, as the work is rows times leaves


class LeafRule(NamedTuple):
    rule: Rule
    rows: Ints  # those that meet it
    probabilities: Floats


def rule_set(tree: TreeModel, confidence: float) -> "RuleSet":
    cases = at_most(tree.training, MAX_JUDGED)
    leaves = [visit for visit in tree.walk() if not tree.tree.n_children[visit.node]]
    factor = ConfidenceFactor.at(confidence)
    simplified = _simplified(tree, leaves, cases, factor) if len(leaves) > 1 else []
    ranked = sorted(simplified, key=lambda leaf: round((leaf.probabilities @ tree.costs).min(), 12))
    useful = _useful(tree, cases, ranked, [leaf.rows for leaf in ranked])
    # Again, now that it is known which rules above will have taken some of each one's rows.
    free, own_rows = np.ones(len(cases), np.bool_), []
    for leaf in useful:
        own_rows.append(leaf.rows[free[leaf.rows]])
        free[leaf.rows] = False
    rules = [leaf.rule for leaf in _useful(tree, cases, useful, own_rows)]
    model = RuleSet(tree.training, rules, tree.costs, len(leaves))
    model.notices = tree.notices
    if len(cases) < len(tree.training):
        model.note(
            f"The rules were simplified on a random {len(cases):,} rows, and counted on all."
        )
    return model


def _simplified(
    tree: TreeModel, leaves: list[Visit], cases: Cases, factor: ConfidenceFactor
) -> list[LeafRule]:
    """Each leaf's rule, without the conditions that it does not need."""

    @lru_cache(maxsize=256)
    def bits(condition: Condition) -> Ints:
        met = np.zeros(-(-len(cases) // 64) * 64, np.bool_)
        met[: len(cases)] = meets((condition,), cases.inputs, cases.x)
        return np.packbits(met, bitorder="little").view(np.int64)

    answers, found = tree.decide(tree.values), {}
    y, weights = np.array(cases.y, np.int64), np.array(cases.weights)
    for done, visit in enumerate(sorted(leaves, key=lambda leaf: leaf.path)):
        report_progress(done / len(leaves), "Simplifying the rules")
        met = np.array([bits(condition) for condition in visit.rule])
        needed = _needed(met, y, weights, answers[visit.node], factor)
        # A row meets a rule by its own values, so no category meets one in part.
        rule = merged(replace(kept, partly=frozenset()) for kept in compress(visit.rule, needed))
        inside = np.bitwise_and.reduce(met[needed]).view(np.uint8)
        rows = np.flatnonzero(np.unpackbits(inside, bitorder="little").view(np.bool_))
        if len(rows):  # Laplace's estimate has one more row of each class
            counts = np.bincount(y[rows], weights[rows], cases.classes) + 1.0
            found[frozenset(rule)] = LeafRule(rule, rows, shares_of(counts))
    return list(found.values())


@jit
def _needed(met: Ints, y: Ints, weights: Floats, answer: int, factor: ConfidenceFactor) -> Mask:
    """Drop conditions one by one, for as long as the pessimistic error rate does not rise.

    `met` is conditions by words, with a bit for each row.
    """
    (conditions, words), needed = met.shape, np.ones(len(met), np.bool_)
    for _ in range(conditions - 1):
        meet_all, miss_one = np.full(words, -1), np.zeros(words, np.int64)
        for c in range(conditions):
            for word in range(words if needed[c] else 0):
                miss_one[word] = miss_one[word] & met[c, word] | meet_all[word] & ~met[c, word]
                meet_all[word] &= met[c, word]
        # Each condition's rows and errors if it were dropped; last, those covered already.
        tallies = np.zeros((conditions + 1, 2))
        for word in range(words):
            near = meet_all[word] | miss_one[word]
            while near:
                bit = lowest_bit(np.uint64(near))
                c = 0
                while c < conditions and (met[c, word] >> bit & 1 or not needed[c]):
                    c += 1
                tallies[c, 0] += weights[64 * word + bit]
                tallies[c, 1] += weights[64 * word + bit] * (y[64 * word + bit] != answer)
                near &= near - 1
        rows, errors = tallies[-1, 0], tallies[-1, 1]
        weakest, lowest = NONE, upper_error_rate(errors, rows, factor) + 2e-12
        for c in range(conditions):
            rate = upper_error_rate(errors + tallies[c, 1], rows + tallies[c, 0], factor)
            if needed[c] and rate < lowest - 1e-12:
                weakest, lowest = c, rate
        if weakest == NONE:
            break
        needed[weakest] = False
    return needed


def _useful(
    tree: TreeModel, cases: Cases, ranked: list[LeafRule], judged_on: list[Ints]
) -> list[LeafRule]:
    """From the least sure rule up, keep each that improves on what its rows would get without it."""
    costs, usual = tree.costs, tree.decide(tree.values[:1])[0]
    guesses, kept = np.full(len(cases), usual), []
    price, broad = MIN_SAVING * costs[costs > 0].min(), cases.weights.sum() / 50
    for leaf, rows in zip(ranked[::-1], judged_on[::-1], strict=True):
        guess = tree.decide(leaf.probabilities[None])[0]
        y, weights = cases.y[rows], cases.weights[rows]
        saving = weights @ (costs[y, guesses[rows]] - costs[y, guess])
        # A broad rule for the usual class saves nothing, but is kept for its surer probabilities.
        reassures = guess == usual and saving >= 0 and weights.sum() >= broad
        if reassures or saving >= price * len(leaf.rule):
            guesses[leaf.rows] = guess
            kept.append(leaf)
    return kept[::-1]


def _in_brief(rules: pd.DataFrame) -> Table:
    """The rules alone, narrow enough to stand beside other models."""
    rows = [
        [conditions, answer if np.isnan(confidence) else f"{answer} ({confidence:.0%})"]
        for conditions, answer, confidence in rules[["If", "Then", "Confidence"]].to_numpy()
    ]
    note = "A row takes the first rule that it meets. The percentage is the rule's confidence."
    return Table(title="The rule set", columns=["If", "Then"], rows=rows, note=note)


class RuleSet(RuleList):
    def __init__(self, training: Cases, rules: Sequence[Rule], costs: Floats, leaves: int) -> None:
        super().__init__(training, rules)
        self.costs, self.leaves = costs, leaves
        self.totals = self.totals_for(training)
        extra = shares_of(self.totals.sum(axis=0)) * min(1, training.weights.mean())
        self.values = shares_of(self.totals + extra)

    def describe(self) -> Report:
        answers, indices = self.classify(self.values), np.arange(len(self.values))
        labels, rows = np.array(self.target.labels, object), self.totals.sum(axis=1)
        names = pd.Index([*map(str, indices[1:]), "Default"], name="Rule")
        rules = [*map(rule_of, self.rules), "no rule above applies"]
        table = pd.DataFrame({"If": rules, "Then": labels[answers], "Rows": rows}, names)
        table["Support"] = rows / rows.sum()
        table["Confidence"] = self.totals[indices, answers] / table["Rows"]
        if self.test is not None:
            tested = self.totals_for(self.test)
            table["Test rows"] = tested.sum(axis=1)
            table["Test confidence"] = tested[indices, answers] / table["Test rows"]
        shares = dict.fromkeys(("Support", "Confidence", "Test confidence"), "percent")
        note = "A row takes the first rule that it meets, and is counted there."
        bars = [
            Series(kind="bars", name=label, colour=k, x=names[:60], y=self.totals[:60, k])
            for k, label in enumerate(labels)
        ]
        chart = Chart(
            title="Training rows by rule", x_title="Rule", series=bars, stacked=True, wide=True
        )
        default = f"predicted as “{labels[answers[-1]]}”"
        reading = f"No rule was worth keeping, so every row is {default}."
        if self.rules:
            rest = f"The {percent(rows[-1] / rows.sum())} of training rows that meet none are"
            reading = (
                f"The tree's {self.leaves:,} leaves became {count(len(self.rules), 'rule')}. "
                f"{rest if rows[-1] else 'A row that meets none is'} {default}."
            )
        return Report(
            readings=[reading],
            sections={
                "Rules": [_in_brief(table), chart],
                "Figures": [Table.of("Rules", table, formats=shares, note=note)],
            },
        )
