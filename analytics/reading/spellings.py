"""Finds one category spelt in several ways, such as Yes, yes and YES."""

from collections import defaultdict
from collections.abc import Collection, Mapping
from dataclasses import replace

import pandas as pd

from analytics.dataset.dataset import Dataset
from analytics.dataset.inference import infer_field
from analytics.words import listed

MOST_CATEGORIES = 2_000
ALIKE = "has values that may mean the same"


def folded(text: str) -> str:
    return " ".join(text.casefold().split())


def _groups(counts: pd.Series) -> list[list[str]]:
    """The values that differ only in capitals or spaces, the commonest of each group first."""
    if len(counts) > MOST_CATEGORIES:
        return []
    groups = defaultdict(list)
    for _, value in sorted((-n, it) for it, n in counts.items() if n and isinstance(it, str)):
        groups[folded(value)].append(value)
    return [group for group in groups.values() if len(group) > 1]


def with_spellings_checked(
    data: Dataset, counts: Mapping[str, pd.Series], merge: Collection[str]
) -> Dataset:
    """Merge the spellings in the fields named, and add a note about those in any other.

    `counts` has the rows of each value of each text field.
    """
    frame, fields, notes = data.frame.copy(deep=False), dict(data.fields), list(data.notes)
    for name, field in data.fields.items():
        if name not in counts or not (groups := _groups(counts[name])):
            continue
        if name not in merge:
            shown = listed((f"“{it}”" for it in groups[0]), 4)
            notes.append(f"{name} {ALIKE}: {shown}.")
            continue
        usual = {other: group[0] for group in groups for other in group[1:]}
        frame[name] = frame[name].astype("str").replace(usual)
        fresh = infer_field(name, frame[name], "ordinal" if field.level == "ordinal" else None)
        fields[name] = field.but(level=fresh.level, role=fresh.role, caveat=fresh.caveat)
        notes.append(f"{name}: spellings merged into {listed(f'“{it[0]}”' for it in groups)}.")
    return replace(data, frame=frame, fields=fields, notes=tuple(notes))
