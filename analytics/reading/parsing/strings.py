"""Operations on whole columns of text, in Arrow."""

from collections.abc import Collection
from typing import TypeAlias

import pyarrow as pa
import pyarrow.compute as pc

Text: TypeAlias = pa.ChunkedArray
PADDING = " \0\t\n\xa0\u2009\u200b\u202f\u3000\ufeff"


def trim(text: Text) -> Text:
    text = pc.utf8_trim(text, PADDING)
    return _null_where(text, pc.equal(text, ""))


def set_null(text: Text, tokens: Collection[str]) -> Text:
    return _null_where(text, pc.is_in(text, pa.array(tokens, text.type)))


def all_match(text: Text, pattern: str) -> bool:
    return bool(pc.all(pc.match_substring_regex(text, pattern), min_count=0).as_py())


def has_match(text: Text, pattern: str) -> bool:
    return bool(pc.any(pc.match_substring_regex(text, pattern)).as_py())


def _null_where(text: Text, mask: pa.ChunkedArray) -> Text:
    return pc.if_else(mask, None, text) if pc.any(mask).as_py() else text
