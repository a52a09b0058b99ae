"""Finds words such as NA among a field's categories, where they may or may not mean missing."""

from collections import defaultdict
from collections.abc import Collection, Mapping
from dataclasses import replace

import pandas as pd

from analytics.dataset.dataset import Dataset
from analytics.dataset.inference import infer_field
from analytics.reading.parsing.cells import NA_WORDS
from analytics.words import count, listed

KEPT = "kept as a category"


def with_missing_words_checked(
    data: Dataset, counts: Mapping[str, pd.Series], chosen: Collection[str]
) -> Dataset:
    """Make the words missing in the fields chosen, and add a note about those in any other.

    `counts` has the rows of each value of each text field, which spares a search of most fields.
    """
    frame, fields, notes = data.frame.copy(deep=False), dict(data.fields), list(data.notes)
    blanked: dict[str, list[str]] = defaultdict(list)  # words -> in which fields
    for name, field in data.fields.items():
        if name not in counts or not counts[name].index.isin(NA_WORDS).any():
            continue
        column = frame[name]
        gaps = column.isin([word for word in NA_WORDS if word not in field.value_labels])
        if not gaps.any():
            continue
        words = sorted(column[gaps].unique())
        shown = listed(f"“{word}”" for word in words)
        if name not in chosen:
            notes.append(f"{name}: {shown}, in {count(gaps.sum(), 'row')}, {KEPT}.")
            continue
        blanked[shown].append(name)
        frame[name] = column = column.mask(gaps)
        if isinstance(column.dtype, pd.CategoricalDtype):
            frame[name] = column = column.cat.remove_categories(words)
        fresh = infer_field(name, column, "ordinal" if field.level == "ordinal" else None)
        fields[name] = field.but(
            level=fresh.level,
            role=fresh.role if field.role == "input" or field.caveat else field.role,
            caveat=fresh.caveat,
            # As missing codes, they are also missing in any file that is scored later.
            missing_codes=(*field.missing_codes, *((word, word) for word in words)),
        )
    notes += [f"{listed(names)}: {shown} read as missing." for shown, names in blanked.items()]
    return replace(data, frame=frame, fields=fields, notes=tuple(notes))
