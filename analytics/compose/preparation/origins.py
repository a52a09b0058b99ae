"""A field added from a model keeps its values, whatever the target and the partition become."""

from abc import abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from pydantic import ValidationError

from analytics.arrays import Ints
from analytics.base.partition import TRAIN, UNUSED
from analytics.base.report import Report
from analytics.base.step import Learned, ModelStep, Recipe
from analytics.compose.run import Source, Spec
from analytics.dataset.dataset import Dataset
from analytics.errors import explained
from analytics.prepare.columns import retire


class Origin(Spec):
    """How the data was set up when a model was shown. The steps before its own are its recipe."""

    source: Source
    target: str | None = None
    seed: int = 0

    @classmethod
    def parse(cls, stored: Mapping[str, Any]) -> Self:
        with explained((ValidationError,), "Its origin cannot be read. Add the step again."):
            return cls.model_validate(stored)

    def stored(self) -> dict[str, Any]:
        bare = self.but(source=self.source.but(data="", recipe=()))
        return bare.model_dump(mode="json", exclude_defaults=True)


class RunStep(ModelStep):
    """Its model predicts a target, and is repeated by fitting its whole Run again."""

    @abstractmethod
    def repeat(self, source: Source, raw: Dataset) -> Learned: ...


@dataclass(frozen=True, eq=False)
class AsShown(Learned):
    """Makes a step's fields from the raw rows, by the recipe as it was learned for the model shown."""

    recipe: Recipe  # which ends in the step itself
    names: tuple[str, ...]
    retired: Mapping[str, str]  # the inputs that the new fields take over from, and why
    parts: Ints  # of every row of the table, for that model

    def has_seen_held_out(self, parts: Ints) -> bool:
        """Whether any row is held further out by `parts` than it was for the model."""
        return bool(np.any((self.parts != UNUSED) & (parts > np.maximum(self.parts, TRAIN))))

    def replay(self, data: Dataset, raw: Dataset) -> Dataset:
        return self._add(data, self._made(raw))

    def look_up(self, rows: Dataset, table: Dataset) -> Dataset:
        """`replay`, for some rows of the table that the recipe is learning from."""
        return self._add(rows, self.fields_of(rows, table))

    def fields_of(self, rows: Dataset, table: Dataset) -> Dataset:
        """The new fields alone, for some rows of that table."""
        return self._made(table).take(np.asarray(rows.frame.index))

    def _made(self, raw: Dataset) -> Dataset:
        def make() -> Dataset:
            made = self.recipe.transform(raw)
            return made.select(name for name in self.names if name in made.fields)

        return raw.remembered(self, make)  # or each such step would double the work of the next

    def _add(self, data: Dataset, made: Dataset) -> Dataset:
        for name, why in self.retired.items() if made.fields else ():
            data = retire(data, [name], why)
        return data.assign_all([(field, made.column(name)) for name, field in made.fields.items()])

    def transform(self, data: Dataset) -> Dataset:
        return self.recipe.steps[-1].transform(data)

    def resample(self, train: Dataset) -> Ints:
        return self.recipe.steps[-1].resample(train)

    def describe(self) -> Report:
        return self.recipe.steps[-1].describe()
