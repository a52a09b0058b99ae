"""Moves a guest's work to the home folder's owner. Ids stay, so links and saved settings hold."""

from analytics.errors import InputError
from analytics.workspace.board import LONGEST_NAME, SET_ASIDE
from analytics.workspace.my_report.editing import MyReport
from analytics.workspace.owners.finding import guests
from analytics.workspace.practice import Attempt, Practice
from analytics.workspace.sealing.seals import SWITCH, SealRecord
from analytics.workspace.user import User


def bring_in(user: User, owner: str) -> None:
    """Add all of a guest's work to the user's, or none of it."""
    guest = User(user.workspace, owner)
    with user.store.transaction():
        if owner not in guests(user.store):
            raise InputError("That work is no longer waiting. It may have been brought in already.")
        if user.workspace.jobs.unfinished(owner):
            raise InputError("That work has a job running. Try again when it has finished.")
        _move_data_and_models(user, guest)
        _merge_seals(user, guest)
        _merge_answers(user, guest)
        MyReport(user).append(MyReport(guest).document())
        MyReport(guest).remove(*MyReport(guest).ids())
        user.save_setting(SET_ASIDE, guest.setting(SET_ASIDE, {}) | user.setting(SET_ASIDE, {}))
        # Most settings name a data set or a model. Of the others, the user's own stand.
        guest.query("UPDATE OR IGNORE settings SET owner=?2 WHERE owner=?1", user.owner)
        guest.query("DELETE FROM settings WHERE owner=?")


def _move_data_and_models(user: User, guest: User) -> None:
    """Where two have one name, the guest's gets a number."""
    data_names = {data.name for data in user.datasets.all()}
    model_names = {entry.name for entry in user.board.all()}
    datasets, entries = guest.datasets.all(), guest.board.all()
    for table in ("datasets", "entries"):
        guest.query(f"UPDATE {table} SET owner=?2 WHERE owner=?1", user.owner)
    for data in datasets:
        if data.name in data_names:
            user.datasets.rename(data.id, data.name)
    for entry in entries:
        if entry.name in model_names:
            user.board.rename(entry.id, entry.name[:LONGEST_NAME])


def _merge_seals(user: User, guest: User) -> None:
    """Test rows that either had sealed stay sealed, and no opening is forgotten."""
    seals = user.board.seals
    own = seals.records()
    for table, record in guest.board.seals.records().items():
        merged = _both(own[table], record) if table in own else record
        seals.change(table, lambda _, merged=merged: merged)  # type: ignore[misc]
    if guest.board.seals.is_on:
        user.save_setting(SWITCH, True)  # `switch` would seal again what has been opened


def _both(own: SealRecord, other: SealRecord) -> SealRecord:
    return SealRecord(
        is_open=own.is_open and other.is_open,
        opened=own.opened or other.opened,
        by_owner=own.by_owner or other.by_owner,
        unsealed_fits=own.unsealed_fits + other.unsealed_fits,
        sealed_fits=own.sealed_fits + other.sealed_fits,
        later_fits=own.later_fits + other.later_fits,
        partitions=tuple(dict.fromkeys(own.partitions + other.partitions)),
    )


def _merge_answers(user: User, guest: User) -> None:
    attempts = Practice(user).attempts()
    for id, attempt in Practice(guest).attempts().items():
        attempts[id] = _further(attempts[id], attempt) if id in attempts else attempt
    user.save_setting("practice", {id: attempt.model_dump() for id, attempt in attempts.items()})


def _further(*attempts: Attempt) -> Attempt:
    """The attempt that got furthest. Written answers are all kept, one under the other."""

    def joined(*texts: str) -> str:
        return "\n\n".join(filter(None, dict.fromkeys(texts)))

    best = max(attempts, key=lambda attempt: (attempt.is_unaided, attempt.solved, attempt.attempts))
    written = [attempt for attempt in attempts if attempt.written]
    changes = {
        "answer": joined(*(attempt.answer for attempt in written or [best])),
        "own_answer": joined(*(attempt.own_answer for attempt in attempts)),
        "seen": any(attempt.seen for attempt in attempts),
    }
    return best.model_copy(update=changes)
