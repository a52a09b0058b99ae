"""Making questions by pointing, the variants, the check before release, and assignments as files."""

import io
import shutil
import sqlite3
import zipfile
from contextlib import closing
from functools import partial
from random import Random

import numpy as np
import pandas as pd
import pytest

from analytics.base.partition import Partition
from analytics.base.report import Report, Table
from analytics.classroom.classes import new_class
from analytics.classroom.homework import files, variants
from analytics.classroom.homework.asking import offers
from analytics.classroom.homework.assignments import new_assignment
from analytics.classroom.homework.gradebook import class_archive
from analytics.classroom.homework.pointing import Pointer, wordings
from analytics.classroom.homework.records import RowPool
from analytics.compose.example import example_frame
from analytics.compose.run import FieldSetting, Run, Source
from analytics.dataset.dataset import as_dataset
from analytics.errors import InputError
from analytics.printing import column_formats, shown
from analytics.workspace.my_report.editing import MyReport
from components.report.my_report import docx_file
from components.shell.samples import open_sample
from data.catalogue import samples
from pages.homework.common import hide_sample
from scripts.save_fixture import FOLDER
from tests.classroom.homework.setting import LINEAR, Course, fit, fit_asked


def test_any_number_in_any_methods_tables_can_be_asked_for(tmp_path):
    shutil.unpack_archive(FOLDER / "version-4.zip", tmp_path)
    with closing(sqlite3.connect(tmp_path / "chalkfit.sqlite")) as db:
        reports = [
            Report.model_validate_json(text) for (text,) in db.execute("SELECT report FROM results")
        ]
    random, asked = Random(0), 0
    for report in reports:
        for table in (block for block in report.blocks if isinstance(block, Table)):
            cells = [
                (row, column)
                for row, values in enumerate(table.rows)
                for column, value in enumerate(values)
                if column >= table.headers and isinstance(value, int | float) and abs(value) < 1e300
            ]
            for row, column in random.sample(cells, min(1, len(cells))):
                ways = wordings(report, Pointer(table=table.title, row=row, column=column))
                printed = shown(table.rows[row][column], column_formats(table)[column])
                assert all(way.answer.matches_printed(f" {printed}") for way in ways), table.title
                asked += 1
    assert asked > 150


def drawn(data, source=None, like=None):
    pool = RowPool(source=source or Source(), like=like)
    return [variants.draw(data, pool, seed).frame for seed in range(4)]


def test_a_variant_of_a_series_has_no_gaps():
    data = samples()["subscribers"].load()
    shuffled = as_dataset(data.frame.sample(frac=1, random_state=0))
    run = Run(method="smoothing", target=data.target)
    dates = (
        pd.to_datetime(frame.month.astype(str), format="%b %Y")
        for frame in drawn(shuffled, like=run)
    )
    months = [(12 * own.dt.year + own.dt.month).sort_values() for own in dates]
    assert all(set(own.diff().dropna()) == {1} and len(own) >= 0.8 * len(data) for own in months)
    assert len({(own.min(), own.max()) for own in months}) > 1


def test_a_variant_keeps_baskets_and_groups_whole():
    data = samples()["baskets"].load()
    basket = next(iter(data.fields))
    by_group = Source(partition=Partition(group=basket))
    sizes = data.frame[basket].value_counts()
    for frame in (*drawn(data, like=Run(method="association")), *drawn(data, by_group)):
        own = frame[basket].value_counts()
        assert list(own) == list(sizes[own.index])
        assert len(frame) == pytest.approx(min(0.8 * len(data), variants.MAX_ROWS), rel=0.05)


def test_a_variant_of_a_table_of_counts_keeps_every_row():
    data = as_dataset(
        pd.DataFrame({"x": list("aabb"), "y": list("cdcd"), "n": [400, 100, 200, 300]})
    )
    weighted = Source(fields={"n": FieldSetting(level="continuous", role="weight")})
    frames = drawn(data, weighted)
    assert all(list(frame.n) == pytest.approx([320, 80, 160, 240], abs=25) for frame in frames)
    assert len({tuple(frame.n) for frame in frames}) == 4


def with_rare_region():
    frame = example_frame(100, 1)
    return frame.assign(region=["rare"] + ["north", "south", "west"] * 33, twin=frame.age)


def test_the_check_warns_of_a_missing_answer_and_of_a_tie(workspace):
    course = Course(workspace, with_rare_region)
    course.data = course.data.but(source=course.data.source.but(partition=Partition(mode="all")))
    course.assignment = course.draft()
    entry = fit(course.teacher, course.data, **LINEAR | {"inputs": ("region",)})
    labels = list(course.teacher.board.report(entry.id).tables["Coefficients"].index)
    row = next(place for place, label in enumerate(labels) if label.startswith("region = rare"))
    missing = course.point({"table": "Coefficients", "row": row, "column": 1}, entry=entry)
    pca = {"method": "pca", "inputs": ("age", "twin", "spend")}
    entry = fit(course.teacher, course.data, **pca)
    means = course.teacher.board.report(entry.id).tables["Descriptive statistics"].iloc[:, 0]
    end = means.argmin() if means.idxmin() != "spend" else means.argmax()
    tied = course.point(
        {"table": "Descriptive statistics", "row": int(end), "column": 0}, entry=entry
    )
    assert tied.is_label
    warnings = [notice.text for notice in course.check().notices if notice.warning]
    assert [text.split(" in ")[0] for text in warnings] == [
        "Question 1 has no answer",
        "Question 2 has a tie",
    ]
    course.release()
    students = (course.join(str(number)) for number in range(60))
    unlucky = next(work for work in students if work.paper.key_of(missing).fault)
    assert course.mark(unlucky, missing).points == 1
    fit_asked(unlucky, tied)
    for label in ("age", "twin"):
        unlucky.save(tied, label)
        assert course.mark(unlucky, tied).points == 1


def test_a_cross_validated_figure_needs_a_cross_validated_model(course):
    entry = course.teacher.board.cross_validate(course.job, fit(course.teacher, **LINEAR).id)
    question = course.point({"score": "RMSE", "part": "cv"}, entry=entry)
    course.release()
    ann = course.join("Ann")
    own = fit(ann.user, ann.take_data(), **LINEAR)
    with pytest.raises(InputError, match="Cross-validate"):
        ann.check(question, "1")
    ann.user.board.cross_validate(course.job, own.id)
    ann.check(question, fit_asked(ann, question))
    assert course.mark(ann, question).points == 1


def test_a_figure_of_another_partition_is_refused(course):
    other = course.data.but(source=course.data.source.but(partition=Partition(seed=9)))
    with pytest.raises(InputError, match="pins other measurement levels"):
        course.point({"score": "RMSE", "part": "test"}, entry=fit(course.teacher, other, **LINEAR))


def test_a_model_of_another_target_can_be_asked_about(course):
    datasets = course.teacher.datasets
    course.data = datasets.edit_fields(course.data.id, {"left": {"role": "target"}})
    course.assignment = course.draft()
    retargeted = datasets.edit_fields(course.data.id, {"spend": {"role": "target"}})
    entry = fit(course.teacher, retargeted, method="linear", target="spend")
    assert "left" in course.point({"score": "RMSE", "part": "test"}, entry=entry).run.inputs


def test_the_check_holds_the_teachers_model_to_a_goals_limits(course):
    question = course.point({"score": "RMSE", "part": "test"}, way=1)
    course.assignment.put(question.but(goal=question.goal.but(without=("age",))))
    assert "would refuse your own model" in course.check().notices[-1].text


@pytest.mark.parametrize("name", files.ready_assignments())
def test_a_ready_assignment_has_an_answer_in_every_variant(course, name):
    ready = files.ready_assignments()[name]
    data = open_sample(course.teacher, ready.sample)
    profile = course.teacher.datasets.stored_profile(data.id)
    course.assignment = new_assignment(course.room, data, profile, ready.sheet)
    hide_sample(course.job, course.teacher, course.assignment)
    found = course.check()
    assert [own.text for own in found.notices if own.warning or "copying" in own.text] == []
    assert len(found.record.questions) == 5


def test_a_saved_assignment_opens_in_another_class(course, tmp_path):
    question = course.point({"score": "RMSE", "part": "test"})
    course.release(title="Term one", tries=5)
    course.join("Ann").save(question, "Ann's own answer")
    content, old = files.save_assignment(course.assignment), course.assignment.record
    (path := tmp_path / "saved.assignment").write_bytes(content)
    assert (
        files.open_assignment(
            course.job, course.room, course.teacher.datasets, path
        ).record.data.source
        == old.data.source
    )
    course.room.end(course.teacher)
    course.teacher.datasets.remove(course.data.id)
    assert not course.room.workspace.table(old.data.source.data).exists()

    room = new_class(course.room.workspace)
    opening = partial(files.open_assignment, course.job, room, course.teacher.datasets, path)
    path.write_bytes(content[:-200])
    with pytest.raises(InputError, match="not a Chalkfit assignment"):
        opening()
    path.write_bytes(content)
    course.room, course.assignment = room, opening()
    new = course.assignment.record
    assert (new.title, new.tries, new.questions, new.is_released) == (
        "Term one",
        5,
        old.questions,
        False,
    )
    assert not course.check().has_warnings
    assert b"Ann" not in zipfile.ZipFile(path).read(files.MANIFEST)


def test_ending_a_class_offers_everything_and_then_leaves_nothing(course):
    essay, report = course.add("written"), course.add("report")
    course.release(title="../Week: 1")
    ann, workspace = course.join("=Ann"), course.room.workspace
    ann.save(essay, "=1+1")
    MyReport(ann.user).add_paragraph("My findings")
    ann.hand_in_report(report)
    variant = workspace.table(ann.take_data().source.data)
    assert workspace.storage(ann.user.owner) < 1_000  # the variant is free
    packed = zipfile.ZipFile(io.BytesIO(class_archive(course.job, course.room, docx_file, {})))
    names = [name for name in packed.namelist() if "gradebook" not in name]
    assert len(packed.namelist()) == 6
    assert names == [
        "_Week_ 1/_Week_ 1.assignment",
        "_Week_ 1/Answers.csv",
        "_Week_ 1/Reports/=Ann.docx",
    ]
    answers = pd.read_csv(packed.open(names[1]))
    assert (answers.Student[0], answers.Answer[0]) == ("'=Ann", "'=1+1")
    assert b"My findings" in zipfile.ZipFile(packed.open(names[2])).read("word/document.xml")
    course.room.end(course.teacher)
    assert not variant.exists()
    for table in ("papers", "hand_ins", "report_items"):
        assert not ann.user.query(f"SELECT 1 FROM {table} WHERE owner=?")


def small_spending():
    frame = example_frame(300, 4998)
    return frame.assign(spend=0.004 * frame.spend / frame.spend.std())


def test_a_small_error_is_asked_for_in_full_and_an_older_key_still_counts(workspace, monkeypatch):
    monkeypatch.setattr("analytics.classroom.homework.releasing.MIN_VARIANTS", 0)
    course = Course(workspace, small_spending)
    entry = fit(course.teacher, course.data, **LINEAR)
    pointer = {"score": "RMSE", "part": "test"}
    (_, _, printed), (_, goal, _), _ = offers(course.teacher, entry, Pointer(**pointer))
    assert (goal.goal.bound, len(printed)) == (float(printed), len("0.00412"))
    question = course.point(pointer, entry=entry)
    course.release()
    ann = course.join("Ann")
    key = ann.paper.key_of(question)
    older = {question.id: key.but(printed=f"{key.value:.3f}")}
    course.assignment.change_paper(ann.user.owner, lambda paper: paper.but(keys=older))
    ann.check(question, fit_asked(ann, question))
    assert course.mark(ann, question).points == question.points


def curved():
    """A line and a step, which different methods find."""
    a, b, noise = np.random.default_rng(0).normal(size=(3, 200))
    return pd.DataFrame({"a": a, "b": b, "y": 2 * a + 3 * (b > 0) + noise})


def test_homework_can_ask_about_a_comparison_that_a_blend_wins(workspace, monkeypatch):
    monkeypatch.setattr("analytics.classroom.homework.releasing.MIN_VARIANTS", 0)
    course = Course(workspace, curved)
    settings = {
        "method": "auto",
        "target": "y",
        "options": {"folds": 2, "more_settings": False, "penalised": False},
    }
    entry = fit(course.teacher, course.data, **settings)
    assert entry.name.endswith("Weighted blend")
    question = course.point({"score": "RMSE", "part": "test"}, entry=entry)
    course.release()
    ann = course.join("Ann")
    ann.check(question, fit_asked(ann, question))
    assert course.mark(ann, question).points == question.points
