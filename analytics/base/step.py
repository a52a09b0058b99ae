"""A recipe is a list of steps, each learned from training rows and replayed on any others."""

from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from analytics.arrays import Ints, Mask
from analytics.base.options import Options
from analytics.base.report import Report
from analytics.dataset.dataset import Dataset


class Learned:
    """What a step learned. Each step overrides the parts that it needs."""

    def transform(self, data: Dataset) -> Dataset:
        """Change columns, giving a row for each row. Rows to be scored may have no target."""
        return data

    def keeps(self, data: Dataset) -> Mask:
        """Which rows take part at all, in training and in testing."""
        return np.ones(len(data), np.bool_)

    def resample(self, train: Dataset) -> Ints:
        """The positions of the training rows to learn from, perhaps with repeats."""
        return np.arange(len(train))

    def describe(self) -> Report:
        return Report()


class Step(Options):
    key: ClassVar[str]
    title: ClassVar[str]

    @abstractmethod
    def learn(self, train: Dataset, seed: int) -> Learned:
        """Learn from the training rows, in which the target has the role "target"."""


@dataclass(frozen=True)
class Recipe:
    steps: tuple[Learned, ...] = ()

    def transform(self, data: Dataset) -> Dataset:
        for step in self.steps:
            data = step.transform(data)
        return data


def learn_recipe(
    steps: Sequence[Step], data: Dataset, training: Mask, seed: int, target: str | None
) -> tuple[Recipe, Dataset, Dataset]:
    """The learned recipe, all the prepared rows, and the prepared rows to train on."""
    data = _with_target(data, target)
    train, learned = data.take(training), []
    for step in steps:
        result = step.learn(train, seed)
        train = train.take(result.keeps(train))
        train = _with_target(result.transform(train.take(result.resample(train))), target)
        data = _with_target(result.transform(data.take(result.keeps(data))), target)
        learned.append(result)
    return Recipe(tuple(learned)), data, train


def _with_target(data: Dataset, target: str | None) -> Dataset:
    """Give `target`, once it exists, the role. A former target does not become an input."""
    if target is None or target not in data.fields:
        return data
    for name in data.with_role("target"):
        data = data.edit(name, role="none")
    return data.edit(target, role="target")
