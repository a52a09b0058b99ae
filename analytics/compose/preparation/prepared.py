"""From raw rows to prepared rows: field settings, then the partition, then the recipe."""

from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from analytics.arrays import Ints
from analytics.base.partition import ALL_ROWS, BY_SHARE, CATEGORY_LEVELS, TEST, TRAIN, UNUSED
from analytics.base.step import FROM_TARGET, Learned, ModelStep, Recipe, Step
from analytics.compose.preparation.leakage import Guard, going_into
from analytics.compose.preparation.origins import AsShown, Origin, RunStep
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
    # Of the fields added from a model that was shown:
    relearned: tuple[str, ...] = ()  # those learned again, as that model had seen held-out rows
    leaking: tuple[str, ...] = ()  # those that hold something of the held-out rows' answers
    sealed: int = 0  # how many test rows have been taken away

    def part(self, part: int) -> Dataset:
        return self.data.take(self.parts == part)

    def without_test(self) -> "Prepared":
        kept = self.parts != TEST
        sealed = self.sealed + int((~kept).sum())
        return replace(self, data=self.data.take(kept), parts=self.parts[kept], sealed=sealed)


def prepare(
    source: Source,
    data: Dataset,
    target: str | None,
    seed: int = 0,
    parts: Ints | None = None,
    *,
    for_fit: bool = False,
) -> Prepared:
    """`data` comes from `as_dataset`. `parts` replaces the partition, as each fold does.

    `for_fit` says that a model will be scored on the held-out rows, so no input may have seen them.
    """
    return deque(stages(source, data, target, seed, parts, for_fit=for_fit), 1)[0]


def stages(
    source: Source,
    raw: Dataset,
    target: str | None,
    seed: int = 0,
    parts: Ints | None = None,
    *,
    for_fit: bool = False,
) -> Iterator[Prepared]:
    """The rows before the recipe, and then after each of its steps, switched on or not."""
    declared = (name for name in raw.with_role("target") if name not in source.fields)
    target = target or source.target or next(declared, None)
    target = target and source.final_name(target)
    data = source.configure(raw, target)
    if by := source.partition.by:
        data = data.described(source.partition.marked(data.field(by)))
        data = replace(data, grouping=source.partition.grouping(data))
    if parts is None:
        parts = source.partition.assign(made_classes(source, raw, target) or data, target)
    guard = Guard(source, target, raw)
    data = guard.assign_roles(data)
    stage = Prepared(
        Recipe(), data, parts, data.take(parts == TRAIN), tuple(na_classes(raw, guard.target))
    )
    yield stage

    def advance(step: Step, earlier: tuple[StepSpec, ...]) -> Prepared:
        if not len(stage.train):
            raise InputError("There are no training rows to learn from.")
        if not (isinstance(step, ModelStep) and step.origin):
            return _advance(stage, step, step.learn(stage.train, seed), guard, raw)
        key = (Source(recipe=earlier).key, step.key, step.model_dump_json())
        shown = raw.remembered(key, partial(_as_shown, step, earlier, raw))
        has_seen = for_fit and shown.has_seen_held_out(parts)
        # The target and the choice of rows are the question asked, so they stay as shown.
        question = going_into(source.recipe, target, selection=True)
        if has_seen and question.isdisjoint(shown.names):
            again = step.learn_again(stage.train, seed, partial(shown.fields_of, stage.train, raw))
            after = _advance(stage, step, again, guard, raw)
            after = replace(after, relearned=(*stage.relearned, *shown.names))
            knows_answers = False
        else:
            after = _advance(stage, step, shown, guard, raw)
            knows_answers = has_seen and isinstance(step, RunStep)
        leaking = (
            name for name in shown.names if knows_answers or guard.leaks.get(name) == FROM_TARGET
        )
        return replace(after, leaking=(*stage.leaking, *leaking))

    for place, spec in enumerate(source.recipe):
        if spec.renames:
            guard.target = source.name_before(target, place + 1)
        try:
            if spec.on:
                stage = advance(spec.build(), source.recipe[:place])
        except InputError as error:
            raise InputError(f"{name_of_step(place, spec)}: {error}") from None
        guard.divider = spec.renames.get(guard.divider or "", guard.divider)
        yield stage


def assign_parts(source: Source, raw: Dataset, target: str | None) -> Ints:
    """Each row's part, as a fit for this target has it."""
    data = made_classes(source, raw, target) or source.configure(raw, target)
    return source.partition.assign(data, target)


def title_of(spec: StepSpec) -> str:
    try:
        return step_class(spec.step).title
    except InputError:
        return spec.step


def name_of_step(place: int, spec: StepSpec) -> str:
    return f"Step {place + 1} of the recipe ({title_of(spec)})"


def made_classes(source: Source, raw: Dataset, target: str | None) -> Dataset | None:
    """Each row's class, to stratify by, where it takes the recipe to give the target classes.

    They are learned from all rows, which decides only how the rows are dealt. No model sees them.
    """
    partition = source.partition
    if not (source.recipe and target and partition.mode in BY_SHARE and partition.stratify):
        return None
    steps, is_new = source.recipe, target not in raw.fields
    if not is_new:  # a formula may replace a number of the file's own with classes
        makers = [place for place, spec in enumerate(steps) if _makes(spec, target)]
        if not makers or source.configure(raw).field(target).level in CATEGORY_LEVELS:
            return None
        steps = steps[: makers[-1] + 1]
    whole = source.but(partition=ALL_ROWS, recipe=steps)

    def classes() -> Dataset | None:
        with suppress(InputError):  # a broken step is reported when its turn comes
            for stage in stages(whole, raw, target):
                if is_new and target in stage.data.fields:
                    break
            if (field := stage.data.field(target)).level in CATEGORY_LEVELS:
                rows = stage.recipe.transform(source.configure(raw))
                return raw.assign_all([(field, rows.column(target))])
        return None

    return raw.remembered(("classes", whole.key, target), classes)


def _makes(spec: StepSpec, name: str) -> bool:
    with suppress(InputError):
        return spec.on and bool(spec.build().sources_of(name))
    return False


def _as_shown(step: ModelStep, earlier: tuple[StepSpec, ...], raw: Dataset) -> AsShown:
    """Repeat the fit of the model that the step was added from."""
    origin = Origin.parse(step.origin)
    source = origin.source.but(recipe=earlier)
    stage = prepare(source, raw, origin.target, origin.seed, for_fit=True)
    before = stage.train
    learned = (
        step.repeat(source, raw) if isinstance(step, RunStep) else step.learn(before, origin.seed)
    )
    after = learned.replay(before, raw.take(np.asarray(before.frame.index)))
    parts = np.full(len(raw), UNUSED, np.int8)
    parts[stage.data.frame.index] = stage.parts
    return AsShown(
        Recipe((*stage.recipe.steps, learned)),
        tuple(name for name in after.fields if name not in before.fields),
        {
            name: after.field(name).caveat
            for name in before.with_role("input")
            if after.field(name).role == "none"
        },
        parts,
    )


def _advance(stage: Prepared, step: Step, learned: Learned, guard: Guard, raw: Dataset) -> Prepared:
    data, train, learned = stage.data, stage.train, learned.placed(stage.recipe, raw)
    kept = learned.keeps(data)
    if not kept.all():
        data = data.take(kept)
        train = train.take(np.asarray(train.frame.index.isin(data.frame.index)))
    if not np.array_equal(rows := learned.resample(train), np.arange(len(train))):
        train = train.take(rows)
    if not len(train):
        raise InputError("It leaves no training rows. Loosen it, or switch it off.")

    all_train = train.frame is data.frame
    train = learned.look_up(train, raw)
    data = train if all_train else learned.look_up(data, raw)
    new = [name for name in train.fields if name not in stage.train.fields]
    made = dict(step.made_from())
    made |= {name: step.sources_of(name) or step.reads() for name in new if name not in made}
    guard.trace(made, stage.train, step.looks_back())
    # A step that names no fields used the inputs, none of which leaks.
    made = {
        name: sources or tuple(stage.train.with_role("input")) for name, sources in made.items()
    }
    train = guard.assign_roles(train, new)
    recipe = Recipe((*stage.recipe.steps, learned), {**stage.recipe.lineage, **made})
    # Levels and roles are learned too, so all rows take those of the training rows.
    data = replace(data, fields=train.fields)
    return replace(stage, recipe=recipe, data=data, parts=stage.parts[kept], train=train)
