"""A play on hierarchical clustering: the dendrogram grows as clusters join, and is then cut."""

from functools import lru_cache
from typing import Any, Literal

import numpy as np

from analytics.arrays import Floats, Ints
from analytics.base.options import option
from analytics.teaching.plays.discover.clusters.customers import ClusterPlay
from analytics.teaching.stage.clouds import Cloud, Point
from analytics.teaching.stage.code import lines_of
from analytics.teaching.stage.marks import Dots, Handle, Mark, Polyline, Segments
from analytics.teaching.stage.pictures import Axis, Film, Panel, Picture
from analytics.teaching.stage.play import dragged
from analytics.teaching.stage.point_plays import Size
from analytics.teaching.textbook.discover import agglomerative
from analytics.words import count

TOP = 1.1  # of the dendrogram's axis, on which the last join is at 1
LAST_JOINS = 10  # these always have a frame each


class JoinHistory:
    """Every join, as it is drawn. A cluster is known by its first row, and has that row's colour."""

    def __init__(self, xy: Floats, linkage: str) -> None:
        self.joins = joins = list(agglomerative.joins(xy, linkage))
        larger, smaller, highest = joins[-1]
        self.heights = np.array([distance for *_, distance in joins]) / highest
        self.places = np.argsort(larger + smaller)  # along the foot of the dendrogram
        # The clusters that last longest have the first colours.
        self.colours = np.argsort([larger[0], *(rows[0] for _, rows, _ in reversed(joins))])
        distances = np.linalg.norm(xy[:, None] - xy, axis=2)
        tips, brackets, links = [(place, 0.0) for place in self.places.tolist()], [], []
        for (a, b, _), height in zip(joins, self.heights, strict=True):
            (left, left_foot), (right, right_foot) = tips[a[0]], tips[b[0]]
            brackets.append(
                [(left, left_foot), (left, height), (right, height), (right, right_foot)]
            )
            tips[a[0]] = (left + right) / 2, height
            in_a, in_b = divmod(int(distances[a][:, b].argmin()), len(b))
            links.append(xy[[a[in_a], b[in_b]]])
        self.brackets, self.links = np.array(brackets), np.array(links)
        self.owners = np.array([rows[0] for rows, _, _ in joins])

    def clusters(self, done: int) -> Ints:
        """The cluster of each row, after so many joins."""
        clusters = np.arange(len(self.places))
        for larger, smaller, _ in self.joins[:done]:
            clusters[smaller] = larger[0]
        return clusters


@lru_cache(64)
def history_of(points: tuple[Point, ...], linkage: str) -> JoinHistory:
    return JoinHistory(Cloud.of(points).xy, linkage)


def _paths(paths: Floats, **style: Any) -> Polyline:
    """Many paths as one mark, with the pen lifted between them."""
    x, y = np.pad(paths, ((0, 0), (0, 1), (0, 0)), constant_values=np.nan).reshape(-1, 2).T
    return Polyline(x, y, **style)


class GrowADendrogram(ClusterPlay):
    """The last frame has the cut."""

    size: Size = 32
    linkage: Literal["single", "average", "complete", "ward"] = option(
        "ward", "Linkage", "How the distance between two clusters is measured."
    )
    cut: float = dragged(0.96, 0, TOP)

    def show(self) -> Film:
        history = history_of(tuple(self.cloud.points()), self.linkage)
        joins = len(history.joins)
        shown = sorted({*range(0, joins, max(1, joins // 16)), *range(joins + 1)[-LAST_JOINS:]})

        def frame(at: int) -> Picture:
            return self.growing(history, shown[at]) if at < len(shown) else self.when_cut(history)

        return Film(len(shown) + 1, frame, 3)

    def growing(self, history: JoinHistory, done: int) -> Picture:
        caption = (
            "Each point starts as a cluster of its own, with a place at the dendrogram's foot."
        )
        code = lines_of(agglomerative.joins, "clusters = {")
        if done:
            larger, smaller, _ = history.joins[done - 1]
            caption = (
                f"The nearest two clusters have made one of {len(larger + smaller)} points. "
                "That join is bold in both pictures."
            )
            code = lines_of(agglomerative.joins, "a, b = divmod", "yield")
        link, bracket = (
            _paths(paths[:done][-1:], width=3.5) for paths in (history.links, history.brackets)
        )
        panels = self.panels(history, done, [link], [bracket])
        return Picture(
            panels, caption, {"Clusters": str(len(self.cloud) - done)}, layout="AB", code=code
        )

    def when_cut(self, history: JoinHistory) -> Picture:
        done, n = int((history.heights <= self.cut).sum()), len(self.cloud)
        marks: list[Mark] = [
            _paths(history.brackets[done:], colour="muted", width=1.5),
            Segments(-n, self.cut, 2 * n, self.cut, colour="accent", dashed=True, width=2),
            Handle(0.97 * n, self.cut, "The cut", sets_y="cut", colour="accent"),
        ]
        largest = np.bincount(history.clusters(done)).max()
        figures = {"Clusters": str(n - done), "The largest": count(largest, "point")}
        caption = (
            f"The joins above the dashed cut are undone, which leaves {count(n - done, 'cluster')}."
        )
        panels, code = self.panels(history, done, [], marks), lines_of(agglomerative.after_joining)
        return Picture(panels, caption, figures, layout="AB", code=code)

    def panels(
        self, history: JoinHistory, done: int, on_plane: list[Mark], on_tree: list[Mark]
    ) -> list[Panel]:
        """Both pictures after so many joins, with more marks on top. Lone points are grey."""
        clusters, n = history.clusters(done), len(self.cloud)
        colours, alone = history.colours[clusters], np.bincount(clusters)[clusters] == 1
        joined = colours[history.owners[:done]]
        links, brackets = list[Mark](), list[Mark]()
        for colour in np.unique(joined).tolist():
            links.append(_paths(history.links[:done][joined == colour], colour=colour))
            brackets.append(_paths(history.brackets[:done][joined == colour], colour=colour))
        style: Any = {
            "colour": [
                "muted" if lone else own for lone, own in zip(alone, colours.tolist(), strict=True)
            ]
        }
        dots = Dots(self.cloud.x, self.cloud.y, **style)
        feet = Dots(history.places, 0, size=0.8, **style)
        across = Axis(-0.04 * n, 1.02 * n, "The points", ticks=[])
        up = Axis(-0.03, TOP, "Distance when joined", ticks=[])
        return [
            self.plane("The clusters", *links, *on_plane, dots),
            Panel("The dendrogram", across, up, [*brackets, feet, *on_tree]),
        ]
