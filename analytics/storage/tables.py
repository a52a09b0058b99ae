"""Stored tables: Parquet files named by their hash, with the fields in the metadata."""

import base64
import hashlib
import io
import os
import time
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from uuid import uuid4

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from analytics.dataset.dataset import Dataset, as_dataset
from analytics.deleting import delete
from analytics.errors import InputError
from analytics.reading.formats.parquet import ABOUT, ABOUT_KEY, check_loading

MISSING_TEXT_KEY = b"chalkfit gaps"
RENAME_PAUSES = (0.05, 0.2, 0.5, 1, 2)  # seconds


def save_table(data: Dataset, folder: Path) -> str:
    """Write `data` whole or not at all, and return its hash."""
    table = pa.Table.from_pandas(data.frame, preserve_index=False)
    description = ABOUT.dump_json((list(data.fields.values()), data.notes))
    metadata = table.schema.metadata | {ABOUT_KEY: description}
    if data.missing_text:
        metadata[MISSING_TEXT_KEY] = base64.b64encode(
            pd.DataFrame(data.missing_text).to_parquet(index=False)
        )
    table = table.replace_schema_metadata(metadata)
    draft = folder / f"{uuid4().hex}.draft"
    try:
        with draft.open("w+b") as file:
            pq.write_table(table, file)
            file.flush()
            os.fsync(file.fileno())
            file.seek(0)
            digest = hash_of(file)
        _put_in_place(draft, folder / f"{digest}.parquet")
    finally:
        delete(draft)
    return digest


def _put_in_place(draft: Path, path: Path) -> None:
    """Rename the draft, unless the table is there already. Windows replaces no file that is open.

    A virus scanner may have the draft itself open, for a moment.
    """
    for pause in RENAME_PAUSES:
        with suppress(PermissionError):
            if not _is_whole(path):
                draft.replace(path)
            return
        time.sleep(pause)
    draft.replace(path)


def _is_whole(path: Path) -> bool:
    with suppress(OSError), path.open("rb") as file:
        return hash_of(file) == path.stem
    return False


def hash_of(file: io.BytesIO | io.BufferedReader | io.BufferedRandom) -> str:
    return hashlib.file_digest(file, "sha256").hexdigest()[:32]


@lru_cache(maxsize=4)
def load_table(path: Path) -> Dataset:
    """A worker keeps its recent tables, so a task need only carry the path."""
    try:
        check_loading(pq.read_metadata(path), "Upload a part of it, and use that.")
        table = pq.read_table(path)
    except (OSError, pa.ArrowInvalid) as error:
        raise InputError("The saved copy of this data set is lost. Upload it again.") from error
    fields, notes = ABOUT.validate_json(table.schema.metadata[ABOUT_KEY])
    missing_text = {}
    if packed := table.schema.metadata.get(MISSING_TEXT_KEY):
        cells = pd.read_parquet(io.BytesIO(base64.b64decode(packed)))
        missing_text = {name: pd.Categorical(column) for name, column in cells.items()}
    named = {field.name: field for field in fields}
    return as_dataset(Dataset(table.to_pandas(), named, notes, missing_text))
