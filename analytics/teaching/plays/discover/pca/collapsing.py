"""Plays on what is kept and what is lost when one component stands for two fields."""

from dataclasses import replace

import numpy as np

from analytics.arrays import Floats
from analytics.teaching.plays.discover.pca.plane_axes import (
    FIRST,
    PUPIL,
    ComponentPlay,
    variance_bar,
)
from analytics.teaching.stage.clouds import Cloud
from analytics.teaching.stage.code import lines_of
from analytics.teaching.stage.marks import Dots, Mark
from analytics.teaching.stage.pictures import Film, Picture
from analytics.teaching.stage.play import Play, slider
from analytics.teaching.textbook.discover import pca
from analytics.words import percent

FRAMES = 40


def correlated(correlation: float) -> Floats:
    """Sixty rows of two standardised fields, with exactly this correlation."""
    z = pca.standardise(np.random.default_rng(4).normal(size=(60, 2)))
    x, other = pca.standardise(z @ pca.components(z)[1]).T
    return np.column_stack([x, correlation * x + np.sqrt(1 - correlation**2) * other])


class CollapseThePoints(ComponentPlay):
    def show(self) -> Film:
        return Film(FRAMES, lambda at: self.picture(at / (FRAMES - 1)), 30)

    def picture(self, progress: float, editable: bool = True) -> Picture:
        first, start = self.components[0], self.cloud.xy
        now = start + progress * (self.projected(first) - start)
        kept = now.var(axis=0).sum() / start.var(axis=0).sum()
        marks: list[Mark] = [
            self.line(first, FIRST, width=1.5),
            replace(self.dots(PUPIL, opacity=0.6), hollow=True),
            self.errors(now),
            Dots(now[:, 0], now[:, 1], colour=FIRST if progress == 1 else PUPIL, symbol="circle"),
        ]
        caption = "The green line is the first component. Each point moves straight towards it."
        if progress == 1:
            caption = "One score now stands for each point. The hollow dots show where they were."
        return Picture(
            [self.plane("The points", *marks, editable=editable), variance_bar(kept)],
            caption,
            {
                "Numbers for each point": "1" if progress == 1 else "2",
                "Variance kept": percent(kept),
            },
            layout="AAAA...;AAAABBB;AAAA...;AAAA...",
            code=lines_of(pca.components),
        )


class ChangeTheCorrelation(Play):
    correlation: float = slider(
        0.5, "Correlation", "How closely the two marks go together.", -0.95, 0.95, 0.05
    )

    def show(self) -> Film:
        xy = correlated(self.correlation)
        play = CollapseThePoints(points=Cloud(xy, np.zeros(len(xy), int)).points())
        return Film(FRAMES, lambda at: play.picture(at / (FRAMES - 1), editable=False), 30)
