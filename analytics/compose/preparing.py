"""From raw rows to prepared rows: field settings, then the partition, then the recipe."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from analytics.arrays import Ints
from analytics.base.partition import PART_NAMES, PARTS, TRAIN
from analytics.base.report import Table
from analytics.base.step import FROM_MODEL, FROM_TARGET, INTO_TARGET, Lineage, Recipe, Step
from analytics.compose.registry import step_class
from analytics.compose.run import Source, StepSpec
from analytics.compose.targets import na_classes
from analytics.dataset.dataset import Dataset
from analytics.errors import InputError


@dataclass(frozen=True)
class Prepared:
    recipe: Recipe
    data: Dataset  # every row that the recipe keeps
    parts: Ints  # the part of each row of `data`
    train: Dataset  # the training rows, after any balancing
    na_classes: tuple[str, ...] = ()  # the words for a missing value that the raw target holds

    def part(self, part: int) -> Dataset:
        return self.data.take(self.parts == part)


def prepare(
    source: Source, data: Dataset, target: str | None, seed: int = 0, parts: Ints | None = None
) -> Prepared:
    """`data` comes from `as_dataset`. `parts` replaces the partition, as each fold does."""
    for stage in stages(source, data, target, seed, parts):
        last = stage
    return last


def stages(
    source: Source, data: Dataset, target: str | None, seed: int = 0, parts: Ints | None = None
) -> Iterator[Prepared]:
    """The rows before the recipe, and then after each of its steps, switched on or not."""
    declared = (name for name in data.with_role("target") if name not in source.fields)
    target = target or source.target or next(declared, None)
    words, data = tuple(na_classes(data, target)), source.configure(data, target)
    if source.partition.mode == "field":
        data = data.edit(str(source.partition.field), role="partition")
    if parts is None:
        parts = source.partition.assign(data, target)
    guard = _Guard(source, target)
    data = guard.assign_roles(data)
    stage = Prepared(Recipe(), data, parts, data.take(parts == TRAIN), words)
    yield stage
    for number, spec in enumerate(source.recipe, 1):
        try:
            if spec.on:
                stage = _advance(stage, spec.build(), guard, seed)
        except InputError as error:
            raise InputError(f"Step {number} of the recipe ({title_of(spec)}): {error}") from None
        yield stage


def title_of(spec: StepSpec) -> str:
    try:
        return step_class(spec.step).title
    except InputError:
        return spec.step


class _Guard:
    """Keeps the target's sources, and whatever is made from them or it, out of the inputs.

    It looks ahead, so that even the steps before a derived target cannot learn from its sources.
    """

    def __init__(self, source: Source, target: str | None) -> None:
        self.settings, self.target = source.fields, target
        self.barred = {target: INTO_TARGET} if target else {}
        for spec in reversed(source.recipe):
            with suppress(InputError):  # a broken step is reported when its turn comes
                for name in list(self.barred) if spec.on else ():
                    self.barred |= dict.fromkeys(spec.build().sources_of(name), INTO_TARGET)

    def trace(self, made: Lineage, data: Dataset) -> None:
        scores = {name for name, field in data.fields.items() if field.caveat == FROM_MODEL}
        for name, sources in made.items():
            if not (scores | self.barred.keys()).isdisjoint(sources):
                self.barred.setdefault(name, FROM_TARGET)

    def assign_roles(self, data: Dataset, new: Iterable[str] = ()) -> Dataset:
        for name in new:
            if setting := self.settings.get(name):
                data = data.edit(name, level=setting.level, role=setting.role)
        for name, field in data.fields.items():
            if name == self.target:
                data = data.edit(name, role="target")
            elif name in self.barred and field.role not in ("weight", "partition"):
                data = data.edit(name, role="none", caveat=self.barred[name])
            elif field.role == "target":  # a former target does not become an input
                data = data.edit(name, role="none")
        return data


def _advance(stage: Prepared, step: Step, guard: _Guard, seed: int) -> Prepared:
    data, train = stage.data, stage.train
    if not len(train):
        raise InputError("There are no training rows to learn from.")
    learned = step.learn(train, seed)
    kept = learned.keeps(data)
    if not kept.all():
        data = data.take(kept)
        train = train.take(np.asarray(train.frame.index.isin(data.frame.index)))
    if not np.array_equal(rows := learned.resample(train), np.arange(len(train))):
        train = train.take(rows)
    if not len(train):
        raise InputError("It leaves no training rows. Loosen it, or switch it off.")

    all_train = train.frame is data.frame
    train = learned.transform(train)
    data = train if all_train else learned.transform(data)
    new = [name for name in train.fields if name not in stage.train.fields]
    made = dict(step.made_from())
    made |= {name: step.sources_of(name) or step.reads() for name in new if name not in made}
    guard.trace(made, stage.train)
    # A step that names no fields used the inputs, none of which is barred.
    made = {name: it or tuple(stage.train.with_role("input")) for name, it in made.items()}
    train = guard.assign_roles(train, new)
    recipe = Recipe((*stage.recipe.steps, learned), {**stage.recipe.lineage, **made})
    # Levels and roles are learned too, so all rows take those of the training rows.
    data = replace(data, fields=train.fields)
    return replace(stage, recipe=recipe, data=data, parts=stage.parts[kept], train=train)


def partition_table(data: Dataset, source: Source, target: str | None) -> Table:
    """How many rows each part gets, and how the target's classes fall among them."""
    data = source.configure(data, target)
    parts = source.partition.assign(data, target)
    rows = {}
    for code, name in enumerate(PARTS):
        if size := int((parts == code).sum()):
            rows[PART_NAMES[name]] = {"Rows": size, "Share": size / len(data)}
            if target in data.fields and data.field(target).level in ("flag", "nominal"):
                shares = (
                    data.column(target)[parts == code].value_counts(normalize=True).sort_index()
                )
                labels = data.field(target).labels(shares.index.tolist())
                rows[PART_NAMES[name]] |= {
                    f"{target} = {it}": share
                    for it, share in zip(labels[:12], shares, strict=False)
                }
    frame = pd.DataFrame.from_dict(rows, orient="index").rename_axis("Part")
    return Table.of("Rows in each part", frame, formats=dict.fromkeys(frame.columns[1:], "percent"))
