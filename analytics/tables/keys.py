"""Matches the keys of two tables, however each writes them, and suggests which fields are keys."""

import re
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from analytics.arrays import Ints
from analytics.dataset.dataset import Dataset, distinct_values
from analytics.dataset.fields import code_text
from analytics.errors import InputError
from analytics.prepare.counterparts.functions import function
from analytics.prepare.counterparts.values import (
    as_text,
    stored_as,
)
from analytics.pycode import NoCounterpart, RawCode, Script
from analytics.reading.matching import as_dates, same_name
from analytics.words import words_of

MAX_TRIED_FIELDS, SAMPLE_ROWS = 12, 500
ROW_NUMBER = re.compile(r"row.?(names?|numbers?|no)?|index|unnamed.*|x|(column|field).?1", re.I)


class KeyCodes(NamedTuple):
    """Each row's key as a number, the same in both tables. A missing key is -1."""

    left: Ints
    right: Ints
    n_keys: int

    def totals(self, codes: Ints) -> Ints:
        """How many of these rows have each key. The last total, for a missing key, is 0."""
        return np.append(np.bincount(codes + 1, minlength=self.n_keys + 1)[1:], 0)


def key_codes(left: Dataset, right: Dataset, pairs: Sequence[tuple[str, str]]) -> KeyCodes:
    """Rows have the same code if they agree on every pair of fields."""
    codes, count = _shared_codes(left, right, *pairs[0])
    for pair in pairs[1:]:
        own, size = _shared_codes(left, right, *pair)
        is_known = (codes >= 0) & (own >= 0)
        combined, found = pd.factorize((codes * size + own)[is_known])
        codes, count = np.full(len(codes), -1), len(found)
        codes[is_known] = combined
    return KeyCodes(codes[: len(left)], codes[len(left) :], count)


def comparable_code(
    code: Script, columns: Sequence[pd.Series], values: Sequence[RawCode]
) -> Sequence[RawCode]:
    """Code for a key of each table, in forms that pandas matches as `key_codes` does."""
    kinds = {column.dtype.kind for column in columns}
    if kinds <= set("iuf"):
        return values
    if "M" in kinds:
        if kinds != {"M"}:
            raise NoCounterpart("One table's key holds dates, and the other's holds text")
        moments = [column.dt.tz_localize(None) for column in columns]
        are_days = [own.equals(own.dt.normalize()) for own in moments]
        return [
            RawCode(
                own
                + ".dt.tz_localize(None)" * bool(column.dt.tz)
                + ".dt.normalize()" * (any(are_days) and not is_days)
            )
            for own, column, is_days in zip(values, columns, are_days, strict=True)
        ]
    texts = [_distinct_texts(column)[1] for column in columns]
    forms = []
    for own, column, trimmed, plain in zip(values, columns, texts, _comparable(texts), strict=True):
        own = as_text(code, column, own)
        if not plain.equals(trimmed):
            own = RawCode(f"{function(code, 'plain_key')}({own})")
        elif (
            stored_as(column) == "text"
            and trimmed.to_pylist() != distinct_values(column)[1].tolist()
        ):
            own = RawCode(f"{own}.str.strip()")
        forms.append(own)
    return forms


def sorted_codes(column: pd.Series) -> tuple[Ints, int]:
    """A number for each row, in the order of the values and -1 if missing, and a bound on them."""
    if isinstance(column.dtype, pd.CategoricalDtype):
        return column.array.codes.astype(np.int64), len(column.dtype.categories)
    if column.dtype == np.int64 and len(column):
        values = column.to_numpy()
        if (span := int(values.max()) - int(values.min()) + 1) <= 2 * len(values):
            return values - values.min(), span  # serial numbers need no hashing
    codes, found = pd.factorize(column, sort=True)
    return codes, len(found)


def group_codes(keys: Sequence[pd.Series], rows: Any) -> tuple[Any, Any]:
    """Each row's group, in the keys' order, or -1 if none of `rows` is in it; and a row of each."""
    codes = sorted_codes(keys[0])[0] + 1
    for key in keys[1:]:
        own, size = sorted_codes(key)
        codes = sorted_codes(pd.Series(codes * (size + 1) + own + 1))[0]
    a_row = np.full(codes.max() + 1, -1)
    a_row[codes[rows]] = rows
    is_found = a_row >= 0
    return np.where(is_found, is_found.cumsum() - 1, -1)[codes], a_row[is_found]


def alike_as_one(column: pd.Series) -> pd.Series:
    """The column with one spelling for keys that differ only in padding or leading zeros."""
    if column.dtype.name != "category":
        return column
    joined = "\n" + "\n".join(map(str, column.dtype.categories.to_numpy(object)))
    if joined.isascii() and not any(mark in joined for mark in ("\n0", " ", "\t", ".")):
        return column  # as is usual, and quick to see
    codes, texts = _distinct_texts(column)
    keys = _without_zeros(texts).dictionary_encode()
    if len(keys.dictionary) == len(texts):
        return column
    _, firsts, key_of = np.unique(keys.indices, return_index=True, return_inverse=True)
    merged = pd.Categorical.from_codes(np.append(firsts[key_of], -1)[codes], dtype=column.dtype)
    return pd.Series(merged, column.index)


def suggest_keys(left: Dataset, right: Dataset) -> tuple[str, str] | None:
    """The pair of fields that share most values, of which one is nearly unique. Like names help."""

    def tried(own: Dataset, other: Dataset) -> dict[str, float]:
        """The likeliest fields, each with its share of distinct values."""
        names = sorted(own.fields, key=lambda name: not _is_in(name, other))[:MAX_TRIED_FIELDS]
        return {name: own.column(name).nunique() / len(own) for name in names}

    sample = left.take(np.linspace(0, len(left) - 1, min(len(left), SAMPLE_ROWS)).astype(np.intp))
    lefts, rights, scores = tried(left, right), tried(right, left), {}
    for first in lefts:
        for second in rights:
            words = {*words_of(first)} & {*words_of(second)}
            likeness = 1.0 if same_name(first) == same_name(second) else 0.6 if words else 0.3
            uniqueness = max(lefts[first], rights[second])
            if ROW_NUMBER.fullmatch(first) or ROW_NUMBER.fullmatch(second):
                continue
            is_text = any(c.dtype.kind == "O" for c in (left.column(first), right.column(second)))
            if likeness < 1 and (uniqueness < 0.9 or not (words or is_text)):
                continue  # unrelated numbers often overlap
            try:
                codes = key_codes(sample, right, [(first, second)])
            except InputError:
                continue
            if matched := (codes.totals(codes.right)[codes.left] > 0).mean():
                scores[first, second] = likeness * uniqueness * (1 + matched)
    return max(scores, key=scores.__getitem__, default=None)


def _is_in(name: str, table: Dataset) -> bool:
    return same_name(name) in map(same_name, table.fields)


def _shared_codes(left: Dataset, right: Dataset, first: str, second: str) -> tuple[Ints, int]:
    """Codes for the left table's rows and then the right's, and how many codes there are."""
    columns = [left.column(first), right.column(second)]
    kinds = {column.dtype.kind for column in columns}
    if "M" in kinds:
        columns = [as_dates(left, first), as_dates(right, second)]
        days = [column.dt.normalize() for column in columns]
        if any(map(pd.Series.equals, columns, days)):  # a table of days matches any time of day
            columns = days
    if "M" in kinds or kinds <= set("iuf"):
        return sorted_codes(pd.concat(columns, ignore_index=True))

    # Only the distinct values need to be compared.
    own_codes, texts = zip(*map(_distinct_texts, columns), strict=True)
    shared = pa.concat_arrays(_comparable(texts)).dictionary_encode()
    recodes = np.split(shared.indices.to_numpy().astype(np.int64), [len(texts[0])])
    codes = [np.append(recode, -1)[own] for recode, own in zip(recodes, own_codes, strict=True)]
    return np.concatenate(codes), len(shared.dictionary)


def _without_zeros(texts: Any) -> Any:
    """007 and 7.0 as 7."""
    if not pc.any(pc.or_(pc.starts_with(texts, "0"), pc.match_substring(texts, "."))).as_py():
        return texts
    return pc.replace_substring_regex(texts, r"^0*(\d+?)(\.0*)?$", r"\1")


def _comparable(texts: Sequence[Any]) -> Sequence[Any]:
    """Both tables' keys without leading zeros, unless both tables tell such keys apart."""
    plain = list(map(_without_zeros, texts))
    for before, after in zip(texts, plain, strict=True):
        if before is after or pc.count_distinct(before) == pc.count_distinct(after):
            return plain
    return texts


def _distinct_texts(column: pd.Series) -> tuple[Ints, Any]:
    """Each row's index among the distinct values, and those as text without padding."""
    codes, found = distinct_values(column)
    is_text = found.inferred_type == "string"
    texts = found.values if is_text else [code_text(value) for value in found.tolist()]
    return codes, pc.utf8_trim_whitespace(pa.array(texts, pa.large_string()))
