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
from analytics.evaluate.comparison import Importances, MetricsQuestion
from analytics.export.script import SCRIPT
from analytics.jobs.jobs import Job
from analytics.jobs.pool import Interrupted
from analytics.storage.reproducing import Irreproducible
from analytics.storage.store import MIGRATIONS
from analytics.workspace.archive import open_archive
from analytics.workspace.comparisons.questions import ComparisonScope, ask_board
from analytics.workspace.exports import origin_of, python_file, score_data, scorer_file
from analytics.workspace.uploads import Uploads
from analytics.workspace.user import User
from analytics.workspace.workspace import Workspace
from tests.workspace.archives import saved_bytes

INPUTS = ("age", "income", "visits", "spend")


def upload(user, name="members.csv", seed=0):
    path = user.workspace.uploads / f"{uuid4().hex}.csv"
    example_frame(200, seed).to_csv(path, index=False)
    return Uploads(user.datasets).read(job_for(user), path, name)


def job_for(user):
    return Job(user.owner, user.workspace.pool)


@pytest.fixture
def user(workspace):
    user = User(workspace, uuid4().hex)
    upload(user)
    return user


def fit(user, method, target="left", inputs=INPUTS, job=None, **options):
    data = user.datasets.all()[0]
    run = Run(source=data.source, method=method, target=target, inputs=inputs, options=options)
    return user.board.fit(job or job_for(user), data.id, run)


def assert_scores_as_saved(user, entry):
    content = score_data(user, job_for(user), entry.id, entry.data_id, ".csv").content
    saved, scored = user.board.predictions(entry.id), pd.read_csv(io.BytesIO(content))
    found = scored.filter(regex="^p_").iloc[saved.rows]
    np.testing.assert_allclose(found, saved.probabilities, atol=6e-5)


def cancelled_comparison(user):
    """Only a one-split tree has finished. The regression, which would win, has not."""

    class CancelledWhileWaiting(Job):
        def each(self, tickets, seconds=None):
            if len(tickets) > 1:
                self.cancel()
            return super().each(tickets, seconds)

    user.workspace.cache.clear()
    variants = {"cart": {"max_depth": [1]}}
    fit(user, "auto", methods=["cart"], variants=variants)  # its trial stays in the cache
    job = CancelledWhileWaiting(user.owner, user.workspace.pool)
    return fit(user, "auto", job=job, methods=["cart", "logistic", "knn"], variants=variants)


def saved_otherwise(user, entry):
    """The entry as if another version had fitted it: the same scores, from other predictions."""
    report, saved = user.board.report(entry.id), user.board.predictions(entry.id)
    user.board.remove(entry.id)
    if saved:
        saved = saved.but(
            predicted=np.roll(saved.predicted, 1), probabilities=np.roll(saved.probabilities, 1, 0)
        )
    else:
        table = next(block for block in report.blocks if getattr(block, "title", "") == "Forecasts")
        table.rows[-1][1] *= 1.001
    user.board.keep(entry, report, saved)
    return entry


def test_a_cancelled_comparison_is_its_winner_everywhere(user, tmp_path):
    entry = cancelled_comparison(user)
    assert (entry.complete, entry.name) == (False, "Best of 1: CART, maximum depth 1 (2)")
    assert_scores_as_saved(user, entry)
    assert user.board.refit(job_for(user), entry.id).run == entry.winner
    assert user.board.fit(job_for(user), entry.data_id, entry.run).winner.method != "cart"

    user.workspace.cache.clear()
    assert_scores_as_saved(user, entry)
    assert user.workspace.cache.get(entry.run.key) is None
    script = python_file(user, job_for(user), entry, SCRIPT).decode()
    assert "'cart'" in script
    assert "max_depth=1" in script
    assert b"CASE" in scorer_file(user, job_for(user), entry, ".sql")

    (path := tmp_path / "work.chalkfit").write_bytes(saved_bytes(user))
    other = User(user.workspace, uuid4().hex)
    open_archive(other, job_for(other), path)
    assert_scores_as_saved(other, other.board.all()[1])


@pytest.mark.parametrize(("method", "target"), [("logistic", "left"), ("linear", "sales")])
def test_a_refit_with_other_predictions_is_refused_and_offered(user, method, target):
    entry, job = saved_otherwise(user, fit(user, method, target)), job_for(user)
    later, member = upload(user, "later.csv", 1), Member.of(entry.run, entry.name)
    uses = [
        partial(score_data, user, job, entry.id, entry.data_id, ".csv"),
        partial(python_file, user, job, entry, SCRIPT),
        partial(scorer_file, user, job, entry, ".sql"),
        partial(scorer_file, user, job, entry, ".pmml"),
        partial(ask_board, job, user, [entry.id], Importances(), ComparisonScope()),
        partial(
            ask_board, job, user, [entry.id], MetricsQuestion(), ComparisonScope(rows=later.id)
        ),
        partial(fit, user, "ensemble", target, members=[member.model_dump(mode="json"), "cart"]),
    ]
    for use in uses:
        with pytest.raises(Irreproducible, match="another model") as refusal:
            use()
        assert refusal.value.entry_id == entry.id

    new = user.board.refit(job, entry.id)
    assert [kept.id for kept in user.board.all()] == [entry.id, new.id]
    assert user.board.refit(job, entry.id).id == new.id
    assert len(user.board.ask(job, new.id, Model.predict)) == 200
    assert fit(user, "ensemble", target, members=[Member.of(new.run, new.name), "cart"])


def test_a_forecast_with_the_same_scores_and_other_forecasts_is_refused(user):
    entry = fit(user, "smoothing", "sales", None, row_order="oldest_first")
    assert user.board.repeatable_run(job_for(user), entry.id) == entry.run
    with pytest.raises(Irreproducible):
        user.board.repeatable_run(job_for(user), saved_otherwise(user, entry).id)


def test_a_network_cut_short_scores_as_itself_but_has_no_script(user):
    entry = fit(user, "mlp", max_seconds=1e-9)
    assert not entry.complete
    assert_scores_as_saved(user, entry)
    with pytest.raises(Interrupted, match="time limit"):
        python_file(user, job_for(user), entry, SCRIPT)


def test_renaming_a_data_set_leaves_its_script_alone(user):
    entry = fit(user, "logistic")
    before = python_file(user, job_for(user), entry, SCRIPT)
    assert b"read_table('members.csv')" in before
    user.datasets.change(entry.data_id, lambda data: data.but(name="Gym, 2024"))
    assert python_file(user, job_for(user), entry, SCRIPT) == before
    assert user.board.contenders([entry.id])[0].settings["Data"] == "Gym, 2024"
    again = Uploads(user.datasets).read_again(job_for(user), entry.data_id, {"missing": ["1"]})
    assert again.file == "members.csv"


def test_version_1_takes_a_file_s_name_from_a_data_set_that_still_has_it(tmp_path):
    with closing(Workspace(tmp_path, workers=1)) as workspace:
        user = User(workspace, "owner")
        for name in ("Members.CSV (2)", "Renamed"):
            user.datasets.change(
                upload(user).id, lambda data, name=name: data.but(name=name, file="")
            )
        entry = fit(user, "logistic")
    today = (path := tmp_path / "chalkfit.sqlite").rename(tmp_path / "today.sqlite")
    with closing(sqlite3.connect(path)) as database:
        database.execute("ATTACH ? AS today", [str(today)])
        database.executescript(
            f"{MIGRATIONS[0]} PRAGMA user_version=1; "
            "INSERT INTO datasets SELECT id, owner, hash, record, profile FROM today.datasets"
        )
    with closing(Workspace(tmp_path, workers=1)) as workspace:
        user = User(workspace, "owner")
        assert origin_of(user, entry).file == "Members.CSV"
        assert origin_of(user, entry.but(data_id=user.datasets.all()[1].id)) is None  # so, a ZIP


def test_variants_of_a_method_that_takes_no_part_are_pointed_out(user):
    variants = {"cart": {"max_depth": "1, 2"}, "linear": {"selection": ["stepwise"]}}
    entry = fit(user, "auto", methods=["logistic"], variants=variants)
    unticked, unsuited = [
        notice for notice in user.board.report(entry.id).notices if "variants" in notice.text
    ]
    assert "Linear regression were not tried, since it cannot predict left" in unsuited.text
    mended = fit(user, "auto", **entry.run.options | unticked.choices[0].options)
    assert mended.name.startswith("Best of 3")
