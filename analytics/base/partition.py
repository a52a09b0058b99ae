"""Which rows train a model, and which are held out to judge it."""

from datetime import datetime
from typing import Any, Literal, Self

import numpy as np
import pandas as pd
from pydantic import model_validator

from analytics.arrays import Floats, Ints, Mask
from analytics.base.options import Options, option
from analytics.base.variable import as_times, numbers_of
from analytics.dataset.dataset import Dataset
from analytics.dataset.fields import Field, code_text
from analytics.dataset.grouping import Grouping, cut_in_order
from analytics.errors import InputError, explained
from analytics.numerals import read_number
from analytics.words import count, listed, quoted

PARTS = ("train", "validation", "test")
TRAIN, VALIDATION, TEST = range(3)
UNUSED = -1
# Saved predictions may have the training rows a second time, as the models of the other folds
# predict them. Their part is FIRST_FOLD plus the number of their fold, and together they are "cv".
FIRST_FOLD = 3
PART_NAMES = {
    "train": "Training",
    "cv": "Cross-validated",
    "validation": "Validation",
    "test": "Test",
}
CATEGORY_LEVELS = ("flag", "nominal", "ordinal")  # of a target that can be stratified
_PART_WORDS = {"train": TRAIN, "valid": VALIDATION, "test": TEST, "hold": TEST}
GROUPS_ROWS = "gives the partition's groups"  # the caveat of a group field
MIN_DAYS = 10  # a table of fewer days is divided by the time of day too
BY_SHARE = ["random", "group", "date"]  # the modes that hold out a share of the rows
_RANDOM = {"mode": ["random", "group"]}
_MODE_OF = {"group": "group", "date": "date", "test_from": "date"}


class Partition(Options):
    """Which rows train a model, and which are held out to judge it.

    Parameters
    ----------
    test, validation
        The percentages of the rows to hold out.
    group
        A field whose rows stay together, such as a customer's.
    date
        A field by which the latest rows are held out.
    seed
        Fixes which rows those are. docs/partitions.md has the other options.

    Examples
    --------
    >>> model = fit("linear", sample("diabetes"), partition=Partition(test=30))
    >>> list(model.metrics.columns)
    ['train', 'test', 'baseline']
    """

    mode: Literal["random", "group", "date", "field", "all"] = option(
        "random",
        "Held-out rows",
        "A model is judged fairly only on rows that it did not learn from.",
        labels={
            "random": "At random",
            "group": "By group",
            "date": "By date",
            "field": "From a field",
            "all": "None: all train",
        },
    )
    group: str | None = option(
        None,
        "Group field",
        "Rows with the same value, such as one customer's, stay together in every part and fold.",
        widget="field",
        when={"mode": "group"},
        blank="choose a field",
    )
    date: str | None = option(
        None,
        "Date field",
        "A date, or a number such as a year. Every part and fold is judged on rows later than "
        "those that trained.",
        widget="field",
        levels=("date", "continuous", "ordinal", "flag"),
        when={"mode": "date"},
        blank="choose a field",
    )
    test_from: str | None = option(
        None,
        "Test from",
        "The first date of the test rows, such as 2024-10-01. It takes the place of their share.",
        when={"mode": "date"},
        blank="by the share",
    )
    test: float = option(
        30,
        "Test rows (%)",
        "Kept out of all fitting, to judge the model. By date, they are the latest rows.",
        ge=0,
        lt=100,
        when={"mode": BY_SHARE},
    )
    validation: float = option(
        0,
        "Validation rows (%)",
        "A third part, for choosing among models.",
        ge=0,
        lt=100,
        when={"mode": BY_SHARE},
    )
    seed: int = option(1, "Seed", "The same seed picks the same rows.", ge=0, when=_RANDOM)
    stratify: bool = option(
        True, "Stratify", "Keep each class's share the same in every part.", when=_RANDOM
    )
    field: str | None = option(
        None,
        "Partition field",
        "Values that say train, validation or test are taken at their word. "
        "Otherwise the commonest value trains, the next tests and a third validates.",
        widget="field",
        when={"mode": "field"},
        blank="choose a field",
    )

    @model_validator(mode="before")
    @classmethod
    def _mode_follows_field(cls, values: Any) -> Any:
        """Naming a group or a date chooses that mode, so any other mode must drop the name."""
        if not isinstance(values, dict):
            return values
        named = {name: str(values[name]) for name in _MODE_OF if values.get(name) not in (None, "")}
        modes = {_MODE_OF[name] for name in named}
        if "mode" not in values and len(modes) > 1:
            raise ValueError("A partition is by group or by date. Give only one of them.")
        mode = values.get("mode", next(iter(modes), "random"))
        others = {name: value for name, value in values.items() if name not in _MODE_OF}
        return (
            others
            | {name: named[name] for name in named if _MODE_OF[name] == mode}
            | {"mode": mode}
        )

    @model_validator(mode="after")
    def _leaves_training_rows(self) -> Self:
        by_share = self.mode in BY_SHARE and not self.test_from
        if by_share and self.test + self.validation >= 100:
            raise ValueError("The test and validation parts leave no rows to train on.")
        if by_share and not self.test + self.validation:
            raise ValueError(
                "No rows are held out. Give a test or validation share, or let all train."
            )
        if self.mode == "field" and not self.field:
            raise ValueError("Choose the field that gives the partition.")
        if self.mode in ("group", "date") and not self.by:
            raise ValueError(f"Choose the field that gives each row's {self.mode} (“{self.mode}”).")
        return self

    @property
    def by(self) -> str | None:
        """The field that it divides the rows by, if any."""
        return {"field": self.field, "group": self.group, "date": self.date}.get(self.mode)

    @property
    def has_test(self) -> bool:
        """Whether it asks for test rows."""
        return self.mode == "field" or (self.mode != "all" and bool(self.test or self.test_from))

    def marked(self, field: Field) -> Field:
        """The field `by`, with the role that the partition leaves it."""
        if self.mode == "group" and field.role in ("input", "none"):
            return field.but(role="none", caveat=GROUPS_ROWS)
        return field.but(role="partition") if self.mode == "field" else field

    def grouping(self, data: Dataset) -> Grouping | None:
        """The rows that stay together. Those with no value of the field make one group."""
        if not (self.group or self.date):
            return data.grouping
        values = _whole_days(*self._times(data)) if self.date else data.column(str(self.group))
        return Grouping(pd.factorize(values, sort=True)[0] + 1, by_date=bool(self.date))

    def assign(self, data: Dataset, target: str | None) -> Ints:
        """Each row's part: TRAIN, VALIDATION, TEST or UNUSED."""
        if self.mode == "all":
            return np.full(len(data), TRAIN, np.int8)
        if self.mode == "field":
            return _from_field(data, str(self.field))

        if self.group:
            return self._by_group(data, target)
        if self.date:
            return self._by_date(data, target)

        strata = self._strata(data, target)
        order = stratified_order(strata, self.seed)
        sizes = np.bincount(strata)
        place_in_stratum = np.arange(len(data)) - np.repeat(sizes.cumsum() - sizes, sizes)
        share = 100 * (place_in_stratum + 0.5) / np.repeat(sizes, sizes)
        share[place_in_stratum == 0] = 0  # even the rarest class is seen in training
        parts = np.empty(len(data), np.int8)
        parts[order] = np.digitize(share, [100 - self.test - self.validation, 100 - self.test])
        return parts

    def _by_group(self, data: Dataset, target: str | None) -> Ints:
        if self.group == target:
            raise InputError(
                f"{target} is the target, so it cannot give the partition's groups too."
            )
        grouping, shares = self.grouping(data), self._shares()
        assert grouping
        self._check_enough(len(pd.unique(grouping.codes)), len(shares))
        strata = self._strata(data, target)
        dealt = grouping.deal(np.arange(len(data)), strata, list(shares.values()), self.seed)
        return np.array(list(shares), np.int8)[dealt]

    def _by_date(self, data: Dataset, target: str | None) -> Ints:
        """Shares are of the rows with a target, since the latest often have none yet."""
        (times, are_dates), shares = self._times(data), self._shares()
        parts = np.where(np.isnan(times), UNUSED, TEST).astype(np.int8)
        undecided = parts == TEST
        counted = undecided & (self._strata(data, target) > 0)
        counted = counted if counted.any() else undecided
        if self.test_from:
            undecided = self._before_test(times, are_dates)
            earlier = 100 * (counted & undecided).sum() / counted.sum()
            if earlier <= self.validation:
                raise InputError(
                    f"Only {earlier:.0f}% of the rows are before {self.test_from}, which leaves none "
                    "to train on. Choose a later date, or fewer validation rows."
                )
            shares = {TRAIN: earlier - self.validation, VALIDATION: self.validation}
            shares = {part: share for part, share in shares.items() if share}
        days = _whole_days(times, are_dates)
        dates, sizes = np.unique(days[counted & undecided], return_counts=True)
        self._check_enough(len(dates), len(shares))
        wanted = np.array(list(shares.values()))
        cuts = dates[1:][np.diff(cut_in_order(sizes, wanted / wanted.sum())) > 0]
        parts[undecided] = np.array(list(shares))[np.digitize(days[undecided], cuts)]
        return parts

    def _times(self, data: Dataset) -> tuple[Floats, bool]:
        """Each row's time, and whether those are dates, in days on their own time zone's calendar."""
        name = str(self.date)
        column = as_times(data.column(name), name)
        are_dates = column.dtype.kind == "M"
        times = numbers_of(column.dt.tz_localize(None) if are_dates else column, name)
        return np.where(np.isfinite(times), times, np.nan), are_dates

    def _before_test(self, times: Floats, are_dates: bool) -> Mask:
        text = str(self.test_from).strip()
        start = _days_of(text) if are_dates else read_number(text, "“Test from”")
        if not (times >= start).any() or not (times < start).any():
            side = "on or after" if (times < start).any() else "before"
            raise InputError(f"No row's {self.date} is {side} {text}. Change “Test from”.")
        return np.asarray(times < start)

    def _shares(self) -> dict[int, float]:
        """Of the parts that are asked for, in per cent."""
        shares = (100 - self.test - self.validation, self.validation, self.test)
        return {part: share for part, share in enumerate(shares) if share}

    def _check_enough(self, values: int, parts: int) -> None:
        if values < parts:
            where = f" before {self.test_from}" if self.test_from else ""
            raise InputError(
                f"{self.by} has {count(values, 'value')}{where}, too few to give each part its own. "
                "Choose another field, or another kind of partition."
            )

    def _strata(self, data: Dataset, target: str | None) -> Ints:
        if target is None or target not in data.fields:
            return np.zeros(len(data), np.int64)
        column = data.column(target)
        if self.stratify and data.field(target).level in CATEGORY_LEVELS:
            return np.asarray(pd.factorize(column, sort=self.mode != "random")[0] + 1)
        return np.asarray(column.notna(), np.int64)

    def __str__(self) -> str:
        if self.mode in ("all", "field"):
            return "all rows train" if self.mode == "all" else f"parts from {self.field}"
        if self.test_from:
            between = f", after {self.validation:g}% to validate" if self.validation else ""
            return f"test from {self.date} {self.test_from}{between}"
        shares = (100 - self.test - self.validation, self.validation, self.test)
        split = "/".join(f"{share:g}" for share in (shares if self.validation else shares[::2]))
        if self.date:
            return f"{split} split in order of {self.date}"
        return f"{split} split{f' by {self.group}' if self.group else ''}, seed {self.seed}"


ALL_ROWS = Partition(mode="all")


def stratified_order(strata: Ints, seed: int) -> Ints:
    """The rows' indices, stratum by stratum, shuffled within each."""
    shuffled = np.random.default_rng(seed).permutation(len(strata))
    return shuffled[np.argsort(strata[shuffled], kind="stable")]


def _whole_days(times: Floats, are_dates: bool) -> Floats:
    days = np.floor(times)
    return days if are_dates and pd.Series(days).nunique() >= MIN_DAYS else times


def _days_of(text: str) -> float:
    with explained(
        (ValueError,), f"In “Test from”, type a date such as 2024-12-31, not {quoted(text)}."
    ):
        moment = datetime.fromisoformat(text).replace(tzinfo=None)
    return float(numbers_of(pd.Series([moment]), text)[0])


def _from_field(data: Dataset, name: str) -> Ints:
    codes, found = pd.factorize(data.column(name), sort=True)
    labels = data.field(name).labels(found.tolist())
    if not 2 <= len(labels) <= 3:
        raise InputError(
            f"A partition field needs two or three values, but {name} has {len(labels)}"
            f" ({listed(map(code_text, labels))}). Choose another field."
        )
    parts = [
        next((part for word, part in _PART_WORDS.items() if word in label.lower()), UNUSED)
        for label in labels
    ]
    free = [part for part in (TRAIN, TEST, VALIDATION) if part not in parts]
    for place in np.argsort(-np.bincount(codes[codes >= 0]), kind="stable"):
        if parts[place] == UNUSED:
            parts[place] = free.pop(0)
    return np.array([*parts, UNUSED], np.int8).take(codes)
