"""A range's fits in the workers: the same figures, cached, and stopped on request."""

import time

import pandas as pd
import pytest

from analytics import InputError
from analytics.compose.run import Run
from analytics.compose.tuning.search import RangeSearch
from analytics.jobs.pool import Pool
from analytics.storage.tables import load_table
from analytics.workspace.user import User
from components.shell.samples import open_sample


@pytest.fixture(scope="module")
def student(workspace):
    user = User(workspace, "student-tuning")
    return user, open_sample(user, "credit")


def start(student, method, **ranges):
    user, data = student
    study = RangeSearch(Run(source=data.source, method=method, target="risk"), ranges=ranges)
    return study, user.start(lambda job: user.carry_out(job, data.id, study))


def test_workers_agree_with_python_and_repeat_no_fit(student, workspace, monkeypatch):
    study, job = start(student, "cart", max_depth=[0, 1, 2, 3, 4])
    alone = study.carry_out(load_table(workspace.table(study.run.source.data)))
    pd.testing.assert_frame_equal(job.result.result(300).table, alone.table, check_exact=True)
    assert job.progress.text == "20 of 20 fits done"

    submit, calls = Pool.submit, []
    monkeypatch.setattr(Pool, "submit", lambda *a, **k: calls.append(a) or submit(*a, **k))
    start(student, "cart", max_depth=[1, 2, 6])[1].result.result(300)
    assert len(calls) == 5


def test_a_students_search_keeps_to_their_share_and_stops_when_cancelled(student, workspace):
    _, job = start(student, "random_forest", trees=range(1_980, 2_000))
    pool = workspace.pool
    while not job.result.done() and len(pool._calls) < 2:
        time.sleep(0.01)
    assert sum(call.executor is pool.main for call in pool._running) == 1
    assert len(pool._calls) <= 4  # so that their next click need not wait for all hundred
    job.cancel()
    with pytest.raises(InputError, match="Stopped before two folds"):
        job.result.result(60)
    assert not pool._waiting
