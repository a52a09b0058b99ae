"""A tree's report: the diagram, the rules, the pruning and the fields that matter."""

from collections import deque
from collections.abc import Iterator
from itertools import islice
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
import pandas as pd

from analytics.arrays import Floats
from analytics.base.report import Block, Chart, Report, Series, Table, View
from analytics.methods.trees.conditions import Condition, condition_of, rule_of
from analytics.methods.trees.store import STOP_REASONS, children_of, roll_up, split_at
from analytics.words import count, listed, number, percent

if TYPE_CHECKING:
    from analytics.methods.trees.model import TreeModel

MOST_DRAWN = 500


class Place(NamedTuple):
    node: int
    parent: int | None  # the parent's number on screen
    path: tuple[Condition, ...]


def walk(model: "TreeModel") -> Iterator[Place]:
    """The nodes level by level, which is how they are numbered on screen."""
    tree, waiting, shown = model.tree, deque([Place(0, None, ())]), 0
    while waiting:
        place = waiting.popleft()
        yield place
        for way, child in enumerate(children_of(tree, place.node)):
            split = split_at(tree, tree.first_split[place.node])
            condition = condition_of(split, way, model.inputs[split.field])
            waiting.append(Place(child, shown, (*place.path, condition)))
        shown += 1


def describe_tree(model: "TreeModel") -> Report:
    places = list(walk(model))
    tested = _test_totals(model)
    nodes = [_node_data(model, place, tested) for place in islice(places, MOST_DRAWN)]
    diagram = View(
        kind="tree",
        title=f"Tree for {model.target.name}",
        note="Click a node to open or close its branches."
        + (f" The first {MOST_DRAWN} nodes are drawn." if len(places) > MOST_DRAWN else ""),
        data={"classes": model.target.labels, "nodes": nodes},
    )
    details: list[Block] = [*_importance(model, places), *_pruning(model)]
    return Report(
        readings=[_reading(model, places)],
        sections={
            "Tree": [diagram],
            "Rules": [_rules(model, places)],
            "Importance and pruning": details,
        },
    )


def _answer(model: "TreeModel", node: int) -> str:
    value = model.values[node]
    return model.target.labels[value.argmax()] if model.target.is_category else number(value)


def _test_totals(model: "TreeModel") -> Floats | None:
    """For each node, the test rows' weight by class, or their weight and summed target."""
    test = model.test
    if test is None:
        return None
    figures = np.eye(test.classes)[test.y] if test.classes else np.c_[np.ones(len(test)), test.y]
    totals = np.zeros((len(model.tree.weight), figures.shape[1]))
    np.add.at(totals, model.leaves_of(test.x), figures * test.weights[:, None])
    return roll_up(model.tree, totals)


def _node_data(model: "TreeModel", place: Place, tested: Floats | None) -> dict[str, Any]:
    tree, node = model.tree, place.node
    data = {
        "parent": place.parent,
        "condition": str(place.path[-1]) if place.path else "All rows",
        "rule": rule_of(place.path),
        "answer": _answer(model, node),
        "weight": tree.weight[node],
        "stop": STOP_REASONS.get(tree.stop[node]),
    }
    if model.target.is_category:
        return data | {"train": tree.totals[node], "test": None if tested is None else tested[node]}
    if tested is not None and tested[node, 0]:
        data |= {"test_weight": tested[node, 0], "test_mean": tested[node, 1] / tested[node, 0]}
    return data


def _rules(model: "TreeModel", places: list[Place]) -> Table:
    tree, rows = model.tree, []
    for shown, (node, _, path) in enumerate(places):
        if tree.children[node]:
            continue
        row: dict[str, Any] = {"Node": shown, "If": rule_of(path)}
        if model.target.is_category:
            row |= {"Then": _answer(model, node), "Confidence": model.values[node].max()}
        else:
            spread = np.sqrt(tree.totals[node, 2] / tree.weight[node]) * model.scale
            row |= {"Then": model.values[node], "Std. deviation": spread}
        row |= {"Rows": tree.weight[node], "Support": tree.weight[node] / tree.weight[0]}
        rows.append(row | {"Stopped by": STOP_REASONS[tree.stop[node]]})
    return Table.of(
        "Rules",
        pd.DataFrame(rows).set_index("Node"),
        formats={"Confidence": "percent", "Support": "percent", "Rows": "count"},
        note="One rule for each leaf, with its training rows.",
    )


def _importance(model: "TreeModel", places: list[Place]) -> list[Block]:
    tree = model.tree
    primaries = [tree.first_split[node] for node, _, _ in places if tree.children[node]]
    if not primaries:
        return []
    gains = np.bincount(tree.field[primaries], tree.strength[primaries])
    order = [field for field in np.argsort(-gains, kind="stable")[:15] if gains[field]]
    names = [model.inputs[field].name for field in order]
    return [
        Chart(
            title="Importance",
            note="Each field's share of the impurity that the splits removed.",
            horizontal=True,
            percent="x",
            series=[Series(kind="bars", x=gains[order] / gains.sum(), y=names)],
        )
    ]


def _pruning(model: "TreeModel") -> list[Block]:
    steps = model.sequence
    if steps is None:
        return []
    with np.errstate(over="ignore"):
        unit = np.square(model.scale)
    risk, error = steps.validated_risk * unit, steps.standard_error * unit
    kept = [steps.chosen]
    return [
        Chart(
            title="Pruning sequence",
            note="Training risk always falls as the tree grows. Cross-validated risk does not.",
            x_title="Leaves",
            y_title="Error rate" if model.target.is_category else "Mean squared error",
            series=[
                Series(
                    name="Cross-validated",
                    x=steps.leaves,
                    y=risk,
                    low=risk - error,
                    high=risk + error,
                ),
                Series(name="Training", x=steps.leaves, y=steps.training_risk * unit),
                Series(kind="points", name="Chosen", x=steps.leaves[kept], y=risk[kept], size=12),
            ],
        )
    ]


def _reading(model: "TreeModel", places: list[Place]) -> str:
    if len(places) == 1:
        return f"The tree kept no split, so it predicts {_answer(model, 0)} for every row."
    leaves = sum(not model.tree.children[place.node] for place in places)
    first = [place for place in places if place.parent == 0]
    if model.target.is_category:
        shares = model.values[[place.node for place in first]]
        telling = (
            int(np.ptp(shares, axis=0).argmax()) if shares.shape[1] > 2 else model.training.positive
        )
        subject = f"the share of “{model.target.labels[telling]}”"
        figures = [percent(share) for share in shares[:, telling]]
    else:
        subject = f"the mean {model.target.name}"
        figures = [_answer(model, place.node) for place in first]
    sides = [
        f"{figure} where {place.path[0]}" for figure, place in zip(figures, first, strict=True)
    ]
    return (
        f"The tree has {count(leaves, 'leaf', 'leaves')} and splits first on "
        f"{first[0].path[0].variable.name}: {subject} is {listed(sides)}."
    )
