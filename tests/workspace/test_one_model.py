"""A board entry scores, explains and exports as the model in its report, or not at all."""

import io
import sqlite3
from contextlib import closing
from functools import partial
from uuid import uuid4

import numpy as np
import pandas as pd
import pytest

from analytics.base.model import Model
from analytics.compose.ensemble.members import Member
from analytics.compose.example import example_frame
from analytics.compose.run import Run
from analytics.evaluate.comparison import Importances, Overview
from analytics.export.script import SCRIPT
from analytics.workspace.archive import open_archive, save_archive
from analytics.workspace.comparing import Scope, ask_board
from analytics.workspace.desk import Desk
from analytics.workspace.exports import origin_of, python_file, score_data, scorer_file
from analytics.workspace.jobs import Job
from analytics.workspace.pool import Interrupted
from analytics.workspace.reproducing import Irreproducible
from analytics.workspace.uploads import Uploads
from analytics.workspace.workspace import Workspace

INPUTS = ("age", "income", "visits", "spend")


def upload(desk, name="members.csv", seed=0):
    path = desk.workspace.uploads / f"{uuid4().hex}.csv"
    example_frame(200, seed).to_csv(path, index=False)
    return Uploads(desk.shelf).read(job_for(desk), path, name)


def job_for(desk):
    return Job(desk.owner, desk.workspace.pool)


@pytest.fixture
def desk(workspace):
    desk = Desk(workspace, uuid4().hex)
    upload(desk)
    return desk


def fit(desk, method, target="left", inputs=INPUTS, job=None, **options):
    data = desk.shelf.all()[0]
    run = Run(source=data.source, method=method, target=target, inputs=inputs, options=options)
    return desk.board.fit(job or job_for(desk), data.id, run)


def assert_scores_as_saved(desk, entry):
    content = score_data(desk, job_for(desk), entry.id, entry.data_id, ".csv").content
    saved, scored = desk.board.predictions(entry.id), pd.read_csv(io.BytesIO(content))
    found = scored.filter(regex="^p_").iloc[saved.rows]
    np.testing.assert_allclose(found, saved.probabilities, atol=6e-5)


def cancelled_comparison(desk):
    """Only a one-split tree has finished. The regression, which would win, has not."""

    class CancelledWhileWaiting(Job):
        def each(self, tickets, seconds=None):
            if len(tickets) > 1:
                self.cancel()
            return super().each(tickets, seconds)

    desk.workspace.cache.clear()
    variants = {"cart": {"max_depth": [1]}}
    fit(desk, "auto", methods=["cart"], variants=variants)  # its trial stays in the cache
    job = CancelledWhileWaiting(desk.owner, desk.workspace.pool)
    return fit(desk, "auto", job=job, methods=["cart", "logistic", "knn"], variants=variants)


def saved_otherwise(desk, entry):
    """The entry as if another version had fitted it: the same scores, from other predictions."""
    report, saved = desk.board.report(entry.id), desk.board.predictions(entry.id)
    desk.board.remove(entry.id)
    if saved:
        saved = saved.but(
            predicted=np.roll(saved.predicted, 1), probabilities=np.roll(saved.probabilities, 1, 0)
        )
    else:
        table = next(block for block in report.blocks if getattr(block, "title", "") == "Forecasts")
        table.rows[-1][1] *= 1.001
    desk.board.keep(entry, report, saved)
    return entry


def test_a_cancelled_comparison_is_its_winner_everywhere(desk, tmp_path):
    entry = cancelled_comparison(desk)
    assert (entry.complete, entry.name) == (False, "Best of 1: CART, maximum depth 1 (2)")
    assert_scores_as_saved(desk, entry)
    assert desk.board.refit(job_for(desk), entry.id).run == entry.winner
    assert desk.board.fit(job_for(desk), entry.data_id, entry.run).winner.method != "cart"

    desk.workspace.cache.clear()
    assert_scores_as_saved(desk, entry)
    assert desk.workspace.cache.get(entry.run.key) is None
    script = python_file(desk, job_for(desk), entry, SCRIPT).decode()
    assert "'cart'" in script
    assert "max_depth=1" in script
    assert b"CASE" in scorer_file(desk, job_for(desk), entry, ".sql")

    (path := tmp_path / "work.chalkfit").write_bytes(save_archive(desk))
    other = Desk(desk.workspace, uuid4().hex)
    open_archive(other, job_for(other), path)
    assert_scores_as_saved(other, other.board.all()[1])


@pytest.mark.parametrize(("method", "target"), [("logistic", "left"), ("linear", "sales")])
def test_a_refit_with_other_predictions_is_refused_and_offered(desk, method, target):
    entry, job = saved_otherwise(desk, fit(desk, method, target)), job_for(desk)
    later, member = upload(desk, "later.csv", 1), Member.of(entry.run, entry.name)
    uses = [
        partial(score_data, desk, job, entry.id, entry.data_id, ".csv"),
        partial(python_file, desk, job, entry, SCRIPT),
        partial(scorer_file, desk, job, entry, ".sql"),
        partial(scorer_file, desk, job, entry, ".pmml"),
        partial(ask_board, job, desk, [entry.id], Importances(), Scope()),
        partial(ask_board, job, desk, [entry.id], Overview(), Scope(rows=later.id)),
        partial(fit, desk, "ensemble", target, members=[member.model_dump(mode="json"), "cart"]),
    ]
    for use in uses:
        with pytest.raises(Irreproducible, match="another model") as refusal:
            use()
        assert refusal.value.entry_id == entry.id

    new = desk.board.refit(job, entry.id)
    assert [kept.id for kept in desk.board.all()] == [entry.id, new.id]
    assert desk.board.refit(job, entry.id).id == new.id
    assert len(desk.board.ask(job, new.id, Model.predict)) == 200
    assert fit(desk, "ensemble", target, members=[Member.of(new.run, new.name), "cart"])


def test_a_forecast_with_the_same_scores_and_other_forecasts_is_refused(desk):
    entry = fit(desk, "smoothing", "sales", None, row_order="oldest_first")
    assert desk.board.repeatable_run(job_for(desk), entry.id) == entry.run
    with pytest.raises(Irreproducible):
        desk.board.repeatable_run(job_for(desk), saved_otherwise(desk, entry).id)


def test_a_network_cut_short_scores_as_itself_but_has_no_script(desk):
    entry = fit(desk, "mlp", max_seconds=1e-9)
    assert not entry.complete
    assert_scores_as_saved(desk, entry)
    with pytest.raises(Interrupted, match="time limit"):
        python_file(desk, job_for(desk), entry, SCRIPT)


def test_renaming_a_data_set_leaves_its_script_alone(desk):
    entry = fit(desk, "logistic")
    before = python_file(desk, job_for(desk), entry, SCRIPT)
    assert b"read_table('members.csv')" in before
    desk.shelf.change(entry.data_id, lambda data: data.but(name="Gym, 2024"))
    assert python_file(desk, job_for(desk), entry, SCRIPT) == before
    assert desk.board.contenders([entry.id])[0].settings["Data"] == "Gym, 2024"
    again = Uploads(desk.shelf).read_again(job_for(desk), entry.data_id, {"missing": ["1"]})
    assert again.file == "members.csv"


def test_version_1_takes_a_file_s_name_from_a_data_set_that_still_has_it(tmp_path):
    with closing(Workspace(tmp_path, workers=1)) as workspace:
        desk = Desk(workspace, "owner")
        for name in ("Members.CSV (2)", "Renamed"):
            desk.shelf.change(upload(desk).id, lambda data, name=name: data.but(name=name, file=""))
        entry = fit(desk, "logistic")
    with closing(sqlite3.connect(tmp_path / "chalkfit.sqlite")) as database:
        database.execute("PRAGMA user_version=1")
    with closing(Workspace(tmp_path, workers=1)) as workspace:
        desk = Desk(workspace, "owner")
        assert origin_of(desk, entry).file == "Members.CSV"
        assert origin_of(desk, entry.but(data_id=desk.shelf.all()[1].id)) is None  # so, a ZIP


def test_variants_of_a_method_that_takes_no_part_are_pointed_out(desk):
    variants = {"cart": {"max_depth": "1, 2"}, "linear": {"selection": ["stepwise"]}}
    entry = fit(desk, "auto", methods=["logistic"], variants=variants)
    unticked, unsuited = [
        notice for notice in desk.board.report(entry.id).notices if "variants" in notice.text
    ]
    assert "Linear regression were not tried, since it cannot predict left" in unsuited.text
    mended = fit(desk, "auto", **entry.run.options | unticked.choices[0].options)
    assert mended.name.startswith("Best of 3")
