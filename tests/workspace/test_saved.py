"""A workspace saved by any earlier version opens whole."""

import shutil

import numpy as np
import pytest

from analytics.classroom.classes import Classroom, all_classes
from analytics.classroom.homework.answering import StudentWork
from analytics.classroom.homework.assignments import assignments_of
from analytics.classroom.homework.files import open_assignment
from analytics.classroom.homework.marking import marks_of
from analytics.classroom.homework.variants import find_keys
from analytics.classroom.polls import Polls
from analytics.classroom.roster import Roster
from analytics.evaluate.comparison import SummaryQuestion
from analytics.jobs.jobs import Job
from analytics.storage.reproducing import DEFINING_TABLES, Irreproducible
from analytics.storage.store import MIGRATIONS
from analytics.storage.tables import load_table
from analytics.workspace.comparisons.questions import ComparisonScope, ask_board
from analytics.workspace.my_report.document import ReportDocument
from analytics.workspace.my_report.editing import MyReport
from analytics.workspace.practice import Practice
from analytics.workspace.user import User
from analytics.workspace.workspace import Workspace
from components.report.report import report_html
from scripts.save_fixture import FOLDER, OWNER

# These methods have changed since version 1, so its entries must refuse to answer.
CHANGED = {1: {"c50", "smoothing", "auto_forecast"}}


def predict(model, table):
    return model.forecast() if hasattr(model, "forecast") else model.predict(table)


def refusing_methods(user, entries):
    """The methods whose entries refuse. Every other entry must give what was saved."""
    refusing = set()
    for entry in entries:
        job = user.start(lambda job, id=entry.id: user.board.ask(job, id, predict))
        if isinstance(job.result.exception(120), Irreproducible):
            refusing.add(entry.run.method)
            continue
        saved, new = user.board.predictions(entry.id), job.result.result()
        saved = saved and saved.without("cv")
        if entry.run.build().purpose == "forecast":
            expected, found = user.board.report(entry.id).tables["Forecasts"].Forecast, new.forecast
        elif not saved:
            assert user.board.report(entry.id).tables.keys() & set(DEFINING_TABLES), entry.name
            continue
        elif saved.classes:
            expected, found = saved.probabilities, new.filter(regex="^p_").iloc[saved.rows]
        else:
            expected, found = saved.predicted, new.prediction.iloc[saved.rows]
        assert np.size(expected), entry.name
        np.testing.assert_allclose(found, expected, atol=1e-6, err_msg=entry.name)
    return refusing


def check_coursework(teacher):
    workspace, job = teacher.workspace, Job(teacher.owner, teacher.workspace.pool)
    room = Classroom(workspace, all_classes(workspace)[0].id)
    [(id, line)] = Roster(room).entries().items()
    assert (line.number, Polls(room).votes(Polls(room).latest().id)) == ("007", {"Test": 1})
    (assignment,) = assignments_of(room)
    record, work = assignment.record, StudentWork(assignment, User(workspace, id))
    marks = marks_of(record, work.paper)
    assert [mark.points for mark in marks] == [1, 1, 0, 2.5, None]
    assert (work.paper.responses["written"].comment, len(work.paper.receipts)) == ("Nearly.", 1)
    handed_in = ReportDocument.from_bytes(assignment.report_of(id, marks[-1].answer.model))
    assert handed_in == MyReport(teacher).document()
    assert [handed_in.items[0].text, handed_in.items[1].title] == ["Findings", "Errors"]
    source = work.take_data().source  # a new fit must still give the saved key
    found = find_keys(load_table(workspace.table(source.data)), source, record.questions[:1])
    assert found["figure"].value == pytest.approx(work.paper.keys["figure"].value)
    reopened = open_assignment(job, room, teacher.datasets, workspace.home / "saved.assignment")
    assert reopened.record.questions == record.questions


@pytest.mark.parametrize("version", range(1, len(MIGRATIONS) + 1))
def test_it_opens_whole(version, tmp_path):
    shutil.unpack_archive(FOLDER / f"version-{version}.zip", tmp_path)
    workspace = Workspace(tmp_path, workers=1)
    try:
        user = User(workspace, OWNER)
        data, *others = user.datasets.all()
        assert len(load_table(workspace.table(data.source.data))) == 120
        assert user.datasets.profile(data).summaries["income"].missing == 0  # the recipe imputes
        entries = user.board.all()
        assert len(entries) >= 27
        for entry in entries:
            assert entry.run.build().key == entry.run.method
            if entry.run.method == "kmeans":
                assert entry.judged_on.endswith("all rows train") == (version >= 3)
            assert "readings" in str(report_html(user.board.report(entry.id)))
        chosen = [entry.id for entry in entries if entry.run.method in ("cart", "logistic")]
        assert ask_board(
            Job(user.owner, user.workspace.pool), user, chosen, SummaryQuestion(), ComparisonScope()
        ).readings
        assert Practice(user).progress()["trees/choose"]["answer"] == "The smaller."
        if version >= 5:
            check_coursework(user)
        if version >= 4:
            sealed = entries[-1]
            assert user.board.seals.is_sealed(others.pop().source.data)
            assert sealed.run.options["cutoff"] == 0.3
            parts = user.board.predictions(sealed.id)
            assert (bool(parts.part("cv")), bool(parts.part("test"))) == (True, False)
        if version >= 3:
            combined = others[-1]
            assert combined.derivation.operation == "join"
            assert len(combined.derivation.in_words()) == 4
            labels = user.datasets.profile(combined).fields["cluster"].value_labels
            assert (len(labels), labels[1]) == (3, "The usual")
        assert refusing_methods(user, entries) == CHANGED.get(version, set())
    finally:
        workspace.close()
