"""A territorial map: the class that a discriminant analysis predicts at each point of a plane."""

from typing import Any

import htpy as h

from components.report.markup import colour

WIDTH, HEIGHT, MARGIN = 760, 290, 40


def draw(data: dict[str, Any]) -> h.Node:
    (left, bottom), (right, top), (across, down) = data["low"], data["high"], data["grid"]

    def x(value: float) -> str:
        return f"{(value - left) / (right - left) * WIDTH:.1f}"

    def y(value: float) -> str:
        return f"{(top - value) / (top - bottom) * HEIGHT:.1f}"

    outlines = [""] * len(data["labels"])
    for line, start, length, group in data["runs"]:
        outlines[group] += f"M{start} {line}h{length}v1h-{length}z"
    box = f"{-MARGIN} -8 {WIDTH + MARGIN + 10} {HEIGHT + MARGIN + 8}"
    return h.svg(".territories", viewBox=box, role="img", aria_label="Territorial map")[
        h.g(".land", transform=f"scale({WIDTH / across} {HEIGHT / down})")[
            (
                h.path(d=outline, fill=colour(group))[h.title[label]]
                for group, (label, outline) in enumerate(zip(data["labels"], outlines, strict=True))
            )
        ],
        (h.text(x=x(tick), y=HEIGHT + 15)[str(tick)] for tick in _ticks(left, right)),
        (h.text(x=-12, y=y(tick), dy=4)[str(tick)] for tick in _ticks(bottom, top)),
        h.text(x=WIDTH // 2, y=HEIGHT + 34)["Function 1"],
        h.text(transform=f"translate(-28 {HEIGHT // 2}) rotate(-90)")["Function 2"],
        (
            h.g(".centroid", transform=f"translate({x(centroid[0])} {y(centroid[1])})")[
                h.path(d="M0-8 8 0 0 8-8 0z", fill=colour(group)), h.text(y=-13)[label]
            ]
            for group, (label, centroid) in enumerate(
                zip(data["labels"], data["centroids"], strict=True)
            )
        ),
    ]


def _ticks(low: float, high: float) -> range:
    return range(int(low), int(high) + 1, int(high - low) // 12 + 1)
