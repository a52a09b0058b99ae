"""A tree's leaves, simplified into a rule set (after Quinlan, 1993, chapter 5)."""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np
import pandas as pd

from analytics.arrays import Floats, Ints, Mask
from analytics.base.cases import Cases
from analytics.base.progress import report_progress
from analytics.base.report import Chart, Report, Series, Table
from analytics.methods.trees.c50_pruning import upper_error_rate
from analytics.methods.trees.conditions import Condition, Rule, merged, rule_of
from analytics.methods.trees.criteria import shares_of
from analytics.methods.trees.model import TreeModel
from analytics.methods.trees.rule_list import RuleList, meets
from analytics.words import count, percent

ERRORS_A_CONDITION = 0.3  # what a rule must save, to be worth reading


class Simplified(NamedTuple):
    rule: Rule
    rows: Ints  # those that meet it
    probabilities: Floats


def rule_set(tree: TreeModel, confidence: float) -> "RuleSet":
    cases, costs = tree.training, tree.costs
    leaves = [place for place in tree.walk() if not tree.tree.children[place.node]]

    @lru_cache(maxsize=256)
    def fails(condition: Condition) -> Mask:
        return ~meets((condition,), cases.inputs, cases.x)

    found: dict[frozenset[Condition], Simplified] = {}
    for done, place in enumerate(sorted(leaves, key=lambda it: it.path) if len(leaves) > 1 else ()):
        report_progress(done / len(leaves), "Simplifying the rules")
        wrong = cases.y != tree.decide(tree.values[[place.node]])[0]
        failures = np.array([fails(condition) for condition in place.rule])
        kept = _needed(failures, wrong, cases.weights, confidence)
        rule, rows = (
            merged(place.rule[at] for at in kept),
            np.flatnonzero(~failures[kept].any(axis=0)),
        )
        if len(rows):
            found[frozenset(rule)] = Simplified(rule, rows, _probabilities(cases, rows))

    ranked = sorted(found.values(), key=lambda it: round((it.probabilities @ costs).min(), 12))
    useful = _useful(tree, ranked, [it.rows for it in ranked])
    # Again, now that it is known which rules above will have taken some of each one's rows.
    free, own_rows = np.ones(len(cases), np.bool_), []
    for it in useful:
        own_rows.append(it.rows[free[it.rows]])
        free[it.rows] = False
    model = RuleSet(cases, [it.rule for it in _useful(tree, useful, own_rows)], costs, len(leaves))
    model.notices = tree.notices
    return model


def _useful(tree: TreeModel, ranked: list[Simplified], judged_on: list[Ints]) -> list[Simplified]:
    """From the least sure rule up, keep each that improves on what its rows would get without it."""
    cases, costs, usual = tree.training, tree.costs, tree.decide(tree.values[:1])[0]
    guesses, kept = np.full(len(cases), usual), []
    for it, rows in zip(ranked[::-1], judged_on[::-1], strict=True):
        guess, y, weights = (
            tree.decide(it.probabilities[None])[0],
            cases.y[rows],
            cases.weights[rows],
        )
        saving = weights @ (costs[y, guesses[rows]] - costs[y, guess])
        # A broad rule for the usual class saves nothing, but is kept for its surer probabilities.
        broad = guess == usual and saving >= 0 and weights.sum() >= cases.weights.sum() / 50
        if broad or saving >= ERRORS_A_CONDITION * len(it.rule) * costs[costs > 0].min():
            guesses[it.rows] = guess
            kept.append(it)
    return kept[::-1]


def _needed(failures: Mask, wrong: Mask, weights: Floats, confidence: float) -> list[int]:
    """Drop conditions one by one, for as long as the pessimistic error rate does not rise."""
    kept, failed = list(range(len(failures))), failures.sum(axis=0, dtype=np.int16)
    while len(kept) > 1:
        near = np.flatnonzero(failed <= 1)  # the rows that dropping one condition could let in
        covered = failed[near] == 0
        trials = np.vstack([failures[:, near][kept] | covered, covered])
        rows = np.maximum(trials @ weights[near], 1e-9)
        rates = upper_error_rate(trials @ (weights[near] * wrong[near]), rows, confidence)
        if rates[:-1].min() > rates[-1] + 1e-12:
            break
        failed -= failures[kept.pop(int(rates[:-1].round(12).argmin()))]
    return kept


def _probabilities(cases: Cases, rows: Ints) -> Floats:
    """Laplace's estimate: one more row of each class."""
    return shares_of(np.bincount(cases.y[rows], cases.weights[rows], cases.classes) + 1.0)


class RuleSet(RuleList):
    def __init__(self, training: Cases, rules: Sequence[Rule], costs: Floats, leaves: int) -> None:
        super().__init__(training, rules)
        self.costs, self.leaves = costs, leaves
        self.totals = self.totals_for(training)
        extra = shares_of(self.totals.sum(axis=0)) * min(1, training.weights.mean())
        self.values = shares_of(self.totals + extra)

    def describe(self) -> Report:
        answers, places = self.decide(self.values), np.arange(len(self.values))
        labels, rows = np.array(self.target.labels, object), self.totals.sum(axis=1)
        names = pd.Index([*map(str, places[1:]), "Default"], name="Rule")
        table = pd.DataFrame(
            {
                "If": [*map(rule_of, self.rules), "no rule above applies"],
                "Then": labels[answers],
                "Rows": rows,
                "Support": rows / rows.sum(),
            },
            names,
        )
        table["Confidence"] = self.totals[places, answers] / table["Rows"]
        if self.test is not None:
            tested = self.totals_for(self.test)
            table["Test rows"] = tested.sum(axis=1)
            table["Test confidence"] = tested[places, answers] / table["Test rows"]
        shares = dict.fromkeys(("Support", "Confidence", "Test confidence"), "percent")
        note = "A row takes the first rule that it meets, and is counted there."
        bars = [
            Series(kind="bars", name=label, x=names[:60], y=self.totals[:60, k])
            for k, label in enumerate(labels)
        ]
        chart = Chart(
            title="Training rows by rule", x_title="Rule", series=bars, stacked=True, wide=True
        )
        return Report(
            readings=[
                f"The tree's {count(self.leaves, 'leaf', 'leaves')} became {count(len(self.rules), 'rule')}. "
                f"The {percent(rows[-1] / rows.sum())} of training rows that meet none are predicted as "
                f"“{labels[answers[-1]]}”."
            ],
            sections={"Rules": [Table.of("Rules", table, formats=shares, note=note), chart]},
        )
