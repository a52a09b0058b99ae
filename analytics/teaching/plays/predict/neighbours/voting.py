"""Plays on how neighbours vote, the regions that this makes, and the choice of k."""

from functools import cached_property
from typing import Any

import numpy as np

from analytics.arrays import Floats, Ints
from analytics.teaching.stage.clouds import EDGE, Cloud
from analytics.teaching.stage.code import lines_of
from analytics.teaching.stage.layers import (
    bar_chart,
    error_curves,
    grid,
    regions,
    shading,
    track,
)
from analytics.teaching.stage.marks import Dots, Handle, Mark, Polyline, Segments
from analytics.teaching.stage.pictures import Axis, Film, Panel, Picture
from analytics.teaching.stage.play import dragged, slider
from analytics.teaching.stage.point_plays import Noise, TwoClassPlay
from analytics.teaching.stage.shapes import TWO_CLASSES, ring
from analytics.teaching.textbook.predict.neighbours import nearest, squared_distances, vote
from analytics.words import count, percent

LARGEST_K = 99
SIDE, PATCH = 50, 5  # places along the map, and along the part of it that one frame adds
MAP = grid(SIDE)
TURN = np.linspace(0, 2 * np.pi, 73)
ERRORS, KNOB_HEIGHT = Axis(-0.08, 0.6, percent=True), -0.04


def k_slider(default: int) -> Any:
    return slider(default, "Neighbours (k)", "How many rows vote.", 1, LARGEST_K, 2)


class NeighbourPlay(TwoClassPlay):
    """It has a query: a new row that the student moves about."""

    shapes = {"Ring": ring, **TWO_CLASSES}
    noise: Noise = 0.6
    k: int = k_slider(5)
    query_x: float = dragged(0.7, -EDGE, EDGE)
    query_y: float = dragged(-1.7, -EDGE, EDGE)

    @property
    def voters(self) -> int:
        """k, or the largest odd number that there are rows for, so that no vote is tied."""
        return min(self.k, len(self.cloud) - 1 + len(self.cloud) % 2)

    @property
    def query(self) -> Floats:
        return np.array([self.query_x, self.query_y])

    def measured(self, xy: Floats) -> Floats:
        """Positions, in the units in which distances are measured."""
        return xy

    def neighbours(self, xy: Floats) -> Ints:
        distances = squared_distances(self.measured(xy), self.measured(self.cloud.xy))
        return nearest(distances, self.voters)

    def shares(self, xy: Floats) -> Floats:
        return vote(self.neighbours(xy), self.cloud.labels)

    def error(self, cloud: Cloud, neighbours: Ints) -> float:
        return float(np.mean((vote(neighbours, self.cloud.labels) > 0.5) != cloud.labels))

    def spokes(self, query: Floats, rows: Ints) -> list[Mark]:
        """The query joined to its neighbours, and all the points."""
        (x, y), near = query, self.cloud.take(rows)
        return [
            Segments(x, y, near.x, near.y, colour=near.labels, width=1.5),
            self.dots(),
            Dots(near.x, near.y, size=1.7, hollow=True, symbol="circle", opacity=0.6),
            Dots(x, y, size=1.6, symbol="square"),
        ]

    def reach(self, query: Floats, rows: Ints) -> Polyline:
        """The places that are as far from the query as its last neighbour is."""
        stretch = np.diff(self.measured(np.array([[0.0, 0], [1, 1]])), axis=0)[0]
        radius = np.linalg.norm(stretch * (self.cloud.xy[rows[-1]] - query))
        x, y = (query + radius * np.column_stack([np.cos(TURN), np.sin(TURN)]) / stretch).T
        return Polyline(x, y, width=1.2, dashed=True)

    def knob(self, rows: Ints) -> Handle:
        """The query, in the colour of its prediction."""
        (x, y), colour = self.query, self.winner(rows)
        return Handle(x, y, "The new row", colour=colour, sets_x="query_x", sets_y="query_y")

    def asking(self, rows: Ints) -> list[Mark]:
        return [self.reach(self.query, rows), *self.spokes(self.query, rows), self.knob(rows)]

    def winner(self, rows: Ints) -> int:
        return int(vote(rows[None], self.cloud.labels)[0] > 0.5)

    def verdict(self, rows: Ints) -> str:
        winner = self.winner(rows)
        votes = (self.cloud.labels[rows] == winner).sum()
        return (
            f"The new row is predicted to be “{self.fields.classes[winner]}”, "
            f"with {votes} of {count(len(rows), 'vote')}."
        )

    def tally(self, rows: Ints) -> Panel:
        votes = np.bincount(self.cloud.labels[rows], minlength=2)
        axis, texts = Axis(0, 1.15 * len(rows), whole=True), list(map(str, votes))
        return bar_chart("The vote", self.fields.classes, votes, axis, texts, [0, 1])

    def in_build(self) -> tuple[str, dict[str, Any]]:
        return "knn", {"k": self.k}


class MoveTheQuery(NeighbourPlay):
    def show(self) -> Picture:
        [rows] = self.neighbours(self.query[None])
        [squares] = squared_distances(self.query[None], self.cloud.xy)
        [shown] = nearest(squares[None], max(15, 2 * len(rows)))
        places, lengths = np.arange(1, len(shown) + 1), np.sqrt(squares[shown])
        style: Any = {
            "colour": self.cloud.labels[shown],
            "opacity": np.where(places <= len(rows), 1, 0.3),
        }
        marks: list[Mark] = [
            Segments(places, 0, places, lengths, width=2, **style),
            Dots(places, lengths, **style),
            Segments(len(rows) + 0.5, 0, len(rows) + 0.5, 4 * EDGE, width=1.2, dashed=True),
        ]
        across = Axis(0.3, len(shown) + 0.7, "Nearest first", whole=True)
        up = Axis(0, max(EDGE, 1.05 * lengths.max()), "Distance", ticks=[])
        panels = [
            self.plane("The rows", *self.asking(rows)),
            Panel("The closest rows", across, up, marks),
            self.tally(rows),
        ]
        figures = {"Prediction": self.fields.classes[self.winner(rows)]}
        layout = "AAAABBB;AAAABBB;AAAACCC"
        return Picture(panels, self.verdict(rows), figures, layout=layout, code=lines_of(nearest))


class MapTheVotes(NeighbourPlay):
    """The query goes to and fro over the plane, and leaves its predictions behind it."""

    k: int = k_slider(1)

    def show(self) -> Film:
        shares, patches = self.shares(MAP), SIDE // PATCH
        row, column = np.array(np.divmod(np.arange(len(MAP)), SIDE)) // PATCH
        due = 1 + row * patches + np.where(row % 2, patches - 1 - column, column)

        def frame(at: int) -> Picture:
            query = self.query if at == due.max() else MAP[due == max(at, 1)].mean(axis=0)
            [rows] = self.neighbours(query[None])
            marks = [
                shading((2 * shares - 1) * (due <= at)),
                self.reach(query, rows),
                *self.spokes(query, rows),
            ]
            caption, figures = self.verdict(rows), {"Mapped": f"{(due <= at).mean():.0%}"}
            if at == due.max():
                marks = [*regions(shares), *self.asking(rows)]
                caption = "Each place has the colour that a new row there would be given."
                wrong = self.error(self.cloud, self.neighbours(self.cloud.xy))
                figures["Wrong on training rows"] = percent(wrong)
                figures["Wrong on new rows"] = percent(
                    self.error(self.new, self.neighbours(self.new.xy))
                )
            panels = [self.plane("The predictions", *marks), self.tally(rows)]
            return Picture(panels, caption, figures, layout="AAAABBB;AAAA...", code=lines_of(vote))

        return Film(int(due.max()) + 1, frame, 15)


class ChangeK(NeighbourPlay):
    k: int = k_slider(1)

    @cached_property
    def errors(self) -> Floats:
        """On training and new rows, for each odd k up to the present one."""
        found = [(cloud, self.neighbours(cloud.xy)) for cloud in (self.cloud, self.new)]
        ks = range(1, self.voters + 1, 2)
        return np.array([[self.error(cloud, rows[:, :k]) for k in ks] for cloud, rows in found])

    def show(self) -> Picture:
        [rows], ks = self.neighbours(self.query[None]), np.arange(1, self.voters + 1, 2)
        training, new = self.errors
        knob = track("k", "Neighbours (k)", self.k, 1, LARGEST_K, KNOB_HEIGHT)
        axes = Axis(-4, LARGEST_K + 5, "Neighbours (k)"), ERRORS
        panels = [
            self.plane("The predictions", *regions(self.shares(MAP)), *self.asking(rows)),
            error_curves("Rows wrong", *axes, ks, (training, new), *knob),
        ]
        figures = {
            "k": str(self.voters),
            "Wrong on training rows": percent(training[-1]),
            "Wrong on new rows": percent(new[-1]),
        }
        caption = "Each place has the colour of its vote. The paler it is, the closer the vote."
        return Picture(panels, caption, figures, code=lines_of(vote))
