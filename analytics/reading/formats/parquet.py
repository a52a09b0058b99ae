"""Reads a Parquet file."""

from pathlib import Path
from typing import BinaryIO

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
from pydantic import TypeAdapter, ValidationError

from analytics.dataset.dataset import Dataset, as_dataset
from analytics.dataset.fields import Field
from analytics.errors import InputError
from analytics.reading.limits import SAVE_A_PART, check_shape, check_unpacked
from analytics.reading.options import Reading
from analytics.reading.parsing.cells import mask_missing
from analytics.reading.parsing.layout import unique_names
from analytics.runtime.memory import check_memory
from analytics.words import listed

# A table that Chalkfit stored has its fields and notes in the file's metadata.
ABOUT_KEY = b"chalkfit"
ABOUT = TypeAdapter(tuple[list[Field], tuple[str, ...]])


def table_from_parquet(source: Path | BinaryIO, reading: Reading) -> Dataset:
    table = _read_within_limits(source)
    try:
        fields, saved_notes = ABOUT.validate_json((table.schema.metadata or {})[ABOUT_KEY])
    except (KeyError, ValidationError):
        fields, saved_notes = [], ()
    notes = list(saved_notes)
    columns, skipped = {}, []
    names = table.column_names
    if not all(names) or len(set(names)) < len(names):
        names = unique_names(names, notes)
    for name, column in zip(names, table.columns, strict=True):
        if (values := _plain_column(column, as_stored=bool(fields))) is None:
            skipped.append(name)
        elif not name.startswith("__index_level_"):  # pandas' own row numbers
            columns[name] = mask_missing(values, reading.missing)
    if skipped:
        notes.append(f"{listed(skipped)}: left out, since a cell holds a list, a record or bytes.")
    declared = {field.name: field for field in fields}
    return as_dataset(Dataset(pd.DataFrame(columns, copy=False), declared, tuple(notes)))


def checked_metadata(source: Path | BinaryIO) -> pq.FileMetaData:
    """Refuses a table that is past any limit, before its rows are read."""
    meta = pq.read_metadata(source)
    groups = [meta.row_group(index) for index in range(meta.num_row_groups)]
    check_shape(max(meta.num_rows, sum(g.num_rows for g in groups)), meta.num_columns)
    check_unpacked(sum(group.total_byte_size for group in groups))
    return meta


def check_loading(meta: pq.FileMetaData, advice: str) -> None:
    """A small file can hold a large table, since Parquet packs repeated values.

    To load a stored table is to hold it twice, as Arrow's columns and as pandas'.
    """
    types = meta.schema.to_arrow_schema().types
    row_bytes = sum(kind.bit_width / 8 if pa.types.is_primitive(kind) else 1 for kind in types)
    subject = f"A table of {meta.num_rows:,} rows by {len(types):,} fields"
    check_memory(2 * meta.num_rows * row_bytes, subject, advice)


def _read_within_limits(source: Path | BinaryIO) -> pa.Table:
    try:
        check_loading(meta := checked_metadata(source), SAVE_A_PART)
        # Repeated text stays packed: written out, it could be any number of times larger.
        schema = meta.schema.to_arrow_schema()
        flat = [field.name for field in schema if not pa.types.is_nested(field.type)]
        with pq.ParquetFile(source, read_dictionary=flat) as file:
            return file.read(use_threads=False)
    except (OSError, pa.ArrowException) as error:
        raise InputError(f"The file could not be read as Parquet ({error}).") from error


def _plain_column(column: pa.ChunkedArray, *, as_stored: bool) -> pd.Series | None:
    """The column in a type that models can use, if it has one."""
    kind = column.type.value_type if pa.types.is_dictionary(column.type) else column.type
    is_bytes = pa.types.is_binary(kind) or pa.types.is_large_binary(kind)
    if pa.types.is_nested(kind) or is_bytes or pa.types.is_fixed_size_binary(kind):
        return None
    if pa.types.is_decimal(kind) or pa.types.is_null(kind):
        column = column.cast(pa.float64())
    values: pd.Series = column.to_pandas(date_as_object=False)
    if not as_stored and isinstance(values.dtype, pd.CategoricalDtype) and not values.dtype.ordered:
        return values.cat.reorder_categories(values.cat.categories.sort_values())
    return values
