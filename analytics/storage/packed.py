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
from analytics.reading.limits import MAX_BYTES, MAX_UNPACKED, check_unpacked
from analytics.reading.options import Reading

MAX_JSON_BYTES = 64 * 2**20
BOUNDED_METHODS = (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)  # `zipfile` cannot stop the others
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


def declared_bytes(packed: zipfile.ZipFile) -> int:
    return sum(member.file_size for member in packed.infolist())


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
                check_unpacked(declared_bytes(packed))
                yield packed
        except InputError:
            raise
        except FAULTS as error:
            raise self.damage_error() from error

    def member(self, packed: zipfile.ZipFile, name: str, limit: int = MAX_UNPACKED) -> bytes:
        """No more is unpacked than the file declares. If there was more, its checksum fails."""
        about = packed.getinfo(name)
        if about.file_size > limit or about.compress_type not in BOUNDED_METHODS:
            raise self.damage_error()
        with packed.open(about) as member:
            return member.read(about.file_size + 1)

    def table(self, path: Path, name: str) -> Dataset:
        with self.open(path) as packed:
            data = table_from_parquet(io.BytesIO(self.member(packed, name, MAX_BYTES)), Reading())
        if not len(data) or not data.fields:
            raise self.damage_error()
        return data
