"""Finds the home folder's own owner, and its guests.

A guest is a browser that worked without the private link, under an owner that only its cookie
names. Before there was a link for working alone, every browser was one.
"""

from uuid import uuid4

from analytics.storage.quotas import is_student
from analytics.storage.store import Store

SETTING = "teacher"  # which is who the same owner is under --class
WITH_WORK = (
    "SELECT owner FROM datasets UNION SELECT owner FROM report_items "
    "UNION SELECT owner FROM settings WHERE name IN ('practice', 'syllabus') AND value<>'{}'"
)
OF_CLASSES = (
    "SELECT id FROM classes UNION SELECT id FROM challenges UNION SELECT id FROM assignments "
    "UNION SELECT owner FROM settings WHERE name='erase'"
)


def home_owner(store: Store) -> str:
    """The owner to whom the private link leads. At first, it is the only guest, if there is one."""
    if not store.setting("", SETTING):
        with store.transaction():
            found = guests(store)
            new = found[0] if len(found) == 1 else uuid4().hex
            store.save_setting("", SETTING, store.setting("", SETTING) or new)
    return str(store.setting("", SETTING))


def guests(store: Store) -> list[str]:
    """The guests who have any work, first those whose data is the newest."""
    rows = store.query(
        f"SELECT owner FROM ({WITH_WORK}) AS found WHERE owner NOT IN ({OF_CLASSES}) "
        "ORDER BY (SELECT max(rowid) FROM datasets WHERE owner=found.owner) DESC"
    )
    own = store.setting("", SETTING)
    return [owner for (owner,) in rows if owner != own and not is_student(owner)]


def has_work(store: Store, owner: str) -> bool:
    return bool(store.query(f"SELECT 1 FROM ({WITH_WORK}) WHERE owner=? LIMIT 1", owner))
