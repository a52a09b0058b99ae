"""Records how a file wrote its values, so that another file can be read in the same way."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from analytics.arrays import Mask
from analytics.dataset.dataset import Dataset
from analytics.dataset.fields import Field, Notation
from analytics.reading.options import Reading

SHARED_OPTIONS = ("decimal", "date_order", "last_year", "missing")
SAMPLE_ROWS, EXAMPLES = 1_000, 12  # enough rows, and cells among them, to show a notation
MARKED_NUMBER = re.compile(r"[^eE]*([.,])\d+\D*")
DAY_AND_MONTH = re.compile(r"(\d\d?)[-/.] ?(\d\d?)[-/.]")


def with_notation(
    data: Dataset, cells: Mapping[str, pa.ChunkedArray], exact: Collection[str] = ()
) -> Dataset:
    """Record each field's notation from its `cells`. The `exact` ones were stored as numbers."""
    fields, missing_text = dict(data.fields), dict(data.missing_text)
    for name, column in data.frame.items():
        text, values = cells[name], column.values
        if values.dtype.kind not in "iufM":
            continue
        missing = np.isnan(values)
        if np.count_nonzero(missing) > text.null_count:
            missing_text[name] = (
                pc.if_else(missing, text, None).dictionary_encode().to_pandas().array
            )
        if values.dtype.kind == "M":
            notation = Notation(date_order=_date_order(_examples(text, column.array, missing)))
        else:
            examples = _examples(text, values, missing)
            mark = None if name in exact else _decimal_mark(examples)
            notation = Notation(decimal=mark, percent=any("%" in cell for cell, _ in examples))
        fields[name] = fields[name].but(notation=notation)
    return replace(data, fields=fields, missing_text=missing_text)


def with_choices(data: Dataset, reading: Reading) -> Dataset:
    """Record the user's choices that the values do not show."""
    chosen = {"missing": reading.missing, "last_year": reading.last_year}
    if not any(chosen.values()):
        return data
    fields = {
        name: field.but(notation=field.notation.model_copy(update=chosen))
        for name, field in data.fields.items()
    }
    return replace(data, fields=fields)


def reading_of(fields: Iterable[Field]) -> dict[str, Any]:
    """The options of `read_table` that read another file as these fields were read."""
    notations, options = [field.notation for field in fields], {}
    for option in SHARED_OPTIONS:
        if used := Counter(filter(None, (getattr(notation, option) for notation in notations))):
            options[option] = used.most_common(1)[0][0]
    return options


def _examples(text: pa.ChunkedArray, values: Any, missing: Mask) -> list[tuple[str, Any]]:
    """Some early cells that are more than digits, each with the value that it was read as."""
    cells = text.slice(0, SAMPLE_ROWS)
    is_plain = pc.ascii_is_decimal(cells).to_numpy().astype(np.bool_)
    rows = np.flatnonzero(~is_plain & ~missing[:SAMPLE_ROWS])
    rows = rows[:: len(rows) // EXAMPLES + 1]
    return list(zip(cells.take(rows).to_pylist(), values[rows], strict=True)) if len(rows) else []


def _decimal_mark(examples: Iterable[tuple[str, float]]) -> Any:
    for cell, value in examples:
        if value and (found := MARKED_NUMBER.fullmatch(cell)):
            only_groups = float(re.sub(r"\D", "", cell)) == abs(value)
            return {".": ",", ",": "."}[found[1]] if only_groups else found[1]
    return None


def _date_order(examples: Iterable[tuple[str, pd.Timestamp]]) -> Any:
    for cell, date in examples:
        if found := DAY_AND_MONTH.match(cell):
            starts = {
                "dmy": (date.day, date.month),
                "mdy": (date.month, date.day),
                "ymd": (date.year % 100, date.month),
            }
            written = (int(found[1]), int(found[2]))
            if len(orders := [order for order in starts if starts[order] == written]) == 1:
                return orders[0]
    return None
