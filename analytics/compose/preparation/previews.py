"""What the Prepare page asks of a worker: the state of a recipe, one step's effect, the audit."""

from contextlib import suppress
from itertools import islice
from typing import Literal, NamedTuple

import pandas as pd

from analytics.base.options import Options, option
from analytics.base.report import Block, Chart, Notice, Report, Score
from analytics.base.step import FROM_TARGET, OTHER_ANSWERS
from analytics.compose.preparation.prepared import Prepared, prepare, stages
from analytics.compose.run import Source
from analytics.dataset.dataset import Dataset
from analytics.dataset.profile import Profile
from analytics.errors import InputError
from analytics.prepare.columns import fields_option
from analytics.prepare.explore.audit import audit
from analytics.prepare.explore.distributions import distribution
from analytics.prepare.explore.exploration import Exploration
from analytics.words import count, listed

MAX_PICTURED = 3
Rows = Literal["prepared", "training", "raw"]


class Size(NamedTuple):
    rows: int
    training: int
    inputs: int


class Survey(NamedTuple):
    sizes: list[Size]  # before the recipe, then after each step that could run
    problem: str = ""  # why the next one could not


def survey(data: Dataset, source: Source, target: str | None) -> Survey:
    sizes = []
    try:
        for stage in stages(source, data, target):
            sizes.append(_size(stage))
    except InputError as error:
        return Survey(sizes, str(error))
    return Survey(sizes)


def profile_before(data: Dataset, source: Source, target: str | None, place: int) -> Profile:
    """The fields that a step can use. If an earlier step is broken, those that it could."""
    data = rows = source.configure(data)
    with suppress(InputError):
        for stage in islice(stages(source, data, target), place + 1):
            rows = stage.data
    return Profile.of(rows)


def effect(data: Dataset, source: Source, target: str | None, place: int) -> Report:
    """What one step learned, with the training rows before and after it."""
    before, after = islice(stages(source, data, target), place, place + 2)
    was, now = _size(before), _size(after)
    scores = [
        Score(name=name, values={"Before": old, "after": new}, format="count")
        for name, old, new in zip(("Rows", "Training rows", "Inputs"), was, now, strict=True)
    ]
    own = after.recipe.steps[-1].describe()
    own += Report(notices=_leak_notices(before, after))
    # The words, in their own section, say more than a histogram of each count would.
    charts = [] if "Words" in own.sections else _charts(before, after)
    if len(own.sections) == 1 and "Details" in own.sections:  # too little to need tabs
        return Report(scores=scores, sections={"Details": charts}) + own
    return Report(scores=scores) + own + Report(sections={"Before and after": charts})


def _size(stage: Prepared) -> Size:
    return Size(len(stage.data), len(stage.train), len(stage.train.with_role("input")))


def _leak_notices(before: Prepared, after: Prepared) -> list[Notice]:
    new = [field for name, field in after.train.fields.items() if name not in before.train.fields]
    if names := [field.name for field in new if field.caveat == OTHER_ANSWERS]:
        text = (
            f"Not an input, as it could hand held-out rows' answers to training rows: {listed(names)}. "
            "To use it, partition by the same date or group, on the Data page."
        )
        return [Notice(text=text, warning=True)]
    names = [field.name for field in new if field.caveat == FROM_TARGET]
    text = (
        f"Not an input, as it would give the target away: {listed(names)}. "
        "To predict such a field, save the step and choose it as the Target above."
    )
    return [Notice(text=text, warning=True)] if names else []


def _source(stage: Prepared, name: str) -> str:
    sources = stage.recipe.lineage[name]
    return sources[0] if 0 < len(sources) <= MAX_PICTURED else ""


def _differ(old: pd.Series, new: pd.Series) -> bool:
    """Whole numbers that a step has merely turned into floats are the same."""
    if old.dtype.kind in "iuf" and new.dtype.kind in "iuf":
        old, new = old.astype(float), new.astype(float)
    return not old.equals(new)


def _charts(before: Prepared, after: Prepared) -> list[Block]:
    old, new = before.train, after.train
    target = next((name for name in new.with_role("target") if name in old.fields), None)
    if len(old) != len(new):
        names = [target] if target else old.with_role("input")[:1]
        pairs = [(name, name) for name in names]
    else:
        pairs = [
            (name if name in old.fields else _source(after, name), name)
            for name in new.fields
            if name not in old.fields or _differ(old.column(name), new.column(name))
        ]
        pairs += [(name, "") for name in old.fields if name not in new.fields]
    charts: list[Block] = []
    for source, result in pairs[:MAX_PICTURED]:
        sides = (("Before", old, source), ("After", new, result))
        pair: list[Chart] = [
            distribution(rows, name, target, title=f"{when}: {name}")
            for when, rows, name in sides
            if name in rows.fields
        ]
        pair[0].wide = len(pair) == 1
        charts += pair
    return charts


class RowScope(Options):
    rows: Rows = option(
        "prepared",
        "Rows",
        "Balancing and dropped outliers show only in the training rows.",
        labels={"prepared": "All, prepared", "training": "Training only", "raw": "All, as read"},
    )

    def take(
        self, data: Dataset, source: Source, target: str | None, sealed: bool
    ) -> tuple[Dataset, list[Notice]]:
        if self.rows == "raw":
            source, target = source.but(recipe=()), source.name_before(target)
        prepared = prepare(source, data, target)
        if self.rows == "training":
            return prepared.train, []
        prepared = prepared.without_test() if sealed else prepared
        text = f"Left out: {count(prepared.sealed, 'sealed test row')}."
        return prepared.data, [Notice(text=text)] if prepared.sealed else []


class Audit(RowScope):
    faulty: bool = option(False, "Only fields with a finding", "Hide the fields that look sound.")
    fields: tuple[str, ...] = fields_option("The fields to audit.", "every field")


class Explore(RowScope, Exploration):
    pass


def audited(
    data: Dataset, source: Source, target: str | None, asked: Audit, sealed: bool = False
) -> Report:
    rows, notices = asked.take(data, source, target, sealed)
    names = [name for name in asked.fields if name in rows.fields]
    return audit(rows, names, asked.faulty) + Report(notices=notices)


def explored(
    data: Dataset, source: Source, target: str | None, asked: Explore, sealed: bool = False
) -> list[Block]:
    rows, notices = asked.take(data, source, target, sealed)
    return [*asked.draw(rows), *notices]
