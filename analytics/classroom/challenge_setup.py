"""Starting a challenge, and keeping its holdout from the class while it runs."""

from uuid import uuid4

from analytics.base.partition import Partition
from analytics.classroom import holdout
from analytics.classroom.challenges import Challenge, Rules
from analytics.classroom.classes import Classroom, copy_data, secret_seed
from analytics.classroom.overlap import has_answers
from analytics.dataset.profile import Profile, Summary
from analytics.errors import InputError
from analytics.jobs import tasks
from analytics.jobs.jobs import Job
from analytics.storage.records import SavedData
from analytics.workspace.datasets import Datasets
from analytics.workspace.workspace import Workspace

MAX_SUBMISSIONS = 100


def metrics_for(target: Summary) -> tuple[str, ...]:
    return holdout.FOR_NUMBERS if target.target_kind == "number" else holdout.FOR_CLASSES


def check_shareable(workspace: Workspace, data: SavedData) -> None:
    """Refuse to share a table that holds a running challenge's answers."""
    if rules := _challenge_leaked_by(Job("", workspace.pool), workspace, data.source.data):
        raise InputError(
            f"“{data.name}” holds the holdout of a challenge that is still running. "
            f"Choose “{rules.handout.name}” in the top bar, and share that."
        )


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
    if metric not in metrics_for(profile.summaries[target]):
        raise InputError(f"{metric} does not suit {target}. Choose another metric.")
    if not 1 <= limit <= MAX_SUBMISSIONS:
        raise InputError(f"Allow each student from 1 to {MAX_SUBMISSIONS} tries.")
    source = teacher.edit_fields(data.id, {target: {"role": "target"}}).source
    scoring, seed = holdout.ScoringRules(source, target, metric), secret_seed(workspace, whole)
    path = workspace.table(whole)
    parts = job.call(tasks.on_table, holdout.split, path, scoring, seed, workspace.tables)
    try:
        _check_secret(job, room, data, parts, target)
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


def _check_secret(
    job: Job, room: Classroom, data: SavedData, parts: holdout.Holdout, target: str
) -> None:
    """Nobody in the class may have the new holdout's answers, or be handed another's."""
    workspace, whole = room.workspace, data.source.data
    shared, held, challenges = parts.shared[0], parts.held[0], _all_rules(workspace)
    # Rows that all have duplicates cannot be compared, so tables are known by their origin too.
    origins = (old.whole for old in challenges if whole in (old.held, old.handout.source.data))
    known = {whole, held, *origins}
    for table, (holder, name) in _tables_with(room, target).items():
        if table in known or _leaks(job, workspace, table, shared, held, target):
            raise InputError(
                f"{holder} has “{name}”, with the answers for rows of “{data.name}”, so nothing "
                "can be held out in secret. Use a file that the class has not seen."
            )
    is_holdout = any(whole == rules.held and not rules.revealed for rules in challenges)
    if is_holdout or _challenge_leaked_by(job, workspace, shared):
        raise InputError(f"“{data.name}” holds the holdout of a challenge that is still running.")


def _tables_with(room: Classroom, target: str) -> dict[str, tuple[str, str]]:
    """The class's and its students' tables that have this field: by hash, who has it and its name."""
    holders = [(student.id, student.nickname) for student in room.students()]
    tables: dict[str, tuple[str, str]] = {}
    for owner, holder in [(room.id, "This class"), *holders]:
        datasets = Datasets(room.workspace, owner)
        for data in datasets.all():
            hash = data.source.data
            if hash not in tables and target in datasets.stored_profile(data.id).summaries:
                tables[hash] = holder, data.name
    return tables


def _challenge_leaked_by(job: Job, workspace: Workspace, table: str) -> Rules | None:
    """A running challenge, of any class, whose answers are in this table."""
    for rules in _all_rules(workspace):
        if not rules.revealed and (
            table in (rules.whole, rules.held)
            or _leaks(job, workspace, table, rules.handout.source.data, rules.held, rules.target)
        ):
            return rules
    return None


def _leaks(job: Job, workspace: Workspace, table: str, shared: str, held: str, target: str) -> bool:
    """`has_answers` for three stored tables."""
    parts = map(workspace.table, (shared, held))
    return table != shared and workspace.compute(job, table, has_answers, *parts, target)


def _all_rules(workspace: Workspace) -> list[Rules]:
    rows = workspace.store.query("SELECT record FROM challenges")
    return [Rules.model_validate_json(record) for (record,) in rows]
