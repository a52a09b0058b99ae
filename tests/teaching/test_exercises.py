from functools import cache

import pytest

from analytics import InputError
from analytics.base.partition import Partition
from analytics.compose.assessment import assess
from analytics.compose.fitting import fit_run
from analytics.compose.run import Run, Source, StepSpec
from analytics.dataset.dataset import as_dataset
from analytics.dataset.profile import Profile
from analytics.discovery import modules_under
from analytics.teaching.answers import Answer, Needs
from analytics.teaching.catalogue import exercises, lessons
from analytics.workspace.practice import fields_report
from data.catalogue import samples

MARKED = [exercise for exercise in exercises().values() if exercise.answer]
FEWER = {"auto-models": {"methods": ["cart", "logistic", "naive_bayes"]}}  # enough for a ranking

PAGES = {
    module.PAGE.path: module.PAGE for module in modules_under("pages") if hasattr(module, "PAGE")
}


@cache
def report_on_the_sample(slug, needs):
    """The report of the model that a student gets by doing the task on the lesson's sample."""
    lesson = PAGES[f"/{slug}"].lesson
    sample = samples()[lesson.sample]
    data = as_dataset(sample.load())
    if needs is None:
        return fields_report(Profile.of(data))
    needs = Needs.model_validate_json(needs)
    run = Run(
        source=Source(partition=Partition(), recipe=tuple(StepSpec(step=it) for it in needs.steps)),
        method=needs.methods[0],
        target=lesson.preset.get("target", sample.target),
        inputs=lesson.preset.get("inputs"),
        options=lesson.preset.get("options", FEWER.get(slug, {}))
        | needs.options
        | dict.fromkeys(needs.empty),
    )
    outcome = assess(run, fit_run(run, data), data)
    assert needs.met_by(run, outcome.kind)
    return outcome.report


@pytest.mark.parametrize("exercise", MARKED, ids=lambda it: it.id)
def test_the_solution_is_accepted_and_a_wrong_answer_is_not(exercise):
    def report_for(needs):
        needs = needs or exercise.needs
        return report_on_the_sample(exercise.lesson, needs and needs.model_dump_json())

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
    assert len(lessons()) == 16
    assert all(it.play and len(it.exercise) >= 4 for it in lessons().values())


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
    assert [it.id for it in amended.exercise if it.question == "Mine?"] == [
        "trees/first-split",
        "trees/new",
    ]
    (folder / "svm.toml").write_text('[[exercise]]\nid = "x"')
    with pytest.raises(
        InputError, match=r"svm\.toml .* exercise 1 has a mistake\. “task” needs a value"
    ):
        lessons(tmp_path)
