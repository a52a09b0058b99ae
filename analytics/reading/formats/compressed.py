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
from analytics.reading.options import Unclear
from analytics.words import listed

PACKED = (".gz", ".zip")
BLOCK_BYTES = 2**20
MOST_CHOICES = 8
FAULTS = (gzip.BadGzipFile, zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, UnicodeError)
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
    with explained(FAULTS, NOT_UNPACKED), zipfile.ZipFile(path) as archive:
        names = {name: PurePosixPath(name) for name in archive.namelist() if name[-1:] != "/"}
    return [
        name
        for name, member in names.items()
        if member.suffix.lower() in readable and not member.name.startswith((".", "~$"))
    ]


@contextmanager
def unpacked(path: Path, member: str | None, readable: Collection[str]) -> Iterator[Path]:
    """The file itself, or a temporary copy of what is packed in it."""
    if path.suffix.lower() not in PACKED:
        yield path
        return
    with TemporaryDirectory() as folder:
        # The copy takes only the ending of its name, so an archive has no say in where it goes.
        copy = Path(folder, "table")
        with explained(FAULTS, NOT_UNPACKED):
            if path.suffix.lower() == ".gz":
                with gzip.open(path) as content:
                    copy = copy.with_suffix(ending(path.name).removesuffix(".gz"))
                    _write(content, copy)
            else:
                member = _chosen(members(path, readable), member)
                with zipfile.ZipFile(path) as archive:
                    _check_member(archive.getinfo(member))
                    with archive.open(member) as content:
                        _write(content, copy := copy.with_suffix(ending(member)))
        yield copy


def _chosen(names: list[str], member: str | None) -> str:
    if not names:
        raise InputError("The ZIP holds no kind of file that Chalkfit reads.")
    if member in names:
        return member
    if member is None and len(names) == 1:
        return names[0]
    raise Unclear(
        f"The ZIP holds {listed(f'“{name}”' for name in names)}. Choose the file to read (member).",
        [Choice(label=name, options={"member": name}) for name in names[:MOST_CHOICES]],
    )


def _check_member(member: zipfile.ZipInfo) -> None:
    check_bytes("The unpacked file", member.file_size)
    # Other methods unpack a whole block at once, however large it turns out to be.
    if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise InputError("The ZIP is packed in an unusual way. Unpack it, and open its file.")


def _write(content: IO[bytes] | gzip.GzipFile, copy: Path) -> None:
    """A gzip does not reliably state its size, so the limit is checked on the way."""
    with copy.open("wb") as file:
        while block := content.read(BLOCK_BYTES):
            check_bytes("The unpacked file", file.tell() + len(block))
            file.write(block)
        check_bytes("The unpacked file", file.tell())
