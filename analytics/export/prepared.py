"""The prepared rows as a file."""

import numpy as np

from analytics.base.partition import PART_NAMES, PARTS
from analytics.compose.preparing import prepare
from analytics.compose.run import Source
from analytics.dataset.dataset import Dataset
from analytics.export.tables import write_table


def prepared_file(
    data: Dataset, source: Source, target: str | None, suffix: str, training_only: bool
) -> bytes:
    """Every row with its part, or the training rows as a model sees them, after any balancing."""
    prepared = prepare(source, data, target)
    rows = prepared.train if training_only else prepared.data
    if source.partition.mode == "random" and not training_only:
        name = "Partition"
        while name in rows.fields:
            name += "_"
        rows = rows.assign(name, np.array([PART_NAMES[it] for it in PARTS], object)[prepared.parts])
    return write_table(Dataset(rows.frame.reset_index(drop=True), rows.fields), suffix)
