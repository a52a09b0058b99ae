"""Reads a ZIP that Chalkfit saved, such as a workspace or an assignment. It may come from anyone."""

import io
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from analytics.dataset.dataset import Dataset
from analytics.errors import InputError
from analytics.reading.formats.parquet import table_from_parquet
from analytics.reading.limits import MAX_BYTES, check_unpacked
from analytics.reading.options import Reading

MAX_JSON_BYTES = 64 * 2**20
FAULTS = (
    ValueError,
    KeyError,
    TypeError,
    AttributeError,
    EOFError,
    RuntimeError,
    zipfile.BadZipFile,
    zlib.error,
)


@dataclass(frozen=True)
class Unpacker:
    what: str  # the kind of file, for the message

    def damage_error(self) -> InputError:
        return InputError(
            f"This is not a Chalkfit {self.what}, or it is damaged, or a newer Chalkfit saved it. "
            "Nothing was changed."
        )

    @contextmanager
    def open(self, file: Path | io.BytesIO) -> Iterator[zipfile.ZipFile]:
        try:
            with zipfile.ZipFile(file) as packed:
                check_unpacked(sum(member.file_size for member in packed.infolist()))
                yield packed
        except InputError:
            raise
        except FAULTS as error:
            raise self.damage_error() from error

    def member(self, packed: zipfile.ZipFile, name: str, limit: int = MAX_BYTES) -> bytes:
        with packed.open(name) as member:
            if len(content := member.read(limit + 1)) > limit:
                raise self.damage_error()
        return content

    def table(self, path: Path, name: str) -> Dataset:
        with self.open(path) as packed:
            data = table_from_parquet(io.BytesIO(self.member(packed, name)), Reading())
        if not len(data) or not data.fields:
            raise self.damage_error()
        return data
