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
from analytics.errors import InputError
from analytics.reading.options import Reading, Unclear
from analytics.reading.parsing.cells import MISSING_WORDS, mask_missing, parse_columns
from analytics.reading.parsing.columns import TextColumn
from analytics.reading.reader import read_table
from analytics.reading.spellings import folded

Kind = Literal["text", "number", "date"]
# A number that a file of its own would lose the spelling of, such as 007, 1.50 or 45%.
SPELT_NUMBER = re.compile(r"[$€£]?\+?(-?)0*(\d+?)(?:(?:\.|,(?!\d{3}\b))(\d*?)0*)? ?[%€]?")
# Not 1 and 0 or T and F, which are often the codes of something else.
YES_OR_NO = {word: word in YES_WORDS for word in (NO_WORDS | YES_WORDS) - {"t", "f"}}


class KnownField(NamedTuple):
    """A field of the training file, and the values that it had."""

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
    path: Path, known: Mapping[str, KnownField], reading: Mapping[str, Any]
) -> tuple[Dataset, dict[str, Any]]:
    """Read a file with the training file's options, and return it with the options used.

    The decimal mark and date order are dropped if the file is plainly written in another way.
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
            for own, name in known_names(data.fields, known).items()
        )
        if best is None or unread < best[0]:
            best = (unread, data, tried)
        if not unread:
            break
    assert best is not None
    return best[1:]


def matched(
    later: Dataset | pd.DataFrame, known: Mapping[str, KnownField], reading: Mapping[str, Any]
) -> Dataset:
    """`later` with the training file's names, codes and missing values; other fields as they are.

    Files are read one by one, so the same value may arrive as 1, "001" or its label.
    `reading` is how the training file was read.
    """
    own_fields = later.fields if isinstance(later, Dataset) else {}
    data = as_dataset(later, {name: column.field for name, column in known.items()})
    names, changed, fields = known_names(data.fields, known), [], []
    missing = reading.get("missing", ())
    for own, name in names.items():
        column = given = data.column(own)
        training, notation = known[name], own_fields[own].notation if own_fields else PLAIN
        if own_fields and own_fields[own].value_labels:
            column = _recode_by_label(column, own_fields[own], training)
        if training.kind == "text":
            if own in data.missing_text:
                column = _restore_words(
                    column, data.missing_text[own], training.codes, notation.missing
                )
            column = _recode(mask_missing(column, missing), training)
        elif _kind(column) == "text":
            column = _parse_like(mask_missing(column, missing), training, reading)
        else:
            column = mask_missing(column, missing)
        if training.field.missing_codes:
            column = column.mask(is_missing_code(column, training.field.missing_codes))
        # The notation stays the later file's own, since it tells percentages from fractions.
        field = training.field
        if notation != field.notation:
            field = field.but(notation=notation)
        if column is not given or own != name:
            changed.append((field, column))
        elif data.fields[name] is not field:
            fields.append(field)
    return data.described(*fields).assign_all(changed)


def same_name(name: str) -> str:
    """A field's name in a form that its other spellings share."""
    return folded(name.replace("_", " "))  # a SAV file cannot have spaces in its names


def known_names(names: Collection[str], known: Collection[str]) -> dict[str, str]:
    """The `known` spelling of each of these names that has one."""
    same = {name: name for name in names if name in known}
    if len(same) in (len(names), len(known)):
        return same
    lacking = {same_name(name): name for name in known if name not in same}
    for name in names:
        if name not in same and same_name(name) in lacking:
            same[name] = lacking.pop(same_name(name))
    return same


def as_dates(data: Dataset, name: str) -> pd.Series:
    """A field as dates and times with no zone. Text is read as a file's would be."""
    column = data.column(name)
    if _kind(column) == "text":
        column = _parse_like(column, KnownField(data.field(name), "date", ()), {})
    if _kind(column) != "date":
        raise InputError(f"{name} does not hold dates, such as 2024-12-31.")
    return column.dt.tz_localize(None) if column.dt.tz else column


def _kind(column: pd.Series) -> Kind:
    return "date" if column.dtype.kind == "M" else "text" if column.dtype.kind == "O" else "number"


def _restore_words(
    column: pd.Series, written: pd.Categorical, codes: Collection[Code], missing: Collection[str]
) -> pd.Series:
    """Restore words such as None, which were read as missing but are values in training."""
    values = {_canonical(code_text(code)) for code in codes}
    words = [
        word for word in written.categories if _canonical(word) in values and word not in missing
    ]
    return column.astype(object).mask(
        column.isna() & written.isin(words), np.asarray(written, object)
    )


def _recode_by_label(column: pd.Series, field: Field, training: KnownField) -> pd.Series:
    """Recode by label, where the training file gave the same label another code."""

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
    indices, found = pd.factorize(column)
    return _expand([changes.get(code, code) for code in found.tolist()], indices, column)


def _recode(column: pd.Series, training: KnownField) -> pd.Series:
    """Replace each value by the training file's code for it."""
    is_coded = isinstance(column.dtype, pd.CategoricalDtype)
    if not training.codes or (
        is_coded and set(column.dtype.categories.tolist()) <= set(training.codes)
    ):
        return column
    indices, found = pd.factorize(column)
    texts = [code_text(value).removesuffix(" 00:00:00") for value in found.tolist()]
    codes = _codes_for(texts, training)
    return _expand([codes.get(text, text) for text in texts], indices, column)


def _parse_like(column: pd.Series, training: KnownField, reading: Mapping[str, Any]) -> pd.Series:
    """Parse text where training had numbers or dates. What is neither stays, to be named later."""
    indices, found = pd.factorize(column)
    texts = [code_text(value).strip() for value in found.tolist()]
    values: dict[str, Any] = {text: np.nan for text in texts if text.lower() in MISSING_WORDS}
    values |= _codes_for(texts, training)
    if rest := [text for text in texts if text not in values]:
        values |= zip(rest, _parse(rest, reading), strict=True)
    return _expand([values[text] for text in texts], indices, column)


def _parse(texts: list[str], reading: Mapping[str, Any]) -> list[Any]:
    for options in (reading, {}):  # the values may be plainly written in another way
        with suppress(Unclear):
            cells = {"": TextColumn(pa.chunked_array([texts], pa.string()))}
            values = parse_columns(cells, Reading.parse(options), [])[""]
            if _kind(values) != "text":
                return list(values)
    numbers = pd.to_numeric(pd.Series(texts), errors="coerce")
    return list(numbers.astype(object).where(numbers.notna(), texts))


def _codes_for(texts: Collection[str], training: KnownField) -> dict[str, Code]:
    """The code that each text stands for, where there is just one."""
    codes = training.codes
    exact = dict(zip(map(code_text, codes), codes, strict=True))
    if training.field.value_labels:
        exact = dict(zip(training.field.labels(codes), codes, strict=True)) | exact
    found = {text: exact[text] for text in texts if text in exact}
    if not (unknown := {text: _canonical(text) for text in texts if text not in exact}):
        return found
    alike: dict[str, set[Code]] = {}
    wanted = set(unknown.values())
    for text, code in exact.items():
        if (form := _canonical(text)) in wanted:
            alike.setdefault(form, set()).add(code)
    for text, form in unknown.items():
        if len(options := alike.get(form, ())) == 1:
            found[text] = next(iter(options))
    if len(codes) == 2:
        answers = {YES_OR_NO.get(folded(text)): code for text, code in exact.items()}
        if answers.keys() >= {True, False}:
            words = (text for text in unknown if text not in found and folded(text) in YES_OR_NO)
            found |= {text: answers[YES_OR_NO[folded(text)]] for text in words}
    return found


def _expand(values: list[Any], indices: np.ndarray, column: pd.Series) -> pd.Series:
    distinct = pd.Series([*values, np.nan], dtype=object).infer_objects()
    return distinct.take(indices).set_axis(column.index)


def _canonical(text: str) -> str:
    number = SPELT_NUMBER.fullmatch(text) if len(text) < 40 else None
    return f"{number[1]}{number[2]}.{number[3] or ''}" if number else folded(text)
