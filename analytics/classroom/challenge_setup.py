"""Starting a challenge."""

from uuid import uuid4

from analytics.base.partition import Partition
from analytics.classroom import holdout
from analytics.classroom.challenges import Challenge, Rules
from analytics.classroom.classes import Classroom, copy_data, secret_seed
from analytics.classroom.secrecy import check_secret
from analytics.dataset.profile import Profile
from analytics.errors import InputError
from analytics.jobs import tasks
from analytics.jobs.jobs import Job
from analytics.storage.records import SavedData
from analytics.workspace.datasets import Datasets

MAX_SUBMISSIONS = 100


def start_challenge(
    job: Job,
    room: Classroom,
    teacher: Datasets,
    data: SavedData,
    target: str,
    metric: str,
    limit: int,
) -> Challenge:
    workspace, whole = room.workspace, data.source.data
    profile = teacher.profile(data)
    if target not in profile.targets(("flag", "classes", "number")):
        raise InputError("Choose the field to predict.")
    if metric not in holdout.metrics_for(profile.summaries[target]):
        raise InputError(f"{metric} does not suit {target}. Choose another metric.")
    if not 1 <= limit <= MAX_SUBMISSIONS:
        raise InputError(f"Allow each student from 1 to {MAX_SUBMISSIONS} tries.")
    source = teacher.edit_fields(data.id, {target: {"role": "target"}}).source
    scoring, seed = holdout.ScoringRules(source, target, metric), secret_seed(workspace, whole)
    path = workspace.table(whole)
    parts = job.call(tasks.on_table, holdout.split, path, scoring, seed, workspace.tables)
    try:
        check_secret(job, room, data, parts.shared[0], parts.held[0], target)
    except InputError:
        for table, _ in (parts.shared, parts.held):
            workspace.forget_table(table)
        raise

    def keep(label: str, stored: tuple[str, Profile], **changes: Partition) -> SavedData:
        own = holdout.for_shared_rows(source).but(data=stored[0], **changes)
        same = next((old for old in teacher.all() if old.source == own), None)
        fresh = SavedData(id=uuid4().hex, name=f"{data.name} ({label})", source=own)
        return same or teacher.keep(fresh, stored[1])

    with workspace.store.transaction():
        id, held = uuid4().hex, keep("holdout", parts.held, partition=Partition(mode="all"))
        copy_data(held, teacher, Datasets(workspace, id))
        shared = keep("challenge", parts.shared)
        teacher.choose(shared.id)
        rules = Rules(
            id=id,
            name=data.name,
            target=target,
            metric=metric,
            limit=limit,
            whole=whole,
            held=held.source.data,
            handout=room.share(teacher, shared),
            held_rows=sum(parts.scored_rows),
            public_rows=parts.scored_rows[0],
            baseline=parts.baseline,
        )
        workspace.store.insert("challenges", id, room.id, rules.model_dump_json())
        text = f"A challenge has begun: predict {target}."
        room.announce(text, "/class?tab=challenge", rules.handout)
    return Challenge(room, id)
