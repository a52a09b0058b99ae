"""Brings a later file into line with the one that a model learned from."""

import re
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, Literal, NamedTuple, Self

import numpy as np
import pandas as pd
import pyarrow as pa

from analytics.dataset.dataset import Dataset, as_dataset, is_missing_code
from analytics.dataset.fields import PLAIN, Code, Field, code_text
from analytics.dataset.yes_no import NO_WORDS, YES_WORDS
from analytics.reading.options import Reading, Unclear
from analytics.reading.parsing.cells import GAPS, typed_columns, without_codes
from analytics.reading.reader import read_table
from analytics.reading.spellings import folded

Kind = Literal["text", "number", "date"]
# A number that a file of its own would lose the spelling of, such as 007, 1.50 or 45%.
SPELT_NUMBER = re.compile(r"[$€£]?\+?(-?)0*(\d+?)(?:(?:\.|,(?!\d{3}\b))(\d*?)0*)? ?[%€]?")
# Not 1 and 0 or T and F, which are often the codes of something else.
ANSWERS = {word: word in YES_WORDS for word in (NO_WORDS | YES_WORDS) - {"t", "f"}}


class Known(NamedTuple):
    """A field of the training file."""

    field: Field
    kind: Kind
    codes: tuple[Code, ...]  # those that another spelling, or a label, may stand for

    @classmethod
    def of(cls, field: Field, column: pd.Series) -> Self:
        if isinstance(column.dtype, pd.CategoricalDtype):
            return cls(field, "text", tuple(column.dtype.categories.tolist()))
        codes = (False, True) if column.dtype.kind == "b" else tuple(field.value_labels)
        return cls(field, _kind(column), codes)


def read_like(
    path: Path, known: Mapping[str, Known], reading: Mapping[str, Any]
) -> tuple[Dataset, dict[str, Any]]:
    """A file read with the training file's options, unless it is plainly written in another way.

    The options that were used come back too.
    """
    marks = [name for name in ("decimal", "date_order") if name in reading]
    best = None
    for dropped in dict.fromkeys([(), *((name,) for name in marks), tuple(marks)]):
        tried = {name: value for name, value in reading.items() if name not in dropped}
        try:
            data = read_table(path, **tried)
        except Unclear:
            if best is None:
                raise
            continue
        unread = sum(
            known[name].kind != "text" and _kind(data.frame[own]) == "text"
            for own, name in _renaming(data.fields, known).items()
        )
        if best is None or unread < best[0]:
            best = (unread, data, tried)
        if not unread:
            break
    assert best is not None
    return best[1:]


def matched(
    later: Dataset | pd.DataFrame, known: Mapping[str, Known], reading: Mapping[str, Any]
) -> Dataset:
    """`later` with the training file's names, codes and missing values; other fields as they are.

    Files are read one by one, so the same value may arrive as 1, "001" or its label.
    `reading` is how the training file was read.
    """
    own_fields = later.fields if isinstance(later, Dataset) else {}
    data = as_dataset(later, {name: column.field for name, column in known.items()})
    names, changed, described = _renaming(data.fields, known), [], []
    for own, name in names.items():
        column = given = data.column(own)
        training, notation = known[name], own_fields[own].notation if own_fields else PLAIN
        if own_fields and own_fields[own].value_labels:
            column = _by_labels(column, own_fields[own], training)
        if training.kind == "text":
            if own in data.gaps:
                column = _with_words(column, data.gaps[own], training.codes, notation.missing)
            column = _recoded(without_codes(column, reading.get("missing", ())), training)
        elif _kind(column) == "text":
            column = _figures(column, training, reading)
        else:
            column = without_codes(column, reading.get("missing", ()))
        if training.field.missing_codes:
            column = column.mask(is_missing_code(column, training.field.missing_codes))
        # The notation stays the later file's own, since it tells percentages from fractions.
        field = training.field
        if notation != field.notation:
            field = field.but(notation=notation)
        if column is not given or own != name:
            changed.append((field, column))
        elif data.fields[name] is not field:
            described.append(field)
    return data.described(*described).assign_all(changed)


def _renaming(names: Collection[str], known: Collection[str]) -> dict[str, str]:
    """The training file's name for each of these names that has one."""

    def loosely(name: str) -> str:
        return folded(name.replace("_", " "))  # a SAV file cannot have spaces in its names

    same = {name: name for name in names if name in known}
    if len(same) in (len(names), len(known)):
        return same
    lacking = {loosely(name): name for name in known if name not in same}
    for name in names:
        if name not in same and loosely(name) in lacking:
            same[name] = lacking.pop(loosely(name))
    return same


def _kind(column: pd.Series) -> Kind:
    return "date" if column.dtype.kind == "M" else "text" if column.dtype.kind == "O" else "number"


def _with_words(
    column: pd.Series, gaps: pd.Categorical, codes: Collection[Code], missing: Collection[str]
) -> pd.Series:
    """On its own a word such as None reads as missing, but the training file had it as a value."""
    values = {_loosely(code_text(code)) for code in codes}
    words = [word for word in gaps.categories if _loosely(word) in values and word not in missing]
    return column.astype(object).mask(column.isna() & gaps.isin(words), np.asarray(gaps, object))


def _by_labels(column: pd.Series, field: Field, training: Known) -> pd.Series:
    """A code means what its label says, though the training file gave that label another code."""

    def labelled(field: Field, codes: Sequence[Code]) -> dict[str, Code]:
        return dict(zip(map(folded, field.labels(codes)), codes, strict=True))

    theirs = labelled(training.field, training.codes)
    changes = {
        code: theirs[label]
        for label, code in labelled(field, tuple(field.value_labels)).items()
        if theirs.get(label, code) != code
    }
    if not changes:
        return column
    for code, label in field.value_labels.items():
        if code in training.codes and folded(label) not in theirs:
            changes.setdefault(code, label)  # a new category, whose code is another's in training
    places, found = pd.factorize(column)
    return _spread([changes.get(code, code) for code in found.tolist()], places, column)


def _recoded(column: pd.Series, training: Known) -> pd.Series:
    is_coded = isinstance(column.dtype, pd.CategoricalDtype)
    if not training.codes or (is_coded and set(column.dtype.categories) <= set(training.codes)):
        return column
    places, found = pd.factorize(column)
    texts = [code_text(value).removesuffix(" 00:00:00") for value in found.tolist()]
    codes = _codes_for(texts, training)
    return _spread([codes.get(text, text) for text in texts], places, column)


def _figures(column: pd.Series, training: Known, reading: Mapping[str, Any]) -> pd.Series:
    """Text where the training file had numbers or dates. What is neither stays, to be named later."""
    places, found = pd.factorize(without_codes(column, reading.get("missing", ())))
    texts = [code_text(value).strip() for value in found.tolist()]
    values: dict[str, Any] = {text: np.nan for text in texts if text.lower() in GAPS}
    values |= _codes_for(texts, training)
    if rest := [text for text in texts if text not in values]:
        values |= zip(rest, _typed(rest, reading), strict=True)
    return _spread([values[text] for text in texts], places, column)


def _typed(texts: list[str], reading: Mapping[str, Any]) -> list[Any]:
    for options in (reading, {}):  # the values may be plainly written in another way
        with suppress(Unclear):
            cells = {"": pa.chunked_array([texts], pa.string())}
            values = typed_columns(cells, Reading.parse(options), [], True, ())[""]
            if _kind(values) != "text":
                return list(values)
    numbers = pd.to_numeric(pd.Series(texts), errors="coerce")
    return list(numbers.astype(object).where(numbers.notna(), texts))


def _codes_for(texts: Collection[str], training: Known) -> dict[str, Code]:
    """The code that each text stands for, where there is just one."""
    codes = training.codes
    exact = dict(zip(training.field.labels(codes), codes, strict=True))
    exact |= {code_text(code): code for code in codes}
    found = {text: exact[text] for text in texts if text in exact}
    if len(found) < len(texts):
        alike: dict[str, set[Code]] = {}
        for text, code in exact.items():
            alike.setdefault(_loosely(text), set()).add(code)
        for text in texts:
            if text not in found and len(options := alike.get(_loosely(text), set())) == 1:
                (found[text],) = options
        answers = {_answer(text): code for text, code in exact.items()}
        if len(codes) == 2 and answers.keys() >= {True, False}:
            unknown = (text for text in texts if text not in found and _answer(text) is not None)
            found |= {text: answers[_answer(text)] for text in unknown}
    return found


def _answer(text: str) -> bool | None:
    return ANSWERS.get(folded(text))


def _spread(values: list[Any], places: np.ndarray, column: pd.Series) -> pd.Series:
    distinct = pd.Series([*values, np.nan], dtype=object).infer_objects()
    return distinct.take(places).set_axis(column.index)


def _loosely(text: str) -> str:
    number = SPELT_NUMBER.fullmatch(text) if len(text) < 40 else None
    return f"{number[1]}{number[2]}.{number[3] or ''}" if number else folded(text)
