"""For each field, a strip of dots that pile up where many rows have much the same Shapley value."""

from collections import Counter
from math import floor, log10
from typing import Any

import htpy as h

from analytics.words import number
from components.report.markup import GREY, colour, colour_style, term

HEIGHT, RADIUS = 44, 2.6  # pixels
PILES = 70  # across the width
CATEGORY_COLOURS = (0, 1, 2, 3, 6, 8)  # those of the palette that differ most as small dots
LOW, HIGH = colour(0), colour(1)


def draw(data: dict[str, Any]) -> h.Node:
    values = [0, *(value for swarm in data["swarms"] for value in swarm["values"])]
    low, high = min(values), max(values)

    def place(value: float) -> float:
        return 2 + 96 * (value - low) / (high - low)

    ticks = _ticks(low, high)
    lines = [
        h.line(x1=(x := f"{place(tick):.2f}%"), x2=x, y2="100%", class_={"zero": not tick})
        for tick in ticks
    ]
    labels = (
        h.span(style=f"left:{place(tick):.2f}%")[
            f"{'+' * (tick > 0)}{number(tick)}".replace("-", "−")
        ]
        for tick in ticks
    )
    strips = (
        h.div(".swarm")[
            h.div[h.strong[swarm["name"]], h.div(".legend")[_key(swarm)]],
            h.svg(height=str(HEIGHT), role="img", aria_label=_summary(swarm))[
                lines, _dots(swarm, [*map(place, swarm["values"])])
            ],
        ]
        for swarm in data["swarms"]
    )
    axis = h.div(".swarm.axis")[
        h.div, h.div[h.div(".ticks")[labels], term("Shapley value"), f": {data['unit'].lower()}"]
    ]
    return h.div(".beeswarm", style=f"--low:{LOW};--high:{HIGH}")[strips, axis]


def _ticks(low: float, high: float) -> list[float]:
    """At most seven round values, with zero among them."""
    power = 10.0 ** floor(log10((high - low) / 5))
    step = next(size * power for size in (1, 2, 5, 10) if (high - low) / (size * power) <= 6.5)
    return [index * step for index in range(-floor(-low / step), floor(high / step) + 1)]


def _dots(swarm: dict[str, Any], places: list[float]) -> h.Node:
    piles = [round(x * PILES / 100) for x in places]
    sizes, placed = Counter(piles), Counter[int]()
    dots = []
    for index, (x, pile, fill) in enumerate(zip(places, piles, _fills(swarm), strict=True)):
        gap = min(RADIUS, (HEIGHT - 4 * RADIUS) / sizes[pile])  # a tall pile is squeezed to fit
        placed[pile] += 1
        y = HEIGHT / 2 + gap * (placed[pile] // 2) * (-1) ** placed[pile]
        about = f"Row {swarm['rows'][index]:,}: {swarm['texts'][index]}"
        dot = h.circle(cx=f"{x:.2f}%", cy=f"{y:.1f}", r=str(RADIUS), style=f"fill:{fill}")
        dots.append(dot[h.title[about]])
    return dots


def _fills(swarm: dict[str, Any]) -> list[str]:
    if "colours" in swarm:
        return [GREY if key is None else colour(CATEGORY_COLOURS[key]) for key in swarm["colours"]]
    # Round the colour wheel, since a straight mixture would pass through the grey of a missing value.
    return [
        GREY if shade is None else f"color-mix(in oklch increasing hue,{LOW},{HIGH} {shade:.0%})"
        for shade in swarm["shades"]
    ]


def _key(swarm: dict[str, Any]) -> h.Node:
    grey = bool(swarm["grey"]) and h.span(".key", style=f"--colour:{GREY}")[swarm["grey"]]
    if "keys" in swarm:
        pairs = zip(swarm["keys"], CATEGORY_COLOURS, strict=False)
        return [[h.span(".key", style=colour_style(index))[key] for key, index in pairs], grey]
    lowest, highest = swarm["ends"]
    return [h.span[lowest, h.span(".ramp"), highest], grey]


def _summary(swarm: dict[str, Any]) -> str:
    values, texts = swarm["values"], swarm["texts"]
    lowest, highest = (values.index(end(values)) for end in (min, max))
    return (
        f"From {number(values[lowest], 2)} where {swarm['name']} is {texts[lowest]}, "
        f"to {number(values[highest], 2)} where it is {texts[highest]}"
    )
