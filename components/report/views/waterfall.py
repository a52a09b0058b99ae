"""A prediction as steps from its base: a table, with a bar in each row that starts where the last ended."""

from typing import Any

import htpy as h

from components.report.markup import breakable, colour_style, term


def draw(data: dict[str, Any]) -> h.Node:
    running, labels, reached = data["running"], data["labels"], data["reached"]
    low, width = min(running), max(running) - min(running)
    places = [100 * (total - low) / width if width else 50 for total in running]
    base, total = data["ends"] if data["is_linked"] else ("", "")

    def row(kind: str, name: h.Node, start: float, end: float, change: str, result: str) -> h.Node:
        style = f"--from:{min(start, end):.2f}%;--size:{abs(end - start):.2f}%;--end:{end:.2f}%"
        return h.tr(class_=kind)[
            h.th(scope="row")[name],
            h.td(".track", style=style)[h.span],
            h.td(".change")[change],
            h.td(".reached")[result],
        ]

    steps = zip(labels[1:], places, places[1:], data["changes"], reached[1:], strict=False)
    head = h.tr[
        h.th(scope="col")["Step"],
        h.td(".track"),
        h.th(".change", scope="col")[data["unit"]],
        h.th(".reached", scope="col")[data["result"]],
    ]
    return h.table(".waterfall", style=colour_style(data.get("colour", 0)))[
        h.thead[head],
        h.tbody[
            row("total", term(labels[0]), places[0], places[0], base, reached[0]),
            (
                row("up" if end > start else "down", breakable(name), start, end, change, result)
                for name, start, end, change, result in steps
            ),
            row("total", labels[-1], places[-1], places[-1], total, reached[-1]),
        ],
    ]
