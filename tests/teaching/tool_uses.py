"""What each tool shows for an exercise's `Task`, given the settings that the exercise asks for."""

from analytics.compose.decisions.call_list import CallList
from analytics.compose.registry import probes_for
from analytics.compose.tuning.learning import LearningStudy
from analytics.compose.tuning.search import RangeSearch
from analytics.evaluate.aligned import AlignedModels, ComparedModel
from analytics.evaluate.groups.question import ByGroup
from analytics.export.call_lists import call_list_blocks


def try_a_range(task, vary, metric):
    search = RangeSearch(task.run, metric, ranges=dict.fromkeys(vary, range(1, 9)))
    return search.carry_out(task.data).blocks()


def learning_curve(task, metric):
    return LearningStudy(task.run, metric).carry_out(task.data).blocks()


def call_list(task, **asked):
    return call_list_blocks(task.model, task.data, CallList(**asked), None)


def by_group(task, **asked):
    models = [
        ComparedModel(name, 0, {}, task.report, task.predictions, "") for name in ("Another", "It")
    ]
    return ByGroup(**asked).answer(AlignedModels(models, table=lambda: task.data)).blocks


def probe(title):
    def ask(task, **asked):
        return probes_for(task.run.build(), "flag", False)[title](**asked).answer(
            task.model, task.data
        )

    return ask


TOOLS = {
    "Try a range": try_a_range,
    "Would more data help?": learning_curve,
    "Call list": call_list,
    "By group": by_group,
    **{title: probe(title) for title in ("Explain one prediction", "Explain many predictions")},
}
