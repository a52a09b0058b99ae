"""Which rows train a model, and which are held out to judge it."""

from typing import Literal, Self

import numpy as np
import pandas as pd
from pydantic import model_validator

from analytics.arrays import Ints
from analytics.base.options import Options, option
from analytics.dataset.dataset import Dataset
from analytics.dataset.fields import code_text
from analytics.errors import InputError
from analytics.words import listed

PARTS = ("train", "validation", "test")
TRAIN, VALIDATION, TEST = range(3)
UNUSED = -1
PART_NAMES = {"train": "Training", "validation": "Validation", "test": "Test"}
CATEGORY_LEVELS = ("flag", "nominal", "ordinal")  # of a target that can be stratified
_PART_WORDS = {"train": TRAIN, "valid": VALIDATION, "test": TEST, "hold": TEST}
_RANDOM = {"mode": "random"}


class Partition(Options):
    mode: Literal["random", "field", "all"] = option(
        "random",
        "Held-out rows",
        "A model is judged fairly only on rows that it did not learn from.",
        labels={
            "random": "At random",
            "field": "From a field",
            "all": "None: all train",
        },
    )
    test: float = option(
        30,
        "Test rows (%)",
        "Kept out of all fitting, to judge the model.",
        ge=0,
        lt=100,
        when=_RANDOM,
    )
    validation: float = option(
        0,
        "Validation rows (%)",
        "A third part, for choosing among models.",
        ge=0,
        lt=100,
        when=_RANDOM,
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

    @model_validator(mode="after")
    def _leaves_training_rows(self) -> Self:
        if self.mode == "random" and self.test + self.validation >= 100:
            raise ValueError("The test and validation parts leave no rows to train on.")
        if self.mode == "random" and not self.test + self.validation:
            raise ValueError(
                "No rows are held out. Give a test or validation share, or let all train."
            )
        if self.mode == "field" and not self.field:
            raise ValueError("Choose the field that gives the partition.")
        return self

    def assign(self, data: Dataset, target: str | None) -> Ints:
        """Each row's part: TRAIN, VALIDATION, TEST or UNUSED."""
        if self.mode == "all":
            return np.full(len(data), TRAIN, np.int8)
        if self.mode == "field":
            return _from_field(data, str(self.field))

        strata = self._strata(data, target)
        order = stratified_order(strata, self.seed)
        sizes = np.bincount(strata)
        place_in_stratum = np.arange(len(data)) - np.repeat(sizes.cumsum() - sizes, sizes)
        share = 100 * (place_in_stratum + 0.5) / np.repeat(sizes, sizes)
        share[place_in_stratum == 0] = 0  # even the rarest class is seen in training
        parts = np.empty(len(data), np.int8)
        parts[order] = np.digitize(share, [100 - self.test - self.validation, 100 - self.test])
        return parts

    def _strata(self, data: Dataset, target: str | None) -> Ints:
        if target is None or target not in data.fields:
            return np.zeros(len(data), np.int64)
        column = data.column(target)
        if self.stratify and data.field(target).level in CATEGORY_LEVELS:
            return np.asarray(pd.factorize(column)[0] + 1)
        return np.asarray(column.notna(), np.int64)

    def __str__(self) -> str:
        if self.mode != "random":
            return "all rows train" if self.mode == "all" else f"parts from {self.field}"
        shares = (100 - self.test - self.validation, self.validation, self.test)
        shown = shares if self.validation else shares[::2]
        return "/".join(f"{share:g}" for share in shown) + f" split, seed {self.seed}"


ALL_ROWS = Partition(mode="all")


def stratified_order(strata: Ints, seed: int) -> Ints:
    """The rows' indices, stratum by stratum, shuffled within each."""
    shuffled = np.random.default_rng(seed).permutation(len(strata))
    return shuffled[np.argsort(strata[shuffled], kind="stable")]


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
