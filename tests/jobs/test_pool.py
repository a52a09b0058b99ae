import os
import time
from contextlib import closing
from functools import partial
from pathlib import Path

import psutil
import pytest

from analytics import InputError
from analytics.jobs.pool import Interrupted
from analytics.jobs.worker import Worker
from analytics.storage.quotas import UNFINISHED_JOBS
from tests.jobs.slow import beginnings, held, until


def test_a_crash_or_a_time_limit_costs_only_that_call(workspace):
    pool = workspace.pool
    crash, slow = pool.submit("a", os._exit, 1), pool.submit("b", time.sleep, 60, time_limit=0.2)
    with pytest.raises(Interrupted, match="stopped unexpectedly"):
        crash.result.result(60)
    with pytest.raises(Interrupted, match="time limit"):
        slow.result.result(60)
    assert pool.submit("a", abs, -3).result.result(60) == 3


def test_a_call_after_a_cancel_never_goes_to_the_process_that_is_to_be_killed():
    with closing(Worker()) as worker:
        first = worker.schedule(os.getpid).result(60)
        assert worker.schedule(time.sleep, 0.02).cancel()
        assert worker.schedule(os.getpid).result(60) != first
        until(lambda: not psutil.pid_exists(first))


def test_a_shared_call_stops_only_when_nobody_waits(workspace):
    pool = workspace.pool
    first, second = (pool.submit(owner, time.sleep, 60, key="same") for owner in "ab")
    assert first is second
    pool.withdraw(first)
    assert not first.result.done()
    pool.withdraw(second)
    with pytest.raises(Interrupted, match="Cancelled"):
        first.result.result(30)


def test_a_job_can_be_cancelled_by_its_owner_alone(workspace):
    job = workspace.jobs.start("a", lambda job: job.call(time.sleep, 60))
    assert workspace.jobs.get("b", job.id) is None
    workspace.jobs.get("a", job.id).cancel()
    with pytest.raises(Interrupted):
        job.result.result(30)


def test_a_short_call_passes_long_ones_and_the_queue_is_shown(workspace, tmp_path, monkeypatch):
    monkeypatch.setattr("analytics.jobs.pool.LONG_SECONDS", 0.6)
    gates = [str(tmp_path / name) for name in "abc"]
    longs = []
    for gate in gates:  # two fill the workers, and the third is tried on a quick one
        longs.append(workspace.jobs.start(gate, lambda job, gate=gate: job.call(held, gate)))
        until(partial(beginnings, gate))
    assert workspace.pool.submit("d", abs, -3).result.result(120) == 3
    assert not any(job.result.done() for job in longs)
    assert until(lambda: longs[0].progress.text) == "half way"
    assert longs[2].progress.text == "Number 1 in the queue"
    for gate in gates:
        Path(gate).touch()
    assert [job.result.result(120) for job in longs] == ["done"] * 3
    assert [len(beginnings(gate)) for gate in gates] == [1, 1, 2]


def test_a_student_takes_half_the_workers_and_owners_take_turns(workspace, tmp_path, monkeypatch):
    monkeypatch.setattr("analytics.jobs.pool.SLOW_SECONDS", 120)
    pool, gate = workspace.pool, str(tmp_path / "gate")
    greedy = [pool.submit("student-a", held, gate) for _ in range(3)]
    others = [pool.submit(owner, held, gate) for owner in ("student-b", "student-c")]
    assert [bool(call.running) for call in (*greedy, *others)] == [True, False, False, True, False]
    assert [pool.queue_position(call) for call in (others[1], *greedy[1:])] == [1, 2, 3]
    Path(gate).touch()
    assert all(call.result.result(120) for call in (*greedy, *others))


def test_identical_calls_run_once_and_a_students_jobs_are_limited(workspace, tmp_path):
    gate = str(tmp_path / "gate")
    start = partial(workspace.jobs.start, work=lambda job: job.call(held, gate, key=gate))
    jobs = [start("student-a") for _ in range(UNFINISHED_JOBS)]
    with pytest.raises(InputError, match="jobs running already"):
        start("student-a")
    jobs.append(start("student-b"))
    until(lambda: all(job.progress.text == "half way" for job in jobs))
    Path(gate).touch()
    assert all(job.result.result(120) for job in jobs)
    assert len(beginnings(gate)) == 1


def test_someone_alone_keeps_getting_the_same_worker(workspace):
    assert len({workspace.pool.submit("a", os.getpid).result.result(60) for _ in range(5)}) == 1
