"""A neural network's layers from left to right, with a line for each link."""

from typing import Any

import htpy as h

from components.report.markup import colour

WIDTH, LEFT, RIGHT, TOP = 760, 190, 150, 26
MAX_NAME_LENGTH = 28


def draw(data: dict[str, Any]) -> h.Node:
    layers = data["layers"]
    height = max(180, 20 * len(layers[0]), 15 * max(map(len, layers)))
    last = len(layers) - 1

    def centre(depth: int, unit: int) -> tuple[int, int]:
        x = LEFT + depth * (WIDTH - LEFT - RIGHT) / last
        return round(x), round(TOP + (unit + 0.5) * height / len(layers[depth]))

    shapes = []
    for depth, matrix in enumerate(data["links"]):
        largest = max((abs(weight) for row in matrix for weight in row), default=0) or 1
        for unit, row in enumerate(matrix):
            for source, weight in enumerate(row):
                (x1, y1), (x2, y2) = centre(depth, source), centre(depth + 1, unit)
                share = abs(weight) / largest
                line = h.path(
                    d=f"M{x1} {y1}L{x2} {y2}",
                    stroke=colour(data["signed"] and weight < 0),
                    stroke_width=f"{0.4 + 3.2 * share**2:.1f}",
                    opacity=f"{0.12 + 0.8 * share**1.5:.2f}",
                    data_tip=f"{layers[depth][source]} → {layers[depth + 1][unit]}: {weight:g}",
                )
                shapes.append(line)
    for depth, names in enumerate(layers):
        heading = "Inputs" if depth == 0 else "Output" if depth == last else "Hidden layer"
        shapes.append(
            h.text(".heading", x=centre(depth, 0)[0], y=14, text_anchor="middle")[heading]
        )
        for unit, name in enumerate(names):
            x, y = centre(depth, unit)
            shapes.append(h.circle(cx=x, cy=y, r=6, data_tip=name))
            if depth == 0:
                shapes.append(h.text(x=x - 12, y=y + 4, text_anchor="end")[_shorten(name)])
            elif depth == last:
                shapes.append(h.text(x=x + 12, y=y + 4)[_shorten(name, 21)])
    sizes = ", ".join(str(len(names)) for names in layers)
    return h.svg(
        ".neural-net",
        viewBox=f"0 0 {WIDTH} {TOP + height}",
        role="img",
        aria_label=f"A network with layers of {sizes} nodes",
    )[shapes]


def _shorten(name: str, limit: int = MAX_NAME_LENGTH) -> str:
    """Cut out the middle, since a category's name comes at the end."""
    return name if len(name) <= limit else f"{name[: limit // 2]}…{name[1 - limit // 2 :]}"
