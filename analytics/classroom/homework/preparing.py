"""Gives each student their variant and its keys, with the work spread over the workers."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

from analytics.base.progress import Progress
from analytics.classroom import holdout
from analytics.classroom.classes import secret_seed
from analytics.classroom.homework import variants
from analytics.classroom.homework.assignments import Assignment
from analytics.classroom.homework.records import AssignmentRecord, HomeworkQuestion, Paper, RowPool
from analytics.errors import InputError
from analytics.jobs import tasks
from analytics.jobs.jobs import Job
from analytics.jobs.pool import Interrupted

Call = tuple[Any, ...]  # a function, the hash of its table, and its other arguments


def seed_of(assignment: Assignment, owner: str) -> int:
    return secret_seed(assignment.room.workspace, f"{assignment.id}:{owner}")


def prepare_pool(job: Job, assignment: Assignment) -> tuple[RowPool, dict[str, float]]:
    """Settle the rows that a draft's variants come from. Also gives each goal's baseline."""
    record, workspace = assignment.record, assignment.room.workspace
    source, baselines, parts = record.data.source, {}, None
    seed, path = secret_seed(workspace, source.data), workspace.table(source.data)
    for question in record.questions:
        if question.goal:
            scoring = question.goal.scoring(source)
            parts = job.call(tasks.on_table, holdout.split, path, scoring, seed, workspace.tables)
            baselines[question.id] = parts.baseline[0]
    runs = (question.run for question in record.questions if question.run)
    pool = RowPool(source=source, like=next(filter(variants.has_own_cases, runs), None))
    if parts:
        shared = holdout.for_shared_rows(source).but(data=parts.shared[0])
        pool = pool.but(source=shared, held=parts.held[0])
    with assignment.store.transaction():
        now = assignment.record
        if now.data != record.data:
            raise InputError("The assignment's data changed meanwhile. Please try again.")
        if not now.is_released and now.pool != pool:
            unused = [data.id for data in assignment.datasets.all() if data.id != record.data.id]
            for table, profile in (parts.shared, parts.held) if parts else ():
                assignment.hold(source.but(data=table), profile, record.data.name)
            assignment.store.query("DELETE FROM papers WHERE assignment_id=?", assignment.id)
            assignment.change(pool=pool)
            for id in unused:
                assignment.datasets.remove(id)
    return assignment.record.pool or pool, baselines


def missing_keys(record: AssignmentRecord, paper: Paper) -> list[HomeworkQuestion]:
    return [own for own in record.questions if own.figure and not paper.key_of(own)]


def is_prepared(record: AssignmentRecord, paper: Paper) -> bool:
    return bool(paper.table) and not missing_keys(record, paper)


def prepare_papers(job: Job, assignment: Assignment, owners: Sequence[str]) -> None:
    """Draw the variants, and find the keys, that these owners still lack."""
    record, workspace = assignment.record, assignment.room.workspace
    pool = record.pool
    assert pool

    def keep(owner: str, change: Callable[[Paper], Paper]) -> None:
        with assignment.store.transaction():
            if assignment.record.pool != pool:
                raise InputError("The assignment changed meanwhile. Please try again.")
            assignment.change_paper(owner, change)

    new = [owner for owner in owners if not assignment.paper(owner).table]
    seeds = [seed_of(assignment, owner) for owner in new]
    calls = [(variants.store, pool.source.data, pool, seed, workspace.tables) for seed in seeds]
    for index, (table, profile) in in_workers(job, assignment, calls, "Drawing the rows"):
        workspace.check_room(assignment.id)
        with assignment.store.transaction():
            if not assignment.paper(new[index]).table:  # another tab may have been quicker
                source = variants.source_of(pool, table, seeds[index])
                data = assignment.hold(source, profile, f"{record.title}: {record.data.name}")
                variant = {"data_id": data.id, "table": table}
                keep(new[index], lambda paper, variant=variant: paper.but(**variant))  # type: ignore[misc]

    papers = {owner: assignment.paper(owner) for owner in owners}
    waiting = [owner for owner in owners if missing_keys(record, papers[owner])]
    sources = [assignment.datasets.get(papers[owner].data_id).source for owner in waiting]
    finds = [
        (variants.find_keys, source.data, source, missing_keys(record, papers[owner]))
        for owner, source in zip(waiting, sources, strict=True)
    ]
    for index, keys in in_workers(job, assignment, finds, "Finding the answers"):
        keep(waiting[index], lambda paper, keys=keys: paper.but(keys=paper.keys | keys))  # type: ignore[misc]


def in_workers(
    job: Job, assignment: Assignment, calls: Sequence[Call], doing: str
) -> Iterator[tuple[int, Any]]:
    """Each call's index and result, as it finishes."""
    table, done = assignment.room.workspace.table, 0
    sent = [job.submit(tasks.on_table, call[0], table(call[1]), *call[2:]) for call in calls]
    for done, (index, finished) in enumerate(job.each(sent), 1):
        job.status = Progress(done / len(calls), f"{doing}: {done} of {len(calls)}")
        yield index, finished.result()
    job.status = None
    if done < len(calls):
        raise Interrupted("Cancelled.")
