"""Checks a text field's categories for other spellings (Yes, yes, YES) and for words such as NA."""

from collections import defaultdict
from dataclasses import replace

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from analytics.dataset.dataset import Dataset
from analytics.dataset.fields import Field
from analytics.dataset.inference import infer_field
from analytics.reading.options import Reading, quoted_list
from analytics.reading.parsing.cells import NA_WORDS
from analytics.reading.parsing.columns import known_distinct
from analytics.words import count, listed

MAX_CATEGORIES = 2_000
SPELLINGS_NOTE = "has values that may mean the same"
NA_NOTE = "kept as a category"


def folded(text: str) -> str:
    return " ".join(text.casefold().split())


def check_categories(data: Dataset, reading: Reading) -> Dataset:
    """Merge spellings, and make NA missing, in the fields that `reading` names. Note the others."""
    frame, fields, notes = data.frame.copy(deep=False), dict(data.fields), list(data.notes)
    known = known_distinct(data)
    counts = {
        name: frame[name].value_counts(sort=False)
        for name, dtype in frame.dtypes.items()
        if dtype.kind == "O" and (name not in known or _is_remarkable(known[name]))
    }

    for name in counts:
        groups = _spelling_groups(counts[name])
        if groups and name in reading.merge:
            usual = {other: group[0] for group in groups for other in group[1:]}
            frame[name] = frame[name].astype("str").replace(usual)
            fields[name] = _infer_again(fields[name], frame[name])
            notes.append(f"{name}: spellings merged into {quoted_list(g[0] for g in groups)}.")
        elif groups:
            notes.append(f"{name} {SPELLINGS_NOTE}: {quoted_list(groups[0], 4)}.")

    blanked: dict[str, list[str]] = defaultdict(list)  # words -> in which fields
    for name in (name for name in counts if counts[name].index.isin(NA_WORDS).any()):
        column, field = frame[name], fields[name]
        is_na = column.isin([word for word in NA_WORDS if word not in field.value_labels])
        words = sorted(column[is_na].unique())
        if words and name in reading.na_missing:
            blanked[quoted_list(words)].append(name)
            frame[name] = column = column.mask(is_na)
            if isinstance(column.dtype, pd.CategoricalDtype):
                frame[name] = column = column.cat.remove_categories(words)
            # As missing codes, they are also missing in any file that is scored later.
            codes = (*field.missing_codes, *((word, word) for word in words))
            fields[name] = _infer_again(field, column).but(missing_codes=codes)
            if field.role != "input" and not field.caveat:
                fields[name] = fields[name].but(role=field.role)
        elif words:
            rows = count(is_na.sum(), "row")
            notes.append(f"{name}: {quoted_list(words)}, in {rows}, {NA_NOTE}.")
    notes += [f"{listed(names)}: {words} read as missing." for words, names in blanked.items()]
    return replace(data, frame=frame, fields=fields, notes=tuple(dict.fromkeys(notes)))


def _is_remarkable(values: pa.Array) -> bool:
    """Whether a field with these distinct values has a word such as NA, or two spellings of one."""
    if pc.is_in(values, pa.array(NA_WORDS)).true_count:
        return True
    return len(values) <= MAX_CATEGORIES and len(set(map(folded, values.to_pylist()))) < len(values)


def _spelling_groups(counts: pd.Series) -> list[list[str]]:
    """The values that differ only in capitals or spaces, the commonest of each group first."""
    if len(counts) > MAX_CATEGORIES:
        return []
    groups = defaultdict(list)
    for _, text in sorted((-n, text) for text, n in counts.items() if n and isinstance(text, str)):
        groups[folded(text)].append(text)
    return [group for group in groups.values() if len(group) > 1]


def _infer_again(field: Field, column: pd.Series) -> Field:
    fresh = infer_field(field.name, column, "ordinal" if field.level == "ordinal" else None)
    return field.but(level=fresh.level, role=fresh.role, caveat=fresh.caveat)
