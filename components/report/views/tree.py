"""A tree diagram of nested `details` elements, so that it opens and closes by mouse or keyboard."""

import re
from collections import defaultdict
from typing import Any

import htpy as h
from markupsafe import Markup, escape

from analytics.printing import shown
from analytics.words import count, percent
from components.report.builder_controls import action_json
from components.report.markup import breakable, colour, colour_style, icon_button

MAX_ABREAST = 4
MAX_DEPTH = 40
FOLDING = [
    ("open", "Open every branch", "arrows-angle-expand"),
    ("close", "Close the branches", "arrows-angle-contract"),
]
VIEWING = [
    ("turn", "Turn the tree on its side", "list-nested"),
    ("out", "Zoom out", "zoom-out"),
    ("in", "Zoom in", "zoom-in"),
]


def draw(data: dict[str, Any]) -> h.Node:
    nodes, classes = data["nodes"], data["classes"]
    traced, paths = data.get("traced"), data.get("paths")
    children = defaultdict(list)
    for number, node in enumerate(nodes):
        children[node["parent"]].append(number)
    second_level = sum(len(children[child]) or 1 for child in children[0])

    def subtree(number: int, depth: int) -> h.Node:
        card = _card(number, nodes[number], classes)
        marked = number == data.get("selected") or number in (traced or ())
        below = (
            [subtree(child, depth + 1) for child in children[number]] if depth < MAX_DEPTH else []
        )
        attrs: dict[str, Any] = {
            "class_": ["node", {"leaf": not below, "marked": marked}],
            "data_tip": _tip(nodes[number], classes),
        }
        if paths:  # a tree built by hand is always open, and its nodes are buttons
            pick = h.button(type="button", data_event=action_json("node", paths[number]), **attrs)
            return h.li[pick[card], bool(below) and h.ul[below]]
        if not below:
            return h.li[h.div(tabindex="0", **attrs)[card]]
        shallow = not depth or (depth == 1 and second_level <= MAX_ABREAST)
        return h.li[
            h.details(open=marked if traced else shallow)[h.summary(**attrs)[card], h.ul[below]]
        ]

    legend = [
        h.span(".key", style=colour_style(index))[label] for index, label in enumerate(classes)
    ]
    offered = VIEWING if paths else FOLDING + VIEWING
    tools = [icon_button(icon, label, data_tree=name) for name, label, icon in offered]
    return h.chalk_tree(data_unfolds=not (traced or paths))[
        h.div(".legend")[legend, h.span(".tools")[tools]],
        h.div(".tree", tabindex="0")[h.ul[subtree(0, 0)]],
    ]


def _card(number: int, node: dict[str, Any], classes: list[str]) -> Markup:
    """A node's text and bars. Joined as escaped strings for speed, since a tree has hundreds."""
    if classes:
        answer = f"{node['answer']} {percent(node['confidence'])}"
        parts = {name: _bar(node[name]) for name in ("train", "test") if node[name]}
    else:
        answer = f"mean {node['answer']}"
        parts = {"train": f"<span>{count(node['weight'], 'row')}</span>"}
        if "test_mean" in node:
            rows = count(node["test_weight"], "row")
            parts["test"] = f"<span>{rows}, {node['test_mean']:,.4g}</span>"
    condition = re.sub("([≤<>]) ", "\\1\N{NO-BREAK SPACE}", node["condition"])
    return Markup(
        f'<div class="condition">{breakable(condition)}</div>'
        f'<div class="answer">{escape(answer)}<small>{number}</small></div>'
        + "".join(f'<div class="part">{name}{figures}</div>' for name, figures in parts.items())
    )


def _bar(totals: list[float]) -> str:
    shares = "".join(
        f'<span style="flex:{total:g};background:{colour(index)}"></span>'
        for index, total in enumerate(totals)
        if total
    )
    return f'<span class="bar">{shares}</span><span>{sum(totals):,.0f}</span>'


def _tip(node: dict[str, Any], classes: list[str]) -> str:
    lines = [f"Rule: {node['rule']}"]
    for key, part in (("train", "Training"), ("test", "Test")):
        if node.get(key):
            counts = zip(classes, node[key], strict=True)
            lines.append(
                f"{part}: " + ", ".join(f"{label} {shown(n, 'count')}" for label, n in counts)
            )
    return "\n".join(lines + [f"A leaf: {node['stop']}."] * bool(node["stop"]))
