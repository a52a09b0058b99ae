import errno
from pathlib import Path

from analytics.export.scoring import Scored
from analytics.jobs.files import SMALL_BYTES, make_in
from analytics.jobs.jobs import KEPT_FILES
from tests.jobs.slow import until

LARGE = bytes(SMALL_BYTES + 1)


def no_space(*_):
    raise OSError(errno.ENOSPC, "No space left on device")


def start_download(jobs, owner):
    job = jobs.start(owner, lambda job: job.call(job.downloading(bytes), len(LARGE)))
    job.result.result()
    return job


def test_only_a_large_file_goes_to_disk(tmp_path):
    path = tmp_path / "file"
    assert make_in(path, bytes, 5) == bytes(5)
    assert not path.exists()
    assert make_in(path, Scored, LARGE, ["a block"]) == Scored(path, ["a block"])
    assert path.read_bytes() == LARGE


def test_a_full_disk_still_gives_downloads_and_keeps_as_few(workspace, monkeypatch):
    monkeypatch.setattr(Path, "open", no_space)
    jobs = []
    for _ in range(KEPT_FILES + 1):
        jobs.append(workspace.jobs.start("full", lambda job: job.downloading(lambda: LARGE)()))
        assert jobs[-1].result.result() == LARGE
    until(lambda: workspace.jobs.get("full", jobs[0].id) is None)
    assert all(workspace.jobs.get("full", job.id) for job in jobs[1:])


def test_a_removed_owners_files_go_too(workspace):
    gone, other = (start_download(workspace.jobs, owner) for owner in ("leaves", "stays"))
    workspace.jobs.cancel_all("leaves")
    assert not gone.file.exists()
    assert other.result.result().read_bytes() == LARGE
