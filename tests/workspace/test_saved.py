"""A workspace saved by any earlier version opens whole."""

import shutil

import numpy as np
import pytest

from analytics.base.model import Model
from analytics.evaluate.comparison import compare
from analytics.workspace.desk import Desk
from analytics.workspace.practice import Practice
from analytics.workspace.store import MIGRATIONS
from analytics.workspace.tables import load_table
from analytics.workspace.workspace import Workspace
from components.report import report_html
from scripts.save_fixture import FOLDER, OWNER


def assert_every_model_still_scores(desk, entries):
    """Where a method has changed since, the answer comes with a remark that says so."""
    for entry in entries:
        if entry.run.build().purpose == "predict" and entry.run.method != "auto":
            job = desk.start(lambda job, id=entry.id: desk.board.ask(job, id, Model.predict))
            saved, new = desk.board.predictions(entry.id), job.result.result(120)
            same = np.allclose(
                saved.probabilities, new.filter(regex="^p_").iloc[saved.rows], atol=1e-3
            )
            assert len(new) == 120
            assert same or "earlier version" in job.remarks[0], entry.name


@pytest.mark.parametrize("version", range(1, len(MIGRATIONS) + 1))
def test_it_opens_whole(version, tmp_path):
    shutil.unpack_archive(FOLDER / f"version-{version}.zip", tmp_path)
    workspace = Workspace(tmp_path, workers=1)
    try:
        desk = Desk(workspace, OWNER)
        (data,) = desk.shelf.all()
        assert len(load_table(workspace.table(data.source.data))) == 120
        assert desk.shelf.profile(data).summaries["income"].missing == 0  # the recipe imputes
        entries = desk.board.all()
        assert len(entries) >= 27
        for entry in entries:
            assert entry.run.build().key == entry.run.method
            assert "readings" in str(report_html(desk.board.report(entry.id)))
        chosen = [it.id for it in entries if it.run.method in ("cart", "logistic")]
        assert compare(desk.board.contenders(chosen)).readings
        assert Practice(desk).progress()["trees/choose"]["answer"] == "The smaller."
        assert_every_model_still_scores(desk, entries)
    finally:
        workspace.close()
