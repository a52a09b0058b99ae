"""The rows themselves, filtered and sorted for a look."""

from typing import Any

import numpy as np

from analytics.base.report import Table
from analytics.dataset.dataset import Dataset
from analytics.prepare.deriving import SelectRows
from analytics.words import count

MAX_ROWS = 100
MAX_FIELDS = 40


def row_table(
    data: Dataset, condition: str, sort: str | None, descending: bool, most: int = MAX_ROWS
) -> Table:
    if condition.strip():
        data = data.take(SelectRows(condition=condition).learn(data, 0).keeps(data))
    order = np.arange(len(data))
    if sort:
        values = data.column(sort).reset_index(drop=True)
        order = values.sort_values(ascending=not descending, kind="stable").index.to_numpy()
    # In a wide table the first fields name the row, and the last are those that the recipe made.
    names, half = list(data.fields), MAX_FIELDS // 2
    names = list(dict.fromkeys([*filter(None, [sort]), *names[:half], *names[-half:]]))
    shown = data.take(order[:most])
    rows = list(zip(*(cells(shown, name) for name in names), strict=True))
    fields = f"{len(names)} of {count(len(data.fields), 'field')}"
    note = f"{len(shown):,} of {count(len(data), 'row')}, and {fields}."
    return Table(title="Rows", columns=names, rows=rows, note=note)


def cells(data: Dataset, name: str) -> list[Any]:
    """Labels stand in for their codes, and dates are written out."""
    column, labels = data.column(name), data.field(name).value_labels
    if column.dtype.kind in "mM":
        column = column.astype(str).mask(column.isna())
    return [labels.get(code, code) for code in column.astype(object).to_numpy(na_value=None)]
