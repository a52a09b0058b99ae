import os
import time

import pytest

from analytics.workspace.pool import Interrupted


def test_a_crash_or_a_time_limit_costs_only_that_call(workspace):
    pool = workspace.pool
    crash, slow = pool.submit("a", os._exit, 1), pool.submit("b", time.sleep, 60, time_limit=0.2)
    with pytest.raises(Interrupted, match="stopped unexpectedly"):
        crash.result.result(60)
    with pytest.raises(Interrupted, match="time limit"):
        slow.result.result(60)
    assert pool.submit("a", abs, -3).result.result(60) == 3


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
