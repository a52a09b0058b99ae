"""A goal: what it asks of a model, and that model's score on the holdout."""

from analytics.base.model import Model
from analytics.base.step import with_ancestors
from analytics.classroom import holdout
from analytics.classroom.homework.assignments import Assignment
from analytics.classroom.homework.records import Goal, HomeworkQuestion
from analytics.compose.registry import method_class
from analytics.dataset.dataset import Dataset
from analytics.errors import InputError
from analytics.jobs.jobs import Job
from analytics.storage.records import Entry
from analytics.words import count, listed
from analytics.workspace.user import User


def wording_of(question: HomeworkQuestion) -> str:
    """Any question as students read it. A goal's words are made from its settings."""
    if not (goal := question.goal) or goal.bound is None:
        return question.text
    side = "at most" if holdout.METRICS[goal.metric].better == "lower" else "at least"
    sentences = [
        f"Fit a model of {goal.target} whose {goal.metric} is {side} {goal.show(goal.bound)} on "
        "rows that you never see.",
        goal.methods and f"Use {_methods(goal)}.",
        goal.max_inputs
        and f"Give it at most {count(goal.max_inputs, 'field')} of the file as inputs.",
        goal.without and f"Do not use {listed(goal.without, 20, 'or')}.",
        question.text or None,
    ]
    return " ".join(sentence for sentence in sentences if isinstance(sentence, str))


def suits(goal: Goal, entry: Entry) -> bool:
    return entry.run.target == goal.target and entry.run.build().purpose == "predict"


def score(
    job: Job, assignment: Assignment, question: HomeworkQuestion, user: User, entry: Entry
) -> float | None:
    """None if the model fails on the holdout. One that breaks the limits is refused unscored."""
    goal, pool, table = question.goal, assignment.record.pool, assignment.paper(user.owner).table
    assert goal and pool
    if entry.run.source.data != table or not suits(goal, entry):
        raise InputError(
            f"The goal needs a model of {goal.target}, fitted to this assignment's data."
        )
    if not entry.complete:
        raise InputError(f"“{entry.name}” was stopped early, so it cannot be repeated. Refit it.")
    check_limits(goal, entry.run.method, user.board.ask(job, entry.id, fields_read))
    tables = map(user.workspace.table, (pool.source.data, pool.held))
    scores = user.board.ask(job, entry.id, holdout.score, *tables, goal.scoring(pool.source))
    return scores[0] if scores else None


def check_limits(goal: Goal, method: str, used: set[str]) -> None:
    if goal.methods and method not in goal.methods:
        raise InputError(f"The goal allows only {_methods(goal)}.")
    if banned := sorted(used & set(goal.without)):
        raise InputError(f"The goal does not allow {listed(banned)}, nor any field made from it.")
    if goal.max_inputs and len(used) > goal.max_inputs:
        raise InputError(
            f"The goal allows {count(goal.max_inputs, 'input')}, but this model reads "
            f"{len(used)} fields of the file: {listed(sorted(used))}."
        )


def fields_read(model: Model, data: Dataset) -> set[str]:
    """The file's own fields behind a model's inputs, so that deriving a field evades no limit."""
    return with_ancestors(model.fields_used, model.recipe.lineage) & data.fields.keys()


def _methods(goal: Goal) -> str:
    return listed((method_class(key).title for key in goal.methods), 20, "or")
