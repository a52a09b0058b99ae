"""The course's worked examples: the settings of each, and the figures that it prints."""

import math
import re
from collections.abc import Sequence
from pathlib import PurePath
from typing import Any

from analytics.base.partition import Partition
from analytics.compose.registry import method_class
from analytics.compose.run import FieldSetting, Run, Source, StepSpec
from analytics.dataset.fields import Level
from analytics.dataset.profile import Profile
from analytics.reading.spellings import folded
from analytics.teaching.answers import Answer, ReportLookup, StrictModel

# The course has files with the same fields, such as RiskTrain.txt and RiskValidate.txt.
COURSE_ROWS = {
    "broadband_1.sav": [60],
    "broadband_2.sav": [63],
    "churn.txt": [1_477, 1_508],  # some copies have 31 more rows, with no target
    "churntrain.txt": [1_108],
    "customer_dbase.sav": [5_000],
    "german.data": [1_000],
    "insclaim.dat": [293],
    "pva97nk.csv": [9_686],
    "risktrain.txt": [2_455],
    "the 14 rows on the slides": [14],
    "the golf sample": [14],
    "waste.dat": [40],
}


class Printed(StrictModel):
    """A figure that the course prints, and where our report has it."""

    name: str
    course: str  # as printed, such as "62.4%" or "0.730", so that its digits are known
    here: ReportLookup
    of: int | None = None  # the rows behind a share that depends on a random split
    differs: bool = False  # for a reason that the preset's note gives

    @property
    def margin(self) -> float:
        """Two standard errors of a share, or else the rounding of the last printed digit."""
        if self.of:
            return 2 * math.sqrt(self._number * (1 - self._number) / self.of)
        return 0.5 * 10.0**-self._decimals / self._scale

    def agrees(self, found: Answer) -> bool:
        if isinstance(found.value, str):
            return folded(found.value) == folded(self.course)
        return abs(found.value - self._number) <= self.margin

    def alike(self, found: Answer) -> str:
        """Our figure, to the course's digits."""
        if isinstance(found.value, str):
            return found.value
        return f"{found.value * self._scale:,.{self._decimals}f}{'%' * (self._scale > 1)}"

    @property
    def _scale(self) -> int:
        return 100 if self.course.endswith("%") else 1

    @property
    def _number(self) -> float:
        return float(self.course.rstrip("%").replace(",", "")) / self._scale

    @property
    def _decimals(self) -> int:
        return len(self.course.rstrip("%").partition(".")[2])


class Preset(StrictModel):
    """A worked example, for any data set with its `fields`. Without a `method`, only a recipe."""

    title: str
    file: str = ""  # the course's name for it
    fields: list[str]
    rows: int | None = None  # in that file, unless it is one of the course's
    method: str = ""
    target: str | None = None
    inputs: list[str] = []
    unused: list[str] = []
    options: dict[str, Any] = {}
    levels: dict[str, Level] = {}
    codes_as_numbers: bool = False  # as in SPSS's Discriminant, which makes no dummies
    recipe: list[StepSpec] = []
    test: float = 0  # percentages held out
    validation: float = 0
    stratify: bool = True
    note: str = ""
    prints: list[Printed] = []

    @property
    def row_counts(self) -> list[int]:
        """How many rows a copy of the file may have. Empty if that is not known."""
        return [self.rows] if self.rows else COURSE_ROWS.get(self.file.casefold(), [])

    def copies_among(self, tables: Sequence[tuple[str, Profile]]) -> list[int]:
        """The indices of those named tables that may be the file, the likeliest first."""
        counts, stem = self.row_counts, folded(PurePath(self.file).stem)
        possible = [
            index
            for index, (_, profile) in enumerate(tables)
            if (not counts or profile.rows in counts) and self.names_in(profile) is not None
        ]
        named = [index for index in possible if folded(PurePath(tables[index][0]).stem) == stem]
        others = [index for index in possible if index not in named]
        # Where the rows are not known, a table with the file's own name rules the others out.
        return named + others if counts else named or others

    def names_in(self, profile: Profile) -> dict[str, str] | None:
        """What this copy of the file calls each field: capitals may differ, or it may be a label."""
        fields = profile.fields
        own = {folded(field.label): name for name, field in fields.items()}
        own |= {folded(name): name for name in fields}
        if not all(folded(name) in own for name in self.fields):
            return None
        named = {*self.fields, *self.inputs, *self.unused, *self.levels}
        return {name: name if name in fields else own.get(folded(name), name) for name in named}

    def fitted_to(self, profile: Profile, target: str | None = None) -> "Preset":
        """The preset in this copy's own field names. `target` serves where the course names none."""
        named = _renamed(self.model_dump(), self.names_in(profile) or {})
        if not self.target and self.method and method_class(self.method).targets:
            named["target"] = target
        return Preset.model_validate(named)

    def run(self, profile: Profile) -> Run:
        """The example's Run. `profile` is the table as read, without the data set's own settings."""
        partition = Partition(mode="all")
        if self.test or self.validation:
            partition = Partition.parse(
                {"test": self.test, "validation": self.validation, "stratify": self.stratify}
            )
        recipe = tuple(self.recipe)
        return Run(
            source=Source(fields=self._settings(profile), recipe=recipe, partition=partition),
            method=self.method,
            target=self.target,
            inputs=tuple(self.inputs) or None,
            options=self.options,
        )

    def _settings(self, profile: Profile) -> dict[str, FieldSetting]:
        settings = {  # for fields that the recipe makes
            name: FieldSetting(level=level, role="target" if name == self.target else "input")
            for name, level in self.levels.items()
            if name not in profile.summaries
        }
        for name, summary in profile.summaries.items():
            field, is_target = summary.field, name == self.target
            level = self.levels.get(name, field.level)
            if self.codes_as_numbers and summary.numeric and not is_target:
                level = "continuous"
            role = "target" if is_target else "none" if name in self.unused else field.role
            if (level, role) != (field.level, field.role):
                settings[name] = FieldSetting(level=level, role=role)
        return settings


def _renamed(value: Any, names: dict[str, str], key: str = "") -> Any:
    if isinstance(value, dict):
        return {names.get(key, key): _renamed(item, names, key) for key, item in value.items()}
    if isinstance(value, list):
        return [_renamed(item, names) for item in value]
    if key == "formula":
        changed = {name: f"[{own}]" for name, own in names.items() if own != name}
        return re.sub(r"\w+", lambda word: changed.get(word[0], word[0]), value)
    return names.get(value, value) if isinstance(value, str) else value
