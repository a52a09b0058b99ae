"""From raw rows to prepared rows: field settings, then the partition, then the recipe."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from analytics.arrays import Ints
from analytics.base.partition import PART_NAMES, PARTS, TRAIN
from analytics.base.report import Table
from analytics.base.step import Recipe, learn_recipe
from analytics.compose.run import Source
from analytics.dataset.dataset import Dataset


@dataclass(frozen=True)
class Prepared:
    recipe: Recipe
    data: Dataset  # every row that the recipe keeps
    parts: Ints  # the part of each row of `data`
    train: Dataset  # the training rows, after any balancing

    def part(self, part: int) -> Dataset:
        return self.data.take(self.parts == part)


def prepare(
    source: Source, data: Dataset, target: str | None, seed: int = 0, parts: Ints | None = None
) -> Prepared:
    """`data` comes from `as_dataset`. `parts` replaces the partition, as each fold does."""
    data = source.configure(data)
    if source.partition.mode == "field":
        data = data.edit(str(source.partition.field), role="partition")
    if parts is None:
        parts = source.partition.assign(data, target)
    recipe, rows, train = learn_recipe(source.steps, data, parts == TRAIN, seed, target)
    if made := {name: it for name, it in source.fields.items() if name not in data.fields}:
        later = Source(fields=made)  # settings for the fields that the recipe makes
        rows, train = later.configure(rows), later.configure(train)
    return Prepared(recipe, rows, parts[np.asarray(rows.frame.index)], train)


def partition_table(data: Dataset, source: Source, target: str | None) -> Table:
    """How many rows each part gets, and how the target's classes fall among them."""
    data = source.configure(data)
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
