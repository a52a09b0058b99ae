"""Infers a level and a role for a column that comes with none."""

import re

import numpy as np
import pandas as pd
import pyarrow as pa

from analytics.arrays import Floats
from analytics.dataset.fields import Field, Level
from analytics.dataset.free_text import is_free_text

MAX_MISSING = 0.25
IDENTIFIER = "looks like an identifier"
FREE_TEXT = "holds free text"
THIN = "has many categories with few rows each"
MIN_IDENTIFIER_ROWS = 10  # fewer values may all differ by chance
IDENTIFIER_NAME = re.compile(
    r"id$|^id[\W_]|(^|[\W_])(no|nr|num|number|key|code|index|row|case|obs)\.?$|^unnamed", re.I
)


def infer_field(
    name: str,
    column: pd.Series,
    level: Level | None = None,
    *,
    finds_text: bool = True,
    values: pa.Array | None = None,
) -> Field:
    """Describe `column`. `level` is what its file declares, if anything.

    Without `finds_text`, sentences are judged by how often they repeat, as other values are.
    `values` are the distinct values of a column of text, if they have been found already.
    """
    if column.dtype.kind in "biuf":
        found, distinct, missing, identifier = _inspect_numbers(name, column)
    else:
        found, distinct, missing, identifier = _inspect_others(column, values)
    if finds_text and found in ("nominal", "text") and level in (None, "nominal", "text"):
        # Categories with enough rows each make a sound input, so it takes more to set them aside.
        is_sound = found == "nominal" and not is_thin(distinct, len(column) - missing)
        may_be_text = not is_sound or (level is None and distinct > 50)
        if may_be_text and is_free_text(column, strict=is_sound, values=values):
            return Field(name=name, level="text", role="none", caveat=FREE_TEXT)
    if level is None or (distinct == 2 and level in ("nominal", "ordinal")):
        level = found

    caveat = ""
    if distinct < 2:
        caveat = "is empty" if distinct == 0 else "has only one value"
    elif missing > MAX_MISSING * len(column):
        caveat = f"is {missing / len(column):.0%} missing"
    elif identifier:
        caveat = IDENTIFIER
    elif level in ("date", "text"):
        caveat = "holds dates" if level == "date" else FREE_TEXT
    elif level == "nominal":
        # For numbers and dates, `distinct` is exact only up to two.
        categories = column.nunique() if found in ("continuous", "date") else distinct
        caveat = THIN if is_thin(categories, len(column) - missing) else ""
    return Field(name=name, level=level, role="none" if caveat else "input", caveat=caveat)


def is_thin(categories: int, rows: float) -> bool:
    """Whether a model could fit noise by these categories, as it can by surnames.

    The more there are, the more rows each needs. A dozen, such as months, need none.
    """
    needed = 0 if categories <= 12 else 3 if categories <= 30 else min(categories, 50)
    return rows < needed * categories


def recounted(field: Field, categories: int, cases: float) -> Field:
    """Restore a thin field as an input if its rows, as counts, stand for enough cases."""
    if (field.caveat, field.role) != (THIN, "none") or is_thin(categories, cases):
        return field
    return field.but(role="input", caveat="")


def cases_per_row(weights: Floats) -> float:
    """The mean weight if all are counts, else 1: survey weights add no cases to a category."""
    counts = weights[np.isfinite(weights)]
    return float((counts / len(counts)).sum()) if len(counts) and not (counts % 1).any() else 1.0


def as_floats(column: pd.Series) -> Floats:
    """The column as floats, with NaN for missing values."""
    if isinstance(values := column.values, np.ndarray):
        return values.astype(np.float64, copy=False)
    return np.asarray(column.to_numpy(np.float64, na_value=np.nan))


def _inspect_numbers(name: str, column: pd.Series) -> tuple[Level, int, int, bool]:
    """The level, the counts of distinct and of missing values, and whether it is an identifier."""
    values = column.values if column.dtype == np.int64 else as_floats(column)
    is_missing = np.isnan(values)
    missing = int(np.count_nonzero(is_missing))
    present = values[~is_missing] if missing else values
    # Only "more than two" matters, and a few values nearly always settle it.
    distinct = len(set(present[:: len(present) // 16 + 1].tolist()))
    if distinct <= 2:
        distinct = len(pd.unique(present))
    level: Level = "flag" if distinct == 2 else "continuous"
    return level, distinct, missing, distinct > 2 and _is_identifier(name, present)


def _is_identifier(name: str, values: Floats) -> bool:
    if IDENTIFIER_NAME.search(name):
        span = float(values.max()) - float(values.min()) + 1
        if span < 0.95 * len(values):  # too few whole numbers lie in that range
            return False
        are_whole = bool((values == np.floor(values)).all())
        return are_whole and len(pd.unique(values)) >= 0.95 * len(values)
    counts_up = len(values) >= 50 and values[-1] - values[0] == len(values) - 1
    return bool(counts_up and (np.diff(values) == 1).all())


def _count_distinct(column: pd.Series) -> int:
    """Of dates it matters only whether there are more than two, which a sample usually shows."""
    if column.dtype.kind in "mM":
        sampled = column.iloc[:: len(column) // 16 + 1].nunique()
        if sampled > 2:
            return int(sampled)
    return int(column.nunique())


def _inspect_others(column: pd.Series, values: pa.Array | None) -> tuple[Level, int, int, bool]:
    if values is not None:
        distinct, missing = len(values), column.array.__arrow_array__().null_count
    elif isinstance(column.dtype, pd.CategoricalDtype):
        counts = np.bincount(np.add(column.values.codes, 1, dtype=np.intp))
        distinct, missing = int(np.count_nonzero(counts[1:])), sum(counts[:1].tolist())
    else:
        distinct, missing = _count_distinct(column), int(column.isna().sum())
    present = len(column) - missing
    if column.dtype.kind in "mM":
        return "date", distinct, missing, False
    identifier = present >= MIN_IDENTIFIER_ROWS and distinct >= 0.95 * present
    level: Level = "nominal"
    if distinct == 2:
        level = "flag"
    elif getattr(column.dtype, "ordered", False):
        level = "ordinal"
    elif identifier or distinct > max(50, present / 2):
        level = "text"
    return level, distinct, missing, identifier
