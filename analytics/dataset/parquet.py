"""Reads a Parquet file."""

from pathlib import Path
from typing import BinaryIO

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from analytics.dataset.cells import without_codes
from analytics.dataset.dataset import Dataset, as_dataset
from analytics.dataset.layout import unique_names
from analytics.dataset.limits import check_shape, check_unpacked
from analytics.dataset.options import Reading
from analytics.errors import InputError
from analytics.words import listed


def read_parquet(path: Path, reading: Reading) -> Dataset:
    table, notes = checked_table(path), list[str]()
    columns, skipped = {}, []
    for name, column in zip(unique_names(table.column_names, notes), table.columns, strict=True):
        if (values := plain_column(column)) is None:
            skipped.append(name)
        elif not name.startswith("__index_level_"):  # pandas' own row numbers
            columns[name] = without_codes(values, reading.missing)
    if skipped:
        notes.append(f"{listed(skipped)}: left out, since a cell holds a list, a record or bytes.")
    return as_dataset(Dataset(pd.DataFrame(columns, copy=False), {}, tuple(notes)))


def checked_table(source: Path | BinaryIO) -> pa.Table:
    try:
        about = pq.read_metadata(source)
        groups = [about.row_group(place) for place in range(about.num_row_groups)]
        check_shape(max(about.num_rows, sum(it.num_rows for it in groups)), about.num_columns)
        check_unpacked(sum(group.total_byte_size for group in groups))
        # Repeated text stays packed: written out, it could be any number of times larger.
        schema = about.schema.to_arrow_schema()
        flat = [it.name for it in schema if not pa.types.is_nested(it.type)]
        return pq.ParquetFile(source, read_dictionary=flat).read(use_threads=False)
    except (OSError, pa.ArrowException) as error:
        raise InputError(f"The file could not be read as Parquet ({error}).") from error


def plain_column(column: pa.ChunkedArray) -> pd.Series | None:
    """The column in a type that models can use, if it has one."""
    kind = column.type.value_type if pa.types.is_dictionary(column.type) else column.type
    is_bytes = pa.types.is_binary(kind) or pa.types.is_large_binary(kind)
    if pa.types.is_nested(kind) or is_bytes or pa.types.is_fixed_size_binary(kind):
        return None
    if pa.types.is_decimal(kind) or pa.types.is_null(kind):
        column = column.cast(pa.float64())
    values: pd.Series = column.to_pandas(date_as_object=False)
    if isinstance(values.dtype, pd.CategoricalDtype) and not values.dtype.ordered:
        return values.cat.reorder_categories(values.cat.categories.sort_values())
    return values
