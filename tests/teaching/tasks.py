"""Does an exercise's task, as a student would on its lesson's sample."""

from analytics import summarise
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
from analytics.teaching.answers import Needs
from analytics.teaching.catalogue import exercises
from analytics.teaching.tools import ToolUse
from analytics.workspace.practice import fields_report
from data.catalogue import samples
from tests.teaching.tool_uses import TOOLS

FEWER = {"auto-models": {"methods": ["cart", "logistic", "naive_bayes"]}}  # enough for a ranking
TASKS = {}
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

    def __init__(self, slug, needs, other_sample=None, cross_validate=False):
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
        self.kind = outcome.kind
        self.report, self.inputs = outcome.report, list(outcome.inputs)
        parts = assign_parts(run.source, data, run.target)
        self.train, self.test = self.rows[parts == TRAIN], self.rows[parts == TEST]
        self.predictions = outcome.predictions
        if cross_validate or (slug == "evaluation" and not (needs.tool or other_sample)):
            folds = [fold(data) for fold in fold_tasks(data, run)]
            results = Results(self.report, self.predictions)
            self.report = results.cross_validated(run, folds, None).report
        if needs.tool:
            use = ToolUse(needs.tool, needs.asked, "It", run, outcome.kind, self.inputs)
            self.report = use.report(TOOLS[needs.tool](self, **needs.asked))

    def with_method(self, key, **options):
        return task_for(self.slug, Needs(methods=[key], options=options))


def task_for(slug, needs, other_sample=None, cross_validate=False):
    if (key := (slug, repr(needs), other_sample, cross_validate)) not in TASKS:
        TASKS[key] = Task(slug, needs, other_sample, cross_validate)
    return TASKS[key]


def reaches(id, **settings):
    """Whether a model reaches an exercise's goal. `settings` are written like its `needs`."""
    exercise = exercises()[id]
    needs = Needs.model_validate(exercise.needs.model_dump() | settings)
    task = task_for(exercise.lesson, needs, cross_validate='"cv"' in exercise.model_dump_json())

    def report_for(other):
        return task_for(exercise.lesson, other).report if other else task.report

    return exercise.needs.met_by(task.run, task.kind, task.inputs) and all(
        part.is_met(part.figure.read(report_for)) for part in exercise.goal
    )
