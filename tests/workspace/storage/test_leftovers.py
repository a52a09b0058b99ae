"""Work that has ended, or was stopped, leaves nothing in the web process or on the disk."""

import weakref
from concurrent.futures import ThreadPoolExecutor
from threading import Barrier
from uuid import uuid4

import numpy as np
import pytest

from analytics import InputError
from analytics.classroom.classes import new_class
from analytics.compose.run import Run
from analytics.dataset.profile import Profile
from analytics.errors import explained
from analytics.jobs.jobs import Job
from analytics.jobs.pool import Interrupted
from analytics.workspace.archive import save_archive
from analytics.workspace.uploads import Uploads
from analytics.workspace.user import User
from tests.workspace.storage.storing import InlineJob, add_data, add_model, all_stored, someone

CROWD = 4


def test_a_class_that_asks_for_one_fit_shares_one_copy(workspace, monkeypatch):
    data = add_data(user := someone(workspace), seed=5_001)
    run = Run(source=data.source, method="linear", target="spend", inputs=("age",))
    together, written, write = Barrier(CROWD), [], workspace.cache.set
    monkeypatch.setattr(workspace.cache, "set", lambda *given: written.append(write(*given)))

    def ask(_):
        together.wait()
        return workspace.fitted(Job(user.owner, workspace.pool), run)

    for _ in ("from a worker", "from the cache"):
        with ThreadPoolExecutor(CROWD) as threads:
            assert len(set(map(id, list(threads.map(ask, range(CROWD)))))) == 1
        assert len(written) == 1


def test_a_failed_job_keeps_its_error_but_not_its_arrays(workspace):
    references = []

    def save():
        references.append(weakref.ref(predictions := np.ones(10)))
        raise OSError(len(predictions))

    def work(_):
        with explained((OSError,), "No room."):
            save()

    job = someone(workspace).start(work)
    with pytest.raises(InputError, match="No room"):
        job.result.result()
    assert references[0]() is None


def test_what_a_page_waited_for_is_not_kept(workspace):
    user = someone(workspace)
    user.foreground("Working").call(np.ones, 10, key=uuid4().hex)
    assert not [job for job in workspace.jobs._jobs.values() if job.owner == user.owner]


def test_a_cancel_stops_the_saving_of_a_workspace(workspace, tmp_path):
    add_model(user := someone(workspace), add_data(user))
    (job := InlineJob(user)).cancel()
    with (tmp_path / "saved").open("wb") as file, pytest.raises(Interrupted):
        save_archive(user, job, file)


def test_an_upload_that_is_stopped_while_it_is_described_leaves_no_table(workspace, monkeypatch):
    def stop(_):
        raise MemoryError

    before = all_stored(workspace)
    monkeypatch.setattr(Profile, "of", stop)
    with pytest.raises(MemoryError):
        add_data(someone(workspace), seed=5_002)
    assert all_stored(workspace) == before


def test_a_removed_students_unread_upload_goes_too(workspace):
    room = new_class(workspace)
    student = User(workspace, room.admit("Ann").id)
    (path := workspace.uploads / f"{uuid4().hex}.csv").write_text("a,b\n1,2\n3,4,5,6\n7\n")
    uploads = Uploads(student.datasets)
    uploads.read(InlineJob(student), path, "unclear.csv")
    assert uploads.waiting
    room.remove(student.owner)
    assert not path.exists()
    room.end(someone(workspace))
