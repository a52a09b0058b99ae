"""Tries an assignment on every variant, and releases it to the class."""

from collections import Counter
from collections.abc import Iterator, Sequence
from statistics import median
from typing import NamedTuple

from analytics.base.report import Notice
from analytics.classroom.homework import variants
from analytics.classroom.homework.assignments import Assignment
from analytics.classroom.homework.preparing import in_workers, prepare_papers, prepare_pool, seed_of
from analytics.classroom.homework.records import (
    AnswerKey,
    AssignmentRecord,
    HomeworkQuestion,
    RowPool,
)
from analytics.classroom.secrecy import check_secret, check_shareable
from analytics.errors import InputError
from analytics.jobs.jobs import Job
from analytics.words import count

MIN_VARIANTS = 20  # a smaller class is made up to this many, for students who may join later
COMMON = 0.5  # the share of variants with one answer, from which copying it pays


class Findings(NamedTuple):
    record: AssignmentRecord  # as it was checked
    variants: int
    notices: list[Notice]

    @property
    def has_warnings(self) -> bool:
        return any(notice.warning for notice in self.notices)


def check(job: Job, assignment: Assignment) -> Findings:
    """Find every student's keys, and say where a question has no answer, a tie or one answer."""
    if not (questions := assignment.record.questions):
        raise InputError("Add a question first.")
    for number, question in enumerate(questions, 1):
        if question.lacks:
            raise InputError(f"Question {number} needs {question.lacks}.")
    pool, baselines = prepare_pool(job, assignment)
    record = assignment.record
    if not record.is_released:
        _check_rows(job, assignment, record, pool)
    students = list(assignment.papers())
    prepare_papers(job, assignment, students)
    keys = [paper.keys for paper in assignment.papers().values() if paper.table]
    seeds = [seed_of(assignment, f"trial {number}") for number in range(MIN_VARIANTS)]
    figures = [question for question in record.questions if question.figure]
    trials = [
        (variants.find_trial_keys, pool.source.data, pool, seed, figures)
        for seed in seeds[len(keys) :]
    ]
    keys += [found for _, found in in_workers(job, assignment, trials, "Trying more variants")]

    notices = []
    for number, question in enumerate(record.questions, 1):
        found: list[tuple[bool, str]] = []
        if question.figure:
            found = list(_about_keys([own[question.id] for own in keys if question.id in own]))
        elif question.id in baselines:
            folder = assignment.room.workspace.tables
            calls = [
                (variants.try_goal, pool.source.data, pool, seed, question, folder)
                for seed in seeds
            ]
            tried = in_workers(job, assignment, calls if question.run else [], "Trying the goal")
            found = list(
                _about_goal(question, baselines[question.id], [score for _, score in tried])
            )
        notices += [
            Notice(text=f"Question {number} {text}", warning=is_bad) for is_bad, text in found
        ]
    return Findings(record, len(keys), notices)


def release(job: Job, assignment: Assignment, checked: str) -> None:
    """`checked` is the key of the record that the teacher saw the findings for."""
    if (record := assignment.record).is_released:
        return
    if record.pool:
        _check_rows(
            job, assignment, record, record.pool
        )  # the class may have been given more since
    with assignment.store.transaction():
        if not record.pool or assignment.record.key != checked:
            raise InputError("The assignment has changed since it was checked. Check it again.")
        assignment.change(is_released=True)
        assignment.announce(f"There is new homework: “{record.title}”.")


def _check_rows(job: Job, assignment: Assignment, record: AssignmentRecord, pool: RowPool) -> None:
    if not record.goals:
        check_shareable(job, assignment.room.workspace, record.data)
    elif record.data.sample:
        raise InputError(
            f"Any student can open all of “{record.data.name}”, so a goal's rows cannot be kept from "
            "them. Remove the goal, or use a file of your own."
        )
    elif pool.like:
        raise InputError(
            "A goal holds out single rows, which would break up the series, baskets or subjects "
            "that another question is about. Give the goal an assignment of its own."
        )
    for target in {goal.target for goal in record.goals}:
        check_secret(job, assignment.room, record.data, pool.source.data, pool.held, target)


def _about_keys(keys: Sequence[AnswerKey]) -> Iterator[tuple[bool, str]]:
    """Sentences, each with whether it is a warning."""
    of_all = f"of {count(len(keys), 'variant')}"
    if faults := [key.fault for key in keys if key.fault]:
        why = Counter(faults).most_common(1)[0][0]
        yield (
            True,
            f"has no answer in {len(faults)} {of_all}, and gives those students its points. {why}",
        )
    answers = Counter(key.printed for key in keys if not key.fault)
    if ties := sum(any(other != key.value for other in key.tied) for key in keys):
        yield True, f"has a tie in {ties} {of_all}. Any of the tied answers counts as right."
    for answer, times in answers.most_common(1):
        if times > COMMON * len(keys):
            yield (
                False,
                f"has the answer {answer} in {times} {of_all}, so copying it would often pay.",
            )
        else:
            yield (
                False,
                f"has {len(answers)} different answers. The commonest is in {times} {of_all}.",
            )


def _about_goal(
    question: HomeworkQuestion, baseline: float, scores: Sequence[float | str]
) -> Iterator[tuple[bool, str]]:
    goal = question.goal
    assert goal
    if goal.is_reached(baseline):
        yield (
            True,
            f"is reached by the baseline, which uses no inputs and scores {goal.show(baseline)}.",
        )
    else:
        yield False, f"has a baseline of {goal.show(baseline)} on the hidden rows."
    if known := [score for score in scores if not isinstance(score, str)]:
        reached = sum(map(goal.is_reached, known))
        yield (
            reached < len(scores),
            f"is reached by your own model in {reached} of {count(len(scores), 'variant')}. It scores "
            f"from {goal.show(min(known))} to {goal.show(max(known))} on the hidden rows, with a "
            f"median of {goal.show(median(known))}.",
        )
    elif scores:
        yield True, f"would refuse your own model, so no model is known to reach it. {scores[0]}"
