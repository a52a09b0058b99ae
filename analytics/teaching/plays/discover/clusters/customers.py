"""The points that the plays on clusters share, and the territories of centres among them."""

import numpy as np
from numpy.random import Generator

from analytics.arrays import Floats
from analytics.teaching.stage.clouds import EDGE
from analytics.teaching.stage.marks import Area, Dots, Mark, Polyline
from analytics.teaching.stage.point_plays import PointPlay
from analytics.teaching.stage.shapes import Shaped, blobs, spiral

GROUPS = np.array([[-1.8, -1.5], [-1.6, 1.5], [1.2, 1.7], [1.8, -0.9]])
GOLDEN_ANGLE = np.pi * (3 - np.sqrt(5))  # steps of it leave no wide gap round a circle


def four_groups(random: Generator, n: int, noise: float) -> Shaped:
    x, y = random.normal(GROUPS[np.arange(n) % 4], 0.15 + 0.8 * noise).T
    return x, y, np.zeros(n, np.int64)


def even_scatter(random: Generator, n: int, noise: float) -> Shaped:
    """In a disc, since the corners of a square would make an elbow at four clusters."""
    radius, angle = 2.9 * np.sqrt(random.random(n)), GOLDEN_ANGLE * np.arange(n)
    return radius * np.cos(angle), radius * np.sin(angle), np.zeros(n, np.int64)


def ring_and_core(random: Generator, n: int, noise: float) -> Shaped:
    in_core = np.arange(n) % 4 == 0
    radius = np.where(in_core, 0.6 * np.sqrt(random.random(n)), 2.3)
    angle = GOLDEN_ANGLE * np.where(in_core, in_core.cumsum(), (~in_core).cumsum())
    x, y = random.normal([radius * np.cos(angle), radius * np.sin(angle)], 0.4 * noise)
    return x, y, np.zeros(n, np.int64)


class ClusterPlay(PointPlay):
    shapes = {
        "Four groups": four_groups,
        "Even": even_scatter,
        "Blobs": blobs,
        "Ring": ring_and_core,
        "Spiral": spiral,
    }


def centre_marks(centres: Floats) -> list[Mark]:
    """Large dots with dark rims."""
    x, y = centres.T
    return [
        Dots(x, y, size=2.5, symbol="circle", glide=True),
        Dots(x, y, size=1.8, symbol="circle", colour=np.arange(len(x)), glide=True),
    ]


def territories(centres: Floats) -> list[Mark]:
    """For each centre, the part of the plane that is nearer to it than to any other."""
    marks: list[Mark] = []
    for colour, centre in enumerate(centres):
        corners = EDGE * np.array([[-1.0, -1], [1, -1], [1, 1], [-1, 1]])
        for other in centres:
            corners = _clipped(corners, (corners - (centre + other) / 2) @ (other - centre))
        x, y = np.vstack([corners, corners[:1]]).T
        marks += [
            Area(x, y, colour=colour, opacity=0.13),
            Polyline(x, y, colour="muted", width=0.6),
        ]
    return marks


def _clipped(corners: Floats, beyond: Floats) -> Floats:
    """The part of a polygon on one side of a line, given how far beyond it each corner is."""
    kept = []
    for this in range(len(corners)):
        last = this - 1
        if beyond[last] * beyond[this] < 0:
            share = beyond[last] / (beyond[last] - beyond[this])
            kept.append(corners[last] + share * (corners[this] - corners[last]))
        if beyond[this] <= 0:
            kept.append(corners[this])
    return np.reshape(kept, (-1, 2))
