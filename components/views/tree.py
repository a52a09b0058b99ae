"""A tree diagram of nested `details` elements, so that it opens and closes by mouse or keyboard."""

from collections import defaultdict
from typing import Any

import htpy as h

from analytics.words import count, percent
from components.charts import colour

OPEN_LEVELS = 2
DEEPEST = 40


def draw(data: dict[str, Any]) -> h.Node:
    nodes, classes = data["nodes"], data["classes"]
    children = defaultdict(list)
    for number, node in enumerate(nodes):
        children[node["parent"]].append(number)

    def subtree(number: int, depth: int) -> h.Node:
        card = _card(number, nodes[number], classes)
        if not children[number] or depth == DEEPEST:
            return h.li[
                h.div(".node.leaf", tabindex="0", data_tip=_tip(nodes[number], classes))[card]
            ]
        return h.li[
            h.details(open=depth < OPEN_LEVELS)[
                h.summary(".node", data_tip=_tip(nodes[number], classes))[card],
                h.ul[[subtree(child, depth + 1) for child in children[number]]],
            ]
        ]

    legend = [
        h.span(".key", style=f"--colour:{colour(place)}")[it] for place, it in enumerate(classes)
    ]
    return [h.div(".legend")[legend], h.div(".tree")[h.ul[subtree(0, 0)]]]


def _card(number: int, node: dict[str, Any], classes: list[str]) -> h.Node:
    if classes:
        answer = f"{node['answer']} {percent(node['confidence'])}"
        parts = [
            _bar(name, node[name]) for name in ("train", "test") if node[name] and sum(node[name])
        ]
    else:
        answer = f"mean {node['answer']}"
        parts = [h.div(".part")["train", h.span[count(node["weight"], "row")]]]
        if "test_mean" in node:
            tested = f"{count(node['test_weight'], 'row')}, {node['test_mean']:,.4g}"
            parts.append(h.div(".part")["test", h.span[tested]])
    return [
        h.div(".condition")[node["condition"]],
        h.div(".answer")[answer, h.small[number]],
        parts,
    ]


def _bar(name: str, totals: list[float]) -> h.Node:
    shares = (
        h.span(style=f"flex:{total};background:{colour(place)}")
        for place, total in enumerate(totals)
        if total
    )
    return h.div(".part")[name, h.span(".bar")[shares], h.span[f"{sum(totals):,.0f}"]]


def _tip(node: dict[str, Any], classes: list[str]) -> str:
    counts = [
        f"{label}: {total:,.0f}"
        for label, total in zip(classes, node.get("train", ()), strict=True)
    ]
    lines = [
        f"Rule: {node['rule']}",
        ", ".join(counts),
        node["stop"] and f"A leaf: {node['stop']}.",
    ]
    return "\n".join(filter(None, lines))
