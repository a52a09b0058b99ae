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
from analytics.methods.one_row import RowProbe, verdict
from analytics.methods.partitioning.nodes import NONE, branch_of, roll_up
from analytics.methods.trees.drawing import diagram
from analytics.methods.trees.model import TreeModel
from analytics.methods.trees.report import MAX_LISTED
from analytics.words import percent


class TraceRow(RowProbe):
    """Follow one row of the data from the root to its leaf."""

    title = "Trace a row down the tree"
    tab = "Trace a row"

    @classmethod
    def applies(cls, method: Method, kind: TargetKind | None) -> bool:
        return getattr(method, "output", "tree") == "tree"

    def answer(self, model: TreeModel, data: Dataset) -> list[Block]:
        row, x = self.chosen(model, data)
        _, leaves, parts = next(model.arrivals(x))
        shares: Floats = np.zeros((len(model.values), 1))
        shares[leaves, 0] = parts
        shares = roll_up(model.tree, shares)[:, 0]
        visits = list(islice(model.walk(), MAX_LISTED))
        steps = {
            shown: (str(rule[-1]), _reason(model, visits[parent].node, x[0]), shares[node])
            for node, shown, parent, _, rule in visits
            if parent is not None and shares[node]
        }
        table = pd.DataFrame(
            steps.values(), pd.Index(steps, name="Node"), ["Branch", "Because", "Share of the row"]
        )
        return [
            Text(text=f"Row {row + 1:,} is predicted as {verdict(model, x)}."),
            Table.of("Its way down", table, formats={"Share of the row": "percent"}),
            diagram(model, visits, None, "Its way is outlined.", traced=[0, *steps]),
        ]


def _reason(model: TreeModel, node: int, row: Floats) -> str:
    facts: list[str] = []
    for split in model.tree.splits(node):
        variable, value = model.inputs[split.field], row[split.field]
        facts.append(f"{variable.name} is {variable.text(value, 6)}")
        if branch_of(split, value) != NONE:
            return ", and its surrogate ".join(facts)
    outcome = "is shared among the branches" if model.fractional else "takes the largest branch"
    return f"{facts[0]}, which has no branch here, so it {outcome}"


class StrongRules(Probe):
    """Keep only the rules that cover enough rows and are right often enough, grouped by class."""

    title = "Pick out the strong rules"
    tab = "Strong rules"

    support: float = option(2, "Least support (%)", "Of the training rows.", ge=0, le=100)
    confidence: float = option(70, "Least confidence (%)", "On the training rows.", ge=0, le=100)

    @classmethod
    def applies(cls, method: Method, kind: TargetKind | None) -> bool:
        return kind != "number"

    def answer(self, model: Any, data: Dataset) -> list[Block]:
        tables = (block for block in model.report.blocks if isinstance(block, Table))
        whole = next(table for table in tables if table.title == "Rules")
        rules = whole.frame()
        strong = (rules.Support >= self.support / 100) & (rules.Confidence >= self.confidence / 100)
        kept = rules[strong].sort_values(["Then", "Confidence"], ascending=[True, False])
        covered = percent(kept.Support.sum())
        note = f"{len(kept)} of {len(rules)} rules, covering {covered} of training rows."
        return [Table.of("Strong rules", kept, formats=whole.formats, note=note)]
