"""One owner's calls cannot take the machine's memory, or the workers, from the others."""

import os
import sys
from functools import partial
from pathlib import Path
from types import SimpleNamespace

import psutil
import pytest

from analytics.classroom.classes import new_class
from analytics.compose.example import example_frame
from analytics.jobs import budget, executors
from analytics.jobs.budget import MemoryBudget, default_budget
from analytics.jobs.executors import WorkerCall
from analytics.jobs.pool import Interrupted
from analytics.runtime.memory import GB, MB, allowance, check_memory
from analytics.workspace.user import User
from tests.jobs.slow import beginnings, held, hogging, leak, until
from tests.workspace.test_user import user_with_data

ANN, BEN, TEACHER = "student-ann", "student-ben", "teacher"
LAPTOP = MemoryBudget(4 * GB)


@pytest.fixture
def pool(workspace, monkeypatch):
    """A student may take 600 MB, and everyone together 1.8 GB."""
    monkeypatch.setattr(workspace.pool, "budget", MemoryBudget(1_800 * MB))
    yield workspace.pool
    workspace.pool.withdraw(*workspace.pool._calls.values())  # those of a test that failed
    until(lambda: not workspace.pool.main.restarts)


def running(owner, gigabytes, **more):
    call = WorkerCall(owner, "", int, (), 1, Path(), "", "", False, LAPTOP.allowance(owner), **more)
    call.memory = call.peak = gigabytes * GB
    return call


@pytest.mark.parametrize(
    ("machine", "container", "student", "teacher"),
    [(24, "max", 1.5, 12), (6, "max", 1, 3), (24, 3 * GB, 0.5, 1.5), (6, 2**63, 1, 3)],
)
def test_allowances_follow_the_machine_or_its_container(
    machine, container, student, teacher, tmp_path, monkeypatch
):
    (limit := tmp_path / "memory.max").write_text(f"{container}\n")
    monkeypatch.setattr(budget, "CONTAINER_LIMITS", (limit, tmp_path / "absent"))
    monkeypatch.setattr(psutil, "virtual_memory", lambda: SimpleNamespace(total=machine * GB))
    own = MemoryBudget(default_budget())
    assert (own.allowance(ANN), own.allowance(TEACHER)) == (student * GB, teacher * GB)


def test_the_teachers_table_raises_an_allowance_but_a_students_own_does_not(workspace, monkeypatch):
    room, (teacher, data) = new_class(workspace), user_with_data(workspace)
    try:
        student = User(workspace, room.admit("ann").id)
        own = partial(example_frame, 500)
        student.start(lambda job: student.datasets.add(job, "own", own)).result.result(120)
        monkeypatch.setattr(budget, "STUDENT_BYTES", 1)
        assert workspace.pool.budget.allowance(student.owner) == 1
        room.share(teacher.datasets, data)
        assert workspace.pool.budget.allowance(student.owner) > 8 * 240 * 10 * 8
    finally:
        room.end(teacher)


def test_a_students_calls_share_one_allowance():
    first, second, theirs = running(ANN, 0.9), running(ANN, 0.6), running(BEN, 1.2)
    assert LAPTOP.next_to_give_way([first, theirs]) is None
    assert LAPTOP.next_to_give_way([first, second, theirs]) is first
    first.gave_way = True
    assert not LAPTOP.has_room(first, [second, theirs])
    assert LAPTOP.has_room(first, [theirs])
    (again := running(ANN, 0.6)).memory = 0  # it has only just started again
    assert not LAPTOP.has_room(first, [again])
    assert LAPTOP.next_to_give_way([first, second]) is second  # or the largest would never finish
    first.allowance = LAPTOP.allowance(TEACHER)  # who has asked for the same
    assert LAPTOP.next_to_give_way([first, second]) is None


def test_past_the_budget_the_largest_student_gives_way_and_never_for_a_small_call():
    calls = [running(TEACHER, 2.5), running(ANN, 0.7), running(BEN, 1.2)]
    assert LAPTOP.next_to_give_way(calls) is calls[2]
    picture = running(ANN, 0.25, inherited=0.2 * GB)
    assert LAPTOP.next_to_give_way([running(TEACHER, 3.9), picture]) is None


def test_a_call_past_its_allowance_is_stopped_while_others_go_on(pool, tmp_path):
    gate, other_gate = str(tmp_path / "gate"), str(tmp_path / "other")
    other = pool.submit(BEN, held, other_gate)
    until(partial(beginnings, other_gate))
    greedy = pool.submit(ANN, hogging, gate, 900)
    with pytest.raises(
        Interrupted, match=r"more memory than your allowance, .* is 600 MB. Your sa"
    ):
        greedy.result.result(120)
    Path(other_gate).touch()
    assert other.result.result(120) == "done"
    assert len(beginnings(other_gate)) == 1


def test_calls_that_fit_only_apart_both_finish(pool, tmp_path, monkeypatch):
    monkeypatch.setattr(pool, "budget", MemoryBudget(1_000 * MB))
    gates = [str(tmp_path / name) for name in "ab"]
    smaller = pool.submit("a", hogging, gates[0], 450)
    until(partial(beginnings, gates[0]))
    larger = pool.submit("b", hogging, gates[1], 600)
    until(lambda: larger.gave_way or smaller.gave_way)
    assert pool.submit("c", abs, -3).result.result(120) == 3
    assert not (larger.running and smaller.running)
    for gate in gates:
        Path(gate).touch()
    assert [call.result.result(120) // MB for call in (smaller, larger)] == [450, 600]


def needing(gate, size):
    held(gate)
    check_memory(size, "It")
    return allowance()


def test_the_teacher_is_not_refused_for_joining_a_students_call(pool, tmp_path):
    gate = str(tmp_path / "gate")
    call = pool.submit(ANN, needing, gate, GB, key=gate)
    until(partial(beginnings, gate))
    assert pool.submit(TEACHER, needing, gate, GB, key=gate) is call
    Path(gate).touch()
    assert call.result.result(120) == 1_800 * MB
    with pytest.raises(Interrupted, match=r"It would need at least 1.0 GB .* is 600 MB. Use fewer"):
        pool.submit(ANN, needing, gate, GB).result.result(120)


def test_an_idle_worker_gives_its_memory_back(pool, monkeypatch):
    monkeypatch.setattr(pool, "budget", MemoryBudget(8 * GB))
    swollen = pool.submit(TEACHER, leak, 400).result.result(120)
    assert pool.submit(TEACHER, os.getpid).result.result(120) == swollen
    monkeypatch.setattr(executors, "IDLE_SECONDS", 0)
    until(lambda: not psutil.pid_exists(swollen))


def test_a_student_who_keeps_crashing_workers_leaves_the_class_its_own(pool):
    crashes = [pool.submit(ANN, os._exit, 1) for _ in range(8)]
    with pytest.raises(Interrupted, match="stopped unexpectedly"):
        crashes[0].result.result(120)
    with pool._lock:  # while one worker starts again, the student gets no other
        assert len(pool.main.restarts) + sum(own.executor is pool.main for own in crashes) == 1
    pool.withdraw(*crashes)
    assert pool.submit(BEN, abs, -3).result.result(120) == 3


def test_workers_give_way_to_the_web_server(pool):
    worker = psutil.Process(pool.submit("a", os.getpid).result.result(120))
    if sys.platform == "win32":
        assert worker.nice() == psutil.BELOW_NORMAL_PRIORITY_CLASS
    else:
        assert worker.nice() == min(psutil.Process().nice() + 5, 19 + (sys.platform == "darwin"))
