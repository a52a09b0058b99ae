"""What earns a mark, and what the teacher's file says about it."""

from functools import partial

import pandas as pd
import pytest
import statsmodels.api as sm

from analytics import InputError
from analytics.base.partition import Partition
from analytics.base.report import Report, Table
from analytics.classroom import review
from analytics.classroom.classes import new_class
from analytics.compose.decisions.call_list import CallList
from analytics.compose.example import example_frame
from analytics.compose.run import Run, StepSpec
from analytics.dataset.dataset import as_dataset
from analytics.jobs.jobs import Job
from analytics.teaching.answers import Answer, Needs, ReportLookup
from analytics.teaching.catalogue import exercises
from analytics.workspace.practice import Practice
from analytics.workspace.user import User

EXERCISES = exercises()
FRAME = example_frame(600)[["age", "visits", "spend"]]


class Pupil:
    def __init__(self, workspace, frame=FRAME):
        self.room = new_class(workspace)
        self.user = User(workspace, self.room.admit("Ann").id)
        self.job, self.practice = Job(self.user.owner, workspace.pool), Practice(self.user)
        self.data = self.user.datasets.add(self.job, "rows", partial(as_dataset, frame))

    def regress(self, **options):
        source = self.data.source.but(partition=Partition(mode="all"))
        run = Run(source=source, method="linear", target="spend", options=options)
        self.user.board.fit(self.job, self.data.id, run)

    def says(self, id, typed):
        return self.practice.mark(EXERCISES[id], typed)

    def row(self, id):
        return review.marks(self.room, {}).set_index("Exercise").loc[id]


def with_gaps(**gaps):
    blanked = {name: FRAME[name].where(FRAME.index >= rows) for name, rows in gaps.items()}
    return FRAME.assign(**blanked)


def test_imputing_does_not_change_which_field_has_most_gaps(workspace):
    ann = Pupil(workspace, with_gaps(visits=30, age=5))
    source = ann.data.source.but(recipe=(StepSpec(step="impute"),))
    ann.user.datasets.change(ann.data.id, lambda data: data.but(source=source))
    assert [ann.says("prepare/gaps", name)[0] for name in FRAME] == [False, True, False]


def test_fields_that_tie_are_all_right_unless_every_one_does(workspace):
    ann = Pupil(workspace, with_gaps(visits=9, age=9))
    assert [ann.says("prepare/gaps", name)[0] for name in FRAME] == [True, True, False]
    with pytest.raises(InputError, match="no answer here"):
        Pupil(workspace).says("prepare/gaps", "age")


def test_rows_that_print_the_same_figure_tie():
    frame = pd.DataFrame({"Wald": [9.0004, 9.0001, 8.9], "B": [1.5, 2.5, 3.5]})
    report = Report(sections={"": [Table.of("Terms", frame)]})
    answer = ReportLookup(table="Terms", largest="Wald", column="B").read(lambda _: report)
    assert [answer.matches(typed, 0.005) for typed in ("1.5", "2,5", "3.5")] == [True, True, False]


def test_r_squared_does_not_pass_for_adjusted_r_squared(workspace):
    ann = Pupil(workspace)
    ann.regress()
    peer = sm.OLS(FRAME.spend, sm.add_constant(FRAME[["age", "visits"]])).fit()
    plain, adjusted = f"{peer.rsquared:.4f}", f"{peer.rsquared_adj:.4f}"
    assert plain != adjusted
    assert ann.practice.answer(EXERCISES["regression/adjusted"]).matches(plain, 0.005)
    assert "before the adjustment" in ann.says("regression/adjusted", plain)[1]
    assert ann.says("regression/adjusted", adjusted.replace(".", ","))[0]

    assert not ann.says("regression/adjusted", "0.01")[0]
    row = ann.row("regression/adjusted")
    assert (row.Answer, row.Mark, row.Attempts) == (adjusted.replace(".", ","), 1, 2)


@pytest.mark.parametrize(
    ("right", "wrong", "typed", "is_mistake"),
    [
        (0.727, 0.730, "0.730", True),
        (0.727, 0.730, "0.73", False),  # the right answer, rounded
        (0.8266, 0.8271, "0.827", False),  # they print alike
        (0.8266, 0.8271, "0.8271", True),
        (0.5, 0.5, "0.501", False),
    ],
)
def test_a_mistake_near_the_answer_is_told_from_it(right, wrong, typed, is_mistake):
    assert Answer(wrong).is_meant_rather_than(Answer(right), typed, 0.005) == is_mistake


@pytest.mark.parametrize("typed", ["40,000", "40 000", "40.000", "$40,000", "4e4"])
def test_a_number_is_taken_as_people_type_it(typed):
    assert Answer(40_000, exact=True).matches(typed, 0)


def test_trying_each_choice_in_turn_earns_no_mark(workspace):
    guesser, knower = (Pupil(workspace, with_gaps(visits=30)) for _ in "12")
    for name in FRAME:
        guesser.says("prepare/gaps", name)
    knower.says("prepare/gaps", "visits")
    rows = [pupil.row("prepare/gaps") for pupil in (guesser, knower)]
    assert [(row.Result, row.Mark) for row in rows] == [
        ("solved after wrong guesses", 0),
        ("solved", 1),
    ]


def test_counting_up_to_the_answer_earns_no_mark(workspace):
    ann = Pupil(workspace)
    ann.regress(selection="stepwise")
    assert any(ann.says("regression/stepwise", str(guess))[0] for guess in range(6, 0, -1))
    assert ann.row("regression/stepwise").Mark == 0


def test_a_double_click_on_check_spends_one_try(workspace):
    ann = Pupil(workspace)
    ann.regress(selection="stepwise")
    for typed in ("8", "8", "9", "9", str(ann.practice.answer(EXERCISES["regression/stepwise"]))):
        ann.says("regression/stepwise", typed)
    row = ann.row("regression/stepwise")
    assert (row.Attempts, row.Mark) == (3, 1)


def test_a_pasted_solution_is_not_the_students_own(workspace):
    ann, bo, exercise = Pupil(workspace), Pupil(workspace), EXERCISES["regression/cause"]
    ann.says(exercise.id, "No idea")
    solution = ann.practice.solution(exercise)
    ann.says(exercise.id, "No idea")
    assert ann.row(exercise.id).Result == "written"
    ann.says(exercise.id, solution[:40])
    bo.says(exercise.id, f"I think: {solution.upper()}")  # from a neighbour
    assert {pupil.row(exercise.id).Result for pupil in (ann, bo)} == {"written after the solution"}
    assert ann.row(exercise.id)["Answer before the solution"] == "No idea"


def test_an_exercise_can_wait_for_sealed_test_rows_to_be_opened(workspace):
    pupil = Pupil(workspace)
    seals, needs = pupil.user.board.seals, Needs(methods=["linear"], opened=True)
    seals.switch(True)
    run = Run(source=pupil.data.source, method="linear", target="spend")
    entry = pupil.user.board.fit(pupil.job, pupil.data.id, run)
    with pytest.raises(InputError, match="not yet sealed and opened"):
        pupil.practice.model(needs)
    seals.open(run.source.data)
    assert pupil.practice.model(needs).id == entry.id


def test_a_tools_figures_count_only_with_the_settings_asked_for(workspace):
    pupil, exercise = Pupil(workspace), EXERCISES["evaluation/calls"]
    pupil.regress()
    (entry,) = pupil.user.board.all()

    def show(cost, profit):
        table = Table(title="The top of the list", columns=["Expected profit"], rows=[[profit]])
        pupil.practice.record_question(entry, CallList(cost=cost), [table])

    show(5, 1.5)
    with pytest.raises(InputError, match="not yet used “Call list”"):
        pupil.practice.answer(exercise)
    show(2, 4.5)
    show(3, 3.5)
    assert pupil.practice.answer(exercise).value == 4.5


def test_text_that_is_no_number_spends_no_try(workspace):
    ann = Pupil(workspace)
    ann.regress()
    asked = 0
    for id, exercise in EXERCISES.items():
        if exercise.answer:
            with pytest.raises(InputError) as refused:
                ann.says(id, "x")
            asked += str(refused.value).startswith("Type a number")
    assert asked and not ann.practice.attempts()


def test_an_exercise_names_the_field_that_is_still_to_be_made(workspace):
    exercise = next(own for own in EXERCISES.values() if own.answer and own.answer.row == "recency")
    with pytest.raises(InputError, match="has no field “recency” yet"):
        Pupil(workspace).says(exercise.id, "12")
