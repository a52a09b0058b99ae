"""The files that can be made from a model on the board."""

import io
import zipfile
from pathlib import Path
from typing import Any

from analytics.base.model import Model
from analytics.compose.preparing import stages
from analytics.compose.run import Run
from analytics.dataset.dataset import Dataset
from analytics.dataset.notation import SHARED_OPTIONS, reading_of
from analytics.dataset.options import Unclear
from analytics.export.code import scoring_code
from analytics.export.scoring import Scored, scored_file
from analytics.export.script import NOTEBOOK, SCRIPT, Origin, notebook, script
from analytics.workspace.desk import Desk
from analytics.workspace.jobs import Job
from analytics.workspace.records import Entry, SavedData
from analytics.workspace.tables import load_table
from analytics.workspace.uploads import Uploads

BUNDLED_DATA = "data.parquet"


def score_data(desk: Desk, job: Job, entry_id: str, data_id: str, suffix: str) -> Scored:
    """Score one of the owner's data sets, which need not be the one that the model learned from."""
    entry, data = desk.board.get(entry_id), desk.shelf.get(data_id)
    missing = desk.shelf.get(entry.data_id).reading.get("missing", ())
    table = desk.workspace.table(data.source.data)
    return desk.board.ask(job, entry_id, _score, entry.model_run, table, missing, suffix)


def _score(
    model: Model, training: Dataset, run: Run, table: Path, missing: list[str], suffix: str
) -> Scored:
    rows, parts = load_table(table), None
    if rows.frame.equals(training.frame):
        parts = next(stages(run.source, training, run.target)).parts
    training, judge = run.source.configure(training, run.target), run.build().purpose == "predict"
    return scored_file(model, training, rows, missing, suffix, parts=parts, judge=judge)


def read_for_scoring(
    desk: Desk, job: Job, entry_id: str, data: SavedData | None
) -> SavedData | None:
    """A file that has just been uploaded, read as the model's own file was.

    None stands for the upload that is waiting for a choice, before or after.
    """
    uploads, own = Uploads(desk.shelf), desk.shelf.get(desk.board.get(entry_id).data_id)
    chosen = {name: own.reading[name] for name in SHARED_OPTIONS if name in own.reading}
    wanted = reading_of(desk.shelf.stored_profile(own.id).fields.values()) | chosen
    if data:
        found = reading_of(desk.shelf.stored_profile(data.id).fields.values())
        if all(found[name] == wanted.get(name, found[name]) for name in found):
            return data
    if not (upload := data or uploads.waiting) or not (path := uploads.path(upload.id)):
        return data
    try:
        options = desk.board.ask(job, entry_id, _options_for, path, chosen)
    except Unclear:
        return data
    current = desk.shelf.current
    data = uploads.read_again(job, upload.id, options)
    if current:  # reading switches to the file, but the lesson must stay with its own data
        desk.shelf.choose(current.id)
    return data


def _options_for(model: Model, _: Dataset, path: Path, chosen: dict[str, Any]) -> dict[str, Any]:
    return model.schema.read(path, **chosen)[1]


def scorer_file(desk: Desk, job: Job, entry: Entry, suffix: str) -> bytes:
    """The model as ".sql" or ".pmml"."""
    missing = desk.shelf.get(entry.data_id).reading.get("missing", ())
    return desk.board.ask(job, entry.id, scoring_code, suffix, missing).encode()


def origin_of(desk: Desk, entry: Entry) -> Origin | None:
    """None if no file is known, as with data that a teacher shared."""
    data = desk.shelf.get(entry.data_id)
    if data.sample:
        return Origin(sample=data.sample)
    return Origin(data.file, data.reading) if data.file else None


def python_file(desk: Desk, job: Job, entry: Entry, name: str) -> bytes:
    """The script or the notebook; where the data has no file of its own, a ZIP of both together."""
    write = {SCRIPT: script, NOTEBOOK: notebook}[name]
    run = desk.board.repeatable_run(job, entry.id)
    if origin := origin_of(desk, entry):
        return write(run, origin).encode()
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as packed:
        packed.writestr(name, write(run, Origin(BUNDLED_DATA)))
        packed.write(desk.workspace.table(run.source.data), BUNDLED_DATA)
    return file.getvalue()
