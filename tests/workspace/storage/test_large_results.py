"""Large predictions are neither handled under the store's lock nor unpacked in the web process."""

import pytest

from analytics.evaluate.predictions import Predictions
from analytics.jobs.foreground import Waiter, waiting_as
from analytics.jobs.jobs import Job
from analytics.storage import quotas
from analytics.workspace.sealing import entries
from tests.workspace.storage.storing import a_student, add_data, linear, someone


def count_rows(_, table):
    return len(table)


def go_through_everything(user):
    """Fit twice, ask, cross-validate, seal and open. Gives the reports on the way."""
    board, job = user.board, Job(user.owner, user.workspace.pool)
    entry = linear(user, data := add_data(user, 90))
    assert linear(user, data) == entry
    assert board.ask(job, entry.id, count_rows) == 90
    reports = [board.report(board.cross_validate(job, entry.id).id)]
    board.seals.switch(True)
    reports.append(board.report(entry.id))
    for _ in range(2):
        board.rejudge(job, entry.id)
        reports.append(board.report(entry.id))
        board.seals.open(data.source.data)
    return [report.model_dump_json() for report in reports]


@pytest.fixture
def expected(workspace, monkeypatch):
    """From small predictions, which are handled in this process, but never in a transaction."""

    def outside(method):
        def checked(*arguments):
            assert not workspace.store.in_transaction
            return method(*arguments)

        return checked

    for name in ("read", "write", "fingerprint"):
        monkeypatch.setattr(Predictions, name, outside(getattr(Predictions, name)))
    return go_through_everything(someone(workspace))


def test_workers_give_the_same_results_and_leave_one_file(workspace, expected, monkeypatch):
    monkeypatch.setattr(entries, "SMALL_BYTES", 0)
    monkeypatch.delattr(Predictions, "read")
    before = set(workspace.predictions.iterdir())
    assert go_through_everything(someone(workspace)) == expected
    assert len(set(expected)) == 3  # opened again, it is as it was before the seal
    assert len(set(workspace.predictions.iterdir()) - before) == 1


def test_a_teachers_wait_for_a_students_results_is_the_teachers_job(workspace, monkeypatch):
    entry, awaited = linear(student := a_student(workspace), add_data(student, 90)), []
    student.board.seals.switch(True)
    monkeypatch.setattr(entries, "SMALL_BYTES", 0)
    monkeypatch.setattr(quotas, "UNFINISHED_JOBS", 0)  # as if the student had started all they may
    with waiting_as(Waiter("teacher", awaited.append)):
        assert student.board.report(entry.id).scores
    assert [job.owner for job in awaited] == ["teacher"]
