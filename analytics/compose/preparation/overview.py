"""The data as every page sees it: after the field settings, the partition and the recipe."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from analytics.base.partition import CATEGORY_LEVELS, PART_NAMES, PARTS, TRAIN, Partition
from analytics.base.report import Table
from analytics.base.variable import as_times
from analytics.base.weights import weights_of
from analytics.compose.preparation.prepared import Prepared, stages
from analytics.compose.run import Source
from analytics.dataset.dataset import Dataset
from analytics.dataset.fields import code_text
from analytics.dataset.profile import Profile
from analytics.errors import InputError
from analytics.words import count

MAX_CLASSES_SHOWN = 12
EXTENTS = ("Groups", "From", "To")


class Overview(NamedTuple):
    """Of a broken recipe, it shows what the steps before the broken one make."""

    profile: Profile
    problem: str = ""
    broken: int | None = None  # the place of the step that cannot run


def overview(data: Dataset, source: Source, target: str | None) -> Overview:
    stage, broken, problem = _furthest(data, source, target)
    return Overview(Profile.of(stage.data if stage else source.configure(data)), problem, broken)


def _furthest(
    data: Dataset, source: Source, target: str | None
) -> tuple[Prepared | None, int | None, str]:
    """The last stage that can be reached, and the place and the problem of the step after it."""
    reached: tuple[Prepared | None, int | None] = None, None
    try:
        for place, stage in enumerate(stages(source, data, target)):
            reached = stage, place
    except InputError as error:
        return *reached, str(error)
    return reached[0], None, ""


def partition_table(
    data: Dataset, source: Source, target: str | None, sealed: bool = False
) -> Table:
    """How many rows a model gets in each part, and how the target's classes fall among them."""
    stage, _, problem = _furthest(data, source, target)
    if stage is None:
        raise InputError(problem)
    name = stage.data.target

    def usable(rows: Dataset) -> Dataset:
        has_target = rows.column(name).notna().to_numpy() if name else True
        return rows.take((weights_of(rows) > 0) & has_target)

    parts = {part: usable(stage.part(code)) for code, part in enumerate(PARTS)}
    total, lines = sum(map(len, parts.values())), {}
    for part, rows in parts.items():
        if len(rows):
            lines[PART_NAMES[part]] = {"Rows": len(rows), "Share": len(rows) / total}
            lines[PART_NAMES[part]] |= _extent(
                source.partition, data.take(np.asarray(rows.frame.index))
            )
            if name and not (sealed and part == "test"):
                lines[PART_NAMES[part]] |= _class_shares(rows, name)
    notes = []
    if unused := len(data) - total:
        causes = "the recipe drops them, or they have no target, weight or part"
        notes.append(
            f"Models leave out {unused:,} of the file's {count(len(data), 'row')}: {causes}."
        )
    if (trained := len(usable(stage.train))) != len(parts[PARTS[TRAIN]]):
        notes.append(f"The recipe then resamples the training rows to {trained:,}.")
    frame = pd.DataFrame.from_dict(lines, orient="index").rename_axis("Part")
    formats = dict.fromkeys(frame.columns.drop(["Rows", *EXTENTS], errors="ignore"), "percent")
    return Table.of("Rows in each part", frame, formats=formats, note=" ".join(notes))


def _extent(partition: Partition, raw: Dataset) -> dict[str, Any]:
    """How many groups these rows hold, or the dates that they span."""
    if partition.group:
        return {"Groups": raw.column(partition.group).nunique(dropna=False)}
    if not partition.date:
        return {}
    times = as_times(raw.column(partition.date), partition.date)
    ends = (code_text(end).removesuffix(" 00:00:00") for end in (times.min(), times.max()))
    return dict(zip(("From", "To"), ends, strict=True))


def _class_shares(rows: Dataset, target: str) -> dict[str, float]:
    field, column = rows.field(target), rows.column(target)
    shares = column.value_counts(normalize=True).sort_index()
    if field.level not in CATEGORY_LEVELS or (field.level == "ordinal" and len(shares) > 10):
        return {}
    labels = field.labels(shares.index.tolist())[:MAX_CLASSES_SHOWN]
    return {f"{target} = {label}": share for label, share in zip(labels, shares, strict=False)}
