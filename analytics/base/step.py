"""A recipe is a list of steps, each learned from training rows and replayed on any others."""

from abc import abstractmethod
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, ClassVar, Literal, NamedTuple

import numpy as np

from analytics.arrays import Ints, Mask
from analytics.base.options import Options, option
from analytics.base.report import Report
from analytics.dataset.dataset import Dataset
from analytics.dataset.fields import Field
from analytics.errors import InputError
from analytics.pycode import NoCounterpart, Script
from analytics.words import listed

Group = Literal["Clean", "Transform", "Model"]
Lineage = Mapping[str, tuple[str, ...]]  # a field -> the fields that it is made from
INTO_TARGET = "goes into the target"  # the caveats of fields that would give the target away
FROM_TARGET = "is made from the target or its sources"
TOO_LATE = "holds events after the as-of date"
FROM_MODEL = "comes from a model"
OTHER_ANSWERS = "holds earlier rows' answers, so it needs a partition by the same date or group"


class Lookback(NamedTuple):
    """How a step makes fields from earlier rows."""

    sources: Mapping[str, str]  # a new field -> the field whose past alone it holds
    order: str
    by: tuple[str, ...]


class StepRows(NamedTuple):
    """The rows that a script holds, before or after a step."""

    data: Dataset  # with each training row as often as it trains
    train: Dataset
    is_sealed: bool = False  # whether `data` lacks the test rows


class Learned:
    """What a step learned. Each step overrides the parts that it needs."""

    def transform(self, data: Dataset) -> Dataset:
        """Change columns, giving a row for each row. Rows to be scored may have no target."""
        return data

    def replay(self, data: Dataset, raw: Dataset) -> Dataset:
        """`transform`, for a step that also needs the same rows as they were before the recipe."""
        return self.transform(data)

    def look_up(self, rows: Dataset, table: Dataset) -> Dataset:
        """`transform`, for some rows of the raw table that the recipe is learning from."""
        return self.transform(rows)

    def placed(self, earlier: "Recipe", table: Dataset) -> "Learned":
        """Give a step that reads other rows the steps before it, and the whole raw table."""
        return self

    def with_past(self, raw: Dataset) -> Dataset:
        """Raw rows with any fields that it takes from other rows, which `replay` then uses as given."""
        return raw

    def keeps(self, data: Dataset) -> Mask:
        """Which rows take part at all, in training and in testing."""
        return np.ones(len(data), np.bool_)

    def resample(self, train: Dataset) -> Ints:
        """The positions of the training rows to learn from, perhaps with repeats."""
        return np.arange(len(train))

    def needs_correction(self) -> str | None:
        """The field whose classes it resamples, if probabilities should be corrected for that."""
        return None

    def reads_indirectly(self) -> Collection[str]:
        """The fields that it reads as text, or only to put the rows in order."""
        return ()

    def might_have_made(self, name: str) -> bool:
        """Whether other training rows could have led it to make a field of this name."""
        return False

    def describe(self) -> Report:
        return Report()


class Step(Options):
    key: ClassVar[str]
    title: ClassVar[str]
    group: ClassVar[Group] = "Model"  # its place in the menu
    # Options that make it work on `compose.example`, for the contract tests.
    example: ClassVar[dict[str, Any]] = {}

    @abstractmethod
    def learn(self, train: Dataset, seed: int) -> Learned:
        """Learn from the training rows, in which the target has the role "target"."""

    def counterpart(self, code: Script, learned: Any, before: StepRows, after: StepRows) -> None:
        """Write code that changes the DataFrame `data` as this step does, for "Show the code".

        It learns from `code.training_rows()` alone, and leaves the index unique and ascending.
        """
        raise NoCounterpart

    def learns(self) -> bool:
        """Whether what it does to a row depends on which rows train."""
        return True

    def made_from(self) -> Lineage:
        """The sources of each field that it makes. A field left out is made from all `reads`."""
        return {}

    def sources_of(self, name: str) -> tuple[str, ...]:
        """A step whose new names depend on the data tells their sources here instead."""
        return self.made_from().get(name, ())

    def reads(self) -> tuple[str, ...]:
        """The fields that the options name."""
        lists = (name for name in type(self).model_fields if self.hint(name).widget == "fields")
        return (
            *self.named_fields(),
            *(chosen for name in lists for chosen in getattr(self, name) or ()),
        )

    def looks_back(self) -> Lookback | None:
        """Given if its fields are made from earlier rows, so may hold the target's past."""
        return None

    def selects_by(self) -> tuple[str, ...]:
        """The fields that decide which rows it keeps."""
        return ()

    def unset_option(self) -> str:
        """What to fill in, if the step would run but do nothing on any data."""
        return ""


class ModelStep(Step):
    """Adds what a model says of each row. With an `origin`, that is the model that was shown."""

    origin: dict[str, Any] = option(
        {},
        "Origin",
        "The field settings, partition, target and seed of the model that was shown, so that the "
        "new fields keep its values. Without them, the step learns from whichever rows train.",
        widget="hidden",
    )

    @classmethod
    def accepts(cls, field: Field) -> bool:
        """Whether its model takes the field when none are chosen."""
        return field.role == "input"

    def learn_again(self, train: Dataset, seed: int, shown: Callable[[], Dataset]) -> Learned:
        """Learn from these rows alone. `shown` gives the new fields as they were first shown."""
        return self.learn(train, seed)


def with_ancestors(names: Iterable[str], lineage: Lineage) -> set[str]:
    """These fields, and all that they are made from."""
    found = set(names)
    while more := {source for name in found for source in lineage.get(name, ())} - found:
        found |= more
    return found


@dataclass(frozen=True)
class Recipe:
    steps: tuple[Learned, ...] = ()
    lineage: Lineage = field(default_factory=dict)

    def lineage_of_values(self) -> Lineage:
        """The lineage, less the sources in which a new value is no cause for warning."""
        indirect = {name for step in self.steps for name in step.reads_indirectly()}
        return {
            name: tuple(source for source in sources if source not in indirect)
            for name, sources in self.lineage.items()
        }

    def transform(self, data: Dataset, needed: Iterable[str] = ()) -> Dataset:
        """Steps pass over the fields that `data` lacks, which matters only if they are `needed`."""
        raw = data
        for step in self.steps:
            data = step.replay(data, raw)
        for name in needed:
            if name not in data.fields and name in self.lineage:
                lacking = listed(
                    source for source in self.lineage[name] if source not in data.fields
                )
                raise InputError(f"The data lacks {lacking}, from which {name} is made.")
        return data
