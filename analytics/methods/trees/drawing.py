"""A tree as a diagram, and as indented rules."""

from collections import defaultdict
from typing import Any

from analytics.arrays import Floats
from analytics.base.report import Text, View
from analytics.methods.partitioning.conditions import rule_of
from analytics.methods.partitioning.nodes import STOP_REASONS
from analytics.methods.trees.model import TreeModel, Visit
from analytics.words import count, number, percent

MAX_DRAWN = 500


def answer_at(model: TreeModel, node: int) -> tuple[str, float | None]:
    """What a node predicts, and the share of its training rows that are of that class."""
    if not model.target.is_category:
        return number(model.values[node]), None
    chosen, tree = model.classify(model.values[[node]])[0], model.tree
    return model.target.labels[chosen], tree.totals[node, chosen] / (tree.weight[node] or 1)


def diagram(
    model: TreeModel, visits: list[Visit], tested: Floats | None, note: str, **marks: Any
) -> View:
    """`marks` may be `traced`, a list of nodes to highlight, or `selected`, the node in hand."""
    nodes = [_node_data(model, visit, tested) for visit in visits[:MAX_DRAWN]]
    if (size := len(model.tree.weight)) > MAX_DRAWN:
        note += f" The first {MAX_DRAWN} of {size:,} nodes are drawn."
    return View(
        kind="tree",
        title=f"Tree for {model.target.name}",
        note=note,
        data={"classes": model.target.labels, "nodes": nodes, **marks},
    )


def indented(model: TreeModel, visits: list[Visit]) -> Text:
    tree, children, lines, stack = model.tree, defaultdict(list), [], [visits[0]]
    for visit in visits[:MAX_DRAWN]:
        children[visit.parent].append(visit)
    while stack:
        visit = stack.pop()
        answer, confidence = answer_at(model, visit.node)
        weight = tree.weight[visit.node]
        figures = [count(weight, "row"), f"support {percent(weight / tree.weight[0])}"]
        figures += [] if confidence is None else [f"confidence {percent(confidence)}"]
        below = children[visit.number]
        ending = "" if below else " …" if tree.n_children[visit.node] else f" ⇒ {answer}"
        condition = visit.rule[-1] if visit.rule else "All rows"
        lines.append(f"{'│  ' * len(visit.path)}{condition}{ending}  ({', '.join(figures)})")
        stack += below[::-1]
    return Text(title="Indented rules", text="\n".join(lines), code=True)


def _node_data(model: TreeModel, visit: Visit, tested: Floats | None) -> dict[str, Any]:
    tree, node = model.tree, visit.node
    answer, confidence = answer_at(model, node)
    data = {
        "parent": visit.parent,
        "condition": str(visit.rule[-1]) if visit.rule else "All rows",
        "rule": rule_of(visit.rule),
        "answer": answer,
        "confidence": confidence,
        "weight": tree.weight[node],
        "stop": STOP_REASONS.get(tree.stop[node]),
    }
    if model.target.is_category:
        return data | {"train": tree.totals[node], "test": None if tested is None else tested[node]}
    if tested is not None and tested[node, 0]:
        data |= {"test_weight": tested[node, 0], "test_mean": tested[node, 1] / tested[node, 0]}
    return data
