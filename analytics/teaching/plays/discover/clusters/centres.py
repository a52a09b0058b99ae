"""Plays on k-means: its two steps, its start, and the number of its clusters."""

from functools import cached_property, lru_cache
from typing import Annotated, Any, NamedTuple

import numpy as np
from pydantic import Field

from analytics.arrays import Floats, Ints
from analytics.base.options import option
from analytics.methods.clusters.kmeans import best_centres
from analytics.methods.clusters.space import Silhouettes
from analytics.teaching.plays.discover.clusters.customers import (
    ClusterPlay,
    centre_marks,
    territories,
)
from analytics.teaching.stage.clouds import EDGE, Cloud, Point, Position
from analytics.teaching.stage.code import CodeLines, lines_of
from analytics.teaching.stage.layers import cursor
from analytics.teaching.stage.marks import Colour, Dots, Handle, Mark, Polyline, Segments
from analytics.teaching.stage.pictures import Axis, Film, Panel, Picture
from analytics.teaching.stage.play import slider
from analytics.teaching.textbook.discover import kmeans
from analytics.words import count, percent

MOST, TRIES = 8, 6  # clusters, and random starts for each number of them
WITHIN = "Within-cluster sum of squares"
UNNAMED = Axis(-EDGE, EDGE, ticks=[])
STARTS = (
    (-0.9, -0.2), (-0.5, 0.9), (0.3, 2.6), (-0.3, -2.4),
    (2.5, 0.5), (0.8, 0.0), (-2.6, 0.0), (2.0, -2.5),
)  # fmt: skip
Starts = Annotated[tuple[tuple[Position, Position], ...], Field(min_length=1, max_length=MOST)]


class Allocation(NamedTuple):
    xy: Floats
    clusters: Ints
    centres: Floats

    @property
    def share_within(self) -> float:
        """The sum of squares within the clusters, as a share of that about the mean."""
        within = ((self.xy - self.centres[self.clusters]) ** 2).sum()
        return float(within / (len(self.xy) * self.xy.var(axis=0).sum()))

    def marks(self) -> list[Mark]:
        (x, y), (to_x, to_y) = self.xy.T, self.centres[self.clusters].T
        spokes = Segments(x, y, to_x, to_y, colour=self.clusters, width=1, opacity=0.4, glide=True)
        return [spokes, Dots(x, y, colour=self.clusters), *centre_marks(self.centres)]


def _share_axis(highest: float) -> Axis:
    return Axis(0, 1.08 * highest, "Share of the total", percent=True)


class StepThroughKMeans(ClusterPlay):
    """Even frames give points to centres, and odd frames move the centres."""

    k: int = slider(4, "Clusters (k)", "The number of centres.", 2, MOST)
    starts: Starts = option(STARTS, "", "", widget="hidden")

    @cached_property
    def all_starts(self) -> Floats:
        """A lesson file need give only the first few."""
        return np.array([*self.starts, *STARTS[len(self.starts) :]], float)

    @cached_property
    def stages(self) -> list[Allocation]:
        xy, centres, stages = self.cloud.xy, self.all_starts[: self.k], []
        for clusters, moved, _ in kmeans.kmeans(xy, centres):
            stages += [Allocation(xy, clusters, centres), Allocation(xy, clusters, moved)]
            centres = moved
        return [*stages, stages[-1]]

    def show(self) -> Film:
        shares = [stage.share_within for stage in self.stages]
        steps = Axis(-0.5, max(len(shares), 12), "Step", whole=True)
        height = _share_axis(max(1, shares[0]))  # a start far from the points is over 100%

        def frame(at: int) -> Picture:
            marks = [*territories(self.stages[at - at % 2].centres), *self.trails(at)]
            marks += self.stages[at].marks()
            marks += [
                Handle(
                    x, y, f"Start {n + 1}", sets_x=f"starts.{n}.0", sets_y=f"starts.{n}.1", colour=n
                )
                for n, (x, y) in enumerate(self.all_starts[: self.k])
            ]
            curve = [Polyline(range(at + 1), shares[: at + 1]), cursor(at, shares[at])]
            panels = [self.plane("The clusters", *marks), Panel(WITHIN, steps, height, curve)]
            caption, code = self.account(at)
            figures = {"Step": str(at), WITHIN: percent(shares[at])}
            return Picture(panels, caption, figures, code=code)

        return Film(len(shares), frame, max(1, len(shares) / 15))

    def trails(self, at: int) -> list[Mark]:
        paths = np.transpose([stage.centres for stage in self.stages[: at + 1]], (1, 2, 0))
        return [Polyline(x, y, width=1.2, dashed=True) for x, y in paths]

    def account(self, at: int) -> tuple[str, CodeLines]:
        """What has just happened, and the lines that did it."""
        if at == 0:
            caption = (
                "Each point belongs to the nearest centre. The knobs are where the centres start."
            )
            return caption, lines_of(kmeans.kmeans, "clusters = nearest")
        if at % 2:
            caption = "Move: each centre goes to the mean of its points."
            return caption, lines_of(kmeans.kmeans, "centres = cluster_means")
        if changed := (self.stages[at].clusters != self.stages[at - 1].clusters).sum():
            caption = (
                f"Assign: each point takes the nearest centre. {count(changed, 'point')} changed."
            )
            return caption, lines_of(kmeans.kmeans, "previous, clusters")
        caption = "No point changes its centre, so k-means stops. Drag a knob to try another start."
        return caption, lines_of(kmeans.kmeans, "== previous", "return")

    def resolved(self) -> dict[str, Any]:
        return super().resolved() | {"starts": self.all_starts.tolist()}

    def in_build(self) -> tuple[str, dict[str, Any]]:
        return "kmeans", {"clusters": self.k}


@lru_cache(256)
def tightest(points: tuple[Point, ...], k: int) -> Allocation:
    """The best of several starts. Its centres are in order of direction, to steady the colours."""
    xy = np.ascontiguousarray(Cloud.of(points).xy)
    centres = best_centres(xy, np.ones(len(xy)), k, TRIES, 100, 0)
    centres = centres[np.arctan2(centres[:, 1], centres[:, 0]).argsort()]
    return Allocation(xy, kmeans.nearest_centres(xy, centres), centres)


class ChooseHowMany(ClusterPlay):
    k: int = slider(1, "Clusters (k)", "The number of centres.", 1, MOST)

    def show(self) -> Picture:
        even = ChooseHowMany(shape="Even").simulate(len(self.cloud), self.sample)
        legend: dict[str, Colour] = {"The points": "ink", "Even scatter": "bad"}
        ks, curves, drawn = range(1, self.k + 1), list[Mark](), []
        figures = {"Clusters (k)": str(self.k)}
        for (name, colour), cloud in zip(legend.items(), (self.cloud, even), strict=True):
            points = tuple(cloud.points())
            shares = [tightest(points, k).share_within for k in ks]
            xy, clusters, centres = tightest(points, self.k)
            curves += [
                Polyline(ks, shares, colour=colour, dashed=cloud is even),
                Dots(ks, shares, colour=colour),
            ]
            drawn.append([*territories(centres), Dots(xy[:, 0], xy[:, 1], colour=clusters)])
            silhouette = Silhouettes(xy, np.ones(len(xy)), 0).mean(clusters)
            figures[f"Silhouette of {name.lower()}"] = f"{silhouette:.2f}" if self.k > 1 else "none"
        knob = Handle(self.k, 1, "The number of clusters", sets_x="k", colour="accent")
        curves += [Segments(self.k, 0, self.k, 1, colour="accent", width=1), knob]
        across = Axis(
            0.5, MOST + 0.5, "Clusters (k)", ticks=[(k, str(k)) for k in range(1, MOST + 1)]
        )
        panels = [
            self.plane("The points", *drawn[0]),
            Panel(WITHIN, across, _share_axis(1), curves, legend=legend),
            Panel("Even scatter", UNNAMED, UNNAMED, drawn[1], square=True),
        ]
        caption = f"k-means was asked for {count(self.k, 'cluster')} in each set of points."
        return Picture(
            panels, caption, figures, layout="ABB;CBB", code=lines_of(kmeans.kmeans, "W = ")
        )
