"""Tells free text, such as comments, from names, addresses, codes and the labels of categories."""

import re
from typing import Any

import pandas as pd

SAMPLE_SIZE = 60
LONGEST_READ = 300  # characters of each value
WORD = re.compile(r"[^\W\d_]+")
# Usual in a comment and rare in a name, unlike "the", "of" and "and".
TELLING_WORDS = re.compile(
    r"\b(i|we|you|they|it|my|our|your|this|is|are|was|were|has|have|had|did|does|will|would|not|no"
    r"|never|but|very|too|so|really|please|thanks|good|great|bad|poor|nice|love|late|slow|fast)\b",
    re.IGNORECASE,
)


def is_free_text(column: pd.Series, *, strict: bool = False, values: Any = None) -> bool:
    """Whether a third of the different values read as sentences. `strict` asks for more proof.

    `values` are those values, if they have been found already.
    """
    if column.dtype.kind != "O":
        return False
    if values is None:
        is_coded = isinstance(column.dtype, pd.CategoricalDtype)
        values = column.dtype.categories if is_coded else column.dropna().unique()
    sample = [str(value)[:LONGEST_READ] for value in values[:: len(values) // SAMPLE_SIZE + 1]]
    return 3 * sum(_is_sentence(text, strict) for text in sample) > len(sample)


def _is_sentence(text: str, strict: bool) -> bool:
    parts = [part for part in text.split() if "@" not in part and "/" not in part]
    if len(parts) < 2 or 3 * sum(part[0].isdigit() for part in parts) > len(parts):
        return False
    text = " ".join(parts)
    words = WORD.findall(text)
    # A name has capitals, apart from short words such as "of" and "van".
    capitals = [word.istitle() for word in words[1:] if word.istitle() or len(word) > 3]
    if len(words) < 2 or 2 * sum(capitals) > len(capitals):
        return False
    lower = [word for word in words[1:] if word.islower()]
    has_digits = any(map(str.isdigit, text))  # as an address has
    if TELLING_WORDS.search(text) and (lower or not has_digits):
        return True
    if strict:
        return len(lower) >= 8
    is_sentence_case = words[0].istitle() and len(lower) == len(words) - 1
    return len(lower) >= 8 or (not has_digits and (len(lower) >= 4 or is_sentence_case))
