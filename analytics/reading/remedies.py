"""The reading option that undoes what a note reports, for the page to offer beside it."""

from collections.abc import Collection, Iterable, Mapping
from typing import Any, NamedTuple

from analytics.reading.options import LEFT_OUT
from analytics.reading.parsing.cells import STRAY_NOTE
from analytics.reading.spellings import NA_NOTE, SPELLINGS_NOTE


class Remedy(NamedTuple):
    label: str
    option: str  # one of `Reading` that holds a list
    value: str  # to add to it


def remedy_for(note: str, fields: Collection[str]) -> Remedy | None:
    """The remedy for a note, if any. Notes are stored as sentences, so it goes by their wording."""
    for kind, prefix in LEFT_OUT.items():
        if note.startswith(f"{prefix}: "):
            return Remedy("Keep as data", "keep", kind)
    if note.endswith(f", {NA_NOTE}.") and (name := note.rpartition(": “")[0]) in fields:
        return Remedy(f"Make it missing in {name}", "na_missing", name)
    if (name := note.partition(f" {SPELLINGS_NOTE}: ")[0]) in fields:
        return Remedy(f"Merge spellings in {name}", "merge", name)
    before, after = STRAY_NOTE.split("{}")
    if note.endswith(after) and (stray := note.removesuffix(after).partition(before)[2]):
        return Remedy(f"Read “{stray}” as missing", "missing", stray)
    return None


def applied(remedies: Iterable[Remedy], options: Mapping[str, Any]) -> dict[str, Any]:
    changed = dict(options)
    for remedy in remedies:
        changed[remedy.option] = [*changed.get(remedy.option, ()), remedy.value]
    return changed
