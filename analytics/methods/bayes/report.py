"""A Bayesian network's graph, tables and readings."""

from itertools import islice, product
from typing import Any

import pandas as pd

from analytics.base.report import Notice, Report, Table, View
from analytics.methods.bayes.influence import influences
from analytics.methods.bayes.model import NetworkModel
from analytics.methods.bayes.nodes import states_of
from analytics.words import count, listed

MAX_DRAWN = 40  # inputs
NOTABLE = 0.05  # a share of the influence
MAX_CELLS_SHOWN = 1_000  # of one node's table


def describe_network(model: NetworkModel) -> Report:
    target, influence = model.tally.target, influences(model)
    ranked = sorted(influence, key=lambda node: -influence[node])
    reading = (
        f"The network uses {len(ranked)} of {count(len(model.inputs), 'input')} and has "
        f"{count(len(model.arrows), 'arrow')}."
    ) + " An arrow shows dependence, not cause." * bool(ranked)
    if leading := [model.node_name(node) for node in ranked[:3] if influence[node] >= NOTABLE]:
        reading += f" Its probabilities of {model.target.name} lean most on {listed(leading)}."
    drawn = _in_tree_order(model, ranked[:MAX_DRAWN])
    left_out = len(ranked) - len(drawn)
    graph = View(
        kind="bayes_net",
        title="Bayesian network",
        data=[_node_view(model, node, [target, *drawn], influence) for node in (target, *drawn)],
        note="Click a node for its table. Bluer inputs have more influence."
        + " A bin of fractions holds its lower bound, but not its upper."
        * any(len(model.nodes[node].cuts) > 1 and not model.nodes[node].is_whole for node in drawn)
        + f" {count(left_out, 'weaker input')} not drawn." * bool(left_out),
    )
    nodes = pd.DataFrame(
        [_summary(model, node, influence) for node in (target, *ranked)],
        pd.Index(map(model.node_name, (target, *ranked)), name="Node"),
    )
    return Report(
        readings=[reading],
        notices=_notices(model),
        sections={
            "Network": [graph],
            "Nodes": [Table.of("Nodes", nodes, formats={"Influence": "percent"})],
        },
    )


def _in_tree_order(model: NetworkModel, nodes: list[int]) -> list[int]:
    """Each node is followed by its children, which keeps the arrows short."""
    order: list[int] = []
    stack = [node for node in nodes[::-1] if not set(model.parents[node]) & set(nodes)]
    while stack:
        if (node := stack.pop()) not in order:
            order.append(node)
            stack += [child for child in nodes[::-1] if node in model.parents[child]]
    return order


def _node_view(
    model: NetworkModel, node: int, drawn: list[int], influence: dict[int, float]
) -> dict[str, Any]:
    parents, size = model.parents[node], model.nodes[node].size
    counts = model.counts[*parents, node].reshape(-1, size)
    shown = max(2, MAX_CELLS_SHOWN // size)
    return {
        "name": model.node_name(node),
        "influence": influence.get(node),
        "arrows_from": [drawn.index(parent) for parent in parents if parent in drawn],
        "parents": [model.node_name(parent) for parent in parents],
        "states": model.nodes[node].labels,
        "given": list(islice(product(*(model.nodes[n].labels for n in parents)), shown)),
        "probabilities": model.probabilities[*parents, node].reshape(-1, size)[:shown].round(6),
        "counts": counts[:shown],
        "patterns": len(counts),
        "smoothed": model.smoothing > 0,
    }


def _summary(model: NetworkModel, node: int, influence: dict[int, float]) -> dict[str, Any]:
    counts = model.counts[*model.parents[node], node]
    return {
        "Parents": ", ".join(map(model.node_name, model.parents[node])),
        "States": model.nodes[node].size,
        "Cells": counts.size,
        "Empty cells": int((counts == 0).sum()),
        "Influence": influence.get(node),
    }


def _notices(model: NetworkModel) -> list[Notice]:
    notices = []
    if unused := model.unused_inputs:
        text = f"Left out by the independence tests: {listed(unused, 12)}."
        notices.append(Notice(text=f"{text} Add any of them under “Always keep”."))
    if len(model.parents) == 1:
        text = f"No input was clearly related to {model.target.name}, so every row gets the same answer."
        notices.append(Notice(text=f"{text} Add rows or other inputs.", warning=True))
    rows = model.test
    if rows and not model.smoothing:
        posteriors = model.posterior(states_of(model.nodes, rows.x), model.tally.target)
        if impossible := int((~posteriors.any(axis=1)).sum()):
            text = (
                f"For {count(impossible, 'test row')}, empty cells ruled out every class, so the "
                "classes' overall shares were used. Turn smoothing on."
            )
            notices.append(Notice(text=text, warning=True))
    return notices
