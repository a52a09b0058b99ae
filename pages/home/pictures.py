"""A sketch of each lesson's own kind of picture, as a few SVG paths on a canvas of 160 by 80.

A stroke has classes, which `navigation.css` draws: a colour (blue, orange, green, else the text's)
and a manner (dots, nodes, bars, area, faint, dashed, else a line).
"""

from collections.abc import Callable, Iterable, Sequence
from functools import cache
from math import cos, exp, radians, sin
from random import Random

import htpy as h
from markupsafe import Markup

Point = tuple[float, float]
Strokes = list[tuple[str, str]]  # classes, and a path's data
AXES = ("faint", "M14 8V72H148")


def dots(points: Iterable[Point]) -> str:
    """A line of no length, with round ends, is a dot."""
    return "".join(f"M{x:.0f} {y:.0f}h0" for x, y in points)


def cloud(x: int, y: int, long: int, wide: int, angle: int = 0, n: int = 14) -> str:
    """Dots that fill an ellipse, as a sunflower's seeds do, with a little noise."""
    random, c, s = Random(x * y), cos(radians(angle)), sin(radians(angle))
    spiral = [(((k + 0.5) / n) ** 0.6, 2.4 * k + random.uniform(-0.5, 0.5)) for k in range(n)]
    offsets = [(long * r * cos(turn), wide * r * sin(turn)) for r, turn in spiral]
    return dots((x + c * u + s * v, y - s * u + c * v) for u, v in offsets)


def curve(y: Callable[[int], float], start: int, end: int) -> str:
    return "M" + " ".join(f"{x} {y(x):.1f}" for x in range(start, end + 1, 2))


def links(these: Sequence[Point], those: Sequence[Point]) -> str:
    return "".join(f"M{x} {y}L{u} {v}" for x, y in these for u, v in those)


def _season(x: int) -> float:
    return 62 - 0.25 * x + 8 * sin(x / 3.8)


def _network() -> Strokes:
    inputs, hidden, outputs = (
        [(x, 40 + 18 * k - 9 * (n - 1)) for k in range(n)] for x, n in ((30, 3), (80, 4), (130, 2))
    )
    return [
        ("faint", links(inputs, hidden) + links(hidden, outputs)),
        ("blue nodes", dots(inputs)),
        ("green nodes", dots(hidden)),
        ("orange nodes", dots(outputs)),
    ]


def _forest() -> Strokes:
    roots = (32, 80, 128)
    branches = "".join(f"M{x - 13} 26L{x} 10l13 16m-8 15l8 -15l8 15" for x in roots)
    return [
        ("", branches),
        ("faint dashed", "M34 48L80 68L126 48M80 46V68"),
        ("blue dots large", "M19 26h0M53 41h0M85 41h0M115 26h0M133 41h0"),
        ("orange dots large", "M37 41h0M67 26h0M101 41h0M149 41h0"),
        ("blue nodes", "M80 68h0"),
    ]


# fmt: off
PICTURES: dict[str, Strokes] = {
    "prepare": [
        ("orange bars", "M14 68V14M24 68V38M34 68V54M44 68V62M54 68V65"), ("", "M68 40h16m-5 -5l5 5l-5 5"),
        ("blue bars", "M100 68V56M110 68V36M120 68V20M130 68V34M140 68V57"), ("faint", "M8 69H62M93 69H148"),
    ],
    "regression": [AXES, ("blue dots", cloud(82, 39, 62, 15, 21, 26)), ("orange", "M20 63L144 15")],
    "logistic": [
        ("faint dashed", "M14 40H146"), ("", curve(lambda x: 64 - 48 / (1 + exp(8 - x / 10)), 14, 146)),
        ("blue dots", dots((x, 71) for x in (16, 24, 35, 42, 51, 63, 72, 92))),
        ("orange dots", dots((x, 9) for x in (68, 86, 97, 108, 115, 126, 135, 144))),
    ],
    "trees": [
        ("", "M80 12V24M46 38V24H114V38M46 38V50M28 66V50H64V66M114 38V50M96 66V50H132V66"),
        ("green nodes", "M80 12h0M46 38h0M114 38h0"),
        ("blue nodes", "M28 66h0M96 66h0"), ("orange nodes", "M64 66h0M132 66h0"),
    ],
    "decision-list": [
        ("", "M22 14V66h12M22 14h12M22 31h12M22 48h12"),
        ("orange bars", "M42 14h86M42 31h66M42 48h46M42 66h12"),
        ("blue bars", "M129 14h13M109 31h33M89 48h53M55 66h87"),
    ],
    "neighbours": [
        ("green area", "M56 40a24 24 0 1 0 48 0a24 24 0 1 0 -48 0"),
        ("faint", links([(80, 40)], [(64, 32), (70, 55), (78, 22), (97, 33), (94, 53)])),
        ("blue dots", cloud(34, 40, 18, 28, 0, 10) + "M64 32h0M70 55h0M78 22h0"),
        ("orange dots", cloud(126, 40, 18, 28, 0, 10) + "M97 33h0M94 53h0"), ("dots large", "M80 40h0"),
    ],
    "discriminant": [
        ("blue area", curve(lambda x: 72 - 26 * exp(-(((x - 56) / 20) ** 2)), 12, 100)),
        ("orange area", curve(lambda x: 72 - 26 * exp(-(((x - 104) / 20) ** 2)), 60, 148)),
        ("blue dots", cloud(54, 24, 22, 13, 30)), ("orange dots", cloud(106, 24, 22, 13, 30)),
        ("dashed", "M80 6V72"),
    ],
    "bayes-nets": [
        ("", "M72 18L37 52m1 -6l-1 6l6 -1M80 22V51m-4 -4l4 4l4 -4M88 18L123 52m-6 -1l6 1l-1 -6"),
        ("", "M40 61H70m-4 -4l4 4l-4 4M90 61H120m-4 -4l4 4l-4 4"),
        ("orange nodes", "M80 13h0"), ("blue nodes", "M30 61h0M80 61h0M130 61h0"),
    ],
    "svm": [
        ("green area", "M50 6H78L110 74H82Z"), ("faint dashed", "M50 6L82 74M78 6L110 74"),
        ("", "M64 6L96 74"),
        ("blue dots", cloud(36, 46, 24, 19, -50, 12)), ("orange dots", cloud(124, 34, 24, 19, -50, 12)),
        ("blue dots large", "M59 25h0M74 57h0"), ("orange dots large", "M94 40h0"),
    ],
    "neural-nets": _network(),
    "evaluation": [
        AXES, ("blue area", "M14 72C16 20 50 10 148 8V72Z"), ("faint dashed", "M14 72L148 8"),
        ("orange", "M14 72C34 36 80 20 148 8"), ("blue", "M14 72C16 20 50 10 148 8"),
    ],
    "ensembles": _forest(),
    "auto-models": [
        ("faint", "M22 6V74"), ("orange bars", "M23 14h104"),
        ("blue bars", "M23 27h92M23 40h84M23 53h62M23 66h40"), ("green", "M134 14l4 5l8 -10"),
    ],
    "explaining": [
        ("faint", "M40 6V74M96 14V31M124 31V48M102 48V66"), ("orange bars", "M40 14H96M96 31h28"),
        ("blue bars", "M124 48H102"), ("green bars", "M40 66H102"),
    ],
    "clusters": [
        ("blue dots", cloud(36, 28, 22, 17)), ("orange dots", cloud(80, 56, 22, 15)),
        ("green dots", cloud(124, 27, 21, 17)), ("", "".join(
            f"M{x - 4} {y - 4}l8 8m0 -8l-8 8" for x, y in ((36, 28), (80, 56), (124, 27)))),
    ],
    "pca": [
        ("blue dots", cloud(80, 42, 60, 19, 20, 32)),
        ("orange", "M80 42L140 20m-8 -1l8 1l-5 6M80 42L71 17m-2 7l2 -7l6 4"),
    ],
    "baskets": [
        ("faint", "M30 20L34 62L82 42L76 12L30 20M126 64L132 18M82 42L126 64"),
        ("green", "M30 20L82 42L132 18M34 62L82 42"),
        ("blue nodes", "M30 20h0M34 62h0M82 42h0"), ("orange nodes", "M132 18h0"),
        ("blue dots large", "M76 12h0M126 64h0"),
    ],
    "time-series": [
        AXES, ("orange area", "M104 32L148 6V46L104 46Z"),
        ("blue", curve(_season, 16, 104)), ("orange", curve(_season, 104, 148)),
    ],
    "cox": [
        AXES, ("blue", "M14 10h20v4h22v5h18v4h26v6h22v4h26"),
        ("orange", "M14 10h9v9h12v10h14v8h14v9h20v7h26v6h20v4h19"),
    ],
}
# fmt: on


@cache
def picture(slug: str) -> Markup:
    """A lesson with no picture of its own gets a plain scatter plot."""
    strokes = PICTURES.get(slug, [AXES, ("blue dots", cloud(82, 39, 55, 25, n=24))])
    paths = [h.Element("path")(class_=classes or None, d=data) for classes, data in strokes]
    return Markup(h.svg(".sketch", viewBox="0 0 160 80", aria_hidden="true")[paths])
