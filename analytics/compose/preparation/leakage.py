"""Keeps whatever would give the target away out of the inputs."""

from collections.abc import Iterable, Sequence
from contextlib import suppress

from analytics.base.step import (
    FROM_MODEL,
    FROM_TARGET,
    INTO_TARGET,
    OTHER_ANSWERS,
    TOO_LATE,
    Lineage,
    Lookback,
    with_ancestors,
)
from analytics.compose.run import Source, StepSpec
from analytics.dataset.dataset import Dataset
from analytics.errors import InputError


def going_into(
    recipe: Sequence[StepSpec], target: str | None, *, selection: bool = False
) -> set[str]:
    """The target and its sources. With `selection`, also the fields that decide which rows count."""
    names = {target} if target else set()
    for spec in reversed(recipe):
        with suppress(InputError):  # a broken step is reported when its turn comes
            if spec.on:
                step = spec.build()
                names |= {source for name in names for source in step.sources_of(name)}
                names.update(step.selects_by() if selection else ())
    return names


class Guard:
    """Finds the fields that leak the target: its sources, and whatever is made from them or it.

    It looks ahead, so that even the steps before a derived target cannot learn from its sources.
    """

    def __init__(self, source: Source, target: str | None, raw: Dataset) -> None:
        self.settings = source.fields
        self.target = source.name_before(target)  # its name at the step that has been reached
        self.by_date = bool(source.partition.date)
        # The partition's date or group field, for as long as the recipe leaves its values alone.
        self.divider = source.partition.date or source.partition.group
        self.past_answers: set[str] = set()  # lags of the target, and what is made from them
        self.leaks = dict.fromkeys(going_into(source.recipe, target), INTO_TARGET)
        # Some fields were made from others before this table was, by a summary or another recipe.
        made = {name: field.made_from for name, field in raw.fields.items() if field.made_from}
        sources = with_ancestors(self.leaks, made) & raw.fields.keys()
        self.leaks |= dict.fromkeys(sorted(sources), INTO_TARGET)
        if any(field.after for name, field in raw.fields.items() if name in self.leaks):
            late = (name for name, field in raw.fields.items() if field.caveat == TOO_LATE)
            self.leaks = dict.fromkeys(late, TOO_LATE) | self.leaks
        self.trace(made, raw)

    def trace(self, made: Lineage, data: Dataset, lookback: Lookback | None = None) -> None:
        scores = {name for name, field in data.fields.items() if field.caveat == FROM_MODEL}
        for name, sources in made.items():
            is_leak = not (scores | self.leaks.keys()).isdisjoint(sources)
            if inherited := {TOO_LATE, OTHER_ANSWERS} & set(map(self.leaks.get, sources)):
                self.leaks.setdefault(name, min(inherited))
            elif is_leak and not (lookback and self._is_known_by_then(lookback, name, data)):
                self.leaks.setdefault(name, FROM_TARGET)
            elif is_leak or self.past_answers.intersection(sources):
                self.past_answers.add(name)
                if lookback and not self._keeps_apart(lookback):
                    self.leaks.setdefault(name, OTHER_ANSWERS)
        if self.divider in made:
            self.divider = None

    def _is_known_by_then(self, lookback: Lookback, name: str, data: Dataset) -> bool:
        """A model's scores have seen later rows, as has a target that looks past an as-of date."""
        if name not in lookback.sources:
            return False
        source = data.field(lookback.sources[name])
        are_keys_clean = self.leaks.keys().isdisjoint((lookback.order, *lookback.by))
        return are_keys_clean and source.caveat != FROM_MODEL and not source.after

    def _keeps_apart(self, lookback: Lookback) -> bool:
        """Whether no held-out row, in any fold, can be in the past of a row that trains."""
        return self.divider in ((lookback.order,) if self.by_date else lookback.by)

    def assign_roles(self, data: Dataset, new: Iterable[str] = ()) -> Dataset:
        for name in new:
            if setting := self.settings.get(name):
                data = data.edit(name, level=setting.level, role=setting.role)
        for name, field in data.fields.items():
            if name == self.target:
                data = data.edit(name, role="target")
            elif name in self.leaks and field.role not in ("weight", "partition"):
                is_score = (field.caveat, self.leaks[name]) == (FROM_MODEL, FROM_TARGET)
                caveat = FROM_MODEL if is_score else self.leaks[name]
                data = data.edit(name, role="none", caveat=caveat)
            elif field.role == "target":  # a former target does not become an input
                data = data.edit(name, role="none")
        return data
