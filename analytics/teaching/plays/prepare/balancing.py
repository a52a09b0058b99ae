"""A play on what repeating the rows of a rare class does to a model."""

import numpy as np
from numpy.random import Generator

from analytics.teaching.stage.clouds import trained
from analytics.teaching.stage.code import lines_of
from analytics.teaching.stage.layers import GRID, bar_chart, regions, share_axis
from analytics.teaching.stage.pictures import Picture
from analytics.teaching.stage.play import slider
from analytics.teaching.stage.point_plays import Size, TwoClassPlay, accuracy
from analytics.teaching.stage.shapes import Shaped
from analytics.teaching.textbook.prepare import recipe
from analytics.words import count, percent


def one_in_ten(random: Generator, n: int, noise: float) -> Shaped:
    label = 1 * (np.arange(n) % 10 == 0)
    x, y = random.normal(np.outer([-1.1, 1.2], label - 0.3), 0.7 + noise, (2, n))
    return x, y, label


class BalanceTheClasses(TwoClassPlay):
    shapes = {"One in ten": one_in_ten}
    size: Size = 200

    copies: int = slider(1, "Copies", "How often each row of the rarer class is used.", 1, 9)

    def show(self) -> Picture:
        rows = recipe.boost(self.cloud.labels, self.copies)
        used = self.cloud.take(rows)
        model, classes = trained("logistic", used.xy, used.labels), self.fields.classes
        sizes = np.ones(len(self.drawn))
        sizes[~self.held_out] = np.bincount(rows) ** 0.3
        found = [accuracy(model, self.new.take(self.new.labels == k)) for k in self.present]
        names, texts = [classes[k] for k in self.present], list(map(percent, found))
        axis = share_axis(1.35)
        marks = [*regions(model.estimate(GRID)[:, 1]), self.dots(size=sizes)]
        panels = [
            self.plane("The model", *marks),
            bar_chart("New rows that it gets right", names, found, axis, texts, self.present),
        ]
        first, second = np.bincount(used.labels)
        caption = (
            f"The model learns from {count(first, 'row')} of “{classes[0]}” and {second} of "
            f"“{classes[1]}”. The background colour is the class that it predicts."
        )
        figures = {"Accuracy on new rows": percent(accuracy(model, self.new))}
        return Picture(panels, caption, figures, code=lines_of(recipe.boost))

    @property
    def present(self) -> list[int]:
        """The classes that the new rows have."""
        return sorted(set(self.new.labels.tolist()))
