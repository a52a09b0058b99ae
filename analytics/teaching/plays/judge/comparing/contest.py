"""The three methods that are compared, and what the plays that compare them share."""

from functools import partial
from typing import Any, NamedTuple

import numpy as np

from analytics.arrays import Floats, Ints, Mask
from analytics.base.model import Model
from analytics.teaching.stage.clouds import Cloud, predicted_classes, trained
from analytics.teaching.stage.layers import GRID, regions
from analytics.teaching.stage.marks import Dots, Mark
from analytics.teaching.stage.point_plays import Noise, PointPlay, SampleNumber, TwoClassPlay
from analytics.teaching.textbook.judge.cross_validation import cross_validate, deal

FOLDS = 5


class Contestant(NamedTuple):
    name: str
    colour: int
    method: str
    options: dict[str, Any]

    def fit(self, x: Floats, y: Ints) -> Model:
        return trained(self.method, x, y, **self.options)

    def learn(self, x: Floats, y: Ints) -> partial[Ints]:
        return partial(predicted_classes, self.fit(x, y))

    def fold_scores(self, cloud: Cloud, folds: int = FOLDS, shuffle: int = 0) -> Floats:
        dealt = deal(cloud.labels, folds, shuffle)
        return np.array(list(cross_validate(cloud.xy, cloud.labels, dealt, self.learn)))

    def chances(self, cloud: Cloud) -> Floats:
        """Class 1's probability all over the plane, by a model of these points."""
        return self.fit(cloud.xy, cloud.labels).estimate(GRID)[:, 1]


def tree(depth: int) -> Contestant:
    limits = {"min_parent": 0, "min_child": 0, "prune": False, "surrogates": 0}
    return Contestant("Tree", 3, "cart", {"max_depth": depth, **limits})


CONTESTANTS = (
    Contestant("Logistic", 2, "logistic", {}),
    tree(3),
    Contestant("Neighbours", 6, "knn", {"k": 5}),
)


class ContestPlay(PointPlay):
    """It needs no new rows, since it holds out some of those on show."""

    simulated = TwoClassPlay.simulated
    fewest = 6
    noise: Noise = 0.8
    sample: SampleNumber = 6

    def held_out_marks(self, contestant: Contestant, held: Mask) -> list[Mark]:
        """A model of the other rows, with the held ones hollow, and ringed if it gets them wrong."""
        cloud = self.cloud
        model = contestant.fit(cloud.xy[~held], cloud.labels[~held])
        wrong = cloud.take(held & (predicted_classes(model, cloud.xy) != cloud.labels))
        return [
            *regions(model.estimate(GRID)[:, 1]),
            Dots(cloud.x, cloud.y, colour=cloud.labels, hollow=held, size=np.where(held, 1.3, 0.9)),
            Dots(wrong.x, wrong.y, colour="bad", size=2.5, hollow=True, symbol="circle"),
        ]


def floor_of(scores: Floats) -> float:
    """Where an axis of accuracy starts: at a half, unless a score is lower."""
    return 0.48 if scores.min() >= 0.5 else -0.03
