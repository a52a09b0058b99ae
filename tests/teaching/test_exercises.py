import pytest

from analytics import InputError
from analytics.compose.run import Run, Source
from analytics.teaching.answers import Answer
from analytics.teaching.catalogue import exercises, lessons
from tests.teaching.expected_answers import RECORDED, WORKED_OUT
from tests.teaching.tasks import task_for

MARKED = [exercise for exercise in exercises().values() if exercise.answer]
LOOSER = {"time-series/next": 0.005, "time-series/holt": 0.005}  # the optimisers differ
LOOSER |= {"evaluation/more-data": 0.001}  # recorded to four digits
# The exercises that ask for another sample, and what those with no model first make of it.
OTHER_SAMPLES = {
    "prepare/word-count": "shop_customers",
    "prepare/word-split": "shop_customers",
    "prepare/as-of": "shop_orders",
    "evaluation/ks": "twenty_scores",
}


def reports_for(exercise):
    sample = OTHER_SAMPLES.get(exercise.id)
    return lambda needs: task_for(exercise.lesson, needs or exercise.needs, sample).report


@pytest.mark.parametrize("exercise", MARKED, ids=lambda exercise: exercise.id)
def test_the_answer_is_the_one_found_independently(exercise):
    answer = exercise.answer.read(reports_for(exercise))
    if (expected := RECORDED.get(exercise.id)) is None:
        task = task_for(exercise.lesson, exercise.needs, OTHER_SAMPLES.get(exercise.id))
        expected = WORKED_OUT[exercise.id](task)
    if not isinstance(expected, str):
        assert answer.value == pytest.approx(expected, rel=LOOSER.get(exercise.id, 1e-6))
    assert answer.matches(str(expected), exercise.tolerance)


@pytest.mark.parametrize("exercise", MARKED, ids=lambda exercise: exercise.id)
def test_the_solution_is_accepted_and_a_wrong_answer_is_not(exercise):
    report_for = reports_for(exercise)
    answer = exercise.answer.read(report_for)
    assert "{answer}" in exercise.solution
    assert answer.matches(str(answer), exercise.tolerance)
    if answer.choices:
        accepted = {choice for choice in answer.choices if answer.matches(choice, 0)}
        assert accepted == {answer.value, *answer.tied} != set(answer.choices)
    else:
        assert not answer.matches(
            str(answer._replace(value=1.1 * answer.value + 0.06)), exercise.tolerance
        )
    for mistake in exercise.mistakes:
        assert mistake.answer.read(report_for).value is not None


def test_every_lesson_has_a_play_and_four_exercises():
    assert len(lessons()) == 19
    assert all(lesson.play and len(lesson.exercise) >= 4 for lesson in lessons().values())


@pytest.mark.parametrize(
    ("typed", "right"),
    [("25.3%", True), ("25,3", True), ("0.253", True), ("0.253%", False), ("26", False)],
)
def test_a_share_may_be_typed_either_way(typed, right):
    assert Answer(0.2531, is_share=True).matches(typed, 0.005) == right


def test_the_stepwise_exercise_needs_only_what_its_task_asks_for():
    run = Run(source=Source(), method="logistic", options={"selection": "stepwise"})
    assert exercises()["logistic/stepwise"].needs.met_by(run, "flag")


def test_a_teacher_can_add_and_replace_exercises(tmp_path):
    (folder := tmp_path / "lessons").mkdir()
    own = '[[exercise]]\nid = "{}"\ntask = "t"\nquestion = "Mine?"\nhint = "h"\nsolution = "s"\n'
    (folder / "trees.toml").write_text(own.format("first-split") + own.format("new"))
    amended = lessons(tmp_path)["trees"]
    assert amended.text == lessons()["trees"].text
    assert [one.id for one in amended.exercise if one.question == "Mine?"] == [
        "trees/first-split",
        "trees/new",
    ]
    (folder / "svm.toml").write_text('[[exercise]]\nquestion = "x"')
    with pytest.raises(
        InputError, match=r"svm\.toml .* exercise 1 has a mistake\. “task” needs a value"
    ):
        lessons(tmp_path)


def test_a_teachers_exercise_without_an_id_keeps_the_one_that_answers_are_saved_under(tmp_path):
    (folder := tmp_path / "lessons").mkdir()
    own = '[[exercise]]\ntask = "t"\nquestion = "Mine?"\nhint = "h"\nsolution = "s"\n'
    for slug in ("trees", "svm", "prepare"):
        (folder / f"{slug}.toml").write_text(2 * own)
    ids = [id for id, one in exercises(tmp_path).items() if one.question == "Mine?"]
    assert ids == ["prepare/8", "prepare/9", "svm/5", "svm/6", "trees/6", "trees/7"]
