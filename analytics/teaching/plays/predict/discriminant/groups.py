"""What the plays on discriminant analysis share: two classes, their centroids and their spreads."""

from functools import cached_property
from typing import Any

import numpy as np
from numpy.random import Generator

from analytics.arrays import Floats
from analytics.teaching.stage.marks import Boxes, Dots, Mark, Polyline
from analytics.teaching.stage.point_plays import TwoClassPlay
from analytics.teaching.stage.shapes import TWO_CLASSES, Shaped
from analytics.teaching.textbook.predict.discriminant import group_means, variation

TURN = np.linspace(0, 2 * np.pi, 61)
CIRCLE = np.array([np.cos(TURN), np.sin(TURN)])


def slanted(random: Generator, n: int, noise: float) -> Shaped:
    """The classes differ only across, but within each the two fields rise together."""
    label, shared = np.arange(n) % 2, random.normal(0, 1, n)
    x, y = random.normal(shared, 0.12 + 0.8 * noise, (2, n))
    return x + 1.4 * label - 0.7, y, label


def unequal(random: Generator, n: int, noise: float) -> Shaped:
    """One class is tight. The other is wide enough to lie on both sides of it."""
    label = np.arange(n) % 2
    x, y = random.normal(
        np.outer([0.9, 0.6], label - 0.6), np.where(label, 1.5, 0.12 + 0.5 * noise)
    )
    return x, y, label


class CentroidPlay(TwoClassPlay):
    shapes = {"Slanted": slanted, "Unequal": unequal, **TWO_CLASSES}

    @cached_property
    def centroids(self) -> Floats:
        return group_means(self.cloud.xy, self.cloud.labels)

    @cached_property
    def covariances(self) -> list[Floats]:
        return [np.cov(self.cloud.xy[self.cloud.labels == label].T) for label in (0, 1)]

    @cached_property
    def pooled(self) -> Floats:
        """The one covariance matrix that both classes are taken to have."""
        return variation(self.cloud.xy, self.cloud.labels)[1] / (len(self.cloud) - 2)

    def lack(self) -> str:
        if lack := super().lack():
            return lack
        if np.linalg.eigvalsh(self.covariances).min() < 1e-5:
            return "Spread the points of each class out, so that they do not lie along one line."
        is_alike = np.ptp(self.centroids, axis=0).max() < 1e-3
        return "The two classes have the same centroid. Move a point." if is_alike else ""

    def centroid_marks(self) -> list[Mark]:
        x, y = self.centroids.T
        return [Dots(x, y, size=2.9, colour=[0, 1]), Dots(x, y, size=0.9, colour="ink")]

    def ellipse(self, label: int, covariance: Floats, radius: float) -> Polyline:
        """The places that are this many standard deviations from a class's centroid."""
        x, y = self.centroids[label, :, None] + radius * np.linalg.cholesky(covariance) @ CIRCLE
        return Polyline(x, y, colour=label)

    def histograms(self, scores: Floats, edges: Floats, sizes: Any = (1, 1)) -> list[Mark]:
        """Each class's scores, as bars whose areas add up to its size."""
        marks: list[Mark] = []
        for label, size in enumerate(sizes):
            own = scores[self.cloud.labels == label].clip(edges[0], edges[-1])
            heights = size * np.histogram(own, edges, density=True)[0]
            marks.append(Boxes(edges[:-1], 0, edges[1:], heights, colour=label, opacity=0.45))
        return marks

    def in_build(self) -> tuple[str, dict[str, Any]]:
        return "discriminant", {}
