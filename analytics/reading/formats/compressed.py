"""Takes a file out of its gzip or ZIP wrapping."""

import gzip
import zipfile
import zlib
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory
from typing import IO

from analytics.errors import Choice, InputError, explained
from analytics.reading.limits import check_bytes
from analytics.reading.options import Unclear, quoted_list

COMPRESSED = (".gz", ".zip")
BLOCK_BYTES = 2**20
MAX_CHOICES = 8
ZIP_ERRORS = (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError)
ERRORS = (*ZIP_ERRORS, gzip.BadGzipFile, UnicodeError)
NOT_UNPACKED = (
    "The file cannot be unpacked: it is damaged, has a password or is not packed at all. "
    "Unpack it yourself, and open what is in it."
)


def ending(name: str) -> str:
    """What tells a file's kind: ".csv", ".zip" or ".csv.gz". A bare ".gz" is taken for text."""
    path = Path(name.lower())
    return f"{Path(path.stem).suffix or '.txt'}.gz" if path.suffix == ".gz" else path.suffix


def members(path: Path, readable: Collection[str]) -> list[str]:
    """The files in a ZIP that have a `readable` ending, without those that systems hide there."""
    with explained(ERRORS, NOT_UNPACKED), zipfile.ZipFile(path) as archive:
        names = {name: PurePosixPath(name) for name in archive.namelist() if name[-1:] != "/"}
    return [
        name
        for name, member in names.items()
        if member.suffix.lower() in readable and not member.name.startswith((".", "~$"))
    ]


@contextmanager
def unpacked(path: Path, member: str | None, readable: Collection[str]) -> Iterator[Path]:
    """The file itself, or a temporary copy of what is packed in it."""
    if path.suffix.lower() not in COMPRESSED:
        yield path
        return
    with TemporaryDirectory(ignore_cleanup_errors=True) as folder:  # a virus scanner may hold it
        with explained(ERRORS, NOT_UNPACKED):
            if path.suffix.lower() == ".gz":
                with gzip.open(path) as content:
                    copy = _write(content, folder, ending(path.name).removesuffix(".gz"))
            else:
                member = _choose_member(members(path, readable), member)
                with zipfile.ZipFile(path) as archive, _open(archive, member) as content:
                    copy = _write(content, folder, ending(member))
        yield copy


def _choose_member(names: list[str], member: str | None) -> str:
    if not names:
        raise InputError("The ZIP holds no kind of file that Chalkfit reads.")
    if member in names:
        return member
    if member is None and len(names) == 1:
        return names[0]
    raise Unclear(
        f"The ZIP holds {quoted_list(names)}. Choose the file to read (member).",
        [Choice(label=name, options={"member": name}) for name in names[:MAX_CHOICES]],
    )


def _open(archive: zipfile.ZipFile, name: str) -> IO[bytes]:
    member = archive.getinfo(name)
    check_bytes("The unpacked file", member.file_size)
    # Other methods unpack a whole block at once, however large it turns out to be.
    if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise InputError("The ZIP is packed in an unusual way. Unpack it, and open its file.")
    return archive.open(name)


def _write(content: IO[bytes] | gzip.GzipFile, folder: str, suffix: str) -> Path:
    """Write a copy, checking its size on the way, since a gzip does not reliably state it."""
    copy = Path(folder, "table").with_suffix(suffix)  # an archive has no say in where it goes
    with copy.open("wb") as file:
        while block := content.read(BLOCK_BYTES):
            check_bytes("The unpacked file", file.tell() + len(block))
            file.write(block)
        check_bytes("The unpacked file", file.tell())
    return copy
