"""Automatic comparison's ranking: a row for each model, with its uncertainty and a thumbnail."""

from math import isfinite
from typing import Any

import htpy as h

from analytics.printing import shown
from components.report.markup import colour, scrolling_table, term

FIELDS = "Fields used"
WIDTH, HEIGHT = 84, 20
TITLE = "Leaderboard"


def draw(data: dict[str, Any]) -> h.Node:
    metric, rows = data["lead"], data["rows"]
    ends = [
        row["figures"][metric] + side * _error(row)
        for row in rows
        if row.get("run") and isfinite(row["figures"][metric])
        for side in (-1, 1)
    ]
    axis = (min(ends, default=0), max(ends, default=1))
    has_test = any(row.get("test") is not None for row in rows)
    head = h.tr[
        h.td,
        h.th(".text")["Model"],
        h.th[term(metric), ", ", term(data["source"])],
        h.td(".minor"),
        (h.th(".minor")[term(name)] for name in data["others"]),
        h.th(".minor")[term("Fields")],
        has_test and h.th["Test"],
        h.th(".text.minor")[term("Predictions")],
        h.td,
    ]
    body = [_row(index, row, data, axis, has_test) for index, row in enumerate(rows)]
    return scrolling_table(head, body, ".leaderboard")


def _error(row: dict[str, Any]) -> float:
    return float(row["error"]) if isfinite(row["error"]) else 0.0


def _row(
    index: int, row: dict[str, Any], data: dict[str, Any], axis: tuple[float, float], has_test: bool
) -> h.Node:
    name, metric, formats = row["name"], data["lead"], data["formats"]
    if "figures" not in row:
        return h.tr(".out")[
            h.td, h.th(".text", scope="row")[name], h.td(".text", colspan="8")[row["remark"]]
        ]
    figures, opens = row["figures"], bool(row["run"])
    title, caption = term(name), row["remark"] or row.get("caption")
    if opens:
        title = h.button(".open", data_row=f"open:{index}", title="Open in its lesson")[name]
    warning = bool(row["warnings"]) and h.i(
        ".bi.bi-exclamation-triangle.ms-1", tabindex="0", data_tip="\n".join(row["warnings"])
    )
    keep = h.button(
        data_row=f"keep:{index}", title="Put on the board", aria_label=f"Put {name} on the board"
    )
    return h.tr(class_={"tied": row["tied"], "out": bool(row["remark"])})[
        h.td(".rank")[row["rank"], row["tied"] and h.span(".visually-hidden")[" (among the best)"]],
        h.th(".text", scope="row")[title, warning, bool(caption) and h.small[caption]],
        h.td(".lead", title=f"Standard error {shown(row['error'], formats[metric])}")[
            shown(figures[metric], formats[metric])
        ],
        h.td(".minor")[
            opens and isfinite(figures[metric]) and _interval(figures[metric], _error(row), axis)
        ],
        (h.td(".minor")[shown(figures[other], formats[other])] for other in data["others"]),
        h.td(".minor")[
            h.span(tabindex="0", data_tip=row["fields"] or "None")[shown(figures[FIELDS])]
        ],
        has_test and h.td(".aside")[shown(row["test"], formats[metric])],
        h.td(".minor")[_thumbnail(row["thumbnail"])],
        h.td[opens and keep[h.i(".bi.bi-plus-circle")]],
    ]


def _interval(value: float, error: float, axis: tuple[float, float]) -> h.Node:
    low, middle, high = (
        f"{WIDTH * (value + side * error - axis[0]) / (axis[1] - axis[0] or 1):.1f}"
        for side in (-1, 0, 1)
    )
    return _svg(WIDTH)[
        h.line(".span", x1=low, x2=high, y1=HEIGHT // 2, y2=HEIGHT // 2),
        h.circle(".ink", cx=middle, cy=HEIGHT // 2, r="3.5"),
    ]


def _thumbnail(picture: dict[str, Any]) -> h.Node:
    width, marks = 60, []
    for x, y in picture.get("dots", ()):
        marks.append(h.circle(".ink", cx=f"{x * width:.1f}", cy=f"{(1 - y) * HEIGHT:.1f}", r=1))
    for actual, shares in enumerate(bars := picture.get("shares", ())):
        height = HEIGHT / len(bars)
        for predicted, share in enumerate(shares):
            box = {"x": sum(shares[:predicted]) * width, "y": actual * height}
            box |= {"width": share * width, "height": height - 1}
            sizes = {name: f"{size:.1f}" for name, size in box.items()}
            marks.append(h.rect(sizes, fill=colour(predicted)))
    return _svg(width)[marks]


def _svg(width: int) -> h.Element:
    return h.svg(width=width, height=HEIGHT, aria_hidden="true")
