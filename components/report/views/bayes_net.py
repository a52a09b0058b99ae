"""A Bayesian network: the target on the left, its inputs in a column, and arcs between inputs.

Each node is a `details` element, so its table opens by mouse or keyboard, on screen or in a document.
"""

from math import atan2, degrees
from typing import Any
from uuid import uuid4

import htpy as h

from analytics.words import count, number, percent
from components.report.markup import breakable, scrolling_table

# In the drawing's units, like the nodes' sizes in networks.css.
WIDTH, ROW, TARGET_EDGE, INPUT_LEFT, INPUT_RIGHT = 350, 28, 80, 140, 290


def draw(nodes: list[dict[str, Any]]) -> h.Node:
    height = ROW * max(len(nodes) - 1, 1)
    node_ys = [height / 2, *(ROW * (index + 0.5) for index in range(len(nodes) - 1))]
    strongest = max((node["influence"] for node in nodes[1:]), default=0) or 1
    group = uuid4().hex  # details that share a name open one at a time
    arrows = (
        _arrow(parent, child, node_ys)
        for child, node in enumerate(nodes)
        for parent in node["arrows_from"]
    )
    buttons = (
        h.details(name=group, open=index == min(1, len(nodes) - 1))[
            h.summary(
                class_="input" if index else "target",
                style=f"--y:{node_ys[index]};--share:{(node['influence'] or 0) / strongest:.2f}",
                data_tip=node["name"]
                + (f": influence {percent(node['influence'])}" if index else ""),
            )[breakable(node["name"])],
            _table(node),
        ]
        for index, node in enumerate(nodes)
    )
    return h.div(".bayes-net", style=f"--height:{height}")[
        h.svg(viewBox=f"0 0 {WIDTH} {height}", aria_hidden="true")[arrows], buttons
    ]


def _arrow(parent: int, child: int, node_ys: list[float]) -> h.Node:
    start, end = node_ys[parent], node_ys[child]
    if parent and child:
        start, end = start + 4, end - 4
        bulge = INPUT_RIGHT + min(78, 22 + abs(end - start) / 4)
        path = f"M{INPUT_RIGHT} {start}C{bulge} {start} {bulge} {end} {INPUT_RIGHT} {end}"
        tip, angle = INPUT_RIGHT, 180.0
    else:
        tail, tip = (INPUT_LEFT, TARGET_EDGE) if parent else (TARGET_EDGE, INPUT_LEFT)
        if parent:
            end += max(-9, min(9, (start - end) / 8))  # so that arrowheads do not pile up
        path, angle = f"M{tail} {start}L{tip} {end}", degrees(atan2(end - start, tip - tail))
    head = h.polygon(
        points="0,0 -8,-3.5 -8,3.5", transform=f"translate({tip} {end}) rotate({angle:.0f})"
    )
    return h.g(class_="between" if parent and child else None)[h.path(d=path), head]


def _table(node: dict[str, Any]) -> h.Node:
    given = f" given {' and '.join(node['parents'])}" if node["parents"] else ""
    rows = (
        h.tr[
            (h.th(".text", scope="row")[label] for label in labels),
            (_cell(p, seen, sum(counts)) for p, seen in zip(shares, counts, strict=True)),
        ]
        for labels, shares, counts in zip(
            node["given"], node["probabilities"], node["counts"], strict=True
        )
    )
    notes = []
    if any(0 in counts for counts in node["counts"]):
        notes.append("* No training row" + (": smoothed." if node["smoothed"] else "."))
    if node["patterns"] > len(node["given"]):
        notes.append(f"The first {len(node['given']):,} of {count(node['patterns'], 'line')}.")
    heads = [
        (h.th(".text", scope="col")[name] for name in node["parents"]),
        (h.th(scope="col")[state] for state in node["states"]),
    ]
    return [
        h.strong[f"Probability of {node['name']}{given}"],
        scrolling_table(h.tr[heads], rows),
        bool(notes) and h.p(".note")[" ".join(notes)],
    ]


def _cell(p: float, seen: float, total: float) -> h.Node:
    return h.td(
        class_="shaded" if seen else "unseen",
        style=f"--share:{p:.2f}",
        data_tip=f"{number(seen)} of {count(total, 'row')}",
    )[f"{p:.3f}", "" if seen else "*"]
