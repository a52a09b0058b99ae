import pytest

from analytics import InputError, summarise
from analytics.base.partition import ALL_ROWS, TEST, TRAIN, Partition
from analytics.compose.assessment import assess
from analytics.compose.fitting import fit_run
from analytics.compose.judging.cross_validation import fold_tasks
from analytics.compose.judging.results import Results
from analytics.compose.preparation.prepared import assign_parts, prepare
from analytics.compose.run import Run, Source, StepSpec
from analytics.dataset.dataset import as_dataset
from analytics.dataset.profile import Profile
from analytics.discovery import modules_under
from analytics.teaching.answers import Answer, Needs
from analytics.teaching.catalogue import exercises, lessons
from analytics.teaching.tools import ToolUse
from analytics.workspace.practice import fields_report
from data.catalogue import samples
from tests.teaching.expected_answers import RECORDED, WORKED_OUT
from tests.teaching.tool_uses import TOOLS

MARKED = [exercise for exercise in exercises().values() if exercise.answer]
FEWER = {"auto-models": {"methods": ["cart", "logistic", "naive_bayes"]}}  # enough for a ranking
LOOSER = {"time-series/next": 0.005, "time-series/holt": 0.005}  # the optimisers differ
LOOSER |= {"evaluation/more-data": 0.001}  # recorded to four digits
TASKS = {}
# The exercises that ask for another sample, and what those with no model first make of it.
OTHER_SAMPLES = {
    "prepare/word-count": "shop_customers",
    "prepare/word-split": "shop_customers",
    "prepare/as-of": "shop_orders",
    "evaluation/ks": "twenty_scores",
}
MADE = {
    "shop_customers": lambda data: (
        prepare(Source(recipe=(StepSpec(step="words"),)), data, None).data
    ),
    "shop_orders": lambda data: summarise(
        data, "customer_id", date="date", as_of="2024-09-30", rfm=True
    ),
}

PAGES = {
    module.PAGE.path: module.PAGE for module in modules_under("pages") if hasattr(module, "PAGE")
}


class Task:
    """What a student has after doing an exercise's task on its lesson's sample."""

    def __init__(self, slug, needs, other_sample=None):
        self.slug, lesson = slug, PAGES[f"/{slug}"]
        sample = samples()[other_sample or lesson.sample]
        self.data = data = as_dataset(sample.load())
        self.rows, self.target = data.frame, lesson.sample_settings.get("target", sample.target)
        if needs is None:
            self.report = fields_report(
                Profile.of(MADE[other_sample](data) if other_sample else data)
            )
            return
        options = lesson.sample_settings.get("options", FEWER.get(slug, {}))
        recipe = tuple(StepSpec(step=key) for key in needs.steps)
        inputs = None if other_sample else lesson.sample_settings.get("inputs")
        if needs.without:
            inputs = [name for name in data.with_role("input") if name not in needs.without]
        self.run = run = Run(
            source=Source(partition=ALL_ROWS if sample.all_rows else Partition(), recipe=recipe),
            method=needs.methods[0] if needs.methods else "logistic",
            target=self.target,
            inputs=inputs,
            options=options | needs.options | dict.fromkeys(needs.empty),
        )
        fitted = fit_run(run, data)
        self.model, outcome = fitted.model, assess(fitted)
        assert needs.met_by(run, outcome.kind, outcome.inputs)
        self.report, self.inputs = outcome.report, list(outcome.inputs)
        parts = assign_parts(run.source, data, run.target)
        self.train, self.test = self.rows[parts == TRAIN], self.rows[parts == TEST]
        self.predictions = outcome.predictions
        if slug == "evaluation" and not (needs.tool or other_sample):
            folds = [fold(data) for fold in fold_tasks(data, run)]
            results = Results(self.report, self.predictions)
            self.report = results.cross_validated(run, folds, None).report
        if needs.tool:
            use = ToolUse(needs.tool, needs.asked, "It", run, outcome.kind, self.inputs)
            self.report = use.report(TOOLS[needs.tool](self, **needs.asked))

    def with_method(self, key, **options):
        return task_for(self.slug, Needs(methods=[key], options=options))


def task_for(slug, needs, other_sample=None):
    if (key := (slug, repr(needs), other_sample)) not in TASKS:
        TASKS[key] = Task(slug, needs, other_sample)
    return TASKS[key]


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
    (folder / "svm.toml").write_text('[[exercise]]\nid = "x"')
    with pytest.raises(
        InputError, match=r"svm\.toml .* exercise 1 has a mistake\. “task” needs a value"
    ):
        lessons(tmp_path)
