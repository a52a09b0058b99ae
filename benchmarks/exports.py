"""Every download, made as the server makes it: through the saved work and a worker."""

import io
import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import pandas as pd
import pyreadstat

from analytics import fit
from analytics.compose.run import Run
from analytics.dataset.dataset import as_dataset
from analytics.evaluate.comparison import SummaryQuestion
from analytics.export.script import NOTEBOOK, SCRIPT
from analytics.export.tables import FORMATS, write_table
from analytics.jobs.files import written
from analytics.jobs.jobs import Job
from analytics.workspace.archive import open_archive, save_archive
from analytics.workspace.comparisons.questions import ComparisonScope, ask_board
from analytics.workspace.exports import python_file, score_data, scorer_file
from analytics.workspace.user import User
from analytics.workspace.workspace import Workspace
from benchmarks.harness import SIZES, Result, as_classes, mixed, once, seconds, yardstick
from components.report.document import document

METHODS = ("cart", "logistic")
SHEET_ROWS = 20_000  # the large XLSX, which both sides write a cell at a time
quickly = partial(seconds, budget=0.3)


def run() -> Iterator[Result]:
    with tempfile.TemporaryDirectory() as folder:
        workspace = Workspace(Path(folder, "home"), workers=1)
        try:
            for size, rows in SIZES.items():
                frame = as_classes(mixed(rows))
                yield from _tables(frame, Path(folder))
                yield from _models(User(workspace, size), frame, Path(folder))
        finally:
            workspace.close()


def _tables(frame: pd.DataFrame, folder: Path) -> Iterator[Result]:
    peers: dict[str, tuple[str, Callable[[pd.DataFrame], object]]] = {
        ".csv": ("pandas", lambda rows: rows.to_csv(io.BytesIO(), index=False)),
        ".xlsx": (
            "pandas",
            lambda rows: rows.to_excel(io.BytesIO(), index=False, engine="xlsxwriter"),
        ),
        ".sav": ("pyreadstat", lambda rows: pyreadstat.write_sav(rows, folder / "peer.sav")),
    }
    for suffix, (peer, write) in peers.items():
        rows = frame.head(SHEET_ROWS) if suffix == ".xlsx" else frame
        ours = partial(write_table, as_dataset(rows), suffix)
        write_table(as_dataset(rows.head()), suffix), write(rows.head())  # the imports
        work = f"Table as {FORMATS[suffix]}, {len(rows):,} rows"
        yield Result(work, once(ours), {peer: once(partial(write, rows))})


def _models(user: User, frame: pd.DataFrame, folder: Path) -> Iterator[Result]:
    job, least, size = (
        Job(user.owner, user.workspace.pool),
        yardstick(frame),
        f"{len(frame):,} rows",
    )
    data = user.datasets.add(job, "simulated", partial(as_dataset, frame))

    def timed(work: str, make: Callable[[], bytes], peers: dict[str, float] = least) -> Result:
        weight = f"{len(make()) / 2**10:,.0f} kB"
        return Result(f"{work}, {size}", min(once(make), once(make)), peers, remark=weight)

    for key in METHODS:
        entry = user.board.fit(job, data.id, Run(source=data.source, method=key, target="y"))
        for title, name in (("Script", SCRIPT), ("Notebook", NOTEBOOK)):
            yield timed(f"{title} of {key}", partial(python_file, user, job, entry, name))
        for title, suffix in (("SQL", ".sql"), ("PMML", ".pmml")):
            yield timed(f"{title} of {key}", partial(scorer_file, user, job, entry, suffix))
        scored = partial(score_data, user, job, entry.id, data.id, ".csv")
        needed = quickly(partial(fit(key, frame, "y").predict, frame))
        needed += quickly(partial(write_table, as_dataset(frame), ".csv"))
        peers = {"predicting, and writing the inputs": needed}
        yield timed(f"Data scored by {key}, as CSV", lambda score=scored: score().content, peers)

    def report(ids: list[str]) -> bytes:
        models = user.board.contenders(ids)
        return document(
            models,
            ask_board(job, user, ids, SummaryQuestion(), ComparisonScope())
            if len(models) > 1
            else None,
        )

    ids = [entry.id for entry in user.board.all()]
    yield timed("Report of one model", partial(report, ids[:1]))
    yield timed("Report of two models", partial(report, ids))
    parquet = {"the table as Parquet": quickly(lambda: frame.to_parquet(io.BytesIO()))}
    saved = folder / "saved.chalkfit"
    yield timed(
        "Saving the workspace", partial(written, saved, partial(save_archive, user, job)), parquet
    )
    opening = partial(open_archive, User(user.workspace, "someone else"), job, saved)
    yield Result(f"Opening the workspace, {size}", once(opening), parquet)
