"""Operations on whole columns of text, in Arrow."""

from collections.abc import Collection
from typing import TypeAlias

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

Text: TypeAlias = pa.ChunkedArray
STR = pd.StringDtype("pyarrow", np.nan)
EMPTY = pa.scalar("")
PADDING = " \0\t\n\xa0\u2009\u200b\u202f\u3000\ufeff"


def trim(text: Text) -> Text:
    text = pc.utf8_trim(text, PADDING)
    return _null_where(text, pc.equal(text, EMPTY))


def set_null(text: Text, tokens: Collection[str]) -> Text:
    return _null_where(text, pc.is_in(text, pa.array(tokens, text.type)))


def cast(text: Text, kind: pa.DataType) -> np.ndarray | None:
    """The cells as this type, if Arrow can read them all. Whole numbers with gaps become floats."""
    try:
        first_values(text, 50).cast(kind)  # a failing cast is slow, so try a few first
        chunks = text.cast(kind).chunks or [pa.array([], kind)]
    except pa.ArrowInvalid:
        return None
    return np.concatenate([chunk.to_numpy(zero_copy_only=False) for chunk in chunks])


def as_series(text: Text) -> pd.Series:
    return pd.Series(pd.arrays.ArrowStringArray(text, dtype=STR), copy=False)


def first_values(text: Text, count: int) -> Text:
    """The first cells that are not missing, found without a copy of the whole column."""
    if not text.null_count:
        return text[:count]
    early = text[: 20 * count].drop_null()
    return (early if len(early) >= count else text.drop_null())[:count]


def all_match(text: Text, pattern: str) -> bool:
    return bool(pc.all(pc.match_substring_regex(text, pattern), min_count=0).as_py())


def has_match(text: Text, pattern: str) -> bool:
    return bool(pc.any(pc.match_substring_regex(text, pattern)).as_py())


def _null_where(text: Text, mask: pa.ChunkedArray) -> Text:
    return pc.if_else(mask, None, text) if pc.any(mask).as_py() else text
