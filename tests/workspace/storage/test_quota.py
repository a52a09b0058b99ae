"""A student's storage is counted whole, and checked in the transaction that adds to it."""

import threading
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from uuid import uuid4

import pandas as pd
import pytest

from analytics.classroom.classes import new_class
from analytics.classroom.homework.answering import StudentWork
from analytics.classroom.homework.assignments import new_assignment
from analytics.classroom.homework.records import Sheet
from analytics.compose.run import StepSpec
from analytics.jobs import tasks
from analytics.storage import quotas
from analytics.storage.quotas import OverQuota
from analytics.tables.summarising import Summarise
from analytics.workspace.combining import Combining
from analytics.workspace.lessons import SavedLesson
from analytics.workspace.my_report.editing import MyReport
from analytics.workspace.recipes import RecipeBook
from analytics.workspace.uploads import Uploads
from analytics.workspace.user import User
from tests.workspace.storage.storing import (
    InlineJob,
    a_student,
    add_copy,
    add_data,
    add_model,
    all_stored,
    linear,
    opened,
    saved,
    someone,
)

LONG = "x" * 20_000


@pytest.fixture
def student(workspace):
    return a_student(workspace)


@pytest.fixture
def leave(student, monkeypatch):
    """Set the quota so that the student has this many bytes left."""
    used = partial(student.workspace.storage, student.owner)
    return lambda size: monkeypatch.setattr(quotas, "STORAGE_BYTES", used() + size)


def upload(user, text):
    (path := user.workspace.uploads / f"{uuid4().hex}.csv").write_text(text, "utf-8")
    return Uploads(user.datasets).read(InlineJob(user), path, "mine.csv")


def with_long_step(user, data):
    step = StepSpec(step="derive", options={"name": "new", "formula": f'"{LONG}"'}, on=False)
    RecipeBook(user, data.id).change(lambda steps: (*steps, step))


def test_eight_fits_at_once_stay_within_the_quota(workspace, student, leave, monkeypatch):
    data, before = add_data(student, 300), workspace.storage(student.owner)
    linear(student, data)
    leave(int(2.5 * (workspace.storage(student.owner) - before)))
    fitted, together = workspace.fitted, threading.Barrier(8)

    def fit_then_wait(*arguments):
        result = fitted(*arguments)
        together.wait(60)
        return result

    monkeypatch.setattr(workspace, "fitted", fit_then_wait)
    files = len(list(workspace.predictions.iterdir()))
    with ThreadPoolExecutor(8) as threads:
        fits = [threads.submit(linear, student, data, seed) for seed in range(1, 9)]
    assert sum(isinstance(fit.exception(), OverQuota) for fit in fits) == 6
    assert (len(student.board), len(list(workspace.predictions.iterdir()))) == (3, files + 2)
    assert workspace.storage(student.owner) <= quotas.STORAGE_BYTES


def test_a_fit_that_cannot_be_stored_is_refused_before_it_runs(student, leave, monkeypatch):
    entry = linear(student, data := add_data(student, 300))
    needed = student.board.predictions(entry.id).nbytes
    leave(needed - 1)
    assert linear(student, data) == entry  # which needs no more room
    monkeypatch.delattr(tasks, "fit_and_assess")
    with pytest.raises(OverQuota):
        linear(student, data, seed=77)
    leave(needed)
    with pytest.raises(AttributeError, match="fit_and_assess"):
        linear(student, data, seed=77)


def test_a_table_that_is_too_large_never_reaches_the_disk(student, leave, monkeypatch):
    leave(20_000)
    repeated = pd.DataFrame({"n": [1.0, 2.0] * 20_000})  # large in memory, and small when packed
    assert student.datasets.add(InlineJob(student), "small", lambda: repeated)
    monkeypatch.delattr(tasks, "save_table")
    with pytest.raises(OverQuota):
        add_data(student, 2_000)


STORING = {
    "a fit": lambda user, data, _: linear(user, data, seed=1),
    "folds": lambda user, *_: user.board.cross_validate(InlineJob(user), user.board.all()[0].id),
    "an upload": lambda user, *_: upload(user, "a,b\n1,2\n3,4\n"),
    "an unclear upload": lambda user, *_: upload(user, "day,n\n01/02/2024,1\n03/04/2024,2\n"),
    "a copy": lambda user, data, _: add_copy(user, data),
    "a combined table": lambda user, data, _: Combining(user).combine(
        InlineJob(user), Summarise(by=("region",), measures={"age": ("sum",)}), [data.id]
    ),
    "a workspace file": lambda user, _, folder: opened(user, saved(user, folder)),
    "a paragraph": lambda user, *_: MyReport(user).add_paragraph("More"),
    "a longer paragraph": lambda user, *_: MyReport(user).write(MyReport(user).ids()[0], "x" * 99),
    "a recipe": lambda user, data, _: with_long_step(user, data),
    "a setting": lambda user, *_: user.save_setting("bench:1", LONG),
}


@pytest.mark.parametrize("what", STORING)
def test_whatever_is_stored_is_checked_and_counted(what, workspace, student, leave, tmp_path):
    entry = linear(student, data := add_data(student, 60))
    MyReport(student).add_paragraph("Mine")
    used, stored = workspace.storage(student.owner), all_stored(workspace)
    leave(1)
    with pytest.raises(OverQuota, match="of storage"):
        STORING[what](student, data, tmp_path)
    assert (workspace.storage(student.owner), all_stored(workspace)) == (used, stored)
    assert student.board.all() == [entry]
    leave(2**20)
    STORING[what](student, data, tmp_path)
    assert workspace.storage(student.owner) > used


def test_the_count_is_of_bytes_and_returns_to_nothing(workspace, student):
    data = upload(student, "a,b\n" + "é,1\nü,2\n" * 9)
    entry = add_model(student, data, text=1_000)
    files = workspace.table(data.source.data), Uploads(student.datasets).path(data.id)
    _, report, file = student.board.stored_row(entry.id)
    records = data, student.datasets.stored_profile(data.id), entry
    texts = [*(own.model_dump_json() for own in records), report]
    texts += [
        text
        for row in student.query("SELECT name, value FROM settings WHERE owner=?")
        for text in row
    ]
    expected = len("".join(texts).encode()) + sum(own.stat().st_size for own in (*files, file))
    assert workspace.storage(student.owner) == expected
    student.datasets.remove(data.id)
    assert workspace.storage(student.owner) < 100
    assert not any(own.exists() for own in (*files, file))


def test_a_student_far_over_the_quota_can_look_download_and_delete(student, leave, tmp_path):
    data = add_data(student)
    first, second = add_model(student, data, text=99_000), add_model(student, data, text=99_000)
    report = MyReport(student)
    kept, removed = report.add_paragraph("A long one"), report.add_paragraph("Another")
    leave(-150_000)
    student.board.mark_shown(first)
    SavedLesson(student, "/regression", data.id).change(entry=first.id)
    RecipeBook(student, data.id).keep_draft("derive", {"formula": LONG})  # is merely not kept
    assert saved(student, tmp_path).exists()
    report.write(kept, "Short")
    report.remove(removed)
    student.board.remove(first.id)
    assert (student.board.all(), report.ids()) == ([second], [kept])
    student.datasets.remove(data.id)


def test_small_settings_cannot_grow_without_end(student, leave, monkeypatch):
    monkeypatch.setattr(quotas, "SETTINGS_BYTES", 25_000)
    leave(0)
    for name in "ab":
        student.save_setting(name, "x" * 10_000)
    with pytest.raises(OverQuota):
        student.save_setting("c", "x" * 10_000)


def test_reading_again_needs_no_room_for_a_second_copy_of_the_file(student, leave):
    data = upload(student, "a,b\n" + "1,2\n3,4\n" * 5_000)
    leave(20_000)
    again = Uploads(student.datasets).read_again(InlineJob(student), data.id, {"missing": ["1"]})
    assert student.datasets.all() == [again]


def test_a_full_student_still_gets_handouts_but_cannot_hand_in_a_report(workspace, monkeypatch):
    teacher, room = someone(workspace), new_class(workspace)
    student, data = User(workspace, room.admit("Ann").id), add_data(teacher)
    sheet = Sheet.parse({"title": "A", "questions": [{"id": "r", "kind": "report", "text": "?"}]})
    assignment = new_assignment(room, data, teacher.datasets.stored_profile(data.id), sheet)
    assignment.store.update_record("assignments", assignment.record.but(is_released=True))
    MyReport(student).add_paragraph("x" * 5_000)
    used, work = workspace.storage(student.owner), StudentWork(assignment, student)
    with monkeypatch.context() as full:
        full.setattr(quotas, "STORAGE_BYTES", used)
        room.share(teacher.datasets, data)
        room.share(
            teacher.datasets, teacher.datasets.edit_fields(data.id, {"age": {"role": "none"}})
        )
        assert len(student.datasets.all()) == 1  # a second copy would count
        with pytest.raises(OverQuota):
            work.hand_in_report(sheet.questions[0])
    assert workspace.storage(student.owner) < used + 1_000
    work.hand_in_report(sheet.questions[0])
    assert workspace.storage(student.owner) > used + 5_000
    room.end(teacher)
