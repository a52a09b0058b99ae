"""The files that can be made from a model on the board."""

import io
import zipfile
from pathlib import Path
from typing import Any

from analytics.base.method import TableMethod
from analytics.base.model import Model
from analytics.base.report import Notice
from analytics.compose.preparation.prepared import stages
from analytics.compose.run import Run
from analytics.dataset.dataset import Dataset
from analytics.export.code.generate import scoring_code
from analytics.export.scoring import Scored, scored_file
from analytics.export.script import NOTEBOOK, SCRIPT, ScriptSource, notebook, script
from analytics.jobs.jobs import Job
from analytics.reading.notation import SHARED_OPTIONS, reading_of
from analytics.reading.options import Unclear
from analytics.storage.records import Entry, SavedData
from analytics.storage.tables import load_table
from analytics.workspace.uploads import Uploads
from analytics.workspace.user import User

BUNDLED_DATA = "data.parquet"
NOT_JUDGED = Notice(
    text="No accuracy is given while the test rows are sealed, since any file may hold some of them."
)


def score_data(
    user: User, job: Job, entry_id: str, data_id: str, suffix: str, reasons: bool = False
) -> Scored:
    """Score one of the owner's data sets, which need not be the one that the model learned from."""
    entry, data = user.board.get(entry_id), user.datasets.get(data_id)
    missing = user.datasets.get(entry.data_id).missing_words
    table = user.workspace.table(data.source.data)
    asked = entry.model_run, table, missing, suffix, reasons
    scored: Scored = user.board.ask(job, entry_id, job.downloading(_score), *asked)
    return scored


def _score(
    model: Model,
    training: Dataset,
    run: Run,
    table: Path,
    missing: list[str],
    suffix: str,
    reasons: bool,
) -> Scored:
    rows, parts = load_table(table), None
    # A TableMethod deals whole groups of rows, so the rows' own parts are not those that it had.
    if rows.frame.equals(training.frame) and not isinstance(run.build(), TableMethod):
        parts = next(stages(run.source.but(partition=run.partition), training, run.target)).parts
    training, judge = run.source.configure(training, run.target), run.build().purpose == "predict"
    is_withheld, judge = judge and run.sealed, judge and not run.sealed
    scored = scored_file(
        model, training, rows, missing, suffix, parts=parts, judge=judge, reasons=reasons
    )
    return scored._replace(blocks=[NOT_JUDGED, *scored.blocks]) if is_withheld else scored


def read_for_scoring(
    user: User, job: Job, entry_id: str, data: SavedData | None
) -> SavedData | None:
    """A file that has just been uploaded, read as the model's own file was.

    As `data` and as the result, None stands for the upload that is waiting for a choice.
    """
    uploads, own = Uploads(user.datasets), user.datasets.get(user.board.get(entry_id).data_id)
    chosen = {name: own.reading[name] for name in SHARED_OPTIONS if name in own.reading}
    wanted = reading_of(user.datasets.stored_profile(own.id).fields.values()) | chosen
    if data:
        found = reading_of(user.datasets.stored_profile(data.id).fields.values())
        if all(found[name] == wanted.get(name, found[name]) for name in found):
            return data
    if not (upload := data or uploads.waiting) or not (path := uploads.path(upload.id)):
        return data
    try:
        options = user.board.ask(job, entry_id, _options_for, path, chosen)
    except Unclear:
        return data
    current = user.datasets.current
    data = uploads.read_again(job, upload.id, options)
    if current:  # reading switches to the file, but the lesson must stay with its own data
        user.datasets.choose(current.id)
    return data


def _options_for(model: Model, _: Dataset, path: Path, chosen: dict[str, Any]) -> dict[str, Any]:
    return model.schema.read(path, **chosen)[1]


def scorer_file(user: User, job: Job, entry: Entry, suffix: str) -> bytes:
    """The model as ".sql" or ".pmml"."""
    missing = user.datasets.get(entry.data_id).missing_words
    return user.board.ask(job, entry.id, scoring_code, suffix, missing).encode()


def origin_of(user: User, entry: Entry) -> ScriptSource | None:
    """The file or sample for a script to read. None if there is none, as with shared data."""
    data = user.datasets.get(entry.data_id)
    if data.derivation:
        origin = ScriptSource(derivation=data.derivation)
        # Two uploads may have had the same name, which one folder cannot hold.
        return origin if len(set(filter(None, origin.files))) == len(origin.files) else None
    if data.sample:
        return ScriptSource(sample=data.sample)
    return ScriptSource(data.file, data.reading) if data.file else None


def python_file(user: User, job: Job, entry: Entry, name: str) -> bytes | Path:
    """The script or the notebook; where the data has no file of its own, a ZIP of both together."""
    write = {SCRIPT: script, NOTEBOOK: notebook}[name]
    run = user.board.repeatable_run(job, entry.id)
    if origin := origin_of(user, entry):
        return write(run, origin).encode()
    text, table = write(run, ScriptSource(BUNDLED_DATA)), user.workspace.table(run.source.data)
    bundle: bytes | Path = job.call(job.downloading(_bundle), name, text, table)
    return bundle


def _bundle(name: str, text: str, table: Path) -> bytes:
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as packed:
        packed.writestr(name, text)
        packed.write(table, BUNDLED_DATA)
    return file.getvalue()
