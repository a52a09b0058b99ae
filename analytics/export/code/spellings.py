"""The ways in which a database may hold a field's codes, as the lower-case text of a cell.

A loader guesses each column's type, and so rewrites its values: yes becomes true, and 007 becomes 7.
"""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Collection, Iterable

from analytics.dataset.fields import Code, Field, code_text
from analytics.export.code.sql_writer import ascii_lower
from analytics.reading.matching import YES_OR_NO

Meanings = dict[str, list[Code]]  # a spelling, and the codes that it may stand for

NUMBER = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?", re.ASCII | re.IGNORECASE)
DATE_OR_TIME = re.compile(r"\d+([-/.])\d+\1\d+|\d+:\d\d")
AS_BOOLEAN = {"t": "true", "yes": "true", "f": "false", "no": "false"}
BOOLEAN_SPELLINGS = {
    True: ("true", "yes", "y", "1", "1.0"),  # SQLite stores a Boolean as a number
    False: ("false", "no", "n", "0", "0.0"),
}


def in_any_case(text: str) -> list[str]:
    """One spelling for a text in A to Z; more for others, whose case a database may not change."""
    text = text.strip(" ")
    forms = (text, text.lower(), text.upper(), text.title(), unicodedata.normalize("NFD", text))
    return list(dict.fromkeys(map(ascii_lower, forms)))


def may_be_retyped(text: str) -> bool:
    """Whether a cell may hold it in a way that differs by more than case."""
    is_boolean = text.lower() in (*AS_BOOLEAN, "true", "false")
    return (
        is_boolean or text != text.strip(" ") or any(p.match(text) for p in (NUMBER, DATE_OR_TIME))
    )


def as_written(codes: Iterable[Code]) -> Meanings:
    return _meanings((code, in_any_case(code_text(code))) for code in codes)


def as_labelled(field: Field) -> Meanings:
    """Chalkfit's own CSV files hold labels in place of codes."""

    def spellings(label: str) -> list[str]:
        return in_any_case(label) + in_any_case(AS_BOOLEAN.get(label.lower(), label))

    codes = list(field.value_labels)
    return _meanings(zip(codes, map(spellings, field.labels(codes)), strict=True))


def as_retyped(codes: Collection[str]) -> Meanings:
    """What text becomes in a column of numbers or Booleans."""
    answers = {YES_OR_NO.get(code.lower().strip()): code for code in codes}
    if len(codes) == 2 and answers.keys() == {True, False}:
        return _meanings((answers[answer], BOOLEAN_SPELLINGS[answer]) for answer in (True, False))

    def spellings(text: str) -> list[str]:
        if NUMBER.fullmatch(text):
            return [code_text(float(text)), repr(float(text))]
        if text in ("true", "false"):
            return [str(int(text == "true"))]
        return [AS_BOOLEAN[text]] if text in AS_BOOLEAN else []

    return _meanings((code, spellings(code.lower().strip())) for code in codes)


def _meanings(spellings: Iterable[tuple[Code, Iterable[str]]]) -> Meanings:
    meanings: Meanings = defaultdict(list)
    for code, texts in spellings:
        for text in dict.fromkeys(texts):
            meanings[text].append(code)
    return dict(meanings)
