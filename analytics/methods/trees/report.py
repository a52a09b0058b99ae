"""A tree's report: the diagram, the rules, the leaves' gains, the splits and the pruning."""

from itertools import islice
from typing import Any

import numpy as np
import pandas as pd

from analytics.arrays import Floats
from analytics.base.report import Block, Chart, Report, Series, Table
from analytics.methods.partitioning.conditions import rule_of
from analytics.methods.partitioning.nodes import STOP_REASONS
from analytics.methods.trees.drawing import answer_at, diagram, indented
from analytics.methods.trees.model import TreeModel, Visit
from analytics.stats.impurity import gini, shares_of
from analytics.words import count, listed, number, percent

MAX_LISTED = 4000  # nodes


def describe_tree(model: TreeModel) -> Report:
    visits = list(islice(model.walk(), MAX_LISTED))
    tested = None if model.test is None else model.totals_for(model.test)
    picture = diagram(model, visits, tested, "Click a node to open or close its branches.")
    return Report(
        readings=[_reading(model, visits, tested)],
        sections={
            "Tree": [picture],
            "Rules": [indented(model, visits), _rules(model, visits)],
            "Leaves": [_gains(model, visits, tested)],
            "Splits": [*_importance(model), *_pruning(model), *_splits(model, visits)],
        },
    )


def _rules(model: TreeModel, visits: list[Visit]) -> Table:
    tree, rows = model.tree, []
    for node, shown, _, _, rule in visits:
        if tree.n_children[node]:
            continue
        row: dict[str, Any] = {"Node": shown, "If": rule_of(rule)}
        if model.target.is_category:
            row["Then"], row["Confidence"] = answer_at(model, node)
        else:
            spread = np.sqrt(tree.totals[node, 2] / (tree.weight[node] or 1)) * model.scale
            row |= {"Then": model.values[node], "Std. deviation": spread}
        row |= {"Rows": tree.weight[node], "Support": tree.weight[node] / tree.weight[0]}
        rows.append(row | {"Stopped by": STOP_REASONS[tree.stop[node]]})
    return Table.of(
        "Rules",
        pd.DataFrame(rows, columns=None if rows else ["Node"]).set_index("Node"),
        formats={"Confidence": "percent", "Support": "percent", "Rows": "count"},
        note="One rule for each leaf, with its training rows." + _cut_short(model),
    )


def _cut_short(model: TreeModel) -> str:
    return f" Only the first {MAX_LISTED:,} nodes are listed." * (len(model.values) > MAX_LISTED)


def _gains(model: TreeModel, visits: list[Visit], tested: Floats | None) -> Table:
    tree, is_category = model.tree, model.target.is_category
    nodes = np.array([visit.node for visit in visits])
    leaves = pd.Index(np.flatnonzero(tree.is_leaf[nodes]), name="Node")
    nodes, positive = nodes[leaves], model.training.positive
    rate = "Response rate" if is_category else "Mean"
    table = pd.DataFrame({"Rows": tree.weight[nodes]}, leaves)
    if is_category:
        table["Hits"] = tree.totals[nodes, positive]
        table[rate] = table["Hits"] / table["Rows"]
        table["Lift"] = table[rate] * tree.weight[0] / tree.totals[0, positive]
    else:
        table[rate] = model.values[nodes]
    table = table.sort_values(rate, ascending=False, kind="stable")
    table["Cumulative rows"] = table["Rows"].cumsum() / tree.weight[0]
    if is_category:
        table["Cumulative hits"] = table["Hits"].cumsum() / tree.totals[0, positive]
    if tested is not None:
        sizes = tested[nodes].sum(axis=1) if is_category else tested[nodes, 0]
        table["Test rows"] = pd.Series(sizes, leaves)
        sums = pd.Series(tested[nodes, positive if is_category else 1], leaves)
        table[f"Test {rate.lower()}"] = sums / table["Test rows"]
    subject = f"share of “{model.target.labels[positive]}”" if is_category else "mean"
    note = f"Ranked by their {subject} in the training rows." + _cut_short(model)
    shares = "Response rate", "Test response rate", "Cumulative rows", "Cumulative hits"
    counts = "Rows", "Hits", "Test rows"
    formats = dict.fromkeys(shares, "percent") | dict.fromkeys(counts, "count")
    return Table.of("Gains by leaf", table, formats=formats, note=note)


def _splits(model: TreeModel, visits: list[Visit]) -> list[Block]:
    tree, names, rows = model.tree, model.training.names, []
    for node, shown, *_ in visits:
        if not tree.n_children[node]:
            continue
        primary, *surrogates = tree.splits(node)
        row = {"Node": shown, "Field": names[primary.field], "Branches": tree.n_children[node]}
        row |= {name: column[tree.first_split[node]] for name, column in model.figures.items()}
        if surrogates:
            row["Surrogates"] = ", ".join(
                f"{names[split.field]} ({percent(split.strength)})" for split in surrogates
            )
        rows.append(row)
    if not rows:
        return []
    table = pd.DataFrame(rows).set_index("Node")
    return [Table.of("Splits", table, formats={"Adjusted p": "p"}, note=_cut_short(model).strip())]


def _importance(model: TreeModel) -> list[Block]:
    tree = model.tree
    impurity = tree.weight * gini(tree.totals) if model.target.is_category else tree.totals[:, 2]
    removed = impurity - np.bincount(tree.parents()[1:], impurity[1:], len(impurity))
    gains = np.bincount(model.split_fields, np.maximum(removed[~tree.is_leaf], 0))
    order = [field for field in np.argsort(-gains, kind="stable")[:15] if gains[field]]
    if not order:
        return []
    names = [model.inputs[field].name for field in order]
    measure = "Gini impurity" if model.target.is_category else "variance"
    note = f"Each field's share of the {measure} that the splits removed."
    bars = Series(kind="bars", x=gains[order] / gains.sum(), y=names)
    return [Chart(title="Importance", note=note, horizontal=True, percent="x", series=[bars])]


def _pruning(model: TreeModel) -> list[Block]:
    path, unit = model.pruning, model.scale * model.scale
    if path is None or not 1e-300 < unit < 1e300:  # beyond that, squared errors cannot be written
        return []
    risk, error = path.validated_risk * unit, path.standard_error * unit
    leaves, kept = path.leaves, [path.chosen]
    series = [
        Series(name="Cross-validated", x=leaves, y=risk, low=risk - error, high=risk + error),
        Series(name="Training", x=leaves, y=path.training_risk * unit),
        Series(kind="points", name="Chosen", x=leaves[kept], y=risk[kept], size=12),
    ]
    note = "Training risk always falls as the tree grows. Cross-validated risk need not. "
    note = (note + path.risk.meaning).strip()
    return [
        Chart(
            title="Pruning sequence",
            note=note,
            x_title="Leaves",
            y_title=path.risk.title,
            series=series,
        )
    ]


def _reading(model: TreeModel, visits: list[Visit], tested: Floats | None) -> str:
    target = model.target
    if len(visits) == 1:
        answer = answer_at(model, 0)[0]
        answer = f"“{answer}”" if target.is_category else answer
        return f"The tree kept no split, so it predicts {target.name} as {answer} for every row."
    leaves = count(model.tree.is_leaf.sum(), "leaf", "leaves")
    first = [visit for visit in visits if visit.parent == 0]
    nodes = [visit.node for visit in first]
    if target.is_category:
        shares = shares_of(model.tree.totals[nodes])
        shown = np.ptp(shares, axis=0).argmax() if shares.shape[1] > 2 else model.training.positive
        subject, figures = f"share of “{target.labels[shown]}”", map(percent, shares[:, shown])
    else:
        subject, figures = f"mean {target.name}", map(number, model.values[nodes])
    sides = [
        f"{figure} where {visit.rule[0].brief(f'node {visit.number}')}"
        for figure, visit in zip(figures, first, strict=True)
    ]
    reading = (
        f"The tree has {leaves} and splits first on "
        f"{first[0].rule[0].variable.name}: in training rows the {subject} is {listed(sides)}."
    )
    if tested is None or not tested[nodes].any(axis=1).all():
        return reading
    if target.is_category:
        figures = map(percent, shares_of(tested[nodes])[:, shown])
    else:
        figures = map(number, tested[nodes, 1] / tested[nodes, 0])
    return f"{reading} In test rows it is {listed(figures)}."
