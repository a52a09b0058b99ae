"""Why a code or a link has stopped working, so that whoever tries it can be told.

Only a hash of the code is kept, and nothing about whose it was.
"""

import hashlib
from typing import Literal

from analytics.storage.store import Store

Departure = Literal["removed", "ended", "replaced"]
REASONS: dict[Departure, str] = {
    "removed": "Your teacher has removed you from the class, and your work in it has been deleted.",
    "ended": "Your class has ended, and its students' work has been deleted.",
    "replaced": "Your return code is out of date, as your teacher has given you a new one. Your "
    "work is safe. Ask them for the code.",
}


def retire(store: Store, why: Departure, *codes: str) -> None:
    for code in codes:
        store.save_setting("", _name(code), why)


def why_retired(store: Store, code: str) -> str:
    """A sentence, or nothing for a code that never worked."""
    return REASONS.get(store.setting("", _name(code)), "")


def _name(code: str) -> str:
    return f"retired {hashlib.sha256(code.encode(errors='replace')).hexdigest()[:32]}"
