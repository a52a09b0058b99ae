"""Questions for a fitted tree."""

from itertools import islice
from typing import Any

import numpy as np
import pandas as pd

from analytics.arrays import Floats
from analytics.base.method import Method, Probe
from analytics.base.options import option
from analytics.base.report import Block, Table, Text
from analytics.dataset.dataset import Dataset
from analytics.dataset.fields import TargetKind
from analytics.methods.one_row import RowProbe
from analytics.methods.partitioning.nodes import NOWHERE, branch_of, parents_of, split_at
from analytics.methods.trees.drawing import diagram
from analytics.methods.trees.model import TreeModel
from analytics.methods.trees.report import MAX_LISTED
from analytics.words import number, percent


class TraceRow(RowProbe):
    """Follow one row of the data from the root to its leaf."""

    title = "Trace a row down the tree"

    @classmethod
    def applies(cls, method: Method, kind: TargetKind | None) -> bool:
        return getattr(method, "output", "tree") == "tree"

    def answer(self, model: TreeModel, data: Dataset) -> list[Block]:
        row, x = self.chosen(model, data)
        shares, parents = np.zeros(len(model.values)), parents_of(model.tree)
        _, nodes, parts = next(model.arrivals(x))
        while len(nodes):
            np.add.at(shares, nodes, parts)
            nodes, parts = parents[nodes[nodes > 0]], parts[nodes > 0]

        places, steps = list(islice(model.walk(), MAX_LISTED)), {}
        traced = [shown for shown, place in enumerate(places) if shares[place.node]]
        for shown in traced[1:]:
            place = places[shown]
            steps[shown] = (
                str(place.rule[-1]),
                _reason(model, parents[place.node], x[0]),
                shares[place.node],
            )
        table = pd.DataFrame(
            steps.values(), pd.Index(steps, name="Node"), ["Branch", "Because", "Share of the row"]
        )
        return [
            Text(text=f"Row {row + 1:,} is predicted as {_verdict(model, x)}."),
            Table.of("Its way down", table, formats={"Share of the row": "percent"}),
            diagram(model, places, None, "Its way is outlined.", traced=traced),
        ]


def _verdict(model: TreeModel, x: Floats) -> str:
    estimate = model.estimate(x)
    if not model.target.is_category:
        return number(estimate[0])
    chosen = model.decide(estimate)[0]
    return f"“{model.target.labels[chosen]}”, with probability {percent(estimate[0, chosen])}"


def _reason(model: TreeModel, node: int, row: Floats) -> str:
    tree = model.tree
    facts: list[str] = []
    for index in range(tree.first_split[node], tree.first_split[node] + tree.splits[node]):
        split = split_at(tree, index)
        variable, value = model.inputs[split.field], row[split.field]
        facts.append(
            f"{'its surrogate ' * bool(facts)}{variable.name} is {variable.text(value, 6)}"
        )
        if branch_of(split, value) != NOWHERE:
            return ", and ".join(facts)
    outcome = "is shared among the branches" if model.fractional else "takes the largest branch"
    return f"{facts[0]}, which has no branch here, so it {outcome}"


class StrongRules(Probe):
    """Keep only the rules that cover enough rows and are right often enough, grouped by class."""

    title = "Pick out the strong rules"

    support: float = option(2, "Least support (%)", "Of the training rows.", ge=0, le=100)
    confidence: float = option(70, "Least confidence (%)", "On the training rows.", ge=0, le=100)

    @classmethod
    def applies(cls, method: Method, kind: TargetKind | None) -> bool:
        return kind != "number"

    def answer(self, model: Any, data: Dataset) -> list[Block]:
        whole = next(
            it for it in model.report.blocks if isinstance(it, Table) and it.title == "Rules"
        )
        rules = whole.frame()
        strong = (rules["Support"] >= self.support / 100) & (
            rules["Confidence"] >= self.confidence / 100
        )
        kept = rules[strong].sort_values(["Then", "Confidence"], ascending=[True, False])
        covered = percent(kept["Support"].sum())
        note = f"{len(kept)} of {len(rules)} rules, covering {covered} of training rows."
        return [Table.of("Strong rules", kept, formats=whole.formats, note=note)]
