"""What each kind of answer earns."""

import time

import numpy as np
import pytest
import statsmodels.api as sm

from analytics.base.partition import TRAIN
from analytics.classroom.homework.answering import StudentWork
from analytics.classroom.homework.gradebook import MarkedPapers
from analytics.classroom.homework.marking import extend, give_mark, release_marks, summarise_answers
from analytics.classroom.roster import Roster, RosterEntry
from analytics.classroom.secrecy import check_shareable
from analytics.compose.run import StepSpec
from analytics.errors import InputError
from analytics.storage.tables import load_table
from analytics.teaching.answers import Answer
from analytics.workspace.my_report.document import ReportDocument
from analytics.workspace.my_report.editing import MyReport
from analytics.workspace.user import User
from tests.classroom.homework.setting import LINEAR, fit, fit_asked, job_of

SLOPE = {"table": "Coefficients", "row": 1, "column": 1}
RMSE = {"score": "RMSE", "part": "test"}
CHOICE = {"choices": ["Yes", "No", "Perhaps"], "right": [1]}


@pytest.mark.parametrize(
    ("value", "printed", "right", "wrong"),
    [
        (0.82349, "82.3%", ["82.3%", "82,3", "0.823", "0.8235"], ["82.4%", "82%", "0.82"]),
        (1234.56, "1,234.6", ["1,234.6", "1234.56", "1.234,6"], ["1235", "1234.7"]),
        (-0.0004567, "-4.57e-04", ["-4.57e-04", "−0.000457"], ["0", "-0.0005", "0.000457"]),
        (0.0000004, "<0.001", ["<0.001", "< .001", "0.000"], ["0.002", "0.05"]),
        (12, "12", ["12", "12.0"], ["11", "13"]),
    ],
)
def test_the_tolerance_follows_the_digits_shown(value, printed, right, wrong):
    answer = Answer(value, is_share=printed.endswith("%"), printed=printed)
    assert [typed for typed in right + wrong if answer.matches_printed(typed)] == right


def test_each_key_is_the_figure_for_the_students_own_rows(course):
    question = course.point(SLOPE)
    course.release()
    keys = []
    for work in map(course.join, ("Ann", "Bo", "Cy")):
        source = work.take_data().source
        rows = load_table(work.user.workspace.table(source.data))
        train = rows.frame[source.partition.assign(rows, "spend") == TRAIN]
        slope = sm.OLS(train.spend, sm.add_constant(train.age), missing="drop").fit().params["age"]
        keys.append(work.paper.key_of(question).value)
        assert (len(rows), keys[-1]) == (240, pytest.approx(slope))
    assert len(set(keys)) == 3


def test_a_copied_or_over_tried_answer_earns_nothing(course):
    question = course.point(RMSE)
    course.release(tries=2)
    ann, bo = course.join("Ann"), course.join("Bo")
    anns, bos = fit_asked(ann, question), fit_asked(bo, question)
    ann.check(question, anns)
    for typed in (anns, "1", "1"):  # a repeat is no try
        bo.check(question, typed)
    with pytest.raises(InputError, match="used your 2 tries"):
        bo.check(question, bos)
    assert [course.mark(work, question).points for work in (ann, bo)] == [1, 0]


def test_only_a_model_of_the_variant_counts(course):
    question = course.point(RMSE)
    course.release()
    ann = course.join("Ann")
    key = ann.paper.key_of(question).printed
    fit(
        ann.user,
        course.room.hand(
            ann.user.owner, course.room.share(course.teacher.datasets, course.data).id
        ),
        **LINEAR,
    )
    fit(ann.user, ann.take_data(), **LINEAR | {"inputs": ("income",)})
    with pytest.raises(InputError, match=r"no model of this assignment's data.*no try"):
        ann.check(question, key)
    assert (ann.paper.response(question).tries, course.mark(ann, question).points) == ((), 0)
    fit_asked(ann, question)
    with pytest.raises(InputError, match="all the digits"):
        ann.check(question, f"{ann.paper.key_of(question).value:.0f}")
    ann.save(question, key)  # never checked, so it is a last try
    assert course.mark(ann, question).points == 1


def test_a_sealed_student_is_told_to_open_the_test_rows(course):
    question = course.point(RMSE)
    course.release()
    course.room.keep_sealed(True)
    ann = course.join("Ann")
    fit(ann.user, ann.take_data(), **LINEAR)
    with pytest.raises(InputError, match="sealed"):
        ann.check(question, "1")


def test_late_work_is_kept_and_an_extension_excuses_it(course):
    number, essay = course.point(RMSE), course.add("written", points=4)
    course.release(late_penalty=0.25)
    ann = course.join("Ann")
    typed = fit_asked(ann, number)
    ann.save(essay, "In time")
    course.pass_the_due_time()
    ann.check(number, typed)
    ann.save(essay, "In time, and more")
    assert course.mark(ann, number)[::4] == (0.75, True)
    assert course.mark(ann, essay)[::4] == (None, True)
    assert [given.text for given in ann.paper.response(essay).tries] == ["In time"]
    extend(course.assignment, ann.user.owner, time.time() + 60)
    assert course.mark(ann, number)[::4] == (1, False)


def test_an_answer_after_the_solutions_earns_nothing_by_itself(course):
    question = course.add("choice", **CHOICE)
    course.release()
    ann, bo, cy = map(course.join, ("Ann", "Bo", "Cy"))
    ann.save(question, "Yes")
    with pytest.raises(InputError, match="do not show yet"):
        ann.see_solutions()
    extend(course.assignment, cy.user.owner, course.assignment.record.due + 60)
    release_marks(course.assignment)
    with pytest.raises(InputError, match="do not show yet"):
        cy.see_solutions()
    for work in (ann, bo, cy):
        work.save(question, "No")
    assert [course.mark(work, question).points for work in (ann, bo, cy)] == [0, 0, 1]
    given = course.mark(bo, question).answer
    give_mark(course.assignment, bo.user.owner, question, 0.5, "Ill", given.at)
    assert course.mark(bo, question).points == 0.5


def test_an_answer_counts_once_its_model_is_fitted(course):
    question = course.point(RMSE)
    course.release()
    ann = course.join("Ann")
    ann.save(question, ann.paper.key_of(question).printed)
    fit_asked(ann, question)
    assert course.mark(ann, question).points == 0
    release_marks(course.assignment)
    assert course.mark(ann, question).points == 1


def test_a_late_edit_takes_nothing_from_an_answer_that_was_in_time(course):
    first, second = course.point(RMSE), course.point(SLOPE)
    choice, essay = course.add("choice", **CHOICE), course.add("written")
    course.release(late_penalty=0.5, tries=2)
    ann = course.join("Ann")
    rmse, slope = fit_asked(ann, first), fit_asked(ann, second)
    for question, unchecked in ((first, rmse), (second, "a slip")):
        ann.check(question, "-99")
        ann.save(question, unchecked)
    ann.save(choice, "No")
    ann.save(essay, "In time")
    course.pass_the_due_time()
    for question, typed in ((first, "-99"), (choice, "Yes"), (choice, "No"), (essay, "")):
        ann.save(question, typed)
    ann.check(second, slope)  # the slip cost no try
    marks = [course.mark(ann, question) for question in (first, second, choice, essay)]
    assert [mark.points for mark in marks] == [1, 0.5, 1, None]
    assert marks[-1].answer.text == "In time"


def test_an_extension_excuses_only_those_who_have_not_seen_the_answers(course):
    question = course.add("choice", **CHOICE)
    course.release()
    ann, bo = course.join("Ann"), course.join("Bo")
    ann.save(question, "Yes")
    release_marks(course.assignment)
    ann.open()
    time.sleep(0.02)
    for work in (ann, bo):
        work.save(question, "No")
        extend(course.assignment, work.user.owner, course.assignment.record.due + 1)
    course.assignment.change(marks_released=None)
    assert [course.mark(work, question).points for work in (ann, bo)] == [0, 1]


def test_totals_leave_out_what_could_not_be_earned(course):
    essay = course.add("written", points=10)
    course.release()
    ann, bo = course.join("Ann"), course.join("Bo")
    ann.save(essay, "Good")
    give_mark(course.assignment, ann.user.owner, essay, 8, "", time.time())
    give_mark(course.assignment, bo.user.owner, essay, None, "", 0)
    course.assignment.put(essay.but(points=5))
    course.add("choice")  # unfinished, so students do not see it
    column = MarkedPapers.of(course.assignment).totals()
    assert (column.points, list(column.marks.values())) == (5, [5, None])
    assert course.mark(ann, essay).is_waiting


def test_a_stale_tab_loses_no_essay(course):
    essay = course.add("written")
    course.release()
    ann = course.join("Ann")
    for typed, page, before in (
        ("A", "one", ""),
        ("An essay", "one", ""),
        ("x", "two", ""),
        ("xy", "three", "x"),
    ):
        ann.save(essay, typed, page, before)
    assert [given.text for given in ann.paper.response(essay).answers] == ["An essay", "xy"]


def test_a_mark_is_flagged_if_the_answer_then_changes(course):
    essay = course.add("written", points=4)
    course.release()
    ann = course.join("Ann")
    ann.save(essay, "x")
    seen = course.mark(ann, essay).answer.at
    with pytest.raises(InputError, match="0 to 4 points"):
        give_mark(course.assignment, ann.user.owner, essay, 5, "", seen)
    time.sleep(0.02)
    ann.save(essay, "Something better")
    give_mark(course.assignment, ann.user.owner, essay, 0, "Too short", seen)
    assert course.mark(ann, essay).is_outdated


def test_mending_a_key_marks_everyone_again(course):
    number, choice = course.point(RMSE), course.add("choice", **CHOICE)
    course.release()
    ann = course.join("Ann")
    training = number.but(figure=number.figure.model_copy(update={"part": "train"}))
    ann.check(number, fit_asked(ann, training))
    ann.save(choice, "Perhaps")
    summary = summarise_answers(course.assignment.record, number, [ann.paper])
    assert summary.mistakes == [("RMSE on the training rows", 1)]
    assert [course.mark(ann, own).points for own in (number, choice)] == [0, 0]
    course.point(RMSE | {"part": "train"}, replaces=number.id)
    course.assignment.put(choice.but(choices=("Yes", "No", "Maybe"), right=(1, 2)))
    assert [course.mark(ann, own).points for own in (number, choice)] == [1, 1]
    with pytest.raises(InputError, match="not removed or reordered"):
        course.assignment.put(choice.but(choices=("No", "Yes", "Maybe")))


def test_a_goal_is_judged_on_rows_that_no_student_has(course, workspace):
    goal = {
        "target": "spend",
        "metric": "RMSE",
        "bound": 1e9,
        "max_inputs": 2,
        "without": ["region"],
    }
    question = course.add("goal", goal=goal)
    assert course.check().has_warnings  # the baseline reaches it
    course.release(tries=1)
    ann = course.join("Ann")
    data, pool = ann.take_data(), course.assignment.record.pool
    own, held = (
        load_table(workspace.table(table)).frame for table in (data.source.data, pool.held)
    )
    assert (len(own), len(held), len(own.merge(held, on="spend"))) == (168, 90, 0)
    with pytest.raises(InputError, match="holds the holdout of an assignment"):
        check_shareable(job_of(course.teacher), workspace, course.data)

    def submit(data, *inputs):
        entry = fit(ann.user, data, **LINEAR | {"inputs": inputs})
        ann.submit_model(job_of(ann.user), question, entry.id, time.time())

    copy = StepSpec(step="derive", options={"name": "copy", "formula": 'region = "north"'})
    with pytest.raises(InputError, match="does not allow region"):
        submit(data.but(source=data.source.but(recipe=(copy,))), "copy")
    with pytest.raises(InputError, match="allows 2 inputs"):
        submit(data, "age", "income", "plan")
    submit(data, "age")
    train = own[
        data.source.partition.assign(load_table(workspace.table(data.source.data)), "spend")
        == TRAIN
    ]
    line = np.polyfit(train.age, train.spend, 1)
    error = np.sqrt(np.mean((np.polyval(line, held.age) - held.spend) ** 2))
    assert course.mark(ann, question).answer.score == pytest.approx(error)
    assert course.mark(ann, question).points == 1
    course.assignment.put(question := question.but(goal=question.goal.but(bound=error - 1)))
    assert course.mark(ann, question).points == 0
    with pytest.raises(InputError, match="used your 1 try"):
        submit(data, "income")
    extend(course.assignment, ann.user.owner, course.assignment.record.due + 1)
    release_marks(course.assignment)
    with pytest.raises(InputError, match="holds the holdout"):
        check_shareable(job_of(course.teacher), workspace, course.data)
    extend(course.assignment, ann.user.owner, None)
    check_shareable(job_of(course.teacher), workspace, course.data)


def test_no_goal_on_rows_that_an_earlier_assignment_gave_out(course):
    course.add("written")
    course.release()
    with pytest.raises(InputError, match="given its rows"):
        course.add("goal", goal={"target": "spend", "metric": "RMSE", "bound": 1})
    course.assignment = course.draft()
    course.add("goal", goal={"target": "spend", "metric": "RMSE", "bound": 1})
    with pytest.raises(InputError, match="This class has “Homework 1”"):
        course.check()


def test_a_report_is_frozen_when_it_is_handed_in(course):
    question = course.add("report")
    course.release()
    ann = course.join("Ann")
    with pytest.raises(InputError, match="empty"):
        ann.hand_in_report(question)
    for text in ("One", "Two"):
        MyReport(ann.user).add_paragraph(text)
        ann.hand_in_report(question)
    receipt = ann.hand_in()
    MyReport(ann.user).add_paragraph("Three")
    saved = course.assignment.report_of(ann.user.owner, course.mark(ann, question).answer.model)
    assert [item.text for item in ReportDocument.from_bytes(saved).items] == ["One", "Two"]
    assert ann.hand_in() == receipt
    ann.hand_in_report(question)
    assert ann.hand_in().code != receipt.code
    assert ann.user.query("SELECT count(*) FROM hand_ins WHERE owner=?") == [(1,)]


def test_a_draft_and_a_nickname_off_the_roster_get_nothing(course):
    course.add("written")
    early = User(course.room.workspace, course.room.admit("Early").id)
    with pytest.raises(InputError, match="no longer here"):
        StudentWork(course.assignment, early)
    course.release()
    Roster(course.room).enrol([RosterEntry(name="Simulated Student", number="007")])
    with pytest.raises(InputError, match="not on it"):
        StudentWork(course.assignment, early)
