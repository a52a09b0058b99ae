"""Finds a file's partition and the order of its bins, and the roles in a prepared download."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from pydantic import TypeAdapter, ValidationError

from analytics.dataset.dataset import Dataset
from analytics.dataset.fields import Field, Level, Role, code_text
from analytics.words import listed

PARTITION = "Partition"  # its name in a prepared download
CODEBOOK = "Chalkfit fields"  # the sheet, or the SAV document, that lists the settings
PART_WORD = re.compile(
    r"(?:\d_)?(?:(?P<train>train(?:ing)?)|test(?:ing)?|valid(?:ation|ate)?|hold-?out)", re.I
)
NUMBER = r"-?\d[\d,]*(?:\.\d+)?(?:e[-+]\d+)?"
BIN = re.compile(rf"< {NUMBER}|(?:≥ )({NUMBER})|({NUMBER})(?: to {NUMBER})?")
MAX_BINS = 1_000
NOT_AN_INPUT = "was not an input when the file was downloaded"


class Setting(NamedTuple):
    """A line of a codebook: what a download's cells do not say about a field."""

    name: str
    level: Level
    role: Role
    caveat: str
    order: list[str]  # of its categories, where they are written as text


SETTINGS = TypeAdapter(list[Setting])


def apply_codebook(data: Dataset, lines: Any) -> Dataset:
    """Apply a codebook, as far as it still fits: the file may have been edited since."""
    try:
        settings = SETTINGS.validate_python(lines)
    except ValidationError:
        return replace(data, notes=(*data.notes, f"“{CODEBOOK}” is damaged, and was not used."))
    changed = []
    for name, level, role, caveat, order in settings:
        if name not in data.fields:
            continue
        column, field = data.frame[name], data.fields[name]
        kinds = {"continuous": "biufM", "date": "M"}.get(level, "biufO")
        if column.dtype.kind in kinds and (level != "flag" or column.nunique() <= 2):
            field = field.but(level=level)
        if order and column.dtype.kind == "O":
            column = _ordered(column, order)
        changed.append((field.but(role=role, caveat=caveat), column))
    note = "Levels and roles are as they were when Chalkfit wrote this file."
    return replace(data.assign_all(changed), notes=(*data.notes, note))


def detect_roles(data: Dataset, path: Path) -> Dataset:
    """Find the partition, by words such as Training, and bins, by labels such as “5 to 10”."""
    bins, partitions = [], []
    for name, field in data.fields.items():
        if field.level in ("continuous", "date", "ordinal"):
            continue
        if not (labels := _labels(column := data.frame[name], field)):
            continue
        if _is_partition(labels, name):
            partitions.append(name)
        elif not field.value_labels and (order := _bin_order(labels)):
            bins.append((field.but(level="ordinal"), _ordered(column, order)))
    data = data.assign_all(bins)
    if not partitions or data.with_role("partition"):
        return data
    first, names = partitions[0], list(data.fields)
    for name in partitions:
        data = data.edit(name, role="none", caveat="marks training and test rows")
    data = data.edit(first, role="partition", caveat="")
    notes = [f"{first} marks the training rows, so it is the partition and not an input."]
    is_named = first.rstrip("_") == PARTITION
    if is_named and first != names[0] and _is_own_csv(path, data.frame[first]):
        target, unused = names[names.index(first) - 1], names[names.index(first) + 1 :]
        data = data.edit(target, role="target")
        for name in unused:
            data = data.edit(name, role="none", caveat=data.fields[name].caveat or NOT_AN_INPUT)
        aside = f", and those after it are not inputs: {listed(unused)}" if unused else ""
        notes.append(f"In Chalkfit's prepared data, the field before {first} is the target{aside}.")
    return replace(data, notes=(*data.notes, *notes))


def _labels(column: pd.Series, field: Field) -> Sequence[str]:
    """All of a field's labels, if the first looks like a part or a bin."""
    if not field.value_labels and column.dtype.kind != "O":
        return ()
    values = column.array
    row = 0 if len(values) and pd.notna(values[0]) else column.first_valid_index()
    if row is None:
        return ()
    (first,) = field.labels([values[row]])
    if not (PART_WORD.fullmatch(first) or BIN.fullmatch(first)):
        return ()
    codes = column.dropna().unique()
    return field.labels(codes.tolist()) if len(codes) <= MAX_BINS else ()


def _is_partition(labels: Sequence[str], name: str) -> bool:
    words = [PART_WORD.fullmatch(label) for label in labels]
    if not all(words) or len(words) > 3 or sum(bool(word and word["train"]) for word in words) != 1:
        return False
    return len(words) > 1 or name.rstrip("_") == PARTITION  # a journey may always be by train


def _bin_order(labels: Iterable[str]) -> list[str]:
    bounds = {}
    for label in labels:
        if not (found := BIN.fullmatch(label)):
            return []
        bounds[label] = float((found[1] or found[2] or "-inf").replace(",", ""))
    # A lone number is a bin only between the two open ones: "< 5" and "7" may be measurements.
    has_lone = any(re.fullmatch(NUMBER, label) for label in bounds)
    if has_lone and not {"<", "≥"} <= {label[0] for label in bounds}:
        return []
    are_distinct = len(set(bounds.values())) == len(bounds)
    return sorted(bounds, key=bounds.__getitem__) if are_distinct else []


def _ordered(column: pd.Series, order: Sequence[str]) -> pd.Series:
    others = np.sort(column.dropna().unique().astype(object))
    categories = pd.Index(dict.fromkeys([*order, *map(code_text, others)]), dtype=object)
    return column.astype(object).astype(pd.CategoricalDtype(categories, ordered=True))


def _is_own_csv(path: Path, parts: pd.Series) -> bool:
    """Whether Chalkfit wrote the file: it has our words, a byte order mark and then a quote."""
    if not set(parts.dropna().unique()) <= {"Training", "Validation", "Test"}:
        return False
    with path.open("rb") as file:
        return file.read(4) == '\ufeff"'.encode()
