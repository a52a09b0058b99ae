"""The prepared rows as a file, which Chalkfit reads back with the same roles."""

from dataclasses import replace

import numpy as np

from analytics.arrays import Ints
from analytics.base.partition import PART_NAMES, PARTS, TRAIN
from analytics.base.step import FROM_MODEL
from analytics.compose.preparation.prepared import prepare
from analytics.compose.run import Source
from analytics.dataset.dataset import Dataset
from analytics.dataset.fields import Field
from analytics.export.columns import rounded
from analytics.export.tables import write_table
from analytics.reading.roles import PARTITION


def prepared_file(
    data: Dataset, source: Source, target: str | None, suffix: str, training_only: bool
) -> bytes:
    """Every row with its part, or the training rows as a model sees them, after any balancing.

    A CSV file has no place for roles but the order of its fields, so that order is always the
    inputs, the target, the partition and then the rest.
    """
    prepared = prepare(source, data, target)
    rows = prepared.train if training_only else prepared.data
    parts = np.full(len(rows), TRAIN) if training_only else prepared.parts
    rows = replace(rows, frame=rows.frame.reset_index(drop=True))
    for name, field in rows.fields.items():
        if field.caveat == FROM_MODEL:
            rows = rows.assign(name, rounded(rows.column(name)), field)
    name, former = PARTITION, rows.with_role("partition")
    while name in rows.fields and name not in former:
        name += "_"
    for other in former:
        rows = rows.edit(other, role="none")
    rows = with_parts(rows, name, parts)
    leading = [*rows.with_role("input"), *rows.with_role("target"), name]
    return write_table(rows.select(dict.fromkeys([*leading, *rows.fields])), suffix, roles=True)


def with_parts(rows: Dataset, name: str, parts: Ints) -> Dataset:
    """A field that says Training, Validation or Test, and is blank for a row in no part."""
    words = np.array([*(PART_NAMES[part] for part in PARTS), None], object)
    return rows.assign(name, words[parts], Field(name=name, level="nominal", role="partition"))
