"""A neural network's layers from left to right, with a line for each link.

Places are percentages and names are HTML, so the text keeps its size at any width.
"""

from typing import Any

import htpy as h

from components.report.markup import breakable, colour


def draw(data: dict[str, Any]) -> h.Node:
    layers = data["layers"]
    last = len(layers) - 1

    def centre(depth: int, unit: int) -> tuple[str, str]:
        return f"{3 + 94 * depth / last:.1f}%", f"{100 * (unit + 0.5) / len(layers[depth]):.2f}%"

    shapes = []
    for depth, matrix in enumerate(data["links"]):
        largest = max((abs(weight) for row in matrix for weight in row), default=0) or 1
        for unit, row in enumerate(matrix):
            for source, weight in enumerate(row):
                (x1, y1), (x2, y2) = centre(depth, source), centre(depth + 1, unit)
                share = abs(weight) / largest
                line = h.line(
                    {"x1": x1, "y1": y1, "x2": x2, "y2": y2},
                    stroke=colour(data["signed"] and weight < 0),
                    stroke_width=f"{0.4 + 3.2 * share**2:.1f}",
                    opacity=f"{0.12 + 0.8 * share**1.5:.2f}",
                    data_tip=f"{layers[depth][source]} → {layers[depth + 1][unit]}: {weight:g}",
                )
                shapes.append(line)
    for depth, names in enumerate(layers):
        for unit, name in enumerate(names):
            x, y = centre(depth, unit)
            shapes.append(h.circle(cx=x, cy=y, r="6", data_tip=name))
    about = f"A network with layers of {', '.join(str(len(names)) for names in layers)} nodes"
    headings = ("Inputs", "Hidden layer" + "s" * (last > 2), "Output")
    return h.div(".neural-net", style=f"--units:{max(map(len, layers))}")[
        (h.span(".heading")[heading] for heading in headings),
        h.ol[(h.li[breakable(name)] for name in layers[0])],
        h.div[h.svg(role="img", aria_label=about)[shapes]],
        h.ol[(h.li[breakable(name)] for name in layers[-1])],
    ]
