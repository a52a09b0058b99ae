"""The files that can be made from a model on the board."""

import io
import zipfile
from pathlib import Path

from analytics.base.model import Model
from analytics.compose.run import Source
from analytics.dataset.dataset import Dataset
from analytics.export.code import scoring_code
from analytics.export.scoring import Scored, scored_file
from analytics.export.script import NOTEBOOK, SCRIPT, Origin, notebook, script
from analytics.workspace.desk import Desk
from analytics.workspace.jobs import Job
from analytics.workspace.records import Entry
from analytics.workspace.tables import load_table
from analytics.workspace.uploads import Uploads

BUNDLED_DATA = "data.parquet"


def score_data(desk: Desk, job: Job, entry_id: str, data_id: str, suffix: str) -> Scored:
    """Score one of the owner's data sets, which need not be the one that the model learned from."""
    entry, data = desk.board.get(entry_id), desk.shelf.get(data_id)
    missing = desk.shelf.get(entry.data_id).reading.get("missing", ())
    table = desk.workspace.table(data.source.data)
    return desk.board.ask(job, entry_id, _score, entry.run.source, table, missing, suffix)


def _score(
    model: Model, training: Dataset, source: Source, table: Path, missing: list[str], suffix: str
) -> Scored:
    return scored_file(model, source.configure(training), load_table(table), missing, suffix)


def scorer_file(desk: Desk, job: Job, entry: Entry, suffix: str) -> bytes:
    """The model as ".sql" or ".pmml"."""
    missing = desk.shelf.get(entry.data_id).reading.get("missing", ())
    return desk.board.ask(job, entry.id, scoring_code, suffix, missing).encode()


def origin_of(desk: Desk, entry: Entry) -> Origin | None:
    """None if the owner never had the file, as with data that a teacher shared."""
    data = desk.shelf.get(entry.data_id)
    if data.sample:
        return Origin(sample=data.sample)
    if path := Uploads(desk.shelf).path(data.id):
        stem, found, _ = data.name.lower().rpartition(path.suffix)
        name = data.name[: len(stem + found)] if found else data.name + path.suffix
        return Origin(name, data.reading)
    return None


def python_file(desk: Desk, entry: Entry, name: str) -> bytes:
    """The script or the notebook; where the data has no file of its own, a ZIP of both together."""
    write = {SCRIPT: script, NOTEBOOK: notebook}[name]
    if origin := origin_of(desk, entry):
        return write(entry.run, origin).encode()
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as packed:
        packed.writestr(name, write(entry.run, Origin(BUNDLED_DATA)))
        packed.write(desk.workspace.table(entry.run.source.data), BUNDLED_DATA)
    return file.getvalue()
