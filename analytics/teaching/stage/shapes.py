"""Simulated points on the plane, which runs from -3 to 3 each way.

A shape takes a generator, a number of points and a noise from 0 to 1. It gives x, y and class.
"""

from collections.abc import Callable

import numpy as np
from numpy.random import Generator

from analytics.arrays import Floats, Ints

Shaped = tuple[Floats, Floats, Ints]
Shape = Callable[[Generator, int, float], Shaped]


def blobs(random: Generator, n: int, noise: float) -> Shaped:
    label = np.arange(n) % 2
    x, y = random.normal(np.outer([1.1, 0.8], 2 * label - 1), 0.35 + noise, (2, n))
    return x, y, label


def ring(random: Generator, n: int, noise: float) -> Shaped:
    label = np.arange(n) % 2
    radius = np.where(label, 1.15 * np.sqrt(random.random(n)), random.uniform(1.75, 2.4, n))
    return _blurred(random, radius, random.uniform(0, 2 * np.pi, n), 0.9 * noise, label)


def xor(random: Generator, n: int, noise: float) -> Shaped:
    label, corner = np.arange(n) % 2, 2 * (np.arange(n) // 2 % 2) - 1
    x, y = random.uniform(0.25, 2.4, (2, n)) * [corner, corner * (2 * label - 1)]
    return x + random.normal(0, noise, n), y + random.normal(0, noise, n), label


def spiral(random: Generator, n: int, noise: float) -> Shaped:
    label, along = np.arange(n) % 2, np.sqrt(random.uniform(0.02, 1, n))
    return _blurred(random, 2.7 * along, np.pi * (2.5 * along + label), 0.5 * noise, label)


def _blurred(random: Generator, radius: Floats, angle: Floats, blur: float, label: Ints) -> Shaped:
    x, y = random.normal([radius * np.cos(angle), radius * np.sin(angle)], blur)
    return x, y, label


def curve(height: Callable[[Floats], Floats]) -> Shape:
    """Points scattered above and below a curve."""

    def scatter(random: Generator, n: int, noise: float) -> Shaped:
        x = random.uniform(-2.6, 2.6, n)
        return x, random.normal(height(x), 1.5 * noise), np.zeros(n, np.int64)

    return scatter


TWO_CLASSES: dict[str, Shape] = {"Blobs": blobs, "Ring": ring, "XOR": xor, "Spiral": spiral}
CURVES: dict[str, Shape] = {
    "Line": curve(lambda x: 0.6 * x),
    "Bend": curve(lambda x: 1.4 - 0.4 * (x - 0.4) ** 2),
    "Wave": curve(lambda x: 1.5 * np.sin(1.4 * x)),
    "Step": curve(lambda x: np.where(x > 0.4, 1.2, -1.0)),
}
