"""Writes a workspace file. Every limit that opening applies is applied here first."""

import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from analytics.errors import InputError, explained
from analytics.jobs.jobs import Job
from analytics.reading import limits
from analytics.reading.formats.parquet import checked_metadata
from analytics.storage import packed as unpacking
from analytics.workspace.archive.contents import MANIFEST, MY_REPORT, PREDICTIONS, REPORT, Manifest
from analytics.workspace.my_report.document import ReportDocument
from analytics.workspace.my_report.editing import MyReport
from analytics.workspace.practice import Practice
from analytics.workspace.user import User

DELETE_SOME = "Delete a data set or some models, and save again."


def save_archive(user: User, job: Job, file: IO[bytes]) -> None:
    """Write the owner's work to `file`, a piece at a time."""
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as packed:
        for _ in _pack(user, packed):
            job.check_cancelled()
            _check_sizes(file, packed)
    _check_sizes(file, packed)


def _pack(user: User, packed: zipfile.ZipFile) -> Iterator[None]:
    """Pauses after each table and each model, so that the saving can be given up early."""
    manifest = _manifest(user)
    manifest.check_counts()
    names = {data.source.data: data.name for data in manifest.datasets}
    for hash, member in manifest.tables.items():
        table = user.workspace.table(hash)
        with _still_there(names[hash]):
            _check_table(table, names[hash])
            packed.write(table, member, zipfile.ZIP_STORED)
        yield
    for index, listed in enumerate(manifest.entries):
        with _still_there(listed.name, InputError):
            # With its results, since it may have been cross-validated after the list was made.
            manifest.entries[index], report, file = user.board.stored_row(listed.id)
            if file:
                packed.write(file, PREDICTIONS.format(index))
        advice = "Remove that model, and save again."
        _write_json(packed, REPORT.format(index), report, f"The report of “{listed.name}”", advice)
        yield
    if (written := MyReport(user).document()) != ReportDocument():
        packed.writestr(MY_REPORT, written.to_bytes())
    about = "The list of your data sets and models, with their recipes and settings,"
    _write_json(packed, MANIFEST, manifest.model_dump_json(indent=1), about, DELETE_SOME)


def _manifest(user: User) -> Manifest:
    board, datasets = user.board, user.datasets.all()
    ids, tables = {data.id for data in datasets}, {data.source.data for data in datasets}
    return Manifest.model_construct(
        datasets=datasets,
        entries=[entry for entry in board.stored_entries() if entry.data_id in ids],
        practice=Practice(user).attempts(),
        seal=board.seals.is_on,
        seals={table: own for table, own in board.seals.records().items() if table in tables},
    )


@contextmanager
def _still_there(name: str, *faults: type[Exception]) -> Iterator[None]:
    with explained(
        (FileNotFoundError, *faults),
        f"“{name}” changed while the workspace was being saved, or its file is lost. Save again. "
        "If that does not help, delete it first.",
    ):
        yield


def _check_table(table: Path, name: str) -> None:
    try:
        limits.check_bytes("Its table", table.stat().st_size)
        checked_metadata(table)
    except InputError:
        raise InputError(
            f"“{name}” is larger than any table that Chalkfit reads, so the workspace would not "
            "open again. Download that data set by itself, delete it, and save again."
        ) from None


def _write_json(packed: zipfile.ZipFile, member: str, text: str, what: str, advice: str) -> None:
    if len(content := text.encode()) > (most := unpacking.MAX_JSON_BYTES):
        raise InputError(f"{what} is over {most >> 20} MB, too large to open again. {advice}")
    packed.writestr(member, content)


def _check_sizes(file: IO[bytes], packed: zipfile.ZipFile) -> None:
    for size, most, state in (
        (file.tell(), limits.MAX_BYTES, "as a file"),
        (unpacking.declared_bytes(packed), limits.MAX_UNPACKED, "when unpacked"),
    ):
        if size > most:
            raise InputError(
                f"The workspace is over {most >> 20:,} MB {state}, too large to open again. "
                f"{DELETE_SOME}"
            )
