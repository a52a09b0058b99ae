"""Reads and checks the parts of a workspace file, in workers. It may come from anyone."""

import io
import zipfile
from collections.abc import Sequence
from functools import cache, partial
from pathlib import Path
from typing import NamedTuple

import numpy as np

from analytics.base.partition import FIRST_FOLD
from analytics.base.report import Notice, Report
from analytics.compose.judging.cross_validation import FOLDS
from analytics.evaluate.predictions import Predictions
from analytics.storage.changed_defaults import namers_since
from analytics.storage.migrations import upgrade_for, upgraded_entry
from analytics.storage.packed import MAX_JSON_BYTES, Unpacker, declared_bytes
from analytics.storage.records import Entry, winner_of
from analytics.storage.saved_predictions import write_predictions
from analytics.workspace.archive.contents import MANIFEST, MY_REPORT, PREDICTIONS, REPORT, Manifest
from analytics.workspace.my_report.document import ReportDocument
from analytics.workspace.my_report.items import PictureSnapshot

OPENED = Notice(text="These figures were read from a workspace file. Fit again to check them.")
UNPACKER = Unpacker("workspace")
BATCH_BYTES, BATCH_MODELS = 8 * 2**20, 100  # read in one call, and stored in one transaction


class Wanted(NamedTuple):
    """A model to read."""

    place: int  # in the manifest
    entry: Entry
    table: str  # the name in the file of its data set's table
    rows: int  # of that table
    file: Path  # to write its predictions to


def declared_size(path: Path) -> int:
    """What the file says that it unpacks to. Before version 7, it could hold a table twice."""
    with UNPACKER.open(path) as packed:
        tables = [own for own in packed.infolist() if own.filename.startswith("tables/")]
        once = {(own.CRC, own.file_size) for own in tables}
        repeated = sum(own.file_size for own in tables) - sum(size for _, size in once)
        return declared_bytes(packed) - repeated


def read_manifest(path: Path) -> tuple[Manifest, list[range]]:
    """With its data sets in today's format. Also gives its models' places, in batches."""
    with UNPACKER.open(path) as packed:
        manifest = Manifest.model_validate_json(UNPACKER.member(packed, MANIFEST, MAX_JSON_BYTES))
        manifest.check_counts()
        known, members = {data.id for data in manifest.datasets}, manifest.tables
        if len(known) < len(manifest.datasets) or {own.data_id for own in manifest.entries} - known:
            raise UNPACKER.damage_error()
        for index, data in enumerate(manifest.datasets):
            if data.derivation:
                data.derivation.in_words()  # which checks every operation
            if manifest.version == 1:
                table = cache(partial(UNPACKER.table, path, members[data.source.data]))
                data = data.but(source=upgrade_for(table).source(data.source))
            for namer in namers_since(manifest.version):
                data = namer.dataset(data)
            manifest.datasets[index] = data
        return manifest, _batches(packed, len(manifest.entries))


def _batches(packed: zipfile.ZipFile, models: int) -> list[range]:
    sizes = {member.filename: member.file_size for member in packed.infolist()}
    batches, start, size = [], 0, 0
    for index in range(models):
        size += sizes[REPORT.format(index)] + sizes.get(PREDICTIONS.format(index), 0)
        if size >= BATCH_BYTES or index + 1 in (start + BATCH_MODELS, models):
            batches.append(range(start, index + 1))
            start, size = index + 1, 0
    return batches


def read_models(path: Path, version: int, wanted: Sequence[Wanted]) -> list[tuple[Entry, str]]:
    """Each model's entry, and its report as JSON, in today's format."""
    found, table = [], cache(partial(UNPACKER.table, path))
    with UNPACKER.open(path) as packed:
        present = set(packed.namelist())
        for own in wanted:
            content = UNPACKER.member(packed, REPORT.format(own.place), MAX_JSON_BYTES)
            entry, report = own.entry, Report.model_validate_json(content)
            entry.run.build()
            (winner_of(entry.run, report) or entry.run).build()
            if OPENED not in report.notices:
                report += Report(notices=[OPENED])
            if has_predictions := (name := PREDICTIONS.format(own.place)) in present:
                write_predictions(_predictions(UNPACKER.member(packed, name), own.rows), own.file)
            if version == 1:
                upgrade = upgrade_for(partial(table, own.table))
                entry, report = upgraded_entry(upgrade, entry, report, has_predictions)
            for namer in namers_since(version):
                entry, report = namer.entry(entry), namer.report(report)
            # An older report gains a few fields. One that grows by more was made to.
            if len(text := report.model_dump_json()) > 3 * len(content) + 2**16:
                raise UNPACKER.damage_error()
            found.append((entry.but(winner=winner_of(entry.run, report)), text))
    return found


def read_my_report(path: Path) -> ReportDocument:
    with UNPACKER.open(path) as packed:
        if MY_REPORT not in packed.namelist():
            return ReportDocument()
        written = ReportDocument.from_bytes(UNPACKER.member(packed, MY_REPORT, MAX_JSON_BYTES))
    for item in written.items:
        if isinstance(item, PictureSnapshot):
            item.check_pixels()
    return written


def _predictions(content: bytes, rows: int) -> Predictions:
    with UNPACKER.open(io.BytesIO(content)) as arrays:
        if declared_bytes(arrays) > len(content):
            raise UNPACKER.damage_error()  # ours are never compressed
    predictions = Predictions.from_bytes(content)
    if not _is_well_formed(predictions, rows):
        raise UNPACKER.damage_error()
    return predictions


def _is_well_formed(saved: Predictions, rows: int) -> bool:
    vectors = (saved.rows, saved.parts, saved.weights, saved.actual, saved.predicted)
    indices = [(saved.rows, rows), (saved.parts, FIRST_FOLD + FOLDS)]  # each with its upper bound
    if n_classes := len(saved.classes):
        classes = (saved.actual, saved.predicted, np.array([saved.positive]))
        indices += [(values, n_classes) for values in classes]
    return (
        len(saved) > 0
        and all(values.shape == (len(saved),) for values in vectors)
        and saved.probabilities.shape == (len(saved), n_classes)
        and all(values.dtype.kind in "iuf" for values in (*vectors, saved.probabilities))
        and all(at.dtype.kind in "iu" and 0 <= at.min() <= at.max() < end for at, end in indices)
    )
