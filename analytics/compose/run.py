"""A Run is a small JSON spec that determines a fit: the cache key, and the source of exports."""

import hashlib
import json
from collections.abc import Mapping
from contextlib import suppress
from typing import Any, Protocol, Self

from pydantic import ConfigDict, Field

from analytics.base.method import Method
from analytics.base.partition import ALL_ROWS, Partition
from analytics.base.step import Step
from analytics.base.weights import with_cases_counted
from analytics.compose.registry import method_class, step_class
from analytics.compose.targets import without_na_classes
from analytics.dataset.dataset import Dataset
from analytics.dataset.fields import Level, Role
from analytics.errors import InputError
from analytics.validation import Checked


class Estimator(Protocol):
    """A scikit-learn classifier or regressor, which Python's `fit` takes in place of a key."""

    def get_params(self, deep: bool = True) -> dict[str, Any]: ...


class Spec(Checked):
    model_config = ConfigDict(frozen=True)

    def but(self, **changes: Any) -> Self:
        return self.model_copy(update=changes)

    @property
    def key(self) -> str:
        """Keys are stored, so a field that a later version adds with a default changes none."""
        text = json.dumps(self.model_dump(mode="json", exclude_defaults=True), sort_keys=True)
        return hashlib.sha256(text.encode()).hexdigest()[:32]


class FieldSetting(Spec):
    level: Level
    role: Role


class StepSpec(Spec):
    step: str
    options: dict[str, Any] = {}
    on: bool = True

    @classmethod
    def of(cls, given: Mapping[str, Any]) -> Self:
        """From a step as the Python interface takes it, with its options beside its key."""
        if not isinstance(given, Mapping):
            raise InputError(f'A recipe lists steps such as {{"step": "impute"}}, not {given!r}.')
        options = dict(given)
        spec = cls(step=options.pop("step", ""), options=options)
        # A Run is JSON, so it holds the pairs themselves rather than a DataFrame of them.
        return spec.but(options=spec.build().changed()) if spec.step == "recode_table" else spec

    @property
    def renames(self) -> dict[str, str]:
        """The new name of each field that the step renames."""
        with suppress(InputError):  # a broken step is reported when its turn comes
            if self.on and self.step == "rename":
                return {old: new for new, (old,) in self.build().made_from().items()}
        return {}

    def build(self) -> Step:
        return step_class(self.step).parse(self.options)


class Source(Spec):
    """A data set as its owner has set it up."""

    data: str = ""  # the hash of the stored table
    fields: dict[str, FieldSetting] = {}  # where they differ from the stored table's
    recipe: tuple[StepSpec, ...] = ()
    partition: Partition = Partition(mode="all")
    keep_na: bool = False  # whether "NA" in a text target is a class rather than a missing value

    @property
    def steps(self) -> list[Step]:
        return [spec.build() for spec in self.recipe if spec.on]

    @property
    def target(self) -> str | None:
        return next((name for name, field in self.fields.items() if field.role == "target"), None)

    def final_name(self, name: str) -> str:
        """What the recipe leaves a field called. A name that a step uses again means that field."""
        final = name
        for spec in self.recipe:
            with suppress(InputError):
                if final != name and spec.on and spec.build().sources_of(name):
                    return name
            final = spec.renames.get(final, final)
        return final

    def name_before(self, name: str | None, place: int = 0) -> str | None:
        """What the field with this final name is called before the step at `place`."""
        for spec in reversed(self.recipe[place:]):
            name = next((old for old, new in spec.renames.items() if new == name), name)
        return name

    def configure(self, data: Dataset, target: str | None = None) -> Dataset:
        """Apply the field settings to those fields that `data` has, and blank the target's "NA"."""
        for name, setting in self.fields.items():
            if name in data.fields:
                data = data.edit(name, level=setting.level, role=setting.role)
        data = with_cases_counted(data, self.fields)
        target = self.name_before(target or self.target)
        return data if self.keep_na else without_na_classes(data, target)


class Run(Spec):
    source: Source = Source()
    method: str
    target: str | None = None
    inputs: tuple[str, ...] | None = None  # None means every usable field
    options: dict[str, Any] = {}
    seed: int = 0
    split: str | None = None  # fit once for each value of this field
    # The same model, but it is not given the test rows, so nothing can be said of them.
    sealed: bool = Field(default=False, exclude_if=lambda sealed: not sealed)

    @property
    def method_type(self) -> type[Method]:
        return method_class(self.method)

    def build(self) -> Method:
        return self.method_type.parse(self.options)

    @property
    def partition(self) -> Partition:
        """How this fit divides the rows, which for a clustering is usually not at all."""
        return ALL_ROWS if self.build().uses_every_row else self.source.partition

    @property
    def has_test_rows(self) -> bool:
        return self.build().uses_partition and self.partition.has_test

    @property
    def unsealed(self) -> Self:
        return self.but(sealed=False) if self.sealed else self

    def with_final_names(self) -> Self:
        """The target and the inputs may be given by the names that the recipe changes."""
        if not any(spec.renames for spec in self.source.recipe):
            return self
        final = self.source.final_name
        inputs = self.inputs and tuple(map(final, self.inputs))
        return self.but(target=self.target and final(self.target), inputs=inputs)
