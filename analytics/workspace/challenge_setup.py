"""Starting a challenge, and keeping its holdout from the class while it runs."""

import hashlib
from uuid import uuid4

from analytics.base.partition import Partition
from analytics.dataset.profile import Profile, Summary
from analytics.errors import InputError
from analytics.workspace import holdout, tasks
from analytics.workspace.challenges import Challenge, Rules
from analytics.workspace.classes import Classroom, copy_data
from analytics.workspace.jobs import Job
from analytics.workspace.records import SavedData
from analytics.workspace.shelf import Shelf
from analytics.workspace.workspace import Workspace

MOST_SUBMISSIONS = 100


def metrics_for(target: Summary) -> tuple[str, ...]:
    return holdout.FOR_NUMBERS if target.target_kind == "number" else holdout.FOR_CLASSES


def check_shareable(workspace: Workspace, data: SavedData) -> None:
    for rules in _running(workspace):
        if data.source.data in (rules.whole, rules.held):
            raise InputError(
                f"“{data.name}” holds the holdout of a challenge that is still running. "
                f"Choose “{rules.handout.name}” in the top bar, and share that."
            )


def secret_seed(workspace: Workspace, name: str) -> int:
    return int.from_bytes(hashlib.sha256(f"{workspace.secret}:{name}".encode()).digest()[:8])


def start_challenge(
    job: Job, room: Classroom, teacher: Shelf, data: SavedData, target: str, metric: str, limit: int
) -> Challenge:
    workspace, whole = room.workspace, data.source.data
    profile = teacher.profile(data)
    if target not in profile.targets(("flag", "classes", "number")):
        raise InputError("Choose the field to predict.")
    if metric not in metrics_for(profile.summaries[target]):
        raise InputError(f"{metric} does not suit {target}. Choose another metric.")
    if not 1 <= limit <= MOST_SUBMISSIONS:
        raise InputError(f"Allow each student from 1 to {MOST_SUBMISSIONS} tries.")
    if any(it.source.data == whole for it in room.handouts.all()):
        raise InputError(
            f"This class has all of “{data.name}” already, so nothing can be held out."
        )
    if any(whole == it.held for it in _running(workspace)):  # its whole table splits as before
        raise InputError(f"“{data.name}” is the holdout of a challenge that is still running.")
    source = teacher.edit_fields(data.id, {target: {"role": "target"}}).source
    call = (holdout.Terms(source, target, metric), secret_seed(workspace, whole), workspace.tables)
    parts = job.call(tasks.on_table, holdout.split, workspace.table(whole), *call)

    def keep(label: str, stored: tuple[str, Profile], **changes: Partition) -> SavedData:
        own = source.but(data=stored[0], **changes)
        same = next((it for it in teacher.all() if it.source == own), None)
        fresh = SavedData(id=uuid4().hex, name=f"{data.name} ({label})", source=own)
        return same or teacher.keep(fresh, stored[1])

    with workspace.store.transaction():
        id, held = uuid4().hex, keep("holdout", parts.held, partition=Partition(mode="all"))
        copy_data(held, teacher, Shelf(workspace, id))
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
            held_rows=parts.held[1].rows,
            baseline=parts.baseline,
        )
        values = (id, room.id, rules.model_dump_json())
        workspace.store.query("INSERT INTO challenges VALUES (?, ?, ?)", *values)
        text = f"A challenge has begun: predict {target}."
        room.announce(text, "/class?tab=challenge", rules.handout)
    return Challenge(room, id)


def _running(workspace: Workspace) -> list[Rules]:
    rows = workspace.store.query("SELECT record FROM challenges")
    return [it for (record,) in rows if not (it := Rules.model_validate_json(record)).revealed]
