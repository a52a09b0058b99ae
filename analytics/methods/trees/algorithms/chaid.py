"""CHAID (Kass, 1980): merge a field's categories while they look alike, and split on the rest."""

from collections.abc import Iterator
from dataclasses import replace
from math import exp, log
from typing import Literal

import numpy as np
import pandas as pd

from analytics.arrays import Floats, Ints
from analytics.base.cases import Cases
from analytics.base.options import option
from analytics.base.report import Block, Table, Text
from analytics.methods.partitioning.bins import Bins
from analytics.methods.partitioning.conditions import conditions_of
from analytics.methods.partitioning.nodes import NONE, NOT_SIGNIFICANT, Split
from analytics.methods.partitioning.sample import NodeRows, totals_of
from analytics.methods.partitioning.significance import (
    ANOVA,
    LIKELIHOOD_RATIO,
    PEARSON,
    significance,
)
from analytics.methods.trees import worked_split
from analytics.methods.trees.algorithms.chaid_merging import (
    MergeSettings,
    log_bonferroni,
    merge,
    merge_steps,
)
from analytics.methods.trees.grower import FieldSplit, Grower
from analytics.methods.trees.method import TreeMethod
from analytics.methods.trees.model import TreeModel
from analytics.words import listed, number

MAX_CATEGORIES = 127


class Chaid(TreeMethod):
    """Merges categories that do not differ, and splits on the most significant field until none is."""

    key = "chaid"
    title = "CHAID"

    exhaustive: bool = option(
        False,
        "Exhaustive",
        "Merge all the way down to two groups, and keep the most significant grouping on the way.",
    )
    alpha_split: float = option(
        0.05,
        "Significance to split",
        "A split's adjusted p must be this or less.",
        gt=0,
        le=1,
        simpler="lower",
        tries=(0.001, 0.01, 0.05, 0.1, 0.2, 0.5),
    )
    alpha_merge: float = option(
        0.05,
        "Significance to merge",
        "Two groups merge while the p of their difference is above this.",
        gt=0,
        le=1,
        expert=True,
        when={"exhaustive": False},
        simpler="lower",
        tries=(0.001, 0.01, 0.05, 0.1, 0.2, 0.5),
    )
    resplit: bool = option(
        False,
        "Split merged groups again",
        "After each merge, divide the new group if two parts of it differ significantly.",
        expert=True,
        when={"exhaustive": False},
    )
    bonferroni: bool = option(
        True,
        "Bonferroni adjustment",
        "Multiply each p by the number of groupings that could have been chosen.",
        expert=True,
        simpler="higher",
    )
    statistic: Literal["pearson", "likelihood_ratio"] = option(
        "pearson",
        "Chi-square",
        "For classes. A numeric target uses F tests.",
        expert=True,
        tunable=("flag", "classes"),
    )
    bins: int = option(
        10,
        "Bins",
        "A number is first cut into bins of equal count.",
        ge=2,
        le=64,
        expert=True,
        simpler="lower",
    )

    def grower(self, cases: Cases) -> "ChaidGrower":
        return ChaidGrower(cases, self)

    def fit_tree(self, cases: Cases) -> TreeModel:
        model = super().fit_tree(cases)
        if wide := [field.name for field in cases.inputs if len(field.categories) > MAX_CATEGORIES]:
            model.note(
                f"CHAID passed over {listed(wide)}, with more than {MAX_CATEGORIES} categories. "
                "Merge some first.",
                warning=True,
            )
        return model


class ChaidGrower(Grower):
    fallback = "the branch that missing values joined in training, or else the largest"
    sorts = False
    stop_reason = NOT_SIGNIFICANT

    def __init__(self, cases: Cases, method: Chaid) -> None:
        super().__init__(cases, method.limits(cases), method.cost_matrix(cases))
        self.method, self.bins = method, Bins.of(cases, method.bins)
        kind = PEARSON if method.statistic == "pearson" else LIKELIHOOD_RATIO
        self.settings = MergeSettings(
            kind if self.classes else ANOVA,
            float(method.alpha_merge),
            self.limits.min_child,
            method.exhaustive,
            method.resplit,
        )

    def candidates(self, sample: NodeRows) -> Iterator[FieldSplit]:
        found = []
        for field, table in self._tables(sample).items():
            groupings, _, _, test, count = merge(
                table, self.cases.inputs[field].ordered, *self.settings
            )
            if count > 1:
                log_p = test.log_p + self._log_multiplier(field, groupings[0], count)
                found.append((round(log_p, 9), field, log_p, test, groupings[-1]))
        for _, field, log_p, test, grouping in sorted(found):
            figures = {"Chi-square" if self.classes else "F": test.statistic, "df": test.df}
            figures |= {"p": exp(test.log_p), "Adjusted p": exp(min(log_p, 0))}
            worthwhile = min(log_p, 0) <= log(self.method.alpha_split)
            yield FieldSplit(self._split(field, grouping), figures, worthwhile)

    def working(self, sample: NodeRows, split: Split) -> list[Block]:
        names, table = self.branch_table(sample, split)
        target, kind = self.cases.target, self.settings.kind
        test = significance(table, kind)
        if self.classes:
            blocks = worked_split.chi_square(names, table, target.labels, kind)
        else:
            mean = totals_of(sample, 0)[1]
            blocks = worked_split.anova("F test", names, table, mean, self.scale, test, target)
        if (by_slot := self._tables(sample).get(split.field)) is None:
            return blocks
        start = np.where(by_slot.any(axis=1), 0, NONE)
        if self.method.bonferroni and len(names) <= (before := int((start == 0).sum())):
            times = self._log_multiplier(split.field, start, len(names))
            text = (
                f"{before} categories became {len(names)} groups, so p is multiplied by "
                f"{number(exp(times))}: adjusted p = {exp(min(test.log_p + times, 0)):.3g}."
            )
            blocks.append(Text(title="Bonferroni adjustment", text=text))
        return blocks + self._merges(split.field, by_slot)

    def _tables(self, sample: NodeRows) -> dict[int, Floats]:
        table = self.bins.tally(sample.rows, self.centred(sample), sample.weights, self.classes)
        starts = self.bins.starts.tolist()
        return {
            field: table[starts[field] : starts[field + 1]]
            for field, variable in enumerate(self.cases.inputs)
            if len(variable.categories) <= MAX_CATEGORIES
        }

    def _log_multiplier(self, field: int, start: Ints, after: int) -> float:
        if not self.method.bonferroni:
            return 0.0
        before, floating = len(start) - start.tolist().count(NONE), bool(start[-1] != NONE)
        ordinal = self.cases.inputs[field].ordered
        return log_bonferroni(before, after, ordinal, floating, self.method.exhaustive)

    def _split(self, field: int, grouping: Ints) -> Split:
        present, variable = grouping != NONE, self.cases.inputs[field]
        branches = np.where(present, np.searchsorted(np.unique(grouping[present]), grouping), NONE)
        branches, missing = branches[:-1], int(branches[-1])
        if variable.ordered:  # an empty bin joins the one below
            branches = np.maximum(np.maximum.accumulate(branches), 0)
        if variable.is_category:
            return Split.by_groups(field, branches, missing)
        return Split.by_cuts(field, self.bins.cuts[field][np.diff(branches) > 0], missing)

    def _merges(self, field: int, table: Floats) -> list[Block]:
        variable = self.cases.inputs[field]
        bins = conditions_of(Split.by_cuts(field, self.bins.cuts[field]), variable)

        def words(rows: list[int]) -> str:
            known, missing = [row for row in rows if row < len(table) - 1], len(table) - 1 in rows
            if known and not variable.is_category:
                span = replace(bins[known[0]], high=bins[known[-1]].high, missing=missing)
                return str(span)
            return ", ".join([variable.labels[row] for row in known] + ["missing"] * missing)

        rows = [
            {"Group": words(first), "With": words(second), "p": p, "So": action}
            for action, first, second, p in merge_steps(table, variable.ordered, self.settings)
        ]
        note = f"How CHAID groups {variable.name} at this node, the likest pair first."
        return [Table.of("Merge steps", pd.DataFrame(rows), note=note)] if rows else []
